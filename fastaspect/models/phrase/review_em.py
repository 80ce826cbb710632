"""Variational EM for an LDA over phrases, in which each review has topic proportions of its own."""

import numpy as np

from fastaspect._kernels import fastest
from fastaspect._kernels.layout import aligned_zeros, padded, vector_rows
from fastaspect._kernels.phrase import graos
from fastaspect._utils.arrays import Floats, Floats32, normalised, shard_rows
from fastaspect.models.phrase.data import PhraseData

_STEP_PHRASES = 1 << 18
_MOST_STEP_PHRASES = 1 << 20
# A product of three parameters stays clear of denormals.
_FLOOR = 1e-12


class ReviewSolver:
    """φ as (heads, topics), ψ as (modifiers, levels, topics), and each review's topic counts.

    `level_given_overall` and `frequencies`, which are p(s | r) and p(r), stay fixed.
    """

    def __init__(
        self,
        data: PhraseData,
        start: tuple[Floats, Floats],
        level_given_overall: Floats,
        frequencies: Floats,
        alpha: float,
        smoothing: float,
    ) -> None:
        self._data = data
        self._level_given_overall = level_given_overall
        self._log_frequencies = np.log(frequencies)
        self._alpha = alpha
        self._smoothing = smoothing
        self.heads, self.modifiers = (np.maximum(table, _FLOOR) for table in start)
        self.mass = aligned_zeros(len(data.overall_level), padded(data.n_topics))

    def iterate(self) -> float:
        """Run one iteration, and return the bound for the parameters that it started from."""
        phrases, n_topics = self._data.phrases, self._data.n_topics
        given_overall = self._level_given_overall @ self.modifiers
        tables = vector_rows(self.heads), vector_rows(given_overall)
        head_counts, modifier_counts = (np.zeros(table.shape) for table in tables)
        head_prior = self._data.seed_counts + self._smoothing
        bound = (head_prior * np.log(self.heads)).sum()
        bound += self._smoothing * np.log(self.modifiers).sum()
        # A step clears and adds whole tables, so larger tables get longer steps.
        n_words = len(self.heads) + len(self.modifiers)
        step = min(max(_STEP_PHRASES, 8 * n_words), _MOST_STEP_PHRASES)
        for first, stop in shard_rows(phrases.offsets, step):
            proportions, of_proportions = self._proportions(first, stop)
            # Each step counts afresh, since float32 loses what is added to a large count.
            to_heads, to_modifiers = (aligned_zeros(*table.shape) for table in tables)
            self.mass[first:stop] = 0
            bound += of_proportions + fastest(graos).expect(
                phrases.heads,
                phrases.modifiers,
                phrases.offsets[first : stop + 1],
                self._data.overall_level[first:stop],
                proportions,
                *tables,
                self._log_frequencies,
                self.mass[first:stop],
                to_heads,
                to_modifiers,
            )
            head_counts += to_heads
            modifier_counts += to_modifiers

        # A count under overall rating r goes to the levels by p(s | r) ψ[m, s, z].
        by_level = self._level_given_overall.T @ (modifier_counts[..., :n_topics] / given_overall)
        self.heads = _table(head_counts[:, :n_topics] + head_prior)
        self.modifiers = _table(by_level * self.modifiers + self._smoothing)
        return float(bound)

    def _proportions(self, first: int, stop: int) -> tuple[Floats32, float]:
        """exp E[log θ], each row scaled to a maximum of 1, and the bound's terms for θ."""
        from scipy.special import digamma, gammaln

        alpha, n_topics = self._alpha, self._data.n_topics
        mass = self.mass[first:stop, :n_topics].astype(np.float64)
        totals = mass.sum(axis=1) + n_topics * alpha
        logs = digamma(mass + alpha) - digamma(totals)[:, None]
        tops = logs.max(axis=1)
        bound = (gammaln(mass + alpha) - gammaln(alpha) - mass * logs).sum()
        bound -= (gammaln(totals) - gammaln(n_topics * alpha)).sum()
        bound += (tops * np.diff(self._data.phrases.offsets[first : stop + 1])).sum()
        return vector_rows(np.maximum(np.exp(logs - tops[:, None]), _FLOOR)), float(bound)


def _table(counts: Floats) -> Floats:
    return np.maximum(normalised(counts, axis=0), _FLOOR)
