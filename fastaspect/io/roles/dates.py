"""The column of dates, over all the files that are read."""

from collections.abc import Sequence

from fastaspect.corpus.dates import ORDERS, PERIODS, Dates, WrittenDates
from fastaspect.errors import InputError, warn
from fastaspect.io.cells import as_text
from fastaspect.io.chunks import Chunk
from fastaspect.io.options import Options
from fastaspect.io.roles.layout import Layout


def require_dates(chunk: Chunk, layout: Layout, options: Options) -> None:
    if layout.date is None:
        raise InputError(
            f"cannot tell which column of {chunk.source} holds the date; "
            f"name it with {options.spelled('date')}: {chunk.listing}"
        )


def is_period(name: str, chunk: Chunk, layout: Layout) -> bool:
    """Whether a name to group by means a period of the dates, and not a column.

    A column named day or week always wins. One named like a longer period wins if there are no
    dates.
    """
    if name not in PERIODS or chunk.find(name) is None:
        return name in PERIODS
    return name not in ("day", "week") and layout.date is not None


class DateReader:
    """One date such as 25/12/2024 settles the order for its file, and for files that have none.

    A column that was only found, and that nothing depends on, gives warnings in place of errors.
    """

    def __init__(self, options: Options) -> None:
        self.has_failed = False
        self._options = options
        self._is_needed = bool(options.date or options.date_order or options.needs_dates)
        self._orders: dict[str, Sequence[str]] = {}
        self._unread, self._first_unread = 0, ""

    def parse(self, chunk: Chunk, layout: Layout) -> WrittenDates | None:
        options = self._options
        if options.since or options.until:
            require_dates(chunk, layout, options)
        if (
            layout.date is None
            or self.has_failed
            or not (options.read_details or options.needs_dates)
        ):
            return None
        written = WrittenDates(chunk.column(layout.date))
        if len(written.unread):
            fault = _fault(
                chunk, layout, written.unread[0], "is not a date; write it as 2024-12-31"
            )
            if self._is_needed:
                raise InputError(fault)
            self._unread += len(written.unread)
            self._first_unread = self._first_unread or fault
        before = self._orders.get(
            chunk.source, [options.date_order] if options.date_order else ORDERS
        )
        self._orders[chunk.source], row = written.narrowed(before)
        if row is not None:
            whose = options.spelled("date_order") if options.date_order else "the dates before it"
            self._fail(layout, _fault(chunk, layout, row, f"is not in the order of {whose}"))
        return written

    def doubtful_row(self, chunk: Chunk, written: WrittenDates | None) -> int | None:
        """The first row whose date depends on an order that no file has settled yet."""
        return (
            written.doubtful_row(self._likely(chunk)) if written and not self.has_failed else None
        )

    def _likely(self, chunk: Chunk) -> Sequence[str]:
        own = self._orders[chunk.source]
        return [o for o in own if all(o in other for other in self._orders.values())] or own

    def dates(self, chunk: Chunk, layout: Layout, written: WrittenDates | None) -> Dates | None:
        if (row := self.doubtful_row(chunk, written)) is not None:
            flags = " or ".join(self._options.spelled("date_order", o) for o in self._likely(chunk))
            self._fail(
                layout, _fault(chunk, layout, row, f"may be day first or month first; give {flags}")
            )
        return written.days(self._likely(chunk)[0]) if written and not self.has_failed else None

    def _fail(self, layout: Layout, cause: str) -> None:
        if self._is_needed:
            raise InputError(cause)
        layout.doubts.append(f"the dates are left out, because of {cause}")
        self.has_failed = True

    def report(self) -> None:
        if (count := self._unread) and not self.has_failed:
            verb = " is" if count == 1 else "s are"
            warn(f"{count:,} date{verb} left out, such as {self._first_unread}")


def _fault(chunk: Chunk, layout: Layout, row: int, cause: str) -> str:
    cell = chunk.column(index := layout.date or 0)[row]
    return f"{chunk.place(row, index)}: {as_text(cell).strip()!r:.40} {cause}"
