"""What ARID and ARIM both do."""

from functools import cache

import numpy as np
import pytest

import fastaspect as fa
from fastaspect.models.phrase.gibbs.arid import ARID
from fastaspect.models.phrase.gibbs.arim import ARIM
from tests.support import read_hotels, rebuilt

pytestmark = pytest.mark.parametrize("model", [ARID, ARIM])


@cache
def planted():
    return fa.sample_corpus(4000, rated=0.4)


def error(model):
    fitted = model.fit(planted().corpus[:3000])
    return fa.metrics.rmse(fitted.predict(planted().corpus[3000:]), planted().ratings[3000:])


@pytest.mark.parametrize("sweep", ["serial", "sharded"])
def test_planted_aspects_and_ratings_are_recovered(model, sweep, simd):
    fitted = model(planted().seeds, sweep=sweep, max_iter=60)
    assert error(fitted) < 0.8 * error(fa.Lookup(planted().seeds))
    # The planted topics differ in their modifiers, which ARID does not see.
    n_heads = 5 if model is ARID else 12
    for aspect, heads in planted().heads.items():
        assert set(fitted.top_words(aspect, n_heads)) <= set(heads)
    assert fitted.trace_[-10:].min() > fitted.trace_[0]


def test_the_two_sweeps_are_as_accurate(model):
    serial, sharded = (model(planted().seeds, sweep=sweep) for sweep in ("serial", "sharded"))
    assert error(serial) == pytest.approx(error(sharded), abs=0.015)
    assert serial.trace_[-1] == pytest.approx(sharded.trace_[-1], rel=0.005)


def test_the_trace_is_the_same_for_any_n_jobs(model):
    large = fa.sample_corpus(15_000, rated=0.4)
    one, three = (model(large.seeds, max_iter=4, n_jobs=n).fit(large.corpus) for n in (1, 3))
    np.testing.assert_array_equal(one.trace_, three.trace_)


def by_hand(fitted, pairs, overall):
    """Each phrase's p(topic) and E[stars | topic], and the prior, from Eqs. 9, 10 and 13."""
    joint = fitted._fitted.state.joint
    context = 5 if overall is None else overall - 1
    words, beta, stars = joint.vocabulary, joint.priors[context].astype(float), np.arange(1, 6)
    cells = np.array(
        [
            joint.heads[words.heads.index(h)] * joint.modifiers[words.modifiers.index(m)] * beta
            for h, m in pairs
        ]
    )
    topics = cells.sum(axis=1)
    prior = stars @ beta / beta.sum(axis=0)
    return topics / topics.sum(axis=1, keepdims=True), stars @ cells / topics, prior, context


@pytest.mark.parametrize("overall", [2, 5, None])
def test_predictions_follow_the_equations(model, overall, simd):
    fitted = model(planted().seeds, max_iter=10).fit(planted().corpus)
    pairs = [
        phrase[:2] for aspect in fitted.aspects_[:2] for phrase in fitted.top_phrases(aspect, 3)
    ]
    review = fa.Corpus.from_phrases([pairs], [overall])
    shares, stars, prior, context = by_hand(fitted, pairs, overall)

    mass = shares.sum(axis=0)
    features = np.hstack([(shares * (stars - prior)).sum(axis=0), 0.4 * mass]) / np.tile(
        mass + 2, 2
    )
    wanted = prior[:3] + features @ fitted._fitted.state.weights[context]
    np.testing.assert_allclose(fitted.predict(review)[0], wanted.clip(1, 5), atol=1e-4)

    assert shares.argmax(axis=1).tolist() == [0, 0, 0, 1, 1, 1]
    wanted = [stars[:3, 0].mean(), stars[3:, 1].mean(), prior[2]]
    fitted.set_params(combine="mean")
    np.testing.assert_allclose(fitted.predict(review)[0], wanted, atol=1e-4)


def test_a_review_with_no_phrases_gets_the_lookup(model):
    empty = fa.Corpus.from_phrases([[]] * 3, [2, 3, 4])
    ours, lookup = (
        estimator(planted().seeds, max_iter=3).fit(planted().corpus).predict(empty)
        for estimator in (model, fa.Lookup)
    )
    np.testing.assert_allclose(ours, lookup, atol=0.02)


def test_aspect_ratings_stand_in_for_seeds(model):
    with pytest.warns(fa.FastaspectWarning, match="seeds"):
        fitted = model({aspect: ["zzyzx"] for aspect in planted().seeds}).fit(planted().corpus)
    for aspect, heads in planted().heads.items():
        assert set(fitted.top_words(aspect, 3)) <= set(heads)


def test_no_overall_rating_is_needed(model):
    corpus = rebuilt(planted().corpus, overall=None)
    predicted = model(planted().seeds).fit(corpus[:3000]).predict(corpus[3000:])
    assert fa.metrics.rho_entity(predicted, planted().ratings[3000:]) > 0.75


def test_an_aspect_that_nobody_rated_follows_its_phrases(model):
    ratings = planted().corpus.aspect_ratings
    del ratings["aspect_2"]
    corpus = rebuilt(planted().corpus, aspect_ratings=ratings)
    predicted = model(planted().seeds).fit(corpus).predict(corpus)[:, 1]
    truth = planted().ratings[:, 1]
    assert fa.metrics.rmse(predicted, truth) < 0.95 * fa.metrics.rmse(corpus.overall, truth)


def test_a_corpus_with_no_aspect_rating_is_pointed_to_rabi(model):
    with pytest.raises(fa.InputError, match="RABI"):
        model(planted().seeds).fit(rebuilt(planted().corpus, aspect_ratings=None))


@pytest.mark.parametrize(
    "bad",
    [{"burn_in": 2}, {"alpha": 0}, {"smoothing": -1}, {"sweep": "fast"}, {"combine": "sum"}],
    ids=str,
)
def test_bad_parameters_are_named(model, bad):
    with pytest.raises(fa.InputError, match=next(iter(bad))):
        model(planted().seeds, **bad).fit(planted().corpus)


@pytest.mark.parametrize("size", [1e-4, 1e6])
def test_extreme_priors_give_finite_ratings(model, size):
    fitted = model(planted().seeds, max_iter=5, burn_in=1, alpha=size, smoothing=size)
    assert error(fitted) < 1
    assert np.isfinite(fitted.trace_).all()


@pytest.mark.filterwarnings("ignore::fastaspect.FastaspectWarning")
def test_real_hotels(model, data_dir):
    corpus = read_hotels(data_dir, "test")
    train, test = corpus[:28_000], corpus[28_000:]
    fitted = model("arim-hotels").fit(train)
    assert -fitted.score(test) < 0.718
    assert -fitted.score(test) < -0.98 * fa.Lookup("arim-hotels").fit(train).score(test)
    for aspect in fitted.aspects_:
        assert aspect in fitted.top_words(aspect, 3)
