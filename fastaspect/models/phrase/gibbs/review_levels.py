"""ARIM's chain: a topic for each phrase, and a level for each review and topic."""

import numpy as np
from numpy.typing import NDArray

from fastaspect._kernels import fastest
from fastaspect._kernels.common.constants import LANES
from fastaspect._kernels.gibbs import arim_serial, arim_sharded, arim_tables
from fastaspect._kernels.layout import aligned_zeros, padded, vector_rows
from fastaspect._utils.arrays import Floats, Ids, Ints, Mask, row_of_each
from fastaspect.models.phrase.gibbs.chain import Chain, Documents, Sampling


class ReviewLevelChain(Chain):
    """`levels` and `missing` are (reviews, topics); `beta` is (contexts, levels, topics)."""

    def __init__(
        self,
        documents: Documents,
        sampling: Sampling,
        topics: Ints | Ids,
        levels: NDArray[np.integer],
        missing: Mask,
        beta: Floats,
    ) -> None:
        super().__init__(documents, sampling, topics)
        self._serial, self._sharded = fastest(arim_serial), fastest(arim_sharded)
        self._tables = fastest(arim_tables)
        padding = ((0, 0), (0, self.width - self.n_topics))
        self.levels = np.pad(levels.astype(np.uint8), padding)
        self._missing = np.pad(missing.astype(np.uint8), padding)
        self._beta = vector_rows(beta)
        prior = np.full((1, *beta.shape[1:]), sampling.smoothing)
        self.modifiers = self._table(sampling.n_modifiers, prior)
        phrase_levels = self.levels[row_of_each(documents.offsets), self.topics]
        self.modifiers.add(documents.modifiers, phrase_levels, self.topics)

        self._earlier = np.zeros(np.diff(documents.offsets).max(initial=1), np.int32)
        self._repeats = np.zeros(sampling.n_modifiers, np.int32)
        n_pairs, n_levels = -(-self.width // (2 * LANES)), beta.shape[1]
        self._packed = aligned_zeros(sampling.n_modifiers, n_pairs, n_levels, LANES).view(np.uint32)
        self._own_shares = aligned_zeros(self.width, padded(n_levels))

    def _refresh(self, rate: float) -> None:
        heads, modifiers = self.heads, self.modifiers
        for table in heads, modifiers:
            table.refresh(rate, clear=not self.sampling.serial)
        if not self.sampling.serial:
            scales, smoothing = modifiers.scales * heads.scales, self.sampling.smoothing
            self._tables.pack(modifiers.weights, scales, smoothing, self._packed, self._own_shares)

    def _draw_serial(self, key: int, first: int, stop: int) -> float:
        heads, modifiers = self.heads, self.modifiers
        score: float = self._serial.sweep(
            *self.documents, self._missing, self._beta,
            heads.prior, heads.prior_totals, self.sampling.smoothing,
            self.n_topics, self.sampling.alpha, key, first, stop, self.topics, self.levels,
            heads.counts[0], heads.totals, modifiers.counts[0], modifiers.totals,
            self._earlier, self._repeats,
        )  # fmt: skip
        return score

    def _draw_sharded(self, key: int, first: int, stop: int, worker: int) -> float:
        score: float = self._sharded.sweep(
            *self.documents, self._missing, self._beta,
            self.heads.weights, self._packed, self._own_shares,
            self.n_topics, self.sampling.alpha, key, first, stop, self.topics, self.levels,
            self._scratch[worker],
        )  # fmt: skip
        return score

    def _count_sharded(self, first: int, stop: int, worker: int) -> None:
        heads, modifiers, offsets, _ = self.documents
        self._tables.count(
            heads, modifiers, offsets, self.topics, self.levels, first, stop,
            self.heads.counts[worker], self.modifiers.counts[worker],
        )  # fmt: skip
