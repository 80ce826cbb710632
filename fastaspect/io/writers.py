"""Tables to CSV, JSON, Parquet and xlsx files, whole or not at all. Text stays text."""

import csv
import json
import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from datetime import datetime
from functools import partial
from importlib import import_module
from io import StringIO
from pathlib import PurePath
from typing import IO, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from fastaspect._utils.limits import check_limit
from fastaspect._utils.storage import FilePath, replacing
from fastaspect.errors import InputError, import_extra
from fastaspect.io.binary import MAX_SHEET_ROWS
from fastaspect.io.cells import as_text
from fastaspect.io.chunks import MAX_COLUMNS, Cell
from fastaspect.io.sources import COMPRESSIONS, format_suffix

# An array holds our own numbers, and any other sequence holds the user's cells.
Cells: TypeAlias = NDArray[Any] | Sequence[Cell]
Table: TypeAlias = dict[str, Cells]
_Writer: TypeAlias = Callable[[Iterable[Table], IO[bytes]], None]

_DECIMALS = 4
_MAX_CELL_CHARACTERS = 32_767
# Controls but for tab and line feed, overrides of the writing direction, and what XML forbids.
_UNSAFE = re.compile("[\0-\b\v-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]")
_SIGNED_NUMBER = re.compile(r"[-+]\d+(?:[.,]\d+)?")
_PLAIN_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,10})(?:\.[0-9]{0,3}[1-9]|\.0)?")


def without_controls(text: str) -> str:
    return text if text.isprintable() else _UNSAFE.sub("\ufffd", text.replace("\r\n", "\n"))


def values(cells: Cells) -> Sequence[Any]:
    """Python values, with our own numbers rounded and NaN as None."""
    if not isinstance(cells, np.ndarray):
        return cells
    if cells.dtype.kind != "f":
        return list(cells.tolist())
    # Adding zero turns -0.0 into 0.0.
    rounded = cells.astype(np.float64).round(_DECIMALS) + 0.0
    return list(np.where(np.isnan(rounded), np.array(None), rounded).tolist())


def write_table(tables: Iterable[Table], path: FilePath) -> None:
    """Write consecutive parts of one table, in the format that the file's name gives."""
    write = writer_for(path)
    with replacing(path) as file, ExitStack() as stack:
        module = COMPRESSIONS.get(PurePath(path).suffix.lower())
        if module == "gzip":
            # By default it records the time, and the temporary file's name.
            file = stack.enter_context(import_module(module).GzipFile("", "wb", 6, file, mtime=0))
        elif module:
            file = stack.enter_context(import_module(module).open(file, "wb"))
        write(aligned(tables), file)


def aligned(tables: Iterable[Table]) -> Iterator[Table]:
    """Parts under the first one's names. Files may call the same column by different names."""
    header: list[str] | None = None
    for table in tables:
        header = header or list(table)
        if len(table) != len(header):
            odd = min(table.keys() ^ set(header))
            raise InputError(f"some rows have a column {odd!r} and others do not; give it to all")
        yield dict(zip(header, table.values(), strict=True))


def writer_for(path: FilePath) -> _Writer:
    """The writer that a name asks for. It refuses now what could only fail later."""
    suffix = format_suffix(path)
    if suffix not in _WRITERS:
        raise InputError(
            f"cannot tell which format {os.fspath(path)} should have; "
            "end its name in .csv, .tsv, .jsonl, .json, .parquet or .xlsx"
        )
    if extra := {".parquet": "pyarrow", ".xlsx": "openpyxl"}.get(suffix):
        import_extra(extra, suffix[1:])
    return _WRITERS[suffix]


def write_csv(tables: Iterable[Table], file: IO[bytes], separator: str = ",") -> None:
    for number, table in enumerate(tables):
        text = StringIO()
        writer = csv.writer(text, delimiter=separator, lineterminator="\n")
        if not number:
            writer.writerow(map(_csv_cell, table))
        writer.writerows(zip(*map(_csv_column, table.values()), strict=True))
        _write_all(file, text.getvalue().encode())


def _write_all(file: IO[bytes], data: bytes) -> None:
    # Under `python -u`, standard output may take only part of a write.
    rest = memoryview(data)
    while rest:
        rest = rest[file.write(rest) :]


def _csv_column(cells: Cells) -> Iterable[Any]:
    if not isinstance(cells, np.ndarray):
        return map(_csv_cell, cells)
    return values(np.where(cells, "true", "false") if cells.dtype.kind == "b" else cells)


def _csv_cell(cell: Cell) -> str:
    text = without_controls(as_text(cell))
    is_formula = isinstance(cell, str) and _FORMULA.match(text)
    return "'" + text if is_formula and not _SIGNED_NUMBER.fullmatch(text) else text


def _json_records(tables: Iterable[Table]) -> Iterator[list[str]]:
    encode = json.JSONEncoder(ensure_ascii=False, default=as_text).encode
    for table in tables:
        columns = (
            [as_text(cell) if cell in (np.inf, -np.inf) else cell for cell in values(cells)]
            for cells in table.values()
        )
        records = (encode(dict(zip(table, row, strict=True))) for row in zip(*columns, strict=True))
        yield [_UNSAFE.sub(lambda found: f"\\u{ord(found[0]):04x}", line) for line in records]


def _write_json_lines(tables: Iterable[Table], file: IO[bytes]) -> None:
    for records in _json_records(tables):
        file.write("".join(record + "\n" for record in records).encode())


def _write_json(tables: Iterable[Table], file: IO[bytes]) -> None:
    file.write(b"[")
    for number, records in enumerate(filter(None, _json_records(tables))):
        file.write(((",\n" if number else "\n") + ",\n".join(records)).encode())
    file.write(b"\n]\n")


def _write_parquet(tables: Iterable[Table], file: IO[bytes]) -> None:
    arrow = import_extra("pyarrow", "parquet")
    parquet = import_extra("pyarrow.parquet", "parquet")

    def column(name: str, cells: Cells, kind: Any) -> Any:
        """The first part fixes each column's type. A column of mixed cells is text."""
        if isinstance(cells, np.ndarray):
            return arrow.array(values(cells), arrow.from_numpy_dtype(cells.dtype))
        types = set(map(type, cells)) - {type(None)}
        if kind != arrow.string() and str not in types and (types or kind):
            try:
                return arrow.array(cells).cast(kind) if kind else arrow.array(cells)
            except (arrow.ArrowException, OverflowError, TypeError):
                pass
        if kind not in (None, arrow.string()):
            raise InputError(f"the column {name!r} changes its type midway; write CSV instead")
        texts = (None if cell is None else as_text(cell).encode(errors="replace") for cell in cells)
        return arrow.array(texts, arrow.string())

    with ExitStack() as stack:
        writer = None
        for table in tables:
            kinds = writer.schema.types if writer else [None] * len(table)
            arrays = list(map(column, table, table.values(), kinds))
            part = arrow.table(arrays, list(map(without_controls, table)))
            writer = writer or stack.enter_context(parquet.ParquetWriter(file, part.schema))
            writer.write_table(part)


def _write_workbook(tables: Iterable[Table], file: IO[bytes]) -> None:
    workbook = import_extra("openpyxl", "xlsx").Workbook(write_only=True)
    new_cell = import_extra("openpyxl.cell", "xlsx").WriteOnlyCell
    sheet = workbook.create_sheet("results")
    sheet.freeze_panes = "A2"

    def text_cell(text: str) -> Any:
        check_limit("the length of a text for an xlsx cell", len(text), _MAX_CELL_CHARACTERS)
        cell = new_cell(sheet, without_controls(text))
        cell.data_type = "s"
        return cell

    def typed(value: Any) -> Any:
        if isinstance(value, str):
            # A CSV file has no types, and its numbers should still add up in the sheet.
            return json.loads(value) if _PLAIN_NUMBER.fullmatch(value) else text_cell(value)
        too_long = isinstance(value, int | float) and abs(value) >= 1e15
        has_zone = isinstance(value, datetime) and value.tzinfo
        return text_cell(as_text(value)) if too_long or has_zone else value

    rows = 0
    try:
        for table in tables:
            columns = list(map(values, table.values()))
            if not rows:
                check_limit("the number of columns for an xlsx sheet", len(table), MAX_COLUMNS)
                sheet.append(list(map(text_cell, table)))
            rows = max(rows, 1) + len(columns[0])
            check_limit("the number of rows for an xlsx sheet", rows, MAX_SHEET_ROWS)
            for row in zip(*columns, strict=True):
                sheet.append(list(map(typed, row)))
    finally:
        # Left open after an error, the sheet prints a traceback when it is collected.
        sheet.close()
    workbook.save(file)


_WRITERS: dict[str, _Writer] = {
    "": write_csv,
    ".csv": write_csv,
    ".tsv": partial(write_csv, separator="\t"),
    ".jsonl": _write_json_lines,
    ".ndjson": _write_json_lines,
    ".json": _write_json,
    ".parquet": _write_parquet,
    ".xlsx": _write_workbook,
}
