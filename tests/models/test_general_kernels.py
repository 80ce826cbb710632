"""The general model's kernels against their twins, and its gradient against differences."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import fastaspect as fa
from fastaspect._kernels.layout import aligned_zeros
from fastaspect.corpus.labels import Labels
from fastaspect.models.general import learning
from fastaspect.models.general.aspects import Aspects
from fastaspect.models.general.clauses import ENGLISH_ROLES, Clauses
from fastaspect.models.general.encoder import Encoder
from fastaspect.models.general.lstm import Matrix
from fastaspect.models.general.weights import bundled_weights
from fastaspect.text import tokenize
from tests.reference import general as twin
from tests.support import sample

VOCABULARY = bundled_weights().table.vocabulary
ROW_OF = {word: row for row, word in enumerate(VOCABULARY.words) if row}
PIECES = """the room was not clean , , . and but pros cons : \n overall - staff front desk
customer service batery well-made qzxv great ( ) 😀""".split(" ")  # noqa: SIM905
TEXTS = st.lists(st.lists(st.sampled_from(PIECES), max_size=40).map(" ".join), max_size=4)
LONG = ["very good room " * 70, "fine and " * 100, "good bed, " * 90]


@st.composite
def misspellings(draw):
    words = st.sampled_from([word for word in VOCABULARY.words[1:20_000:7] if word.isascii()])
    word = draw(words) + draw(st.sampled_from(["", "", "-"]))
    word += draw(st.sampled_from(["", "", draw(words)]))
    at = draw(st.integers(0, len(word)))
    return word[:at] + draw(st.text("aelst1-", max_size=2)) + word[at + draw(st.integers(0, 1)) :]


@given(st.lists(misspellings().filter(bool), min_size=10))
@example(["recieve", "greatt", "ccllean", "bedsheet", "x" * 41, "1" * 41, "9zz", "-a", "a-"])
def test_words_are_looked_up_as_by_the_twin(words):
    assert VOCABULARY.find(words).tolist() == [list(twin.look_up(w, ROW_OF)) for w in words]
    for word, found in zip(words, VOCABULARY.find(words, compounds=True).tolist(), strict=True):
        plain = twin.look_up(word, ROW_OF)
        assert tuple(found) == (
            plain if any(plain) or len(word) > 40 else twin.by_ends(word, ROW_OF)
        )


@given(TEXTS)
@example(LONG)
def test_clauses_are_cut_as_by_the_twin(texts):
    tokens = tokenize(texts, "en")
    clauses = Clauses.of(tokens, VOCABULARY.roles_of(tokens.words), (0, len(texts)))
    expected = [twin.cut(tokens, review, ENGLISH_ROLES) for review in range(len(texts))]
    assert np.diff(clauses.offsets).tolist() == list(map(len, expected))
    assert list(map(tuple, clauses.table.tolist())) == [each for own in expected for each in own]


def assert_reads_as_the_twin(weights, texts, seeds):
    tokens, aspects = tokenize(texts, "en"), Aspects.of(weights, fa.read_seeds(seeds))
    [got] = Encoder(weights).map_logits(lambda logits: logits, aspects, tokens)
    three = np.stack([got.about, got.opinion, got.polarity], axis=1)
    *expected, vectors = twin.read(weights, aspects, tokens)
    expected.append(vectors[got.readable.repeat(np.diff(got.clauses.offsets))])
    for own, meant in zip((three, got.pooled, got.meanings()[0]), expected, strict=True):
        np.testing.assert_allclose(own, meant.reshape(own.shape), atol=3e-3)


@pytest.mark.usefixtures("simd")
@given(texts=TEXTS, seeds=st.sampled_from(["hotels", "apps", "restaurants"]))
@example(texts=[*LONG, *sample().texts[:3]], seeds="apps")
def test_reading_is_that_of_the_twin(texts, seeds):
    assert_reads_as_the_twin(bundled_weights(), texts, seeds)


@pytest.mark.usefixtures("simd")
@pytest.mark.parametrize(("state", "units"), [(32, 64), (128, 32)])
def test_a_network_of_other_sizes_reads_as_the_twin(state, units):
    random, weights = np.random.default_rng(0), bundled_weights()

    def drawn(spread, *shape):
        return random.normal(0, spread, shape).astype(np.float32)

    lstm = replace(
        weights.lstm,
        inputs=drawn(0.003, len(weights.lstm.inputs), 2, 4, state),
        sections=drawn(0.3, 3, 2, 4, state),
        recurrent=drawn(0.1, state, 2, 4, state),
        hidden=drawn(0.2, 2 * state + 1, units),
        output=drawn(0.3, units + 1, 8),
    )
    assert_reads_as_the_twin(weights._replace(lstm=lstm), sample().texts[:3], "hotels")


@pytest.mark.parametrize(("size", "boundary"), [(1, 64), (1000, 64), (1 << 18, 1 << 21)])
def test_tables_start_on_a_cache_line_or_a_huge_page(size, boundary):
    table = aligned_zeros(size)
    assert (table.ctypes.data % boundary, len(table), table.any()) == (0, size, False)


def test_avx2_and_avx512_read_alike(monkeypatch):
    model = fa.GeneralRater("hotels")
    widest = model.predict(sample())
    monkeypatch.setenv("FASTASPECT_SIMD", "avx2")
    np.testing.assert_array_equal(model.predict(sample()), widest)


@pytest.mark.parametrize("size", [0, 1e-3, 1e3])
def test_no_weights_overflow_the_sums(size):
    pairs, step = Matrix.of(np.full((64, 32), size, np.float32), 8192, 8192)
    largest = 8192 * np.abs(pairs.reshape(-1, 32, 2), dtype=np.int64).sum(axis=(0, 2)).max()
    assert largest < 2**31
    assert largest * step == pytest.approx(64 * size, rel=1e-3)


@pytest.mark.parametrize("network", ["fast", "accurate"])
def test_the_gradient_of_the_corrections_is_that_of_their_loss(monkeypatch, network):
    losses = []

    class Noted(learning._Loss):
        def __init__(self, *arguments):
            super().__init__(*arguments)
            losses.append(self)

    monkeypatch.setattr(learning, "_Loss", Noted)
    random, weights = np.random.default_rng(0), bundled_weights(network)
    labels = Labels(random.random((6, 3)) < 0.9, random.choice([1, 0, -1, np.nan], (6, 3)))
    aspects = Aspects.of(weights, fa.read_seeds("restaurants"))
    tokens = tokenize([*sample().texts[:5], ""], "en")
    learning.learn(Encoder(weights), aspects, tokens, labels, max_iter=1, step=float)
    [loss] = losses
    point = random.normal(0, 0.3, loss.bounds[-1])
    for start, stop in zip(loss.bounds[:-1], loss.bounds[1:], strict=True):
        step = np.zeros(len(point))
        step[start:stop] = random.normal(0, 1e-5, stop - start)
        change = (loss(point + step)[0] - loss(point - step)[0]) / 2
        assert change == pytest.approx(loss(point)[1] @ step, rel=1e-4)
