"""What each kind of complaint costs in the overall rating, by association."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fastaspect._utils.arrays import Floats, Ints, Mask

# Each coefficient is pulled toward 0 as by this many reviews, so one review cannot set it.
_RIDGE = 1.0
_BLOCK = 1 << 13


class Regression(NamedTuple):
    """The sums of a regression of the stars on what reviews say. They add up across machines.

    Column 0 is the intercept.
    """

    products: Floats
    targets: Floats

    @classmethod
    def of(cls, columns: Sequence[Ints], overall: Floats, counted: Mask) -> "Regression":
        """Each column lists, in order, the reviews that say one thing."""
        size, rated = len(columns) + 1, counted & ~np.isnan(overall)
        products, targets = np.zeros((size, size)), np.zeros(size)
        for start in range(0, len(overall) if rated.any() else 0, _BLOCK):
            part = slice(start, start + _BLOCK)
            said = np.zeros((size, len(rated[part])), np.float32)
            said[0] = 1
            for row, reviews in zip(said[1:], columns, strict=True):
                row[reviews[slice(*np.searchsorted(reviews, [start, part.stop]))] - start] = 1
            said *= rated[part]
            products += said @ said.T
            targets += said @ np.nan_to_num(overall[part])
        return cls(products, targets)

    def costs(self) -> Floats:
        """How much lower each column's reviews rate, and never below 0. NaN with no stars."""
        if not self.products[0, 0]:
            return np.full(len(self.targets) - 1, np.nan)
        ridge = np.diag(np.r_[0, np.full(len(self.targets) - 1, _RIDGE)])
        costs = -np.linalg.solve(self.products + ridge, self.targets)[1:]
        return np.where(costs > 1e-9, costs, 0.0)
