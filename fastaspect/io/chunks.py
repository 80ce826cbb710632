"""What every reader yields: runs of rows under one header."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from itertools import islice, zip_longest
from operator import length_hint
from typing import Any, TypeAlias

from fastaspect._utils.limits import check_limit
from fastaspect.errors import InputError
from fastaspect.io import names

Cell: TypeAlias = str | int | float | date | None
Row: TypeAlias = tuple[int, Sequence[Cell]]

CHUNK_ROWS = 10_000
CHUNK_CHARACTERS = 1 << 24
MAX_COLUMNS = 16_384


@dataclass(frozen=True, eq=False)
class Chunk:
    """`numbers` has each row's place in its file, counted in `unit`s, for messages."""

    source: str
    header: Sequence[str]
    numbers: Sequence[int]
    column: Callable[[int], Sequence[Cell]]
    unit: str = "row"
    # Columns that the format itself defines as aspect ratings.
    aspects: Sequence[str] = ()

    def __post_init__(self) -> None:
        check_columns(self.source, len(self.header))

    def __len__(self) -> int:
        return len(self.numbers)

    def place(self, row: int, column: int) -> str:
        return f"{self.source}, {self.unit} {self.numbers[row]}, column {self.header[column]!r:.60}"

    def find(self, name: str) -> int | None:
        """The column of this name or, failing that, of this name in another case or spacing."""
        found = [index for index, other in enumerate(self.header) if other == name.strip()]
        if not found and (key := names.key(name)):
            found = [index for index, other in enumerate(self.header) if names.key(other) == key]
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


def check_columns(source: str, count: int) -> None:
    check_limit(f"the number of columns in {source}", count, MAX_COLUMNS)


def chunks_of(
    source: str,
    header: Sequence[str],
    rows: Iterable[Row],
    unit: str = "row",
    aspects: Sequence[str] = (),
) -> Iterator[Chunk]:
    """Gather numbered rows. The header may grow meanwhile; earlier rows are then padded."""

    def chunk(run: list[Row]) -> Chunk:
        numbers, lines = zip(*run, strict=True)
        columns = list(islice(zip_longest(*lines), len(header)))
        columns += [(None,) * len(run)] * (len(header) - len(columns))
        return Chunk(source, tuple(header), numbers, columns.__getitem__, unit, aspects)

    run: list[Row] = []
    size = 0
    for row in rows:
        run.append(row)
        size += max(len(header), len(row[1])) + sum(map(length_hint, row[1]))
        if len(run) >= CHUNK_ROWS or size >= CHUNK_CHARACTERS:
            yield chunk(run)
            run, size = [], 0
    if run:
        yield chunk(run)


def as_cell(value: Any) -> Cell:
    """A value from a typed format. What is not text, a number or a date becomes text."""
    if isinstance(value, bool | list | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    if isinstance(value, float | Decimal):
        return None if value != value else float(value)
    if value is None or isinstance(value, str | int | date):
        return value
    return value.decode() if isinstance(value, bytes) and value.isascii() else str(value)
