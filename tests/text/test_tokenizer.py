import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fastaspect.errors import InputError
from fastaspect.text import check_language, tokenize, tokenizer
from fastaspect.text.flat import CLAUSE_START, FLAG_BITS, SENTENCE_START
from tests.reference import tokenizer as reference

PIECES = [
    *"  ..,,!?;:'’`-‐)\"\n\0aAsSzé4İßΣ我😀\u0301\u200d\ud800",
    *[
        "room",
        "The",
        "but",
        "Mr",
        "etc",
        "at",
        "n't",
        "ll",
        "WOW",
        "    ",
        "extraordinarily",
        "housekeeping",
        "bathroom",
    ],
]
TEXTS = st.lists(st.sampled_from(PIECES) | st.characters(), max_size=30).map("".join)


def rows(tokens):
    listed = [
        (tokens.words[code >> FLAG_BITS], code & 15, *span)
        for code, span in zip(tokens.codes.tolist(), tokens.spans.tolist(), strict=True)
    ]
    return [listed[a:b] for a, b in zip(tokens.offsets[:-1], tokens.offsets[1:], strict=True)]


def marked(text, language="en"):
    [row] = rows(tokenize([text], language, spans=True))
    marks = {SENTENCE_START | CLAUSE_START: "# ", CLAUSE_START: "| ", 0: ""}
    return " ".join(marks[flags & 3] + word for word, flags, *_ in row)


@settings(max_examples=300)
@given(st.lists(TEXTS, max_size=4), st.sampled_from(["en", "de"]))
def test_matches_the_reference(texts, language):
    expected = [reference.tokenize(text, language) for text in texts]
    assert rows(tokenize(texts, language, spans=True)) == expected


@pytest.mark.parametrize("language", ["en", "de"])
def test_every_kind_of_plain_token_matches_the_reference(simd, language):
    random = np.random.default_rng(1)
    pieces = [*"aaatTsw05    ..,-'!()$\"+/", "n't", "and", "The", "But", "Mr", "etc", "\n"]
    texts = ["".join(random.choice(pieces, size)) for size in random.integers(0, 400, 150)]
    expected = [reference.tokenize(text, language) for text in texts]
    assert rows(tokenize(texts, language, spans=True)) == expected


def test_long_prose_matches_the_reference(simd):
    # Runs of plain words cross the scanner's blocks and fill its queue, and its table grows.
    random = np.random.default_rng(0)
    plain = ["".join(random.choice([*"abcT"], size)) for size in random.integers(1, 15, 900)]
    plain = [word[0] + word[1:].lower() for word in plain]
    pieces = np.array([*plain, *PIECES[:20] * 4, *PIECES[-13:] * 6, "Cons:", "a.m", "it's"], object)
    gaps = ["", "  ", ". ", ", ", *" " * 12]
    texts = [
        "".join(piece + random.choice(gaps) for piece in random.choice(pieces, size))
        for size in (3000, *range(60))
    ]
    expected = [reference.tokenize(text, "en") for text in texts]
    tokens = tokenize(texts, "en", spans=True)
    assert rows(tokens) == expected
    assert tokens.words == tuple(dict.fromkeys(word for row in expected for word, *_ in row))


@pytest.mark.parametrize(
    ("text", "language", "expected"),
    [
        ("Good.bad, BUT fine", "en", "# good . # bad , | but fine"),
        ("Mr. Lee’s room wasn’t 4.5", "en", "# mr . lee 's room wasn't 4.5"),
        ("Nice view We stayed at The Inn", "en", "# nice view # we stayed at the inn"),
        ("great locationThe check-in!!!", "en", "# great location # the check-in !!"),
        ("nice\nquiet😀👍🏽", "en", "# nice # quiet 😀 👍"),
        ("a\0b\ud800c", "en", "# a b c"),
        ("Café CAFE\u0301 l'hôtel mais", "fr", "# café café l ' hôtel | mais"),
        ("Große The McDonaldStraße", "de", "# grosse the mcdonaldstrasse"),
        ("ЧИСТО, но шумно", "ru", "# чисто , | но шумно"),
        ("ΚΑΛΌΣ καλός", "el", "# καλόσ καλόσ"),
        ("İyi iyi", "tr", "# iyi iyi"),
        ("कमरा साफ़ था। हाँ", "hi", "# कमरा साफ़ था । # हाँ"),
    ],
)
def test_words_and_clauses(text, language, expected):
    assert marked(text, language) == expected


def test_empty_texts_keep_their_rows():
    assert tokenize(["", " ", "a", ""], "en").offsets.tolist() == [0, 0, 0, 1, 1]
    assert tokenize([], "en").offsets.tolist() == [0]


@pytest.mark.parametrize("n_jobs", [1, 2, 4])
def test_batches_and_threads_change_nothing(n_jobs, monkeypatch):
    random = np.random.default_rng(0)
    texts = ["".join(PIECES[i] for i in random.integers(len(PIECES), size=60)) for _ in range(400)]
    whole = tokenize(texts, "en", spans=True)
    monkeypatch.setattr(tokenizer, "_BATCH_CHARACTERS", 500)
    parts = tokenize(texts, "en", n_jobs, spans=True)
    assert parts.words == whole.words
    assert rows(parts) == rows(whole)


def test_a_failed_batch_stops_the_others(monkeypatch):
    monkeypatch.setattr(tokenizer, "_BATCH_CHARACTERS", 10)
    with pytest.raises(TypeError):
        tokenize(["some words"] * 20 + [b"bytes"] + ["more words"] * 20, "en", 3)


@pytest.mark.parametrize("unit", ["a", "é", "a\u0301\u0316", "a-", "!"])
def test_a_huge_word_is_one_short_token(unit):
    text = "a" * (unit != "!") + unit * (10_000_000 // len(unit)) + "a" * (unit == "a-")
    tokens = tokenize([text], "en", spans=True)
    assert tokens.spans.tolist() == [[0, len(text)]]
    assert len(tokens.words[0]) <= 128


def test_language_codes():
    assert [check_language(code) for code in ("EN", "en-GB", "zh_TW", "xx")] == [
        "en",
        "en",
        "zh",
        "xx",
    ]
    for wrong, advice in (("English", "two or three"), (None, "two or three"), ("ja", "'xx'")):
        with pytest.raises(InputError, match=advice):
            check_language(wrong)
