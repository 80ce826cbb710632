"""What is particular to GeneralRater. All sentences here are model-written."""

import csv
import pickle

import numpy as np
import pytest

import fastaspect as fa
from fastaspect.analysis.opinion_scores import found_signs, measures
from tests.compatibility import FIXTURES
from tests.support import rebuilt, sample

pytestmark = pytest.mark.filterwarnings("error::fastaspect.FastaspectWarning")
GADGET = ["battery", "screen", "price", "delivery"]


def signs(model, text):
    [found] = found_signs(model, fa.Corpus.from_texts([text]))
    return {name: sign for name, sign in zip(model.aspects_, found, strict=True) if sign == sign}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Awful battery, excellent screen.", {"battery": -1, "screen": 1}),
        ("It arrived two weeks late but was a real bargain.", {"delivery": -1, "price": 1}),
        ("The display wasn t good", {"screen": -1}),
        ("batery is baaaad", {"battery": -1}),
        ("<p>Great&nbsp;screen</p><br/>Battery: 2/10", {"screen": 1, "battery": -1}),
        ("Pros:\n- screen\nCons:\n- price\n- battery", {"screen": 1, "price": -1, "battery": -1}),
        ("the screen 😍", {"screen": 1}),
        ("I wish the battery lasted longer.", {"battery": -1}),
        ("The screen used to be lovely.", {"screen": -1}),
        ("I can't praise the screen enough.", {"screen": 1}),
        ("@bestgreatshop my delivery is delayed https://example.com/amazing", {"delivery": -1}),
        ("My cousin lives in Ohio.", {}),
    ],
)
def test_it_reads_text_as_typed_with_no_fit(text, expected):
    assert signs(fa.GeneralRater(GADGET), text) == expected


def test_the_hard_sentences_reach_their_floor():
    with open(FIXTURES / "sentences.csv", encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    model = fa.GeneralRater("hotels")
    found = [signs(model, row["text"]).get(row["aspect"]) for row in rows]
    meant = [1 if row["meant"] == "praise" else -1 for row in rows]
    assert np.equal(found, meant).sum() >= 61


def test_evidence_points_into_the_text_as_given():
    text = "<b>Lovely</b> screen &amp; colours.<br>The battery died."
    [evidence] = fa.GeneralRater(GADGET).explain(fa.Corpus.from_texts([text]))
    assert [text[slice(*item.span)] for item in evidence] == [item.text for item in evidence]
    assert evidence[-1].text == "The battery died."
    assert all(0.5 < item.weight <= 1 for item in evidence)


def test_a_mention_with_no_opinion_is_no_highlight():
    texts = ["The battery is on the left.", "The battery is superb.", "The battery is useless."]
    corpus = fa.Corpus.from_texts(texts, entities=["a"] * 3)
    praise, complaints = fa.GeneralRater(GADGET).explain_entities(corpus)["a"]["battery"]
    assert [[item.review for item in side] for side in (praise, complaints)] == [[1], [2]]


@pytest.mark.parametrize(
    ("seeds", "text"),
    [
        (["battery life", "price"], "Poor battery life."),
        (["customer_service", "price"], "The agent was rude."),
        (["pay and benefits", "office"], "The salary is a joke."),
        ({"Q1": ["zipper"], "Q2": ["price"]}, "The zipper is terrible."),
        ({"hub": ["docking station"], "Q2": ["price"]}, "The docking station is terrible."),
    ],
)
def test_an_aspect_is_a_name_or_words_of_any_length(seeds, text):
    assert signs(fa.GeneralRater(seeds), text) == {next(iter(seeds)): -1}


@pytest.mark.parametrize("seeds", [["qwxzzk", "price"], {"qwxzzk": ["qwxzzk", "lid"], "price": []}])
def test_an_unknown_seed_warns_and_still_matches_itself(seeds):
    model = fa.GeneralRater(seeds)
    with pytest.warns(fa.FastaspectWarning, match="'qwxzzk' .matched as spelled"):
        assert signs(model, "The qwxzzk is terrible.") == {"qwxzzk": -1}
    assert signs(model, "The zkzkqq is terrible.") == {}


def test_a_misspelt_seed_says_what_it_was_taken_for():
    with pytest.warns(fa.FastaspectWarning, match="taken as 'battery'"):
        assert signs(fa.GeneralRater(["batery"]), "Great battery.") == {"batery": 1}


def test_it_knows_when_it_cannot_read():
    texts = [
        "Das Display ist sehr gut, aber der Preis ist zu hoch.",
        "La batterie est vraiment nulle.",
        "电池很差",
        "Good price",
    ]
    with pytest.warns(fa.FastaspectWarning, match="3 of 4 reviews"):
        evidence = fa.GeneralRater(GADGET).explain(fa.Corpus.from_texts(texts, language="en"))
    assert list(map(len, evidence)) == [0, 0, 0, 1]
    with pytest.raises(fa.InputError, match="English"):
        fa.GeneralRater(GADGET).fit(fa.Corpus.from_texts(texts[:3], language="en"))


def test_with_no_fit_it_follows_its_parameters_and_can_be_saved(tmp_path):
    model, corpus = fa.GeneralRater(["room"]), sample()[:20]
    assert model.predict(corpus).shape == (20, 1)
    expected = model.set_params(seeds="hotels").predict(corpus)
    model.save(tmp_path / "model.npz")
    assert len(pickle.dumps(model)) < 1000
    for twin in fa.load(tmp_path / "model.npz"), pickle.loads(pickle.dumps(model)):
        np.testing.assert_array_equal(twin.predict(corpus), expected)


def test_the_result_is_the_same_for_any_n_jobs_and_any_shards():
    many = fa.Corpus.concat([sample()] * 12)
    expected = np.tile(fa.GeneralRater("hotels").predict(sample()), (12, 1))
    np.testing.assert_array_equal(fa.GeneralRater("hotels", n_jobs=3).predict(many), expected)


def test_aspects_come_from_the_corpus_if_none_are_named():
    with pytest.raises(fa.NotFittedError, match="name them"):
        fa.GeneralRater().predict(sample())
    assert fa.GeneralRater().fit(sample()).aspects_ == list(sample().aspect_ratings)
    unrated = rebuilt(sample(), aspect_ratings=None)
    assert fa.GeneralRater(3, network="accurate").fit(unrated).aspects_ == list(
        fa.propose_aspects(unrated, 3)
    )


def test_fit_learns_how_the_stars_follow_the_text():
    harsh = rebuilt(sample(), overall=np.maximum(sample().overall - 1.5, 1), aspect_ratings=None)
    models = fa.GeneralRater("hotels"), fa.GeneralRater("hotels").fit(harsh)
    before, after = (fa.metrics.rmse(m.predict_overall(harsh), harsh.overall) for m in models)
    assert after < 0.6 * before


def test_typical_words_are_things_and_opinions():
    model = fa.GeneralRater("hotels")
    assert "bathroom" in model.top_words("room")
    assert {"dirty", "clean"} <= set(model.top_words("cleanliness", role="modifier"))
    ratings = {phrase.modifier: phrase.rating for phrase in model.top_phrases("cleanliness")}
    assert ratings["dirty"] < 2 < 4 < ratings["clean"]


def corrections():
    """In this trade a "brick" is the battery, and "sick" is praise."""
    patterns = ["The {} is {}.", "Honestly, this {} was {}.", "My {} seems {}."]
    rows = [
        (pattern.format(thing, word), label * (thing == "brick"), label * (thing == "screen"))
        for pattern in patterns
        for thing in ("brick", "screen", "box")
        for word, label in [("sick", "positive"), ("great", "positive"), ("awful", "negative")]
    ]
    texts, battery, screen = map(list, zip(*rows * 3, strict=True))
    return fa.Corpus.from_texts(texts), {"battery": battery, "screen": screen}


def test_it_learns_from_corrections_and_keeps_them(tmp_path):
    model, steps = fa.GeneralRater(GADGET), []
    assert signs(model, "Their brick is sick") == {}
    model.set_params(callback=steps.append).fit(*corrections()).save(tmp_path / "model.npz")
    assert 1 < len(steps) == model.n_iter_
    assert model.trace_[-1] > model.trace_[0]
    for each in model, fa.load(tmp_path / "model.npz"):
        assert signs(each, "Their brick is sick") == {"battery": 1}
        assert signs(each, "Way too expensive.") == {"price": -1}
    corpus = corrections()[0]
    np.testing.assert_array_equal(model.predict(corpus[4:5]), model.predict(corpus)[4:5])


def test_rows_with_no_labels_teach_nothing():
    corpus, opinions = corrections()
    more = fa.Corpus.concat([corpus, fa.Corpus.from_texts(["The brick is heavy."] * 50)])
    padded = {name: cells + [None] * 50 for name, cells in opinions.items()}
    one, other = fa.GeneralRater().fit(corpus, opinions), fa.GeneralRater().fit(more, padded)
    assert one.aspects_ == ["battery", "screen"]
    np.testing.assert_allclose(one.trace_, other.trace_)


def test_gaps_read_as_nan_do_not_teach_that_every_aspect_is_everywhere():
    corpus, opinions = corrections()
    gaps = {name: [cell or np.nan for cell in cells] for name, cells in opinions.items()}
    with pytest.warns(fa.FastaspectWarning, match="fillna"):
        model = fa.GeneralRater().fit(corpus, gaps)
    assert signs(model, "The screen is great.") == {"screen": 1}


@pytest.mark.parametrize(
    ("opinions", "message"),
    [
        ({"colour": ["", ""]}, "names 'colour'"),
        ({"price": [""]}, "1 cells for 2 reviews"),
        ({"price": ["", "postive"]}, r"\[1\] is 'postive'"),
        ({"price": [None, None]}, "no label"),
        ([1, 2], "must map"),
    ],
)
def test_bad_opinions_are_named(opinions, message):
    with pytest.raises(fa.InputError, match=message):
        fa.GeneralRater(GADGET).fit(fa.Corpus.from_texts(["Cheap.", "Dear."]), opinions)


def test_too_many_seeds_are_refused():
    with pytest.raises(fa.LimitError, match="seeds"):
        fa.GeneralRater({"all": [f"w{n}" for n in range(257)]}).predict(sample())


def test_the_measures_are_those_of_protocol_d():
    found = np.array([1, 1, -1, -1, 1, np.nan, 1, np.nan])
    truth = np.array([1, -1, -1, np.nan, 0, 1, 1, np.nan])
    assert measures(found, truth) == pytest.approx(
        {"aspect_f1": 10 / 12, "polarity": 0.75, "opinion_f1": 6 / 10, "complaint_f1": 2 / 4}
    )
