"""Finds copies of a long text, which exports and spammers both make."""

from hashlib import blake2b
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from fastaspect._utils.arrays import Ints, shard_rows
from fastaspect.text.flat import FLAG_BITS, Tokens

Fingerprints: TypeAlias = NDArray[np.uint64]

# Different people write the same shorter text: "Very good app, easy to use."
LONG_TOKENS = 10
_SHARD_TOKENS = 1 << 16


def fingerprints(tokens: Tokens) -> Fingerprints:
    """A hash of each long review's words, the same in any corpus, and 0 for a short one.

    Letter case and spacing make no difference.
    """
    digests = (blake2b(w.encode("utf-8", "surrogatepass"), digest_size=8) for w in tokens.words)
    of_word = np.frombuffer(b"".join(digest.digest() for digest in digests), "<u8")
    lengths = np.diff(tokens.offsets)
    prints = np.zeros(len(lengths), np.uint64)
    for first, after in shard_rows(tokens.offsets, _SHARD_TOKENS):
        offsets = tokens.offsets[first : after + 1]
        hashes = of_word.take(tokens.codes[offsets[0] : offsets[-1]] >> FLAG_BITS)
        starts, filled = offsets[:-1] - offsets[0], lengths[first:after] > 0
        # Mixing each word with its place makes the order count.
        places = np.arange(len(hashes)) - np.repeat(starts, lengths[first:after])
        hashes *= (2 * places + 1).view(np.uint64)
        hashes ^= hashes >> np.uint64(32)
        prints[first:after][filled] = np.add.reduceat(hashes, starts[filled])
    prints[lengths < LONG_TOKENS] = 0
    return prints


def first_copies(prints: Fingerprints) -> Ints:
    """For each review, the first that has its long text, or else itself."""
    _, firsts, which = np.unique(prints, return_index=True, return_inverse=True)
    return np.where(prints == 0, np.arange(len(prints)), firsts[which])
