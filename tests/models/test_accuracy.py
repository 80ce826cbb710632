"""Fresh fits of ClauseRater on real restaurant reviews stay as accurate as they are."""

import pytest

import fastaspect as fa
from fastaspect.metrics import entity_means, rmse
from tests.support import rebuilt

pytestmark = pytest.mark.filterwarnings("ignore::fastaspect.FastaspectWarning")


@pytest.fixture(scope="module")
def restaurants(data_dir):
    return [fa.read_reviews(data_dir / "opentable" / f"{s}.csv.xz") for s in ("train", "test")]


def errors(model, corpus):
    """The RMSE per review and per entity."""
    truth = entity_means(corpus, model.aspects_)
    return -model.score(corpus), rmse(model.rate_entities(corpus).ratings, truth)


# Each bound is at most 3% above the measured error, which leaves room for rounding on other
# processors. Another random_state can move an error per entity by more: eight of the restaurants
# have two test reviews.
@pytest.mark.parametrize(
    ("hidden", "with_stars", "text_only"),
    [
        pytest.param({}, (0.495, 0.232), (0.587, 0.240), id="labels"),
        pytest.param({"aspect_ratings": None}, (0.543, 0.226), (0.631, 0.254), id="no labels"),
    ],
)
def test_errors_per_review_and_per_entity(restaurants, hidden, with_stars, text_only):
    train, test = restaurants
    model = fa.ClauseRater("restaurants").fit(rebuilt(train, **hidden))
    for corpus, bounds in (test, with_stars), (rebuilt(test, overall=None), text_only):
        per_review, per_entity = errors(model, corpus)
        assert per_review < bounds[0]
        assert per_entity < bounds[1]


def test_the_correction_helps_restaurants_with_many_reviews(restaurants):
    train, test = restaurants
    model = fa.ClauseRater("restaurants").fit(train)
    rated, truth = model.rate_entities(test), entity_means(test, model.aspects_)
    plain, many = entity_means(test, model.aspects_, model.predict(test)), rated.reviews > 20
    assert rmse(rated.ratings[many], truth[many]) < min(rmse(plain[many], truth[many]), 0.0797)


def test_errors_after_a_fit_on_texts_alone(restaurants):
    train, test = restaurants
    model = fa.ClauseRater("restaurants").fit(rebuilt(train, overall=None, aspect_ratings=None))
    per_review, per_entity = errors(model, rebuilt(test, overall=None))
    assert per_review < 0.722
    assert per_entity < 0.399
