"""Variational EM for LARAM. Nothing is stored for a token, so an iteration is one pass."""

from collections.abc import Iterator

import numpy as np

from fastaspect._utils.arrays import Floats, Floats32, normalised
from fastaspect._utils.threads import Workers
from fastaspect.models.laram.inference import Inference, Outcome, Posteriors, Tally, word_table
from fastaspect.models.laram.tables import WordTables
from fastaspect.models.laram.vocabulary import Counted

# The variance of the overall rating starts here, and has this many reviews' worth of prior there.
_NOISE = 0.5
_NOISE_REVIEWS = 10
# log ε of a seed in a topic that is not its own. It is finite, as a clause may name two aspects.
_BARRED = -20.0
_LEAST_PSEUDO_COUNT = 0.1
# Frequent words move together, so the preconditioner shortens their steps.
_CROWDING = 300
# Keeps an aspect that never moves the overall rating from having no weight.
_EVEN_WEIGHT = 0.05
# A corpus of at least four times this many shards is started on a sample of about this many.
_SAMPLED_SHARDS = 32
_SAMPLED_ITERATIONS = 12


class Solver:
    """The topics ε, the sentiments β and the noise, and one iteration on them.

    The M-step for β is a ridge regression. Each pass takes one step of conjugate gradients on it,
    with an exact line search.
    """

    def __init__(
        self,
        inference: Inference,
        counted: Counted,
        smoothing: float,
        ridge: float,
        random: np.random.Generator,
    ) -> None:
        self._inference = inference
        self._counted = counted
        self._ridge = ridge
        n_topics = inference.n_topics
        is_seed = np.pad(counted.is_seed, ((0, 0), (0, n_topics - counted.is_seed.shape[1])))
        seeded = is_seed.any(axis=1, keepdims=True)
        self._barred = seeded & (is_seed == 0)
        self._free = ~self._barred
        self._free[: inference.n_common] = False
        even = counted.counts[:, None] / n_topics
        self._pseudo_counts = self._free * (_LEAST_PSEUDO_COUNT + smoothing * even * ~seeded)
        self._direction = np.zeros(is_seed.shape)

        jitter = random.gamma(100, 0.01, is_seed.shape)
        self.counts = even * np.where(seeded, n_topics, jitter)
        self.log_topics = self._log_topics(self.counts)
        self.sentiments = np.zeros(is_seed.shape)
        self.noise = _NOISE
        # The standard deviation over reviews of the stars that each topic adds.
        self.spreads = np.zeros(n_topics)

    def warm_up(self, workers: Workers) -> None:
        """On a large corpus, take the first and longest steps on an even sample."""
        every = len(self._inference.shards()) // _SAMPLED_SHARDS
        for _ in range(_SAMPLED_ITERATIONS if every >= 4 else 0):
            self.iterate(workers, every)

    def iterate(self, workers: Workers, every: int = 1) -> float:
        """Run one iteration on one shard in `every`, and return the bound that it started from."""
        inference, shards = self._inference, self._inference.shards()[::every]
        ratings = np.concatenate([inference.ratings[first:stop] for first, stop in shards])
        table = word_table(self.log_topics, self.sentiments, self._direction)
        statistics, moments = np.zeros(table.shape), np.zeros((2, inference.n_topics))
        bound, squared_error = 0.0, _NOISE_REVIEWS * _NOISE
        for outcome, tally in self._expect(table, shards, workers):
            tally.move_to(statistics)
            totals = outcome.posteriors.totals
            moments += totals.sum(axis=0), (totals**2).sum(axis=0)
            bound += outcome.word_bound + self._review_terms(outcome.posteriors)
            squared_error += outcome.squared_error

        n_rated = int(np.count_nonzero(~np.isnan(ratings))) + _NOISE_REVIEWS
        bound -= (n_rated * np.log(2 * np.pi * self.noise) + squared_error / self.noise) / 2
        bound += (self._pseudo_counts * self.log_topics).sum()
        bound -= self._ridge / 2 * (self.sentiments**2).sum()

        means, squares = moments / len(ratings)
        self.spreads = np.sqrt(np.maximum(squares - means**2, 0))
        self.counts, slopes, bends = statistics[:-1, :, : inference.n_topics].transpose(1, 0, 2)
        self.noise = squared_error / n_rated
        self.log_topics = self._log_topics(every * self.counts + self._pseudo_counts)
        self._step_sentiments(slopes / self.noise, bends / self.noise, n_rated)
        return float(bound)

    def tables(self, mean: float) -> WordTables:
        # The likelihood fixes only weight times rating, so the ratings are given equal spreads.
        spreads = self.spreads[: self._counted.is_seed.shape[1]]
        return WordTables(
            self._counted.vocabulary,
            self.log_topics.astype(np.float32),
            self.sentiments.astype(np.float32),
            self.counts.astype(np.float32),
            normalised(spreads + _EVEN_WEIGHT * spreads.mean()),
            mean,
            self.noise,
        )

    def _expect(
        self, table: Floats32, shards: list[tuple[int, int]], workers: Workers
    ) -> Iterator[tuple[Outcome, Tally]]:
        """The shards' results in order. Each tally is used again, so the caller must empty it."""

        def run(job: tuple[tuple[int, int], Tally]) -> tuple[Outcome, Tally]:
            return self._inference.run(table, self.noise, *job), job[1]

        tallies = [Tally.like(table) for _ in shards[: workers.count]]
        for first in range(0, len(shards), workers.count):
            yield from workers.map(run, zip(shards[first:], tallies, strict=False))

    def _log_topics(self, weights: Floats) -> Floats:
        topics = normalised(weights * self._free, axis=0)
        return np.log(topics, out=self._barred * _BARRED, where=self._free)

    def _step_sentiments(self, slopes: Floats, bends: Floats, n_rated: int) -> None:
        direction = self._direction
        gradient = slopes - self._ridge * self.sentiments
        curved = self._ridge * direction - bends
        curvature = (direction * curved).sum()
        if curvature > 0:
            step = (direction * gradient).sum() / curvature
            self.sentiments += step * direction
            gradient -= step * curved
        # A word adds about 1 / (a review's length) to the diagonal each time that it occurs.
        diagonal = self.counts * n_rated / (self.noise * (self.counts.sum() + 1))
        diagonal *= 1 + _CROWDING * normalised(self.counts, axis=0)
        self._direction = gradient / (self._ridge + diagonal)
        if curvature > 0:
            self._direction -= (self._direction * curved).sum() / curvature * direction
        # Only its direction matters, and a very short vector would lose that in float32.
        self._direction /= np.abs(self._direction).max(initial=1e-300)

    def _review_terms(self, posteriors: Posteriors) -> float:
        """The bound's terms for the topic proportions and the weights."""
        from scipy.special import gammaln

        mass, _, means, variances = posteriors
        each, prior_variance = self._inference.concentration, self._inference.weight_variance
        whole = each * mass.shape[1]
        proportions = (gammaln(mass + each) - gammaln(each)).sum()
        proportions -= (gammaln(mass.sum(axis=1) + whole) - gammaln(whole)).sum()
        ratios = variances / prior_variance
        divergence = ((means - 1) ** 2 / prior_variance + ratios - 1 - np.log(ratios)).sum() / 2
        return float(proportions - divergence)
