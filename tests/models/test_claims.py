"""The kernel of fits against its twin."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fastaspect.models.base.claims import Claims
from fastaspect.models.general.encoder import BundledEncoder
from fastaspect.text import tokenize
from tests.reference.claims import fit

LENGTHS = st.lists(st.integers(0, 14), max_size=20)


def random_claims(lengths, dimensions, seed):
    """Their rows overlap, and come in no order. Some are all 0."""
    random = np.random.default_rng(seed)
    table = random.integers(-128, 128, (40, dimensions), np.int8)
    table[::9] = 0
    first = random.integers(0, 26, len(lengths))
    return Claims(table, first, first + np.array(lengths, np.int64))


def each(claims):
    return [claims.table[a:b] for a, b in zip(claims.first, claims.after, strict=True)]


@pytest.mark.usefixtures("simd")
@given(clauses=LENGTHS, phrases=LENGTHS, dimensions=st.sampled_from([36, 128, 256]))
def test_fits_are_the_twins(clauses, phrases, dimensions):
    clauses, phrases = random_claims(clauses, dimensions, 0), random_claims(phrases, dimensions, 1)
    expected = [fit(clause, phrase) for clause in each(clauses) for phrase in each(phrases)]
    found = clauses.fits(phrases)
    assert found.shape == (len(clauses), len(phrases))
    np.testing.assert_allclose(found.ravel(), expected, atol=0.006)


@pytest.mark.usefixtures("simd")
def test_a_fit_does_not_depend_on_its_neighbours():
    clauses, phrases = (random_claims(list(range(14)) * 2, 128, seed) for seed in (0, 1))
    whole, rows = clauses.fits(phrases), np.arange(len(clauses))[:, None]
    assert np.array_equal(whole, np.vstack([clauses[row].fits(phrases) for row in rows]))
    assert np.array_equal(whole, np.hstack([clauses.fits(phrases[row]) for row in rows]))
    assert np.array_equal(Claims.concat([phrases, clauses]).fits(phrases)[len(phrases) :], whole)


def test_a_case_says_the_general_phrase_but_not_the_other_way_round():
    encoder = BundledEncoder("accurate")
    texts = ["The handle snapped in a week.", "The quality is poor.", "The handle is too short."]
    names = encoder.phrases(["poor quality", "handle broke"], "en").claims
    snapped, poor, short = encoder.clauses(tokenize(texts, "en")).claims.fits(names)
    assert snapped[0] > poor[1]
    assert snapped[1] > short[1] + 0.1
    assert poor[0] > poor[1] + 0.2


def test_a_scrap_has_less_merit_than_a_name():
    names = ["arrived late", "poor sound quality", "of the box", "it for me", "but the sound"]
    merits = BundledEncoder("accurate").phrases(names, "en").merits
    assert merits[:2].min() > 0 > merits[2:].max()
