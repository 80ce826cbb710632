"""What workbooks of every format share: choosing the sheet, and merged cells."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from fastaspect.errors import InputError
from fastaspect.io import names
from fastaspect.io.chunks import Cell, Row
from fastaspect.io.grid import is_blank, top_rows
from fastaspect.io.header import find_header
from fastaspect.io.options import Options


class Sheet(NamedTuple):
    title: str
    is_visible: bool
    rows: Callable[[], Iterator[Row]]


class Merged(NamedTuple):
    """A merged range's first and last row, from 1, and its first column, from 0."""

    first: int
    last: int
    column: int


def choose_sheet(source: str, sheets: Sequence[Sheet], options: Options) -> Sheet:
    """The sheet that was named, else the one whose header has the most familiar names."""
    if options.sheet is not None:
        wanted = options.sheet.strip().casefold()
        for sheet in sheets:
            if sheet.title.strip().casefold() == wanted:
                return sheet
        titles = names.listed(sheet.title for sheet in sheets)
        raise InputError(f"{source} has no sheet {options.sheet!r}; its sheets are {titles}")

    def promise(sheet: Sheet) -> tuple[bool, bool, int]:
        top = top_rows(source, sheet.rows())
        if len(top) < 2:
            return False, False, -1
        header = find_header(top, options)
        has_text = header.names_text and header.filled > 1
        return sheet.is_visible, has_text, 0 if has_text else header.known

    promises = [promise(sheet) for sheet in sheets]
    best = [sheet for sheet, own in zip(sheets, promises, strict=True) if own == max(promises)]
    if len(best) > 1 and max(promises)[2] >= 0:
        raise InputError(
            f"{source} has several sheets that may hold the reviews, "
            f"{names.listed(sheet.title for sheet in best)}; "
            f"name one with {options.spelled('sheet')}"
        )
    return best[0]


def filled_down(rows: Iterator[Row], ranges: Iterable[Merged]) -> Iterator[Row]:
    """Give each row of a merged range its value. A row with nothing of its own stays empty."""
    waiting = sorted((merged for merged in ranges if merged.last > merged.first), reverse=True)
    current: dict[int, tuple[int, Cell]] = {}
    for number, cells in rows:
        if current and not is_blank(cells):
            current = {column: own for column, own in current.items() if own[0] >= number}
            cells = [*cells, *[None] * (max(current, default=0) + 1 - len(cells))]
            for column, (_, value) in current.items():
                cells[column] = value
        while waiting and waiting[-1].first <= number:
            _, last, column = waiting.pop()
            if column < len(cells):
                current[column] = last, cells[column]
        yield number, cells
