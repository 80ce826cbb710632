"""What ARID and ARIM share: β from the aspect ratings, and how phrases become ratings."""

from abc import abstractmethod
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from fastaspect._utils.arrays import Floats, Floats32, Ints, divide
from fastaspect._utils.storage import Record
from fastaspect.corpus.access import content_of
from fastaspect.corpus.corpus import Corpus
from fastaspect.corpus.scale import Levels
from fastaspect.errors import InputError
from fastaspect.models.base.priors import aspect_given_overall, level_frequencies
from fastaspect.models.base.setting import Setting
from fastaspect.models.base.training import Training
from fastaspect.models.phrase.base import PhraseFit
from fastaspect.models.phrase.data import PhraseData
from fastaspect.models.phrase.gibbs import regression
from fastaspect.models.phrase.gibbs.base import GibbsModel
from fastaspect.models.phrase.gibbs.label_seeds import seeds_from_labels
from fastaspect.models.phrase.joint import Joint
from fastaspect.models.phrase.vocabulary import Indexed


@dataclass(frozen=True, eq=False)
class LabelledFit(PhraseFit):
    """`weights` are those of `regression.combine`."""

    weights: Floats32


@dataclass(eq=False, repr=False, kw_only=True)
class LabelledModel(GibbsModel):
    combine: str = "regression"
    learn_seeds: bool = True

    _learns_from_labels = True

    @abstractmethod
    def _sample(self, training: Training, data: PhraseData, levels: Levels) -> Joint:
        """Run the chain. `levels` are those of the aspect ratings."""

    def _check_parameters(self) -> None:
        super()._check_parameters()
        self._check_choice("combine", ("regression", "mean"))
        self._check_choice("learn_seeds", (True, False))

    def _fit(self, training: Training) -> PhraseFit:
        if np.isnan(training.truth).all():
            raise InputError(
                f"{type(self).__name__} learns from aspect ratings, and this corpus has none for "
                f"{', '.join(training.setting.aspects)}; RABI needs only overall ratings"
            )
        fit = super()._fit(training)
        phrases = self._indexed(fit.joint, training.corpus)
        weights = regression.fit_weights(
            fit.joint, phrases, training.overall, training.truth, self.n_jobs
        )
        return LabelledFit(**vars(fit), weights=weights)

    def _learn(self, training: Training, data: PhraseData) -> Joint:
        if self.learn_seeds and len(data.phrases.heads):
            found = seeds_from_labels(data, training.truth)
            added = found * (1 + self.seed_weight * data.head_counts[:, None])
            data = replace(data, seed_counts=data.seed_counts + added)

        levels = Levels.covering(training.truth, training.setting.aspect_scale)
        return self._sample(training, data, levels)

    def _indexed(self, joint: Joint, corpus: Corpus) -> Indexed:
        return joint.vocabulary.index(
            content_of(corpus).phrases(self.n_jobs), unknown_modifiers=True
        )

    def _rate(self, state: PhraseFit, corpus: Corpus, overall: Floats) -> tuple[Floats, Ints]:
        assert isinstance(state, LabelledFit)
        if self.combine == "mean":
            reading, expected = self._read(state, corpus, overall, hard=True)
            stars = divide(reading.weighted_stars, reading.mass, expected)
        else:
            joint, contexts = state.joint, state.joint.overall_levels.index(overall)
            phrases = self._indexed(joint, corpus)
            reading = joint.read(phrases, contexts, hard=False, n_jobs=self.n_jobs)
            stars = regression.combine(joint, reading, contexts, state.weights)
        return stars, reading.mentions[:, : stars.shape[1]].astype(np.int64)

    def _pack(self, state: PhraseFit) -> dict[str, Any]:
        assert isinstance(state, LabelledFit)
        return {**super()._pack(state), "regression_weights": state.weights}

    def _unpack(self, record: Record, setting: Setting) -> PhraseFit:
        fit = super()._unpack(record, setting)
        n_contexts, _, n_topics = fit.joint.priors.shape
        shape = (n_contexts, 2 * n_topics, len(setting.aspects))
        weights = record.array("regression_weights", np.float32, *shape, within=(-1e6, 1e6))
        return LabelledFit(**vars(fit), weights=weights)


def beta_of(overall: Floats, truth: Floats, data: PhraseData, levels: Levels) -> Floats:
    """Eq. 6 as (overall levels + 1, levels, topics). The background has the overall rating."""
    given = data.overall_levels
    same = np.eye(levels.count)[levels.index(given.stars)]
    same = np.vstack([same, level_frequencies(given.index(overall), given) @ same])
    background = np.repeat(same[:, None], data.n_topics - data.n_aspects, axis=1)
    aspects = aspect_given_overall(overall, truth, given, levels)
    return np.concatenate([aspects, background], axis=1).transpose(0, 2, 1)
