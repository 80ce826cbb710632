"""Dates as people write them, to months, quarters and years."""

import re
from collections.abc import Sequence
from datetime import date, timedelta
from typing import NamedTuple

from fastaspect.errors import InputError
from fastaspect.io.cells import as_text, is_missing, spelling
from fastaspect.io.chunks import Cell, Chunk

PERIODS = ("month", "quarter", "year")
ORDERS = ("dmy", "mdy", "ymd")

_MONTHS = (
    "january", "february", "march", "april", "may", "june", "july", "august", "september",
    "october", "november", "december",
)  # fmt: skip
_TIME = re.compile(
    r"(?:t|,? (?:at )?)\d{1,2}:\d\d.*"
    # 11.35, 11h35 and 11 am count only after a date, since 24.02.2015 starts alike.
    r"|(?<=\d)(?:t|,? (?:at |- )?)\d{1,2}(?:[.h]\d\d(?!\d|\.\d{4})| ?[ap]\.?m\b).*"
)
_WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? ")
_PART = re.compile(r"(\d+)(?:st|nd|rd|th|[年月日])?|([^\W\d]+)")
_PLAIN_NUMBER = re.compile(r"(\d{5,13})(?:[.,]\d+)?")
# Excel counts days from here. These bounds are the years 1954 and 2118.
_EXCEL_DAY_ZERO = date(1899, 12, 30)
_EXCEL_DAYS = range(20_000, 80_000)
_MOST_PERIODS = 24


class Month(NamedTuple):
    year: int
    number: int

    def label(self, period: str) -> str:
        """2024-05, 2024-Q2 or 2024. Labels sort by time."""
        within = {"month": f"-{self.number:02}", "quarter": f"-Q{(self.number + 2) // 3}"}
        return f"{self.year:04}{within.get(period, '')}"


# Unix time 0, which exports write for a date that they lack.
_NO_DATE = Month(1970, 1)


def period_for(months: Sequence[Month | None]) -> str:
    """The shortest period that cuts the span of these months into few enough parts to chart."""
    counted = sorted(12 * month.year + month.number for month in months if month)
    # A few stray dates do not stretch the span.
    stray = len(counted) // 100
    span = counted[-1 - stray] - counted[stray] + 1 if counted else 0
    return (
        "month" if span <= _MOST_PERIODS / 2 else "quarter" if span <= 3 * _MOST_PERIODS else "year"
    )


class DateReader:
    """Reads the months of a date column. One date such as 25/12/2024 settles a file's order."""

    def __init__(self, order: str | None) -> None:
        self._given = order
        self._orders: set[str] = set()
        self._source: str | None = None

    def months(self, chunk: Chunk, index: int) -> list[Month | None]:
        if chunk.source != self._source:
            self._source = chunk.source
            self._orders = {self._given} if self._given else {"dmy", "mdy"}
        cells = chunk.column(index)

        def refusal(cell: Cell, cause: str) -> InputError:
            place = chunk.place(cells.index(cell), index)
            return InputError(f"{place}: {as_text(cell).strip()!r:.40} {cause}")

        readings = {cell: _readings(cell) for cell in dict.fromkeys(cells) if not is_missing(cell)}
        for cell, by_order in readings.items():
            if not by_order:
                raise refusal(cell, "is not a date; write it as 2024-12-31")
            if not self._orders & by_order.keys():
                whose = "--date-order" if self._given else "the dates before it"
                raise refusal(cell, f"is not in the order of {whose}; write it as 2024-12-31")
            self._orders &= by_order.keys()
        months = {}
        for cell, by_order in readings.items():
            if len({by_order[order] for order in self._orders}) > 1:
                raise refusal(
                    cell,
                    "may be day first or month first; give --date-order dmy or --date-order mdy",
                )
            if (month := by_order[min(self._orders)]) != _NO_DATE:
                months[cell] = month
        return list(map(months.get, cells))


def _readings(cell: Cell) -> dict[str, Month]:
    """A cell's month under each order of day, month and year that makes it a date."""
    text = _WEEKDAY.sub("", _TIME.sub("", spelling(cell)))
    if number := _PLAIN_NUMBER.fullmatch(text):
        return _in_any_order(_counted_month(number[1]))
    parts = _PART.findall(text)
    numbers = [digits for digits, _ in parts if digits]
    words = [word for _, word in parts if word and word != "of"]
    if any(len(digits) > 4 for digits in numbers):
        return {}
    if words:
        named = [
            str(number)
            for number, name in enumerate(_MONTHS, 1)
            if len(words) == 1 and len(words[0]) > 2 and name.startswith(words[0])
        ]
        numbers.sort(key=lambda digits: len(digits) == 4)
        if not named or len(numbers) > 2 or not numbers or [len(n) for n in numbers] in ([1], [2]):
            return {}
        return _in_any_order(_month(numbers[-1], named[0], *numbers[:-1]))
    lengths = [len(digits) for digits in numbers]
    if lengths[:1] == [4] and len(numbers) in (2, 3):
        return _in_any_order(_month(*numbers))
    if lengths[1:] == [4]:
        return _in_any_order(_month(*reversed(numbers)))
    if len(numbers) != 3:
        return {}
    months = {order: _month(*(numbers[order.index(part)] for part in "ymd")) for order in ORDERS}
    return {order: month for order, month in months.items() if month}


def _in_any_order(month: Month | None) -> dict[str, Month]:
    return dict.fromkeys(ORDERS, month) if month else {}


def _month(year: str, month: str, day: str = "1") -> Month | None:
    if len(year) not in (2, 4):
        return None
    # Two digits are read as strptime reads them.
    century = 0 if len(year) == 4 else 2000 if int(year) < 69 else 1900
    try:
        found = date(century + int(year), int(month), int(day))
    except ValueError:
        return None
    return Month(found.year, found.month)


def _counted_month(digits: str) -> Month | None:
    """20240531, Excel's day number, or Unix time in seconds or milliseconds."""
    if len(digits) in (6, 8):
        return (
            _month(digits[:4], digits[4:6], digits[6:] or "1")
            if digits[:2] in ("19", "20")
            else None
        )
    if int(digits) in _EXCEL_DAYS:
        day = _EXCEL_DAY_ZERO + timedelta(int(digits))
    elif len(digits) in (9, 10, 12, 13):
        day = date(1970, 1, 1) + timedelta(seconds=int(digits[:-3] if len(digits) > 10 else digits))
    else:
        return None
    return Month(day.year, day.month)
