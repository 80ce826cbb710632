"""ARIM's chain: a topic for each phrase, and a level for each review and topic."""

import numpy as np
from numpy.typing import NDArray

from fastaspect._kernels import fastest
from fastaspect._kernels.gibbs import arim_serial, arim_sharded
from fastaspect._kernels.layout import vector_rows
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
        self._kernel = fastest(arim_sharded)
        padding = ((0, 0), (0, self.width - self.n_topics))
        self.levels = np.pad(levels.astype(np.uint8), padding)
        self._missing = np.pad(missing.astype(np.uint8), padding)
        self._beta = vector_rows(beta)
        prior = np.full((1, *beta.shape[1:]), sampling.smoothing)
        self.modifiers = self._table(sampling.n_modifiers, prior)
        phrase_levels = self.levels[row_of_each(documents.offsets), self.topics]
        self.modifiers.add(documents.modifiers, phrase_levels, self.topics)

    def _refresh(self, rate: float) -> None:
        for table in self.heads, self.modifiers:
            table.refresh(rate, clear=not self.sampling.serial)

    def _draw_serial(self, key: int, first: int, stop: int) -> float:
        heads, modifiers = self.heads, self.modifiers
        return arim_serial.sweep(
            *self.documents, self._missing, self._beta,
            heads.prior, heads.prior_totals, self.sampling.smoothing,
            self.n_topics, self.sampling.alpha, key, first, stop, self.topics, self.levels,
            heads.counts[0], heads.totals, modifiers.counts[0], modifiers.totals,
        )  # fmt: skip

    def _draw_sharded(self, key: int, first: int, stop: int, worker: int) -> float:
        heads, modifiers = self.heads, self.modifiers
        score: float = self._kernel.sweep(
            *self.documents, self._missing, self._beta,
            heads.weights, heads.scales, modifiers.weights, modifiers.scales,
            self.n_topics, self.sampling.alpha, key, first, stop, self.topics, self.levels,
            heads.counts[worker], modifiers.counts[worker], self._scratch[worker],
        )  # fmt: skip
        return score
