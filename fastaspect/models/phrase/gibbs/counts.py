"""A multinomial that is integrated out: its counts, its Dirichlet prior and its running mean."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastaspect._kernels import fastest
from fastaspect._kernels.gibbs import gibbs_tables
from fastaspect._kernels.layout import aligned_zeros, vector_rows
from fastaspect._utils.arrays import Floats, normalised


class CountTable:
    """Outcomes run along the first axis, and the last is padded to whole registers.

    `counts` has one table for each worker. `weights` are count + prior and `scales` are one over
    their sums, both as of the last `refresh`.
    """

    def __init__(self, n_outcomes: int, prior: Floats, n_workers: int) -> None:
        """`prior` has a row for each outcome, or one row for them all."""
        self._kernel = fastest(gibbs_tables)
        self._used = prior.shape[-1]
        self.prior = vector_rows(prior)
        repeats = n_outcomes if len(prior) == 1 else 1
        self.prior_totals = self.prior.sum(axis=0, dtype=np.float64) * repeats
        shape = (n_outcomes, *self.prior.shape[1:])
        self.counts = aligned_zeros(n_workers, *shape).view(np.int32)
        self.totals = np.zeros(shape[1:], np.int32)
        self.weights = aligned_zeros(*shape)
        self.scales = aligned_zeros(*shape[1:])
        self._mean = aligned_zeros(*shape)

    def add(self, *indices: NDArray[Any] | int) -> None:
        """Count one occurrence for each row of the indices."""
        table = self.counts[0]
        cells = np.ravel_multi_index(indices, table.shape)
        table += np.bincount(cells, minlength=table.size).reshape(table.shape)

    def refresh(self, rate: float, *, clear: bool) -> None:
        """Take in a sweep, with this weight in the mean."""
        flat = (-1, self.totals.size)
        self._kernel.refresh(
            self.counts.reshape(len(self.counts), *flat),
            self.prior.reshape(flat),
            rate,
            clear,
            self.weights.reshape(flat),
            self._mean.reshape(flat),
            self.totals.reshape(-1),
        )
        sums = self.totals + self.prior_totals
        np.divide(1, sums, out=self.scales, where=sums > 0)

    @property
    def mean_counts(self) -> Floats:
        return np.maximum(self._mean[..., : self._used], 0, dtype=np.float64)

    def estimate(self) -> Floats:
        """The posterior mean of the multinomial, from the counts averaged over sweeps."""
        return normalised(self.mean_counts + self.prior[..., : self._used], axis=0)
