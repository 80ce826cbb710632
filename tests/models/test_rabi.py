import numpy as np
import pytest

import fastaspect as fa
from fastaspect import metrics
from tests.support import read_hotels, rebuilt


@pytest.fixture(scope="module")
def planted():
    return fa.sample_corpus(4000, n_entities=40)


@pytest.mark.parametrize("model", [fa.RABI, fa.RA, fa.QPLSA])
@pytest.mark.parametrize("unrated", [0, 0.3])
@pytest.mark.usefixtures("simd")
def test_the_objective_never_falls(planted, model, unrated):
    overall = np.where(np.arange(4000) < unrated * 4000, np.nan, planted.corpus.overall)
    fitted = model(planted.seeds, tol=0, max_iter=60).fit(rebuilt(planted.corpus, overall=overall))
    assert fitted.n_iter_ == 60
    assert np.diff(fitted.trace_).min() > -1e-6 * abs(fitted.trace_[-1])
    assert fitted.trace_[-1] > fitted.trace_[0]


@pytest.mark.parametrize("model", [fa.RABI, fa.RA, fa.QPLSA])
def test_planted_aspects_and_ratings_are_recovered(planted, model):
    corpus = planted.corpus
    fitted = model(planted.seeds).fit(corpus)
    for aspect, heads in planted.heads.items():
        assert len(set(fitted.top_words(aspect, 15)) & set(heads)) >= 14
    predicted = fitted.rate_entities(corpus).ratings
    truth = metrics.entity_means(corpus, fitted.aspects_)
    assert metrics.contrast(predicted, truth, corpus) > 0.7


def test_the_bias_is_estimated_or_taken_as_given(planted):
    corpus = planted.corpus
    estimated = fa.RABI(planted.seeds).fit(corpus)
    assert estimated.bias_ == pytest.approx(planted.bias, abs=0.1)
    assert estimated.bias_ == pytest.approx(fa.rating_bias(corpus), abs=1e-6)
    assert estimated.score(corpus) > fa.OverallMinusBias().fit(corpus).score(corpus) + 0.03

    unlabelled = rebuilt(corpus, aspect_ratings=None)
    given = fa.RABI(planted.seeds, bias=fa.rating_bias(corpus)).fit(unlabelled)
    np.testing.assert_allclose(given.predict(corpus), estimated.predict(corpus), atol=1e-6)
    flat = dict.fromkeys(planted.seeds, 0)
    assert fa.RABI(planted.seeds, bias=flat).fit(unlabelled).bias_ == flat


@pytest.mark.parametrize("bias", [{"aspect_9": 0.1}, {"aspect_1": np.nan}, {"aspect_1": 9}, [0.1]])
def test_a_bad_bias_is_refused(planted, bias):
    with pytest.raises(fa.InputError, match="bias"):
        fa.RABI(planted.seeds, bias=bias).fit(planted.corpus)


def test_aspects_are_found_unaided(planted):
    model = fa.RABI(4).fit(planted.corpus)
    for heads in planted.heads.values():
        found = (set(model.top_words(aspect, 10)) & set(heads) for aspect in model.aspects_)
        assert max(map(len, found)) >= 9


def test_eq_21_pools_the_posteriors_and_ignores_the_stars():
    pairs = [("room", "fine"), ("room", "poor"), ("staff", "fine"), ("day", "poor")]
    reviews = [pairs[:1], pairs[1:], pairs[::2], pairs[1::2]]
    corpus = fa.Corpus.from_phrases(reviews, [5, 2, 4, 1], list("aabb"))
    seeds, bias = {"room": ["room"], "service": ["staff"]}, {"room": 0.0, "service": 0.0}
    model = fa.RABI(seeds, bias=bias, use_overall=False).fit(corpus)
    posteriors = [model.posterior(*pair) for pair in pairs]
    assert [p.aspect for p in posteriors[:3]] == ["room", "room", "service"]
    assert posteriors[0].rating > posteriors[1].rating
    assert posteriors[3].probabilities.sum() + posteriors[3].background == pytest.approx(1)
    weighted = sum((p.probabilities * p.ratings).sum(axis=1) for p in posteriors)
    expected = weighted / sum(p.probabilities.sum(axis=1) for p in posteriors)
    np.testing.assert_allclose(model.rate_entities(corpus).ratings[0], expected, rtol=1e-5)
    assert (model.predict(rebuilt(corpus, overall=[1, 1, 1, 1])) == model.predict(corpus)).all()


def test_modifier_seeds_and_compounds_bind_their_phrases():
    reviews = [[("carpet", "not dirty"), ("Ocean Views", "lovely"), ("front desk", "kind")]] * 9
    seeds = {"clean": ["Dirty"], "room": ["view"], "staff": ["front desks"]}
    corpus = fa.Corpus.from_phrases(reviews, [4] * 9)
    model = fa.RABI(seeds, bias={}).fit(corpus)
    assert [item.aspect for item in model.explain(corpus)[0]] == list(seeds)
    assert model.top_phrases("clean")[0][:2] == ("carpet", "not dirty")


def test_held_out_likelihood_improves_with_fitting(planted):
    train, test = planted.corpus[:3000], planted.corpus[3000:]
    early, late = (
        fa.RABI(planted.seeds, max_iter=n).fit(train).log_likelihood(test) for n in (1, 30)
    )
    assert early < late < 0


def test_qplsa_uses_pooled_parameters_for_a_new_entity(planted):
    corpus = planted.corpus[:200]
    model = fa.QPLSA(planted.seeds).fit(planted.corpus)
    unseen = model.predict(rebuilt(corpus, entities=["new"] * 200))
    assert (unseen == model.predict(rebuilt(corpus, entities=None))).all()
    assert (unseen != model.predict(corpus)).any()


def test_protocol_a_floors_on_real_hotels(data_dir):
    corpus = read_hotels(data_dir, "train")
    unlabelled = rebuilt(corpus, aspect_ratings=None)
    model = fa.RABI("rabi-hotels", bias=fa.rating_bias(corpus, "entities")).fit(unlabelled)
    truth = metrics.entity_means(corpus, model.aspects_)
    assert metrics.rmse(model.rate_entities(unlabelled).ratings, truth) < 0.338
    eq_21 = model.set_params(use_overall=False).rate_entities(unlabelled).ratings
    assert metrics.rmse(eq_21, truth) < 0.484
    assert metrics.rho(eq_21, truth) > 0.67
    assert metrics.contrast(eq_21, truth, corpus) > 0.38
    assert {"clean", "dirty", "smell"} <= set(model.top_words("cleanliness", 5))
