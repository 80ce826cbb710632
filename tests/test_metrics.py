import numpy as np
import pytest

import fastaspect as fa
from fastaspect import metrics
from fastaspect.corpus.scale import Levels, Scale
from fastaspect.models.base import priors

NAN = np.nan


def test_rmse_and_rho_skip_missing_truth():
    predicted, truth = [[1, 2, 9], [3, 5, 4]], [[2, 2, NAN], [3, 3, 5]]
    assert metrics.rmse(predicted, truth) == pytest.approx(np.sqrt(6 / 5))
    expected = np.corrcoef([1, 2, 3, 5, 4], [2, 2, 3, 3, 5])[0, 1]
    assert metrics.rho(predicted, truth) == pytest.approx(expected)


def test_a_constant_row_counts_as_zero():
    predicted = np.array([[1, 2, 3], [4, 4, 4], [1, 2, 3]])
    truth = np.array([[2, 3, 4], [1, 2, 3], [NAN, NAN, NAN]])
    assert metrics.rho_aspect(predicted, truth) == pytest.approx(0.5)
    assert metrics.rho_entity(predicted.T, truth.T) == pytest.approx(0.5)


@pytest.mark.parametrize("truth", [[[1.0]], [[NAN, NAN]]])
def test_tables_that_cannot_be_compared_are_refused(truth):
    with pytest.raises(fa.InputError):
        metrics.rmse([[1, 2]], truth)


def test_contrast_is_zero_without_text_and_one_for_the_truth():
    corpus = fa.sample_corpus(2000, n_entities=50, rated=0.5).corpus
    truth = metrics.entity_means(corpus, list(corpus.aspect_ratings))
    for baseline in fa.Overall(), fa.OverallMinusBias(), fa.Lookup():
        assert (
            metrics.contrast(baseline.fit(corpus).rate_entities(corpus).ratings, truth, corpus) == 0
        )
    shifted = truth + np.arange(50)[:, None]
    assert metrics.contrast(shifted, truth, corpus) == pytest.approx(1)


@pytest.fixture
def corpus():
    ratings = {"room": [5, 3, None, 2], "spa": [None] * 4}
    return fa.Corpus.from_texts(
        [""] * 4, [9, 9, 9, 1], ["a", "a", "a", "b"], ratings, "en", (1, 9), (1, 5)
    )


def test_bias_over_reviews_and_over_entities(corpus):
    assert fa.rating_bias(corpus) == pytest.approx({"room": 4 - 10 / 3})
    assert fa.rating_bias(corpus, over="entities") == pytest.approx({"room": 3 - 3})


def test_the_baselines(corpus):
    probe = fa.Corpus.from_texts([""] * 3, [5, 1, None])
    seeds = {"room": []}
    assert fa.Overall(seeds).fit(corpus).predict(probe).ravel().tolist() == [5, 1, 4]
    minus = fa.OverallMinusBias(seeds, bias={"room": 0.5}).fit(corpus)
    assert minus.predict(probe).ravel().tolist() == [4.5, 1, 3.5]
    assert fa.Lookup(seeds).fit(corpus).predict(probe).ravel() == pytest.approx([4, 2, 10 / 3])


def test_the_starred_variant_subtracts_the_bias():
    planted = fa.sample_corpus(500)
    plain = fa.RA(planted.seeds, use_overall=False)
    starred = fa.BiasCorrected(plain, planted.bias).fit(planted.corpus)
    assert not hasattr(plain, "aspects_")
    expected = plain.fit(planted.corpus).rate_entities(planted.corpus).ratings
    expected = np.clip(expected - list(planted.bias.values()), 1, 5)
    np.testing.assert_allclose(starred.rate_entities(planted.corpus).ratings, expected)


def test_beta_is_the_smoothed_share_of_each_aspect_rating():
    overall, truth = np.array([5.0] * 1000), np.array([[4.0, NAN]] * 750 + [[1.0, NAN]] * 250)
    beta = priors.aspect_given_overall(overall, truth, Levels(5), Levels(5))
    np.testing.assert_allclose(beta.sum(axis=2), 1)
    np.testing.assert_allclose(beta[[4, 5], 0], [[0.25, 0, 0, 0.75, 0]] * 2, atol=0.003)
    np.testing.assert_allclose(beta[:5, 1], priors.near_diagonal(Levels(5), Levels(5)))


@pytest.mark.parametrize(
    ("scale", "ratings", "count"),
    [
        ((1, 5), [1, NAN], 5),
        ((1, 5), [3.5], 9),
        ((1, 10), [7], 10),
        ((0, 100), [55], 11),
        ((0, 1), [1], 2),
    ],
)
def test_levels_follow_the_scale(scale, ratings, count):
    scale = Scale.of(scale)
    assert Levels.covering(scale.to_stars(np.array(ratings)), scale).count == count
