"""Dates as people write them, and the periods that they fall in."""

import re
from datetime import date, timedelta
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from fastaspect._utils.columns import Column, as_list, is_missing
from fastaspect.errors import InputError

# Whole days, with NaT for a missing one.
Dates: TypeAlias = NDArray[np.datetime64]

DAYS = "datetime64[D]"
PERIODS = ("day", "week", "month", "quarter", "year")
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
_LONGEST = 120


def no_dates(count: int) -> Dates:
    return np.full(count, "NaT", DAYS)


def as_dates(column: Column) -> Dates:
    """A new array. A time of day is dropped, and its zone is not converted."""
    if isinstance(column, np.ndarray) and column.ndim == 1 and column.dtype.kind == "M":
        return column.astype(DAYS)
    values = as_list(column, "dates")
    orders, found = {"dmy", "mdy"}, {}
    for row, value in enumerate(values):
        if isinstance(value, np.datetime64):
            value = value.astype(DAYS).item()
        if is_missing(value) or (isinstance(value, str) and not value.strip()):
            values[row] = None
        elif isinstance(value, date):
            values[row] = date(value.year, value.month, value.day)
        elif not isinstance(value, str | int | float):
            raise InputError(f"dates[{row}] must be a date; got {type(value).__name__}")
        elif value not in found:
            found[value] = readings(str(value).strip().casefold()[:_LONGEST])
            if not (orders := orders & found[value].keys()):
                raise InputError(f"dates[{row}] must be a date, as 2024-12-31; got {value!r:.40}")
    days: dict[Any, date] = {}
    for value, by_order in found.items():
        if len({by_order[order] for order in orders}) > 1:
            raise InputError(f"the date {value!r:.40} may be day or month first; write 2024-12-31")
        days[value] = by_order[min(orders)]
    return np.array([days.get(value, value) for value in values], DAYS)


def period_starts(dates: Dates, period: str) -> Dates:
    """The first day of each date's period. A week starts on Monday."""
    if period == "week":
        # Day 0 was a Thursday.
        return np.asarray(dates - ((dates.astype(np.int64) + 3) % 7).astype("timedelta64[D]"))
    starts = dates.astype(f"datetime64[{'M' if period == 'quarter' else period[0].upper()}]")
    if period == "quarter":
        starts -= (starts.astype(np.int64) % 3).astype("timedelta64[M]")
    return starts.astype(DAYS)


def period_labels(dates: Dates, period: str) -> list[str | None]:
    """2024-05-31, 2024-W22, 2024-05, 2024-Q2 or 2024. Labels sort by time."""

    def label(day: date) -> str:
        if period == "week":
            return "{:04}-W{:02}".format(*day.isocalendar())
        if period == "quarter":
            return f"{day.year:04}-Q{(day.month + 2) // 3}"
        return day.isoformat()[: {"day": 10, "month": 7, "year": 4}[period]]

    days = dates.tolist()
    labels = {day: day and label(day) for day in set(days)}
    return list(map(labels.__getitem__, days))


def readings(text: str) -> dict[str, date]:
    """A text's date under each order of day, month and year that makes it one. It is lower case."""
    text = _WEEKDAY.sub("", _TIME.sub("", text))
    if number := _PLAIN_NUMBER.fullmatch(text):
        return _in_any_order(_counted_date(number[1]))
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
        return _in_any_order(_date(numbers[-1], named[0], *numbers[:-1]))
    lengths = [len(digits) for digits in numbers]
    if lengths[:1] == [4] and len(numbers) in (2, 3):
        return _in_any_order(_date(*numbers))
    if lengths[1:] == [4]:
        return _in_any_order(_date(*reversed(numbers)))
    if len(numbers) != 3:
        return {}
    dates = {order: _date(*(numbers[order.index(part)] for part in "ymd")) for order in ORDERS}
    return {order: day for order, day in dates.items() if day}


def _in_any_order(day: date | None) -> dict[str, date]:
    return dict.fromkeys(ORDERS, day) if day else {}


def _date(year: str, month: str, day: str = "1") -> date | None:
    if len(year) not in (2, 4):
        return None
    # Two digits are read as strptime reads them.
    century = 0 if len(year) == 4 else 2000 if int(year) < 69 else 1900
    try:
        return date(century + int(year), int(month), int(day))
    except ValueError:
        return None


def _counted_date(digits: str) -> date | None:
    """20240531, Excel's day number, or Unix time in seconds or milliseconds."""
    if len(digits) in (6, 8):
        return (
            _date(digits[:4], digits[4:6], digits[6:] or "1")
            if digits[:2] in ("19", "20")
            else None
        )
    if int(digits) in _EXCEL_DAYS:
        return _EXCEL_DAY_ZERO + timedelta(int(digits))
    if len(digits) in (9, 10, 12, 13):
        seconds = int(digits[:-3] if len(digits) > 10 else digits)
        return date(1970, 1, 1) + timedelta(seconds=seconds)
    return None
