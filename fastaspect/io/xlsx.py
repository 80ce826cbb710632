"""Excel's xlsx workbooks, in and out, a row at a time. Needs the `xlsx` extra."""

import json
import re
import shutil
import tempfile
import warnings
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import closing
from datetime import date
from decimal import Decimal
from functools import partial
from typing import IO, Any

from fastaspect._utils.limits import MAX_UNPACKED_BYTES, check_limit
from fastaspect.errors import import_extra, warn
from fastaspect.io.cells import as_text, without_controls
from fastaspect.io.chunks import (
    MAX_COLUMNS,
    Chunk,
    Row,
    Skipped,
    TypedCells,
    as_cell,
    check_columns,
)
from fastaspect.io.grid import read_grid
from fastaspect.io.options import Options
from fastaspect.io.sheets import Merged, Sheet, choose_sheet, filled_down
from fastaspect.io.tables import Table, values

MAX_SHEET_ROWS = 1 << 20
_MAX_CELL_CHARACTERS = 32_767
# Real sheets shrink 10 to 30 times. Only a part that is large when unpacked is held to this.
_MAX_COMPRESSION = 500
_SMALL_PART_BYTES = 1 << 22
_EXACT_DIGITS = 15
_ESCAPED = re.compile("_x([0-9A-Fa-f]{4})_")
_LOOKS_ESCAPED = re.compile("_(?=x[0-9A-Fa-f]{4}_)")
_PLAIN_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,10})(?:\.[0-9]{0,3}[1-9]|\.0)?")


def _openpyxl(module: str = "") -> Any:
    return import_extra(f"openpyxl.{module}".rstrip("."), "xlsx")


def check_unpacked_size(source: str, parts: list[zipfile.ZipInfo]) -> None:
    size = sum(part.file_size for part in parts)
    check_limit(f"the unpacked size of {source} in bytes", size, MAX_UNPACKED_BYTES)
    for part in parts:
        if part.file_size > _SMALL_PART_BYTES and part.filename.endswith((".xml", ".rels")):
            ratio = part.file_size / max(part.compress_size, 1)
            check_limit(f"the compression ratio of {source}", ratio, _MAX_COMPRESSION)


def read_xlsx(source: str, file: IO[bytes], options: Options, skipped: Skipped) -> Iterator[Chunk]:
    reader = _openpyxl("reader.excel").ExcelReader(
        file, read_only=True, data_only=True, keep_links=False
    )
    # openpyxl's own step drops the mark that tells a literal "_x0041_" from an escaped "A".
    reader.read_strings = lambda: reader.shared_strings.extend(_shared_strings(reader))
    with warnings.catch_warnings():
        # It warns of styles and extensions that it skips, which hold no data.
        warnings.filterwarnings("ignore", module="openpyxl")
        reader.read()
        parts = {sheet.name: link.target for sheet, link in reader.parser.find_sheets()}
    with closing(reader.wb):
        sheets = [
            Sheet(sheet.title, sheet.sheet_state == "visible", partial(_rows, source, sheet))
            for sheet in reader.wb.worksheets
        ]
        sheet = choose_sheet(source, sheets, options)
        with reader.archive.open(parts[sheet.title]) as part:
            scan = _SheetScan(source, part)
        if scan.unsaved:
            warn(
                f"{source} has formulas with no saved value, which are read as empty: "
                f"{scan.unsaved:,}, from cell {scan.first_unsaved}; open it in a spreadsheet "
                "program and save it"
            )
        rows = filled_down(sheet.rows(), scan.merged)
        yield from read_grid(source, rows, options, skipped, is_sheet=True)


def _shared_strings(reader: Any) -> Iterator[str]:
    if (part := reader.package.find(_openpyxl("xml.constants").SHARED_STRINGS)) is None:
        return
    text = _openpyxl("cell.text").Text
    with reader.archive.open(part.PartName[1:]) as file:
        for _, node in _openpyxl("xml.functions").iterparse(file):
            if node.tag.endswith("}si"):
                yield text.from_tree(node).content
                node.clear()


class _SheetScan:
    """What openpyxl does not tell while it streams: merged cells, and formulas with no value."""

    def __init__(self, source: str, part: IO[bytes]) -> None:
        from xml.parsers import expat

        self.merged: list[Merged] = []
        self.unsaved = 0
        self.first_unsaved = ""
        self._source = source
        self._cell: dict[str, str] = {}
        self._columns = 0
        self._lacks_value = False
        self._bounds = _openpyxl("utils.cell").range_boundaries
        self._parser = expat.ParserCreate()
        self._parser.StartElementHandler = self._start
        self._parser.ParseFile(part)
        self._end_cell()

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        tag = name.rpartition(":")[2]
        if tag == "c":
            self._end_cell()
            self._cell, self._columns = attributes, self._columns + 1
            if self._columns > MAX_COLUMNS:
                check_columns(self._source, self._columns)
        elif tag == "f":
            # A formula whose saved value is the empty string has the type "str".
            self._lacks_value = bool(self._cell) and self._cell.get("t") != "str"
        elif tag == "v" and self._lacks_value:
            self._parser.CharacterDataHandler = self._value
        elif tag == "row":
            self._columns = 0
        elif tag != "v":
            if tag in ("extLst", "mergeCells"):
                self._end_cell()
            elif tag == "mergeCell":
                column, first, _, last = self._bounds(attributes["ref"])
                self.merged.append(Merged(first or 1, last or MAX_SHEET_ROWS, (column or 1) - 1))

    def _value(self, text: str) -> None:
        self._lacks_value &= text.isspace()

    def _end_cell(self) -> None:
        if self._lacks_value:
            self.unsaved += 1
            self.first_unsaved = self.first_unsaved or self._cell.get("r", "?")
        self._parser.CharacterDataHandler, self._lacks_value, self._cell = None, False, {}


def _rows(source: str, sheet: Any) -> Iterator[Row]:
    # Some programs write a wrong size, which would cut rows off.
    sheet.reset_dimensions()
    for number, row in enumerate(sheet.iter_rows(values_only=True), 1):
        check_limit(f"the number of rows in {source}", number, MAX_SHEET_ROWS)
        yield number, [_unescaped(cell) if isinstance(cell, str) else as_cell(cell) for cell in row]


def _unescaped(text: str) -> str:
    if "_x" not in text:
        return text
    units = _ESCAPED.sub(lambda found: chr(int(found[1], 16)), text)
    return units.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def write_xlsx(tables: Iterable[Table], file: IO[bytes]) -> None:
    workbook = _openpyxl().Workbook(write_only=True)
    new_cell = _openpyxl("cell").WriteOnlyCell
    sheet = workbook.create_sheet("results")
    sheet.freeze_panes = "A2"

    def text_cell(text: str) -> Any:
        text = _LOOKS_ESCAPED.sub("_x005F_", without_controls(text))
        check_limit("the length of a text for an xlsx cell", len(text), _MAX_CELL_CHARACTERS)
        cell = new_cell(sheet, text)
        cell.data_type = "s"
        return cell

    def cell_of(value: Any, has_type: bool) -> Any:
        # A CSV file has no types, and its numbers should still add up in the sheet.
        if isinstance(value, str) and not has_type and _PLAIN_NUMBER.fullmatch(value):
            return json.loads(value)
        return value if _sheet_holds(value) else text_cell(as_text(value))

    rows = 0
    try:
        for table in tables:
            columns = list(map(values, table.values()))
            typed = [isinstance(cells, TypedCells) for cells in columns]
            if not rows:
                check_limit("the number of columns for an xlsx sheet", len(table), MAX_COLUMNS)
                sheet.append(list(map(text_cell, table)))
            rows = max(rows, 1) + len(columns[0])
            check_limit("the number of rows for an xlsx sheet", rows, MAX_SHEET_ROWS)
            for row in zip(*columns, strict=True):
                sheet.append(list(map(cell_of, row, typed)))
    finally:
        # Left open after an error, the sheet prints a traceback when it is collected.
        sheet.close()
    # Saving seeks backwards, which a compressed file cannot.
    with tempfile.TemporaryFile() as whole:
        workbook.save(whole)
        whole.seek(0)
        shutil.copyfileobj(whole, file)


def _sheet_holds(value: Any) -> bool:
    """Whether a sheet keeps this value unchanged as something other than text."""
    if isinstance(value, Decimal):
        return len(value.as_tuple().digits) <= _EXACT_DIGITS
    if isinstance(value, date):
        return value.year >= 1900 and not getattr(value, "tzinfo", None)
    return value is None or (isinstance(value, int | float) and abs(value) < 10**_EXACT_DIGITS)
