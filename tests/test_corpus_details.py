"""A corpus's dates, further columns and repeated texts."""

import pickle
from datetime import date, datetime

import numpy as np
import pytest

import fastaspect as fa
from fastaspect.corpus.access import assemble, content_of, details_of
from fastaspect.corpus.details import Details, Version
from fastaspect.corpus.repeats import fingerprints, first_copies

DATES = ["2024-05-31", None, datetime(2024, 6, 1, 23, 59)]
LONG = "The app has not opened once since the update of last week."


def three(**changes):
    columns = {"dates": DATES, "columns": {"version": ["2.1", None, 3]}}
    return fa.Corpus.from_texts(["a", "b", "c"], **columns | changes)


def details(corpus):
    return None if corpus.dates is None else corpus.dates.tolist(), corpus.columns


def test_they_are_kept_through_slicing_joining_saving_and_pickling(tmp_path):
    days = [date(2024, 5, 31), None, date(2024, 6, 1)]
    assert details(three()) == (days, {"version": ["2.1", None, 3]})
    assert details(three()[[2, 0]]) == (days[::-2], {"version": [3, "2.1"]})
    joined = fa.Corpus.concat([fa.Corpus.from_texts(["d"], columns={"shop": ["x"]}), three()])
    assert details(joined) == (
        [None, *days],
        {"shop": ["x", None, None, None], "version": [None, "2.1", None, 3]},
    )
    joined.save(tmp_path / "corpus.npz")
    assert details(fa.load(tmp_path / "corpus.npz")) == details(joined)
    assert details(pickle.loads(pickle.dumps(joined))) == details(joined)
    assert details(fa.Corpus.from_texts(["a"])) == (None, {})


def test_so_is_what_a_reader_found_in_the_files(tmp_path):
    found = Details(
        files=["a.csv", "b.csv"],
        ids=np.array([7, 2**63], np.uint64),
        segments={"country": ["PT", None]},
        version=Version("app_version", ["2.1", "2.2"]),
        remarks=("3 rows are hidden.",),
    )
    plain = fa.Corpus.from_texts(["a", "b"])
    read = assemble(content_of(plain), None, None, None, (1, 5), None, found)
    joined = fa.Corpus.concat([read[::-1], plain[:1], read[:1]])
    joined.save(tmp_path / "corpus.npz")
    for corpus in joined, fa.load(tmp_path / "corpus.npz"), pickle.loads(pickle.dumps(joined)):
        kept = details_of(corpus)
        assert kept.files == ["b.csv", "a.csv", None, "a.csv"]
        assert kept.ids.tolist() == [2**63, 7, 0, 7]
        assert kept.segments == {"country": [None, "PT", None, "PT"]}
        assert kept.version == ("app_version", ["2.2", "2.1", None, "2.1"])
        assert kept.remarks == found.remarks


def test_they_come_from_data_frames():
    pandas, polars = pytest.importorskip("pandas"), pytest.importorskip("polars")
    days = [date(2024, 5, 31), None, date(2024, 6, 1)]
    zoned = pandas.Series(pandas.to_datetime(days)).dt.tz_localize("Asia/Tokyo")
    for column in pandas.Series(pandas.to_datetime(days)), zoned, polars.Series(days):
        assert three(dates=column).dates.tolist() == days
    for library in pandas, polars:
        frame = library.DataFrame({"shop": ["x", None, "y"]})
        assert three(columns=frame).columns == {"shop": ["x", None, "y"]}


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"dates": DATES[:2]}, "dates"),
        ({"dates": ["soon", None, None]}, r"dates\[0\] must be a date"),
        ({"dates": ["01/02/2024", None, None]}, "day or month first"),
        ({"columns": ["a", "b", "c"]}, "columns must map names"),
        ({"columns": {"version": [1]}}, "version"),
    ],
)
def test_refusals(changes, cause):
    with pytest.raises(fa.InputError, match=cause):
        three(**changes)


def test_a_file_gives_its_dates_and_the_columns_asked_for(tmp_path):
    path = tmp_path / "a.csv"
    path.write_text("text,date,Version\nGood app,2024-05-31,2.10\nBad app,soon,\n")
    with pytest.warns(fa.FastaspectWarning, match="1 date is left out.*row 3"):
        corpus = fa.read_reviews(path, keep="version")
    assert details(corpus) == ([date(2024, 5, 31), None], {"Version": ["2.10", None]})
    assert fa.read_reviews(path, date="").dates is None
    with pytest.raises(fa.InputError, match="'soon' is not a date"):
        fa.read_reviews(path, date="date")


def test_only_long_texts_with_the_same_words_in_the_same_order_are_copies():
    shuffled = " ".join(reversed(LONG.split()))
    texts = ["Great app!", LONG, "", "Great app!", f" {LONG.upper()}\n", shuffled, LONG + " Sad."]
    prints = fingerprints(content_of(fa.Corpus.from_texts(texts)).tokens())
    assert first_copies(prints).tolist() == [0, 1, 2, 3, 1, 5, 6]
    alone = fingerprints(content_of(fa.Corpus.from_texts([LONG])).tokens())
    np.testing.assert_array_equal(alone, prints[1:2])
