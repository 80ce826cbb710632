"""The base of the sampled models, and the first state of their chains."""

from dataclasses import dataclass

import numpy as np

from fastaspect._utils.arrays import Floats, Ids, Ints, normalised
from fastaspect._utils.limits import check_limit
from fastaspect._utils.threads import thread_count
from fastaspect.corpus.scale import Levels
from fastaspect.models.base.training import Training
from fastaspect.models.phrase.base import PhraseModel
from fastaspect.models.phrase.data import PhraseData
from fastaspect.models.phrase.gibbs.chain import Chain, Documents, Sampling
from fastaspect.models.phrase.joint import Joint

_MAX_PHRASES = 2**31 - 1


@dataclass(eq=False, repr=False, kw_only=True)
class GibbsModel(PhraseModel):
    """A phrase model fitted by `max_iter` sweeps, and estimated from those after the burn-in."""

    max_iter: int = 100
    burn_in: float = 0.5
    alpha: float = 0.3
    smoothing: float = 0.1
    sweep: str = "sharded"

    def _check_parameters(self) -> None:
        super()._check_parameters()
        self._check_number("burn_in", 0, 1)
        self._check_number("alpha", 1e-4, 1e6)
        self._check_number("smoothing", 1e-4, 1e6)
        self._check_choice("sweep", ("sharded", "serial"))

    def _sampling(self, data: PhraseData) -> Sampling:
        check_limit("the number of phrases to sample", len(data.phrases.heads), _MAX_PHRASES)
        return Sampling(
            data.seed_counts + self.smoothing,
            len(data.vocabulary.modifiers),
            self.smoothing,
            self.alpha,
            self.sweep == "serial",
            thread_count(self.n_jobs),
        )

    def _run_chain(self, chain: Chain, training: Training) -> None:
        n_burnt = min(int(self.burn_in * self.max_iter), self.max_iter - 1)
        chain.run(self.max_iter, n_burnt, training.generator(), training.step)


def first_topics(documents: Documents, data: PhraseData, random: np.random.Generator) -> Ids:
    """A seed's phrases start in its aspects, and most others in the background."""
    seeded = data.seed_counts > 0
    is_aspect = np.arange(data.n_topics) < data.n_aspects
    elsewhere = np.where(is_aspect & seeded.any(axis=0), 0.01, 1)
    weights = np.where(seeded.any(axis=1, keepdims=True), seeded, elsewhere)
    return draw_rows(weights, documents.heads, random)


def first_levels(
    documents: Documents, topics: Ids, priors: Floats, random: np.random.Generator
) -> Ids:
    """Each phrase's level, drawn from `priors`, which is (contexts, levels, topics)."""
    _, n_levels, n_topics = priors.shape
    rows = np.repeat(documents.contexts * n_topics, np.diff(documents.offsets)) + topics
    return draw_rows(priors.transpose(0, 2, 1).reshape(-1, n_levels), rows, random)


def draw_rows(weights: Floats, rows: Ids | Ints, random: np.random.Generator) -> Ids:
    """For each of `rows`, a column drawn in proportion to that row of `weights`."""
    bounds = normalised(weights).cumsum(axis=1).T[:-1].astype(np.float32)
    uniform = random.random(rows.shape, np.float32)
    drawn = np.zeros(rows.shape, np.int32)
    for bound in bounds:
        drawn += bound[rows] <= uniform
    return drawn


def joint_of(
    data: PhraseData, levels: Levels, heads: Floats, modifiers: Floats, priors: Floats
) -> Joint:
    """`priors` is p(level | context, topic); the topics are equally likely, as in Eq. 9."""
    stars = np.repeat(levels.stars[:, None], data.n_topics, axis=1)
    modifiers = np.broadcast_to(modifiers, (len(modifiers), *stars.shape))
    tables = (heads, modifiers, priors / data.n_topics, stars)
    return Joint(
        data.vocabulary,
        data.overall_levels,
        *(np.ascontiguousarray(table, np.float32) for table in tables),
    )
