"""An encoder for a language that the general model lacks: clauses are alike by shared words."""

import hashlib
from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np

from fastaspect._utils.arrays import Floats32, Ints, offsets_of, runs
from fastaspect.models.base.claims import Claims
from fastaspect.models.base.opinions import Meanings, Opinions, PhraseMeanings, TextEncoder
from fastaspect.text import tokenize
from fastaspect.text.flat import CLAUSE_START, FLAG_BITS, Tokens
from fastaspect.text.word_table import unit

_Result = TypeVar("_Result")

# Words that start with the same letters count as forms of one.
_STEM = 6


class WordEncoder(TextEncoder):
    """A word weighs by its rarity among a model's `opinions`, and takes their mean sign."""

    def __init__(self, tokens: Tokens, opinions: Opinions) -> None:
        places, owners = runs(opinions.first, opinions.after)
        ids, size = tokens.codes[places] >> FLAG_BITS, len(tokens.words)
        uses = np.bincount(ids, minlength=size)
        self._rarest = np.log(len(opinions.first) + 2)
        weights, signs = (
            self._rarest - np.log1p(uses),
            np.bincount(ids, opinions.signs[owners], size),
        )
        rows = zip(weights.clip(0.1).tolist(), (signs / (uses + 1)).tolist(), strict=True)
        self._words = dict(zip(tokens.words, rows, strict=True))
        self._language = tokens.main_language()

    @property
    def network(self) -> str:
        return "words"

    def reads(self, language: str) -> bool:
        return True

    def in_english(self, tokens: Tokens) -> Tokens:
        return tokens

    def map_clauses(self, use: Callable[[Meanings], _Result], tokens: Tokens) -> list[_Result]:
        first = np.flatnonzero(tokens.codes & CLAUSE_START)
        first = np.union1d(first, tokens.offsets[:-1][np.diff(tokens.offsets) > 0])
        after, no = (
            np.r_[first[1:], len(tokens.codes)][: len(first)],
            np.zeros(len(first), np.bool_),
        )
        vectors, scores = self._read(tokens, first, after)
        reviews = np.searchsorted(tokens.offsets, first, "right") - 1
        claims = Claims.of_vectors(vectors)
        return [use(Meanings(reviews, first, after, scores, no, no, vectors, claims))]

    def phrases(self, texts: Sequence[str], language: str) -> PhraseMeanings:
        tokens = tokenize(texts, self._language)
        vectors, _ = self._read(tokens, tokens.offsets[:-1], tokens.offsets[1:])
        return PhraseMeanings.of_vectors(vectors)

    def _read(self, tokens: Tokens, first: Ints, after: Ints) -> tuple[Floats32, Floats32]:
        from scipy import sparse

        known = [self._words.get(word, (self._rarest, 0)) for word in tokens.words]
        weights, signs = np.reshape(known, (-1, 2)).T
        weights *= [word[0].isalpha() for word in tokens.words]
        stems = (word[:_STEM].encode("utf-8", "surrogatepass") for word in tokens.words)
        digests = b"".join(hashlib.blake2b(stem, digest_size=32).digest() for stem in stems)
        directions = np.unpackbits(np.frombuffer(digests, np.uint8)).reshape(-1, 256) - np.float32(
            0.5
        )
        ids = tokens.codes[runs(first, after)[0]] >> FLAG_BITS
        shape = len(first), len(tokens.words)
        bags = sparse.csr_array((weights[ids], ids, offsets_of(after - first)), shape, np.float32)
        scores = bags @ (signs * np.abs(signs)) / np.maximum(bags @ np.abs(signs), 1e-6)
        return unit(bags @ directions), scores.astype(np.float32)
