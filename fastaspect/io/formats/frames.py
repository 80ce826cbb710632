"""pandas, Polars and Arrow tables, read as a file's rows are. Every row stays, in its place."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

from fastaspect._utils.columns import as_list
from fastaspect.errors import InputError
from fastaspect.io import chunks
from fastaspect.io.chunks import Chunk, TypedCells, as_cells, measured
from fastaspect.io.formats.parquet import arrow_chunk

SOURCE = "the frame"


@dataclass(frozen=True, eq=False)
class Frame:
    table: Any

    @classmethod
    def of(cls, value: Any) -> "Frame | None":
        """None for what is no table."""
        library = type(value).__module__.partition(".")[0]
        if library == "dask" or type(value).__name__ == "LazyFrame":
            raise InputError("a lazy frame has no rows yet: collect it, or use fastaspect.dask")
        return (
            cls(value)
            if hasattr(value, "columns") and len(getattr(value, "shape", ())) == 2
            else None
        )

    def chunks(self) -> Iterator[Chunk]:
        table = _with_index_columns(self.table) if hasattr(self.table, "iloc") else self.table
        for start in range(0, len(table), chunks.CHUNK_ROWS):
            part = getattr(table, "iloc", table)[start : start + chunks.CHUNK_ROWS]
            if hasattr(part, "column_names"):
                yield arrow_chunk(SOURCE, part, start + 1)
                continue
            header, column = tuple(map(_name, part.columns)), cache(partial(_column, part))
            size = sum(int(measured(column(index)).sum()) for index in range(len(header)))
            yield Chunk(SOURCE, header, range(start + 1, start + 1 + len(part)), column, size=size)


def _with_index_columns(frame: Any) -> Any:
    """An index that has a name, or holds dates, may be the dates or the entities."""
    for level, name in enumerate(frame.index.names):
        values = frame.index.get_level_values(level)
        name = "date" if name is None and values.dtype.kind == "M" else name
        if name is not None and _name(name).casefold() not in {_name(c).casefold() for c in frame}:
            frame = frame.copy(deep=False)
            frame.insert(len(frame.columns), name, values)
    return frame


def _name(name: object) -> str:
    """pandas names a column of several levels by a tuple."""
    return " ".join(map(str, name if isinstance(name, tuple) else [name])).strip()


def _column(part: Any, index: int) -> TypedCells:
    cells = as_list(part.iloc[:, index] if hasattr(part, "iloc") else part.to_series(index), SOURCE)
    return TypedCells(as_cells(cells))
