from functools import cache
from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import xlogy

import fastaspect as fa
from fastaspect import metrics
from fastaspect._utils.arrays import normalised, offsets_of
from fastaspect.corpus.access import content_of
from fastaspect.models.laram import inference, solver
from fastaspect.models.laram.inference import Inference, Tally, word_table
from fastaspect.text.flat import CLAUSE_START, FLAG_BITS, Tokens
from tests.reference import laram as reference
from tests.support import SEEDS, read_hotels, rebuilt, sample

N_WORDS, N_COMMON = 12, 2
ALPHA, NOISE, WEIGHT_VARIANCE = 0.7, 0.3, 0.5


def random_case(n_topics, by_word):
    """Reviews as lists of clauses, in which the word N_WORDS is unknown, and tables for them."""
    random = np.random.default_rng(n_topics)
    reviews = [
        [random.integers(N_WORDS + 1, size=random.integers(1, 5)).tolist() for _ in range(size)]
        for size in (3, 0, 5, 1, 4)
    ]
    reviews += [[[N_WORDS], [0, 1], [3], [N_WORDS]], [[N_WORDS]]]
    ratings = np.array([1.2, 0.5, -2, 0.3, np.nan, -1, 1], np.float32)
    codes = [
        word << FLAG_BITS | CLAUSE_START * (place == 0)
        for review in reviews
        for clause in review
        for place, word in enumerate(clause)
    ]
    offsets = offsets_of([sum(map(len, review)) for review in reviews])
    tokens = Tokens(tuple(map(str, range(N_WORDS + 1))), np.array(codes, np.uint32), offsets)
    ids = np.array([*range(N_WORDS), -1], np.int32)
    run = Inference(tokens, ids, ratings, N_COMMON, n_topics, by_word, ALPHA, WEIGHT_VARIANCE)
    log_topics = np.log(random.dirichlet(np.ones(N_WORDS), n_topics).T)
    return reviews, run, log_topics, *random.normal(0, 2, (2, N_WORDS, n_topics))


def segments_of(review, by_word):
    clauses = [[word for word in clause if word < N_WORDS] for clause in review]
    return [[w] for words in clauses for w in words] if by_word else list(filter(None, clauses))


@pytest.mark.parametrize(("n_topics", "by_word"), [(1, False), (3, True), (8, False), (11, False)])
def test_the_e_step_matches_its_twin(simd, n_topics, by_word):
    reviews, run, log_topics, sentiments, direction = random_case(n_topics, by_word)
    table = word_table(log_topics, sentiments, direction)
    tally, statistics = Tally.like(table), np.zeros(table.shape)
    outcome = run.run(table, NOISE, (0, len(reviews)), tally)
    tally.move_to(statistics)
    assert not any(part.any() for part in tally)

    counts, slopes, bends = np.zeros((3, N_WORDS, n_topics))
    bound = error = 0
    for row, (review, rating) in enumerate(zip(reviews, run.ratings.tolist(), strict=True)):
        segments = segments_of(review, by_word)
        shares, *weights = reference.infer(
            segments, rating, log_topics, sentiments, ALPHA, NOISE, WEIGHT_VARIANCE
        )
        own = reference.sentiments_of(segments, sentiments)
        expected = [shares.sum(axis=0), (shares * own).sum(axis=0), *weights]
        assert_allclose([part[row] for part in outcome.posteriors], expected, atol=1e-3)
        bound += (shares * reference.sums_of(segments, log_topics) - xlogy(shares, shares)).sum()
        for words, share in zip(segments, shares, strict=True):
            np.add.at(counts, words, share)
        if not np.isnan(rating):
            error += reference.squared_error(rating, shares, own, *weights)
            slopes += reference.slopes(segments, rating, shares, sentiments, *weights)
            bends += reference.slopes(segments, 0, shares, direction, *weights)
    tallied = statistics[:-1, :, :n_topics].transpose(1, 0, 2)
    assert_allclose(tallied, [counts, slopes, bends], atol=1e-3)
    assert_allclose([outcome.word_bound, outcome.squared_error], [bound, error], rtol=1e-3)


def test_the_twins_squared_error_is_the_mean_over_all_assignments():
    random = np.random.default_rng(0)
    shares, sentiments = random.dirichlet(np.ones(3), 4), random.normal(size=(4, 3))
    means, variances = random.normal(1, 0.3, 3), random.random(3)
    total = 0
    for topics in product(range(3), repeat=4):
        totals = np.bincount(topics, sentiments[range(4), topics], 3)
        error = (0.7 - means @ totals) ** 2 + variances @ totals**2
        total += shares[range(4), topics].prod() * error
    assert_allclose(reference.squared_error(0.7, shares, sentiments, means, variances), total)


@pytest.mark.parametrize("by_word", [False, True])
def test_clauses_match_the_twin(simd, by_word):
    reviews, run, log_topics, sentiments, _ = random_case(3, by_word)
    found = run.run(word_table(log_topics, sentiments), NOISE, (2, len(reviews))).clauses
    expected = []
    for row, review in list(enumerate(reviews))[2:]:
        settings = log_topics, sentiments, ALPHA, NOISE, WEIGHT_VARIANCE
        shares = list(reference.infer(segments_of(review, by_word), run.ratings[row], *settings)[0])
        start = run.tokens.offsets[row]
        for clause in review:
            segments = segments_of([clause], by_word)
            own = np.array([shares.pop(0) for _ in segments])
            if any(N_COMMON <= word < N_WORDS for word in clause):
                topic = own.sum(axis=0).argmax()
                said = own[:, topic] @ reference.sentiments_of(segments, sentiments)[:, topic]
                expected.append(
                    (row, start, start + len(clause), topic, own[:, topic].mean(), said)
                )
            start += len(clause)
    assert_allclose(np.transpose(found), expected, atol=1e-3)


@cache
def planted():
    """Reviews drawn from the model. Hotel k's guests weigh aspect k more than others do."""
    random, n_reviews = np.random.default_rng(0), 4000
    usual, hotels = np.array([0.5, 0.3, 0.2]), random.integers(3, size=n_reviews)
    weights = usual * (random.normal(0.75, 0.2, (n_reviews, 3)) + 0.75 * np.eye(3)[hotels])
    sentiments = random.normal(0, 0.5, (3, 20))
    nouns, opinions = (
        random.integers(10, size=(n_reviews, 3, 3)),
        random.integers(20, size=(n_reviews, 3, 3)),
    )
    stars = sentiments[np.arange(3)[:, None], opinions].sum(axis=2)
    overall = np.clip(3 + (weights * stars).sum(axis=1) + random.normal(0, 0.1, n_reviews), 1, 5)
    texts = [
        " ".join(
            f"Noun{k}x{nouns[d, k, i]} noun{k}x{nouns[d, k, i - 1]} opinion{opinions[d, k, i]}."
            for k, i in product(range(3), repeat=2)
        )
        for d in range(n_reviews)
    ]
    corpus = fa.Corpus.from_texts(texts, overall, hotels)
    seeds = {f"aspect{k}": [f"noun{k}x0", f"noun{k}x1"] for k in range(3)}
    model = fa.LARAM(seeds, n_background=0, smoothing=0.1, spread=1, tol=0).fit(corpus)
    return model, corpus, sentiments, 3 + stars, normalised(weights)


def correlation(first, second):
    return np.corrcoef(first, second)[0, 1]


def test_it_recovers_planted_topics_and_sentiments():
    model, corpus, sentiments, stars, _ = planted()
    tables = model._fitted.state.tables
    opinions = [tables.vocabulary.words.index(f"opinion{number}") for number in range(20)]
    for k, aspect in enumerate(model.aspects_):
        assert set(model.top_words(aspect)) == {f"noun{k}x{number}" for number in range(10)}
        assert correlation(tables.sentiments[opinions, k], sentiments[k]) > 0.98
        strongest = np.abs(sentiments[k] - sentiments[k].mean()).argmax()
        assert f"opinion{strongest}" in model.top_words(aspect, 3, role="modifier")
        assert correlation(model.predict(corpus)[:, k], stars[:, k]) > 0.9


def test_it_recovers_planted_weights():
    model, corpus, _, stars, weights = planted()
    by_review, by_hotel = (model.aspect_weights(corpus, by) for by in ("review", "entity"))
    usual = normalised(weights.mean(axis=0) * stars.std(axis=0))
    assert_allclose(by_review.mean(axis=0), usual, atol=0.05)
    for k in range(3):
        assert correlation(by_review[:, k], weights[:, k]) > 0.3
    hotels = model.rate_entities(corpus).entities
    assert [hotels[row] for row in by_hotel.argmax(axis=0)] == [0, 1, 2]


@pytest.mark.parametrize("unit", ["clause", "word"])
def test_the_bound_rises_and_tol_stops_it(unit):
    trace = fa.LARAM(SEEDS, unit=unit, tol=0, max_iter=40).fit(sample()).trace_
    assert len(trace) == 40
    assert np.diff(trace).min() > -1e-6 * abs(trace[-1])
    assert 3 < fa.LARAM(SEEDS, unit=unit, tol=1e-4).fit(sample()).n_iter_ < 30


def test_weights_sum_to_one_and_are_the_usual_ones_with_nothing_to_go_on():
    corpus = sample()
    model = fa.LARAM(SEEDS).fit(corpus)
    weights = model.aspect_weights(corpus)
    assert weights.shape == (len(corpus), 3)
    assert (weights > 0).all()
    assert_allclose(weights.sum(axis=1), 1)
    assert_array_equal(model.aspect_weights(corpus[5]), weights[5:6])
    means = metrics.entity_means(corpus, model.aspects_, weights)
    assert_allclose(model.aspect_weights(corpus, by="entity"), means)
    blank = model.aspect_weights(fa.Corpus.from_texts(["", "The bed was dirty."], [1, None]))
    assert_allclose(blank[0], blank[1])
    assert model.aspect_weights(corpus[:0], by="entity").shape == (0, 3)


def test_weights_refuse_what_they_cannot_answer():
    with pytest.raises(fa.NotFittedError):
        fa.LARAM(SEEDS).aspect_weights(sample())
    model = fa.LARAM(SEEDS, max_iter=2).fit(sample())
    with pytest.raises(fa.InputError, match="'review' or 'entity'"):
        model.aspect_weights(sample(), by="hotel")
    with pytest.raises(fa.InputError, match="no entities"):
        model.aspect_weights(rebuilt(sample(), entities=None), by="entity")


def test_ratings_average_to_the_overall_rating_unless_it_is_ignored():
    corpus = sample()[sample().overall == 3]
    model = fa.LARAM(SEEDS).fit(sample())
    assert_allclose((model.predict(corpus) * model.aspect_weights(corpus)).sum(axis=1), 3)
    unrated = model.predict(rebuilt(corpus, overall=None))
    assert_array_equal(model.set_params(use_overall=False).predict(corpus), unrated)


def test_shards_and_threads_do_not_change_the_fit(monkeypatch):
    whole = fa.LARAM(SEEDS, max_iter=6).fit(sample()).predict(sample())
    monkeypatch.setattr(inference, "_SHARD_TOKENS", 900)
    monkeypatch.setattr(solver, "_SAMPLED_ITERATIONS", 0)
    one, three = (fa.LARAM(SEEDS, max_iter=6, n_jobs=n).fit(sample()) for n in (1, 3))
    assert_array_equal(one.predict(sample()), three.predict(sample()))
    assert_allclose(one.predict(sample()), whole, atol=1e-3)


def test_a_start_on_a_sample_is_closer_and_ends_as_well(monkeypatch):
    corpus = planted()[1]
    model = fa.LARAM(planted()[0].seeds, n_background=0, tol=0)
    cold = model.fit(corpus).trace_
    monkeypatch.setattr(inference, "_SHARD_TOKENS", len(content_of(corpus).tokens().codes) // 140)
    warm = model.fit(corpus).trace_
    assert warm[0] > cold[2]
    assert warm[-1] == pytest.approx(cold[-1], rel=1e-4)
    assert_array_equal(model.set_params(n_jobs=3).fit(corpus).trace_, warm)


def test_seeds_match_plurals_and_several_words_in_any_language():
    texts = ["Das Zimmer war toll. Das Essen im Haus war mies.", "Das Zimmer war mies im Mai."]
    corpus = fa.Corpus.from_texts(texts * 10, [4, 1] * 10, language="de")
    with pytest.warns(fa.FastaspectWarning, match="Essen am Meer"):
        model = fa.LARAM({"room": ["ZIMMER"], "food": ["Essen im", "Essen am Meer"]}).fit(corpus)
    assert model.rate_reviews(corpus[:2]).mentions.tolist() == [[1, 1], [1, 0]]
    assert fa.LARAM({"bed": ["Beds"], "staff": ["staff"]}).fit(sample()).top_words("bed", 1) == [
        "bed"
    ]


def test_hotels(data_dir):
    corpus = read_hotels(data_dir, "test")
    model = fa.LARAM("rabi-hotels").fit(rebuilt(corpus, aspect_ratings=None))
    ratings, truth = (
        model.rate_entities(corpus).ratings,
        metrics.entity_means(corpus, model.aspects_),
    )
    assert metrics.rmse(ratings, truth) < 0.364
    assert metrics.contrast(ratings, truth, corpus) > 0.351
    assert {"bathroom", "floor"} <= set(model.top_words("room"))
    assert {"walk", "distance"} <= set(model.top_words("location"))
