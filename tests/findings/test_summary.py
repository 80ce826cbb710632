"""`analyse`, its opinions and its summary."""

import pickle
from unittest.mock import patch

import numpy as np
import pytest
from scipy import stats

import fastaspect as fa
from fastaspect.analysis.direction import turned_round
from fastaspect.analysis.findings.shares import interval
from fastaspect.analysis.table import behind
from fastaspect.models.general import rater
from tests.findings.planted import SEEDS, analysed, rows_of
from tests.support import fitted, sample

TABLES = "opinions", "summary", "themes", "changes", "compare"
LONG = "The battery is terrible, and it has been terrible since the very first day."


@pytest.mark.parametrize("method", ["general", "clause", "rabi", "laram"])
def test_opinions_hold_all_the_evidence_of_a_model(method):
    model, corpus = fitted(method), sample()
    found = fa.analyse(corpus, model=model)
    rows = rows_of(found.opinions())
    assert all(corpus.texts[r["review"]][r["start"] : r["end"]] == r["text"] for r in rows)
    assert sorted((r["review"], r["aspect"], r["text"]) for r in rows if r["aspect"]) == sorted(
        (row, each.aspect, each.text)
        for row, own in enumerate(model.explain(corpus))
        for each in own
    )
    signs = {"praise": 1, "complaint": -1}
    assert all(0 < r["score"] * signs[r["sentiment"]] <= 1 for r in rows if r["sentiment"] in signs)
    ratings = model.rate_entities(corpus)
    for row in rows_of(found.summary("entity")):
        cell = ratings.entities.index(row["entity"]), ratings.aspects.index(row["aspect"])
        assert not row["mentions"] or row["rating"] == pytest.approx(ratings.ratings[cell], 1e-4)


@pytest.mark.parametrize("is_reversed", [False, True])
def test_the_corpus_is_read_once_for_every_table(is_reversed):
    corpus = turned_round(sample()) if is_reversed else sample()
    with patch.object(rater, "read_opinions", side_effect=rater.read_opinions) as read:
        found = fa.analyse(corpus, seeds="hotels")
        for name in TABLES:
            getattr(found, name)()
    assert found._analysed.is_reversed == is_reversed
    assert [len(call.args[1].offsets) - 1 for call in read.call_args_list] == [len(corpus)]
    expected = fa.analyse(sample(), seeds="hotels").summary().to_dict()["rating"]
    assert found.summary().to_dict()["rating"] == pytest.approx(expected)


def test_results_do_not_depend_on_threads_and_tables_convert():
    pytest.importorskip("pandas"), pytest.importorskip("polars")
    one, two = (fa.analyse(sample(), seeds="hotels", n_jobs=n) for n in (1, 2))
    for name in TABLES:
        table = pickle.loads(pickle.dumps(getattr(one, name)()))
        assert table.to_pandas().equals(getattr(two, name)().to_pandas())
        assert table.to_polars().shape == (len(table), len(table.to_dict()))


def test_reviews_are_counted_once_and_only_if_they_can_be_read():
    texts = ["Awful battery. Awful battery. Awful battery.", LONG, LONG.upper(), "", "Nice screen."]
    texts += ["Nice screen."] * 5 + ["Die Tastatur ist wirklich sehr schlecht und viel zu laut."]
    found = fa.analyse(fa.Corpus.from_texts(texts, language="en"), seeds=SEEDS)
    assert (found.reviews, found.repeated, found.unreadable) == (8, 1, 2)
    battery, screen, keyboard = rows_of(found.summary())
    assert (battery["complaints"], battery["complaint_share"], screen["praise"]) == (2, 0.25, 6)
    assert np.isnan(battery["stars_lost"])
    assert np.isnan(keyboard["rating"])
    assert {row["review"] for row in rows_of(found.opinions(), repeated=True)} == {2}


def test_a_complaint_needs_no_aspect():
    found = fa.analyse(fa.Corpus.from_texts(["The courier was very rude."]), seeds=SEEDS)
    [row] = rows_of(found.opinions())
    assert (row["aspect"], row["sentiment"]) == (None, "complaint")


def test_stars_lost_ranks_by_cost_and_not_by_count():
    chances = {"battery": 0.4, "screen": 0.1, "keyboard": 0.2}
    costs = {"battery": 0.2, "screen": 2.0, "keyboard": 0.0}
    rows = rows_of(analysed(1500, chances, costs=costs).summary())
    assert [row["aspect"] for row in rows] == ["screen", "battery", "keyboard"]
    assert [row["stars_lost"] for row in rows] == pytest.approx([0.2, 0.08, 0], abs=0.03)
    assert rows_of(analysed(300, chances).summary())[0]["aspect"] == "battery"


@pytest.mark.parametrize(("hits", "count"), [(0, 5), (3, 40), (7, 7)])
def test_the_interval_is_wilsons(hits, count):
    expected = stats.binomtest(hits, count).proportion_ci(0.9, "wilson")
    assert interval(np.array(hits), np.array(count)) == pytest.approx(tuple(expected))


def test_groups_cross_and_a_column_wins_over_a_period():
    corpus = fa.Corpus.from_texts(
        ["Awful battery.", "Great battery.", "Awful battery."],
        entities=["b", "a", "b"],
        dates=["2024-06-03", None, "2024-06-02"],
        columns={"day": ["Mon", "Tue", "Sun"]},
    )
    found = fa.analyse(corpus, seeds=["battery"])
    summary = found.summary(["entity", "week"])
    assert [(r["entity"], r["week"], r["complaints"]) for r in rows_of(summary)] == [
        ("b", "2024-W22", 1), ("b", "2024-W23", 1), ("a", None, 0),
    ]  # fmt: skip
    assert found._analysed.reviews_of(behind(summary, 0)).tolist() == [2]
    assert found.summary("day").to_dict()["day"].tolist() == ["Mon", "Tue", "Sun"]
    with pytest.raises(fa.InputError, match="no column 'shop': by can be 'entity', 'day', 'week'"):
        found.summary("shop")


@pytest.mark.filterwarnings("ignore::fastaspect.FastaspectWarning")
@pytest.mark.parametrize("texts", [[], [""], ["?!", "12"], ["Bad.", "Bad.", "Bad."]])
def test_next_to_no_text_gives_empty_tables(texts):
    corpus = fa.Corpus.from_texts(texts, dates=["2024-01-01"] * len(texts))
    found = fa.analyse(corpus, seeds=SEEDS)
    assert (len(found.themes()), len(found.changes()), len(found.summary())) == (0, 0, 3)
    assert not any(found.opinions().to_dict()["theme"])


def test_refusals():
    with pytest.raises(fa.InputError, match="keep_text=True"):
        fa.analyse(fa.Corpus.from_texts(["Good."], keep_text=False), seeds=SEEDS)
    with pytest.raises(fa.InputError, match="seeds or a model"):
        fa.analyse(sample(), seeds=SEEDS, model=fitted("clause"))
    with pytest.raises(fa.InputError, match="by must be a name"):
        fa.analyse(sample(), seeds=SEEDS).summary(3)
