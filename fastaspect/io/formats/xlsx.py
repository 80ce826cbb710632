"""Tables to Excel's xlsx workbooks, a row at a time. Needs the `xlsx` extra."""

import json
import re
import shutil
import tempfile
from collections.abc import Iterable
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
_LOOKS_ESCAPED = re.compile("_(?=x[0-9A-Fa-f]{4}_)")
_PLAIN_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,10})(?:\.[0-9]{0,3}[1-9]|\.0)?")


def write_xlsx(tables: Iterable[Table], file: IO[bytes]) -> None:
    workbook = import_extra("openpyxl", "xlsx").Workbook(write_only=True)
    new_cell = import_extra("openpyxl.cell", "xlsx").WriteOnlyCell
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
