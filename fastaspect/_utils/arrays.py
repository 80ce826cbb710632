"""Array types, and helpers for ragged arrays: flat values with one offset a row."""

from itertools import pairwise
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Floats32: TypeAlias = NDArray[np.float32]
Ids: TypeAlias = NDArray[np.int32]
Ints: TypeAlias = NDArray[np.int64]
Mask: TypeAlias = NDArray[np.bool_]
# Of `index_type`: long lists of places take half the memory where 32 bits hold them.
Places: TypeAlias = NDArray[np.signedinteger[Any]]

_Array = TypeVar("_Array", bound=NDArray[Any])

_BLOCK = 1 << 20


def read_only(array: _Array) -> _Array:
    array.flags.writeable = False
    return array


def index_type(size: int) -> type[np.signedinteger[Any]]:
    """A type for the numbers up to `size`, with room to add two of them."""
    return np.int32 if size < 1 << 30 else np.int64


def offsets_of(lengths: Any) -> Ints:
    """Offsets of rows with these lengths; the last is the total."""
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, dtype=np.int64, out=offsets[1:])
    return offsets


def row_of_each(offsets: Ints) -> Ints:
    """The row that each flat value belongs to."""
    return np.repeat(np.arange(len(offsets) - 1, dtype=np.int64), np.diff(offsets))


def take_rows(values: NDArray[Any], offsets: Ints, rows: Ints) -> NDArray[Any]:
    """The values of the chosen rows, end to end."""
    bounds = zip(offsets[rows].tolist(), offsets[rows + 1].tolist(), strict=True)
    return np.concatenate([values[:0], *(values[start:stop] for start, stop in bounds)])


def runs(starts: Ints, stops: Ints) -> tuple[Ints, Ints]:
    """The numbers of some ranges, end to end, and the range that each belongs to."""
    offsets = offsets_of(stops - starts)
    owners = row_of_each(offsets)
    return np.arange(len(owners)) + (starts - offsets[:-1])[owners], owners


def shard_rows(offsets: Ints, size: int) -> list[tuple[int, int]]:
    """Runs of whole rows with about `size` values each, as (first row, row after the last).

    The data alone fixes the shards, so results do not depend on the number of threads.
    """
    cuts = np.searchsorted(offsets, np.arange(size, offsets[-1], size))
    return list(pairwise(sorted({0, *cuts.tolist(), len(offsets) - 1})))


def sorted_into(cells: Places, n_cells: int) -> tuple[Places, Ints]:
    """The rows by cell, and each cell's offset. Blocks spare a sort's two arrays of 64 bits."""
    starts = range(0, len(cells), _BLOCK)
    counts = [np.bincount(cells[start : start + _BLOCK], minlength=n_cells) for start in starts]
    offsets = offsets_of(sum(counts, np.zeros(n_cells, np.int64)))
    order, filled = np.empty(len(cells), index_type(len(cells))), offsets[:-1]
    for start, own in zip(starts, counts, strict=True):
        # Small integers sort in linear time.
        block = cells[start : start + _BLOCK].astype(np.min_scalar_type(n_cells))
        order[runs(filled, filled + own)[0]] = start + np.argsort(block, kind="stable")
        filled = filled + own
    return order, offsets


def sum_by_group(values: NDArray[Any], groups: Ids | Ints, n_groups: int) -> Floats:
    """Sums along the first axis within each group."""
    columns = values.reshape(len(values), int(np.prod(values.shape[1:])))
    sums = np.empty((n_groups, columns.shape[1]))
    for index, column in enumerate(columns.T):
        sums[:, index] = np.bincount(groups, column, n_groups)
    return sums.reshape(n_groups, *values.shape[1:])


def group_means(table: Floats, groups: Ids, n_groups: int) -> Floats:
    """Means of the values present within each group; NaN where there is none."""
    present = ~np.isnan(table)
    sums = sum_by_group(np.where(present, table, 0), groups, n_groups)
    return divide(sums, sum_by_group(present, groups, n_groups), np.nan)


def present_mean(table: Floats) -> Floats:
    """Each column's mean over the values present; NaN, and no warning, where there is none."""
    return divide(np.nansum(table, axis=0), np.sum(~np.isnan(table), axis=0), np.nan)


def distinct(keys: Ints, weights: Ints | None) -> tuple[Ints, Ints]:
    """The distinct keys in order, and the summed weight, or else the count, of each."""
    if weights is None:
        unique, counts = np.unique(keys, return_counts=True)
    else:
        unique, places = np.unique(keys, return_inverse=True)
        counts = np.bincount(places, weights, len(unique))
    return unique, counts.astype(np.int64, copy=False)


def best_of_each(groups: NDArray[Any], scores: NDArray[Any], n: int) -> Ints:
    """Indices of the `n` highest scores of each group, by group and then by falling score."""
    order = np.lexsort((-scores, groups))
    places = np.arange(len(order)) - np.searchsorted(groups[order], groups[order])
    return order[places < n]


def divide(numerator: Any, denominator: Any, otherwise: Any) -> Floats:
    """The quotient, with `otherwise` wherever the denominator is not positive."""
    usable = np.asarray(denominator) > 0
    return np.asarray(
        np.where(usable, numerator / np.where(usable, denominator, 1.0), otherwise), np.float64
    )


def normalised(weights: NDArray[Any], axis: int = -1) -> Floats:
    """Weights scaled to sum to 1 along an axis; uniform where they are all 0."""
    return divide(weights, weights.sum(axis, keepdims=True), 1 / max(weights.shape[axis], 1))
