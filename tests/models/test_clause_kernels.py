"""ClauseRater's kernels against their plain twin."""

import numpy as np
import pytest

import fastaspect as fa
from fastaspect._kernels import fastest
from fastaspect._kernels.clause import clause_counts, clause_learn
from fastaspect.corpus.access import content_of
from fastaspect.models.base.setting import Setting
from fastaspect.models.clause import vocabulary as vocabulary_module
from fastaspect.models.clause.evidence import clause_stars, find_evidence
from fastaspect.models.clause.headings import HEADING_REACH, HEADING_SHIFT
from fastaspect.models.clause.network import Constants, Inputs, Network, Outputs, Weights, run
from fastaspect.models.clause.seeding import Seeding
from fastaspect.models.clause.spelling import Spelling
from fastaspect.models.clause.trainer import Loss, Rates, Targets
from fastaspect.models.clause.vocabulary import Vocabulary, choose_vocabulary
from fastaspect.text import tokenize
from fastaspect.text.word_index import Lines
from tests.reference.clause import Reading, count_pairs, merged, spelled

WORDS = "room rooms roomy front desk clean cleanest not never the was and but , , . rude bed"
SEEDS = [["room", "bed"], ["front desk"], ["clean", "bed"]]
OVERALL = np.array([1, 2.5, np.nan, 5, 3.2, 4, np.nan, 4.5])


def random_texts(lengths):
    random = np.random.default_rng(0)
    return [" ".join(random.choice(WORDS.split(), length)) for length in lengths]


def random_network(n_aspects, pairs=(("front", "desk"),)):
    tokens = tokenize([*random_texts([900]), "front desk"], "en")
    vocabulary, _ = choose_vocabulary(tokens, Spelling.of("en"), list(pairs), 100)
    weights, random = Weights.zeros(len(vocabulary), n_aspects), np.random.default_rng(1)
    weights.rows[1:] = random.normal(0, 0.5, weights.rows[1:].shape)
    weights.dense[:] = random.normal(0, 0.2, weights.dense.shape)
    return Network.rounded(vocabulary, Constants(), weights)


def reading(network, tokens, review, weights=None):
    rows, dense = (part.astype(np.float64) for part in weights or network.weights)
    return Reading(spelled(tokens, review), network.vocabulary, network.constants, rows, dense)


@pytest.mark.parametrize("n_aspects", [1, 7, 8, 20])
def test_rating_matches_the_twin(simd, n_aspects):
    network, lanes = random_network(n_aspects), n_aspects + 1
    texts = [*random_texts([0, 1, 5, 40, 200, 2048, 4500]), "unheard-of cleanliness, not roomier"]
    tokens = tokenize(texts, "en")
    reviews = np.arange(len(texts), dtype=np.int64)
    outputs = Outputs(*run(network.inputs(tokens), network.summed, reviews, OVERALL, lanes))
    for review, overall in enumerate(OVERALL):
        twin = reading(network, tokens, review)
        expected = [
            twin.stars(overall),
            twin.stars(np.nan),
            twin.opinion - twin.tone[0] * twin.attention,
            twin.attention,
            (twin.topics > network.constants.mention).sum(0),
        ]
        for ours, theirs in zip(outputs, expected, strict=True):
            np.testing.assert_allclose(ours[review], theirs[:lanes], atol=3e-4)


def test_headings_match_the_twin(simd):
    network, long = random_network(7), random_texts([2100])[0].replace(".", "bed")
    parts = [
        [("no cons here", 0)],
        [("rude\nPros :", 0), ("room", 1), ("\nCons :", 0), (long, -1), ("\nOverall clean", 0)],
        [("", 0)],
        [("Cons :", 0), ("front desk", -1)],
    ]
    tokens = tokenize([" ".join(text for text, _ in review) for review in parts], "en")

    def faded(text, side):
        places = range(1, len(text.split()) + 1)
        return [side * round(100 * min(1, HEADING_REACH / place)) for place in places]

    sides = [[share for part in review for share in faded(*part)] for review in parts]
    inputs = network.inputs(tokens)
    assert inputs.sides.tolist() == [side for review in sides for side in review]
    outputs = Outputs(*run(inputs, network.summed, np.arange(4, dtype=np.int64), OVERALL, 8))
    for review, own in enumerate(sides):
        known = network.vocabulary, network.constants, *network.weights
        twin = Reading(spelled(tokens, review), *known, HEADING_SHIFT * np.array(own) / 100)
        np.testing.assert_allclose(outputs.stars[review], twin.stars(OVERALL[review]), atol=3e-4)


def test_a_kernel_with_no_avx2_build_serves_as_it_is():
    assert fastest(clause_counts) is clause_counts


@pytest.mark.parametrize("text", [random_texts([3000])[0], "bed\n" * 300], ids=["prose", "dense"])
def test_clues_match_the_twin(simd, text):
    network, tokens = random_network(7), tokenize([text], "en", spans=True)
    network.weights.rows[network.vocabulary.row_of["bed"], 2] = 9
    evidence, twin = find_evidence(network, tokens, 7, 4.0, None), reading(network, tokens, 0)
    clauses, aspects = np.nonzero(twin.topics[:, 1:] > network.constants.mention)
    assert len(clauses) > 50
    assert evidence.aspects.tolist() == aspects.tolist()
    assert [text[start:end].split() for start, end in evidence.spans] == [
        twin.clauses[clause] for clause in clauses
    ]
    np.testing.assert_allclose(evidence.weights, twin.topics[clauses, aspects + 1], atol=1e-5)
    stars = clause_stars(twin.sentiments[clauses, aspects + 1], 4.0)
    np.testing.assert_allclose(evidence.stars, stars, atol=1e-4)


@pytest.mark.parametrize("n_aspects", [3, 10])
@pytest.mark.parametrize("overall", [2.3, 5.0, np.nan])
def test_a_step_follows_the_gradient_of_the_twin_loss(simd, n_aspects, overall):
    network, random = random_network(n_aspects), np.random.default_rng(2)
    corpus = fa.Corpus.from_texts(["The front desk was not clean. " + random_texts([60])[0]])
    tokens = content_of(corpus).tokens()
    seeds = {f"aspect {index}": SEEDS[index % 3] for index in range(n_aspects)}
    seeding = Seeding.of(Setting.of(seeds, corpus), tokens)
    inputs = Inputs.of(tokens, network.vocabulary, network.constants)
    truth = random.uniform(1, 5, (1, n_aspects + 1)).astype(np.float32)
    truth[0, 2] = np.nan
    loss = Loss(dropout=0, seeded=0.4, unseeded=0.2)
    targets = Targets(np.array([overall]), truth, seeding.mark(tokens.lines, inputs.words), loss)

    before, after = network.weights, network.weights.copy()
    # With squares this large, AdaGrad's step is the gradient itself.
    rates = Rates(
        np.ones(len(before.rows), np.float32),
        np.ones(2 * before.width, np.float32),
        np.full_like(before.dense, 1e5),
        np.zeros_like(before.dense),
        np.full_like(before.dense, 1e10),
    )
    fastest(clause_learn).learn(inputs, after, targets, rates, np.zeros(1, np.int64), 0)

    def loss_at(part, change):
        moved = [weights.astype(np.float64) for weights in before]
        moved[part] += change
        return reading(network, tokens, 0, moved).loss(overall, truth[0], seeding.runs, loss)

    for part in 0, 1:
        for _ in range(4):
            direction = random.normal(size=before[part].shape)
            slope = (loss_at(part, 1e-6 * direction) - loss_at(part, -1e-6 * direction)) / 2e-6
            ours = np.sum((before[part] - after[part]) * direction)
            assert ours == pytest.approx(slope, rel=2e-3, abs=2e-3)


def test_a_step_reads_only_the_tokens_that_are_kept(simd):
    network = random_network(3, [("not", "clean"), ("clean", "room")])
    tokens = tokenize(["not clean room"], "en")
    inputs = Inputs.of(tokens, network.vocabulary, network.constants)
    seeds, truth = np.array([[-1, -1, 0]], np.int32), np.full((1, 4), 5, np.float32)
    targets = Targets(np.ones(1), truth, seeds, Loss(dropout=0.5))
    own = inputs.words[:3, 0]
    pairs = network.vocabulary.pair_rows(np.column_stack([own[:-1], own[1:]]))
    assert pairs.all()
    seen = set()
    for seed in range(60):
        after, dense = network.weights.copy(), network.weights.dense
        ones = (np.ones(size, np.float32) for size in (len(after.rows), 2 * after.width))
        rates = Rates(*ones, 0 * dense, 0 * dense, 1 + 0 * dense)
        fastest(clause_learn).learn(inputs, after, targets, rates, np.zeros(1, np.int64), seed)
        moved = (after.rows != network.weights.rows).any(axis=1)
        kept = moved[own]
        assert moved[pairs].tolist() == (kept[:-1] & kept[1:]).tolist()
        assert moved[inputs.words[1:3, 2]].tolist() == kept[1:].tolist()
        assert not moved[0]
        seen.add(tuple(kept))
    assert len(seen) == 8


def test_merging_matches_the_twin(simd):
    random = np.random.default_rng(3)
    tables = random.normal(size=(3, 50, 32)).astype(np.float32)
    shares = random.uniform(0.5, 1, 50).astype(np.float32)
    expected = merged(*tables, shares)
    fastest(clause_learn).merge(*tables, shares)
    np.testing.assert_allclose(tables, [expected] * 3, atol=1e-5)


def test_every_pair_is_found_in_a_crowded_table():
    random, words = np.random.default_rng(4), tuple(map(str, range(90)))
    every = random.permutation(np.argwhere(np.ones((91, 91))).astype(np.int32))
    listed = every[every.all(axis=1)][:4095]
    vocabulary = Vocabulary(Spelling.of("en"), words, np.ones(90), 0, listed)
    row_of = {tuple(pair): row for row, pair in enumerate(listed.tolist(), vocabulary.first_pair)}
    expected = [row_of.get(tuple(pair), 0) for pair in every.tolist()]
    assert vocabulary.pair_rows(every).tolist() == expected


@pytest.mark.parametrize(("block", "n_jobs"), [(1 << 18, 1), (64, 1), (64, 4)])
def test_frequent_pairs_are_counted_within_clauses(monkeypatch, block, n_jobs):
    monkeypatch.setattr(vocabulary_module, "_BLOCK", block)
    tokens = tokenize(random_texts([30] * 100), "en")
    vocabulary, counts = choose_vocabulary(tokens, Spelling.of("en"), [], 10_000, n_jobs)
    words = np.array(["", *vocabulary.words])
    pairs = map(tuple, words[vocabulary.pairs].tolist())
    ours = dict(zip(pairs, counts[vocabulary.first_pair :], strict=True))
    assert ours == {pair: count for pair, count in count_pairs(tokens).items() if count >= 4}
    rows = vocabulary.pair_rows(vocabulary.pairs)
    assert rows.tolist() == list(range(vocabulary.first_pair, len(vocabulary)))


def test_a_large_corpus_has_its_pairs_counted_in_a_sample(monkeypatch):
    tokens = tokenize(["clean room"] * 5000, "en")
    monkeypatch.setattr(vocabulary_module, "_BLOCK", 100)
    monkeypatch.setattr(vocabulary_module, "_TOKENS_FOR_PAIRS", 1000)
    vocabulary, counts = choose_vocabulary(tokens, Spelling.of("en"), [], 100)
    assert counts[vocabulary.first_pair :] == pytest.approx([5000], rel=0.02)


def test_words_are_described_the_same_on_threads():
    vocabulary = fa.load_pretrained("hotels")._fitted.state.network.vocabulary
    words = ("rooms", "not", ",", "cleanest", "zzzz", "", "café")
    whole = vocabulary.describe(Lines.of(words))
    assert vocabulary.describe(Lines.of(words), n_jobs=3).tolist() == whole.tolist()
    assert whole[:, 0].tolist() == [*(vocabulary.row_of.get(word, 0) for word in words), 0]
