from types import SimpleNamespace
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fastaspect._kernels import fastest
from fastaspect._kernels.phrase import em
from fastaspect._utils.arrays import normalised, offsets_of
from fastaspect.corpus.scale import Levels
from fastaspect.models.phrase.em_solver import Solver, Triples
from fastaspect.models.phrase.joint import Joint
from fastaspect.models.phrase.vocabulary import Indexed
from tests.reference import rabi

pytestmark = pytest.mark.usefixtures("simd")
SEEDS = st.integers(0, 2**32)
TOPICS = st.sampled_from([1, 3, 7, 8, 9, 20])


def random_phrases(random, n_reviews, n_heads, n_modifiers):
    offsets = offsets_of(random.integers(0, 30, n_reviews) + (np.arange(n_reviews) < 5))
    heads, modifiers = (
        random.integers(n, size=offsets[-1], dtype=np.int32) for n in (n_heads, n_modifiers)
    )
    return Indexed(heads, modifiers, offsets, np.arange(offsets[-1]))


@given(SEEDS, TOPICS, st.integers(1, 40), st.integers(1, 6), st.integers(2, 5))
def test_an_iteration_is_the_papers(seed, n_topics, n_heads, n_modifiers, n_levels):
    random = np.random.default_rng(seed)
    phrases = random_phrases(random, 12, n_heads, n_modifiers)
    ratings = (np.arange(12) % n_levels).astype(np.int32)
    reviews = np.repeat(np.arange(12), np.diff(phrases.offsets))
    listed = list(zip(phrases.heads, phrases.modifiers, ratings[reviews], reviews, strict=True))
    head = normalised(random.random((n_heads, n_topics)) + 0.1, 0)
    modifier = normalised(random.random((n_modifiers, n_topics, n_levels)) + 0.1, 0)
    level = normalised(random.random((n_levels, n_topics, n_levels)) + 0.1)
    topic = normalised(random.random((n_levels, n_topics)) + 0.1)
    tau = random.integers(0, 3, head.shape) * 1.0

    def as_priors(level, topic):
        return (level * topic[..., None]).transpose(0, 2, 1)

    frequencies, no_pull = np.full(n_levels, 1 / n_levels), np.zeros((n_levels, n_levels))
    vocabulary = SimpleNamespace(heads=head, modifiers=modifier)
    data = SimpleNamespace(phrases=phrases, weights=None, vocabulary=vocabulary)
    with patch("fastaspect.models.phrase.em_solver._BAND_CONTEXTS", 1 + seed % 8):
        triples = Triples.of(data, ratings, n_levels + 1)
    priors = np.concatenate([as_priors(level, topic), np.ones((1, n_levels, n_topics))])
    solver = Solver(
        triples,
        (head, modifier.transpose(0, 2, 1), priors),
        tau,
        0.5,
        lambda *tables: fastest(em).maximise_priors(*tables, frequencies, no_pull, n_topics),
    )
    for _ in range(2):
        log_prior = ((tau + 0.5) * np.log(head)).sum() + 0.5 * np.log(modifier).sum()
        log_prior += np.log(topic).sum()
        head, modifier, level, topic, log_likelihood = rabi.iterate(
            listed, head, modifier, level, topic, tau, 0.5
        )
        assert solver.iterate() == pytest.approx(log_likelihood + log_prior, rel=1e-5, abs=1e-3)
        heads, modifiers, priors = solver.tables()
        np.testing.assert_allclose(heads, head, rtol=2e-4)
        np.testing.assert_allclose(modifiers, modifier.transpose(0, 2, 1), rtol=2e-4)
        np.testing.assert_allclose(priors[:-1], as_priors(level, topic), rtol=2e-4)
        np.testing.assert_allclose(priors[-1], priors[:-1].mean(axis=0), rtol=2e-4)


@given(SEEDS, TOPICS, st.booleans())
def test_reading_is_eqs_19_to_21(seed, n_topics, hard):
    random = np.random.default_rng(seed)
    shapes = (9, n_topics), (6, 5, n_topics), (6, 5, n_topics), (5, n_topics)
    joint = Joint(None, Levels(5), *(random.random(shape, np.float32) + 0.01 for shape in shapes))
    phrases = random_phrases(random, 10, 9, 7)
    contexts = random.integers(6, size=10, dtype=np.int32)
    reading = joint.read(phrases, contexts, hard=hard, n_jobs=None)
    for ours, expected in zip(reading, rabi.read(joint, phrases, contexts, hard), strict=True):
        np.testing.assert_allclose(ours, expected, rtol=1e-4, atol=1e-4)
