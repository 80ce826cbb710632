"""What the report holds, read from its data without a browser."""

import datetime

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fastaspect as fa
from fastaspect.models.baselines import Overall
from fastaspect.report import write_report
from fastaspect.report.quotations import _excerpt
from tests.report.keyword_model import INN_PERIODS, data_of, inns, written


def test_the_table_and_its_standings(tmp_path):
    data = data_of(written(tmp_path, inns()))
    assert data["names"] == ["Ash", "Birch", "Cédar"]
    assert data["overall"] == [4.5, 2, 3]
    assert data["ratings"] == [[5, 1], [1, 5], [3, 3]]
    assert data["lower"][0] == [4.5, 1]
    assert data["mentions"] == [[2, 1], [1, 1], [2, 0]]
    assert data["levels"] == [[2, -2], [-2, 2], [0, 0]]
    assert data["featured"] == [[[0], [1]], [[1], [0]], [[0], []]]
    assert data["trends"] is None


def test_one_entity_is_compared_with_its_own_average(tmp_path):
    data = data_of(written(tmp_path, inns(entities=None)[:2]))
    assert data["names"] == ["All reviews"]
    assert (data["averages"], data["levels"]) == ([3, 3], [[2, -2]])


def test_names_that_are_missing_numbers_or_long(tmp_path):
    names = [None, 7, "", "a" * 500 + "1", "a" * 500 + "2"]
    shown = data_of(written(tmp_path, inns(entities=names)))["names"]
    assert shown[:3] == ["(no name)", "7", "(no name)"]
    assert [(len(name), name[-1]) for name in shown[3:]] == [(120, "1"), (120, "2")]


def test_trends_follow_the_order_of_the_periods(tmp_path):
    trends = data_of(written(tmp_path, inns(), periods=INN_PERIODS))["trends"]
    assert trends["steps"] == [["2024-Q4"] * 2, ["2025-Q1"] * 2]
    assert trends["entities"][0] == [[0, 1, 5, None], [1, 1, 5, 1]]
    assert (trends["entities"][1], trends["undated"]) == ([], 1)
    assert trends["all"] == [[0, 2, 5, None], [1, 2, 3, 1]]


@pytest.mark.parametrize(
    ("periods", "ends"),
    [
        (np.array([2025, 2024, np.nan, 2024, 2025]), ["2024", "2025"]),
        ([10, 9, None, 9, 10], ["9", "10"]),
        (["b", "a", "", "a", "b"], ["a", "b"]),
        ([datetime.date(2024, 1, 1)] * 5, ["2024-01-01"]),
    ],
)
def test_kinds_of_period(tmp_path, periods, ends):
    assert data_of(written(tmp_path, inns(), periods=periods))["periods"] == ends


def test_too_many_periods_are_joined_and_no_review_is_lost(tmp_path):
    corpus = fa.Corpus.from_texts(["good room"] * 200)
    trends = data_of(written(tmp_path, corpus, periods=range(200)))["trends"]
    assert (trends["stride"], trends["steps"][-1]) == (4, ["196", "199"])
    assert sum(point[1] for point in trends["entities"][0]) == 200


def test_bias_uses_the_reviewers_ratings_where_there_are_any(tmp_path):
    corpus = inns(aspect_ratings={"room": [5, 5, 3, 4, None]})
    bias = data_of(written(tmp_path, corpus))["bias"]
    assert (bias["byEntity"], bias["estimated"]) == (True, [False, True])
    assert (bias["overall"], bias["aspects"]) == ([2, 3, 4.5], [[3, 4, 5], [5, 3, 1]])
    assert bias["gaps"][0] == pytest.approx(-fa.rating_bias(corpus, "entities")["room"], abs=1e-3)


def test_bias_of_one_entity_lines_up_its_reviews_on_the_aspect_scale(tmp_path):
    corpus = inns(entities=None, overall=[10, 10, 1, None, 1], scale=(1, 10), aspect_scale=(1, 5))
    bias = data_of(written(tmp_path, corpus))["bias"]
    assert (bias["byEntity"], bias["overall"], bias["aspects"][0]) == (False, [1, 5], [1, 5])


def test_a_quotation_keeps_its_place_after_emoji_and_surrogates(tmp_path):
    corpus = fa.Corpus.from_texts(["😀😀 房间 \ud83d good room 🎉"], overall=[4])
    quotations = data_of(written(tmp_path, corpus, periods=["May"]))["quotations"]
    assert quotations == [[[0, 0, 4, "May", "😀😀 房间 \ufffd ", "good room", " 🎉", 0]]]


@given(st.text("ab 好😀", min_size=1, max_size=80), st.data())
def test_an_excerpt_is_the_text_around_its_span_and_owns_up_to_cuts(text, data):
    start = data.draw(st.integers(0, len(text) - 1))
    end, length = data.draw(st.integers(start + 1, len(text))), data.draw(st.integers(1, 90))
    before, quoted, after, cuts = _excerpt(text, (start, end), length)
    assert quoted == text[start:end][:length]
    assert text[:start].endswith(before)
    assert text[start:].startswith(quoted + after)
    assert len(before + quoted + after) <= length
    assert cuts == (before != text[:start]) + 2 * (quoted + after != text[start:])


@pytest.mark.parametrize(("aspects", "filler"), [(7, "plain words "), (30, "<房间😀> ")])
def test_two_thousand_entities_stay_under_ten_megabytes(tmp_path, aspects, filler):
    names = [f"part{number}" for number in range(aspects)]
    long = f"{filler * 60}good part0{filler * 20}bad part1 bad part2 good part3{filler * 60}"
    short = " ".join(f"good {name}" for name in names)
    texts = [text for _ in range(2000) for text in (long, short, short, short)]
    rows = np.arange(len(texts))
    corpus = fa.Corpus.from_texts(texts, rows % 5 + 1, rows // 4)
    path = written(tmp_path, corpus, names, periods=rows % 24)
    assert 8e6 < path.stat().st_size < 1e7
    quotations = data_of(path)["quotations"]
    assert min(map(len, quotations)) >= 4
    assert all(row[5][-5:] == f"part{row[0]}"[-5:] for rows in quotations for row in rows)


def test_a_corpus_without_its_texts_has_no_quotations(tmp_path):
    corpus = inns(keep_text=False)
    data = data_of(written(tmp_path, corpus, model=Overall({"room": []}).fit(corpus)))
    assert (data["quotations"], data["mentions"], data["lower"]) == ([[], [], []], None, None)


@pytest.mark.parametrize(
    ("periods", "message"),
    [(["May"], "1 values for 5 reviews"), (["May", 1, 2, 3, 4], "one kind"), ("May", "one column")],
)
def test_bad_periods_leave_the_old_report(tmp_path, periods, message):
    before = written(tmp_path, inns()).read_bytes()
    with pytest.raises(fa.InputError, match=message):
        written(tmp_path, inns(), periods=periods)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [before]


def test_refusals(tmp_path):
    model, path = Overall({"room": []}), tmp_path / "report.html"
    with pytest.raises(fa.NotFittedError):
        write_report(model, inns(), path)
    with pytest.raises(fa.InputError, match="no reviews"):
        write_report(model.fit(inns()), inns()[:0], path)
    with pytest.raises(fa.InputError, match="must be a fitted model"):
        write_report(inns(), model, path)
    assert not list(tmp_path.iterdir())
