"""Tables to Excel's xlsx workbooks, a row at a time. Needs the `xlsx` extra."""

import json
import re
import shutil
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from decimal import Decimal
from typing import IO, Any

from fastaspect._utils.limits import check_limit
from fastaspect.errors import import_extra
from fastaspect.io.cells import as_text, without_controls
from fastaspect.io.chunks import MAX_COLUMNS, TypedCells
from fastaspect.io.tables import Table, values

MAX_SHEET_ROWS = 1 << 20
_MAX_CELL_CHARACTERS = 32_767
_EXACT_DIGITS = 15
_WIDEST_COLUMN = 70
_LOOKS_ESCAPED = re.compile("_(?=x[0-9A-Fa-f]{4}_)")
_PLAIN_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,10})(?:\.[0-9]{0,3}[1-9]|\.0)?")


def write_xlsx(tables: Iterable[Table], file: IO[bytes]) -> None:
    write_sheets({"results": tables}, file)


def write_sheets(
    sheets: Mapping[str, Iterable[Table]], file: IO[bytes], formats: Mapping[str, str] | None = None
) -> None:
    """With `formats`, Excel's for some columns' numbers, the sheets are laid out to be read."""
    workbook = import_extra("openpyxl", "xlsx").Workbook(write_only=True)
    for name, tables in sheets.items():
        sheet = workbook.create_sheet(name)
        try:
            _fill(sheet, tables, formats)
        finally:
            # Left open after an error, the sheet prints a traceback when it is collected.
            sheet.close()
    # Saving seeks backwards, which a compressed file cannot.
    with tempfile.TemporaryFile() as whole:
        workbook.save(whole)
        whole.seek(0)
        shutil.copyfileobj(whole, file)


def _fill(sheet: Any, tables: Iterable[Table], formats: Mapping[str, str] | None) -> None:
    new_cell = import_extra("openpyxl.cell", "xlsx").WriteOnlyCell
    styles, utils = (import_extra(f"openpyxl.{name}", "xlsx") for name in ("styles", "utils"))
    wrapped = styles.Alignment(wrap_text=True, vertical="top")
    sheet.freeze_panes = "A2"

    def text_cell(text: str) -> Any:
        text = _LOOKS_ESCAPED.sub("_x005F_", without_controls(text))
        check_limit("the length of a text for an xlsx cell", len(text), _MAX_CELL_CHARACTERS)
        cell = new_cell(sheet, text)
        cell.data_type = "s"
        if formats is not None and len(text) > _WIDEST_COLUMN:
            cell.alignment = wrapped
        return cell

    def cell_of(value: Any, has_type: bool, number_format: str | None) -> Any:
        # A CSV file has no types, and its numbers should still add up in the sheet.
        if isinstance(value, str) and not has_type and _PLAIN_NUMBER.fullmatch(value):
            return json.loads(value)
        if not _sheet_holds(value):
            return text_cell(as_text(value))
        if number_format:
            value = new_cell(sheet, value)
            value.number_format = number_format
        return value

    def lay_out(heading: list[Any], columns: list[Sequence[Any]]) -> None:
        for place, (cell, own) in enumerate(zip(heading, columns, strict=True), 1):
            cell.font, letter = styles.Font(bold=True), utils.get_column_letter(place)
            cell.fill = styles.PatternFill("solid", fgColor="E4F0FA")
            longest = max(len(str(value)) for value in (cell.value + "  ", *own))
            sheet.column_dimensions[letter].width = min(longest, _WIDEST_COLUMN) + 2
            sheet.auto_filter.ref = f"A1:{letter}{len(own) + 1}"

    rows = 0
    for table in tables:
        columns = list(map(values, table.values()))
        typed = [isinstance(cells, TypedCells) for cells in columns]
        own_formats = list(map((formats or {}).get, table))
        if not rows:
            check_limit("the number of columns for an xlsx sheet", len(table), MAX_COLUMNS)
            heading = list(map(text_cell, table))
            if formats is not None:
                lay_out(heading, columns)
            sheet.append(heading)
        rows = max(rows, 1) + len(columns[0])
        check_limit("the number of rows for an xlsx sheet", rows, MAX_SHEET_ROWS)
        for row in zip(*columns, strict=True):
            sheet.append(list(map(cell_of, row, typed, own_formats)))


def _sheet_holds(value: Any) -> bool:
    """Whether a sheet keeps this value unchanged as something other than text."""
    if isinstance(value, Decimal):
        return len(value.as_tuple().digits) <= _EXACT_DIGITS
    if isinstance(value, date):
        return value.year >= 1900 and not getattr(value, "tzinfo", None)
    return value is None or (isinstance(value, int | float) and abs(value) < 10**_EXACT_DIGITS)
