"""The groups that reviews are rated in: by entity, by period, by any column, or by several."""

from collections.abc import Sequence

from fastaspect.corpus.dates import PERIODS, period_labels
from fastaspect.errors import InputError
from fastaspect.io.batches import Batch
from fastaspect.io.cells import as_labels
from fastaspect.io.chunks import Cell, Chunk
from fastaspect.io.roles.dates import require_dates
from fastaspect.io.roles.layout import Layout

_Key = tuple[str | None, ...]


def entities_of(batch: Batch) -> tuple[str, list[str | None]]:
    """The name and the labels of the entity column, which must exist."""
    if batch.layout.entity is None or batch.entities is None:
        raise InputError(
            f"cannot tell which column of {batch.chunk.source} says what each review is about; "
            f"name it with {batch.options.spelled('entity')}: {batch.chunk.listing}"
        )
    return batch.chunk.header[batch.layout.entity], batch.entities


def is_period(name: str, chunk: Chunk, layout: Layout) -> bool:
    """Whether a name to group by means a period of the dates, and not a column.

    A column named day or week always wins. One named like a longer period wins if there are no
    dates.
    """
    if name not in PERIODS or chunk.find(name) is None:
        return name in PERIODS
    return name not in ("day", "week") and layout.date is not None


class Groups:
    """Numbers the groups in order of appearance, batch after batch."""

    def __init__(self, by: Sequence[str]) -> None:
        self._by = list(dict.fromkeys(by))
        # A column named "day" may hold "Monday", so it is in order of appearance like any other.
        self._periods = {"month", "quarter", "year"}
        self._names: list[str] = []
        self._numbers: dict[_Key, int] = {}

    def numbers(self, batch: Batch) -> list[int]:
        names, columns = zip(*(self._labels(batch, by) for by in self._by), strict=True)
        self._names = self._names or list(names)
        numbers = self._numbers
        return [numbers.setdefault(key, len(numbers)) for key in zip(*columns, strict=True)]

    def _labels(self, batch: Batch, by: str) -> tuple[str, list[str | None]]:
        chunk = batch.chunk
        if by == "entity":
            return entities_of(batch)
        if is_period(by, chunk, batch.layout):
            self._periods.add(by)
            require_dates(chunk, batch.layout, batch.options)
            if (dates := batch.details.dates) is None:
                raise InputError(f"--by {by} needs dates, and none could be read")
            return by, period_labels(dates, by)
        index = chunk.require(by)
        return chunk.header[index], as_labels(chunk.column(index))

    def listing(self) -> tuple[list[int], list[tuple[str, list[Cell]]]]:
        """The groups' numbers in the order to show them, and their labels in that order.

        Periods run by time, and other labels in order of appearance. No label comes last.
        """
        keys = list(self._numbers)
        order = list(range(len(keys)))
        for place, by in reversed(list(enumerate(self._by))):
            labels = [label for label in dict.fromkeys(key[place] for key in keys) if label]
            if by in self._periods:
                labels.sort(key=lambda label: label.zfill(2))
            ranks = {label: rank for rank, label in enumerate([*labels, None])}
            order.sort(key=[ranks[key[place]] for key in keys].__getitem__)
        return order, [
            (name, [keys[number][place] for number in order])
            for place, name in enumerate(self._names)
        ]
