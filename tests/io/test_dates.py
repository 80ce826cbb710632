from datetime import date, datetime

import pytest

from fastaspect import InputError
from fastaspect.io.chunks import Chunk
from fastaspect.io.dates import DateReader, Month, period_for


def months(*cells, order=None, reader=None):
    chunk = Chunk("a.csv", ["date"], range(2, len(cells) + 2), lambda _: cells)
    return (reader or DateReader(order)).months(chunk, 0)


@pytest.mark.parametrize(
    "cell",
    [
        "2024-05-31", "2024/5/31", "2024-05-31T23:30:00-05:00", "2024-05-31 08:00", "2024-05",
        "31/05/2024", "5/31/24", "31.05.2024", "05/05/2024", "5/2024", "May 31, 2024",
        "31st of May 2024", "31-May-24", "Fri, 31 May 2024 08:00:00 GMT", "May 2024",
        "2024年5月31日", "20240531", 45443, 45443.5, 1717142400, "1717142400000",
        "31-05-2024 11.35", "Fri 31.05.2024", "31.05.2024 11.35.07", "5/31/2024 11 AM",
        date(2024, 5, 31), datetime(2024, 5, 31, 8),
    ],
)  # fmt: skip
def test_spellings(cell):
    assert months(cell) == [Month(2024, 5)]


def test_missing_dates():
    assert months("", None, "NA", "1970-01-01") == [None] * 4


def test_one_date_settles_the_order_for_later_rows_too():
    reader = DateReader(None)
    assert months("01/02/2024", "25/12/2024", reader=reader) == [Month(2024, 2), Month(2024, 12)]
    assert months("03/04/2024", reader=reader) == [Month(2024, 4)]
    assert months("01/02/2024", "12/25/2024")[0] == Month(2024, 1)


@pytest.mark.parametrize(
    ("order", "month"), [("dmy", (2003, 2)), ("mdy", (2003, 1)), ("ymd", (2001, 2))]
)
def test_a_given_order(order, month):
    assert months("01/02/03", order=order) == [month]


@pytest.mark.parametrize(
    ("cell", "cause"),
    [
        ("01/02/2024", "may be day first or month first; give --date-order"),
        ("2024-02-30", "is not a date"),
        ("May-24", "is not a date"),
        ("3 weeks ago", "is not a date"),
        ("9" * 40, "is not a date"),
    ],
)
def test_refusals(cell, cause):
    with pytest.raises(InputError, match=f"row 3, column 'date': .* {cause}"):
        months("2024-01-01", cell)


def test_mixed_orders_are_refused():
    with pytest.raises(InputError, match=r"row 3.*not in the order of the dates before it"):
        months("25/12/2024", "12/25/2024")


def test_periods():
    assert [Month(2024, 6).label(period) for period in ("month", "quarter", "year")] == [
        "2024-06", "2024-Q2", "2024",
    ]  # fmt: skip
    spans = [[Month(2024, 1), None, Month(year, 12)] for year in (2024, 2026, 2034)]
    assert list(map(period_for, spans)) == ["month", "quarter", "year"]
