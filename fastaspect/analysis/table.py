"""The table that each kind of finding comes in."""

import html
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from fastaspect._utils.arrays import Ints
from fastaspect._utils.columns import arrow_stream
from fastaspect.analysis.plots import Plot
from fastaspect.corpus.index import RowIndex
from fastaspect.errors import InputError, import_extra

if TYPE_CHECKING:
    import matplotlib.figure
    import pandas
    import polars

Columns = dict[str, NDArray[Any]]

_ROWS_SHOWN, _WIDEST_CELL, _WIDEST_IN_HTML = 20, 50, 200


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
        plot: Plot | None = None,
        index: RowIndex | None = None,
    ) -> None:
        self._plot, self._index = plot, index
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
        return "\n".join([*lines, *map(_printable, self._notes())])

    def _repr_html_(self) -> str:
        def cell(tag: str, value: object) -> str:
            side = "right" if isinstance(value, int | float) else "left"
            text = escaped(_shown(value, _WIDEST_IN_HTML))
            return f'<{tag} style="text-align: {side}">{text}</{tag}>'

        columns = (
            [cell("th", name), *(cell("td", value) for value in cells[:_ROWS_SHOWN].tolist())]
            for name, cells in self._columns.items()
        )
        head, *rows = (f"<tr>{''.join(row)}</tr>" for row in zip(*columns, strict=True))
        notes = "".join(f"<p>{escaped(_printable(line))}</p>" for line in self._notes())
        return f"<table><thead>{head}</thead><tbody>{''.join(rows)}</tbody></table>{notes}"

    def _notes(self) -> list[str]:
        more = len(self) - _ROWS_SHOWN
        return [f"And {more:,} more rows"] * (more > 0) + self.remarks

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return arrow_stream(self._columns, requested_schema)

    def __reduce__(self) -> tuple[Any, ...]:
        return Table, (self._columns, None, self.remarks, self._plot, self._index)

    def to_dict(self) -> Columns:
        """The columns by name."""
        return {name: column.copy() for name, column in self._columns.items()}

    def to_pandas(self) -> "pandas.DataFrame":
        """The columns as a pandas DataFrame. Rows of reviews have their own frame's index."""
        frame: pandas.DataFrame = import_extra("pandas", "pandas").DataFrame(self._columns)
        if self._index is not None:
            frame.index = self._index.to_pandas()
            # pandas refuses to merge on a name that both a column and the index have.
            if frame.index.nlevels == 1 and frame.index.name in self._columns:
                frame.index.name = None
        return frame

    def plot(self) -> "matplotlib.figure.Figure":
        """A summary, themes or a comparison as a Matplotlib figure: by a period, it is a trend."""
        if self._plot is None:
            raise InputError("the tables that have a plot are those of summary, themes and compare")
        figure: matplotlib.figure.Figure = self._plot.figure(self._columns)
        return figure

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


def escaped(text: str) -> str:
    """For a notebook, which would also set what stands between two dollar signs as a formula."""
    return html.escape(text).replace("$", "<span>$</span>")


def _shown(cell: object, widest: int = _WIDEST_CELL) -> str:
    if cell is None or cell != cell:
        return ""
    text = f"{cell:.3g}" if isinstance(cell, float) else str(cell)
    text = _printable(text[: widest + 1])
    return text if len(text) <= widest else text[: widest - 3] + "..."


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


def with_index(table: Table, index: RowIndex, *, as_columns: bool) -> Table:
    columns = with_labels(index.columns() if as_columns else {}, table._columns)
    return Table(columns, table._behind, table.remarks, index=index)


def selected(table: Table, names: Sequence[str]) -> Table:
    return Table({name: table._columns[name] for name in names}, table._behind, table.remarks)


def taken(table: Table, rows: Ints) -> Table:
    columns = {name: column[rows] for name, column in table._columns.items()}
    return Table(columns, lambda row: behind(table, int(rows[row])), table.remarks)


def behind(table: Table, row: int) -> Ints:
    """The opinions that a row rests on, in order, as rows of `Analysed.opinions`."""
    assert table._behind is not None
    return table._behind(row)
