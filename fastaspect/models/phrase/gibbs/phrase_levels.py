"""The chain of ARID and SATM: a topic and a level for each phrase."""

from typing import NamedTuple

import numpy as np

from fastaspect._kernels import fastest
from fastaspect._kernels.gibbs import arid_serial, arid_sharded
from fastaspect._kernels.layout import aligned_zeros, padded
from fastaspect._utils.arrays import Floats, Ids, Ints
from fastaspect.models.phrase.gibbs.chain import Chain, Documents, Sampling


class Polarities(NamedTuple):
    """Each modifier's class in a lexicon, and the prior of the classes as (classes, levels)."""

    classes: Ids
    prior: Floats


class PhraseLevelChain(Chain):
    """`level_prior` is λ β, as (contexts, levels, topics).

    Without polarities a modifier depends on its level alone, which is ARID. With them, it and its
    polarity depend on the topic and the level, which is SATM.
    """

    def __init__(
        self,
        documents: Documents,
        sampling: Sampling,
        topics: Ints | Ids,
        levels: Ints | Ids,
        level_prior: Floats,
        polarities: Polarities | None = None,
    ) -> None:
        super().__init__(documents, sampling, topics)
        self._kernel = fastest(arid_sharded)
        self._by_topic = polarities is not None
        self.levels = levels.astype(np.uint8)
        n_contexts, n_levels, _ = level_prior.shape
        self._scales_by_level = aligned_zeros(n_contexts, n_levels, self.width)
        self._scales_by_topic = aligned_zeros(n_contexts, self.width, padded(n_levels))

        self.sentiments = self._table(n_levels, level_prior.transpose(1, 0, 2))
        contexts = np.repeat(documents.contexts, np.diff(documents.offsets))
        self.sentiments.add(self.levels, contexts, self.topics)

        shape = (n_levels, self.n_topics) if self._by_topic else (1, n_levels)
        self.modifiers = self._table(sampling.n_modifiers, np.full((1, *shape), sampling.smoothing))
        cells = (self.levels, self.topics) if self._by_topic else (0, self.levels)
        self.modifiers.add(documents.modifiers, *cells)

        one_class = Polarities(np.zeros(sampling.n_modifiers, np.int32), np.ones((1, n_levels)))
        self._classes, prior = polarities or one_class
        self.polarities = self._table(len(prior), np.repeat(prior[..., None], self.n_topics, 2))
        if self._by_topic:
            self.polarities.add(self._classes[documents.modifiers], *cells)
        self._polarity_table = aligned_zeros(*self.polarities.weights.shape)

    def _refresh(self, rate: float) -> None:
        tables = [self.heads, self.modifiers, self.sentiments]
        if self._by_topic:
            tables.append(self.polarities)
        for table in tables:
            table.refresh(rate, clear=not self.sampling.serial)

        scales, n_levels = self.modifiers.scales, len(self.sentiments.weights)
        if self._by_topic:
            np.multiply(self.polarities.weights, self.polarities.scales, out=self._polarity_table)
        else:
            scales = scales[0, :n_levels, None]
        shares = (self.sentiments.weights * self.sentiments.scales).transpose(1, 0, 2)
        np.multiply(shares, scales * self.heads.scales, out=self._scales_by_level)
        self._scales_by_topic[..., :n_levels] = self._scales_by_level.transpose(0, 2, 1)

    def _draw_serial(self, key: int, first: int, stop: int) -> float:
        heads, modifiers = self.heads, self.modifiers
        sentiments, polarities = self.sentiments, self.polarities
        score: float = fastest(arid_serial).sweep(
            *self.documents, self._classes,
            heads.prior, heads.prior_totals, self.sampling.smoothing,
            sentiments.prior, sentiments.prior_totals, polarities.prior, polarities.prior_totals,
            self.n_topics, self.sampling.alpha, key, first, stop, self.topics, self.levels,
            heads.counts[0], heads.totals, modifiers.counts[0], modifiers.totals,
            sentiments.counts[0], sentiments.totals, polarities.counts[0], polarities.totals,
        )  # fmt: skip
        return score

    def _draw_sharded(self, key: int, first: int, stop: int, worker: int) -> float:
        score: float = self._kernel.sweep(
            *self.documents, self._classes,
            self.heads.weights, self.modifiers.weights,
            self._scales_by_level, self._scales_by_topic, self._polarity_table,
            self.n_topics, self.sampling.alpha, key, first, stop, self.topics, self.levels,
            self.heads.counts[worker], self.modifiers.counts[worker],
            self.sentiments.counts[worker], self.polarities.counts[worker], self._scratch[worker],
        )  # fmt: skip
        return score
