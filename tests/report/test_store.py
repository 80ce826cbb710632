"""The reviews that a page holds: all of them or an even sample, and nobody's name."""

import csv
import re

import numpy as np
import pytest

import fastaspect as fa
from fastaspect.cli import main
from fastaspect.report import contents
from tests.report.keyword_model import all_text_of, corpus_of, data_of, days, inns, reviews, written

PEOPLE = [
    ["Review ID", "Author name", "Agent", "Country", "Review"],
    ["R-77001", "Ottoline Quarrington", "Priya", "Peru", "I, ottoline, had a bad room. Ask Priya."],
    ["R-77002", "Will Rose", "Tomasz", "Peru", "We will return to the good room. Thanks, Will."],
    [
        "R-77003",
        "Amazon Customer",
        "Priya",
        "Chile",
        "A customer wants a good room. Will Ottoline?",
    ],
    ["R-77004", "zanzibar.kwiatkowski@example.com", "", "Chile", "Bad room. Regards, Zanzibar"],
    *([f"R-8{n:04}", f"Guest{n}", "Tomasz", "Peru", f"Good room {n}."] for n in range(40)),
]


@pytest.fixture
def people(tmp_path):
    with (tmp_path / "people.csv").open("w", newline="") as file:
        csv.writer(file).writerows(PEOPLE)
    return tmp_path / "people.csv"


def test_a_name_is_masked_in_its_own_review_and_no_column_of_people_goes_in(people, tmp_path):
    path = tmp_path / "r.html"
    assert (
        main(["report", str(people), "--seeds", "room,food", "--entity", "", "-o", str(path)]) == 0
    )
    store = data_of(path, "store")
    assert store["texts"][:4] == [
        "I, ••••••••, had a bad room. Ask •••••.",
        "We will return to the good room. Thanks, ••••.",
        "A customer wants a good room. Will Ottoline?",
        "Bad room. Regards, ••••••••",
    ]
    assert [facet["name"] for facet in store["facets"]] == ["Country"]
    assert not re.search("(?i)quarrington|priya|tomasz|zanzibar|R-7700|Guest1", all_text_of(path))


def test_names_stay_masked_in_a_corpus_that_was_cut_saved_and_joined(people, tmp_path):
    fa.read_reviews(people, entity="")[::-1].save(tmp_path / "corpus.npz")
    corpus = fa.Corpus.concat(
        [fa.Corpus.from_texts(["Good food."]), fa.load(tmp_path / "corpus.npz")]
    )
    assert "Priya" not in all_text_of(written(tmp_path, corpus))
    assert "Priya" in all_text_of(written(tmp_path, corpus, keep_details=True))


def test_columns_that_python_gives_are_filters_unless_they_hold_people_or_ids(tmp_path):
    columns = {
        "user name": ["Ida", "Noor"] * 5,
        "booking id": [1, 2] * 5,
        "plan": ["A", "b", "B ", None, "a"] * 2,
    }
    texts = [f"Bad room {n}, says {name}." for n, name in enumerate(columns["user name"])]
    corpus = fa.Corpus.from_texts(texts, columns=columns)
    path = written(tmp_path, corpus, model=fa.GeneralRater(["room"]))
    [facet] = data_of(path, "store")["facets"]
    assert [facet["labels"][value] for value in facet["values"][:5]] == [
        "A",
        "B",
        "B",
        "(blank)",
        "A",
    ]
    assert not re.search(r"\bIda\b|Noor", all_text_of(path))


@pytest.mark.filterwarnings("ignore::fastaspect.FastaspectWarning")
def test_a_name_that_recurs_is_no_seed_and_no_theme(tmp_path):
    texts = [f"Priyanka was rude. Stay {n}." for n in range(12)] + reviews(12, good_room=12)
    corpus = fa.Corpus.from_texts(texts, columns={"agent": ["Priyanka"] * 24})
    model = fa.GeneralRater({"staff": ["staff", "priyanka"]})
    assert "priyanka" not in all_text_of(written(tmp_path, corpus, model=model)).lower()


def test_quotations_alone_leave_the_rest_of_each_review_out(tmp_path):
    path = written(tmp_path, inns(), quotations_only=True)
    assert "really bad room" in all_text_of(path)
    assert "Booking" not in all_text_of(path)
    assert "Booking" in all_text_of(written(tmp_path, inns()))


def test_past_the_limit_it_holds_an_even_sample_and_the_counts_stay_exact(tmp_path, monkeypatch):
    corpus = corpus_of({"Ash": reviews(3000, bad_room=600)}, dates=days("2024-01-01", 300, 3000))
    whole, store = (data_of(written(tmp_path, corpus), part) for part in ("data", "store"))
    budget = len(contents.packed(whole)) + 2 * len(contents.packed(store)) // 3
    monkeypatch.setattr(contents, "_DATA_BYTES", budget)
    data, store = (data_of(written(tmp_path, corpus), part) for part in ("data", "store"))
    assert (whole.pop("held"), data.pop("held")) == (
        {"count": 3000, "total": 3000},
        {"count": len(store["texts"]), "total": 3000},
    )
    assert data == whole
    thirds = np.bincount(np.cumsum(store["numberSteps"]) // 1000)
    assert 300 < thirds.sum() < 2000
    assert np.ptp(thirds) < 0.25 * thirds.mean()


def test_two_thousand_entities_and_much_text_stay_under_ten_megabytes(tmp_path):
    random, names = np.random.default_rng(0), [f"part{number}" for number in range(8)]
    said = " ".join(f"It had a very {'good' if n < 4 else 'bad'} part{n}." for n in range(8))
    letters = random.integers(0x4E00, 0x9000, (6000, 700), np.uint32).view("U700")[:, 0]
    corpus = fa.Corpus.from_texts(
        [f"{own}. {said}" for own in letters], entities=np.arange(6000) // 3
    )
    path = written(tmp_path, corpus, names)
    assert 9e6 < path.stat().st_size < 1e7
    data = data_of(path)
    assert 3000 < data["held"]["count"] < 6000
    assert all(len(profile["said"]) >= 8 for profile in data["profiles"])


def test_poor_agreement_with_the_stars_is_a_remark(tmp_path):
    texts = [f"The room was {word}. Stay {n}." for n in range(60) for word in ("awful", "lovely")]
    for stars, is_poor in ([1, 5] * 60, False), ([1, 5, 5, 1] * 30, True):
        corpus = fa.Corpus.from_texts(texts, stars)
        remarks = data_of(written(tmp_path, corpus, model=fa.GeneralRater(["room"])))["remarks"]
        assert any("agrees poorly" in remark for remark in remarks) == is_poor
