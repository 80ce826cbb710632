"""A change in who writes is told as that, and a change in opinion is not adjusted away."""

import numpy as np
import pytest

from fastaspect.corpus.details import Version
from tests.findings.planted import FIRST_DAY, keyword_findings, keyword_texts, rows_of

COUNT = 1600
DAY = np.arange(COUNT) // 20
LATE, DATES = DAY >= 40, FIRST_DAY + DAY
IS_NEW = np.random.default_rng(1).random(COUNT) < np.where(LATE, 0.8, 0.1)
VARIANTS = np.where(IS_NEW, "in/new", "in/old").tolist()
FILLER = " We came by train and left on Sunday."


def told(table):
    return [(row["name"], row["direction"]) for row in rows_of(table) if row["kind"] != "theme"]


@pytest.mark.parametrize(
    ("name", "given"),
    [
        ("file", {"details": {"files": VARIANTS}}),
        ("variant", {"details": {"segments": {"variant": VARIANTS}}}),
        ("variant", {"columns": {"variant": VARIANTS}}),
    ],
)
def test_a_mix_is_told_once_and_a_real_rise_beside_it_stands(name, given):
    chances = {"bad_room": np.where(IS_NEW, 0.5, 0.05), "bad_food": np.where(DAY == 9, 0.9, 0.05)}
    texts = keyword_texts(COUNT, **chances)
    changes = keyword_findings(texts, dates=DATES, **given).changes()
    [mix] = rows_of(changes, kind="mix")
    assert (mix["name"], mix["share"]) == (name, pytest.approx(0.8, abs=0.05))
    assert ("“new”" if name == "file" else "“in/new”") in mix["note"]
    assert [row["name"] for row in rows_of(changes, kind="aspect")] == ["food"]


@pytest.mark.parametrize(
    "details",
    [
        {"files": np.where(LATE, "june.csv", "may.csv").tolist()},
        {"segments": {"month": DATES.astype("datetime64[M]").astype(str).tolist()}},
        {"version": Version("build", np.where(IS_NEW, "2.0", "1.0").tolist())},
        {"segments": {"would_recommend": VARIANTS}},
        {"segments": {"feedback": np.where(IS_NEW, 0, 1).tolist()}},
    ],
    ids=[
        "a file a month",
        "the month",
        "a version",
        "a verdict by name",
        "a verdict by its values",
    ],
)
def test_what_is_the_time_a_cause_or_the_verdict_explains_nothing(details):
    texts = keyword_texts(COUNT, bad_room=np.where(IS_NEW, 0.9, 0.02))
    stars = [1 if "bad" in text else 5 for text in texts]
    changes = keyword_findings(texts, stars, details=details, dates=DATES).changes()
    assert told(changes) == [("room", "up"), ("complaints", "up"), ("overall rating", "down")]
    # The themes are the general model's, and not planted.
    assert {row["event"] for row in rows_of(changes) if row["kind"] != "theme"} == {1}


def test_a_difference_that_lies_in_a_column_is_told_as_that():
    chances = {"bad_room": np.where(IS_NEW, 0.5, 0.05), "bad_food": np.where(LATE, 0.4, 0.05)}
    texts = keyword_texts(COUNT, **chances)
    table = keyword_findings(texts, entities=LATE * 1, columns={"variant": VARIANTS}).compare()
    found = {r["name"]: (r["differs"], r["explained_by"]) for r in rows_of(table, kind="aspect")}
    assert found == {"room": (False, "variant"), "food": (True, None)}
    assert len(table.remarks) == 1


def test_a_mix_of_languages_is_told_as_that():
    german = np.where(
        IS_NEW, " Wir sind mit dem Zug gekommen und haben dort sehr lange gewartet.", ""
    )
    texts = keyword_texts(COUNT, bad_room=np.where(IS_NEW, 0.5, 0.05))
    texts = [own + (rest or FILLER) for own, rest in zip(texts, german, strict=True)]
    changes = keyword_findings(texts, dates=DATES, language="auto").changes()
    assert told(changes) == [("language", "up")]


def long_reviews():
    random, sentences = (
        np.random.default_rng(0),
        [" A bad room.", " Some bad food.", " Some good food."],
    )
    parts = random.choice([*sentences, FILLER], (COUNT, 12), p=[0.05] * 3 + [0.85])
    return [[f"Visit {row}.", *own] for row, own in enumerate(parts)]


def test_reviews_that_only_became_shorter_give_one_finding():
    texts = [
        "".join(own[:4] if late else own) for own, late in zip(long_reviews(), LATE, strict=True)
    ]
    assert told(keyword_findings(texts, dates=DATES).changes()) == [("review length", "down")]
    table = keyword_findings(texts, entities=LATE * 1).compare()
    assert not rows_of(table, differs=True)
    assert "reviews are shorter" in " ".join(table.remarks)


def test_a_real_fall_stands_though_reviews_became_shorter():
    texts = [
        "".join(own[:6] if late else own) for own, late in zip(long_reviews(), LATE, strict=True)
    ]
    texts = [
        t.replace("bad room", "a room") if late else t for t, late in zip(texts, LATE, strict=True)
    ]
    changes = keyword_findings(texts, dates=DATES).changes()
    assert [row["name"] for row in rows_of(changes, kind="aspect")] == ["room"]


def test_a_real_rise_stands_though_complaints_make_reviews_longer():
    texts = keyword_texts(COUNT, bad_room=np.where(LATE, 0.5, 0.1))
    texts = [text.replace(" A bad", FILLER * 6 + " A bad") for text in texts]
    assert told(keyword_findings(texts, dates=DATES).changes()) == [
        ("room", "up"),
        ("complaints", "up"),
    ]
