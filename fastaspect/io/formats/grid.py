"""Rows as people lay them out in a CSV file or a sheet: a title, a header, data, a total."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from operator import length_hint

import numpy as np

from fastaspect._kernels.files.rows import append_rows, doubtful_rows
from fastaspect._utils.arrays import Ints
from fastaspect.errors import InputError, warn
from fastaspect.io import chunks, names
from fastaspect.io.cells import as_text, is_number, spelling
from fastaspect.io.chunks import Cell, Chunk, Row, Skipped, TypedCells, check_columns
from fastaspect.io.formats.header import Header, find_header, survey_header
from fastaspect.io.formats.rows import Rows
from fastaspect.io.options import Options

# The header is looked for among this many rows.
TOP_ROWS = 30
_RULED = re.compile(r"[-=_]{3,}")
_TOTAL = re.compile(r"(?:grand )?totals?:?|sum:?")


def is_blank(cells: Sequence[Cell]) -> bool:
    """Whether a row is empty, or holds only dashes as a ruled line does."""
    for cell in cells:
        if cell.strip().strip("-=_") if isinstance(cell, str) else cell is not None:
            return False
    marks = "".join(as_text(cell).strip() for cell in cells)
    return not marks or bool(_RULED.fullmatch(marks))


def top_rows(source: str, rows: Iterable[Row]) -> list[Row]:
    top, size = [], 0
    for row in rows:
        check_columns(source, len(row[1]))
        if not is_blank(row[1]):
            top.append(row)
            size += sum(map(length_hint, row[1]))
            if len(top) == TOP_ROWS or size > chunks.CHUNK_CHARACTERS:
                break
    return top


def read_grid(
    source: str, blocks: Iterator[Rows], options: Options, skipped: Skipped, *, is_sheet: bool
) -> Iterator[Chunk]:
    """The rows below the header. In a sheet, cells have types and a row may be of any length."""
    top, rest = _top_and_rest(source, blocks)
    if not top:
        return
    header = find_header(top, options)
    if header.has_numbers and not header.known:
        raise InputError(
            f"{source} has no header: row {top[header.position][0]} should name the columns, "
            f"but holds {names.listed(header.cells, 5)}"
        )
    below = top[header.position + 1 :]
    columns, extra = survey_header(header, below)
    last = top[header.position + extra][0]
    skipped["above the header"] += top[header.position][0] - 1
    skipped["of a survey's header"] += last - top[header.position][0]
    width = max(place for place, name in enumerate(columns, 1) if name)
    data = _data_rows(chain([Rows.of(below[extra:])], rest), last, header, skipped)
    if not is_sheet:
        data = _checked(source, data, width, len(header.cells))
    data = _without_total(source, data, skipped)
    # Qualtrics has codes such as Q1 for names, and the questions in the row below.
    asked = [as_text(cell) for cell in below[0][1]] if extra and columns is header.cells else []
    captions = asked[:width] if len(asked) >= width else ()
    for numbers, cells, size in _runs(data, width):
        column = (list(map(TypedCells, cells)) if is_sheet else cells).__getitem__
        yield Chunk(source, tuple(columns[:width]), numbers, column, size=size, captions=captions)


def _top_and_rest(source: str, blocks: Iterator[Rows]) -> tuple[list[Row], Iterator[Rows]]:
    """The rows among which the header is looked for, and the blocks of those after them."""
    block, taken = Rows.of([]), 0

    def each_row() -> Iterator[Row]:
        nonlocal block, taken
        for block in blocks:
            taken = 0
            for row in block:
                taken += 1
                yield row

    top = top_rows(source, each_row())
    return top, chain([block[taken:]], blocks)


def _data_rows(
    blocks: Iterator[Rows], last: int, header: Header, skipped: Skipped
) -> Iterator[Rows]:
    """The rows that are neither blank nor the header again. `last` is the number of the row before
    them, as a gap in the numbers counts the blank rows."""
    for block in blocks:
        rows = block[block.widths > 0]
        is_filled, is_header = np.ones(len(rows), np.bool_), np.zeros(len(rows), np.bool_)
        # Its first cell shows that nearly any row is neither blank nor a header.
        for row in doubtful_rows(rows.cells, rows.starts, header.cells[0]):
            is_filled[row] = not is_blank(cells := rows.row(row))
            # Files that were joined end to end repeat their header.
            is_header[row] = header.filled > 1 and cells == header.cells
        if not is_filled.any():
            continue
        rows, is_header = rows[is_filled], is_header[is_filled]
        gaps, last = np.diff(rows.numbers, prepend=last) - 1, int(rows.numbers[-1])
        # Row by row, since messages list the kinds of skipped row in the order of their first.
        for row in np.flatnonzero(gaps + is_header).tolist():
            if gaps[row]:
                skipped["empty"] += int(gaps[row])
            if is_header[row]:
                skipped["repeating the header"] += 1
        yield rows[~is_header]


def _checked(source: str, blocks: Iterator[Rows], width: int, padded: int) -> Iterator[Rows]:
    """Refuses a row with too few cells or too many. `padded` counts the header's trailing blank
    names too, and `width` does not."""
    for rows in blocks:
        for row in np.flatnonzero((rows.widths != width) & (rows.widths != padded)).tolist():
            count = rows.widths[row]
            if count < width or not is_blank(rows.row(row)[width:]):
                yield rows[:row]
                raise InputError(
                    f"{source}, row {rows.numbers[row]} has {count} cell{'s' * int(count > 1)}, "
                    f"and the header has {width}; give each row a cell for each column, and put a "
                    "text that holds the separator or a line break in double quotes"
                )
        yield rows


def _without_total(source: str, blocks: Iterator[Rows], skipped: Skipped) -> Iterator[Rows]:
    """Only the last row may be a total, so each block's last is held back until more rows come."""
    last = Rows.of([])
    for rows in filter(len, blocks):
        yield last
        yield rows[:-1]
        last = rows[-1:]
    for number, cells in last:
        label, *others = [cell for cell in cells if as_text(cell).strip()]
        if len(cells) > 1 and _TOTAL.fullmatch(spelling(label)) and all(map(is_number, others)):
            skipped["with a total"] += 1
            warn(f"{source}, row {number} is a total, not a review, and is left out")
        else:
            yield last


def _runs(blocks: Iterator[Rows], width: int) -> Iterator[tuple[Ints, list[list[Cell]], int]]:
    """Each chunk's row numbers, columns and size. No row has fewer than `width` cells."""
    numbers = none = np.zeros(0, np.int64)
    columns: list[list[Cell]] = [[] for _ in range(width)]
    size = 0
    for rows in blocks:
        while len(rows):
            sizes = size + np.cumsum(rows.sizes + rows.widths)
            fitting = int(np.searchsorted(sizes, chunks.CHUNK_CHARACTERS)) + 1
            taken = min(len(rows), fitting, chunks.CHUNK_ROWS - len(numbers))
            numbers = np.concatenate([numbers, rows.numbers[:taken]])
            append_rows(rows.cells, rows.starts[:taken], columns)
            rows, size = rows[taken:], int(sizes[taken - 1])
            if chunks.is_full(len(numbers), size):
                yield numbers, columns, size
                numbers, columns, size = none, [[] for _ in range(width)], 0
    if len(numbers):
        yield numbers, columns, size
