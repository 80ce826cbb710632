"""All that must be known of every review in one place to find repeats. It holds no text."""

import hashlib
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastaspect._utils.arrays import Floats, Ints, Mask
from fastaspect.corpus.access import content_of, details_of
from fastaspect.corpus.corpus import Corpus
from fastaspect.corpus.details import Label
from fastaspect.corpus.repeats import (
    LONG_TOKENS,
    WITH_TEXT,
    Hashes,
    combined,
    flag_sums,
    text_hashes,
    word_hashes,
)
from fastaspect.text.flat import FLAG_BITS, Tokens

NO_DAY = np.iinfo(np.int64).min
# Wordings are compared by the words among this many first tokens.
_OPENING_TOKENS = 32
# The bit that marks a content word among the openings.
CONTENT_WORD = 1 << 15
# In any language, most shorter words are function words. Two Chinese characters make a word.
_CONTENT_LETTERS, _FIRST_IDEOGRAPH = 4, "\u2e80"
# The kinds of token. A number, a code or a sign is no word.
_NO_WORD, _FUNCTION, _CONTENT = range(3)
_BLOCK = 1 << 15


class Outline(NamedTuple):
    """A value for each review. Labels are hashed, so the outlines of partitions can be joined.

    `openings` is (reviews, tokens): a hash of each of a dated review's first words, with 0 for a
    number, a sign or no token.
    """

    texts: Hashes
    flags: Ints
    lengths: Ints
    openings: NDArray[np.uint16]
    stars: Floats
    days: Ints
    entities: Hashes
    segments: Hashes
    columns: Hashes
    ids: Hashes
    files: Hashes
    rows: Ints

    @classmethod
    def of(cls, corpus: Corpus) -> "Outline":
        tokens, details, size = content_of(corpus).tokens(), details_of(corpus), len(corpus)
        days = np.full(size, NO_DAY) if details.dates is None else details.dates.astype(np.int64)
        versions = [] if details.version is None else [details.version.labels]
        texts = text_hashes(tokens)
        ids = np.zeros(size, np.uint64) if details.ids is None else details.ids
        return cls(
            texts,
            flag_sums(tokens),
            np.diff(tokens.offsets),
            _openings(tokens, np.flatnonzero(days != NO_DAY)),
            corpus.overall,
            days,
            entity_hashes(corpus),
            _label_hashes(details.segments.values(), size),
            _label_hashes([*details.columns.values(), *versions], size),
            np.where(ids & WITH_TEXT, combined(ids, texts), ids),
            _label_hashes([] if details.files is None else [details.files], size),
            np.zeros(size, np.int64) if details.rows is None else details.rows,
        )

    @staticmethod
    def joined(parts: Sequence["Outline"]) -> "Outline":
        return Outline._make(map(np.concatenate, zip(*parts, strict=True)))

    @property
    def is_long(self) -> Mask:
        return self.lengths >= LONG_TOKENS

    @property
    def star_bits(self) -> Ints:
        """The stars as integers to hash."""
        return np.nan_to_num(self.stars + 0.0, nan=np.inf).view(np.int64)


def entity_hashes(corpus: Corpus) -> Hashes:
    entities = corpus.entities
    return _label_hashes([] if entities is None else [entities], len(corpus))


def _label_hashes(columns: Iterable[Sequence[Label]], size: int) -> Hashes:
    hashes = np.zeros(size, np.uint64)
    for column in columns:
        of_label = {
            label: int.from_bytes(hashlib.blake2b(ascii(label).encode(), digest_size=8).digest())
            for label in set(column)
        }
        hashes = combined(hashes, np.fromiter(map(of_label.__getitem__, column), np.uint64, size))
    return hashes


def _openings(tokens: Tokens, rows: Ints) -> NDArray[np.uint16]:
    openings = np.zeros((len(tokens.offsets) - 1, _OPENING_TOKENS), np.uint16)
    if not len(rows) or not len(tokens.codes):
        return openings
    kinds = np.fromiter(map(_kind_of, tokens.words), np.uint8, tokens.n_words)
    of_words = (word_hashes(tokens) % np.uint64(CONTENT_WORD - 1)).astype(np.uint16) + np.uint16(1)
    of_words[kinds == _NO_WORD] = 0
    of_words[kinds == _CONTENT] |= CONTENT_WORD
    for start in range(0, len(rows), _BLOCK):
        block = rows[start : start + _BLOCK]
        places = tokens.offsets[block, None] + np.arange(_OPENING_TOKENS)
        words = of_words[tokens.codes.take(places, mode="clip") >> FLAG_BITS]
        openings[block] = words * (places < tokens.offsets[block + 1, None])
    return openings


def _kind_of(word: str) -> int:
    if not (word[:1].isalpha() and word[-1:].isalpha()):
        return _NO_WORD
    shortest = 2 if word[0] >= _FIRST_IDEOGRAPH else _CONTENT_LETTERS
    return _CONTENT if len(word) >= shortest else _FUNCTION
