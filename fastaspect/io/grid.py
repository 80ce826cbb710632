"""Rows as people lay them out in a CSV file or a sheet: a title, a header, data, a total."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

from fastaspect.errors import InputError, warn
from fastaspect.io import names
from fastaspect.io.cells import as_text, is_number, spelling
from fastaspect.io.chunks import Cell, Chunk, Row, check_columns, chunks_of
from fastaspect.io.options import Options

# The header is looked for among this many rows.
TOP_ROWS = 30
# A title, or a line such as "Exported, 5 May", fills no more cells than this.
_TITLE_CELLS = 2
_TOTAL = re.compile(r"(?:grand )?totals?:?|sum:?")


class Header(NamedTuple):
    """A row that may be the header: its place among the top rows, and what speaks for it."""

    position: int
    cells: list[str]
    filled: int
    known: int
    has_numbers: bool


def is_blank(cells: Sequence[Cell]) -> bool:
    """Whether a row is empty, or holds only dashes as a ruled line does."""
    return not any(as_text(cell).strip().strip("-=_") for cell in cells)


def top_rows(source: str, rows: Iterator[Row]) -> list[Row]:
    top = list(islice((row for row in rows if not is_blank(row[1])), TOP_ROWS))
    check_columns(source, max((len(cells) for _, cells in top), default=0))
    return top


def find_header(top: Sequence[Row], options: Options) -> Header:
    """The first row, unless a later one shows that it is a title."""
    best = _weigh(top, 0, options)
    for position in range(1, len(top)):
        row = _weigh(top, position, options)
        if row.has_numbers and row.filled > _TITLE_CELLS and row.known < 2:
            break
        better_names = row.known > best.known and (row.known > 1 or row.filled > best.filled)
        heads_data = (
            best.filled <= _TITLE_CELLS
            and row.filled > best.filled
            and best.known < 2
            and not row.has_numbers
            and any(
                len(cells) == len(row.cells) and any(map(is_number, cells))
                for _, cells in top[position + 1 : position + 2]
            )
        )
        if heads_data or (better_names and row.filled >= best.filled):
            best = row
    return best


def _weigh(top: Sequence[Row], position: int, options: Options) -> Header:
    cells = [as_text(cell).strip() for cell in top[position][1]]
    filled = [cell for cell in cells if cell]
    known = names.count_known(list(dict.fromkeys(filled)), options.named_columns)
    return Header(position, cells, len(filled), known, any(map(is_number, filled)))


def read_grid(
    source: str, top: Sequence[Row], rest: Iterator[Row], options: Options, *, ragged: bool
) -> Iterator[Chunk]:
    """The rows below the header. With `ragged`, as in a sheet, a row may be of any length."""
    if not top:
        return
    header = find_header(top, options)
    if header.has_numbers and not header.known:
        raise InputError(
            f"{source} has no header: row {top[header.position][0]} should name the columns, "
            f"but holds {names.listed(header.cells, 5)}"
        )
    columns = header.cells.copy()
    while not columns[-1]:
        columns.pop()
    rows = _data_rows(source, chain(top[header.position + 1 :], rest), columns, header, ragged)
    yield from chunks_of(source, columns, _without_total(source, rows))


def _data_rows(
    source: str, rows: Iterator[Row], columns: list[str], header: Header, ragged: bool
) -> Iterator[Row]:
    width = len(columns)
    for number, cells in rows:
        # Files that were joined end to end repeat their header.
        if is_blank(cells) or (width > 1 and cells == header.cells):
            continue
        if len(cells) != width and not ragged:
            spills = len(cells) != len(header.cells) and not is_blank(cells[width:])
            if spills or len(cells) < width:
                raise InputError(
                    f"{source}, row {number} has {len(cells)} cell{'s' * (len(cells) > 1)}, and "
                    f"the header has {width}; give each row a cell for each column, and put a "
                    "text that holds the separator or a line break in double quotes"
                )
        yield number, cells


def _without_total(source: str, rows: Iterator[Row]) -> Iterator[Row]:
    last = next(rows, None)
    if last is None:
        return
    for row in rows:
        yield last
        last = row
    label, *others = [cell for cell in last[1] if as_text(cell).strip()]
    if len(last[1]) > 1 and _TOTAL.fullmatch(spelling(label)) and all(map(is_number, others)):
        warn(f"{source}, row {last[0]} is a total, not a review, and is left out")
    else:
        yield last
