"""What a corpus knows of its reviews besides their texts, ratings and entities."""

from collections.abc import Mapping, Sequence, Sized
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from fastaspect._utils.arrays import Ints
from fastaspect._utils.columns import Column, as_list, as_texts, column_names, is_missing
from fastaspect._utils.storage import Record, prefixed
from fastaspect.corpus.dates import DAYS, Dates, as_dates, no_dates
from fastaspect.corpus.index import RowIndex
from fastaspect.errors import InputError

Label: TypeAlias = str | int | float | None

_FIRST_DAY, _LAST_DAY = np.datetime64("0001-01-01"), np.datetime64("9999-12-31")


class Version(NamedTuple):
    """The column that holds each review's version of the product."""

    name: str
    labels: Sequence[Label]


@dataclass(frozen=True, eq=False)
class Details:
    """All but `remarks` have a value for each review, which is None, NaT or 0 if it is missing."""

    dates: Dates | None = None
    # The further columns that the user gave or asked to keep.
    columns: Mapping[str, Sequence[Label]] = field(default_factory=dict)
    # Each review's row in the file that it was read from.
    rows: Ints | None = None
    # The name of each review's file, where several were given, even if they are the same one.
    files: Sequence[Label] | None = None
    # A hash of each review's id, or 0 if it has none. It may have the bit `repeats.WITH_TEXT`.
    ids: NDArray[np.uint64] | None = None
    # A file's other columns of few values, such as a variant or a country. Never people or ids.
    segments: Mapping[str, Sequence[Label]] = field(default_factory=dict)
    version: Version | None = None
    # Short sentences from the reading that a report repeats, such as the count of hidden rows.
    remarks: tuple[str, ...] = ()
    # The words of each review's text that a column of people gives as a name, for a report to mask.
    people: Sequence[Label] | None = None
    # That of the pandas frame or column that the reviews came from.
    index: RowIndex | None = None

    def __setstate__(self, state: dict[str, Any]) -> None:
        # A pickle from an earlier release lacks the newer fields.
        vars(self).update(vars(Details()) | state)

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
        own: dict[str, Sized | None] = {
            "dates": self.dates,
            "rows": self.rows,
            "files": self.files,
            "ids": self.ids,
            "people": self.people,
            "index": self.index,
            "version": None if self.version is None else self.version.labels,
        }
        own |= {f"columns[{name!r}]": column for name, column in self.columns.items()}
        own |= {f"segments[{name!r}]": column for name, column in self.segments.items()}
        return {name: column for name, column in own.items() if column is not None}

    def take(self, rows: Ints) -> "Details":
        def taken(cells: Sequence[Label]) -> list[Label]:
            return [cells[row] for row in rows.tolist()]

        version = self.version
        return Details(
            None if self.dates is None else self.dates[rows],
            {name: taken(cells) for name, cells in self.columns.items()},
            None if self.rows is None else self.rows[rows],
            None if self.files is None else taken(self.files),
            None if self.ids is None else self.ids[rows],
            {name: taken(cells) for name, cells in self.segments.items()},
            None if version is None else Version(version.name, taken(version.labels)),
            self.remarks,
            None if self.people is None else taken(self.people),
            None if self.index is None else self.index.take(rows),
        )

    @staticmethod
    def concat(parts: Sequence[tuple["Details", int]]) -> "Details":
        """Each part comes with its number of reviews. The version column keeps its first name."""
        each, sizes = [part for part, _ in parts], [size for _, size in parts]
        versions = [part.version for part in each if part.version is not None]
        version = None
        if versions:
            labels = [None if part.version is None else part.version.labels for part in each]
            version = Version(versions[0].name, _joined_labels(labels, sizes))
        files, people = [part.files for part in each], [part.people for part in each]
        return Details(
            _joined_arrays([part.dates for part in each], sizes, no_dates(1)),
            _joined_columns([part.columns for part in each], sizes),
            _joined_arrays([part.rows for part in each], sizes, np.zeros(1, np.int64)),
            None if all(names is None for names in files) else _joined_labels(files, sizes),
            _joined_arrays([part.ids for part in each], sizes, np.zeros(1, np.uint64)),
            _joined_columns([part.segments for part in each], sizes),
            version,
            tuple(dict.fromkeys(remark for part in each for remark in part.remarks)),
            None if all(names is None for names in people) else _joined_labels(people, sizes),
            RowIndex.concat([part.index for part in each]),
        )

    def pack(self) -> dict[str, Any]:
        fields = _packed_columns("column", self.columns) | _packed_columns("segment", self.segments)
        if self.dates is not None:
            fields["days"] = self.dates.view(np.int64)
        if self.rows is not None:
            fields["file_rows"] = self.rows
        if self.files is not None:
            fields |= _packed_labels("file", self.files)
        if self.index is not None:
            fields |= prefixed("index_", self.index.pack())
        if self.people is not None:
            fields |= _packed_labels("people", self.people)
        if self.ids is not None:
            fields["review_ids"] = self.ids
        if self.version is not None:
            fields["version_name"] = self.version.name
            fields |= _packed_labels("version", self.version.labels)
        if self.remarks:
            fields["remarks"] = list(self.remarks)
        return fields

    @classmethod
    def unpack(cls, record: Record) -> "Details":
        dates = rows = ids = version = None
        if "days" in record:
            dates = record.array("days", np.int64, None, within=None).view(DAYS)
        if "file_rows" in record:
            rows = record.array("file_rows", np.int64, None)
        if "review_ids" in record:
            ids = record.array("review_ids", np.uint64, None, within=None)
        if "version_name" in record:
            name = record.value("version_name", str)
            version = Version(name, _unpacked_labels(record, "version"))
        return replace(
            cls.of(dates, _unpacked_columns(record, "column"), rows),
            files=_unpacked_labels(record, "file") if "file" in record else None,
            ids=ids,
            index=RowIndex.unpack(record.part("index_")) if "index_names" in record else None,
            people=_unpacked_labels(record, "people") if "people" in record else None,
            segments=_unpacked_columns(record, "segment"),
            version=version,
            remarks=as_texts(record.value("remarks", list)) if "remarks" in record else (),
        )


def _joined_arrays(
    arrays: Sequence[NDArray[Any] | None], sizes: Sequence[int], missing: NDArray[Any]
) -> NDArray[Any] | None:
    if all(array is None for array in arrays):
        return None
    pairs = zip(arrays, sizes, strict=True)
    return np.concatenate([missing.repeat(n) if array is None else array for array, n in pairs])


def _joined_labels(columns: Sequence[Sequence[Label] | None], sizes: Sequence[int]) -> list[Label]:
    pairs = zip(columns, sizes, strict=True)
    return [cell for column, n in pairs for cell in ([None] * n if column is None else column)]


def _joined_columns(
    tables: Sequence[Mapping[str, Sequence[Label]]], sizes: Sequence[int]
) -> dict[str, list[Label]]:
    names = dict.fromkeys(name for table in tables for name in table)
    return {name: _joined_labels([table.get(name) for table in tables], sizes) for name in names}


def _packed_labels(key: str, column: Sequence[Label]) -> dict[str, Any]:
    ids: dict[Label, int] = {}
    numbered = np.array([ids.setdefault(cell, len(ids)) for cell in column], np.int32)
    return {f"{key}_labels": list(ids), key: numbered}


def _unpacked_labels(record: Record, key: str) -> list[Label]:
    labels = _as_labels(record.value(f"{key}_labels", list), key)
    return [labels[index] for index in record.ids(key, len(labels), None).tolist()]


def _packed_columns(kind: str, table: Mapping[str, Sequence[Label]]) -> dict[str, Any]:
    fields: dict[str, Any] = {f"{kind}s": list(table)} if table else {}
    for place, column in enumerate(table.values()):
        fields |= _packed_labels(f"{kind}_{place}", column)
    return fields


def _unpacked_columns(record: Record, kind: str) -> dict[str, list[Label]]:
    names = as_texts(record.value(f"{kind}s", list)) if f"{kind}s" in record else ()
    return {name: _unpacked_labels(record, f"{kind}_{place}") for place, name in enumerate(names)}


def _as_labels(column: Column, name: str) -> list[Label]:
    cells = as_list(column, f"columns[{name!r}]")
    return list(map(_label, cells)) if set(map(type, cells)) - {str, int} else cells


def _label(cell: Any) -> Label:
    if is_missing(cell):
        return None
    value = cell.item() if isinstance(cell, np.number | np.bool_) else cell
    return value if type(value) in (int, float, bool) else str(value)
