"""The column of dates, over all the files that are read."""

from collections import defaultdict
from collections.abc import Sequence

from fastaspect.corpus.dates import ORDERS, Dates, WrittenDates
from fastaspect.errors import InputError, warn
from fastaspect.io.chunks import Chunk
from fastaspect.io.options import Options
from fastaspect.io.roles.layout import Layout


def require_dates(chunk: Chunk, layout: Layout, options: Options) -> None:
    if layout.date is None:
        raise InputError(
            f"cannot tell which column of {chunk.source} holds the date; "
            f"name it with {options.spelled('date')}: {chunk.listing}"
        )


class DateReader:
    """One date such as 25/12/2024 settles the order for its file, and for files that have none.

    A column that was only found, and that nothing depends on, gives warnings in place of errors.
    """

    def __init__(self, options: Options) -> None:
        self.has_failed = False
        self._options = options
        self._is_needed = bool(options.date or options.date_order or options.needs_dates)
        orders = [options.date_order] if options.date_order else list(ORDERS)
        # The orders that suit all files so far, and those that suit each.
        self._common = orders
        self._orders: dict[str, Sequence[str]] = defaultdict(orders.copy)
        self._unread, self._first_unread = 0, ""

    def parse(self, chunk: Chunk, layout: Layout) -> WrittenDates | None:
        options = self._options
        if options.since or options.until:
            require_dates(chunk, layout, options)
        if layout.date is None or not (options.read_details or options.needs_dates):
            return None
        written = WrittenDates(chunk.column(layout.date))
        for row in written.unread[:1]:
            fault = self._fault(chunk, layout, row, "is not a date; write it as 2024-12-31")
            self._unread += len(written.unread)
            self._first_unread = self._first_unread or fault
        self._orders[chunk.source], row = written.narrowed(self._orders[chunk.source])
        self._common = [order for order in self._common if order in self._orders[chunk.source]]
        whose = options.spelled("date_order") if options.date_order else "the dates before it"
        self._refuse(chunk, layout, row, f"is not in the order of {whose}")
        return written

    def is_settled(self, chunk: Chunk, written: WrittenDates | None) -> bool:
        return self.has_failed or not written or written.doubtful_row(self._likely(chunk)) is None

    def _likely(self, chunk: Chunk) -> Sequence[str]:
        return self._common or self._orders[chunk.source]

    def dates(self, chunk: Chunk, layout: Layout, written: WrittenDates | None) -> Dates | None:
        if written is None:
            return None
        orders = self._likely(chunk)
        flags = " or ".join(self._options.spelled("date_order", order) for order in orders)
        cause = f"may be day first or month first; give {flags}"
        self._refuse(chunk, layout, written.doubtful_row(orders), cause)
        return None if self.has_failed else written.days(orders[0])

    def _fault(self, chunk: Chunk, layout: Layout, row: int, cause: str) -> str:
        fault = f"{chunk.quoted(row, layout.date or 0)} {cause}"
        if self._is_needed:
            raise InputError(fault)
        return fault

    def _refuse(self, chunk: Chunk, layout: Layout, row: int | None, cause: str) -> None:
        if row is not None and not self.has_failed:
            fault, self.has_failed = self._fault(chunk, layout, row, cause), True
            layout.doubts.append(f"the dates are left out, because of {fault}")

    def report(self) -> None:
        if (count := self._unread) and not self.has_failed:
            verb = " is" if count == 1 else "s are"
            warn(f"{count:,} date{verb} left out, such as {self._first_unread}")
