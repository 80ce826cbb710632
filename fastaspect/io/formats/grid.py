"""Rows as people lay them out in a CSV file or a sheet: a title, a header, data, a total."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from operator import length_hint

from fastaspect.errors import InputError, warn
from fastaspect.io import chunks, names
from fastaspect.io.cells import as_text, is_number, spelling
from fastaspect.io.chunks import Cell, Chunk, Row, Skipped, check_columns, chunks_of
from fastaspect.io.formats.header import Header, find_header, survey_header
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


def top_rows(source: str, rows: Iterator[Row]) -> list[Row]:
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
    source: str, rows: Iterator[Row], options: Options, skipped: Skipped, *, is_sheet: bool
) -> Iterator[Chunk]:
    """The rows below the header. In a sheet, cells have types and a row may be of any length."""
    if not (top := top_rows(source, rows)):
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
    data = _data_rows(chain(below[extra:], rows), last, header, skipped)
    if not is_sheet:
        data = _checked(source, data, width, len(header.cells))
    data = _without_total(source, data, skipped)
    # Qualtrics has codes such as Q1 for names, and the questions in the row below.
    asked = [as_text(cell) for cell in below[0][1]] if extra and columns is header.cells else []
    for chunk in chunks_of(source, columns[:width], data, typed=is_sheet):
        yield replace(chunk, captions=asked[:width] if len(asked) >= width else ())


def _data_rows(rows: Iterator[Row], last: int, header: Header, skipped: Skipped) -> Iterator[Row]:
    """`last` is the number of the row before them."""
    for number, cells in rows:
        if is_blank(cells):
            continue
        if number > last + 1:
            skipped["empty"] += number - last - 1
        last = number
        # Files that were joined end to end repeat their header.
        if header.filled > 1 and cells == header.cells:
            skipped["repeating the header"] += 1
        else:
            yield number, cells


def _checked(source: str, rows: Iterator[Row], width: int, padded: int) -> Iterator[Row]:
    for number, cells in rows:
        count = len(cells)
        if count < width or (count not in (width, padded) and not is_blank(cells[width:])):
            raise InputError(
                f"{source}, row {number} has {count} cell{'s' * (count > 1)}, and the header has "
                f"{width}; give each row a cell for each column, and put a text that holds the "
                "separator or a line break in double quotes"
            )
        yield number, cells


def _without_total(source: str, rows: Iterator[Row], skipped: Skipped) -> Iterator[Row]:
    last = next(rows, None)
    if last is None:
        return
    for row in rows:
        yield last
        last = row
    label, *others = [cell for cell in last[1] if as_text(cell).strip()]
    if len(last[1]) > 1 and _TOTAL.fullmatch(spelling(label)) and all(map(is_number, others)):
        skipped["with a total"] += 1
        warn(f"{source}, row {last[0]} is a total, not a review, and is left out")
    else:
        yield last
