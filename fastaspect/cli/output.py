"""Standard output: an aligned table on a terminal, CSV in a pipe, or else the file after -o."""

import os
import shutil
import sys
import textwrap
import unicodedata
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterable, Sequence
from itertools import zip_longest

import numpy as np

from fastaspect.cli.console import one_line
from fastaspect.errors import InputError
from fastaspect.io.cells import as_text
from fastaspect.io.sources import STANDARD_STREAM
from fastaspect.io.writers import Cells, Table, aligned, write_csv, write_table, writer_for

_GAP = "  "
_NARROWEST_TEXT = 16
_LONGEST_CELL = 500


def add_table_output(parser: ArgumentParser) -> None:
    parser.add_argument(
        "-o",
        "--output",
        metavar="FILE",
        help="write a .csv, .tsv, .jsonl, .json, .parquet or .xlsx file",
    )
    parser.set_defaults(writes_table=True)


def check_output(arguments: Namespace) -> None:
    """Refuse, before any work, a place that cannot be written or that holds the input."""
    given = vars(arguments)
    path = given.get("output")
    if path == STANDARD_STREAM and not given.get("writes_table"):
        raise InputError("this command cannot write to standard output; give -o the name of a file")
    if path is None or path == STANDARD_STREAM:
        return
    if given.get("writes_table"):
        writer_for(path)
    if os.path.isdir(path) or not os.path.basename(path):
        raise InputError(f"{path!r} is a folder; give -o the name of a file")
    if not os.path.isdir(folder := os.path.dirname(os.path.abspath(path))):
        raise InputError(f"there is no folder {folder} to write {os.path.basename(path)} in")
    inputs = [*given.get("files", ()), *(given.get("train") or ()), given.get("model")]
    for other in filter(None, inputs):
        if os.path.isfile(path) and os.path.isfile(other) and os.path.samefile(path, other):
            raise InputError(f"{path} is an input of this command; give -o another name")


def on_terminal(path: str | None) -> bool:
    return path is None and sys.stdout.isatty()


def emit(
    tables: Iterable[Table],
    path: str | None,
    brief: Callable[[Table], Table] = lambda table: table,
    decimals: int = 2,
) -> None:
    """Write the parts of a table. `brief` cuts a part down to what suits a terminal."""
    if on_terminal(path):
        print_table(map(brief, aligned(tables)), decimals)
    elif path is None or path == STANDARD_STREAM:
        sys.stdout.flush()
        write_csv(aligned(tables), sys.stdout.buffer)
    else:
        write_table(tables, path)


def show(line: str = "") -> None:
    """Print a line, with ? for what the terminal's encoding lacks."""
    encoding = sys.stdout.encoding or "utf-8"
    print(line.encode(encoding, "replace").decode(encoding))


def screen_width() -> int:
    return shutil.get_terminal_size((100, 24)).columns


def print_table(tables: Iterable[Table], decimals: int = 2) -> None:
    """Numbers go to the right and text to the left. The first part fixes the widths."""
    widths: list[int] = []
    for table in tables:
        columns = [_shown(cells, decimals) for cells in table.values()]
        numeric = [isinstance(cells, np.ndarray) for cells in table.values()]
        if not widths:
            headings, widths = _layout(list(map(one_line, table)), columns, numeric)
            lines = list(zip_longest(*map(reversed, headings), fillvalue=""))
            for line in (*reversed(lines), ["-" * width for width in widths]):
                show(_row(line, widths, numeric))
        for row in zip(*columns, strict=True):
            show(_row(row, widths, numeric))


def _shown(cells: Cells, decimals: int) -> list[str]:
    if not isinstance(cells, np.ndarray):
        return [one_line(as_text(cell)[:_LONGEST_CELL]) for cell in cells]
    if cells.dtype.kind == "f":
        return ["" if np.isnan(value) else f"{value:z.{decimals}f}" for value in cells.tolist()]
    if cells.dtype.kind == "b":
        return ["yes" if value else "" for value in cells.tolist()]
    return list(map(str, cells.tolist()))


def _layout(
    names: list[str], columns: list[list[str]], numeric: list[bool]
) -> tuple[list[list[str]], list[int]]:
    """Headings and widths. To fit the screen, headings are folded and then texts are cut."""
    needed = [max(map(_width, column), default=1) for column in columns]
    headings = [[name] for name in names]
    room = screen_width() - len(_GAP) * (len(names) - 1)

    def measured() -> list[int]:
        return [
            max(need, *map(_width, lines)) for need, lines in zip(needed, headings, strict=True)
        ]

    if sum(measured()) > room:
        headings = [
            textwrap.wrap(name.replace("_", " "), max(need, 6), break_long_words=False) or [""]
            for name, need in zip(names, needed, strict=True)
        ]
    widths = measured()
    texts = [place for place, is_number in enumerate(numeric) if not is_number]
    while texts and sum(widths) > room:
        if widths[widest := max(texts, key=widths.__getitem__)] <= _NARROWEST_TEXT:
            break
        widths[widest] -= 1
    return headings, widths


def _row(cells: Sequence[str], widths: list[int], numeric: list[bool]) -> str:
    parts = []
    for cell, width, is_number in zip(cells, widths, numeric, strict=True):
        cell = cell if is_number else clipped(cell, width)
        padding = " " * (width - _width(cell))
        parts.append(padding + cell if is_number else cell + padding)
    return _GAP.join(parts).rstrip()


def clipped(text: str, width: int) -> str:
    if _width(text) <= width:
        return text
    text = text[:width]
    while text and _width(text) + len("...") > width:
        text = text[:-1]
    return text + "..."


def _width(text: str) -> int:
    """Columns on a terminal: two for a Chinese character, and none for a combining accent."""
    if text.isascii():
        return len(text)
    return sum(
        1 + (unicodedata.east_asian_width(mark) in "WF")
        for mark in text
        if unicodedata.category(mark) not in ("Mn", "Me", "Cf")
    )
