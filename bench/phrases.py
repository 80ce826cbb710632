"""Accuracy of the tagger and of the phrase rules: `python -m bench.phrases`."""

import ast
import json
import lzma
from collections.abc import Callable, Sequence

import numpy as np

import fastaspect as fa
from bench.common import print_table
from fastaspect.text.flat import FLAG_BITS
from fastaspect.text.tagger import NO_TAG, bundled_tagger
from fastaspect.text.word_index import Lines
from training.data import data_dir
from training.treebank import as_tokens, read_treebank

Span = tuple[int, int]
Labelled = tuple[str, list[tuple[Span, Span]]]


def read_aste(name: str) -> list[Labelled]:
    """Sentences with the character spans of their (target, opinion) pairs."""
    sentences = []
    for line in (data_dir() / f"aste/{name}.txt").read_text("utf-8").splitlines():
        text, labels = line.split("####")
        starts = np.cumsum([0, *(len(word) + 1 for word in text.split(" "))]).tolist()
        pairs = [
            (
                (starts[target[0]], starts[target[-1] + 1] - 1),
                (starts[opinion[0]], starts[opinion[-1] + 1] - 1),
            )
            for target, opinion, _ in ast.literal_eval(labels)
        ]
        sentences.append((text, pairs))
    return sentences


def read_sighan(name: str) -> list[Labelled]:
    """The same for Chinese. Pairs with no written target count, though no rule can find them."""

    def span(written: str) -> Span:
        first, last = map(int, written.split("#"))
        return first - 1, last

    with lzma.open(data_dir() / f"chinese/sighan-{name}.json.xz") as file:
        return [
            (
                row["Sentence"],
                list(
                    zip(
                        map(span, row["AspectFromTo"]), map(span, row["OpinionFromTo"]), strict=True
                    )
                ),
            )
            for row in json.load(file)
        ]


def nearly_within(found: Span, labelled: Span) -> bool:
    """It lies within the labelled span, or holds it and at most three more characters."""
    before, after = labelled[0] - found[0], found[1] - labelled[1]
    return max(before, after) <= 0 or (min(before, after) >= 0 and before + after <= 3)


def ends_within(found: Span, labelled: Span) -> bool:
    return labelled[0] < found[1] <= labelled[1]


def pair_scores(
    sentences: Sequence[Labelled], language: str, matches: Callable[[Span, Span], bool]
) -> tuple[float, float, float]:
    """Precision over the pairs found, recall over the labelled ones, and F1."""
    right = n_found = recalled = n_labelled = 0
    found = fa.extract_phrases([text for text, _ in sentences], language)
    for phrases, (_, pairs) in zip(found, sentences, strict=True):
        hits = [
            (phrase, pair)
            for phrase in phrases
            for pair in pairs
            if matches(phrase.head_span, pair[0]) and matches(phrase.modifier_span, pair[1])
        ]
        right += len({phrase for phrase, _ in hits})
        recalled += len({pair for _, pair in hits})
        n_found += len(phrases)
        n_labelled += len(set(pairs))
    precision, recall = right / n_found, recalled / n_labelled
    return precision, recall, 2 * precision * recall / (precision + recall)


def tagger_scores(split: str) -> tuple[int, float, float]:
    """The treebank's words, the share tagged rightly, and the share that skip the model."""
    tokens, truth = as_tokens(read_treebank(split, joined=False))
    tagger = bundled_tagger()
    words, usual_tags = tagger.describe(Lines.of(tokens.words))
    tags = tagger.tag(tokens.codes, words, usual_tags)
    skipped = usual_tags[tokens.codes >> FLAG_BITS] != NO_TAG
    return len(truth), float(np.mean(tags == truth)), float(skipped.mean())


def main() -> None:
    header = ["Treebank", "Words", "Accuracy", "Tagged by lookup"]
    print_table("Tagger", header, [["EWT test", *tagger_scores("test")]])
    rows = [
        ["ASTE restaurants, dev", *pair_scores(read_aste("14res-dev"), "en", ends_within)],
        ["ASTE laptops, dev", *pair_scores(read_aste("14lap-dev"), "en", ends_within)],
        ["SIGHAN, set 2", *pair_scores(read_sighan("trainingset2"), "zh", nearly_within)],
    ]
    print_table("Pairs", ["Sentences", "Precision", "Recall", "F1"], rows)


if __name__ == "__main__":
    main()
