import numpy as np
import pytest

from fastaspect._kernels.text.review_sums import sum_rows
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


def test_sums_of_rows_match_the_twin(tokens):
    table = np.random.default_rng(1).integers(-128, 128, (len(tokens.words), 37), np.int8)
    sums = np.zeros((len(LENGTHS), 37), np.int32)
    sum_rows((tokens.codes >> flat.FLAG_BITS).astype(np.int32), tokens.offsets, table, sums)
    assert sums.tolist() == reference.row_sums(tokens, table)


def test_fingerprints_match_the_twin(tokens):
    hashes = zip(reference.hashes(tokens), LENGTHS, strict=True)
    expected = [value * (length >= repeats.LONG_TOKENS) for value, length in hashes]
    assert repeats.fingerprints(tokens, n_jobs=2).tolist() == expected
