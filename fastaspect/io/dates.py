"""A file's column of dates."""

from datetime import date

import numpy as np

from fastaspect.corpus.dates import DAYS, PERIODS, Dates, readings
from fastaspect.errors import InputError, warn
from fastaspect.io.cells import as_text, is_missing, spelling
from fastaspect.io.chunks import Cell, Chunk
from fastaspect.io.layout import find_date
from fastaspect.io.options import Options

_MOST_PERIODS = 24
# Exports write Unix time 0, in any zone, for a date that they lack.
_NO_DATES = (date(1969, 12, 31), date(1970, 1, 1))


def period_for(dates: Dates) -> str:
    """The shortest period that cuts the span of these dates into few enough parts to chart."""
    months = np.sort(dates[~np.isnat(dates)].astype("datetime64[M]").astype(np.int64))
    # A few stray dates do not stretch the span.
    stray = len(months) // 100
    span = months[-1 - stray] - months[stray] + 1 if len(months) else 0
    return (
        "month" if span <= _MOST_PERIODS / 2 else "quarter" if span <= 3 * _MOST_PERIODS else "year"
    )


def date_column(chunk: Chunk, options: Options) -> int:
    """The column of dates, which must exist."""
    if (index := find_date(chunk, options, options.date)) is None:
        raise InputError(
            f"cannot tell which column of {chunk.source} holds the date; "
            f"name it with {options.spelled('date')}: {chunk.listing}"
        )
    return index


def is_period(name: str, chunk: Chunk, options: Options) -> bool:
    """Whether a name to group by means a period of the dates, and not a column.

    A column named day or week always wins. One named like a longer period wins if there are no
    dates.
    """
    if name not in PERIODS or chunk.find(name) is None:
        return name in PERIODS
    return name not in ("day", "week") and find_date(chunk, options, options.date) is not None


class DateReader:
    """Reads a date column. One date such as 25/12/2024 settles a file's order.

    If it is `lenient`, a cell that is no date is missing, and is counted in `unread`.
    """

    def __init__(self, order: str | None, *, lenient: bool = False) -> None:
        self.unread = 0
        self.first_unread = ""
        self._given = order
        self._lenient = lenient
        self._orders: set[str] = set()
        self._source: str | None = None

    def read(self, chunk: Chunk, index: int) -> Dates:
        if chunk.source != self._source:
            self._source = chunk.source
            self._orders = {self._given} if self._given else {"dmy", "mdy"}
        cells = chunk.column(index)

        def fault(cell: Cell, cause: str) -> str:
            place = chunk.place(cells.index(cell), index)
            return f"{place}: {as_text(cell).strip()!r:.40} {cause}"

        found = {c: readings(spelling(c)) for c in dict.fromkeys(cells) if not is_missing(c)}
        if unread := [cell for cell, by_order in found.items() if not by_order]:
            message = fault(unread[0], "is not a date; write it as 2024-12-31")
            if not self._lenient:
                raise InputError(message)
            self.first_unread = self.first_unread or message
            self.unread += sum(map(set(unread).__contains__, cells))
            found = {cell: by_order for cell, by_order in found.items() if by_order}
        for cell, by_order in found.items():
            if not self._orders & by_order.keys():
                whose = "--date-order" if self._given else "the dates before it"
                cause = f"is not in the order of {whose}; write it as 2024-12-31"
                raise InputError(fault(cell, cause))
            self._orders &= by_order.keys()
        days = {}
        for cell, by_order in found.items():
            if len({by_order[order] for order in self._orders}) > 1:
                cause = "may be day first or month first; give --date-order dmy or --date-order mdy"
                raise InputError(fault(cell, cause))
            if (day := by_order[min(self._orders)]) not in _NO_DATES:
                days[cell] = np.datetime64(day)
        return np.array(list(map(days.get, cells)), DAYS)


class DateColumn:
    """The dates of a reader's chunks, if wanted. A column that was only found cannot fail."""

    def __init__(self, options: Options) -> None:
        self._options = options
        self._selects = bool(options.since or options.until)
        self._is_needed = self._selects or bool(options.date or options.date_order)
        self._reader = DateReader(options.date_order, lenient=not self._is_needed)
        self._has_failed = False
        self._has_dates = False

    @property
    def is_usable(self) -> bool:
        return self._has_dates and not self._has_failed

    def read(self, chunk: Chunk) -> Dates | None:
        options = self._options
        if self._has_failed or not (options.read_dates or self._selects):
            return None
        try:
            index = find_date(chunk, options, options.date)
            if index is None and not self._selects:
                return None
            dates = self._reader.read(chunk, date_column(chunk, options))
        except InputError as error:
            cause = str(error)
            if not options.command_line:
                for order in " dmy", " mdy", "":
                    spelled = options.spelled("date_order", order.strip() or None)
                    cause = cause.replace(f"--date-order{order}", spelled)
            if self._is_needed:
                raise InputError(cause) from None
            warn(f"the dates are left out, because of {cause}")
            self._has_failed = True
            return None
        self._has_dates |= not np.isnat(dates).all()
        return dates

    def report(self) -> None:
        if (count := self._reader.unread) and not self._has_failed:
            warn(
                f"{count:,} date{' is' if count == 1 else 's are'} left out, "
                f"such as {self._reader.first_unread}"
            )
