"""Columns as users hold them (list, NumPy, pandas, Polars, Arrow) to checked Python values."""

from collections.abc import Iterable, Mapping, Set
from contextlib import suppress
from numbers import Real
from typing import Any, TypeAlias

import numpy as np

from fastaspect._utils.arrays import Floats
from fastaspect.errors import InputError, import_extra

Column: TypeAlias = Any
Entity: TypeAlias = str | int | None

# What exports write in a cell that has no number or date, in lower case.
MISSING_MARKS = frozenset({
    "", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "nat", "null", "none", "nil", "\\n", "-", "--",
    "–", "—", ".", "?", "not rated", "no rating", "unrated", "not applicable", "offered",
    "unoffered", "not offered", "star_rating_unspecified",
})  # fmt: skip


def as_list(column: Column, name: str) -> list[Any]:
    dimensions = len(getattr(column, "shape", (None,)))
    if dimensions == 1:
        for method in ("to_pylist", "to_list", "tolist"):
            if hasattr(column, method):
                return list(getattr(column, method)())
        if isinstance(column, Iterable) and not isinstance(column, str | bytes | Mapping | Set):
            return list(column)
    raise InputError(
        f"{name} must be one column with a value for each review, such as a list; "
        f"got {type(column).__name__}" + (f" with {dimensions} dimensions" * (dimensions != 1))
    )


def column_names(table: Any) -> list[str] | None:
    """Those of a mapping, an Arrow table, or a pandas or Polars frame, if all are strings."""
    names = table if isinstance(table, Mapping) else None
    names = getattr(table, "column_names", getattr(table, "columns", names))
    return list(names) if names is not None and all(isinstance(n, str) for n in names) else None


def arrow_stream(columns: Mapping[str, Any], schema: object) -> object:
    """A capsule of the Arrow stream interface. NaN is missing, and mixed cells are text."""
    arrow = import_extra("pyarrow", "parquet")

    def array(cells: Any) -> Any:
        if cells.dtype != object or not all(isinstance(cell, str | None) for cell in cells):
            with suppress(arrow.ArrowException, OverflowError, UnicodeError):
                return arrow.array(cells, from_pandas=True)
        texts = [None if is_missing(c) else str(c).encode(errors="replace") for c in cells]
        return arrow.array(texts, arrow.string())

    return arrow.table({name: array(cells) for name, cells in columns.items()}).__arrow_c_stream__(
        schema
    )


def is_missing(value: Any) -> bool:
    if isinstance(value, float | np.floating):
        return bool(value != value)
    return value is None or type(value).__name__ in ("NAType", "NaTType")


def as_texts(column: Column) -> tuple[str, ...]:
    """A missing text becomes an empty one, so that it keeps its row."""
    # Each copy costs a cache miss for every text.
    texts = tuple(column if type(column) in (list, tuple) else as_list(column, "texts"))
    if set(map(type, texts)) - {str}:
        texts = tuple(_text(value, row) for row, value in enumerate(texts))
    return texts


def _text(value: Any, row: int) -> str:
    if not isinstance(value, str) and not is_missing(value):
        raise InputError(f"texts[{row}] must be a string; got {type(value).__name__}")
    return str(value) if isinstance(value, str) else ""


def as_numbers(column: Column, name: str) -> Floats:
    """A new array, with NaN for whatever is missing."""
    if type(column) is np.ndarray and column.ndim == 1 and column.dtype.kind in "iuf":
        return column.astype(np.float64)
    values = as_list(column, name)
    for row, value in enumerate(values):
        try:
            values[row] = float(value)
        except (TypeError, ValueError, OverflowError):
            if not is_missing(value):
                raise InputError(f"{name}[{row}] must be a number; got {value!r:.40}") from None
            values[row] = np.nan
    return np.array(values, np.float64)


def as_entities(column: Column) -> list[Entity]:
    entities = as_list(column, "entities")
    if set(map(type, entities)) - {str, int}:
        entities = [_entity(value, row) for row, value in enumerate(entities)]
    return entities


def _entity(value: Any, row: int) -> Entity:
    if is_missing(value):
        return None
    if isinstance(value, str):
        return str(value)
    # One gap turns a pandas column of integers into floats.
    if isinstance(value, Real) and value % 1 == 0:
        return int(value)  # type: ignore[call-overload, no-any-return]
    raise InputError(f"entities[{row}] must be a string or an integer; got {value!r:.40}")
