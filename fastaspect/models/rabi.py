"""RABI and RA, from Li et al., "Aspect Mining with Rating Bias"."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from fastaspect._kernels import em, fastest
from fastaspect.arrays import Floats, Floats32, Ids, Ints, divide, normalised
from fastaspect.columns import Entity
from fastaspect.corpus import Corpus
from fastaspect.models.base import Pooled
from fastaspect.models.phrase.base import PhraseData, PhraseFit
from fastaspect.models.phrase.em import EMModel
from fastaspect.models.phrase.joint import Joint
from fastaspect.models.training import Training
from fastaspect.priors import near_diagonal


@dataclass(eq=False, repr=False, kw_only=True)
class RA(EMModel):
    use_overall: bool = True
    kappa: float = 1.0

    _method = "ra"

    def _check_parameters(self) -> None:
        super()._check_parameters()
        self._check_choice("use_overall", (True, False))

    def _learn(self, training: Training, data: PhraseData) -> Joint:
        same_level = np.eye(data.overall_levels.count)
        return self._centre_on_rating(training, data, same_level, 0.0, np.zeros(data.n_aspects))

    def _centre_on_rating(
        self, training: Training, data: PhraseData, shape: Floats, weight: float, bias: Floats
    ) -> Joint:
        """Fit p(s | r, z), which starts at `shape` and is drawn to it by `weight`."""
        training.require_overall(type(self).__name__)
        levels, n_topics = data.overall_levels, data.n_topics
        level_of_phrase = np.repeat(data.overall_level, np.diff(data.phrases.offsets))
        counts = np.bincount(level_of_phrase, data.weights, levels.count + 1)[:-1]
        frequencies = normalised(counts + 1 / levels.count)
        priors = np.repeat(np.vstack([shape, frequencies @ shape])[..., None], n_topics, axis=2)
        pseudo_counts = shape * weight * (1 + counts[:, None] / n_topics)
        kernel = fastest(em)

        def update_priors(table: Floats32, gradient: Floats32) -> float:
            return kernel.maximise_priors(table, gradient, frequencies, pseudo_counts, n_topics)

        stars = levels.stars[:, None] - np.pad(bias, (0, n_topics - data.n_aspects))
        contexts = data.overall_level
        return self._solve(training, data, contexts, priors / n_topics, update_priors, stars)

    def _contexts(self, state: PhraseFit, overall: Floats, entities: list[Entity] | None) -> Ids:
        shown = overall if self.use_overall else np.full_like(overall, np.nan)
        return super()._contexts(state, shown, entities)

    def _rate(self, state: PhraseFit, corpus: Corpus, overall: Floats) -> tuple[Floats, Ints]:
        reading, expected = self._read(state, corpus, overall)
        stars = (reading.weighted_stars + self.kappa * expected) / (reading.mass + self.kappa)
        return stars, reading.mentions.astype(np.int64)

    def _entity_terms(
        self, state: PhraseFit, corpus: Corpus, overall: Floats
    ) -> tuple[Floats, Ints]:
        if self.use_overall:
            return super()._entity_terms(state, corpus, overall)
        reading, expected = self._read(state, corpus, overall)
        terms = np.stack([reading.weighted_stars, reading.mass, expected], axis=1)
        return terms, reading.mentions.astype(np.int64)

    def _pool(self, state: PhraseFit, sums: Floats, reviews: Floats) -> Pooled:
        if self.use_overall:
            return super()._pool(state, sums, reviews)
        weighted_stars, mass, expected = sums.transpose(1, 0, 2)
        return Pooled(divide(weighted_stars, mass, expected / reviews[:, None]))


@dataclass(eq=False, repr=False, kw_only=True)
class RABI(RA):
    bias: Mapping[str, float] | None = None
    diagonal_weight: float = 1.0

    _method = "rabi"

    def _check_parameters(self) -> None:
        super()._check_parameters()
        self._check_number("diagonal_weight", 0, 1e6)

    def _learn(self, training: Training, data: PhraseData) -> Joint:
        shape = near_diagonal(data.overall_levels, data.overall_levels)
        bias = training.bias(self.bias)
        return self._centre_on_rating(training, data, shape, self.diagonal_weight, bias)
