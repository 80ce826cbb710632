from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fastaspect as fa
from fastaspect._kernels.text.kinds import N_NOUN_GROUPS
from fastaspect.errors import InputError
from fastaspect.text import find_phrases, normalise_head, normalise_modifier, pairing, tokenize
from fastaspect.text.english import EnglishRules, lexicon
from fastaspect.text.flat import FLAG_BITS, SENTENCE_START
from fastaspect.text.spelling import plurals, singular
from fastaspect.text.tagger import WEIGHTS_PATH, bundled_tagger
from fastaspect.text.word_index import Lines
from tests.reference.pairs import PairFinder, find_kinds
from tests.reference.tagger import tag_sentence

EXAMPLES = {
    "A clean room.": "room/clean",
    "The room was clean and quiet.": "room/clean room/quiet",
    "The room and bathroom were spotless": "room/spotless bathroom/spotless",
    "Friendly front desk, comfy beds": "front desk/friendly bed/comfy",
    "We loved the view and the pool.": "view/loved pool/loved",
    "THE ROOM WASN’T CLEAN": "room/not clean",
    "the bed was not clean or comfortable": "bed/not clean bed/not comfortable",
    "The room was not only clean but huge": "room/clean room/huge",
    "The bathroom could be cleaner": "bathroom/not cleaner",
    "The location couldn't be better": "location/better",
    "The view from the room was amazing": "view/amazing",
    "All of the towels were dirty": "towel/dirty",
    "The walk was short and the staff were kind.": "walk/short staff/kind",
    "Great location, the staff was rude": "location/great staff/rude",
    "Great food and service!": "food/great service/great",
    "We had the soup and it was cold": "soup/cold",
    "We had a suite which was huge": "suite/huge",
    "I was very happy with the breakfast": "breakfast/happy",
    "The garden is poorly maintained": "garden/poorly maintained",
    "The service was top notch": "service/top notch",
    "The shower didn't work": "shower/not work",
    "The parking was a nightmare": "parking/nightmare",
    "It is easy to use and works well": "use/easy work/well",
    'A pool would be nice, said the "helpful" porter': "porter/helpful",
    "Our second room was on the 14th floor of the Grand Plaza": "",
    "We got a deal. Then we went out. It was dangerous.": "",
}


def written(phrases):
    return " ".join(f"{p.head}/{'not ' * p.negated}{p.modifier}" for p in phrases)


def shuffled_reviews(count):
    """Runs of words from the examples, which reach far more states than whole sentences do."""
    random, words = np.random.default_rng(0), " . ".join(EXAMPLES).split()
    return [
        " ".join(
            " ".join(words[start : start + random.integers(1, 5)])
            for start in random.integers(len(words), size=12)
        )
        for _ in range(count)
    ]


@pytest.mark.parametrize(("text", "expected"), EXAMPLES.items())
def test_examples(text, expected):
    assert written(*fa.extract_phrases([text])) == expected


def test_spans_are_characters_of_the_text_as_given():
    text = "😀 Cafe\u0301: the Front  Desks weren’t HELPFUL"
    [], [phrase] = fa.extract_phrases([None, text])
    assert text[slice(*phrase.head_span)] == "Front  Desks"
    assert text[slice(*phrase.modifier_span)] == "HELPFUL"


def test_kernels_match_the_references():
    tokens = tokenize(shuffled_reviews(600), "en")
    rules, tagger = EnglishRules(tokens.words), bundled_tagger()
    tags = tagger.tag(tokens.codes, *tagger.describe(Lines.of(tokens.words))).tolist()
    found = rules.find(tokens.codes, tokens.offsets, np.zeros(600, np.int64))
    ids, flags = tokens.codes >> FLAG_BITS, (tokens.codes & 15).tolist()
    for start, end in pairwise(np.flatnonzero(tokens.codes & SENTENCE_START)[:400]):
        words = [tokens.words[word] for word in ids[start:end]]
        assert tags[start:end] == tag_sentence(tagger, words, flags[start:end])
    expected = []
    for start, end in pairwise(tokens.offsets.tolist()):
        words = rules._words[ids[start:end]]
        kinds = find_kinds(words, flags[start:end], tags[start:end])
        for *places, negated in PairFinder(words, flags[start:end], kinds).pairs:
            expected.append([*(place + start for place in places), negated])
    assert len(expected) > 1000
    assert found.tolist() == expected


def test_a_review_is_read_the_same_alone_and_on_any_thread(monkeypatch):
    texts = shuffled_reviews(200)
    monkeypatch.setattr(pairing, "_SHARD_TOKENS", 300)
    assert fa.extract_phrases(texts, n_jobs=3) == [fa.extract_phrases([text])[0] for text in texts]
    one, many = (find_phrases(tokenize(texts, "en"), "en", n_jobs) for n_jobs in (1, 3))
    assert one.spans is None
    assert (one.head_words, one.modifier_words) == (many.head_words, many.modifier_words)
    assert np.array_equal(one.heads, many.heads)


@pytest.mark.parametrize(
    ("unit", "count"), [("not ", 0), ("very ", 0), ("good ", 4), ("room ", 0), ("a, ", 0)]
)
def test_a_million_of_one_word(unit, count):
    assert len(fa.extract_phrases([unit * 1_000_000 + "room"])[0]) == count


def test_more_pairs_than_tokens():
    text = "bed and pool and bar and room were " + "clean , " * 1000
    assert len(fa.extract_phrases([text])[0]) == 4000


@given(st.text() | st.sampled_from(["busses", "menus", "mens", "childrens", "Ⅷs"]))
def test_normalising_twice_changes_nothing(term):
    for normalise in (normalise_head, normalise_modifier):
        assert normalise(normalise(term, "en"), "en") == normalise(term, "en")


def test_plurals_undo_the_singular():
    words = ["rooms", "beaches", "facilities", "cookies", "shelves", "women", "womens", "busses"]
    assert [word for word in words if word not in plurals(singular(word))] == []
    assert plurals("glass") == ["glasses"]


def test_normalising():
    heads = ["Front  Desks", "facilities", "beaches", "glass", "cookies", "shelves", "bus"]
    expected = ["front desk", "facility", "beach", "glass", "cookie", "shelf", "bus"]
    assert [normalise_head(head, "en") for head in heads] == expected
    assert normalise_head("Chambres", "fr") == "chambres"
    assert normalise_modifier("Not Clean", "en") == "not clean"


def test_a_language_without_rules_is_told_what_to_use():
    with pytest.raises(InputError, match=r"ClauseRater.*from_phrases"):
        fa.extract_phrases(["gut"], "de")


def test_bundled_data_fits():
    assert WEIGHTS_PATH.stat().st_size < 3_000_000
    assert np.abs(bundled_tagger().weights).max() <= 63
    assert N_NOUN_GROUPS < lexicon()[1]["opens_compounds"].max() < 32


def test_accuracy(data_dir):
    bench = pytest.importorskip("bench.phrases")
    assert bench.tagger_scores("dev")[1] > 0.95
    assert bench.pair_scores(bench.read_aste("14res-dev"), "en", bench.ends_within)[2] > 0.68
    assert bench.pair_scores(bench.read_aste("14lap-dev"), "en", bench.ends_within)[2] > 0.49
