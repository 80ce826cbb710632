"""Hands texts to a labelling model, stores its labels, and checks them against a second one's.

    python -m training.labelling offer BATCH SOURCE TOPIC SENTENCES > clauses.txt
    python -m training.labelling store BATCH answers.txt
    python -m training.labelling sample > clauses.txt
    python -m training.labelling check answers.txt

BATCH is a file of labels/, such as real/apps or languages/de/real. A labeller gets numbered
clauses, and answers with lines such as `12 - delivery: arrived late`, or `12-13 ...` for a run of
clauses. labels/GUIDE.md has the rules.
"""

import argparse
import random
import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from fastaspect.models.general.clauses import ENGLISH_ROLES, Clauses
from fastaspect.text import tokenize
from training.data import rows
from training.labelled import BATCHES, FOLDER, Label, Text, labels_in, text_hash, trades_in

CHECKED = FOLDER / "second-labels.tsv"
# A passage has up to this many sentences, and more than one only within this many tokens.
_SENTENCES, _TOKENS = 4, 70
_CHECKED_TEXTS = 40
# A batch is dropped if the two labellers agree on the sign of fewer of its clauses than this.
LEAST_AGREEMENT = 0.75


def offer(batch: str, source: str, topic: str, n_sentences: int) -> None:
    """Prints passages of reviews that have no labels yet, and adds them to the batch."""
    path, draw = FOLDER / f"{batch}.txt", random.Random(batch)
    language = path.parent.name if batch.startswith("languages/") else "en"
    used = {line[:10] for file in FOLDER.rglob("*.txt") for line in file.read_text().split("\n")}
    texts = sorted({row["text"] for row in rows(source) if text_hash(row["text"]) not in used})
    lines = path.read_text().splitlines() if path.exists() else []
    number = sum(line.count("{") for line in lines)
    lines.append(f"# {topic} ({source})")
    print(f"# {topic}")
    for text in draw.sample(texts, len(texts)):
        if n_sentences <= 0:
            break
        if sentences := _passage(text, language, draw):
            n_sentences -= len(sentences)
            spans = [span for sentence in sentences for span in sentence]
            lines.append(" ".join([text_hash(text), *(f"{a}-{b} {{}}" for a, b in spans)]))
            number = _print_clauses([text[start:end] for start, end in spans], number)
    path.write_text("\n".join(lines) + "\n")


def _passage(text: str, language: str, draw: random.Random) -> list[list[tuple[int, int]]]:
    """Some neighbouring sentences, each as the spans of its clauses."""
    tokens = tokenize([text], language, spans=True)
    roles = np.array([ENGLISH_ROLES.get(word, 0) for word in tokens.words], np.uint8)
    table = Clauses.of(tokens, roles, (0, 1)).table
    sentences = np.split(table, np.flatnonzero(table[:, 2]))[1:]
    first = draw.randrange(len(sentences)) if len(tokens.codes) > _TOKENS else 0
    chosen = sentences[first : first + _SENTENCES]
    chosen = chosen[:1] + [own for own in chosen[1:] if own[-1, 1] - chosen[0][0, 0] <= _TOKENS]
    spans = tokens.spans.tolist()
    return [[(spans[a][0], spans[b - 1][1]) for a, b in own[:, :2].tolist()] for own in chosen]


def _print_clauses(clauses: list[str], before: int) -> int:
    for number, clause in enumerate(clauses, before + 1):
        print(number, " ".join(clause.split()))
    print()
    return before + len(clauses)


def _answers(path: Path) -> dict[int, str]:
    found: dict[int, list[str]] = {}
    for first, last, labels in re.findall(r"^(\d+)(?:-(\d+))? ([-+>0] .*)", path.read_text(), re.M):
        for number in range(int(first), int(last or first) + 1):
            found.setdefault(number, []).append(labels.strip())
    return {number: " | ".join(labels) for number, labels in found.items()}


def store(batch: str, answers: Path) -> None:
    path, found = FOLDER / f"{batch}.txt", _answers(answers)
    numbers = iter(range(1, 1 << 30))
    labelled = re.sub(r"\{.*?\}", lambda _: f"{{{found.get(next(numbers), '')}}}", path.read_text())
    path.write_text(labelled)


def _sampled() -> Iterator[tuple[str, str, Text]]:
    """Some texts of each batch, with the batch's name and the text's trade."""
    for path in BATCHES:
        texts = [(trade.name, text) for trade in trades_in(path) for text in trade.texts]
        for row in sorted(random.Random(path.stem).sample(range(len(texts)), _CHECKED_TEXTS)):
            yield path.stem, *texts[row]


def _checked() -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for line in CHECKED.read_text().splitlines() if CHECKED.exists() else ():
        batch, labels = line.split("\t")
        found.setdefault(batch, []).append(labels)
    return found


def sample() -> None:
    """Prints a sample of each batch that has not been checked, without its labels."""
    number, done = 0, _checked()
    for batch, trade, text in _sampled():
        if batch not in done:
            print(f"# {trade}")
            number = _print_clauses([text.text[start:end] for start, end, _ in text.spans], number)


def check(answers: Path | None) -> None:
    """Keeps the second labels, if there are new ones, and prints each batch's agreement."""
    second, first = _checked(), {}
    for batch, _, text in _sampled():
        first.setdefault(batch, []).extend(span.labels for span in text.spans)
    if answers:
        found, numbers = _answers(answers), iter(range(1, 1 << 30))
        for batch in [batch for batch in first if batch not in second]:
            second[batch] = [found.get(next(numbers), "") for _ in first[batch]]
        CHECKED.write_text("".join(f"{b}\t{x}\n" for b, own in second.items() for x in own))
    for batch, own in second.items():
        pairs = zip(first[batch], map(labels_in, own), strict=True)
        agreement = np.mean([_signs(one) == _signs(other) for one, other in pairs])
        print(f"{batch:30} {len(own):4} {agreement:.2f}", "drop" * int(agreement < LEAST_AGREEMENT))


def _signs(labels: tuple[Label, ...]) -> set[str]:
    return {label.sign for label in labels} - {"0"}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("step", choices=["offer", "store", "sample", "check"])
    parser.add_argument("given", nargs="*")
    match vars(parser.parse_args()):
        case {"step": "offer", "given": [batch, source, topic, count]}:
            offer(batch, source, topic, int(count))
        case {"step": "store", "given": [batch, answers]}:
            store(batch, Path(answers))
        case {"step": "sample", "given": []}:
            sample()
        case {"step": "check", "given": answers} if len(answers) < 2:
            check(Path(answers[0]) if answers else None)
        case _:
            parser.error("wrong number of arguments")


if __name__ == "__main__":
    main()
