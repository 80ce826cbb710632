"""Tables to CSV, JSON, Parquet and xlsx files, whole or not at all. Text stays text."""

import csv
import json
import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from decimal import Decimal
from functools import partial
from importlib import import_module
from io import StringIO
from pathlib import PurePath
from typing import IO, Any, TypeAlias

import numpy as np

from fastaspect._utils.storage import FilePath, replacing
from fastaspect.errors import InputError, import_extra
from fastaspect.io.cells import UNSAFE, as_text
from fastaspect.io.cells import without_controls as without_controls
from fastaspect.io.chunks import Cell, Nested
from fastaspect.io.compression import COMPRESSIONS
from fastaspect.io.formats.parquet import write_parquet
from fastaspect.io.formats.xlsx import write_xlsx
from fastaspect.io.sources import format_suffix
from fastaspect.io.tables import Cells as Cells
from fastaspect.io.tables import Table as Table
from fastaspect.io.tables import values

_Writer: TypeAlias = Callable[[Iterable[Table], IO[bytes]], None]

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]")
_SIGNED_NUMBER = re.compile(r"[-+]\d+(?:[.,]\d+)?")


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


def _json_value(cell: Any) -> Any:
    if isinstance(cell, Nested):
        return json.loads(cell, parse_constant=lambda _: None)
    if isinstance(cell, Decimal):
        # What a float would round goes out as a string.
        number = int(cell) if cell == cell.to_integral_value() else float(cell)
        return number if Decimal(repr(number)) == cell else cell
    return as_text(cell) if cell in (np.inf, -np.inf) else cell


def _json_records(tables: Iterable[Table]) -> Iterator[list[str]]:
    encode = json.JSONEncoder(ensure_ascii=False, default=as_text).encode
    for table in tables:
        columns = (map(_json_value, values(cells)) for cells in table.values())
        records = (encode(dict(zip(table, row, strict=True))) for row in zip(*columns, strict=True))
        yield [UNSAFE.sub(lambda found: f"\\u{ord(found[0]):04x}", line) for line in records]


def _write_json_lines(tables: Iterable[Table], file: IO[bytes]) -> None:
    for records in _json_records(tables):
        file.write("".join(record + "\n" for record in records).encode())


def _write_json(tables: Iterable[Table], file: IO[bytes]) -> None:
    file.write(b"[")
    for number, records in enumerate(filter(None, _json_records(tables))):
        file.write(((",\n" if number else "\n") + ",\n".join(records)).encode())
    file.write(b"\n]\n")


_WRITERS: dict[str, _Writer] = {
    "": write_csv,
    ".csv": write_csv,
    ".tsv": partial(write_csv, separator="\t"),
    ".jsonl": _write_json_lines,
    ".ndjson": _write_json_lines,
    ".json": _write_json,
    ".parquet": write_parquet,
    ".xlsx": write_xlsx,
}
