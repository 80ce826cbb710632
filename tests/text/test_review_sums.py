import numpy as np
import pytest

from fastaspect.corpus import repeats
from fastaspect.text import flat, tokenize
from tests.reference import review_sums as reference

LENGTHS = [0, 1, 9, 10, 0, 23, 24, 25, 47, 48, 500, 0]


@pytest.fixture
def tokens(monkeypatch):
    monkeypatch.setattr(flat, "_BLOCK", 2)
    monkeypatch.setattr(repeats, "_SHARD_TOKENS", 30)
    random, words = np.random.default_rng(0), ["a", "b", "room", "café", "extraordinarily", "."]
    return tokenize([" ".join(random.choice(words, length)) for length in LENGTHS], "en")


@pytest.mark.parametrize("most", [1, 24, 10**9])
def test_sums_match_the_twin(tokens, most):
    values = np.random.default_rng(1).normal(size=len(tokens.words)).astype(np.float32)
    expected = reference.sums(tokens, values, most)
    np.testing.assert_allclose(tokens.sums(values, most), expected, atol=1e-4)


def test_fingerprints_match_the_twin(tokens):
    hashes = zip(reference.hashes(tokens), LENGTHS, strict=True)
    expected = [value * (length >= repeats.LONG_TOKENS) for value, length in hashes]
    assert repeats.fingerprints(tokens, n_jobs=2).tolist() == expected
