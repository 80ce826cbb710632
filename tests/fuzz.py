"""Random hostile input for the parts that read what users hand over.

    python -m tests.fuzz SECONDS [TARGET...]

A failure names its seed, and `TARGETS[name](np.random.default_rng(seed), folder)` repeats it.
"""

import itertools
import sys
import tempfile
import time
import warnings
from contextlib import suppress
from pathlib import Path

import numpy as np

import fastaspect as fa
from fastaspect.text import tokenize
from tests.damage import exercise, mutated
from tests.support import SAVED_MODELS, fitted, found_in_sample, read_members, sample, write_members

PIECES = [
    *" \n\r\t\0.,;:!?'’\"-–/()$%&…。́‍﻿İßǅΣ𐐷😀中\udc00\ud83d",
    *["n't", "'s", "...", "4.5", "e.g.", "Mr.", "http://a.b/c", "a" * 17, "É" * 70],
]
GRAMMAR = [
    "not",
    "no",
    "never",
    "and",
    "or",
    "but",
    ",",
    ".",
    "the",
    "a",
    "was",
    "were",
    "is",
    "very",
    "too",
    "it",
    "of",
    "for",
    "with",
    "had",
    "than",
]
RECORD = "<Author>guest\n<Content>A clean room.\n<Date>May 2, 2008\n<Rating>4 4 4 3 4 5 0 -1\n\n"
RECORD_PIECES = [
    *RECORD.splitlines(keepends=True),
    "<Overall>",
    "<img ",
    "<",
    "-",
    "\t",
    "\r",
    "1e999",
    "nan",
]


def pick(random, options, count):
    return [options[index] for index in random.integers(len(options), size=count)]


def spliced(random, data, pieces):
    """The bytes with a few stretches replaced by a piece, by noise, or by nothing."""
    for _ in range(random.integers(1, 5)):
        start = random.integers(len(data) + 1)
        [insert] = pick(
            random, [b"", random.bytes(random.integers(1, 5)), *pick(random, pieces, 2)], 1
        )
        data = data[:start] + insert + data[start + random.choice([0, len(insert), 40]) :]
    return data


def tokenizer(random, folder):
    def text():
        noise = map(chr, random.integers(random.choice([128, 0x800, 0x110000]), size=20))
        return "".join(pick(random, [*PIECES, *GRAMMAR, *noise], random.geometric(0.02) - 1))

    texts = [text() for _ in range(random.integers(6))]
    tokens = tokenize(texts, random.choice(["en", "de"]), spans=True)
    assert len(tokens.offsets) == len(texts) + 1
    assert all(code >> 4 < len(tokens.words) for code in tokens.codes)
    for text, (first, stop) in zip(texts, itertools.pairwise(tokens.offsets), strict=True):
        spans = tokens.spans[first:stop]
        assert (spans[:, 0] < spans[:, 1]).all()
        assert (np.diff([0, *spans.ravel(), len(text)]) >= 0).all()


def phrases(random, folder):
    words = [
        *" ".join(pick(random, sample().texts, 2)).split(),
        *GRAMMAR * 3,
        *pick(random, PIECES, 5),
    ]
    words = pick(random, words, random.integers(1, 60))
    texts = [" ".join(pick(random, words, random.geometric(0.02))) for _ in range(4)]
    found = fa.extract_phrases(texts)
    assert fa.extract_phrases(texts[-1:]) == found[-1:]
    for text, listed in zip(texts, found, strict=True):
        for phrase in listed:
            assert all(0 <= a < b <= len(text) for a, b in (phrase.head_span, phrase.modifier_span))


def general(random, folder):
    words = [
        *" ".join(pick(random, sample().texts, 2)).split(),
        *pick(random, [*PIECES, *GRAMMAR, "Pros:", "Cons:", "nicht", "Akku", "très", "номер"], 30),
    ]
    words = [
        a + b for a, b in zip(words, pick(random, ["", "", "", *words[:2]], 999), strict=False)
    ]
    words = pick(random, words, random.integers(1, 60))
    texts = [" ".join(pick(random, words, random.geometric(0.01) - 1)) for _ in range(4)]
    names = {f"a{index}": pick(random, words, 2) for index in range(random.integers(1, 20))}
    corpus = fa.Corpus.from_texts(texts, language=random.choice(["en", "de", "ru", "xx", "auto"]))
    seeds = {name: [*filter(str.strip, own), "x"] for name, own in names.items()}
    model = fa.GeneralRater(seeds, network=random.choice(["fast", "fast", "accurate"]))
    ratings = model.predict(corpus)
    assert ((ratings >= 1) & (ratings <= 5)).all()
    np.testing.assert_allclose(model.predict(corpus[-1:]), ratings[-1:], atol=1e-4)
    for text, listed in zip(texts, model.explain(corpus), strict=True):
        assert all(0 <= clause.span[0] < clause.span[1] <= len(text) for clause in listed)


def findings(random, folder):
    words = [
        *" ".join(pick(random, sample().texts, 2)).split(),
        *pick(
            random, [*PIECES, *GRAMMAR, "nicht", "ne", "pas", "set up", "slow", "won't open"], 40
        ),
    ]
    clauses = [" ".join(pick(random, words, random.geometric(0.2))) for _ in range(12)]
    count = random.integers(40)
    texts = [". ".join(pick(random, clauses, random.geometric(0.4) - 1)) for _ in range(count)]
    dates = np.datetime64("2024-01-01") + random.integers(random.integers(1, 30), size=count)
    language = random.choice(["en", "en", "de", "fr", "xx", "auto"])
    corpus = fa.Corpus.from_texts(
        texts, None, pick(random, "ab", count), None, language, dates=dates
    )
    network = random.choice(["fast", "fast", "accurate"])
    found = fa.analyse(corpus, seeds=["room", "staff"], network=network)
    opinions, themes = found.opinions().to_dict(), found.themes().to_dict()
    assert set(opinions["theme"]) - {None} == set(themes["theme"])
    assert all(any(quoted in text for text in texts) for quoted in themes["quotation"])
    assert found.summary("entity").to_dict()["reviews"].sum() == 2 * found.reviews
    found.changes()
    with suppress(fa.InputError):
        found.compare()


def tripadvisor(random, folder):
    path = folder / "hotel_1_parsed.txt"
    path.write_bytes(spliced(random, RECORD.encode() * 3, [p.encode() for p in RECORD_PIECES]))
    with suppress(fa.InputError):
        corpus = fa.read_reviews(path)
        assert len(corpus.texts) == len(corpus)
        assert not ((corpus.overall < 1) | (corpus.overall > 5)).any()


def delimited(random, folder):
    [separator] = pick(random, [",", "\t", "§"], 1)
    rows = 'Café 😀,"A ""tiny"" room,\r\nbut ﷺ.",4\nBrio, none ,2\n' * 3
    text = f"sep={separator}\n" + f"hotel,text,overall\n{rows}".replace(",", separator)
    pieces = [piece.encode() for piece in ('"', '""', separator, "\n", "\r", " ", "\0", "é")]
    (path := folder / "reviews.csv").write_bytes(spliced(random, text.encode(), [*pieces, b"\xc2"]))
    with suppress(fa.InputError):
        corpus = fa.read_reviews(path)
        assert len(corpus.texts) == len(corpus)


def loader(random, folder):
    [method] = pick(random, [*SAVED_MODELS, "findings"], 1)
    whole, path = folder / f"{method}.npz", folder / "damaged.npz"
    if not whole.exists():
        (found_in_sample() if method == "findings" else fitted(method)).save(whole)
    if random.random() < 0.7:
        write_members(path, *mutated(*read_members(whole), random))
    else:
        data, pieces = whole.read_bytes(), [b"\xff" * 4, b"\0" * 8, b"PK\x01\x02"]
        # Half the time, aim at the archive's directory, which no checksum covers.
        kept = random.choice([0, max(len(data) - 1500, 0)])
        path.write_bytes(data[:kept] + spliced(random, data[kept:], pieces))
    exercise(path)


TARGETS = {
    target.__name__: target
    for target in (tokenizer, phrases, general, findings, tripadvisor, delimited, loader)
}


def run(name, seeds, folder):
    count = 0
    with warnings.catch_warnings(action="ignore", category=fa.FastaspectWarning):
        for seed in seeds:
            try:
                TARGETS[name](np.random.default_rng(seed), folder)
            except Exception as error:
                error.add_note(f"target {name}, seed {seed}")
                raise
            count += 1
    return count


def seeds_for(seconds):
    deadline = time.monotonic() + seconds
    return itertools.takewhile(lambda _: time.monotonic() < deadline, itertools.count())


if __name__ == "__main__":
    for chosen in sys.argv[2:] or TARGETS:
        with tempfile.TemporaryDirectory() as scratch:
            tried = run(chosen, seeds_for(float(sys.argv[1])), Path(scratch))
        print(f"{chosen}: {tried:,} inputs, no fault", flush=True)
