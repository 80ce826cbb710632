"""Parquet files and Excel workbooks, each read by its extra."""

import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from typing import IO, Any

from fastaspect._utils.limits import MAX_UNPACKED_BYTES, check_limit
from fastaspect.errors import FastaspectError, InputError, import_extra
from fastaspect.io import names
from fastaspect.io.chunks import CHUNK_CHARACTERS, CHUNK_ROWS, Cell, Chunk, Row, as_cell
from fastaspect.io.grid import find_header, read_grid, top_rows
from fastaspect.io.options import Options

MAX_SHEET_ROWS = 1 << 20


@contextmanager
def _reporting_damage(source: str, kind: str) -> Iterator[None]:
    # Neither library has a closed list of what it raises on damaged bytes.
    try:
        yield
    except (FastaspectError, MemoryError, Warning):
        raise
    except Exception as error:
        cause = " ".join(str(error).split())
        raise InputError(f"{source} is not {kind}, or is damaged ({cause:.120})") from None


def read_parquet(source: str, file: IO[bytes]) -> Iterator[Chunk]:
    arrow = import_extra("pyarrow", "parquet")
    parquet = import_extra("pyarrow.parquet", "parquet")
    damage = partial(_reporting_damage, source, "a Parquet file")

    def column(table: Any, index: int) -> list[Cell]:
        with damage():
            values = table.column(index)
            if arrow.types.is_timestamp(values.type):
                values = values.cast(arrow.timestamp("us", values.type.tz), safe=False)
            elif arrow.types.is_binary(values.type):
                values = values.cast(arrow.string())
            return list(map(as_cell, values.to_pylist()))

    with damage():
        reader = parquet.ParquetFile(file, buffer_size=1 << 20, pre_buffer=False)
        facts = reader.metadata
        size = sum(facts.row_group(group).total_byte_size for group in range(facts.num_row_groups))
        rows = min(CHUNK_ROWS, CHUNK_CHARACTERS * facts.num_rows // max(size, 1) + 1)
        first = 1
        for batch in reader.iter_batches(rows, use_threads=False):
            table = arrow.Table.from_batches([batch])
            while any(arrow.types.is_struct(kind) for kind in table.schema.types):
                table = table.flatten()
            header = tuple(name.strip() for name in table.column_names)
            yield Chunk(source, header, range(first, first + len(table)), partial(column, table))
            first += len(table)


def read_workbook(source: str, file: IO[bytes], options: Options) -> Iterator[Chunk]:
    with _reporting_damage(source, "an xlsx workbook"):
        with zipfile.ZipFile(file) as archive:
            members = archive.infolist()
        if not any(member.filename.startswith("xl/") for member in members):
            raise InputError(f"{source} is a zip archive, not an xlsx workbook; unpack it first")
        size = sum(member.file_size for member in members)
        check_limit(f"the unpacked size of {source} in bytes", size, MAX_UNPACKED_BYTES)
        openpyxl = import_extra("openpyxl", "xlsx")
        with warnings.catch_warnings():
            # It warns of styles and extensions that it skips, which hold no data.
            warnings.filterwarnings("ignore", module="openpyxl")
            workbook = openpyxl.load_workbook(file, read_only=True, data_only=True)
        with closing(workbook):
            rows = _rows(source, _choose_sheet(source, workbook.worksheets, options))
            yield from read_grid(source, top_rows(source, rows), rows, options, ragged=True)


def _choose_sheet(source: str, sheets: list[Any], options: Options) -> Any:
    """The sheet that was named, else the one whose header has the most familiar names."""
    if options.sheet is not None:
        wanted = options.sheet.strip().casefold()
        for sheet in sheets:
            if sheet.title.strip().casefold() == wanted:
                return sheet
        titles = names.listed(sheet.title for sheet in sheets)
        raise InputError(f"{source} has no sheet {options.sheet!r}; its sheets are {titles}")

    def promise(sheet: Any) -> tuple[bool, bool, int]:
        top = top_rows(source, _rows(source, sheet))
        if len(top) < 2:
            return False, False, -1
        header = find_header(top, options)
        texts = [names.key(name) for name in options.text] or names.TEXT
        has_text = bool(names.matching(header.cells, "|".join(texts))) and header.filled > 1
        return sheet.sheet_state == "visible", has_text, 0 if has_text else header.known

    promises = [promise(sheet) for sheet in sheets]
    best = [sheet for sheet, own in zip(sheets, promises, strict=True) if own == max(promises)]
    if len(best) > 1 and max(promises)[2] >= 0:
        raise InputError(
            f"{source} has several sheets that may hold the reviews, "
            f"{names.listed(sheet.title for sheet in best)}; "
            f"name one with {options.spelled('sheet')}"
        )
    return best[0]


def _rows(source: str, sheet: Any) -> Iterator[Row]:
    unescape = import_extra("openpyxl.utils.escape", "xlsx").unescape
    # Some programs write a wrong size, which would cut rows off.
    sheet.reset_dimensions()
    for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
        check_limit(f"the number of rows in {source}", number, MAX_SHEET_ROWS)
        cells = [unescape(cell) if isinstance(cell, str) else as_cell(cell) for cell in values]
        yield number, cells
