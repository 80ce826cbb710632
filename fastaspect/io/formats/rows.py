"""Blocks of a grid's rows. Most rows are only counted and passed on, so a row is no object."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np

from fastaspect._utils.arrays import Ints, Mask, offsets_of
from fastaspect.io.chunks import Row, measured


@dataclass(frozen=True, eq=False)
class Rows:
    """All but `cells` have a value for each row."""

    cells: list[Any]
    # The row's number in its file.
    numbers: Ints
    # The place of its first cell in `cells`, and how many it has.
    starts: Ints
    widths: Ints
    # The characters in its cells.
    sizes: Ints

    @classmethod
    def of_cells(
        cls, cells: list[Any], numbers: Ints, widths: Ints, sizes: Ints | None = None
    ) -> "Rows":
        """Rows whose cells lie end to end."""
        offsets = offsets_of(widths)
        if sizes is None:
            sizes = np.diff(offsets_of(measured(cells))[offsets])
        return cls(cells, numbers, offsets[:-1], widths, sizes)

    @classmethod
    def of(cls, rows: Sequence[Row]) -> "Rows":
        numbers = np.array([number for number, _ in rows], np.int64)
        widths = np.array([len(cells) for _, cells in rows], np.int64)
        return cls.of_cells(list(chain.from_iterable(cells for _, cells in rows)), numbers, widths)

    def __len__(self) -> int:
        return len(self.numbers)

    def __getitem__(self, key: slice | Mask) -> "Rows":
        own = self.numbers[key], self.starts[key], self.widths[key], self.sizes[key]
        return Rows(self.cells, *own)

    def __iter__(self) -> Iterator[Row]:
        return ((int(self.numbers[row]), self.row(row)) for row in range(len(self)))

    def row(self, row: int) -> list[Any]:
        start = self.starts[row]
        return self.cells[start : start + self.widths[row]]
