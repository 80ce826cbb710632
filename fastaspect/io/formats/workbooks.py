"""Workbooks of every format. python-calamine reads their cells."""

import io
import pickle
import re
import sys
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from typing import IO, Any, NamedTuple

import numpy as np

from fastaspect._utils.limits import MAX_UNPACKED_BYTES, check_limit
from fastaspect.errors import InputError, LimitError, import_extra, warn
from fastaspect.io import names
from fastaspect.io.chunks import Chunk, Skipped, reporting_damage
from fastaspect.io.formats.grid import TOP_ROWS, is_blank, read_grid, top_rows
from fastaspect.io.formats.header import find_header
from fastaspect.io.formats.rows import Rows
from fastaspect.io.options import Options

START = re.compile(rb"PK\x03\x04|\xd0\xcf\x11\xe0")
MAX_MEMORY_BYTES = 3 << 30
# Real sheets shrink 10 to 30 times. Only a part that is large when unpacked is held to this.
_MAX_COMPRESSION = 500
_SMALL_PART_BYTES = 1 << 22
_BLOCK_CELLS = 1 << 14
_HIDDEN_ROW = re.compile(rb'row (?=[^>]*\bhidden="[1t])[^>]*?\br="(\d+)"')
# A formula whose saved value is the empty string has the type "str".
_UNSAVED = re.compile(rb'<c r="(\w+)"(?![^>]*t="str")[^>]*><f[^>]*(?:/>|>[^<]*</f>)(?!<v>[^<])')
# calamine builds each sheet whole, and ends its process if memory runs out, so it gets its own.
# Starting that takes as long as reading a thousand rows, so it imports as little as it can.
_PROGRAM = """
import _pickle, datetime, functools, io, sys
most_bytes, may_be_merged, *sys.path[:] = sys.argv[1:]
import python_calamine as calamine
try:
    import resource
    resource.setrlimit(resource.RLIMIT_AS, (int(most_bytes),) * 2)
except (ImportError, OSError, ValueError):
    pass
whole = lambda number: int(number) if number.is_integer() and abs(number) <= 2**53 else number
plain = {float: functools.lru_cache(whole), datetime.time: str, datetime.timedelta: str}
plain[calamine.CellError] = lambda error: error.value
book, sheets = calamine.load_workbook(io.BytesIO(sys.stdin.buffer.read())), []
for facts in book.sheets_metadata:
    if facts.typ == calamine.SheetTypeEnum.WorkSheet:
        try:
            sheet = book.get_sheet_by_name(facts.name, load_merged_cells=may_be_merged == "True")
            merged = sheet.merged_cell_ranges if may_be_merged == "True" else []
        except calamine.MergedCellsNotSupported:
            sheet, merged = book.get_sheet_by_name(facts.name, load_merged_cells=False), []
        rows = sheet.to_python(skip_empty_area=False, empty_as_none=True, preserve_errors=True)
        width = max(map(len, rows), default=0) or 1
        for row in rows:
            row += [None] * (width - len(row))
        cells = [plain[type(c)](c) if type(c) in plain else c for row in rows for c in row]
        is_visible = facts.visible == calamine.SheetVisibleEnum.Visible
        sheets.append((facts.name, is_visible, cells, width, merged))
pickler = _pickle.Pickler(sys.stdout.buffer)
pickler.fast = True
pickler.dump(sheets)
"""


class _Markup(NamedTuple):
    """What an xlsx sheet's XML shows, and calamine does not tell or is slow to."""

    hidden_rows: frozenset[int] = frozenset()
    # The cells, such as "B2", whose formulas have no saved value.
    unsaved: tuple[bytes, ...] = ()
    # calamine reads the whole sheet again to find merged cells.
    may_be_merged: bool = True

    @classmethod
    def of(cls, xml: bytes) -> "_Markup":
        return cls(
            frozenset(map(int, _HIDDEN_ROW.findall(xml) if b"hidden=" in xml else ())),
            tuple(_UNSAVED.findall(xml) if b"><f" in xml else ()),
            b"mergeCell" in xml,
        )


class _Sheet(NamedTuple):
    title: str
    is_visible: bool
    # Row after row, each of `width` cells.
    cells: list[Any]
    width: int
    # Each range's first and last cell, as a row and a column from 0.
    merged: list[tuple[tuple[int, int], tuple[int, int]]]

    def fill_merged(self) -> None:
        """Each row of a merged range gets its value, unless it has nothing of its own."""
        cells, width = self.cells, self.width
        for (first, column), (last, _) in self.merged:
            for start in range((first + 1) * width, min((last + 1) * width, len(cells)), width):
                if column < width and not is_blank(cells[start : start + width]):
                    cells[start + column] = cells[first * width + column]

    def blocks(self, height: int) -> Iterator[Rows]:
        """So many rows at a time."""
        for first in range(0, len(self.cells) // self.width, height):
            cells = self.cells[first * self.width : (first + height) * self.width]
            numbers = first + 1 + np.arange(len(cells) // self.width)
            yield Rows.of_cells(cells, numbers, np.full(len(numbers), self.width))


def read_workbook(
    source: str, file: IO[bytes], options: Options, skipped: Skipped
) -> Iterator[Chunk]:
    import_extra("python_calamine", "xlsx")
    with reporting_damage(source, "a workbook"):
        file.seek(0)
        data, markups = file.read(), {}
        if data.startswith(b"PK"):
            archive = zipfile.ZipFile(io.BytesIO(data))
            _check_archive(source, archive)
            markups = _markups(archive)
        may_be_merged = not markups or any(own.may_be_merged for own in markups.values())
        sheet = _chosen(source, _sheets(source, data, may_be_merged), options)
        hidden, unsaved, _ = markups[sheet.title] if markups else _Markup()
    if unsaved:
        warn(
            f"{source} has formulas with no saved value, which are read as empty: "
            f"{len(unsaved):,}, from cell {unsaved[0].decode()}; save it in a spreadsheet program"
        )
    sheet.fill_merged()
    blocks = sheet.blocks(_BLOCK_CELLS // sheet.width + 1)
    for chunk in read_grid(source, blocks, options, skipped, is_sheet=True):
        yield replace(chunk, hidden=len(hidden.intersection(chunk.numbers)))


def _check_archive(source: str, archive: zipfile.ZipFile) -> None:
    parts = archive.infolist()
    size = sum(part.file_size for part in parts)
    check_limit(f"the unpacked size of {source} in bytes", size, MAX_UNPACKED_BYTES)
    for part in parts:
        if part.file_size > _SMALL_PART_BYTES and part.filename.endswith((".xml", ".rels")):
            ratio = part.file_size / max(part.compress_size, 1)
            check_limit(f"the compression ratio of {source}", ratio, _MAX_COMPRESSION)
    if not any(part.filename.startswith(("xl/", "content.xml")) for part in parts):
        raise InputError(f"{source} is a zip archive, not a workbook; unpack it first")


def _sheets(source: str, data: bytes, may_be_merged: bool) -> list[_Sheet]:
    import subprocess

    arguments = map(str, [MAX_MEMORY_BYTES, may_be_merged, *sys.path])
    command = [sys.executable, "-P", "-S", "-c", _PROGRAM, *arguments]
    done = subprocess.run(command, input=data, capture_output=True, check=False)
    if re.search(rb"memory allocation|MemoryError|limit exceeded", done.stderr):
        raise LimitError(
            f"reading {source} goes past the limit of {MAX_MEMORY_BYTES:,} bytes of memory; "
            "save it as CSV"
        )
    if done.returncode:
        cause = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise InputError(f"{source} cannot be read as a workbook ({cause:.200})")
    return [_Sheet(*fields) for fields in pickle.loads(done.stdout)]


def _markups(archive: zipfile.ZipFile) -> dict[str, _Markup]:
    """Those of an xlsx workbook's sheets, by title. Other formats give none."""
    from xml.etree.ElementTree import fromstring

    if "xl/workbook.xml" not in (stored := set(archive.namelist())):
        return {}
    links = fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {link.get("Id"): link.get("Target", "") for link in links}
    parts = {}
    for sheet in fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet"):
        link = next((value for name, value in sheet.items() if name.endswith("}id")), "")
        part = "xl/" + targets.get(link, "").removeprefix("/").removeprefix("xl/")
        if part in stored:
            parts[sheet.attrib["name"]] = part
    # Each part is read once, however many sheets name it.
    of_part = {part: _Markup.of(archive.read(part)) for part in set(parts.values())}
    return {title: of_part[part] for title, part in parts.items()}


def _chosen(source: str, sheets: list[_Sheet], options: Options) -> _Sheet:
    """The sheet that was named, else the one whose header has the most familiar names."""
    if options.sheet is not None:
        for sheet in sheets:
            if sheet.title.strip().casefold() == options.sheet.strip().casefold():
                return sheet
        titles = names.listed(sheet.title for sheet in sheets)
        raise InputError(f"{source} has no sheet {options.sheet!r}; its sheets are {titles}")

    def promise(sheet: _Sheet) -> tuple[bool, bool, int]:
        """Whether it is visible, whether it names a text, and else how many names are known."""
        top = top_rows(source, chain.from_iterable(sheet.blocks(TOP_ROWS)))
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
