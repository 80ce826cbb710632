"""The bias from the text, entities' ratings, their intervals, and the warning of unread text."""

import numpy as np
import pytest

import fastaspect as fa
from fastaspect.metrics import entity_means
from fastaspect.models.base.lift import Bound
from tests.compatibility import FIXTURES
from tests.support import ALL_METHODS, BASELINES, fitted, rebuilt, sample

pytestmark = pytest.mark.filterwarnings("error::fastaspect.FastaspectWarning")
GADGET = {"screen": ["screen"], "battery": ["battery"]}
FRENCH = "La chambre était sale et le personnel vraiment désagréable."
with_intervals = pytest.mark.parametrize(
    "make",
    [lambda: fa.load_pretrained("hotels"), lambda: fa.GeneralRater("hotels")],
    ids=["clause", "general"],
)


def restaurants(data_dir):
    paths = (data_dir / f"opentable/{split}.csv.xz" for split in ("train", "test"))
    return [fa.read_reviews(path, language="en") for path in paths]


def gadget_reviews():
    """Whatever the stars, the screen is liked better than the battery."""
    texts = [
        "The screen is good. The battery is terrible. The box is terrible.",
        "The screen is excellent. The battery is poor. The box is good.",
        "The screen is excellent. The battery is good. The box is excellent.",
    ]
    return fa.Corpus.from_texts(texts * 40, [2, 3, 5] * 40)


def widths(model, texts, stars):
    ratings = model.rate_entities(fa.Corpus.from_texts(texts, stars, language="en"))
    return (ratings.upper - ratings.lower)[0]


@pytest.mark.parametrize("model", [fa.ClauseRater, fa.GeneralRater, fa.RABI])
def test_the_bias_comes_from_the_text_unless_it_is_given(model):
    corpus = gadget_reviews()
    screen, battery = model(GADGET).fit(corpus).predict(corpus).mean(axis=0)
    assert screen > corpus.overall.mean() > battery
    assert screen > battery + 0.6
    flat = model(GADGET, bias=dict.fromkeys(GADGET, 0)).fit(corpus).predict(corpus)
    np.testing.assert_allclose(flat.mean(axis=0), corpus.overall.mean(), atol=0.2)


def test_the_bias_of_other_languages_comes_from_the_corpus_itself():
    texts = [
        "Der Bildschirm ist gut. Der Akku ist schlecht. Die Kiste ist schlecht.",
        "Der Bildschirm ist gut. Der Akku ist schlecht. Die Kiste ist gut.",
        "Der Bildschirm ist gut. Der Akku ist gut. Die Kiste ist gut.",
    ]
    corpus = fa.Corpus.from_texts(texts * 60, [1, 3, 5] * 60, language="de")
    screen, battery = fa.ClauseRater(["Bildschirm", "Akku"]).fit(corpus).predict(corpus).mean(0)
    assert screen > battery + 0.2


def test_the_bias_of_given_phrases_comes_from_their_modifiers():
    words = [("good", "bad", "bad"), ("good", "bad", "good"), ("good", "good", "good")]
    phrases = [list(zip([*GADGET, "box"], review, strict=True)) for review in words]
    corpus = fa.Corpus.from_phrases(phrases * 40, [1, 3, 5] * 40, language="de")
    bias = fa.RABI(GADGET).fit(corpus).bias_
    assert bias["screen"] < 0 < bias["battery"]


@pytest.mark.parametrize(
    ("export", "liked", "disliked"),
    [("smart-speaker.tsv", "setup", "wifi"), ("bank-apps.csv.xz", "ease of use", "transfers")],
)
def test_aspects_differ_on_real_exports_with_no_fit(data_dir, export, liked, disliked):
    corpus = rebuilt(fa.read_reviews(data_dir / "exports" / export, language="en"), entities=None)
    [[higher, lower]] = fa.GeneralRater([liked, disliked]).rate_entities(corpus).ratings
    assert higher > lower + 0.3


def test_with_no_fit_a_review_is_rated_alike_in_any_batch():
    model = fa.GeneralRater("hotels")
    np.testing.assert_array_equal(model.predict(sample()[7:8]), model.predict(sample())[7:8])


def test_a_fit_on_five_star_reviews_leaves_the_general_model_as_it_was():
    best = rebuilt(sample()[sample().overall == 5], aspect_ratings=None)
    with pytest.warns(fa.FastaspectWarning, match="hardly vary"):
        models = fa.GeneralRater("hotels"), fa.GeneralRater("hotels").fit(best)
    np.testing.assert_equal(*(model.rate_entities(sample()).to_dict() for model in models))


def test_one_review_with_no_stars_is_rated_as_it_reads():
    model = fa.GeneralRater(GADGET)
    for text in "The screen is great.", "The screen is excellent. The battery is terrible.":
        corpus = fa.Corpus.from_texts([text])
        for ratings in model.predict(corpus), model.rate_entities(corpus).ratings:
            assert ratings[0, 0] > 3.6
    assert ratings[0, 1] < 2.5


def test_a_correction_is_bounded_and_leaves_a_small_lift_whole():
    mean, bound = np.linspace(1, 5, 17), Bound(largest=0.5, reach=0.25)
    for sign, end in (-1, 1), (1, 5):
        large, small = (bound.correction(mean, np.full(17, sign * size)) for size in (100, 1e-3))
        np.testing.assert_allclose(large, np.clip((end - mean) / 4, -0.5, 0.5))
        np.testing.assert_allclose(small, sign * 1e-3 * (mean != end), rtol=1e-3)


@with_intervals
def test_what_reviews_agree_on_moves_an_entity_further_than_one_review(make):
    texts = ["The location is superb, but the room was tiny and shabby."] * 10
    model, corpus = make(), fa.Corpus.from_texts(texts, [3] * 10)
    reviews, [entity] = model.predict(corpus)[0], model.rate_entities(corpus).ratings
    room, location = map(model.aspects_.index, ["room", "location"])
    assert entity[room] < reviews[room] < 3 < reviews[location] < entity[location]


@with_intervals
def test_intervals_widen_as_the_evidence_thins(make):
    model, stars = make(), [2, 4] * 100
    room = model.aspects_.index("room")
    said = ["The room was poor.", "The room was good."] * 100
    silent = ["We had a poor time.", "We had a good time."] * 100
    cases = [(said, stars), (silent, stars), ([""] * 200, stars), ([FRENCH] * 200, None)]
    with pytest.warns(fa.FastaspectWarning, match="200 of 200 reviews"):
        mentioned, unmentioned, blank, foreign = (widths(model, *case)[room] for case in cases)
    assert mentioned < unmentioned < blank < foreign == 4
    assert mentioned < widths(model, said, None)[room]


@pytest.mark.parametrize("is_rated", [False, True])
def test_reviews_that_differ_widen_an_interval_only_where_some_are_known_to_skip(is_rated):
    corpus = gadget_reviews()
    ratings = {"screen": np.where(np.arange(len(corpus)) % 2, corpus.overall, np.nan)}
    model = fa.GeneralRater(GADGET).fit(
        rebuilt(corpus, aspect_ratings=ratings if is_rated else None)
    )
    intervals, ones = model._fitted.state.calibrator.intervals, np.ones((1, 2))
    terms = [ones, *[0 * ones] * (intervals.n_terms - 1)]
    alike, varied = (intervals.around(3 * ones, 10 * ones, v * ones, *terms)[1] for v in (0, 2))
    assert (varied > alike).tolist() == [[is_rated, False]]


def test_with_no_stars_the_texts_show_how_much_reviewers_differ():
    said = ["The screen is good.", "The screen is excellent.", "The screen is terrible."]
    corpora = (fa.Corpus.from_texts(texts * 60) for texts in (said[:2], said[1:]))
    agreeing, divided = (fa.GeneralRater(GADGET).fit(c)._fitted.state.calibrator for c in corpora)
    assert (divided.intervals.noise > 2 * agreeing.intervals.noise).all()
    np.testing.assert_array_equal(divided.intervals.unrated_drift, agreeing.intervals.unrated_drift)


@pytest.mark.filterwarnings("ignore::fastaspect.FastaspectWarning")
@pytest.mark.parametrize("method", ALL_METHODS)
def test_a_corpus_without_entities_is_one_row(method):
    model, whole = fitted(method), rebuilt(sample(), entities=None)
    ratings = model.rate_entities([whole[:50], whole[50:]])
    assert (ratings.entities, ratings.reviews.tolist()) == ([None], [len(whole)])
    named = model.rate_entities(rebuilt(whole, entities=["new"] * len(whole)))
    np.testing.assert_allclose(ratings.ratings, named.ratings, atol=1e-4)


@pytest.mark.filterwarnings("ignore:these seeds")
@pytest.mark.parametrize("method", [method for method in ALL_METHODS if method not in BASELINES])
def test_every_model_that_reads_text_warns_once_over_all_batches(method):
    model = fitted(method)
    french, english = fa.Corpus.from_texts([FRENCH] * 4, [1] * 4, language="en"), sample()[:2]
    with pytest.warns(fa.FastaspectWarning, match="4 of 4 reviews"):
        model.predict(french)
    with pytest.warns(fa.FastaspectWarning, match="8 of 10 reviews") as said:
        model.rate_entities(iter([french, english, french[::-1]]))
    assert len(said) == 1


@with_intervals
def test_findings_warn_once_of_unread_text(make):
    corpus = fa.Corpus.from_texts([*sample().texts[:6], *[FRENCH] * 4], language="en")
    with pytest.warns(fa.FastaspectWarning, match="4 of 10 reviews") as said:
        fa.analyse(corpus, model=make()).summary()
    assert len(said) == 1


@with_intervals
def test_a_few_unread_reviews_are_no_cause_to_warn(make):
    corpus = fa.Corpus.from_texts([*sample().texts[:40], FRENCH, *[""] * 10])
    assert make().rate_entities(corpus).reviews.tolist() == [51]


def test_an_older_file_keeps_its_entity_ratings_when_it_is_saved_again(tmp_path):
    model = fa.load(FIXTURES / "format-1" / "clause.npz")
    model.save(tmp_path / "again.npz")
    ratings = [each.rate_entities(sample()) for each in (model, fa.load(tmp_path / "again.npz"))]
    np.testing.assert_equal(*(each.to_dict() for each in ratings))


def test_fitting_the_general_model_is_no_worse_than_not_fitting(data_dir):
    train, test = restaurants(data_dir)
    unfitted, truth = fa.GeneralRater("restaurants"), entity_means(test, list(test.aspect_ratings))
    for corpus in rebuilt(train[::5], aspect_ratings=None), train[::5]:
        models = unfitted, fa.GeneralRater("restaurants").fit(corpus)
        before, after = (fa.metrics.rmse(m.rate_entities(test).ratings, truth) for m in models)
        assert after <= before
        assert models[1].score(test) >= unfitted.score(test)


@pytest.mark.parametrize("model", [fa.ClauseRater, fa.GeneralRater])
def test_stars_help_a_model_that_was_fitted_without_them(data_dir, model):
    train, test = restaurants(data_dir)
    starless = model("restaurants").fit(rebuilt(train[::5], overall=None))
    corpora, truth = (test, rebuilt(test, overall=None)), entity_means(test, starless.aspects_)
    given, hidden = (fa.metrics.rmse(starless.rate_entities(c).ratings, truth) for c in corpora)
    assert given < hidden
    assert starless.score(corpora[0]) > starless.score(corpora[1])
