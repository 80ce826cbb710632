"""CSV and TSV."""

import csv
import re
import threading
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain

from fastaspect._utils.limits import MAX_TEXT_CHARACTERS
from fastaspect.errors import InputError, LimitError, warn
from fastaspect.io.cells import is_number
from fastaspect.io.chunks import Chunk, Row, Skipped
from fastaspect.io.formats.grid import read_grid, top_rows
from fastaspect.io.formats.header import find_header
from fastaspect.io.options import Options

MAX_ROW_CHARACTERS = 4 * MAX_TEXT_CHARACTERS
_MAX_ROW_LINES = 1 << 22
_SEPARATORS = ",;\t|"
_SAMPLE_CHARACTERS = 1 << 18
_SAMPLE_CELLS = 500
# Excel's way to state the separator.
_STATED = re.compile(r'"?sep=([^"\n ])"?[\s,;]*', re.IGNORECASE)
_HOW_TO_QUOTE = 'put the whole cell in double quotes, and write a quote inside it as ""'
_FIELD_LIMIT_LOCK = threading.Lock()


def read_delimited(
    source: str, lines: Iterator[str], options: Options, skipped: Skipped
) -> Iterator[Chunk]:
    first, size = [], 0
    for line in lines:
        first.append(line)
        if (size := size + len(line)) > _SAMPLE_CHARACTERS:
            break
    separators = _SEPARATORS
    if first and (stated := _STATED.fullmatch(first[0])):
        separators, first[0] = stated[1], "\n"
    sample = [line[:_SAMPLE_CHARACTERS] for line in first]
    fits = {mark: _fit(source, sample, mark, options) for mark in separators}
    separator = max(fits, key=lambda mark: fits[mark][0])
    rows = _rows(source, chain(first, lines), separator, fits[separator][1])
    yield from read_grid(source, rows, options, skipped, is_sheet=False)


def _fit(
    source: str, sample: list[str], separator: str, options: Options
) -> tuple[tuple[float, ...], int]:
    """How well a separator cuts the first rows into a table, and that table's width."""
    records = enumerate(_records(sample, separator, [], strict=False), 1)
    top = top_rows(source, ((number, cells[:_SAMPLE_CELLS]) for number, cells in records))
    if not top:
        return (0,), 0
    header = find_header(top, options)
    widths = [len(cells) for _, cells in top[header.position :]]
    splits = widths[0] > 1 and 2 * sum(width > 1 for width in widths) >= len(widths)
    evenness = widths.count(widths[0]) / len(widths)
    is_plain = splits and evenness == 1 and not header.position and header.known > 0
    score = is_plain, splits, min(header.known, 2), evenness, -header.position, header.filled
    return score, widths[0]


@contextmanager
def _long_cells() -> Iterator[None]:
    """The csv module's limit on a cell is the whole process's, so it is lifted for one row only."""
    with _FIELD_LIMIT_LOCK:
        usual = csv.field_size_limit(MAX_ROW_CHARACTERS)
        try:
            yield
        finally:
            csv.field_size_limit(usual)


def _records(
    lines: Iterable[str], separator: str, held: list[str], *, strict: bool = True
) -> Iterator[list[str]]:
    """Each record's cells. `held` has the lines of the one that was yielded, or that failed."""
    with _FIELD_LIMIT_LOCK:
        usual = csv.field_size_limit()
    size = 0

    def counted() -> Iterator[str]:
        nonlocal size
        for line in lines:
            held.append(line)
            if size <= usual < size + len(line):
                lifted.enter_context(_long_cells())
            size += len(line)
            if size > MAX_ROW_CHARACTERS or len(held) > _MAX_ROW_LINES:
                raise OverflowError
            yield line

    with ExitStack() as lifted:
        reader = csv.reader(counted(), delimiter=separator, skipinitialspace=True, strict=strict)
        for cells in reader:
            if size > usual:
                lifted.close()
            yield cells
            size = 0
            held.clear()


def _rows(source: str, lines: Iterator[str], separator: str, width: int) -> Iterator[Row]:
    """Some TSV files have one row a line, and quotes as plain characters. Such a file is read so
    from the first row that shows it, unless an earlier row showed the opposite."""
    may_be_plain = separator == "\t" and width > 1
    held: list[str] = []
    number = 0

    def is_a_row(line: str) -> bool:
        return line.count(separator) == width - 1

    try:
        for cells in _records(lines, separator, held):
            if may_be_plain and len(cells) != width and is_a_row(held[0]):
                break
            number += 1
            if len(held) > 1 and width > 1 and all(map(is_a_row, filter(str.strip, held))):
                _doubt_quote(f"{source}, row {number}", held, cells, separator)
            if may_be_plain and len(cells) == width:
                may_be_plain = len(held) == 1 and is_a_row(held[0])
            yield number, cells
        else:
            return
    except (csv.Error, OverflowError) as error:
        place = f"{source}, row {number + 1}"
        if not (may_be_plain and (is_a_row(held[0]) or "\t" not in held[0])):
            if isinstance(error, OverflowError):
                raise LimitError(
                    f"{place} is past the limit of {MAX_ROW_CHARACTERS:,} characters or "
                    f"{_MAX_ROW_LINES:,} lines; is a double quote left open?"
                ) from None
            raise InputError(
                f"{place} has a double quote that is left open, or text after a closing one; "
                + _HOW_TO_QUOTE
            ) from None
    for later, line in enumerate(chain(held, lines), number + 1):
        yield later, line.removesuffix("\n").split(separator)


def _doubt_quote(place: str, lines: list[str], cells: list[str], separator: str) -> None:
    """Each line of this quoted cell could be a row, which two stray quotes have joined."""
    doubt = f"{place} has a double quote that joins {len(lines):,} lines, which look like rows"
    if separator == "\t":
        raise InputError(f"{doubt}; remove that quote, or the tabs inside the text")
    # Prose has commas too, but seldom with a number in just the right place on each line.
    numeric = [index for index, cell in enumerate(cells) if is_number(cell)]
    rows = (line.split(separator) for line in lines if line.strip())
    if numeric and all(is_number(row[i]) for row in rows for i in numeric if i < len(row)):
        warn(f"{doubt}; if they are, {_HOW_TO_QUOTE}")
