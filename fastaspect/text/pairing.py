"""Runs a language's rules over shards of reviews, and numbers the heads and modifiers found."""

from collections.abc import Callable
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from fastaspect._kernels.numbering import number_keys
from fastaspect._kernels.terms import spell_terms
from fastaspect.arrays import Ids, Ints, offsets_of, shard_rows
from fastaspect.text.flat import FLAG_BITS, NEGATION, Phrases, Tokens
from fastaspect.text.turns import take_turns
from fastaspect.threads import Workers

_SHARD_TOKENS = 1 << 19
_WORD_BITS = 32 - FLAG_BITS
_WORD_MASK = (1 << _WORD_BITS) - 1


class Rules(Protocol):
    """A language's rules, set up for one vocabulary. `joiner` parts a term's two words."""

    joiner: str

    def find(self, codes: NDArray[np.uint32], offsets: Ints, counts: Ints) -> Ids:
        """A row a pair: the first and last token of its head and of its modifier, and 1 if it is
        negated. `counts` gets each review's number of pairs."""

    def last_of_head(self, word: str) -> str:
        """How a head spells its last word."""


class _Terms:
    """Numbers terms by their spelling. A term's key packs its negation and its two word ids."""

    def __init__(self) -> None:
        self._numbers = [np.empty(0, np.int32)]
        self._slots = np.empty(0, np.int32)
        self._keys = np.empty(0, np.int64)
        self._n_keys = 0

    @staticmethod
    def keys(codes: NDArray[np.uint32], first: Ids, last: Ids, negated: Ids | int = 0) -> Ints:
        opening = ((codes[first] >> FLAG_BITS).astype(np.int64) + 1) * (first != last)
        return np.asarray((opening << _WORD_BITS | codes[last] >> FLAG_BITS) << 1 | negated)

    def add(self, keys: Ints) -> None:
        if self._n_keys + len(keys) > len(self._keys):
            self._grow(1 << (self._n_keys + len(keys)).bit_length())
        self._numbers.append(np.empty(len(keys), np.int32))
        self._n_keys = number_keys(keys, self._slots, self._keys, self._n_keys, self._numbers[-1])

    def _grow(self, room: int) -> None:
        keys = self._keys[: self._n_keys]
        self._slots, self._keys = np.full(2 * room, -1, np.int32), np.empty(room, np.int64)
        number_keys(keys, self._slots, self._keys, 0, np.empty(len(keys), np.int32))

    def spelled(
        self, words: tuple[str, ...], joiner: str, spell_last: Callable[[str], str]
    ) -> tuple[tuple[str, ...], Ids]:
        """The terms, and the id of each key that was added.

        This waits for the end, since Python code in a thread's turn holds the others up.
        """
        keys = self._keys[: self._n_keys]
        firsts = (keys >> _WORD_BITS + 1).astype(np.int32) - 1
        lasts = (keys >> 1 & _WORD_MASK).astype(np.int32)
        negated, id_of_key = (keys & 1).astype(np.uint8), np.empty(len(keys), np.int32)
        terms = spell_terms(negated, firsts, lasts, words, NEGATION, joiner, spell_last, id_of_key)
        return terms, id_of_key.take(np.concatenate(self._numbers))


def pair_up(tokens: Tokens, rules: Rules, n_jobs: int | None) -> Phrases:
    heads, modifiers = _Terms(), _Terms()
    counts = np.zeros(len(tokens.offsets) - 1, np.int64)
    spans = [np.empty((0, 4), np.int32)]

    def find(rows: tuple[int, int]) -> tuple[Ints, Ints, Ids]:
        offsets = tokens.offsets[rows[0] : rows[1] + 1]
        codes = tokens.codes[offsets[0] : offsets[-1]]
        pairs = rules.find(codes, offsets - offsets[0], counts[rows[0] : rows[1]])
        found_spans = spans[0]
        if tokens.spans is not None:
            found_spans = tokens.spans[offsets[0] :][pairs[:, :4], [0, 1, 0, 1]]
        return (
            _Terms.keys(codes, pairs[:, 0], pairs[:, 1]),
            _Terms.keys(codes, pairs[:, 2], pairs[:, 3], pairs[:, 4]),
            found_spans,
        )

    def add(found: tuple[Ints, Ints, Ids]) -> None:
        heads.add(found[0])
        modifiers.add(found[1])
        spans.append(found[2])

    with Workers(n_jobs) as workers:
        take_turns(workers, shard_rows(tokens.offsets, _SHARD_TOKENS), find, add)
    head_words, head_ids = heads.spelled(tokens.words, rules.joiner, rules.last_of_head)
    modifier_words, modifier_ids = modifiers.spelled(tokens.words, rules.joiner, str)
    return Phrases(
        head_words,
        modifier_words,
        head_ids,
        modifier_ids,
        offsets_of(counts),
        None if tokens.spans is None else np.concatenate(spans),
    )
