"""Shuffling the rows, renaming the entities and giving a file twice change no finding."""

import numpy as np
import pytest

import fastaspect as fa
from fastaspect.analysis import themed
from fastaspect.corpus.access import content_of
from fastaspect.corpus.sampling import sample
from fastaspect.models.general import proposal
from fastaspect.report.contents import gather
from tests.findings.planted import rows_of
from tests.support import SAMPLE

SHOPS = ["q1", "q2", "q3"]


@pytest.fixture(autouse=True)
def small_samples(monkeypatch):
    monkeypatch.setattr(proposal, "SAMPLE_TOKENS", 3000)
    monkeypatch.setattr(themed, "_SAMPLE_TOKENS", 3000)


def columns(seed):
    """The app's reviews, with short phrases, copies, a burst, and texts that two shops share."""
    random, app = np.random.default_rng(seed), fa.read_reviews(SAMPLE.with_name("sample-app.csv"))
    rows = np.r_[np.arange(len(app)), random.choice(len(app), 60)]
    texts = [app.texts[row] for row in rows]
    texts += random.choice(["Great app", "great app", "Too slow", "Awful app"], 60).tolist()
    texts += [f"Total scam, they stole my money, avoid {number}" for number in range(20)]
    stars = np.r_[app.overall[rows], random.integers(1, 6, 60), np.ones(20)]
    dates = np.r_[app.dates[rows], random.choice(app.dates, 60), np.full(20, app.dates[90])]
    shops = np.r_[random.integers(3, size=len(texts) - 20), np.zeros(20, int)]
    shops[np.flatnonzero(stars == 1)[::2]] = 0
    return np.array(texts, object), stars, shops, dates


def findings(texts, stars, shops, dates, names=SHOPS):
    """All tables and the report's cards, with entities by number and figures rounded."""
    corpus = fa.Corpus.from_texts(texts, stars, np.array(names)[shops], dates=dates)
    found = fa.analyse(corpus)

    def plain(value):
        value = f"{value:.5g}" if isinstance(value, float) else str(value)
        for number, name in enumerate(names):
            value = value.replace(name, f"shop {number}")
        return value

    tables = (
        found.summary(),
        found.summary("entity"),
        found.themes(),
        found.changes(),
        found.compare(),
    )
    shown = [sorted(tuple(map(plain, row.values())) for row in rows_of(table)) for table in tables]
    data = gather(found._analysed.model, corpus, found._analysed)
    cards = {
        plain(name): [
            (plain(card[1]), [data["quotations"][number][8] for number in card[-1]])
            for own in profile["findings"].values()
            for card in own
        ]
        for name, profile in zip(
            ["all", *data["names"]], [data["all"], *data["profiles"]], strict=True
        )
    }
    assert all(shown)
    return found.aspects, found.reviews, shown, [[*map(plain, t.remarks)] for t in tables], cards


@pytest.mark.parametrize("seed", range(2))
def test_no_finding_changes(seed):
    given = columns(seed)
    expected, rows = findings(*given), np.arange(len(given[0]))
    shuffled, twice = np.random.default_rng(seed).permutation, np.tile(rows, 2)
    assert findings(*given, names=["z9", "z8", "z7"]) == expected
    for order in shuffled(rows), twice, shuffled(twice):
        assert findings(*(column[order] for column in given)) == expected


def test_a_sample_is_that_of_its_parts_samples():
    content = content_of(fa.read_reviews(SAMPLE))
    parts = [sample(content.take(np.arange(start, len(content), 3)), 500) for start in range(3)]
    whole, joined = (sample(each, 500).tokens() for each in (content, type(content).concat(parts)))
    assert 500 <= len(whole.codes) < 700
    assert (whole.words, whole.codes.tolist()) == (joined.words, joined.codes.tolist())


def test_aspects_come_from_all_of_a_sorted_file():
    texts = [
        f"The {thing} is awful, on day {day}."
        for thing in ("battery", "screen")
        for day in range(900)
    ]
    assert {"battery", "screen"} <= fa.propose_aspects(fa.Corpus.from_texts(texts)).keys()


def test_one_huge_review_does_not_crowd_out_the_others():
    texts = list(fa.read_reviews(SAMPLE).texts)
    with_it = fa.Corpus.from_texts(["Lorem ipsum dolor sit amet. " * 180_000, *texts])
    assert {"room", "location"} <= fa.propose_aspects(with_it).keys()
