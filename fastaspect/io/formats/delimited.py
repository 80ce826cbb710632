"""CSV and TSV."""

import re
from collections.abc import Generator, Iterator
from itertools import chain
from typing import NamedTuple

import numpy as np

from fastaspect._kernels.files.records import split_records
from fastaspect._utils.arrays import Ints
from fastaspect.errors import InputError, LimitError, warn
from fastaspect.io.cells import is_number
from fastaspect.io.chunks import Chunk, Row, Skipped
from fastaspect.io.encodings import MAX_ROW_CHARACTERS, lines_of
from fastaspect.io.formats.grid import TOP_ROWS, read_grid, top_rows
from fastaspect.io.formats.header import find_header
from fastaspect.io.formats.rows import Rows
from fastaspect.io.options import Options

_MAX_ROW_LINES = 1 << 22
_SEPARATORS = ",;\t|"
_SAMPLE_BYTES = 1 << 18
_SAMPLE_CELLS = 500
_BLOCK_BYTES, _BLOCK_ROWS = 1 << 20, 4096
# Excel's way to state the separator.
_STATED = re.compile(r'"?sep=([^"\n ])"?[\s,;]*', re.IGNORECASE)
_HOW_TO_QUOTE = 'put the whole cell in double quotes, and write a quote inside it as ""'


class _Records(NamedTuple):
    """Rows as they stand in `text`. `bounds` has each one's start, and then the last one's end."""

    text: bytes
    rows: Rows
    bounds: Ints
    # The number of lines in each row.
    heights: Ints
    # The place in the text of a fault in the row after these, or -1.
    fault: int

    @classmethod
    def at(
        cls, text: bytes, start: int, number: int, separator: str, most: int, *, strict: bool = True
    ) -> "_Records":
        """At most so many, from the row of this `number`, which starts at `start`."""
        facts = np.empty((4, most), np.int64)
        cells, count, fault = split_records(text, start, separator.encode(), strict, *facts)
        ends, widths, sizes, heights = facts[:, :count]
        rows = Rows.of_cells(cells, np.arange(number, number + count), widths, sizes)
        return cls(text, rows, np.concatenate([[start], ends]), heights, fault)


def read_delimited(
    source: str, parts: Iterator[str], options: Options, skipped: Skipped
) -> Iterator[Chunk]:
    """Each of `parts` is some whole lines of the file. The kernel cuts them as UTF-8."""
    separator, width, texts = _sniffed(source, map(str.encode, parts), options)
    blocks = _Splitter(source, separator, width).blocks(texts)
    yield from read_grid(source, blocks, options, skipped, is_sheet=False)


def _sniffed(
    source: str, texts: Iterator[bytes], options: Options
) -> tuple[str, int, Iterator[bytes]]:
    """The separator, the table's width, and the texts again from their start."""
    first, separators = _joined(texts, _SAMPLE_BYTES + 1), _SEPARATORS
    # The sample ends with the line that takes it past its size, or with the start of that line.
    last_line = first.rfind(b"\n", 0, _SAMPLE_BYTES) + 1
    sample = first[:last_line] + _line_at(first, last_line).decode()[:_SAMPLE_BYTES].encode()
    if stated := _STATED.fullmatch((line := _line_at(first, 0)).decode()):
        separators = stated[1]
        first, sample = (b"\n" + text[len(line) :] for text in (first, sample))
    # The marks that cut none of the top rows all give the same table, so the first stands for all.
    tops = {mark: top_rows(source, _sampled(sample, mark)) for mark in separators}
    marks = [mark for mark in tops if mark == next(m for m in tops if tops[m] == tops[mark])]
    fits = {mark: _fit(tops[mark], options) for mark in marks}
    separator = max(fits, key=lambda mark: fits[mark][0])
    return separator, fits[separator][1], chain([first], texts)


def _line_at(text: bytes, start: int) -> bytes:
    return text[start : text.find(b"\n", start) + 1 or None]


def _joined(texts: Iterator[bytes], least: int) -> bytes:
    """The next texts, up to the one that brings them to this many bytes."""
    taken, size = [], 0
    while size < least and (text := next(texts, None)) is not None:
        taken.append(text)
        size += len(text)
    return b"".join(taken)


def _is_too_long(row: bytes) -> bool:
    is_long = len(row) > MAX_ROW_CHARACTERS and len(row.decode()) > MAX_ROW_CHARACTERS
    return is_long or row.count(b"\n", 0, -1) >= _MAX_ROW_LINES


def _sampled(sample: bytes, separator: str) -> Iterator[Row]:
    start, number = 0, 1
    while start < len(sample):
        records = _Records.at(sample, start, number, separator, TOP_ROWS, strict=False)
        yield from ((own, cells[:_SAMPLE_CELLS]) for own, cells in records.rows)
        start, number = int(records.bounds[-1]), number + len(records.rows)


def _fit(top: list[Row], options: Options) -> tuple[tuple[float, ...], int]:
    """How well a separator has cut the first rows into a table, and that table's width."""
    if not top:
        return (0,), 0
    header = find_header(top, options)
    widths = [len(cells) for _, cells in top[header.position :]]
    splits = widths[0] > 1 and 2 * sum(width > 1 for width in widths) >= len(widths)
    evenness = widths.count(widths[0]) / len(widths)
    is_plain = splits and evenness == 1 and not header.position and header.known > 0
    # Scores are compared item by item, so each counts only where those before it are equal.
    score = is_plain, splits, min(header.known, 2), evenness, -header.position, header.filled
    return score, widths[0]


class _Splitter:
    """Some TSV files have one row a line, and quotes as plain characters. Such a file is read so
    from the first row that shows it, unless an earlier row showed the opposite."""

    def __init__(self, source: str, separator: str, width: int) -> None:
        self._source, self._separator, self._width = source, separator, width
        self._may_be_plain = separator == "\t" and width > 1
        # That of the next row.
        self._number = 1

    def blocks(self, texts: Iterator[bytes]) -> Iterator[Rows]:
        rest = yield from self._quoted(texts)
        for text in chain([rest], texts):
            lines = lines_of(text.decode())
            for start in range(0, len(lines), _BLOCK_ROWS):
                cut = [line.split(self._separator) for line in lines[start : start + _BLOCK_ROWS]]
                yield Rows.of(list(enumerate(cut, self._number)))
                self._number += len(cut)

    def _quoted(self, texts: Iterator[bytes]) -> Generator[Rows, None, bytes]:
        """Reads quotes as quotes. If the file proves plain, returns what is left of that text."""
        text, start = _joined(texts, _BLOCK_BYTES), 0
        while text:
            records = _Records.at(text, start, self._number, self._separator, _BLOCK_ROWS)
            if (plain_from := (yield from self._checked(records))) is not None:
                return text[plain_from:]
            start = int(records.bounds[-1])
            if records.fault >= 0:
                read = text[start : records.fault] + _line_at(text, records.fault)
                is_long = _is_too_long(read)
                is_open = records.fault == len(text) and not is_long
                # The row is split again from its start, so its text doubles to keep that linear.
                if not (is_open and (more := _joined(texts, len(read)))):
                    self._refuse_unless_plain(_line_at(text, start).decode(), is_long=is_long)
                    return text[start:]
                text, start = read + more, 0
            elif start == len(text):
                text, start = _joined(texts, _BLOCK_BYTES), 0
        return b""

    def _checked(self, records: _Records) -> Generator[Rows, None, int | None]:
        """Yields the rows. If one shows the file to be plain, returns its place in the text."""
        text, rows, bounds, heights, _ = records
        # Only odd rows need a closer look: those that are long, have several lines, or bear on
        # whether the file is plain.
        may_be_long = (np.diff(bounds) > MAX_ROW_CHARACTERS) | (heights > _MAX_ROW_LINES)
        is_odd = may_be_long | (heights > 1)
        if self._may_be_plain:
            n_between = np.maximum(rows.widths - 1, 0).sum()
            has_quoted_tabs = text.count(b"\t", bounds[0], bounds[-1]) > n_between
            is_odd |= (rows.widths != self._width) | has_quoted_tabs
        first, done, odd = self._number, 0, np.flatnonzero(is_odd)
        facts = odd, bounds[odd], bounds[odd + 1], may_be_long[odd]
        for row, start, end, is_large in zip(*(own.tolist() for own in facts), strict=True):
            self._number = first + row
            starts_as_row = self._is_a_row(line := _line_at(text, start).decode())
            if is_large and _is_too_long(text[start:end]):
                yield rows[done:row]
                self._refuse_unless_plain(line, is_long=True)
                return int(start)
            if self._may_be_plain and starts_as_row and rows.widths[row] != self._width:
                yield rows[done:row]
                return int(start)
            if starts_as_row and heights[row] > 1 and self._width > 1:
                lines = lines_of(text[start:end].decode())
                if self._are_rows(lines, rows.row(row)):
                    # Whatever is wrong with the rows before it is told first.
                    yield rows[done:row]
                    done = row
                    self._doubt_quote(len(lines))
            if self._may_be_plain and rows.widths[row] == self._width:
                self._may_be_plain = starts_as_row and heights[row] == 1
        self._number = first + len(rows)
        yield rows[done:]
        return None

    def _is_a_row(self, line: str) -> bool:
        return line.count(self._separator) == self._width - 1

    def _are_rows(self, lines: list[str], cells: list[str]) -> bool:
        """Whether the lines that gave these cells look like rows that two stray quotes joined."""
        filled = list(filter(str.strip, lines))
        if not all(map(self._is_a_row, filled)):
            return False
        if self._separator == "\t":
            return True
        # Prose has commas too, but seldom with a number in just the right place on each line.
        numeric = [index for index, cell in enumerate(cells) if is_number(cell)]
        rows = (line.split(self._separator) for line in filled)
        return bool(numeric) and all(
            is_number(row[index]) for row in rows for index in numeric if index < len(row)
        )

    def _doubt_quote(self, n_lines: int) -> None:
        doubt = (
            f"{self._source}, row {self._number} has a double quote that joins {n_lines:,} lines, "
            "which look like rows"
        )
        if self._separator == "\t":
            raise InputError(f"{doubt}; remove that quote, or the tabs inside the text")
        warn(f"{doubt}; if they are, {_HOW_TO_QUOTE}")

    def _refuse_unless_plain(self, line: str, *, is_long: bool) -> None:
        """The next row, which starts with this line, cannot be read with its quotes as quotes."""
        if self._may_be_plain and (self._is_a_row(line) or "\t" not in line):
            return
        place = f"{self._source}, row {self._number}"
        if is_long:
            raise LimitError(
                f"{place} is past the limit of {MAX_ROW_CHARACTERS:,} characters or "
                f"{_MAX_ROW_LINES:,} lines; is a double quote left open?"
            )
        raise InputError(
            f"{place} has a double quote that is left open, or text after a closing one; "
            + _HOW_TO_QUOTE
        )
