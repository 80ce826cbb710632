"""CSV and TSV."""

import csv
import re
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.util import find_spec, module_from_spec
from itertools import chain
from typing import Any, NamedTuple

from fastaspect._utils.limits import MAX_TEXT_CHARACTERS
from fastaspect.errors import InputError, LimitError
from fastaspect.io.chunks import Chunk, Row
from fastaspect.io.grid import find_header, read_grid, top_rows
from fastaspect.io.options import Options

_SEPARATORS = ",;\t|"
_SAMPLE_CHARACTERS = 1 << 18
_SAMPLE_CELLS = 500
# Excel's way to state the separator.
_STATED = re.compile(r'"?sep=([^"\n ])"?[\s,;]*', re.IGNORECASE)


class _Dialect(NamedTuple):
    delimiter: str
    quoting: int = csv.QUOTE_MINIMAL
    strict: bool = True


def read_delimited(source: str, lines: Iterator[str], options: Options) -> Iterator[Chunk]:
    sample, size = [], 0
    for line in lines:
        sample.append(line)
        if (size := size + len(line)) > _SAMPLE_CHARACTERS:
            break
    if sample and (stated := _STATED.fullmatch(sample[0])):
        separator, sample[0] = stated[1], "\n"
    else:
        separator = max(_SEPARATORS, key=lambda mark: _fit(source, sample, mark, options))
    dialect = _Dialect(separator)
    if separator == "\t" and _has_bare_quotes(sample):
        dialect = _Dialect(separator, csv.QUOTE_NONE)
    rows = _rows(source, chain(sample, lines), dialect)
    yield from read_grid(source, top_rows(source, rows), rows, options, ragged=False)


def _fit(source: str, sample: list[str], separator: str, options: Options) -> tuple[float, ...]:
    """How well a separator cuts the first rows into a table. Larger is better."""
    rows = _rows(source, sample, _Dialect(separator, strict=False))
    top = top_rows(source, ((number, cells[:_SAMPLE_CELLS]) for number, cells in rows))
    if not top:
        return (0,)
    header = find_header(top, options)
    widths = [len(cells) for _, cells in top[header.position :]]
    splits = header.filled > 1 and 2 * sum(width > 1 for width in widths) >= len(widths)
    return splits, header.known, widths.count(widths[0]) / len(widths), header.filled


def _has_bare_quotes(sample: list[str]) -> bool:
    """Whether this is the kind of TSV that has one row a line, and quotes as plain characters."""
    rows = [line for line in sample if "\t" in line]
    if len({line.count("\t") for line in rows}) != 1:
        return False
    cells = (cell.strip() for line in rows for cell in line.split("\t"))
    return any(re.match(r'"(?:[^"]|"")*+"[^"]', cell) for cell in cells)


@cache
def _parser() -> Any:
    """A copy of the csv module's parser, whose limit on a cell is not the whole process's."""
    spec: Any = find_spec("_csv")
    module = module_from_spec(spec)
    spec.loader.exec_module(module)
    module.field_size_limit(MAX_TEXT_CHARACTERS)
    return module


def _rows(source: str, lines: Iterable[str], dialect: _Dialect) -> Iterator[Row]:
    number = 0
    try:
        reader = _parser().reader(lines, skipinitialspace=True, **dialect._asdict())
        for number, cells in enumerate(reader, 1):
            yield number, cells
    except _parser().Error as error:
        place = f"{source}, row {number + 1}"
        if "limit" in str(error):
            raise LimitError(
                f"{place} has a cell past the limit of {MAX_TEXT_CHARACTERS:,} characters; "
                "is a double quote left open?"
            ) from None
        raise InputError(
            f"{place} has a double quote that is left open, or text after a closing one; "
            'put the whole cell in double quotes, and write a quote inside it as ""'
        ) from None
