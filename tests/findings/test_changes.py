"""Changes and comparisons: planted ones are found, and chance ones are not."""

import re
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

import fastaspect as fa
from fastaspect.analysis.findings.change_search import Timeline, find_changes
from fastaspect.analysis.findings.changes import Changes
from fastaspect.analysis.findings.shares import Contrast, holm
from fastaspect.analysis.table import behind
from fastaspect.corpus.access import assemble, content_of
from fastaspect.corpus.details import Details
from tests.findings.planted import FIRST_DAY, analysed, keyword_findings, keyword_texts, rows_of
from tests.report.keyword_model import KeywordModel

DAY = np.repeat(np.arange(20), 150)


def outline(table, *names):
    return [tuple(row[name] for name in names) for row in rows_of(table, kind="aspect")]


@pytest.mark.parametrize(
    ("chances", "expected"),
    [
        (np.where(DAY == 7, 0.3, 0.05), ("2024-03-08", "2024-03-08", "spike", "up")),
        (np.where(DAY // 3 == 2, 0.3, 0.05), ("2024-03-07", "2024-03-09", "spike", "up")),
        (np.where(DAY >= 12, 0.25, 0.05), ("2024-03-13", "2024-03-20", "step", "up")),
        (np.where(DAY >= 12, 0.05, 0.25), ("2024-03-13", "2024-03-20", "step", "down")),
    ],
)
def test_a_planted_change_is_found_and_dated(chances, expected):
    found = analysed(len(DAY), {"battery": chances, "screen": 0.1}, dates=FIRST_DAY + DAY)
    changes = found.changes()
    assert outline(changes, "name", "period", "until", "shape", "direction") == [
        ("battery", *expected)
    ]
    row = rows_of(changes)[0]
    assert "battery" in row["quotation"]
    assert (row["share"] > row["usual_share"]) == (row["direction"] == "up")
    if row["direction"] == "up":
        assert len(found._analysed.reviews_of(behind(changes, 0))) == row["complaints"]


def test_a_week_starts_on_monday():
    chances = {"battery": np.where((DAY >= 3) & (DAY < 10), 0.3, 0.05)}
    changes = analysed(len(DAY), chances, dates=FIRST_DAY + DAY).changes("week")
    assert outline(changes, "period", "direction") == [("2024-03-04", "up")]


def test_a_bad_version_is_found_and_versions_sort_as_numbers():
    versions = np.array(["2.10", "2.9", "2.8", "2.11"])[np.arange(1200) % 4]
    columns = {"columns": {"app_version": versions}}
    one = analysed(1200, {"screen": np.where(versions == "2.9", 0.3, 0.05)}, **columns)
    assert outline(one.changes(), "name", "period", "shape") == [("screen", "2.9", "spike")]
    since = np.where(np.isin(versions, ["2.10", "2.11"]), 0.3, 0.05)
    changes = analysed(1200, {"screen": since}, **columns).changes("app_version")
    assert outline(changes, "period", "until", "direction") == [("2.10", "2.11", "up")]


def test_a_change_in_the_mix_of_entities_is_none_in_opinion():
    is_bad = np.random.default_rng(1).random(len(DAY)) < np.where(DAY < 10, 0.1, 0.9)
    chances, dates = {"battery": np.where(is_bad, 0.4, 0.05)}, FIRST_DAY + DAY
    assert len(analysed(len(DAY), chances, dates=dates).changes()) > 0
    assert len(analysed(len(DAY), chances, dates=dates, entities=is_bad * 1).changes()) == 0


def test_a_change_in_one_entity_names_it():
    entities = np.array(["a", "b", "c"])[np.arange(len(DAY)) % 3]
    chances = {"battery": np.where((entities == "b") & (DAY >= 10), 0.4, 0.05)}
    found = analysed(len(DAY), chances, dates=FIRST_DAY + DAY, entities=entities)
    for by in None, ["entity", "day"]:
        assert outline(found.changes(by), "entity", "period") == [("b", "2024-03-11")]


@pytest.mark.parametrize("share", [0.01, 0.2])
def test_the_search_keeps_its_false_alarms(share):
    random = np.random.default_rng(0)
    sizes = random.integers(1, 60, 80)
    timeline = Timeline(np.arange(80), np.zeros(80, np.int64), sizes, True)
    alarms = [bool(find_changes(timeline, random.binomial(sizes, share), 1)) for _ in range(1500)]
    assert np.mean(alarms) <= 0.06


def test_only_the_planted_difference_differs():
    entities = np.array(["a", "b"])[np.arange(800) % 2]
    chances = {"battery": np.where(entities == "a", 0.3, 0.1), "screen": 0.2}
    rows = rows_of(analysed(800, chances, entities=entities).compare(), kind="aspect", differs=True)
    assert [(row["entity"], row["name"]) for row in rows] == [("a", "battery"), ("b", "battery")]
    assert rows[0]["lower"] < 0.3 < rows[0]["upper"]
    assert rows[0]["others_share"] == pytest.approx(rows[1]["share"])


def test_groups_are_compared_over_the_dates_that_they_share():
    entities = np.where((DAY >= 10) & (np.arange(len(DAY)) % 2 == 0), "new", "old")
    chances = {"battery": np.where(DAY >= 10, 0.3, 0.05)}
    assert rows_of(analysed(len(DAY), chances, entities=entities).compare(), differs=True)
    found = analysed(len(DAY), chances, entities=entities, dates=FIRST_DAY + DAY).compare()
    assert not rows_of(found, kind="aspect", differs=True)
    assert set(found.to_dict()["reviews"]) == {750}


@pytest.mark.parametrize(("hits", "others"), [(12, 20), (3, 0), (0, 40), (5, 25)])
def test_a_contrast_is_close_to_fishers_test(hits, others):
    found = Contrast.of(*np.array([[hits], [100], [hits + others], [600]]))
    tails = stats.hypergeom(600, hits + others, 100)
    expected = min(2 * min(tails.cdf(hits), tails.sf(hits - 1)), 1)
    assert found.p_value == pytest.approx(expected, rel=0.25)


def test_holm():
    assert holm(np.array([0.04, 0.01, 0.03])) == pytest.approx([0.06, 0.03, 0.06])


def test_refusals_list_what_by_can_be():
    found = analysed(4, {}, columns={"colour": list("abab")})
    with pytest.raises(fa.InputError, match=r"needs two groups.*by can be 'colour'"):
        found.compare()
    with pytest.raises(fa.InputError, match=r"need dates.*by can be 'colour'"):
        found.changes()


def test_a_fall_in_the_rating_is_found_though_no_text_shows_it():
    stars = np.where(np.random.default_rng(0).random(3000) < np.where(DAY < 12, 0.2, 0.6), 4, 5)
    texts = keyword_texts(3000, bad_room=0.1)
    [row] = rows_of(keyword_findings(texts, stars, dates=FIRST_DAY + DAY).changes())
    assert (row["kind"], row["period"], row["direction"]) == ("rating", "2024-03-13", "down")
    assert (row["mean"], row["usual_mean"]) == pytest.approx((4.4, 4.8), abs=0.05)
    assert row["reviews"] == 1200


def test_complaints_with_no_aspect_are_followed_with_all_the_others():
    is_rude = np.random.default_rng(0).random(600) < np.where(DAY[::5] < 10, 0.05, 0.4)
    texts = [
        f"Order {row}." + " The courier was horrible." * rude
        for row, rude in enumerate(is_rude.tolist())
    ]
    found = fa.analyse(fa.Corpus.from_texts(texts, dates=FIRST_DAY + DAY[::5]), seeds=["battery"])
    assert [row["direction"] for row in rows_of(found.changes(), kind="all")] == ["up"]


def test_an_all_clear_names_a_change_that_is_then_found_four_times_in_five():
    day = np.arange(1200) // 10
    found = keyword_findings(keyword_texts(1200, bad_room=0.1), dates=FIRST_DAY + day)
    [remark] = found.changes().remarks
    assert remark.startswith("No change is more than chance in complaints on 1 aspect")
    assert "rating" not in remark
    usual, least = map(float, re.search(r"on room from ([\d.]+)% to ([\d.]+)%", remark).groups())
    changes, random = Changes.by(found._analysed, []), np.random.default_rng(0)
    tests = changes.plan(changes.follower(-1))[1]["aspect"]
    timeline = Timeline(np.arange(120), np.zeros(120, np.int64), np.full(120, 10), True)
    shares = np.repeat([usual, least], 60) / 100
    seen = [bool(find_changes(timeline, random.binomial(10, shares), tests)) for _ in range(200)]
    assert 0.72 < np.mean(seen) < 0.93


@pytest.mark.parametrize(
    ("days", "start"), [([0] * 50, "No change could"), ([0, 1] * 2, "Too little")]
)
def test_with_nothing_to_follow_there_is_no_all_clear(days, start):
    found = keyword_findings(
        keyword_texts(len(days), bad_room=0.5), dates=FIRST_DAY + np.array(days)
    )
    assert found.changes().remarks[0].startswith(start)


def test_shuffled_reviews_seldom_raise_a_finding():
    random = np.random.default_rng(0)
    texts = keyword_texts(600, bad_room=0.2, bad_food=0.05)
    stars = [random.integers(1, 4) if "bad" in text else 5 for text in texts]
    analysed, alarms = keyword_findings(texts, stars)._analysed, 0
    themes, content = analysed.themes, content_of(analysed.corpus)
    for _ in range(150):
        details = Details(FIRST_DAY + random.integers(60, size=600))
        corpus = assemble(content, stars, None, None, (1, 5), None, details)
        alarms += bool(Changes.by(replace(analysed, corpus=corpus, known_themes=themes), []).found)
    assert alarms / 150 <= 0.05


def changes_with_rises(**rises):
    """Each aspect has complaints in a tenth of 1,200 reviews, and so many more on days 50 to 69."""
    row = np.arange(1200)
    shares = 0.1 + np.outer(list(rises.values()), (row >= 500) & (row < 700))
    # Multiples of the golden ratio spread the complaints evenly, so that no chance blurs a rise.
    kinds = np.sum(row * 0.618034 % 1 >= np.cumsum(shares, axis=0), axis=0)
    said = np.array([*(f"A bad {name}." for name in rises), ""])[kinds]
    texts = [f"Visit {number}. {text}" for number, text in enumerate(said)]
    corpus = fa.Corpus.from_texts(texts, dates=FIRST_DAY + row // 10)
    model = KeywordModel({name: [name] for name in rises}).fit(corpus)
    analysed = fa.analyse(corpus, model=model)._analysed
    # Themes are the general model's, and not planted.
    no_themes = replace(analysed.themes, themes=[])
    return rows_of(fa.Findings(replace(analysed, known_themes=no_themes)).changes())


def test_a_rise_in_all_complaints_is_told_by_the_aspect_that_carries_it():
    others = dict.fromkeys(["food", "pool", "bed", "view"], 0.0)
    assert not changes_with_rises(room=0.09, **others)
    carrier, whole = changes_with_rises(room=0.09, **dict.fromkeys(others, 0.035))
    assert (carrier["name"], whole["kind"]) == ("room", "all")
    assert all(carrier[name] == whole[name] for name in ("event", "period", "until"))
    assert (carrier["share"], carrier["usual_share"]) == pytest.approx((0.19, 0.1), abs=0.02)
    assert whole["p_value"] <= carrier["p_value"] < 0.05
    assert "room" in carrier["quotation"]


def test_a_rise_that_all_aspects_share_names_none():
    rows = changes_with_rises(**dict.fromkeys(["room", "food", "pool", "bed", "view"], 0.08))
    assert [row["kind"] for row in rows] == ["all"]
