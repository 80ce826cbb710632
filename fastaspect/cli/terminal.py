"""Tables that fit a terminal: numbers to the right, text to the left."""

import sys
import textwrap
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest

import numpy as np

from fastaspect.cli.console import clear_progress, one_line, screen_width
from fastaspect.io.cells import as_text
from fastaspect.io.writers import Cells, Table

_NARROWEST_TEXT = 16
_LONGEST_CELL = 500
_CUT = "..."


@dataclass
class _Column:
    heading: list[str]
    cells: list[str]
    is_number: bool

    def __post_init__(self) -> None:
        self.width = max(map(_width, [*self.heading, *self.cells]))

    def folded(self) -> "_Column":
        available = max(6, *map(_width, ["", *self.cells]))
        if _width(self.heading[0]) <= available:
            return self
        lines = textwrap.wrap(self.heading[0].replace("_", " "), available, break_long_words=False)
        return _Column(lines or [""], self.cells, self.is_number)

    def padded(self, text: str) -> str:
        if _width(text) > self.width:
            text = text[: self.width]
            while text and _width(text + _CUT) > self.width:
                text = text[:-1]
            text += _CUT
        padding = " " * (self.width - _width(text))
        return padding + text if self.is_number else text + padding


def show(line: str = "") -> None:
    """Print a line, with ? for what the terminal's encoding lacks."""
    encoding = sys.stdout.encoding or "utf-8"
    print(line.encode(encoding, "replace").decode(encoding))


def print_table(tables: Iterable[Table], decimals: int = 2) -> None:
    """Print each part of a table under its own headings."""
    bands = (band for table in tables for band in _bands(table, decimals))
    for number, band in enumerate(bands):
        clear_progress()
        if number:
            show()
        gap = " " if _excess(band, gap=2) > 0 else "  "
        headings = list(zip_longest(*(column.heading[::-1] for column in band), fillvalue=""))
        rule = ["-" * column.width for column in band]
        for row in (*headings[::-1], rule, *zip(*(column.cells for column in band), strict=True)):
            show(gap.join(map(_Column.padded, band, row)).rstrip())


def _bands(table: Table, decimals: int) -> Iterator[list[_Column]]:
    """To fit the screen: fold the headings, else cut the texts, else go on below."""
    columns = [
        _Column([one_line(name)], _shown(cells, decimals), isinstance(cells, np.ndarray))
        for name, cells in table.items()
    ]
    if _excess(columns, gap=2) > 0:
        columns = [column.folded() for column in columns]
    texts = [column for column in columns if not column.is_number]
    slack = sum(max(column.width - _NARROWEST_TEXT, 0) for column in texts)
    if _excess(columns) <= slack:
        for _ in range(_excess(columns)):
            max(texts, key=lambda column: column.width).width -= 1
    else:
        for column in texts:
            column.width = min(column.width, max(screen_width() // 3, _NARROWEST_TEXT))
    band = columns[:2]
    for column in columns[2:]:
        if _excess([*band, column]) > 0:
            yield band
            band = columns[:1]
        band.append(column)
    yield band


def _excess(columns: Sequence[_Column], gap: int = 1) -> int:
    return sum(column.width + gap for column in columns) - gap - screen_width()


def _shown(cells: Cells, decimals: int) -> list[str]:
    if not isinstance(cells, np.ndarray):
        return [one_line(as_text(cell)[:_LONGEST_CELL]) for cell in cells]
    if cells.dtype.kind == "f":
        return ["" if np.isnan(value) else f"{value:z.{decimals}f}" for value in cells.tolist()]
    if cells.dtype.kind == "b":
        return ["yes" if value else "" for value in cells.tolist()]
    return list(map(str, cells.tolist()))


def _width(text: str) -> int:
    """Columns on a terminal: two for a Chinese character, and none for a combining accent."""
    if text.isascii():
        return len(text)
    return sum(
        1 + (unicodedata.east_asian_width(mark) in "WF")
        for mark in text
        if unicodedata.category(mark) not in ("Mn", "Me", "Cf")
    )
