"""A pandas frame's index, as plain arrays, so that it can be saved and opened without pandas."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastaspect._utils.arrays import Ints
from fastaspect._utils.columns import is_missing
from fastaspect._utils.storage import Record
from fastaspect.errors import InputError, import_extra, warn

_READERS = {"datetime": datetime.fromisoformat, "date": date.fromisoformat}


@dataclass(frozen=True, eq=False)
class RowIndex:
    """Each level has a label for every row."""

    names: Sequence[Any]
    levels: Sequence[NDArray[Any]]

    @classmethod
    def of(cls, source: object) -> "RowIndex | None":
        """That of a pandas frame or column. Nothing else has one."""
        index: Any = getattr(source, "index", None)
        if not hasattr(index, "get_level_values"):
            return None
        levels = [index.get_level_values(level) for level in range(index.nlevels)]
        # A nullable column of whole numbers would become floats, which cannot hold long ids.
        plain = (own if isinstance(own.dtype, np.dtype) else own.astype(object) for own in levels)
        return cls(list(index.names), [level.to_numpy(copy=True) for level in plain])

    def __len__(self) -> int:
        return len(self.levels[0])

    @cached_property
    def is_unique(self) -> bool:
        return len(set(zip(*(level.tolist() for level in self.levels), strict=True))) == len(self)

    def take(self, rows: Ints) -> "RowIndex":
        return RowIndex(self.names, [level[rows] for level in self.levels])

    @staticmethod
    def concat(parts: Sequence["RowIndex | None"]) -> "RowIndex | None":
        """None unless all are indexes of one kind."""
        known = [part for part in parts if part is not None]
        kinds = {(*part.names, *(level.dtype for level in part.levels)) for part in known}
        if len(known) < len(parts) or len(kinds) != 1:
            return None
        levels = zip(*(part.levels for part in known), strict=True)
        return RowIndex(known[0].names, list(map(np.concatenate, levels)))

    def columns(self) -> dict[str, NDArray[Any]]:
        """Under the names that pandas' `reset_index` gives."""
        unnamed = (
            ["index"] if len(self.names) == 1 else map("level_{}".format, range(len(self.names)))
        )
        names = (
            own if name is None else str(name)
            for name, own in zip(self.names, unnamed, strict=True)
        )
        return dict(zip(names, self.levels, strict=True))

    def to_pandas(self) -> Any:
        pandas = import_extra("pandas", "pandas")
        if len(self.levels) > 1:
            return pandas.MultiIndex.from_arrays(self.levels, names=self.names)
        return pandas.Index(self.levels[0], name=self.names[0], tupleize_cols=False).infer_objects()

    def pack(self) -> dict[str, Any]:
        fields: dict[str, Any] = {"names": list(map(_plain, self.names))}
        for place, level in enumerate(self.levels):
            fields[f"type_{place}"] = level.dtype.str
            if level.dtype == object:
                fields[f"level_{place}"] = list(map(_plain, level))
            else:
                fields[f"level_{place}"] = np.ascontiguousarray(level).view(np.uint8)
        return fields

    @classmethod
    def unpack(cls, record: Record) -> "RowIndex":
        def level(place: int) -> NDArray[Any]:
            kind = np.dtype(record.value(f"type_{place}", str))
            if kind.kind in "biufmM":
                return record.array(f"level_{place}", np.uint8, None, within=None).view(kind)
            labels = record.value(f"level_{place}", list)
            return np.fromiter(map(_label, labels), object, len(labels))

        try:
            names = list(map(_label, record.value("names", list)))
            levels = list(map(level, range(len(names))))
            if len(set(map(len, levels))) == 1:
                return cls(names, levels)
        except (TypeError, ValueError, KeyError, SyntaxError):
            pass
        raise InputError("the frame's index is not valid")


def _plain(label: Any) -> Any:
    """A label in the types that JSON has."""
    if is_missing(label):
        return None
    if isinstance(label, date):
        return {"datetime" if isinstance(label, datetime) else "date": label.isoformat()}
    if isinstance(label, tuple):
        return list(map(_plain, label))
    value = label.item() if isinstance(label, np.generic) else label
    if not isinstance(value, str | int | float):
        warn(f"the index's labels of the type {type(label).__name__} are saved as text")
        return str(value)
    return value


def _label(plain: Any) -> Any:
    if isinstance(plain, dict):
        [(kind, text)] = plain.items()
        return _READERS[kind](text)
    return tuple(map(_label, plain)) if isinstance(plain, list) else plain
