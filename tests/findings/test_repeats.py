"""What counts as the same review again, and what only looks like it."""

from dataclasses import replace

import numpy as np
import pytest

import fastaspect as fa
from fastaspect.analysis.repeats.outline import Outline
from fastaspect.analysis.repeats.screening import Screening
from fastaspect.corpus.access import assemble, content_of, details_of
from tests.findings.planted import FIRST_DAY

LONG = "The manager shouted at my mother, and then he kept our deposit."
SHORT = [f"{a} {b}" for a in ("Good", "Bad", "Nice", "Slow") for b in ("app", "food", "staff")]
NAMES = [f"{a}{b}" for a in ("ann", "bel", "car", "dor", "eli", "fio") for b in ("a", "ie", "ina")]


def screened(texts, days=None, details=None, **columns):
    dates = None if days is None else FIRST_DAY + np.array(days)
    corpus = fa.Corpus.from_texts(list(texts), dates=dates, **columns)
    parts = content_of(corpus), corpus.overall, corpus.entities, None, corpus.scale, None
    return Screening.of(Outline.of(assemble(*parts, replace(details_of(corpus), **details or {}))))


def kept(*arguments, **options):
    return np.flatnonzero(~screened(*arguments, **options).repeated).tolist()


def phrases(count, seed=0):
    return np.random.default_rng(seed).choice(SHORT, count).tolist()


def test_a_long_text_counts_once_for_each_entity_at_its_earliest():
    assert kept([LONG] * 4, [3, 1, 2, 0], entities=list("aabb")) == [1, 3]


@pytest.mark.parametrize(
    ("texts", "columns"),
    [
        pytest.param(phrases(2000), {}, id="short phrases"),
        pytest.param(phrases(2000), {"days": np.arange(2000) // 20}, id="dated short phrases"),
        pytest.param(SHORT * 30, {}, id="short answers in turn"),
        pytest.param(sorted(phrases(300)), {}, id="sorted phrases"),
        pytest.param([LONG] * 60, {"days": np.arange(60) % 20}, id="over many days"),
        pytest.param([LONG] * 30, {"overall": [1, 2, 3] * 10}, id="with many ratings"),
        pytest.param([LONG] * 30 + ["Fine"] * 12, {}, id="a form with no dates"),
    ],
)
def test_what_many_people_write_all_counts(texts, columns):
    assert len(kept(texts, **columns)) == len(texts)


def test_an_id_counts_once_in_its_latest_form_unless_ids_start_again():
    ids = np.array([*range(1, 20), 1, 2, 0, 0], np.uint64)
    texts = [f"Review {number}" for number in ids]
    texts[19] = "Edited"
    assert kept(texts, [0] * 19 + [5, 0, 0, 0], {"ids": ids}) == [*range(1, 20), 21, 22]
    restarting = np.array([1, 2, 3, 1, 2, 3], np.uint64)
    assert kept(list("abcdec"), details={"ids": restarting}) == [0, 1, 2, 3, 4]


@pytest.mark.parametrize("names", ["aab", "acb"])
def test_a_file_given_again_counts_once_under_any_name(names):
    files, rows = np.repeat(list(names), 3).tolist(), np.tile([2, 3, 4], 3)
    texts = ["Good", "Good", "Bad"] * 2 + ["Good", "Bad", "Bad"]
    assert kept(texts, details={"files": files, "rows": rows}) == [0, 1, 2, 6, 7, 8]


@pytest.mark.parametrize("dated", [False, True])
def test_a_block_of_short_rows_counts_once(dated):
    rows = np.r_[0:300, 220:400]
    found = kept(np.array(phrases(400))[rows], rows // 4 if dated else None)
    assert rows[found].tolist() == list(range(400))


def test_a_product_whose_rows_all_come_twice_is_halved_in_any_order():
    texts = phrases(150) + [f"Stay {number}" for number in range(150)]
    rows = np.random.default_rng(0).permutation(np.r_[0:300, 0:300:2])
    found = kept(np.array(texts)[rows], entities=rows % 2)
    assert sorted(np.array(texts)[rows][found]) == sorted(texts)


def with_background(copies, days):
    return screened(phrases(300) + copies, np.r_[np.arange(300) // 3, days])


@pytest.mark.parametrize(
    "copies",
    [
        ["Total scam, they took my money"] * 54,
        [f"{LONG} #{number}{'!' * (number % 3)}" for number in range(54)],
        [f"{LONG} Signed, {name}" for name in NAMES] * 3,
        [LONG.replace("mother", name) for name in NAMES] * 3,
    ],
    ids=["short", "numbered", "signed", "one word changed"],
)
@pytest.mark.parametrize("span", [1, 5])
def test_a_burst_counts_once(copies, span):
    copies = np.random.default_rng(0).permutation(copies).tolist()
    found = with_background(copies, 40 + np.arange(54) % span)
    [burst] = found.bursts
    assert sorted(burst.reviews) == list(range(300, 354))
    assert np.sum(~found.repeated) == 301


@pytest.mark.parametrize(
    "words", ["app not working", "I can't log in to the app", "App not working since the update"]
)
def test_an_outage_counts_in_full(words):
    found = with_background([words] * 150, np.full(150, 40))
    assert (found.bursts, found.repeated.any()) == ([], False)


def test_a_busy_day_of_a_stock_answer_is_no_burst():
    found = with_background([LONG] * 200, np.r_[np.arange(100), np.full(100, 40)])
    assert (found.bursts, found.repeated.any()) == ([], False)
