from functools import cache

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import fastaspect as fa
from fastaspect import metrics
from fastaspect._utils.arrays import normalised
from fastaspect.models.phrase import review_em
from tests.reference import graos as reference
from tests.support import SEEDS, read_hotels, rebuilt, sample

STARS = np.arange(1, 6)
GAUSSIAN = normalised(np.exp(-(((STARS[:, None] - STARS) / 0.7) ** 2) / 2))
FREQUENCIES = np.array([0.1, 0.15, 0.2, 0.25, 0.3])


@pytest.mark.parametrize("n_background", [0, 6, 9])
def test_iterations_match_the_twin(simd, monkeypatch, n_background):
    monkeypatch.setattr(review_em, "_MOST_STEP_PHRASES", 40)
    made = fa.sample_corpus(40, 2, phrases_a_review=3)
    corpus = rebuilt(made.corpus, overall=np.where(np.arange(40) % 3, made.corpus.overall, np.nan))
    seeds = {aspect: words[:1] for aspect, words in made.seeds.items()}
    model = fa.GRAOS(seeds, n_background=n_background)
    data = model._data(model._training(corpus))
    random, n_topics = np.random.default_rng(0), data.n_topics
    heads = normalised(random.random(data.seed_counts.shape), axis=0)
    modifiers = normalised(random.random((len(data.vocabulary.modifiers), 5, n_topics)), axis=0)
    solver = review_em.ReviewSolver(data, (heads, modifiers), GAUSSIAN, FREQUENCIES, 0.4, 0.1)

    pairs = np.split(np.transpose(data.phrases[:2]), data.phrases.offsets[1:-1])
    overall = [None if level == 5 else level for level in data.overall_level]
    state, priors = (heads, modifiers, np.zeros((40, n_topics))), (data.seed_counts + 0.1, 0.1)
    for _ in range(3):
        bound, *state = reference.iterate(
            pairs, overall, *state, GAUSSIAN, FREQUENCIES, 0.4, priors
        )
        assert_allclose(solver.iterate(), bound, rtol=1e-6)
        ours = solver.heads, solver.modifiers, solver.mass[:, :n_topics]
        for table, expected in zip(ours, state, strict=True):
            assert_allclose(table, expected, rtol=1e-4, atol=1e-6)


@cache
def planted():
    """Reviews drawn from the model: eight heads an aspect, and three modifiers a rating in it."""
    random, n_reviews = np.random.default_rng(0), 3000
    overall = random.choice(STARS, n_reviews, p=FREQUENCIES)
    reviews = []
    for stars in overall:
        topics = random.choice(3, 10, p=random.dirichlet(np.ones(3)))
        levels = random.choice(STARS, 10, p=GAUSSIAN[stars - 1])
        drawn = zip(
            topics, levels, random.integers(8, size=10), random.integers(3, size=10), strict=True
        )
        reviews.append([(f"h{k}x{h}", f"m{k}x{s}x{m}") for k, s, h, m in drawn])
    seeds = {f"aspect{k}": [f"h{k}x0", f"h{k}x1"] for k in range(3)}
    return fa.Corpus.from_phrases(reviews, overall), seeds


def test_it_recovers_planted_heads_and_modifiers():
    corpus, seeds = planted()
    model = fa.GRAOS(seeds, n_background=0, alpha=1, seed_weight=0.1, tol=0).fit(corpus)
    assert np.diff(model.trace_).min() > -1e-7 * abs(model.trace_[-1])
    for k, aspect in enumerate(seeds):
        assert set(model.top_words(aspect, 8)) == {f"h{k}x{head}" for head in range(8)}
        posteriors = [model.posterior(f"h{k}x5", f"m{k}x{stars}x0") for stars in STARS]
        assert {posterior.aspect for posterior in posteriors} == {aspect}
        assert_allclose([posterior.rating for posterior in posteriors], STARS, atol=0.2)
    assert metrics.rmse(model.predict_overall(corpus), corpus.overall) < 0.3


def test_reviews_with_no_overall_rating_teach_it():
    corpus, seeds = planted()
    few = rebuilt(corpus, overall=np.where(np.arange(len(corpus)) < 30, corpus.overall, np.nan))
    alone, helped = (
        metrics.rmse(fa.GRAOS(seeds).fit(part).predict_overall(corpus), corpus.overall)
        for part in (few[:30], few)
    )
    assert helped < 0.8 * alone


def test_an_unrated_review_is_rated_around_its_predicted_overall_rating():
    corpus, seeds = planted()
    model = fa.GRAOS(seeds).fit(corpus)
    unrated = fa.Corpus.from_phrases([[("h0x0", f"m0x{stars}x0")] * 400 for stars in (1, 5)])
    assert_allclose(model.predict_overall(unrated), [1, 5])
    assert_allclose(model.predict(unrated), model.predict(rebuilt(unrated, overall=[1, 5])))
    # Likelihoods far below the smallest double still train.
    assert np.isfinite(fa.GRAOS(seeds).fit(fa.Corpus.concat([corpus[:50], unrated])).trace_).all()


def test_predict_overall_reads_only_the_text_and_answers_on_the_overall_scale():
    corpus = rebuilt(sample(), overall=sample().overall * 2, scale=(2, 10))
    with pytest.raises(fa.NotFittedError):
        fa.GRAOS(SEEDS).predict_overall(corpus)
    model = fa.GRAOS(SEEDS).fit(corpus)
    predicted = model.predict_overall(corpus)
    assert metrics.rho(predicted, corpus.overall) > 0.7
    assert_array_equal(model.predict_overall(rebuilt(corpus, overall=None)), predicted)
    assert_array_equal(model.predict_overall(corpus[9]), predicted[9:10])
    assert_allclose(
        model.predict_overall(fa.Corpus.from_texts([""])), corpus.overall.mean(), atol=0.02
    )
    assert model.predict_overall(corpus[:0]).shape == (0,)


@pytest.mark.filterwarnings("ignore::fastaspect.FastaspectWarning")
def test_hotels(data_dir):
    corpus = read_hotels(data_dir, "test")
    model = fa.GRAOS("rabi-hotels").fit(rebuilt(corpus, aspect_ratings=None))
    ratings, truth = (
        model.rate_entities(corpus).ratings,
        metrics.entity_means(corpus, model.aspects_),
    )
    assert metrics.rmse(ratings, truth) < 0.417
    assert metrics.contrast(ratings, truth, corpus) > 0.38
    assert "friendly" in model.top_words("front_desk", role="modifier")
