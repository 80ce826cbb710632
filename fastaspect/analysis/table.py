"""The table that each kind of finding comes in."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from fastaspect._utils.arrays import Ints
from fastaspect.errors import import_extra

if TYPE_CHECKING:
    import pandas
    import polars

Columns = dict[str, NDArray[Any]]

_ROWS_SHOWN, _WIDEST_CELL = 20, 50


class Table:
    """Named columns of one length, as the methods of `Findings` return them.

    A column of names or texts is an array of objects, with None where a value is missing.

    Attributes
    ----------
    remarks : list of str
        What to know before reading it, such as what was tested or what was left out.
    """

    def __init__(
        self,
        columns: Columns,
        behind: Callable[[int], Ints] | None = None,
        remarks: Sequence[str] = (),
    ) -> None:
        self._columns = columns
        self._behind = behind
        self.remarks = list(remarks)

    def __len__(self) -> int:
        return len(next(iter(self._columns.values())))

    def __repr__(self) -> str:
        return f"<Table of {len(self):,} rows: {', '.join(self._columns)}>"

    def __str__(self) -> str:
        """The first rows, aligned, and the remarks."""
        columns = [
            [name, *map(_shown, cells[:_ROWS_SHOWN].tolist())]
            for name, cells in self._columns.items()
        ]
        padded = [[cell.ljust(max(map(len, cells))) for cell in cells] for cells in columns]
        lines = ["  ".join(row).rstrip() for row in zip(*padded, strict=True)]
        remarks = map(_printable, self.remarks)
        more = len(self) - _ROWS_SHOWN
        return "\n".join([*lines, *[f"And {more:,} more rows"] * (more > 0), *remarks])

    def __reduce__(self) -> tuple[Any, ...]:
        return Table, (self._columns, None, self.remarks)

    def to_dict(self) -> Columns:
        """The columns by name."""
        return {name: column.copy() for name, column in self._columns.items()}

    def to_pandas(self) -> "pandas.DataFrame":
        """The columns as a pandas DataFrame."""
        frame: pandas.DataFrame = import_extra("pandas", "pandas").DataFrame(self._columns)
        return frame

    def to_polars(self) -> "polars.DataFrame":
        """The columns as a Polars DataFrame."""
        library = import_extra("polars", "polars")

        def series(name: str, column: NDArray[Any]) -> Any:
            if column.dtype != object:
                return library.Series(name, column)
            cells = column.tolist()
            is_text = all(isinstance(cell, str | None) for cell in cells)
            return library.Series(name, cells, library.String if is_text else None, strict=False)

        frame: polars.DataFrame = library.DataFrame([series(*c) for c in self._columns.items()])
        return frame


def _shown(cell: object) -> str:
    if cell is None or cell != cell:
        return ""
    text = f"{cell:.3g}" if isinstance(cell, float) else str(cell)
    text = _printable(text[: _WIDEST_CELL + 1])
    return text if len(text) <= _WIDEST_CELL else text[: _WIDEST_CELL - 3] + "..."


def _printable(text: str) -> str:
    return "".join(c if c.isprintable() else " " for c in text)


def objects(values: Sequence[Any]) -> NDArray[np.object_]:
    return np.fromiter(values, object, len(values))


def with_labels(labels: Columns, columns: Columns) -> Columns:
    """The user's columns, then ours. One of the user's gives way where the names are the same."""
    joined: Columns = {}
    for name, column in labels.items():
        while name in columns or name in joined:
            name += "_input"
        joined[name] = column
    return joined | columns


def taken(table: Table, rows: Ints) -> Table:
    columns = {name: column[rows] for name, column in table._columns.items()}
    return Table(columns, lambda row: behind(table, int(rows[row])), table.remarks)


def behind(table: Table, row: int) -> Ints:
    """The opinions that a row rests on, in order, as rows of `Analysed.opinions`."""
    assert table._behind is not None
    return table._behind(row)
