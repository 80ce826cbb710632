"""The accurate network: its kernel against the twin, and its batches, threads and saved files."""

import os
import signal
import threading
import time
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from scipy import special

import fastaspect as fa
from fastaspect._utils.threads import Workers
from fastaspect.models.general import encoder, logits, transformer
from fastaspect.models.general.aspects import Aspects
from fastaspect.models.general.clauses import ENGLISH_ROLES, Clauses
from fastaspect.models.general.passages import LONGEST_PASSAGE, Passages
from fastaspect.models.general.weights import bundled_weights
from fastaspect.seeds.sets import check_seeds
from fastaspect.text import tokenize
from fastaspect.text.word_table import unit
from tests.reference import transformer as twin
from tests.support import read_members, sample, small_transformer, write_members

WORDS = [
    "the",
    "room",
    "was",
    "not",
    "clean",
    ",",
    ".",
    "but",
    "pros",
    "cons",
    ":",
    "\n",
    "staff",
    "well-made",
    "qzxv",
    "😀",
    "naïve",
    "12.50",
]
TEXTS = st.lists(st.lists(st.sampled_from(WORDS), max_size=50).map(" ".join), max_size=4)


def passages_of(network, texts):
    tokens = tokenize(texts, "en")
    roles = np.array([ENGLISH_ROLES.get(word, 0) for word in tokens.words], np.uint8)
    table, offsets = Clauses.of(tokens, roles, (0, len(texts)))
    reviews = np.repeat(np.arange(len(texts)), np.diff(offsets))
    pieces = network.vocabulary.split(tokens.words)
    return Passages.of(network.vocabulary, pieces, tokens.codes >> 4, table, reviews)


def assert_reads_as_the_twin(network, texts, least_cosine, tolerance):
    passages = passages_of(network, texts)
    topics, outputs, claims = network.read(passages, Workers(None), int)
    for number in range(len(passages.offsets) - 1):
        own, rows = passages.take(np.array([number])), slice(*passages.first_tokens[number:][:2])
        expected = twin.read_passage(network, own.pieces, own.sections, own.bounds)
        for found, meant in (topics, expected[0]), (claims, expected[2]):
            assert (unit(found[rows].astype(float)) * meant).sum(axis=1).min() > least_cosine
        np.testing.assert_allclose(outputs[rows], expected[1], atol=tolerance)


@pytest.mark.usefixtures("simd")
@given(texts=TEXTS)
@example(texts=["qzxvqzxvqzxvqzxv " * 70, "fine"])
def test_a_network_of_other_sizes_reads_as_the_twin(texts):
    assert_reads_as_the_twin(small_transformer(), texts, 0.998, 0.06)


@pytest.mark.usefixtures("simd")
def test_the_bundled_network_reads_as_the_twin():
    # A number that rounds the other way in one layer moves all the later ones a little.
    network = bundled_weights("accurate").transformer
    assert_reads_as_the_twin(network, sample().texts[:3], 0.99, 0.5)


@pytest.mark.parametrize(
    ("word", "pieces"),
    [
        ("room", ["room"]),
        ("don't", ["don", "'", "t"]),
        ("naïve", ["naive"]),
        ("unwashed", ["un", "##washed"]),
        ("😀", ["grinning", "face"]),
        ("\u0301", ["[UNK]"]),
    ],
)
def test_words_are_cut_into_pieces(word, pieces):
    vocabulary = bundled_weights("accurate").transformer.vocabulary
    assert [vocabulary.spellings[row] for row in vocabulary.split([word]).ids] == pieces


def test_a_passage_holds_whole_sentences_of_one_review():
    sentence = "One two three four five six seven eight nine. "
    passages = passages_of(small_transformer(), [sentence * 8, sentence, "word " * 200])
    lengths = np.diff(passages.first_tokens).tolist()
    assert lengths[:3] == [60, 20, 10]
    assert sum(lengths[3:]) == 200
    assert max(lengths) <= LONGEST_PASSAGE


def test_a_text_gives_the_same_result_alone_in_a_batch_and_on_threads(monkeypatch):
    model, corpus = fa.GeneralRater("hotels", network="accurate"), sample()[:40]
    together = model.explain(corpus)
    for row in 0, 17, 39:
        [alone] = model.explain(corpus[row : row + 1])
        assert [item._replace(review=row) for item in alone] == together[row]
    monkeypatch.setattr(encoder, "_SHARD_TOKENS", 50)
    assert model.set_params(n_jobs=3).explain(corpus) == together


def test_avx2_and_avx512_read_alike(monkeypatch):
    model = fa.GeneralRater("hotels", network="accurate")
    widest = model.predict(sample()[:10])
    monkeypatch.setenv("FASTASPECT_SIMD", "avx2")
    np.testing.assert_array_equal(model.predict(sample()[:10]), widest)


@pytest.fixture
def tokens_read(monkeypatch):
    counts, read = [], transformer.Transformer.read

    def counted(self, passages, *rest):
        counts.append(int(np.sum(passages.sections[passages.bounds[:, 0]] == 0)))
        return read(self, passages, *rest)

    monkeypatch.setattr(transformer.Transformer, "read", counted)
    return counts


def test_a_repeated_passage_is_read_once(tokens_read):
    corpus = fa.Corpus.from_texts(["The bed was hard."] * 50)
    ratings = fa.GeneralRater(["room"], network="accurate").predict(corpus)
    assert sum(tokens_read) == 5
    assert ratings.min() == ratings.max() < 3


def test_reviews_are_read_once_for_aspects_opinions_and_themes(monkeypatch):
    keys, read = [], transformer.Transformer.read

    def noted(self, passages, *rest):
        keys.extend(passages.keys())
        return read(self, passages, *rest)

    monkeypatch.setattr(transformer.Transformer, "read", noted)
    corpus = sample()[:40]
    fa.analyse(corpus).themes()
    own = passages_of(bundled_weights("accurate").transformer, corpus.texts).keys()
    assert {keys.count(key) for key in own} == {1}


def test_another_language_is_read_by_both_networks(monkeypatch):
    texts = ["Das Zimmer war etwas klein.", "The room was a bit small.", "La chambre est petite."]
    corpus = fa.Corpus.from_texts(texts, language="auto")

    def weights(network):
        found = fa.GeneralRater(["room"], network=network).explain(corpus)
        return special.logit([clause.weight for [clause] in found])

    fast, mixed = weights("fast"), weights("accurate")
    monkeypatch.setattr(logits, "_FAST_SHARE", np.float32(0))
    alone, share = weights("accurate"), np.array([0.4, 0, 0.4])
    assert (np.abs(fast - alone) > 0.01).all()
    np.testing.assert_allclose(mixed, share * fast + (1 - share) * alone, atol=0.01)


def test_long_work_shows_its_progress(monkeypatch, capsys):
    monkeypatch.setattr(encoder, "_SECONDS_BEFORE_A_BAR", 0)
    for progress in False, True:
        fa.GeneralRater("hotels", network="accurate", progress=progress).predict(sample()[:5])
        assert ("Reading" in capsys.readouterr().err) == progress


@pytest.mark.skipif(os.name == "nt", reason="a signal cannot be sent to the process itself")
@pytest.mark.parametrize("n_jobs", [1, 2])
def test_ctrl_c_lands_within_one_long_review(n_jobs, monkeypatch):
    done = []

    def interrupt(n_tokens):
        done.append(n_tokens)
        if len(done) == 2:
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
            time.sleep(0.05)

    network = small_transformer()
    passages = passages_of(
        network, [" ".join(f"The bed number {n} was hard." for n in range(9000))]
    )
    # A process that was started in the background ignores the signal.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt), Workers(n_jobs) as workers:
        network.read(passages, workers, interrupt)
    signal.signal(signal.SIGINT, before)
    assert sum(done) < len(passages.bounds) / 2


def saved_small(tmp_path, monkeypatch, seeds="hotels", usual_seeds=()):
    weights = bundled_weights()
    small = weights._replace(
        table=replace(weights.table, dictionaries={}),
        transformer=small_transformer(),
        usual_seeds=usual_seeds,
    )
    monkeypatch.setattr(fa.GeneralRater, "_weights", lambda _: small)
    model = fa.GeneralRater(seeds, network="accurate")
    model.save(tmp_path / "model.npz")
    monkeypatch.undo()
    return model


def test_a_saved_network_brings_its_own_sizes_and_is_checked(tmp_path, monkeypatch):
    model, path = saved_small(tmp_path, monkeypatch), tmp_path / "model.npz"
    loaded = fa.load(path)
    assert loaded.network == "accurate"
    np.testing.assert_array_equal(loaded.predict(sample()[:9]), model.predict(sample()[:9]))
    header, members = read_members(path)
    for name, damaged in [
        ("layers", members["accurate_layers"] + 1),
        ("layers", members["accurate_layers"][:1]),
        ("layers", members["accurate_layers"] * np.int32([1, 4, 1])),
        ("matrices", np.full_like(members["accurate_matrices"], 100)),
        ("positions", members["accurate_positions"][:0]),
        ("embeddings", members["accurate_embeddings"][:-1]),
    ]:
        write_members(path, header, members | {f"accurate_{name}": damaged})
        with pytest.raises(fa.FileFormatError, match="damaged"):
            fa.load(path)


def test_a_bare_name_gets_its_usual_seeds_unless_another_aspect_is_nearer():
    def counts(seeds, network="accurate"):
        aspects = Aspects.of(bundled_weights(network), check_seeds(seeds))
        return list(map(len, aspects.phrases or aspects.seeds))

    assert counts(["Price", "zorbing"]) == [4, 1]
    assert counts({"price": ["fee"]}) == [2]
    assert counts({"price": [], "cost": ["fee"]})[0] < 4
    assert counts(["price"], "fast") == [1]


def test_a_bare_name_covers_what_usually_goes_with_it():
    corpus = fa.Corpus.from_texts(["The charger stopped working.", "The zip stopped working."])
    found = fa.GeneralRater(["battery", "screen"], network="accurate").explain(corpus)
    assert [[clause.aspect for clause in own] for own in found] == [["battery"], []]


@pytest.mark.parametrize("usual", [(), (("room", "clean"), ("room", "not clean"))])
def test_a_saved_model_keeps_its_own_usual_seeds(tmp_path, monkeypatch, usual):
    saved_small(tmp_path, monkeypatch, ["room"], usual)
    state = fa.load(tmp_path / "model.npz")._fitted.state
    assert state.weights.usual_seeds == usual
    assert len(state.aspects.phrases[0]) == 1 + len(usual)


def test_an_unknown_network_is_refused():
    with pytest.raises(fa.InputError, match="'fast', 'accurate'; got 'auto'"):
        fa.GeneralRater("hotels", network="auto").predict(sample())
