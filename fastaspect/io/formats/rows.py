"""Blocks of a grid's rows. Most rows are only counted and passed on, so a row is no object."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from operator import length_hint
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastaspect._utils.arrays import Ints, Mask, offsets_of
from fastaspect.io.chunks import Cell, Row


@dataclass(frozen=True, eq=False)
class Rows:
    """All but `cells` have a value for each row."""

    cells: NDArray[np.object_]
    # The row's number in its file.
    numbers: Ints
    # The place of its first cell in `cells`, and how many it has.
    starts: Ints
    widths: Ints
    # The characters in its cells.
    sizes: Ints

    @classmethod
    def of_cells(
        cls, cells: Sequence[Cell], numbers: Ints, widths: Ints, sizes: Ints | None = None
    ) -> "Rows":
        """Rows whose cells lie end to end."""
        offsets = offsets_of(widths)
        if sizes is None:
            lengths = np.fromiter(map(length_hint, cells), np.int64, len(cells))
            sizes = np.diff(offsets_of(lengths)[offsets])
        return cls(np.fromiter(cells, object, len(cells)), numbers, offsets[:-1], widths, sizes)

    @classmethod
    def of(cls, rows: Sequence[Row]) -> "Rows":
        numbers = np.array([number for number, _ in rows], np.int64)
        widths = np.array([len(cells) for _, cells in rows], np.int64)
        return cls.of_cells(list(chain.from_iterable(cells for _, cells in rows)), numbers, widths)

    def __len__(self) -> int:
        return len(self.numbers)

    def __getitem__(self, key: slice | Mask) -> "Rows":
        own = self.numbers, self.starts, self.widths, self.sizes
        return Rows(self.cells, *(values[key] for values in own))

    def __iter__(self) -> Iterator[Row]:
        return ((int(self.numbers[row]), self.row(row)) for row in range(len(self)))

    def row(self, row: int) -> list[Any]:
        start = self.starts[row]
        return list(self.cells[start : start + self.widths[row]])

    def columns(self, width: int) -> list[list[Cell]]:
        """The first `width` columns. No row may have fewer cells."""
        columns: list[list[Cell]] = self.cells[np.arange(width)[:, None] + self.starts].tolist()
        return columns
