"""What a corpus knows of its reviews besides their texts, ratings and entities."""

from collections.abc import Mapping, Sequence, Sized
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np

from fastaspect._utils.arrays import Ints
from fastaspect._utils.columns import Column, as_list, as_texts, column_names, is_missing
from fastaspect._utils.storage import Record
from fastaspect.corpus.dates import DAYS, Dates, as_dates, no_dates
from fastaspect.errors import InputError

Label: TypeAlias = str | int | float | None

_FIRST_DAY, _LAST_DAY = np.datetime64("0001-01-01"), np.datetime64("9999-12-31")


@dataclass(frozen=True, eq=False)
class Details:
    """`rows` has each review's row in the file that it was read from, or 0 if there was none."""

    dates: Dates | None = None
    columns: Mapping[str, Sequence[Label]] = field(default_factory=dict)
    rows: Ints | None = None

    @classmethod
    def of(cls, dates: Column | None, columns: Any, rows: Ints | None = None) -> "Details":
        names = [] if columns is None else column_names(columns)
        if names is None:
            raise InputError('columns must map names to columns, such as {"version": ["2.1", "3"]}')
        days = None if dates is None else as_dates(dates)
        if days is not None and np.any((days < _FIRST_DAY) | (days > _LAST_DAY)):
            raise InputError("dates must lie in the years 1 to 9999")
        return cls(days, {name: _as_labels(columns[name], name) for name in names}, rows)

    def named(self) -> dict[str, Sized]:
        """All that has a value for each review, by its name in messages."""
        own: dict[str, Sized | None] = {"dates": self.dates, "rows": self.rows}
        further = {f"columns[{name!r}]": column for name, column in self.columns.items()}
        return {name: column for name, column in (own | further).items() if column is not None}

    def take(self, rows: Ints) -> "Details":
        return Details(
            None if self.dates is None else self.dates[rows],
            {name: [cells[row] for row in rows.tolist()] for name, cells in self.columns.items()},
            None if self.rows is None else self.rows[rows],
        )

    @staticmethod
    def concat(parts: Sequence[tuple["Details", int]]) -> "Details":
        """Each part comes with its number of reviews."""
        dates = rows = None
        if any(part.dates is not None for part, _ in parts):
            dates = np.concatenate([no_dates(n) if p.dates is None else p.dates for p, n in parts])
        if any(part.rows is not None for part, _ in parts):
            rows = np.concatenate(
                [np.zeros(n, np.int64) if p.rows is None else p.rows for p, n in parts]
            )
        columns = {
            name: [cell for part, n in parts for cell in part.columns.get(name, [None] * n)]
            for name in dict.fromkeys(name for part, _ in parts for name in part.columns)
        }
        return Details(dates, columns, rows)

    def pack(self) -> dict[str, Any]:
        fields: dict[str, Any] = {"columns": list(self.columns)} if self.columns else {}
        if self.dates is not None:
            fields["days"] = self.dates.view(np.int64)
        if self.rows is not None:
            fields["file_rows"] = self.rows
        for place, column in enumerate(self.columns.values()):
            ids: dict[Label, int] = {}
            numbered = np.array([ids.setdefault(cell, len(ids)) for cell in column], np.int32)
            fields |= {f"column_{place}_labels": list(ids), f"column_{place}": numbered}
        return fields

    @classmethod
    def unpack(cls, record: Record) -> "Details":
        dates = rows = None
        if "days" in record:
            dates = record.array("days", np.int64, None, within=None).view(DAYS)
        if "file_rows" in record:
            rows = record.array("file_rows", np.int64, None)
        columns = {}
        names = as_texts(record.value("columns", list)) if "columns" in record else ()
        for place, name in enumerate(names):
            labels = record.value(f"column_{place}_labels", list)
            ids = record.ids(f"column_{place}", len(labels), None)
            columns[name] = [labels[index] for index in ids.tolist()]
        return cls.of(dates, columns, rows)


def _as_labels(column: Column, name: str) -> list[Label]:
    cells = as_list(column, f"columns[{name!r}]")
    return list(map(_label, cells)) if set(map(type, cells)) - {str, int} else cells


def _label(cell: Any) -> Label:
    if is_missing(cell):
        return None
    value = cell.item() if isinstance(cell, np.number | np.bool_) else cell
    return value if type(value) in (int, float, bool) else str(value)
