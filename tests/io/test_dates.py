from datetime import date, datetime

import numpy as np
import pytest

import fastaspect as fa
from fastaspect import InputError
from fastaspect.corpus.dates import DAYS, PERIODS, period_labels, period_starts
from fastaspect.io import chunks


@pytest.fixture
def days(tmp_path):
    """A file's dates, which must be those of `from_texts` wherever no order is given."""

    def days(*cells, order=None):
        path = tmp_path / "a.csv"
        path.write_text("text,date\n" + "".join(f'a,"{c or ""}"\n' for c in cells), "utf-8")
        found = fa.read_reviews(path, date="date", date_order=order).dates
        if order is None:
            given = fa.Corpus.from_texts([""] * len(cells), dates=cells).dates
            np.testing.assert_array_equal(given, found)
        return period_labels(found, "day")

    return days


@pytest.mark.parametrize(
    "cell",
    [
        "2024-05-31", "2024/5/31", "2024-05-31T23:30:00-05:00", "2024-05-31 08:00",
        "31/05/2024", "5/31/24", "31.05.2024", "May 31, 2024",
        "31st of May 2024", "31-May-24", "Fri, 31 May 2024 08:00:00 GMT",
        "2024年5月31日", "20240531", 45443, 45443.5, 1717142400, "1717142400000",
        "31-05-2024 11.35", "Fri 31.05.2024", "31.05.2024 11.35.07", "5/31/2024 11 AM",
        "31 Mayıs 2024", "31 MAYIS 2024 Cuma", "Jumat, 31 Mei 2024",
        "31. Mai 2024", "vendredi 31 mai 2024", "31 de mayo de 2024", "31 de maio de 2024",
        "31 мая 2024 г.", "Reviewed in the United States on May 31, 2024", "Reviewed: 31/05/2024",
        "Fri May 31 08:00:00 +0000 2024", "Fri May 31 08:00:00 UTC 2024", "31 mai 2024 à 08:00",
        date(2024, 5, 31), datetime(2024, 5, 31, 8),
    ],
)  # fmt: skip
def test_spellings(days, cell):
    assert days(cell) == ["2024-05-31"]


def test_a_month_is_its_first_day(days):
    assert days("2024-05", "5/2024", "May 2024", "05/05/2024") == [
        *["2024-05-01"] * 3,
        "2024-05-05",
    ]


def test_missing_dates(days):
    assert days("", None, "NA", "1970-01-01", "2024-05-31") == [None] * 4 + ["2024-05-31"]


def test_one_date_settles_the_order_for_earlier_and_later_rows(days, monkeypatch):
    monkeypatch.setattr(chunks, "CHUNK_ROWS", 1)
    assert days("01/02/2024", "25/12/2024", "03/04/2024") == [
        "2024-02-01", "2024-12-25", "2024-04-03",
    ]  # fmt: skip
    assert days("01/02/2024", "12/25/2024")[0] == "2024-01-02"


def test_two_digit_years_come_last_unless_that_scatters_the_dates(days):
    assert days("24-01-01", "24-02-28") == ["2024-01-01", "2024-02-28"]
    assert days("31/05/24", "01/06/24") == ["2024-05-31", "2024-06-01"]
    with pytest.raises(InputError, match="date_order='dmy' or date_order='ymd'"):
        days("15/01/22", "15/02/23", "15/03/24")


@pytest.mark.parametrize(
    ("order", "day"), [("dmy", "2003-02-01"), ("mdy", "2003-01-02"), ("ymd", "2001-02-03")]
)
def test_a_given_order(days, order, day):
    assert days("01/02/03", order=order) == [day]


@pytest.mark.parametrize(
    ("cell", "cause"),
    [
        ("01/02/2024", "may be day first or month first; give date_order="),
        ("2024-02-30", "is not a date"),
        ("May-24", "is not a date"),
        ("3 weeks ago", "is not a date"),
        ("9" * 40, "is not a date"),
    ],
)
def test_refusals(days, cell, cause):
    with pytest.raises(InputError, match=f"row 3, column 'date': .* {cause}"):
        days("2024-01-01", cell)


def test_mixed_orders_are_refused(days):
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
