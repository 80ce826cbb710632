"""What the report holds, read from its data without a browser."""

import datetime

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fastaspect as fa
from fastaspect._utils import arrays
from fastaspect.analysis import analysed
from fastaspect.analysis.findings import summary
from fastaspect.analysis.findings.breakdown import _is_main
from fastaspect.analysis.findings.trend import Times
from fastaspect.corpus.access import content_of
from fastaspect.models.base.opinions import Opinions
from fastaspect.models.baselines import Overall
from fastaspect.models.general.encoder import Encoder
from fastaspect.report import contents, write_report
from fastaspect.report.quotations import _excerpt
from fastaspect.report.wording import span_name
from fastaspect.text import flat
from tests.report.keyword_model import (
    corpus_of,
    data_of,
    days,
    inns,
    many_languages,
    reviews,
    sentences,
    written,
)
from tests.support import SAMPLE


def test_what_costs_most_comes_first_and_with_no_stars_what_is_commonest(tmp_path):
    texts = {"Ash": reviews(200, bad_room=40, bad_food=61)}
    first, second = sentences(data_of(written(tmp_path, corpus_of(texts)))["all"], "fix")[:2]
    assert first.startswith("40 reviews (20%) complain about room, which takes about 0.3")
    assert second.startswith("61 reviews (30%) complain about food")
    unrated = data_of(written(tmp_path, corpus_of(texts, stars=False)))["all"]
    assert sentences(unrated, "fix")[0] == "61 reviews (30%) complain about food."
    assert "level" not in unrated


def test_a_lead_within_noise_is_owned_up_to(tmp_path):
    corpus = corpus_of({"Ash": reviews(200, bad_room=41, bad_food=43)}, stars=False)
    assert data_of(written(tmp_path, corpus))["all"]["level"]


def test_a_good_entity_is_not_padded_with_complaints(tmp_path):
    corpus = corpus_of({"Ash": reviews(200, good_room=150, bad_room=5, bad_food=2)})
    profile = data_of(written(tmp_path, corpus))["all"]
    assert not [
        said for said in sentences(profile, "fix") if "about room" in said or "about food" in said
    ]
    assert (
        sentences(profile, "love")[0] == "150 reviews (75%) praise room, and 5 complain about it."
    )


def test_entities_that_differ_by_chance_give_no_finding(tmp_path):
    rng = np.random.default_rng(0)
    texts = reviews(900, good_room=400, bad_room=211, bad_food=173)
    dates = rng.permutation(days("2024-01-01", 300, 900))
    corpus = fa.Corpus.from_texts(texts, entities=rng.integers(0, 6, 900), dates=dates)
    data = data_of(written(tmp_path, corpus))
    kinds = {kind for profile in [data["all"], *data["profiles"]] for kind in profile["findings"]}
    assert kinds == {"fix", "love"}
    assert not np.any(data["complaintLevels"])


def test_the_table_and_its_standings(tmp_path):
    data = data_of(written(tmp_path, inns()))
    assert data["names"] == ["Ash", "Birch", "Cédar"]
    assert data["ratings"] == [[5, 1], [1, 5], [5, None]]
    assert (data["averages"], data["thin"]) == ([3, 3], [0, 0, 1])
    assert data["levels"] == data["complaintLevels"] == [[2, -2], [-2, 2], [0, 0]]
    worse = "Birch: 50% of 60 reviews complain about room, against 0% elsewhere."
    assert worse in sentences(data["all"], "worse")


def test_the_model_reads_the_corpus_once_and_its_blocks_make_no_difference(tmp_path, monkeypatch):
    corpus, model = fa.read_reviews(SAMPLE), fa.GeneralRater(["room", "staff"])
    whole, blocks = data_of(written(tmp_path, corpus, model=model)), []
    read, codes = Encoder.map_logits, content_of(corpus).tokens().codes

    def counting(encoder, use, aspects, tokens):
        if aspects is model._fitted.state.aspects:
            blocks.append(len(tokens.codes))
        return read(encoder, use, aspects, tokens)

    monkeypatch.setattr(Encoder, "map_logits", counting)
    monkeypatch.setattr(analysed, "_BLOCK", 50)
    monkeypatch.setattr(arrays, "_BLOCK", 50)
    monkeypatch.setattr(summary, "_BLOCK_CELLS", 50)
    monkeypatch.setattr(flat, "_BLOCK_TOKENS", len(codes) // 3)
    assert data_of(written(tmp_path, corpus, model=model)) == whole
    assert (len(blocks) > 2, sum(blocks)) == (True, len(codes))


def test_a_clause_is_featured_only_under_its_likeliest_aspect():
    first, weights = (
        np.array([0, 4, 4, 4, 9, 9, 12]),
        np.array([0.5, 0.6, 0.7, 0.99, 0.9, 0.91, 0.6]),
    )
    found = Opinions(None, first, None, None, None, None, weights)
    assert _is_main(found).tolist() == [True, False, False, True, True, True, True]


@pytest.mark.filterwarnings("ignore::fastaspect.FastaspectWarning")
def test_each_review_is_read_in_its_language_or_set_aside(tmp_path):
    data = data_of(written(tmp_path, many_languages(), model=fa.GeneralRater(["room"])))
    coverage = data["coverage"]
    assert (coverage["unreadable"], coverage["empty"], coverage["set_aside"]) == (
        13,
        1,
        [["Finnish", 12]],
    )
    assert coverage["read_in"] == [["French", 5], ["Chinese", 4], ["English", 3]]
    assert sentences(data["all"], "fix")[0].startswith("12 reviews (100%) ")
    store = data_of(tmp_path / "report.html", "store")
    held = zip(store["languages"], store["read"], store["texts"], strict=True)
    assert {code for code, is_read, text in held if is_read or text} == {"en", "fr", "zh"}


@pytest.mark.filterwarnings("ignore::fastaspect.FastaspectWarning")
def test_repeated_and_unreadable_reviews_are_counted(tmp_path):
    long = "The room was dirty and the staff were rude to us on every single day of our long stay."
    corpus = fa.Corpus.from_texts([long, long, long, "", "Lovely room."])
    data = data_of(written(tmp_path, corpus, model=fa.GeneralRater(["room"])))
    assert (data["coverage"]["repeated"], data["coverage"]["unreadable"]) == (2, 1)
    assert (data["given"][-1], data["reviews"][-1]) == (5, 2)


def test_names_that_are_missing_numbers_long_or_alike(tmp_path):
    names = [None, 7, "", "7", "a" * 500 + "1", "a" * 500 + "2"]
    shown = data_of(written(tmp_path, fa.Corpus.from_texts(["good room"] * 6, entities=names)))[
        "names"
    ]
    assert shown[:4] == ["(no name)", "7", "(no name) (2)", "7 (2)"]
    assert [(len(name), name[-1]) for name in shown[4:]] == [(120, "1"), (120, "2")]


def test_past_the_limit_the_smallest_entities_become_one(tmp_path, monkeypatch):
    monkeypatch.setattr(contents, "_MOST_ENTITIES", 3)
    corpus = fa.Corpus.from_texts(["good room"] * 7, entities=list("abbccde"))
    data = data_of(written(tmp_path, corpus))
    assert data["names"] == ["(3 others together)", "b", "c"]
    assert data["reviews"] == [3, 2, 2, 7]


def test_a_change_is_found_along_given_periods_and_along_versions(tmp_path):
    texts = {"Ash": reviews(200, bad_room=10) + reviews(100, bad_room=50)}
    labels = ["2.9"] * 100 + ["2.10"] * 100 + ["3.0"] * 100
    by_version = written(tmp_path, corpus_of(texts, columns={"app version": labels}))
    assert (
        "rose to 50% of 100 reviews in version 3.0"
        in sentences(data_of(by_version)["all"], "change")[0]
    )
    profile = data_of(written(tmp_path, corpus_of(texts), periods=np.repeat([9, 10, 11], 100)))[
        "all"
    ]
    assert profile["trend"]["labels"] == ["9", "10", "11"]
    assert " 11, " in sentences(profile, "change")[0]


def test_a_change_in_one_of_many_entities_is_found(tmp_path):
    texts = {name: reviews(120, bad_room=12) for name in range(14)}
    texts[3] = reviews(60, bad_room=3) + reviews(60, bad_room=40)
    dates = np.tile(days("2024-01-01", 121, 120), 14)
    profiles = data_of(written(tmp_path, corpus_of(texts, dates=dates)))["profiles"]
    assert [entity for entity, each in enumerate(profiles) if "changes" in each] == [3]
    assert "since 1 Mar 2024" in sentences(profiles[3], "change")[0]


def test_a_stray_date_does_not_stretch_a_trend(tmp_path):
    dates = days("2024-01-01", 91, 200)
    dates[0] = np.datetime64("1970-01-01")
    corpus = corpus_of({"Ash": reviews(200, bad_room=50)}, dates=dates)
    trend = data_of(written(tmp_path, corpus))["all"]["trend"]
    assert (trend["labels"], sum(trend["reviews"])) == (["Jan 2024", "Feb 2024", "Mar 2024"], 199)


@pytest.mark.parametrize(
    ("periods", "span"),
    [
        (np.array([2025, 2024, np.nan]), "2024 to 2025"),
        ([10, 9, None], "9 to 10"),
        (["b", "a", ""], "a to b"),
        ([datetime.date(2024, 1, 1)] * 3, "2024-01-01"),
        ([None] * 3, None),
    ],
)
def test_kinds_of_period(tmp_path, periods, span):
    corpus = fa.Corpus.from_texts(["good room"] * 3)
    assert data_of(written(tmp_path, corpus, periods=periods))["span"] == span


@pytest.mark.parametrize(
    ("last", "period", "name"),
    [
        ("2024-05-03", "day", "3 May 2024"),
        ("2024-05-09", "week", "3–9 May 2024"),
        ("2024-06-03", "day", "3 May – 3 Jun 2024"),
        ("2025-05-03", "day", "3 May 2024 – 3 May 2025"),
        ("2024-06-30", "month", "May–Jun 2024"),
        ("2024-06-30", "quarter", "Q2 2024"),
        ("2025-01-01", "year", "2024–2025"),
    ],
)
def test_names_of_spans(last, period, name):
    times = Times.of_dates(np.array(["2024-05-03", last], "datetime64[D]"))
    assert span_name(times, *times.of_review.tolist(), period) == name


def test_too_many_periods_are_joined_and_no_review_is_lost(tmp_path):
    corpus = corpus_of({"Ash": reviews(1000, bad_room=100)})
    trend = data_of(written(tmp_path, corpus, periods=range(1000)))["all"]["trend"]
    assert (len(trend["labels"]), trend["labels"][0], sum(trend["reviews"])) == (
        36,
        "0 to 27",
        1000,
    )


def test_bias_uses_the_reviewers_ratings_where_there_are_any(tmp_path):
    corpus = inns(aspect_ratings={"room": [5] * 60 + [3] * 60 + [4]})
    bias = data_of(written(tmp_path, corpus))["bias"]
    assert (bias["byEntity"], bias["estimated"], bias["aspects"][0]) == (
        True,
        [False, True],
        [3, 5, 4],
    )
    assert bias["gaps"][0] == pytest.approx(-fa.rating_bias(corpus, "entities")["room"], abs=1e-3)


def test_an_opinion_keeps_its_place_after_emoji_and_surrogates(tmp_path):
    corpus = fa.Corpus.from_texts(["😀😀 房间 \ud83d. A &#34;good room&#34;. 🎉"], overall=[4])
    store = data_of(written(tmp_path, corpus), "store")
    assert store["texts"] == ['😀😀 房间 \ufffd. A "good room". 🎉']
    [start], [length] = store["starts"], store["lengths"]
    units = store["texts"][0].encode("utf-16-le")
    assert units[2 * start : 2 * (start + length)].decode("utf-16-le") == 'A "good room".'


@given(st.text("ab. 好😀", min_size=1, max_size=400), st.data())
def test_an_excerpt_is_the_sentence_around_its_span_and_owns_up_to_cuts(text, data):
    start = data.draw(st.integers(0, len(text) - 1))
    end = data.draw(st.integers(start + 1, min(len(text), start + 200)))
    before, quoted, after, cuts = _excerpt(text, (start, end))
    assert quoted == text[start:end]
    assert text[:start].endswith(before)
    assert text[end:].startswith(after)
    assert ". " not in before + "|" + after
    assert max(len(before), len(after)) <= 70
    if "." not in text:
        assert cuts == (before != text[:start].lstrip()) + 2 * (after != text[end:].rstrip())


def test_a_corpus_without_its_texts_has_ratings_and_trends(tmp_path):
    corpus = inns(keep_text=False, dates=days("2024-01-01", 91, 121))
    data = data_of(written(tmp_path, corpus, model=fa.GeneralRater(["room", "food"])))
    assert (data["quotations"], data["coverage"]) == ([], None)
    assert data["ratings"][0][0] > data["ratings"][1][0]
    assert [line[0] for line in data["all"]["trend"]["lines"]] == [
        "overall",
        "aspect 0",
        "aspect 1",
    ]


def test_a_corpus_of_phrases(tmp_path):
    corpus = fa.Corpus.from_phrases([[("room", "dirty")]] * 2)
    path = written(tmp_path, corpus, model=fa.load_pretrained("hotels"))
    assert "dirty room" in data_of(path, "store")["texts"][0]


def test_the_findings_can_be_read_without_javascript(tmp_path):
    page = written(tmp_path, inns()).read_text(encoding="utf-8")
    assert "30 reviews (25%) complain about room" in page.partition("</noscript>")[0]


@pytest.mark.parametrize(
    ("periods", "message"),
    [(["May"], "1 values for 121"), (["May", *range(120)], "one kind"), ("May", "one column")],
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
