"""What clauses and phrases say, as a few vectors each, and how well the one fits the other."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from fastaspect._kernels import fastest
from fastaspect._kernels.general import fits as kernel
from fastaspect._kernels.general.fits import Size
from fastaspect._kernels.layout import aligned_zeros
from fastaspect._utils.arrays import Floats32, Ints, Mask, offsets_of, runs

# In a phrase, a unit vector weighs by the exponential of so many times its first number.
WEIGHT_SCALE = 6


@dataclass(frozen=True, eq=False)
class Claims:
    """Each clause or phrase has the rows of `table` from `first` to before `after`.

    Only a row's direction counts. The accurate network gives a row for each token.
    """

    table: NDArray[np.int8]
    first: Ints
    after: Ints

    def __len__(self) -> int:
        return len(self.first)

    def __getitem__(self, rows: Ints | Mask) -> "Claims":
        return Claims(self.table, self.first[rows], self.after[rows])

    @classmethod
    def of_vectors(cls, vectors: Floats32) -> "Claims":
        """One unit vector each, so that a fit is a cosine."""
        rows = np.arange(len(vectors))
        return cls(np.rint(127 * vectors).astype(np.int8), rows, rows + 1)

    @classmethod
    def concat(cls, parts: Sequence["Claims"]) -> "Claims":
        starts = offsets_of([len(part.table) for part in parts])[:-1].repeat(list(map(len, parts)))
        columns = zip(*((part.table, part.first, part.after) for part in parts), strict=True)
        table, first, after = map(np.concatenate, columns)
        return cls(table, first + starts, after + starts)

    def without(self, are_empty: Mask) -> "Claims":
        """The same, but that some have no rows, and so fit nothing."""
        return Claims(self.table, self.first, np.where(are_empty, self.first, self.after))

    def fits(self, phrases: "Claims") -> Floats32:
        """As (these, phrases): the weighted mean, over a phrase's rows, of their highest cosines.

        So a clause must say all of a phrase, and may say more. With no rows, a fit is 0.
        """
        fits = np.zeros((len(self), len(phrases)), np.float32)
        panels, totals, weights, offsets = phrases._laid_out
        shifted = np.empty((Size.ROWS, self.table.shape[1]), np.uint8)
        products, rows = aligned_zeros(Size.ROWS + 1, len(totals)), runs(self.first, self.after)
        fastest(kernel).find_fits(
            self.table, *rows, panels, totals, weights, offsets, shifted, products, fits
        )
        return fits

    @cached_property
    def _laid_out(self) -> tuple[NDArray[np.int8], Floats32, Floats32, Ints]:
        """As the kernel takes phrases."""
        rows, owners = runs(self.first, self.after)
        size, dimensions = (len(rows) // Size.COLUMNS + 1) * Size.COLUMNS, self.table.shape[1]
        vectors, weights = np.zeros((size, dimensions), np.float32), np.zeros(size, np.float32)
        own = vectors[: len(rows)]
        own[:] = self.table[rows]
        shares = np.exp(WEIGHT_SCALE * own[:, 0] / np.linalg.norm(own, axis=1).clip(1))
        shares /= np.bincount(owners, shares)[owners]
        own[:] = np.rint(own * Size.LARGEST_WEIGHT / np.abs(own).max(axis=1, keepdims=True).clip(1))
        weights[: len(rows)] = shares / np.linalg.norm(own, axis=1).clip(1)
        panels = (
            vectors.astype(np.int8).reshape(-1, Size.COLUMNS, dimensions // 4, 4).swapaxes(1, 2)
        )
        return panels.ravel(), vectors.sum(axis=1), weights, offsets_of(self.after - self.first)
