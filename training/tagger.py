"""Train the English tagger: `python -m training.tagger`, with FASTASPECT_DATA set.

The tags come from the English Web Treebank's training file. It lacks many words of reviews
("spotless", "comfy"), so their likely tags are guessed from their neighbours in the untagged
TripAdvisor training reviews.
"""

import csv
import lzma
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import softmax
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from fastaspect._kernels.text import tagger as kernel
from fastaspect._utils.arrays import Floats, normalised
from fastaspect.text import tokenize
from fastaspect.text.characters import fold
from fastaspect.text.flat import FLAG_BITS
from fastaspect.text.tagger import NO_TAG, WEIGHTS_PATH, Tag, Tagger
from fastaspect.text.word_index import Lines
from training.data import data_dir
from training.treebank import Sentence, as_tokens, read_treebank

N_FOLDS = 10
N_NEIGHBOURS = 300
MIN_REVIEW_COUNT = 12
EPOCHS = 12
BATCH = 256
LEARNING_RATE = 0.25
DROPOUT = 0.25

Shares = dict[str, Floats]


def count_tags(sentences: Sequence[Sentence]) -> Shares:
    counts: Shares = defaultdict(lambda: np.zeros(len(Tag)))
    for sentence in sentences:
        for word, tag in sentence:
            counts[fold(word)][tag] += 1
    return dict(counts)


def review_contexts() -> tuple[list[str], sparse.csr_matrix]:
    """Each frequent word of the reviews, described by its neighbours and its ending."""
    path = data_dir() / "tripadvisor/train.csv.xz"
    with lzma.open(path, "rt", encoding="utf-8", newline="") as file:
        tokens = tokenize([row["text"] for row in csv.DictReader(file)], "en")
    ids = tokens.codes >> FLAG_BITS
    counts = np.bincount(ids)
    by_count = np.argsort(-counts, kind="stable")
    ranks = np.argsort(by_count).astype(np.int32)[ids]
    words = [tokens.words[word] for word in by_count[: np.sum(counts >= MIN_REVIEW_COUNT)]]
    blocks = []
    for word, neighbour in ((ranks[1:], ranks[:-1]), (ranks[:-1], ranks[1:])):
        cells = word * (N_NEIGHBOURS + 1) + np.minimum(neighbour, N_NEIGHBOURS)
        table = np.bincount(cells[word < len(words)], minlength=len(words) * (N_NEIGHBOURS + 1))
        blocks.append(sparse.csr_matrix(np.sqrt(normalised(table.reshape(len(words), -1)))))
    endings = [{word[-size:]: 0.25 for size in (1, 2, 3, 4)} for word in words]
    return words, sparse.hstack([*blocks, DictVectorizer().fit_transform(endings)], "csr")


def guess_tags(counts: Shares) -> Shares:
    """Tag shares of the reviews' words, each from a model that did not see the word's tags."""
    words, contexts = review_contexts()
    known = np.array([counts.get(word, np.zeros(len(Tag))) for word in words])
    weights = normalised(known) * np.log1p(known.sum(1, keepdims=True))
    rows, tags = np.nonzero(weights)
    guesses = np.zeros_like(known)
    for part in range(5):
        seen = rows % 5 != part
        model = LogisticRegression(C=10, max_iter=200, tol=1e-3)
        model.fit(contexts[rows[seen]], tags[seen], weights[rows[seen], tags[seen]])
        guesses[part::5, model.classes_] = model.predict_proba(contexts[part::5])
    return dict(zip(words, guesses, strict=True))


def tag_class(shares: Floats, *, rare: bool = False) -> int:
    """The likeliest tag, the next if it matters, and how sure the first is, in one number."""
    first, second = np.argsort(-shares, kind="stable")[:2].tolist()
    sureness = 0 if rare else 1 + int(shares[first] > 0.65) + int(shares[first] > 0.9)
    return first + 1 | (second + 1 if shares[second] > 0.04 else 0) << 5 | sureness << 10


def with_lexicon(counts: Shares, guesses: Shares, weights: NDArray[np.int8]) -> Tagger:
    words = sorted({*counts, *guesses})
    classes = np.zeros(len(words) + 1, np.uint32)
    usual_tags = np.full(len(words) + 1, NO_TAG, np.uint8)
    for entry, word in enumerate(words, 1):
        evidence = counts.get(word, np.zeros(len(Tag)))
        if evidence.any():
            classes[entry] = tag_class(evidence / evidence.sum(), rare=evidence.sum() < 3)
        if word in guesses:
            classes[entry] |= tag_class(guesses[word]) << 16
        evidence = evidence + 3 * guesses.get(word, 0.2 / len(Tag))
        # Function words are the most frequent, and a slip on one seldom changes a phrase.
        share = 0.85 if evidence.argmax() >= Tag.AUXILIARY and evidence.sum() > 100 else 0.96
        if evidence.sum() >= 3 and evidence.max() > share * evidence.sum():
            usual_tags[entry] = evidence.argmax()
    entries = {word: entry for entry, word in enumerate(words, 1)}
    return Tagger(entries, classes, usual_tags, weights)


def examples(
    sentences: Sequence[Sentence], guesses: Shares
) -> tuple[NDArray[np.uint32], NDArray[np.uint8]]:
    """Weight rows and tags. A fold's lexicon comes from the others, so that some words are new."""
    all_rows, all_tags = [], []
    bounds = np.linspace(0, len(sentences), N_FOLDS + 1).astype(int)
    for start, stop in pairwise(bounds):
        others = count_tags([*sentences[:start], *sentences[stop:]])
        tagger = with_lexicon(others, guesses, np.zeros((0, len(Tag)), np.int8))
        fold_sentences = sentences[start:stop]
        # Reviewers often write in lower case, and their titles with a capital on each word.
        lower = [[(word.lower(), tag) for word, tag in each] for each in fold_sentences[::3]]
        titles = [[(word.title(), tag) for word, tag in each] for each in fold_sentences[1::12]]
        tokens, tags = as_tokens([*fold_sentences, *lower, *titles])
        rows = np.empty((len(tags), kernel.FEATURES_A_TOKEN), np.uint32)
        kernel.features(tokens.codes, tagger.describe(Lines.of(tokens.words))[0], tags, rows)
        all_rows.append(rows)
        all_tags.append(tags)
    return np.concatenate(all_rows), np.concatenate(all_tags)


def fit(rows: NDArray[np.uint32], tags: NDArray[np.uint8]) -> NDArray[np.int8]:
    """Softmax regression by AdaGrad with feature dropout, rounded to bytes."""
    random = np.random.default_rng(0)
    weights = np.zeros((kernel.N_ROWS, len(Tag)), np.float32)
    squares = np.full(kernel.N_ROWS, 0.5, np.float32)
    for _ in range(EPOCHS):
        for batch in np.array_split(random.permutation(len(tags)), len(tags) // BATCH):
            used, columns = np.unique(rows[batch], return_inverse=True)
            kept = (random.random(columns.size) > DROPOUT).astype(np.float32)
            starts = np.arange(len(batch) + 1) * rows.shape[1]
            design = sparse.csr_matrix((kept, columns.ravel(), starts), (len(batch), len(used)))
            errors = softmax(design @ weights[used], axis=1)
            errors[np.arange(len(batch)), tags[batch]] -= 1
            gradient = design.T @ errors
            squares[used] += np.square(gradient).sum(1)
            weights[used] -= LEARNING_RATE * gradient / np.sqrt(squares[used, None])
    return np.round(weights * (63 / np.abs(weights).max())).astype(np.int8)


def main() -> None:
    # Users' text has "wasn't" as one token, and text from other tokenizers has it as two.
    apart, joined = read_treebank("train", joined=False), read_treebank("train", joined=True)
    sentences = [joined[index] if index % 4 else each for index, each in enumerate(apart)]
    counts = count_tags(sentences)
    guesses = guess_tags(counts)
    with_lexicon(counts, guesses, fit(*examples(sentences, guesses))).save(WEIGHTS_PATH)
    print(f"Wrote {WEIGHTS_PATH} ({WEIGHTS_PATH.stat().st_size:,} bytes)")


if __name__ == "__main__":
    main()
