"""Shares, counts and dates as findings state them."""

from datetime import date, timedelta

# The locale's names would mix languages in one sentence.
_MONTHS = "Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"
_DAY_ZERO = date(1970, 1, 1)


def percent(share: float) -> str:
    places = 1 if 0 < share < 0.0995 or 0.995 <= share < 1 else 0
    return "<0.1%" if 0 < share < 0.0005 else f"{share:.{places}%}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * int(count != 1)}"


def listed(parts: list[str]) -> str:
    """Such as "a, b and c"."""
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


def days_name(first: int, last: int, period: str | None = "day") -> str:
    """Such as "3 May 2024", "3–9 May 2024" or "Q4 2023 – Q1 2024". Days count from 1970."""
    days = (_DAY_ZERO + timedelta(min(end, (date.max - _DAY_ZERO).days)) for end in (first, last))
    one, other = (_date_parts(day, period) for day in days)
    if one == other:
        return " ".join(one)
    while one[-1] == other[len(one) - 1]:
        one.pop()
    return " ".join(one) + ("–" if len(one) == 1 else " – ") + " ".join(other)


def _date_parts(day: date, period: str | None) -> list[str]:
    month, year = _MONTHS[day.month - 1], str(day.year)
    parts = {"year": [year], "quarter": [f"Q{(day.month + 2) // 3}", year], "month": [month, year]}
    return parts.get(str(period), [str(day.day), month, year])
