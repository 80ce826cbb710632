"""Parquet files, in and out. Needs the `parquet` extra."""

import json
import pickle
import tempfile
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime, tzinfo
from functools import cache, partial
from types import NoneType
from typing import IO, Any

import numpy as np

from fastaspect._utils.limits import MAX_UNPACKED_BYTES, check_limit
from fastaspect.errors import import_extra, warn
from fastaspect.io import chunks
from fastaspect.io.cells import as_text, without_controls
from fastaspect.io.chunks import Cell, Chunk, TypedCells, as_cells, reporting_damage
from fastaspect.io.tables import Cells, Table, values

_MAX_ROW_BYTES = 1 << 28
# The most that a batch could take if every cell were its column's longest.
_WORST_BATCH_BYTES = 1 << 27
# By frequency, the first period's start, and a period's length in that start's unit.
_PERIODS = {
    "Y": ("1970", 1), "A": ("1970", 1), "Q": ("1970-01", 3), "M": ("1970-01", 1),
    "W": ("1969-12-22", 7), "D": ("1970-01-01", 1), "h": ("1970-01-01T00", 1),
}  # fmt: skip


def _arrow(module: str = "") -> Any:
    return import_extra(f"pyarrow.{module}".rstrip("."), "parquet")


def read_parquet(source: str, file: IO[bytes]) -> Iterator[Chunk]:
    _arrow()
    opened = partial(_arrow("parquet").ParquetFile, file, buffer_size=1 << 20, pre_buffer=False)
    with reporting_damage(source, "a Parquet file"):
        reader, first = opened(), 1
        for group in range(reader.num_row_groups):
            rows = _batch_rows(source, opened, reader.metadata, group)
            for batch in reader.iter_batches(rows, [group], use_threads=False):
                yield arrow_chunk(source, batch, first, "a Parquet file")
                first += len(batch)


def arrow_chunk(source: str, rows: Any, first: int, kind: str = "an Arrow table") -> Chunk:
    """`rows` are a table or a batch, and `first` is the number of the first."""
    arrow = _arrow()
    table = rows if isinstance(rows, arrow.Table) else arrow.Table.from_batches([rows])
    while any(map(arrow.types.is_struct, table.schema.types)):
        table = table.flatten()

    def column(index: int) -> TypedCells:
        with reporting_damage(source, kind):
            array = table.column(index)
            return TypedCells(_periods(table, index) or _cells(array), array)

    header, numbers = tuple(map(str.strip, table.column_names)), range(first, first + len(table))
    return Chunk(source, header, numbers, cache(column), size=table.nbytes)


def _batch_rows(source: str, opened: Any, metadata: Any, group: int) -> int:
    """How many rows to decode at a time. A text that repeats is stored once, so the stored size
    says too little: the dictionaries of such texts are read first."""
    facts = metadata.row_group(group)
    columns = [facts.column(index) for index in range(facts.num_columns)]
    size = facts.total_byte_size + 8 * sum(column.num_values for column in columns)
    row_size = size / max(facts.num_rows, 1)
    check_limit(f"the unpacked size of a row of {source} in bytes", row_size, _MAX_ROW_BYTES)
    rows = min(chunks.CHUNK_ROWS, int(chunks.CHUNK_CHARACTERS / max(row_size, 1)) + 1)
    coded = [
        column.path_in_schema
        for column in columns
        if column.physical_type == "BYTE_ARRAY"
        and "DICTIONARY" in (encodings := " ".join(column.encodings))
        and "DELTA" not in encodings
    ]
    reader = opened(metadata=metadata, read_dictionary=coded)
    batch = next(reader.iter_batches(rows, [group], coded, use_threads=False), None)
    compute, longest, total = _arrow("compute"), 1, 0
    for array in _dictionaries(batch.columns if batch else ()):
        lengths = compute.binary_length(array.dictionary)
        longest += compute.max(lengths).as_py() or 0
        total += compute.sum(lengths.take(array.indices)).as_py() or 0
    check_limit(f"the unpacked size of {rows:,} rows of {source}", total, MAX_UNPACKED_BYTES)
    return min(rows, _WORST_BATCH_BYTES // longest + 1)


def _dictionaries(arrays: Iterable[Any]) -> Iterator[Any]:
    types = _arrow().types
    for array in arrays:
        if types.is_dictionary(array.type):
            yield array
        elif types.is_struct(array.type):
            yield from _dictionaries(array.flatten())
        elif types.is_nested(array.type):
            yield from _dictionaries([array.values])


def _periods(table: Any, index: int) -> list[Cell] | None:
    """The first days of a column of pandas' periods, which are stored as counts from 1970."""
    field = table.field(index)
    # The type is known by name only once pandas has been used to write or read it.
    stored = (field.metadata or {}).get(b"ARROW:extension:metadata", b"")
    frequency = (
        json.loads(stored)["freq"] if b'"freq"' in stored else getattr(field.type, "freq", "")
    )
    if (step := _PERIODS.get(frequency.partition("-")[0])) is None:
        return None
    (start, unit), counts = step, table.column(index).combine_chunks()
    return [
        count if count is None else (np.datetime64(start) + count * unit).astype("M8[D]").item()
        for count in getattr(counts, "storage", counts).to_pylist()
    ]


def _cells(array: Any) -> list[Cell]:
    arrow = _arrow()
    plain = _plain_type(array.type)
    converted = array if plain == array.type else array.cast(plain, safe=False)
    try:
        cells: list[Any] = converted.to_pylist()
        if zone := getattr(array.type, "tz", None):
            local = _time_zone(zone)
            cells = [cell and cell.replace(tzinfo=UTC).astimezone(local) for cell in cells]
    except OverflowError:
        # Python's dates end at the years 1 and 9999.
        cells = converted.cast(arrow.string()).to_pylist()
    return as_cells(cells)


def _plain_type(kind: Any) -> Any:
    """The nearest type that Python holds without pandas or a database of time zones."""
    arrow = _arrow()
    if arrow.types.is_timestamp(kind):
        return arrow.timestamp("us" if kind.unit == "ns" else kind.unit)
    if getattr(kind, "unit", None) == "ns":
        return arrow.duration("us") if arrow.types.is_duration(kind) else arrow.time64("us")
    if arrow.types.is_struct(kind):
        return arrow.struct([field.with_type(_plain_type(field.type)) for field in kind])
    if arrow.types.is_list(kind) or arrow.types.is_large_list(kind):
        inner = _plain_type(kind.value_type)
        return kind if inner == kind.value_type else arrow.large_list(inner)
    return kind


def _time_zone(name: str) -> tzinfo | None:
    from zoneinfo import ZoneInfo

    if name[0] in "+-":
        return datetime.strptime(name, "%z").tzinfo
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        if name not in ("UTC", "Etc/UTC"):
            warn(f"times in the zone {name!r:.40} are read as UTC; installing tzdata may help")
        return UTC


def write_parquet(tables: Iterable[Table], file: IO[bytes]) -> None:
    """A column's type is known only after its last cell, so the parts wait in a temporary file."""
    arrow = _arrow()
    kinds: dict[str, set[Any]] = {}
    inexact: set[str] = set()
    with tempfile.TemporaryFile() as spool:
        for table in tables:
            arrays = list(map(_array, table.values()))
            for name, array in zip(table, arrays, strict=True):
                kinds.setdefault(name, set()).add(array.type)
                if arrow.types.is_integer(array.type):
                    extremes = _arrow("compute").min_max(array).as_py().values()
                    inexact.update(name for value in extremes if abs(value or 0) > 2**53)
            pickle.dump(arrays, spool)
        end, _ = spool.tell(), spool.seek(0)
        schema = arrow.schema(
            (without_controls(name), _common_type(own, name in inexact))
            for name, own in kinds.items()
        )
        with _arrow("parquet").ParquetWriter(file, schema) as writer:
            while spool.tell() < end:
                arrays = list(map(_converted, pickle.load(spool), schema.types))
                writer.write_table(arrow.Table.from_arrays(arrays, schema=schema))


def _array(cells: Cells) -> Any:
    """Cells from a Parquet file as they were there. A column of mixed cells is text."""
    arrow = _arrow()
    if isinstance(cells, np.ndarray):
        return arrow.array(values(cells), arrow.from_numpy_dtype(cells.dtype))
    if isinstance(cells, TypedCells) and cells.array is not None:
        return cells.array
    types = set(map(type, cells)) - {NoneType}
    if len(types) < 2 or types == {int, float}:
        try:
            return arrow.array(cells)
        except (arrow.ArrowException, OverflowError, TypeError, ValueError):
            pass
    return _texts(cells)


def _texts(cells: Iterable[Cell]) -> Any:
    texts = (None if cell is None else as_text(cell).encode(errors="replace") for cell in cells)
    return _arrow().array(texts, _arrow().string())


def _common_type(kinds: set[Any], has_long_integers: bool) -> Any:
    arrow = _arrow()
    kinds = kinds - {arrow.null()}
    if len(kinds) == 1:
        return kinds.pop()
    if kinds and all(map(arrow.types.is_signed_integer, kinds)):
        return arrow.int64()
    are_numbers = all(arrow.types.is_integer(k) or arrow.types.is_floating(k) for k in kinds)
    return arrow.float64() if kinds and are_numbers and not has_long_integers else arrow.string()


def _converted(array: Any, kind: Any) -> Any:
    arrow = _arrow()
    if array.type == kind:
        return array
    if array.type == arrow.null():
        return arrow.nulls(len(array), kind)
    return _texts(_cells(array)) if kind == arrow.string() else array.cast(kind)
