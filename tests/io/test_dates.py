from datetime import date, datetime

import numpy as np
import pytest

from fastaspect import InputError
from fastaspect.corpus.dates import DAYS, PERIODS, period_labels, period_starts
from fastaspect.io.chunks import Chunk
from fastaspect.io.dates import DateReader, period_for


def days(*cells, order=None, reader=None):
    chunk = Chunk("a.csv", ["date"], range(2, len(cells) + 2), lambda _: cells)
    return period_labels((reader or DateReader(order)).read(chunk, 0), "day")


@pytest.mark.parametrize(
    "cell",
    [
        "2024-05-31", "2024/5/31", "2024-05-31T23:30:00-05:00", "2024-05-31 08:00",
        "31/05/2024", "5/31/24", "31.05.2024", "May 31, 2024",
        "31st of May 2024", "31-May-24", "Fri, 31 May 2024 08:00:00 GMT",
        "2024年5月31日", "20240531", 45443, 45443.5, 1717142400, "1717142400000",
        "31-05-2024 11.35", "Fri 31.05.2024", "31.05.2024 11.35.07", "5/31/2024 11 AM",
        date(2024, 5, 31), datetime(2024, 5, 31, 8),
    ],
)  # fmt: skip
def test_spellings(cell):
    assert days(cell) == ["2024-05-31"]


def test_a_month_is_its_first_day():
    assert days("2024-05", "5/2024", "May 2024", "05/05/2024") == [
        *["2024-05-01"] * 3,
        "2024-05-05",
    ]


def test_missing_dates():
    assert days("", None, "NA", "1970-01-01") == [None] * 4


def test_one_date_settles_the_order_for_later_rows_too():
    reader = DateReader(None)
    assert days("01/02/2024", "25/12/2024", reader=reader) == ["2024-02-01", "2024-12-25"]
    assert days("03/04/2024", reader=reader) == ["2024-04-03"]
    assert days("01/02/2024", "12/25/2024")[0] == "2024-01-02"


@pytest.mark.parametrize(
    ("order", "day"), [("dmy", "2003-02-01"), ("mdy", "2003-01-02"), ("ymd", "2001-02-03")]
)
def test_a_given_order(order, day):
    assert days("01/02/03", order=order) == [day]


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
        days("2024-01-01", cell)


def test_mixed_orders_are_refused():
    with pytest.raises(InputError, match=r"row 3.*not in the order of the dates before it"):
        days("25/12/2024", "12/25/2024")


def test_periods():
    dates = np.array(["2024-12-31", "NaT"], DAYS)
    assert [period_labels(dates, period) for period in PERIODS] == [
        [label, None] for label in ("2024-12-31", "2025-W01", "2024-12", "2024-Q4", "2024")
    ]
    assert [str(period_starts(dates, period)[0]) for period in PERIODS] == [
        "2024-12-31", "2024-12-30", "2024-12-01", "2024-10-01", "2024-01-01",
    ]  # fmt: skip
    assert all(np.isnat(period_starts(dates, period)[1]) for period in PERIODS)
    spans = [np.array(["2024-01", "NaT", f"{year}-12"], DAYS) for year in (2024, 2026, 2034)]
    assert list(map(period_for, spans)) == ["month", "quarter", "year"]
