"""Workbooks of every format. python-calamine reads those that are not xlsx."""

import pickle
import re
import sys
import zipfile
from collections.abc import Iterator
from functools import partial
from typing import IO, Any

from fastaspect.errors import InputError, LimitError, import_extra
from fastaspect.io.chunks import Chunk, Row, Skipped, as_cell, reporting_damage
from fastaspect.io.grid import read_grid
from fastaspect.io.options import Options
from fastaspect.io.sheets import Merged, Sheet, choose_sheet, filled_down
from fastaspect.io.xlsx import check_unpacked_size, read_xlsx

START = re.compile(rb"PK\x03\x04|\xd0\xcf\x11\xe0")
MAX_MEMORY_BYTES = 3 << 29
# calamine builds each sheet whole, and ends its process if memory runs out, so it gets its own.
_PROGRAM = """
import contextlib, io, pickle, sys
sys.path[:] = sys.argv[2:]
from python_calamine import CalamineWorkbook, MergedCellsNotSupported, SheetTypeEnum, SheetVisibleEnum
with contextlib.suppress(ImportError, OSError, ValueError):
    import resource
    resource.setrlimit(resource.RLIMIT_AS, (int(sys.argv[1]),) * 2)
book, sheets = CalamineWorkbook.from_filelike(io.BytesIO(sys.stdin.buffer.read())), []
for facts in book.sheets_metadata:
    if facts.typ == SheetTypeEnum.WorkSheet:
        try:
            sheet = book.get_sheet_by_name(facts.name, load_merged_cells=True)
            merged = sheet.merged_cell_ranges
        except MergedCellsNotSupported:
            sheet, merged = book.get_sheet_by_name(facts.name, load_merged_cells=False), []
        is_visible = facts.visible == SheetVisibleEnum.Visible
        rows = sheet.to_python(skip_empty_area=False)
        sheets.append((facts.name, is_visible, rows, merged))
pickle.dump(sheets, sys.stdout.buffer)
"""


def read_workbook(
    source: str, file: IO[bytes], options: Options, skipped: Skipped
) -> Iterator[Chunk]:
    with reporting_damage(source, "a workbook"):
        file.seek(0)
        if file.read(2) == b"PK":
            with zipfile.ZipFile(file) as archive:
                check_unpacked_size(source, archive.infolist())
                parts = archive.namelist()
            if not {"xl/workbook.bin", "content.xml"} & set(parts):
                if not any(part.startswith("xl/") for part in parts):
                    raise InputError(f"{source} is a zip archive, not a workbook; unpack it first")
                yield from read_xlsx(source, file, options, skipped)
                return
        sheet = choose_sheet(source, _calamine_sheets(source, file), options)
        yield from read_grid(source, sheet.rows(), options, skipped, is_sheet=True)


def _calamine_sheets(source: str, file: IO[bytes]) -> list[Sheet]:
    import subprocess

    import_extra("python_calamine", "xls")
    file.seek(0)
    command = [sys.executable, "-P", "-c", _PROGRAM, *map(str, [MAX_MEMORY_BYTES, *sys.path])]
    done = subprocess.run(command, input=file.read(), capture_output=True, check=False)
    if re.search(rb"memory allocation|MemoryError|limit exceeded", done.stderr):
        raise LimitError(
            f"reading {source} goes past the limit of {MAX_MEMORY_BYTES:,} bytes of memory; "
            "save it as xlsx or CSV"
        )
    if done.returncode:
        cause = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise InputError(f"{source} cannot be read as a workbook ({cause:.200})")
    return [
        Sheet(title, is_visible, partial(_rows, rows, ranges))
        for title, is_visible, rows, ranges in pickle.loads(done.stdout)
    ]


def _rows(rows: list[list[Any]], ranges: list[Any]) -> Iterator[Row]:
    def cell_of(value: Any) -> Any:
        # These formats keep every number as a float, and calamine gives "" for an empty cell.
        is_whole = isinstance(value, float) and value.is_integer() and abs(value) <= 2**53
        return int(value) if is_whole else None if value == "" else as_cell(value)

    merged = (Merged(first + 1, last + 1, column) for (first, column), (last, _) in ranges)
    return filled_down(enumerate((list(map(cell_of, row)) for row in rows), 1), merged)
