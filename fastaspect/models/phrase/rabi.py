"""RABI and RA, from Li et al., "Aspect Mining with Rating Bias"."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from fastaspect._kernels import fastest
from fastaspect._kernels.phrase import em
from fastaspect._utils.arrays import Floats, Floats32, Ids, normalised
from fastaspect._utils.columns import Entity
from fastaspect.models.base import constants
from fastaspect.models.base.bias import Estimate
from fastaspect.models.base.priors import near_diagonal
from fastaspect.models.base.training import Training
from fastaspect.models.general.bias import english_gaps
from fastaspect.models.phrase.base import PhraseFit
from fastaspect.models.phrase.bias import phrase_gaps
from fastaspect.models.phrase.data import PhraseData
from fastaspect.models.phrase.em import EMModel
from fastaspect.models.phrase.joint import Joint


@dataclass(eq=False, repr=False, kw_only=True)
class _RatingCentred(EMModel):
    use_overall: bool = True

    @property
    def _averages_phrases(self) -> bool:
        return not self.use_overall

    def _check_parameters(self) -> None:
        super()._check_parameters()
        self._check_choice("use_overall", (True, False))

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
            return float(
                kernel.maximise_priors(table, gradient, frequencies, pseudo_counts, n_topics)
            )

        stars = levels.stars[:, None] - np.pad(bias, (0, n_topics - data.n_aspects))
        contexts = data.overall_level
        return self._solve(training, data, contexts, priors / n_topics, update_priors, stars)

    def _contexts(self, state: PhraseFit, overall: Floats, entities: list[Entity] | None) -> Ids:
        shown = overall if self.use_overall else np.full_like(overall, np.nan)
        return super()._contexts(state, shown, entities)


@dataclass(eq=False, repr=False, kw_only=True)
class RABI(_RatingCentred):
    """The rating-centre model with bias: learns aspect ratings from overall ratings alone.

    Parameters
    ----------
    seeds : mapping, str or int
        Each aspect's seed words, a bundled set or seeds file, or a number of aspects to find.
    bias : mapping of str to float, optional
        Mean overall rating minus mean aspect rating, on the aspect scale. For an aspect that it
        leaves out, the bias is estimated from the corpus's aspect ratings, or else from its text.
    use_overall : bool
        Condition on each review's overall rating. False is the paper's Eq. 21.
    diagonal_weight : float
        The pull of an aspect's rating toward the overall rating, as a share of its phrases.
    seed_weight : float
        A seed's pseudo-count is 1 plus this many times its frequency. The paper has 0.
    n_background : int
        Unseeded topics that take the phrases about no aspect. The paper has 0.
    min_count : int
        Rarer words are dropped. A corpus of under 40,000 phrases lowers it.
    smoothing : float
        The pseudo-count of every head and modifier. The paper has 0.
    max_iter, tol
        EM stops when an iteration gains less than `tol` of the objective. 0 runs all `max_iter`.
    random_state, n_jobs, progress, callback
        The seed, threads for text and prediction, a progress bar, and a function of each `Step`.

    Attributes
    ----------
    aspects_ : list of str
        The aspects, in the order of the columns of every result.
    bias_ : dict of str to float
        Each aspect's rating bias, as given or estimated.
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
    >>> model = fa.RABI(planted.seeds, bias=planted.bias).fit(planted.corpus)
    >>> model.rate_entities(planted.corpus).ratings.shape
    (20, 3)
    """

    bias: Mapping[str, float] | None = None
    diagonal_weight: float = 1.0

    _method = "rabi"

    def _check_parameters(self) -> None:
        super()._check_parameters()
        self._check_number("diagonal_weight", 0, 1e6)

    def _learn(self, training: Training, data: PhraseData) -> Joint:
        shape = near_diagonal(data.overall_levels, data.overall_levels)
        bias = training.known_bias(self.bias)
        if np.isnan(bias).any():
            gaps = english_gaps(training, self.n_jobs) or phrase_gaps(data, training.overall)
            bias = np.where(np.isnan(bias), Estimate.of(gaps, constants.current()).bias, bias)
        return self._centre_on_rating(training, data, shape, self.diagonal_weight, bias)

    @property
    def bias_(self) -> dict[str, float]:
        """The bias in use, whether given or estimated."""
        lowest = self._fitted.state.joint.stars[0, : len(self.aspects_)]
        return dict(
            zip(self.aspects_, ((1 - lowest) * self.aspect_scale_.star).tolist(), strict=True)
        )


@dataclass(eq=False, repr=False, kw_only=True)
class RA(_RatingCentred):
    """RABI without its latent aspect rating, so without `bias` and `diagonal_weight`.

    A phrase's rating is the overall rating that its words suggest. With `use_overall`, a review's
    rating is drawn from there toward its own overall rating.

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
    """

    _method = "ra"
    _reads_text_only = True

    def _learn(self, training: Training, data: PhraseData) -> Joint:
        same_level = np.eye(data.overall_levels.count)
        return self._centre_on_rating(training, data, same_level, 0.0, np.zeros(data.n_aspects))
