"""Workbooks of every format. python-calamine reads their cells."""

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
import _pickle, datetime, io, sys
sys.path[:] = sys.argv[2:]
import python_calamine as calamine
try:
    import resource
    resource.setrlimit(resource.RLIMIT_AS, (int(sys.argv[1]),) * 2)
except (ImportError, OSError, ValueError):
    pass
whole = lambda number: int(number) if number.is_integer() and abs(number) <= 2**53 else number
plain = {float: whole, datetime.time: str, datetime.timedelta: str}
plain[calamine.CellError] = lambda error: error.value
book, sheets = calamine.load_workbook(io.BytesIO(sys.stdin.buffer.read())), []
for facts in book.sheets_metadata:
    if facts.typ == calamine.SheetTypeEnum.WorkSheet:
        try:
            sheet = book.get_sheet_by_name(facts.name, load_merged_cells=True)
            merged = sheet.merged_cell_ranges
        except calamine.MergedCellsNotSupported:
            sheet, merged = book.get_sheet_by_name(facts.name, load_merged_cells=False), []
        rows = sheet.to_python(skip_empty_area=False, empty_as_none=True, preserve_errors=True)
        width, cells = max(map(len, rows), default=0) or 1, []
        for row in rows:
            cells += [plain[type(cell)](cell) if type(cell) in plain else cell for cell in row]
            cells += [None] * (width - len(row))
            row.clear()
        is_visible = facts.visible == calamine.SheetVisibleEnum.Visible
        sheets.append((facts.name, is_visible, cells, width, merged))
pickler = _pickle.Pickler(sys.stdout.buffer)
pickler.fast = True
pickler.dump(sheets)
"""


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
    with reporting_damage(source, "a workbook"):
        file.seek(0)
        archive = zipfile.ZipFile(file) if file.read(2) == b"PK" else None
        if archive:
            _check_archive(source, archive)
        sheet = _chosen(source, _sheets(source, file), options)
        xml = _sheet_xml(archive, sheet.title) if archive else b""
    if b"<f" in xml and (unsaved := _UNSAVED.findall(xml)):
        warn(
            f"{source} has formulas with no saved value, which are read as empty: "
            f"{len(unsaved):,}, from cell {unsaved[0].decode()}; save it in a spreadsheet program"
        )
    hidden = set(map(int, _HIDDEN_ROW.findall(xml) if b"hidden=" in xml else ()))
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


def _sheets(source: str, file: IO[bytes]) -> list[_Sheet]:
    import subprocess

    import_extra("python_calamine", "xlsx")
    file.seek(0)
    command = [sys.executable, "-P", "-S", "-c", _PROGRAM, *map(str, [MAX_MEMORY_BYTES, *sys.path])]
    done = subprocess.run(command, input=file.read(), capture_output=True, check=False)
    if re.search(rb"memory allocation|MemoryError|limit exceeded", done.stderr):
        raise LimitError(
            f"reading {source} goes past the limit of {MAX_MEMORY_BYTES:,} bytes of memory; "
            "save it as CSV"
        )
    if done.returncode:
        cause = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise InputError(f"{source} cannot be read as a workbook ({cause:.200})")
    return [_Sheet(*fields) for fields in pickle.loads(done.stdout)]


def _sheet_xml(archive: zipfile.ZipFile, title: str) -> bytes:
    """An xlsx sheet as stored, for what calamine does not tell. Other formats give nothing."""
    from xml.etree.ElementTree import fromstring

    if "xl/workbook.xml" not in archive.namelist():
        return b""
    sheets = fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
    own = next(sheet.attrib for sheet in sheets if sheet.get("name") == title)
    link = next(value for name, value in own.items() if name.endswith("}id"))
    links = fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = next(other.attrib["Target"] for other in links if other.get("Id") == link)
    return archive.read("xl/" + target.removeprefix("/").removeprefix("xl/"))


def _chosen(source: str, sheets: list[_Sheet], options: Options) -> _Sheet:
    """The sheet that was named, else the one whose header has the most familiar names."""
    if options.sheet is not None:
        for sheet in sheets:
            if sheet.title.strip().casefold() == options.sheet.strip().casefold():
                return sheet
        titles = names.listed(sheet.title for sheet in sheets)
        raise InputError(f"{source} has no sheet {options.sheet!r}; its sheets are {titles}")

    def promise(sheet: _Sheet) -> tuple[bool, bool, int]:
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
