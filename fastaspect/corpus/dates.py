"""Dates as people write them, and the periods that they fall in."""

import re
import unicodedata
from collections.abc import Sequence
from datetime import date, datetime, timedelta
from functools import lru_cache
from itertools import chain
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from fastaspect._utils.columns import MISSING_MARKS, Column, as_list, is_missing
from fastaspect.corpus.factors import factorised
from fastaspect.errors import InputError

# Whole days, with NaT for a missing one.
Dates: TypeAlias = NDArray[np.datetime64]

DAYS = "datetime64[D]"
PERIODS = ("day", "week", "month", "quarter", "year")
ORDERS = ("dmy", "mdy", "ymd")

# In English, German, French, Spanish, Portuguese, Russian, Italian, Dutch, Indonesian and Turkish.
_MONTHS = (
    "january januar jänner janvier enero janeiro январь января gennaio januari ocak",
    "february februar février fevrier febrero fevereiro февраль февраля febbraio februari şubat",
    "march märz maerz mrz mars marzo março marco март марта maart mrt maret mart",
    "april avril abril апрель апреля aprile nisan",
    "may mai mayo maio май мая maggio mei mayıs mayis",
    "june juni juin junio junho июнь июня giugno haziran",
    "july juli juillet julio julho июль июля luglio temmuz",
    "august août aout agosto август августа augustus agustus ağustos",
    "september septembre septiembre setiembre setembro сентябрь сентября settembre eylül",
    "october oktober octobre octubre outubro октябрь октября ottobre ekim",
    "november novembre noviembre novembro ноябрь ноября kasım kasim",
    "december dezember décembre decembre diciembre dezembro декабрь декабря dicembre desember "
    "aralık aralik",
)
# Any three letters or more that start a month's name, but for "jui", which starts two.
_MONTH_OF = {
    name[:length]: str(number)
    for number, spellings in enumerate(_MONTHS, 1)
    for name in spellings.split()
    for length in range(3, len(name) + 1)
    if name[:length] != "jui"
}
_TIME = re.compile(
    # The year may follow the time, as in "Fri May 31 08:00:00 +0000 2024".
    r"(?:t|,? (?:at )?)\d{1,2}:\d\d.*?(?= (?:19|20)\d\d$|$)"
    # 11.35, 11h35 and 11 am count only after a date, since 24.02.2015 starts alike.
    r"|(?<=\d)(?:t|,? (?:at |- )?)\d{1,2}(?:[.h]\d\d(?!\d|\.\d{4})| ?[ap]\.?m\b).*"
)
_DIGIT = re.compile(r"\d")
_ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d(?=[T ]|$)")
_PART = re.compile(r"(\d+)(?:st|nd|rd|th|er|[年月日년월일])?|([^\W\d]+)")
_PLAIN_NUMBER = re.compile(r"(\d{5,13})(?:[.,]\d+)?")
# Excel counts days from here. These bounds are the years 1982 and 2064.
_EXCEL_DAY_ZERO = date(1899, 12, 30)
_EXCEL_DAYS = range(30_000, 60_000)
_LONGEST = 120
# A month's name may stand among this many words: "Reviewed in the United States on May 3, 2024".
_MOST_WORDS = 9
_DAY_ZERO = date(1970, 1, 1)
# NaT, as a number, in each order.
_NO_DAYS = (-(2**63),) * len(ORDERS)
# Reviews that span more days than this were more likely read in the wrong order.
_LONGEST_SPAN = np.timedelta64(15 * 365, "D")


def no_dates(count: int) -> Dates:
    return np.full(count, "NaT", DAYS)


class WrittenDates:
    """A column's days in each of `ORDERS`. `unread` has the rows that hold something else."""

    def __init__(self, cells: Sequence[Any]) -> None:
        # Times make most cells differ, while their days are few.
        distinct, rows = factorised(cells)
        days, places = factorised(list(map(_without_time, distinct)))
        found, rows = list(map(_day_numbers, days)), places[rows]
        numbers = np.fromiter(chain.from_iterable(own or _NO_DAYS for own in found), np.int64)
        table = numbers.reshape(-1, len(ORDERS)).view(DAYS).T
        self._days = {order: own[rows] for order, own in zip(ORDERS, table, strict=True)}
        self._is_date = ~np.isnat(table).all(axis=0)[rows]
        self.unread = np.flatnonzero(np.array([not own for own in found], np.bool_)[rows])

    def days(self, order: str) -> Dates:
        return np.array(self._days[order])

    def narrowed(self, orders: Sequence[str]) -> tuple[Sequence[str], int | None]:
        """Those that read every date, or else all, with the row that rules out the last."""
        faults = {o: np.flatnonzero(np.isnat(self._days[o]) & self._is_date) for o in orders}
        left = [order for order in orders if not len(faults[order])]
        if not left:
            return orders, max(int(rows[0]) for rows in faults.values())
        if "ymd" in left and len(left) > 1 and self.doubtful_row(["ymd", left[0]]) is not None:
            # 24-05-31 seldom has its year first, unless that brings the dates much closer together.
            own, other = (np.ptp(self._days[order][self._is_date]) for order in ("ymd", left[0]))
            left = left[:-1] if 3 * own >= other else ["ymd"] if other > _LONGEST_SPAN else left
        return left, None

    def doubtful_row(self, orders: Sequence[str]) -> int | None:
        """The first row whose date depends on which of these orders is right."""
        first, *others = (self._days[order] for order in orders)
        differs = np.any([days != first for days in others], axis=0) & self._is_date
        return int(differs.argmax()) if differs.any() else None


def _without_time(cell: Any) -> Any:
    if isinstance(cell, str):
        return day[0] if (day := _ISO_DAY.match(cell)) else cell
    return cell.date() if isinstance(cell, datetime) and not is_missing(cell) else cell


@lru_cache(1 << 14, typed=True)
def _day_numbers(cell: Any) -> tuple[int, ...]:
    """Days since 1970 in each order, or nothing if the cell is neither a date nor blank."""
    if cell.strip().casefold() in MISSING_MARKS if isinstance(cell, str) else is_missing(cell):
        return _NO_DAYS
    found = readings(cell)
    days = (found.get(order, _DAY_ZERO) - _DAY_ZERO for order in ORDERS if found)
    # Exports write Unix time 0, in any zone, for a date that they lack.
    return tuple(_NO_DAYS[0] if own.days in (-1, 0) else own.days for own in days)


def as_dates(column: Column) -> Dates:
    """A new array. A time of day is dropped, and its zone is not converted."""
    if isinstance(column, np.ndarray) and column.ndim == 1 and column.dtype.kind == "M":
        return column.astype(DAYS)
    values = as_list(column, "dates")
    for row, value in enumerate(values):
        if isinstance(value, np.datetime64):
            values[row] = value.astype(DAYS).item()
        elif type(value).__name__ == "Period":
            values[row] = value.start_time
        elif not (isinstance(value, str | int | float | date) or is_missing(value)):
            raise InputError(f"dates[{row}] must be a date; got {type(value).__name__}")
    written = WrittenDates(values)
    orders, fault = written.narrowed(ORDERS)
    if (fault := int(written.unread[0]) if len(written.unread) else fault) is not None:
        raise InputError(f"dates[{fault}] must be a date, as 2024-12-31; got {values[fault]!r:.40}")
    if (fault := written.doubtful_row(orders)) is not None:
        doubt = f"the date {values[fault]!r:.40} may be day or month first"
        raise InputError(f"{doubt}; write 2024-12-31")
    return written.days(orders[0])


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


def readings(cell: Any) -> dict[str, date]:
    """A cell's date under each order of day, month and year that makes it one."""
    if isinstance(cell, date):
        return _in_any_order(date(cell.year, cell.month, cell.day))
    if len(text := str(cell).strip()) > _LONGEST:
        return {}
    if not _DIGIT.search(text := unicodedata.normalize("NFKC", text)):
        return {}
    text = _TIME.sub("", " ".join(text.casefold().split()))
    if number := _PLAIN_NUMBER.fullmatch(text):
        return _in_any_order(_counted_date(number[1]))
    parts = _PART.findall(text)
    numbers = [digits for digits, _ in parts if digits]
    words = [word for _, word in parts if word]
    if any(len(digits) > 4 for digits in numbers):
        return {}
    # A weekday comes before the month, and "mar" may be either.
    if named := [_MONTH_OF[word] for word in words if word in _MONTH_OF][-1:]:
        numbers.sort(key=lambda digits: len(digits) == 4)
        is_dated = len(numbers) == 2 or [len(digits) for digits in numbers] == [4]
        if not is_dated or len(words) > _MOST_WORDS:
            return {}
        return _in_any_order(_date(numbers[-1], named[0], *numbers[:-1]))
    # Words may stand beside a whole date in figures, but "order 12 of 2024" is none.
    if words and (len(words) > 2 or not re.search(r"\d+([-/.年])\d+(?:\1|月)\d", text)):
        return {}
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
        return _DAY_ZERO + timedelta(seconds=seconds)
    return None
