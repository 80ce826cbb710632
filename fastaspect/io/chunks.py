"""What every reader yields: runs of rows under one header."""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import date, datetime
from decimal import Decimal
from functools import cache
from itertools import islice, zip_longest
from operator import length_hint
from types import NoneType
from typing import Any, TypeAlias

import numpy as np

from fastaspect._kernels.files.columns import measure_cells
from fastaspect._utils.arrays import Ints
from fastaspect._utils.columns import is_missing
from fastaspect._utils.limits import check_limit
from fastaspect.errors import FastaspectError, InputError
from fastaspect.io import names

Cell: TypeAlias = str | int | float | Decimal | date | bytes | None
Row: TypeAlias = tuple[int, Sequence[Cell]]
# Counts the rows that are not reviews, by what they are.
Skipped: TypeAlias = Counter[str]

CHUNK_ROWS = 10_000
CHUNK_CHARACTERS = 1 << 24
MAX_COLUMNS = 16_384


class Nested(str):
    """A list or an object in a cell, as JSON."""

    __slots__ = ()


class TypedCells(list[Cell]):
    """A column from a format with types, where "12" is not 12. `array` is Parquet's own column."""

    def __init__(self, cells: Iterable[Cell], array: Any = None) -> None:
        super().__init__(cells)
        self.array = array


def measured(cells: Sequence[Cell]) -> Ints:
    """The length of each string, and 0 for any other cell."""
    lengths = np.empty(len(cells), np.int64)
    measure_cells(cells, lengths)
    return lengths


def pick_cells(cells: Sequence[Cell], rows: Sequence[int]) -> Sequence[Cell]:
    """Some rows of a column, with its type."""
    picked = [cells[row] for row in rows]
    if isinstance(cells, TypedCells):
        places = np.array(rows, np.int64)
        return TypedCells(picked, None if cells.array is None else cells.array.take(places))
    return picked


@dataclass(frozen=True, eq=False)
class Chunk:
    """`numbers` has each row's place in its file, counted in `unit`s, for messages."""

    source: str
    header: Sequence[str]
    numbers: Sequence[int] | Ints
    column: Callable[[int], Sequence[Cell]]
    unit: str = "row"
    # Columns that the format itself defines as aspect ratings.
    aspects: Sequence[str] = ()
    # About how many characters the cells hold.
    size: int = 0
    # Each column's question, where the header has only a code for it.
    captions: Sequence[str] = ()
    # How many of the rows a spreadsheet program would not show.
    hidden: int = 0

    def __post_init__(self) -> None:
        check_columns(self.source, len(self.header))

    def __len__(self) -> int:
        return len(self.numbers)

    def take(self, rows: Sequence[int]) -> "Chunk":
        """Some of the rows. A column keeps its type."""
        column = cache(lambda index: pick_cells(self.column(index), rows))
        return replace(self, numbers=np.take(self.numbers, np.array(rows, np.int64)), column=column)

    def place(self, row: int, column: int) -> str:
        return f"{self.source}, {self.unit} {self.numbers[row]}, column {self.header[column]!r:.60}"

    def quoted(self, row: int, column: int) -> str:
        return f"{self.place(row, column)}: {str(self.column(column)[row]).strip()!r:.40}"

    def find(self, name: str) -> int | None:
        """The column of this name or, failing that, of this name in another case or spacing."""
        found = [index for index, other in enumerate(self.header) if other == name.strip()]
        for key in names.key(name), names.key(names.PARENT + name):
            if not found and names.key(name):
                found = [i for i, other in enumerate(self.header) if names.key(other) == key]
        if len(found) > 1:
            raise InputError(f"{self.source} has {len(found)} columns named {name!r}; rename one")
        return found[0] if found else None

    def require(self, name: str) -> int:
        index = self.find(name)
        if index is None:
            raise InputError(f"{self.source} has no column {name!r}; {self.listing}")
        return index

    @property
    def listing(self) -> str:
        return f"its columns are {names.listed(self.header)}"


def is_full(rows: int, size: int) -> bool:
    """Whether so many rows, of so many characters, make a chunk."""
    return rows >= CHUNK_ROWS or size >= CHUNK_CHARACTERS


def check_columns(source: str, count: int) -> None:
    check_limit(f"the number of columns in {source}", count, MAX_COLUMNS)


@contextmanager
def reporting_damage(source: str, kind: str) -> Iterator[None]:
    # The libraries for binary formats have no closed list of what they raise on damaged bytes.
    try:
        yield
    except (FastaspectError, MemoryError, Warning):
        raise
    except Exception as error:
        name, cause = type(error).__name__, " ".join(str(error).split())
        raise InputError(f"{source} cannot be read as {kind} ({name}: {cause:.200})") from error


def chunks_of(
    source: str,
    header: Sequence[str],
    rows: Iterable[Row],
    unit: str = "row",
    aspects: Sequence[str] = (),
    *,
    typed: bool = False,
) -> Iterator[Chunk]:
    """Gather numbered rows. The header may grow meanwhile; earlier rows are then padded."""

    def chunk(run: list[Row]) -> Chunk:
        numbers, lines = zip(*run, strict=True)
        columns: list[Sequence[Cell]] = list(islice(zip_longest(*lines), len(header)))
        columns += [(None,) * len(run)] * (len(header) - len(columns))
        columns = list(map(TypedCells, columns)) if typed else columns
        return Chunk(source, tuple(header), numbers, columns.__getitem__, unit, aspects, size)

    run: list[Row] = []
    size = 0
    for row in rows:
        run.append(row)
        size += max(len(header), len(row[1])) + sum(map(length_hint, row[1]))
        if is_full(len(run), size):
            yield chunk(run)
            run, size = [], 0
    if run:
        yield chunk(run)


def as_cells(values: list[Any]) -> list[Cell]:
    """A column from a typed format. What pandas or NumPy take for missing becomes None."""
    kinds = set(map(type, values)) - {str, int, bool, date, datetime, NoneType}
    if kinds == {float}:
        return [None if value != value else value for value in values]
    return [None if is_missing(value) else as_cell(value) for value in values] if kinds else values


def as_cell(value: Any) -> Cell:
    """A value from a typed format. What is not a number, a date or binary becomes text."""
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, float | Decimal | date):
        return None if value != value else value
    if isinstance(value, list | dict):
        return Nested(json.dumps(value, ensure_ascii=False, default=str))
    try:
        return value.decode() if isinstance(value, bytes) else str(value)
    except UnicodeError:
        return bytes(value)
