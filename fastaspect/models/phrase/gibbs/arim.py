"""ARIM, from Xue, Li and Rishe, "Aspect and Ratings Inference with Aspect Ratings"."""

from dataclasses import dataclass

import numpy as np

from fastaspect._utils.arrays import Floats, normalised
from fastaspect.corpus.scale import Levels
from fastaspect.models.base.training import Training
from fastaspect.models.phrase.data import PhraseData
from fastaspect.models.phrase.gibbs.base import draw_rows, first_topics, joint_of
from fastaspect.models.phrase.gibbs.chain import Documents, by_length
from fastaspect.models.phrase.gibbs.labelled import LabelledModel, beta_of
from fastaspect.models.phrase.gibbs.review_levels import ReviewLevelChain
from fastaspect.models.phrase.joint import Joint

# A modifier's pooled levels start from this many phrases' worth of those of all modifiers.
_USUAL_PHRASES = 10


@dataclass(eq=False, repr=False, kw_only=True)
class ARIM(LabelledModel):
    """Learns from the aspect ratings that some reviews have, and fills in the rest.

    A phrase's head comes from its aspect, and its modifier from the aspect and the review's rating
    of it. Ratings that are missing in training are sampled along with the aspects.

    Parameters
    ----------
    seeds : mapping or str, optional
        Each aspect's seed words, or a bundled set or seeds file. By default the aspects are those
        that the corpus rates, seeded with their names.
    pooling : float
        How many phrases' worth of its use in all topics is added to what a modifier says in one.
        The paper has 0.
    combine : {"regression", "mean"}
        How a review's phrases become ratings. "regression" weighs the evidence on every topic as
        the aspect ratings in training suggest. "mean" is the paper's: the mean of the phrases whose
        likeliest topic is the aspect.
    learn_seeds : bool
        Also seed the heads whose praise goes with one aspect's rating. The paper has False.
    seed_weight : float
        A seed's pseudo-count is 1 plus this many times its frequency. The paper has 0.
    n_background : int
        Unseeded topics that take the phrases about no aspect. The paper has 0.
    min_count : int
        Rarer words are dropped. A corpus of under 40,000 phrases lowers it.
    alpha, smoothing : float
        The Dirichlet priors of a review's topics, and of the words.
    max_iter, burn_in
        The number of sweeps, and the share of them that the averaged estimates leave out.
    sweep : {"sharded", "serial"}
        "serial" is the exact sampler. "sharded" updates the word counts once a sweep, is faster,
        uses threads, and gives the same result for any `n_jobs`.
    random_state, n_jobs, progress, callback
        The seed, the number of threads, a progress bar, and a function of each `Step`.

    Attributes
    ----------
    aspects_ : list of str
        The aspects, in the order of the columns of every result.
    language_ : str
    scale_, aspect_scale_ : (lowest, highest)
        The scale of the overall ratings in training, and that of the ratings that it gives.
    n_iter_ : int
    trace_ : float array (n_iter_,)
        The objective after each sweep.

    Examples
    --------
    >>> import fastaspect as fa
    >>> planted = fa.sample_corpus(500, rated=0.4)
    >>> fa.ARIM(planted.seeds).fit(planted.corpus).impute(planted.corpus).shape
    (500, 3)
    """

    pooling: float = 50.0

    _method = "arim"

    def _check_parameters(self) -> None:
        super()._check_parameters()
        self._check_number("pooling", 0, 1e6)

    def _sample(self, training: Training, data: PhraseData, levels: Levels) -> Joint:
        random = training.generator()
        beta = beta_of(training.overall, training.truth, data, levels)
        unrated = np.repeat(np.isnan(training.overall)[:, None], data.n_topics - data.n_aspects, 1)
        missing = np.hstack([np.isnan(training.truth), unrated])
        reviews = by_length(np.diff(data.phrases.offsets), missing.sum(axis=1).clip(max=1))
        documents = Documents.of(data.phrases, data.overall_level[reviews], reviews)

        ratings = np.empty((len(reviews), data.n_topics), np.uint8)
        for topic in range(data.n_topics):
            ratings[:, topic] = draw_rows(beta[..., topic], documents.contexts, random)
            if topic < data.n_aspects:
                given = levels.index(training.truth[reviews, topic])
                ratings[:, topic] = np.where(given < levels.count, given, ratings[:, topic])

        topics = first_topics(documents, data, random)
        sampling = self._sampling(data)
        chain = ReviewLevelChain(documents, sampling, topics, ratings, missing[reviews], beta)
        self._run_chain(chain, training)
        counts = _pooled(chain.modifiers.mean_counts, self.pooling)
        modifiers = normalised(counts + self.smoothing, axis=0)
        return joint_of(data, levels, chain.heads.estimate(), modifiers, beta)


def _pooled(counts: Floats, weight: float) -> Floats:
    """Counts of (modifier, level, topic), with each modifier's levels drawn to its pooled ones."""
    sizes = counts.sum(axis=0) + 1e-3
    usual = normalised(sizes.sum(axis=1))
    lift = normalised(counts.sum(axis=2) + _USUAL_PHRASES * usual) / usual
    expected = normalised(lift[:, :, None] * sizes, axis=1)
    return np.asarray(normalised(counts + weight * expected, axis=1) * counts.sum(1, keepdims=True))
