"""The chains, against exact posteriors, their twins and recounts."""

from collections import Counter
from dataclasses import replace
from functools import cache
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fastaspect._utils.arrays import normalised, offsets_of
from fastaspect._utils.threads import Workers
from fastaspect.models.phrase.gibbs import chain as chain_module
from fastaspect.models.phrase.gibbs.chain import Documents, Sampling
from fastaspect.models.phrase.gibbs.phrase_levels import PhraseLevelChain, Polarities
from fastaspect.models.phrase.gibbs.review_levels import ReviewLevelChain
from tests.reference import gibbs as twin

MODELS = ["arim", "arid", "satm"]
# Total variation from the exact posterior. Chance leaves about half of it after these sweeps.
TOLERANCE, SWEEPS = 0.035, 40_000


def chain_of(problem, *, serial, n_threads=1, seed=0):
    p, random = problem, np.random.default_rng(seed)
    ids = (np.asarray(column, np.int32) for column in (p.heads, p.modifiers))
    documents = Documents(*ids, p.offsets, p.contexts.astype(np.int32))
    sampling = Sampling(p.head_prior, p.n_modifiers, p.smoothing, p.alpha, serial, n_threads)
    _, n_levels, n_topics = p.level_prior.shape
    topics = random.integers(n_topics, size=len(p.heads), dtype=np.int32)
    if p.given is not None:
        levels = np.where(p.given < 0, random.integers(n_levels, size=p.given.shape), p.given)
        return ReviewLevelChain(documents, sampling, topics, levels, p.given < 0, p.level_prior)
    levels = random.integers(n_levels, size=len(p.heads))
    polarities = None if p.classes is None else Polarities(p.classes, p.polarity_prior)
    return PhraseLevelChain(documents, sampling, topics, levels, p.level_prior, polarities)


def state_of(chain):
    levels = chain.levels[:, : chain.n_topics] if chain.levels.ndim == 2 else chain.levels
    return chain.topics.astype(int), levels.astype(int)


def tiny(heads, modifiers, lengths, **rest):
    prior = np.array([[[0.7, 0.2], [0.3, 0.8]], [[0.25, 0.5], [0.75, 0.5]]])
    head_prior = np.array([[1.2, 0.2], [0.2, 0.2]])
    columns = np.array(heads), np.array(modifiers), offsets_of(lengths), np.arange(len(lengths))
    return twin.Problem(*columns, head_prior, 3, 0.3, 0.4, prior, **rest)


TINY = {
    "arim": tiny([0, 1, 1, 0, 1, 0], [0, 1, 0, 0, 2, 1], [3, 3], given=np.array([[0, 1], [1, 1]])),
    "arim, a missing rating and a repeated modifier": tiny(
        [0, 0, 1, 0, 1], [0, 0, 1, 0, 1], [3, 2], given=np.array([[-1, 1], [0, 1]])
    ),
    "arid": tiny([0, 1, 0], [0, 1, 1], [2, 1]),
    "satm": tiny(
        [0, 1, 0],
        [0, 1, 1],
        [2, 1],
        classes=np.array([0, 1, 1], np.int32),
        polarity_prior=np.array([[1.5, 0.3], [0.4, 1.1]]),
    ),
}


def exact_posterior(problem, without=None):
    n_phrases, n_topics = len(problem.heads), problem.head_prior.shape[1]
    shape = (n_phrases,) if problem.given is None else problem.given.shape
    fixed = [-1] * n_phrases if problem.given is None else problem.given.ravel().tolist()
    choices = [(0, 1) if level < 0 else (level,) for level in fixed]
    weights = {}
    for state in product(product(range(n_topics), repeat=n_phrases), product(*choices)):
        factors = twin.log_factors(problem, np.array(state[0]), np.reshape(state[1], shape))
        weights[state] = np.exp(sum(factors.values()) - factors.get(without, 0))
    return dict(zip(weights, normalised(np.array(list(weights.values()))), strict=True))


def frequencies(chain):
    chain._refresh(0)
    visits = Counter()
    for key in np.random.SeedSequence(0).generate_state(SWEEPS, np.uint64).tolist():
        chain._draw_serial(key, 0, len(chain.documents.contexts))
        visits[tuple(tuple(part.ravel().tolist()) for part in state_of(chain))] += 1 / SWEEPS
    return visits


@cache
def visited(name):
    return frequencies(chain_of(TINY[name], serial=True))


def distance(first, second):
    return sum(abs(first.get(state, 0) - second.get(state, 0)) for state in first | second) / 2


@pytest.mark.parametrize("name", TINY)
def test_the_serial_chain_visits_states_as_the_exact_posterior_says(name):
    assert distance(dict(visited(name)), exact_posterior(TINY[name])) < TOLERANCE


@pytest.mark.parametrize("name", TINY)
def test_that_test_fails_if_any_factor_is_left_out(name):
    problem = TINY[name]
    factors = set(twin.log_factors(problem, *state_of(chain_of(problem, serial=True))))
    # β is a constant where every rating is given.
    for factor in factors - {"beta"} if name == "arim" else factors:
        assert distance(dict(visited(name)), exact_posterior(problem, factor)) > 2 * TOLERANCE


@pytest.mark.parametrize("name", TINY)
def test_that_test_fails_if_the_head_term_is_normalised_as_printed_in_eq_11(name):
    problem = TINY[name]
    chain = chain_of(problem, serial=True)
    chain.heads.prior_totals[:] = problem.n_modifiers * problem.smoothing
    assert distance(dict(frequencies(chain)), exact_posterior(problem)) > 2 * TOLERANCE


def test_a_missing_rating_is_not_drawn_from_a_plain_product():
    problem = tiny([0] * 7, [0, 0, 0, 0, 1, 1, 2], [3, 4], given=np.array([[-1], [0]]))
    problem = replace(problem, head_prior=np.ones((1, 1)), level_prior=problem.level_prior[..., :1])
    visits = dict(frequencies(chain_of(problem, serial=True)))
    assert distance(visits, exact_posterior(problem)) < 0.01
    product_rule = normalised(np.array([0.7 * (1.3 / 4.9) ** 3, 0.3 * (0.3 / 0.9) ** 3]))
    assert abs(visits[(0,) * 7, (0, 0)] - product_rule[0]) > 0.1


def random_problem(model, n_topics, n_levels, lengths, seed=0):
    random = np.random.default_rng(seed)
    offsets, contexts = offsets_of(lengths), random.integers(3, size=len(lengths))
    heads, modifiers = random.integers(40, size=offsets[-1]), random.integers(9, size=offsets[-1])
    head_prior = 0.1 + 3 * (random.random((40, n_topics)) < 0.1)
    beta = normalised(0.05 + random.random((3, n_levels, n_topics)), axis=1)
    problem = twin.Problem(heads, modifiers, offsets, contexts, head_prior, 9, 0.1, 0.3, 5 * beta)
    if model == "arim":
        ratings = random.integers(n_levels, size=(len(lengths), n_topics))
        ratings[(random.random(ratings.shape) < 0.6) & (np.array(lengths) != 2)[:, None]] = -1
        return replace(problem, level_prior=beta, given=ratings)
    if model == "satm":
        classes = random.integers(3, size=9, dtype=np.int32)
        return replace(problem, classes=classes, polarity_prior=0.2 + random.random((3, n_levels)))
    return problem


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize(
    ("n_topics", "n_levels"), [(1, 2), (5, 5), (8, 5), (12, 5), (19, 5), (27, 5), (9, 11)]
)
def test_the_sharded_sweep_draws_what_its_twin_draws(model, n_topics, n_levels, simd):
    # Full and partial bundles, and documents longer than a chunk.
    problem = random_problem(model, n_topics, n_levels, [1] * 3 + [2] * 9 + [5] * 11 + [70] * 8)
    chain = chain_of(problem, serial=False)
    for key in 0x0123456789ABCDEF, 0xFEDCBA9876543210:
        chain._refresh(0)
        *expected, trace = twin.sharded_sweep(problem, *state_of(chain), key)
        assert chain._sweep(key, Workers(1)) == pytest.approx(trace, rel=1e-3)
        for drawn, wanted in zip(state_of(chain), expected, strict=True):
            # Single precision may tip a draw that falls on a boundary.
            assert (drawn == wanted).mean() > 0.99


@pytest.mark.parametrize("prior", [1e-4, 0.1])
@pytest.mark.parametrize(("n_topics", "n_levels"), [(1, 2), (3, 5), (8, 5), (19, 5), (9, 11)])
@pytest.mark.parametrize("model", MODELS)
def test_the_serial_sweep_makes_the_draws_that_the_joint_implies(
    model, n_topics, n_levels, prior, simd
):
    problem = random_problem(model, n_topics, n_levels, [1, 2, 5, 20])
    sweep = twin.serial_sweep if model == "arim" else twin.serial_phrase_sweep
    problem = replace(problem, smoothing=prior, alpha=3 * prior)
    chain = chain_of(problem, serial=True)
    chain._refresh(0)
    for key in 0x0123456789ABCDEF, 0xFEDCBA9876543210:
        *expected, trace = sweep(problem, *state_of(chain), key)
        assert chain._sweep(key, Workers(1)) == pytest.approx(trace, rel=1e-6)
        np.testing.assert_equal(state_of(chain), expected)


@pytest.mark.parametrize("n_topics", [3, 30])
def test_rounding_does_not_swamp_a_small_prior_when_a_phrase_is_left_out(n_topics, simd):
    # No modifier recurs, so a phrase that is left out has only the prior.
    problem = random_problem("arim", n_topics, 5, [4] * 50)
    problem = replace(problem, modifiers=np.arange(200), n_modifiers=200, smoothing=1e-4)
    chain = chain_of(problem, serial=False)
    chain._refresh(0)
    *expected, trace = twin.sharded_sweep(problem, *state_of(chain), 1, rounding=np.copy)
    assert chain._sweep(1, Workers(1)) == pytest.approx(trace, rel=1e-4)
    for drawn, wanted in zip(state_of(chain), expected, strict=True):
        assert (drawn == wanted).mean() > 0.98


def test_the_random_numbers_are_uniform_and_unrelated():
    keys = np.random.SeedSequence(1).generate_state(2, np.uint64).tolist()
    draws = np.array([[twin.uniform(k, i) for i in range(20_000)] for k in (*keys, ~keys[0])])
    for first, second in (draws[0, 1:], draws[0, :-1]), draws[:2], draws[::2]:
        cells = np.histogram2d(first, second, 10, [(0, 1)] * 2)[0]
        assert ((cells - cells.mean()) ** 2 / cells.mean()).sum() < 150


@given(
    model=st.sampled_from(MODELS),
    serial=st.booleans(),
    n_topics=st.integers(1, 20),
    n_levels=st.integers(2, 11),
    lengths=st.lists(st.integers(1, 40), min_size=1, max_size=30),
    n_sweeps=st.integers(1, 4),
)
def test_counts_and_their_mean_equal_a_recount(
    model, serial, n_topics, n_levels, lengths, n_sweeps
):
    problem = random_problem(model, n_topics, n_levels, sorted(lengths))
    chain, recounts = chain_of(problem, serial=serial), []

    def check(log_likelihood):
        topics, levels = state_of(chain)
        recounts.append(twin.tables(problem, topics, levels))
        del recounts[-1]["topics"]
        for name, (counts, prior) in recounts[-1].items():
            table, used = getattr(chain, name), slice(counts.shape[-1])
            np.testing.assert_array_equal(np.rint(table.weights[..., used] - prior), counts)
            np.testing.assert_array_equal(table.totals[..., used], counts.sum(axis=0))
        assert -np.inf < log_likelihood < 0
        if problem.given is not None:
            assert (levels == problem.given)[problem.given >= 0].all()

    chain.run(n_sweeps, n_sweeps // 2, np.random.default_rng(1), check)
    for name in recounts[0]:
        mean = np.mean([recount[name][0] for recount in recounts[n_sweeps // 2 :]], axis=0)
        np.testing.assert_allclose(getattr(chain, name).mean_counts, mean, atol=1e-3)


@pytest.mark.parametrize("model", MODELS)
def test_neither_the_shards_nor_the_threads_change_a_draw(model, monkeypatch):
    problem = random_problem(model, 6, 5, np.repeat(np.arange(1, 30), 25))
    results = []
    for cells, n_threads in (1 << 19, 1), (300, 1), (2000, 3):
        monkeypatch.setattr(chain_module, "_SHARD_CELLS", cells)
        chain = chain_of(problem, serial=False, n_threads=n_threads)
        assert chain.n_workers == n_threads
        chain.run(5, 2, np.random.default_rng(0), float)
        results.append((*state_of(chain), chain.modifiers.estimate()))
    np.testing.assert_equal(results[1:], [results[0]] * 2)


@pytest.mark.parametrize("serial", [True, False])
def test_counts_stay_exact_past_the_range_of_single_precision(serial):
    lengths = [3] + [64] * 2**18
    zeros = np.zeros(2**24 + 3, np.int32)
    columns = zeros, zeros, offsets_of(lengths), np.zeros(len(lengths), np.int32)
    ratings = np.zeros((len(lengths), 1), int)
    problem = twin.Problem(*columns, np.ones((1, 1)), 1, 0.1, 0.3, np.full((1, 2, 1), 0.5), ratings)
    chain = chain_of(problem, serial=serial)
    chain.run(1, 0, np.random.default_rng(0), float)
    assert chain.heads.totals[0] == chain.modifiers.totals[0, 0] == 2**24 + 3
