"""GRAOS (Luo et al., 2014), reconstructed from the RABI paper's description."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from fastaspect._utils.arrays import Floats, Ints, normalised
from fastaspect._utils.storage import Record
from fastaspect.corpus.access import content_of
from fastaspect.corpus.corpus import Corpus
from fastaspect.corpus.scale import Levels
from fastaspect.models.base.priors import level_frequencies
from fastaspect.models.base.setting import Setting
from fastaspect.models.base.training import Training
from fastaspect.models.phrase.base import PhraseFit, PhraseModel
from fastaspect.models.phrase.data import PhraseData
from fastaspect.models.phrase.em import starting_tables
from fastaspect.models.phrase.joint import Joint
from fastaspect.models.phrase.review_em import ReviewSolver


@dataclass(frozen=True, eq=False)
class GraosFit(PhraseFit):
    """`frequencies` are those of the overall ratings' levels."""

    frequencies: Floats


@dataclass(eq=False, repr=False, kw_only=True)
class GRAOS(PhraseModel):
    """An LDA over phrases with Gaussian ratings: a comparison model.

    A phrase's rating is Gaussian around its review's overall rating, and its modifier depends on
    its aspect and that rating. Reviews with no overall rating take part in training, and
    `predict_overall` gives them one.

    Parameters
    ----------
    sigma : float
        The standard deviation of a phrase's rating around the overall rating, in stars.
    alpha : float
        The Dirichlet prior on a review's topics.
    seeds, tol, smoothing, seed_weight, n_background, min_count
        As for `RABI`, except that `seeds` cannot be a number.
    max_iter, random_state, n_jobs, progress, callback
        As for every model.

    Attributes
    ----------
    aspects_ : list of str
        The aspects, in the order of the columns of every result.
    language_ : str
    scale_, aspect_scale_ : (lowest, highest)
        The scale of the overall ratings in training, and that of the ratings that it gives.
    n_iter_ : int
    trace_ : float array (n_iter_,)
        The objective after each EM iteration.

    Examples
    --------
    >>> import fastaspect as fa
    >>> planted = fa.sample_corpus(500)
    >>> fa.GRAOS(planted.seeds).fit(planted.corpus).predict_overall(planted.corpus).shape
    (500,)
    """

    tol: float = 1e-5
    sigma: float = 0.7
    alpha: float = 10.0
    smoothing: float = 0.1

    _method = "graos"

    def _check_parameters(self) -> None:
        super()._check_parameters()
        self._check_number("tol", 0)
        self._check_number("sigma", 0.01, 100)
        self._check_number("alpha", 1e-3, 1e6)
        self._check_number("smoothing", 0, 1e6)

    def _fit(self, training: Training) -> GraosFit:
        training.require_overall("GRAOS")
        fit = super()._fit(training)
        levels = fit.joint.overall_levels
        frequencies = level_frequencies(levels.index(training.overall), levels)
        return GraosFit(**vars(fit), frequencies=frequencies)

    def _learn(self, training: Training, data: PhraseData) -> Joint:
        levels = data.overall_levels
        gaussian = _gaussian(levels, self.sigma)
        frequencies = level_frequencies(data.overall_level, levels)
        start = starting_tables(data, levels.count, training)
        solver = ReviewSolver(data, start, gaussian, frequencies, self.alpha, self.smoothing)
        for _ in range(self.max_iter):
            training.step(solver.iterate())
            if (
                len(training.trace) > 1
                and np.ptp(training.trace[-2:]) < -self.tol * training.trace[-1]
            ):
                break
        topics = normalised(solver.mass[:, : data.n_topics].sum(axis=0, dtype=np.float64) + 1)
        priors = np.vstack([gaussian, frequencies @ gaussian])[..., None] * topics
        stars = np.repeat(levels.stars[:, None], data.n_topics, axis=1)
        tables = solver.heads, solver.modifiers, priors, stars
        return Joint(data.vocabulary, levels, *(table.astype(np.float32) for table in tables))

    def _overall_chances(self, state: PhraseFit, corpus: Corpus) -> Floats:
        """p(overall level | text), as (reviews, levels)."""
        assert isinstance(state, GraosFit)
        joint = state.joint
        indexed = joint.vocabulary.index(content_of(corpus).phrases(self.n_jobs))
        logs = np.empty((len(corpus), joint.overall_levels.count))
        for level in range(joint.overall_levels.count):
            contexts = np.full(len(corpus), level, np.int32)
            reading = joint.read(indexed, contexts, hard=False, n_jobs=self.n_jobs)
            logs[:, level] = reading.log_likelihood
        return normalised(state.frequencies * np.exp(logs - logs.max(axis=1, keepdims=True)))

    def _rate(self, state: PhraseFit, corpus: Corpus, overall: Floats) -> tuple[Floats, Ints]:
        stars, mentions = super()._rate(state, corpus, overall)
        if (unrated := np.isnan(overall)).any():
            # All of a review's phrases share its overall rating, so that is summed out as one.
            part = corpus if unrated.all() else corpus[unrated]
            chances = self._overall_chances(state, part)
            stars[unrated] = 0
            for chance, level in zip(chances.T, state.joint.overall_levels.stars, strict=True):
                given = super()._rate(state, part, np.full(len(part), level))[0]
                stars[unrated] += chance[:, None] * given
        return stars, mentions

    def predict_overall(self, corpus: Corpus) -> Floats:
        """Each review's expected overall rating, from its text alone, on `scale_`."""
        fitted, _ = self._prepare(corpus)
        chances = self._overall_chances(fitted.state, corpus)
        stars = (chances * fitted.state.joint.overall_levels.stars).sum(axis=1)
        return fitted.setting.scale.from_stars(stars)

    def _pack(self, state: PhraseFit) -> dict[str, Any]:
        assert isinstance(state, GraosFit)
        return {**super()._pack(state), "overall_frequencies": state.frequencies}

    def _unpack(self, record: Record, setting: Setting) -> GraosFit:
        fit = super()._unpack(record, setting)
        count = fit.joint.overall_levels.count
        frequencies = record.array("overall_frequencies", np.float64, count, within=(1e-30, 1))
        return GraosFit(**vars(fit), frequencies=frequencies)


def _gaussian(levels: Levels, sigma: float) -> Floats:
    """p(a phrase's level | the overall level): the density at each level, normalised."""
    distances = (levels.stars[:, None] - levels.stars) / sigma
    return normalised(np.exp(-np.minimum(distances**2 / 2, 20)))
