"""One EM iteration over the counts of distinct (head, modifier, context)."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from fastaspect._kernels import fastest
from fastaspect._kernels.common.constants import LANES
from fastaspect._kernels.layout import aligned_zeros, vector_rows
from fastaspect._kernels.phrase import em
from fastaspect._utils.arrays import Floats, Floats32, Ids, Ints, distinct, offsets_of, row_of_each
from fastaspect.models.phrase.data import PhraseData

_STEP_BLOCKS = 1 << 17
_FLOOR = 1e-12
# The priors of this many contexts stay in the second-level cache.
_BAND_CONTEXTS = 1024

# Takes the padded priors and their gradient, updates them in place, and returns the old log prior.
PriorStep = Callable[[Floats32, Floats32], float]


class Triples(NamedTuple):
    """A sparse matrix of counts with a row for each (modifier, context) and a column a head.

    Each row is padded to whole blocks of one register's worth of triples. Rows go by modifier,
    within bands of contexts.
    """

    row_modifiers: Ids
    row_contexts: Ids
    block_rows: Ids
    heads: Ids
    counts: Floats32

    @classmethod
    def of(cls, data: PhraseData, context_of_review: Ids, n_contexts: int) -> "Triples":
        phrases, n_heads = data.phrases, max(len(data.vocabulary.heads), 1)
        n_modifiers, band_size = len(data.vocabulary.modifiers), min(n_contexts, _BAND_CONTEXTS)
        shape = -(-n_contexts // band_size), max(n_modifiers, 1), band_size
        bands, within = np.divmod(context_of_review.astype(np.int64), band_size)
        row_keys: Ints = np.repeat(bands * shape[1] * band_size + within, np.diff(phrases.offsets))
        row_keys += phrases.modifiers.astype(np.int64) * band_size
        keys, counts = distinct(row_keys * n_heads + phrases.heads, data.weights)
        rows, starts, sizes = np.unique(keys // n_heads, return_index=True, return_counts=True)
        offsets = offsets_of(-(-sizes // LANES) * LANES)
        places = np.arange(len(keys)) + np.repeat(offsets[:-1] - starts, sizes)
        # The padding has no weight, and names different heads so that its stores are independent.
        padded_heads = np.resize(np.arange(min(n_heads, 64), dtype=np.int32), offsets[-1])
        padded_counts = np.zeros(offsets[-1], np.float32)
        padded_heads[places], padded_counts[places] = keys % n_heads, counts
        bands, modifiers, within = np.unravel_index(rows, shape)
        contexts = (bands * band_size + within).astype(np.int32)
        block_rows = row_of_each(offsets // LANES).astype(np.int32)
        return cls(modifiers.astype(np.int32), contexts, block_rows, padded_heads, padded_counts)


class Solver:
    """The three tables, padded for the kernels, and one EM iteration on them."""

    def __init__(
        self,
        triples: Triples,
        tables: tuple[Floats, Floats, Floats],
        seed_counts: Floats,
        smoothing: float,
        update_priors: PriorStep,
    ) -> None:
        self._kernel = fastest(em)
        self._update_priors = update_priors
        self._n_topics = seed_counts.shape[1]
        with_gradients = (np.stack([table, np.zeros_like(table)], axis=1) for table in tables)
        self._pairs = heads, modifiers, priors = tuple(map(vector_rows, with_gradients))
        for pairs in heads, modifiers:
            np.maximum(pairs[:, 0], _FLOOR, out=pairs[:, 0])
        self._triples = triples._replace(heads=triples.heads * np.int32(heads.shape[2]))
        self._scratch = aligned_zeros(em.TILE, *heads.shape[1:])
        self._head_pseudo_counts = vector_rows(seed_counts + smoothing)
        each_cell = np.full((1, priors.shape[2], self._n_topics), smoothing)
        self._modifier_pseudo_counts = vector_rows(each_cell).reshape(1, -1)

    def iterate(self) -> float:
        """Run one iteration, and return the objective of the tables that it started from."""
        heads, modifiers, priors = self._pairs
        objective, n_blocks = 0.0, len(self._triples.block_rows)
        for start in range(0, n_blocks, _STEP_BLOCKS):
            stop = min(start + _STEP_BLOCKS, n_blocks)
            objective += self._kernel.expect(
                *self._triples, heads, modifiers, priors, start, stop, self._scratch
            )
        for pairs, pseudo_counts in (
            (heads, self._head_pseudo_counts),
            (modifiers, self._modifier_pseudo_counts),
        ):
            totals = np.empty(pseudo_counts.shape[1])
            flat = pairs.reshape(len(pairs), 2, len(totals))
            objective += self._kernel.maximise_words(flat, pseudo_counts, totals)
        return objective + self._update_priors(priors[:, 0], priors[:, 1])

    def tables(self) -> tuple[Floats32, Floats32, Floats32]:
        heads, modifiers, priors = (
            np.minimum(pairs[:, 0, ..., : self._n_topics], np.float32(1)) for pairs in self._pairs
        )
        return heads, modifiers, priors
