"""Array types, and helpers for ragged arrays: flat values with one offset a row."""

from collections.abc import Sequence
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
    array.setflags(write=False)
    return array


def index_type(size: int) -> type[np.signedinteger[Any]]:
    """A type for the numbers up to `size`, with room to add two of them."""
    return np.int32 if size < 1 << 30 else np.int64


def offsets_of(lengths: Any) -> Ints:
    """Offsets of rows with these lengths; the last is the total."""
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.add.accumulate(lengths, dtype=np.int64, out=offsets[1:])
    return offsets


def lengths_of(offsets: Ints) -> Ints:
    """The inverse. On a few rows, `np.diff` takes five times as long."""
    return offsets[1:] - offsets[:-1]


def row_of_each(offsets: Ints) -> Ints:
    """The row that each flat value belongs to."""
    return np.arange(len(offsets) - 1, dtype=np.int64).repeat(lengths_of(offsets))


def joined(parts: Sequence[Sequence[NDArray[Any]]]) -> Sequence[NDArray[Any]]:
    """Each column of some tables, end to end. A lone table is not copied."""
    return parts[0] if len(parts) == 1 else list(map(np.concatenate, zip(*parts, strict=True)))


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
    n_rows, total = len(offsets) - 1, offsets.item(-1)
    if total <= size:
        return [(0, n_rows)] if n_rows else []
    cuts = offsets.searchsorted(np.arange(size, total, size))
    return list(pairwise(sorted({0, *cuts.tolist(), n_rows})))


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
