"""Hashes of texts, to find their copies and to order them whatever the order of the rows."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from fastaspect._kernels.text.review_sums import hash_reviews, hash_words
from fastaspect._utils.arrays import Ints, shard_rows
from fastaspect._utils.threads import map_shards
from fastaspect.text.flat import FLAG_BITS, Tokens

Hashes: TypeAlias = NDArray[np.uint64]

# Different people write the same shorter text: "Very good app, easy to use."
LONG_TOKENS = 10
# The bit that marks the hash of an id which names a review only together with its text.
WITH_TEXT = np.uint64(1 << 63)
_SHARD_TOKENS = 1 << 21


def word_hashes(tokens: Tokens) -> Hashes:
    hashes = np.empty(tokens.n_words, np.uint64)
    hash_words(tokens.lines.text, hashes)
    return hashes


def text_hashes(tokens: Tokens, n_jobs: int | None = None) -> Hashes:
    """A hash of each review's words, the same in any corpus.

    Letter case and spacing make no difference.
    """
    of_words, hashes = word_hashes(tokens), np.empty(len(tokens.offsets) - 1, np.uint64)

    def fill(rows: tuple[int, int]) -> None:
        hash_reviews(tokens.codes, tokens.offsets[rows[0] :], of_words, hashes[slice(*rows)])

    map_shards(fill, shard_rows(tokens.offsets, _SHARD_TOKENS), n_jobs)
    return hashes


def fingerprints(tokens: Tokens, n_jobs: int | None = None) -> Hashes:
    """The hashes of the long texts, and 0 for each short one."""
    return text_hashes(tokens, n_jobs) * (np.diff(tokens.offsets) >= LONG_TOKENS)


def flag_sums(tokens: Tokens) -> Ints:
    """A number that tells apart most texts that differ only in their capitals or line breaks."""
    sums, is_filled = np.zeros(len(tokens.offsets) - 1, np.int64), np.diff(tokens.offsets) > 0
    for first, after in shard_rows(tokens.offsets, _SHARD_TOKENS):
        offsets, rows = tokens.offsets[first : after + 1], np.flatnonzero(is_filled[first:after])
        flags = tokens.codes[offsets[0] : offsets[-1]] & (1 << FLAG_BITS) - 1
        sums[first + rows] = np.add.reduceat(flags, offsets[rows] - offsets[0], dtype=np.uint32)
    return sums


def combined(*columns: NDArray[Any]) -> Hashes:
    """One hash for each row of some columns of integers."""
    hashes = np.zeros(len(columns[0]), np.uint64)
    for column in columns:
        # The steps of SplitMix64 (Steele, Lea and Flood 2014).
        hashes += column.astype(np.uint64) + np.uint64(0x9E3779B97F4A7C15)
        for shift, factor in (30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB):
            hashes ^= hashes >> np.uint64(shift)
            hashes *= np.uint64(factor)
        hashes ^= hashes >> np.uint64(31)
    return hashes


def copy_numbers(keys: NDArray[Any], *ties: NDArray[Any]) -> Ints:
    """Numbers the rows of each key from 0: by the first of `ties`, the next, and then by place."""
    _, which, counts = np.unique(keys, return_inverse=True, return_counts=True)
    rows = np.flatnonzero(counts[which] > 1)
    rows = rows[np.lexsort([column[rows] for column in (*ties[::-1], which)])]
    numbers = np.zeros(len(keys), np.int64)
    numbers[rows] = np.arange(len(rows)) - np.searchsorted(which[rows], which[rows])
    return numbers


def first_copies(prints: Hashes) -> Ints:
    """For each review, the first that has its long text, or else itself."""
    _, firsts, which = np.unique(prints, return_index=True, return_inverse=True)
    return np.where(prints == 0, np.arange(len(prints)), firsts[which])
