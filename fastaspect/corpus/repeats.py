"""Finds copies of a long text, which exports and spammers both make."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from fastaspect._kernels.text.review_sums import hash_reviews, hash_words
from fastaspect._utils.arrays import Ints, shard_rows
from fastaspect._utils.threads import map_shards
from fastaspect.text.flat import Tokens

Fingerprints: TypeAlias = NDArray[np.uint64]

# Different people write the same shorter text: "Very good app, easy to use."
LONG_TOKENS = 10
_SHARD_TOKENS = 1 << 21


def fingerprints(tokens: Tokens, n_jobs: int | None = None) -> Fingerprints:
    """A hash of each long review's words, the same in any corpus, and 0 for a short one.

    Letter case and spacing make no difference.
    """
    of_words = np.empty(tokens.n_words, np.uint64)
    hash_words(tokens.lines.text, of_words)
    prints = np.empty(len(tokens.offsets) - 1, np.uint64)

    def fill(rows: tuple[int, int]) -> None:
        hash_reviews(tokens.codes, tokens.offsets[rows[0] :], of_words, prints[slice(*rows)])

    map_shards(fill, shard_rows(tokens.offsets, _SHARD_TOKENS), n_jobs)
    prints[np.diff(tokens.offsets) < LONG_TOKENS] = 0
    return prints


def first_copies(prints: Fingerprints) -> Ints:
    """For each review, the first that has its long text, or else itself."""
    _, firsts, which = np.unique(prints, return_index=True, return_inverse=True)
    return np.where(prints == 0, np.arange(len(prints)), firsts[which])
