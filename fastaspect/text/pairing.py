"""Runs a language's rules over shards of reviews, and numbers the heads and modifiers found."""

from collections.abc import Callable
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from fastaspect._kernels.text.numbering import number_keys
from fastaspect._kernels.text.terms import find_keys, spell_terms
from fastaspect._utils.arrays import Ids, Ints, offsets_of, shard_rows
from fastaspect._utils.threads import Workers
from fastaspect.text.flat import NEGATION, Phrases, Tokens

_SHARD_TOKENS = 1 << 19


class Rules(Protocol):
    """A language's rules, set up for one vocabulary. `joiner` parts a term's two words."""

    joiner: str

    def find(self, codes: NDArray[np.uint32], offsets: Ints, counts: Ints) -> Ids:
        """A row a pair: the first and last token of its head and of its modifier, and 1 if it is
        negated. `counts` gets each review's number of pairs."""

    def last_of_head(self, word: str) -> str:
        """How a head spells its last word."""


class _Terms:
    """Numbers terms by their spelling. Only a key that is new is spelled."""

    def __init__(
        self, words: tuple[str, ...], joiner: str, spell_last: Callable[[str], str]
    ) -> None:
        self.ids: dict[str, int] = {}
        self.found = [np.empty(0, np.int32)]
        last_spellings: list[str | None] = [None] * len(words)
        self._spelling = words, NEGATION, joiner, spell_last, last_spellings
        self._slots = np.empty(0, np.int32)
        self._keys = np.empty(0, np.int64)
        self._id_of_key = np.empty(0, np.int32)
        self._n_keys = 0

    def add(self, keys: Ints) -> None:
        if self._n_keys + len(keys) > len(self._keys):
            self._grow(1 << (self._n_keys + len(keys)).bit_length())
        numbers, n_old = np.empty(len(keys), np.int32), self._n_keys
        self._n_keys = number_keys(keys, self._slots, self._keys, n_old, numbers)
        new = slice(n_old, self._n_keys)
        spell_terms(self._keys[new], *self._spelling, self.ids, self._id_of_key[new])
        self.found.append(self._id_of_key.take(numbers))

    def _grow(self, capacity: int) -> None:
        keys = self._keys[: self._n_keys]
        self._slots, self._keys = np.full(2 * capacity, -1, np.int32), np.empty(capacity, np.int64)
        number_keys(keys, self._slots, self._keys, 0, np.empty(len(keys), np.int32))
        self._id_of_key = np.pad(self._id_of_key, (0, capacity - len(self._id_of_key)))


def pair_up(tokens: Tokens, rules: Rules, n_jobs: int | None) -> Phrases:
    heads = _Terms(tokens.words, rules.joiner, rules.last_of_head)
    modifiers = _Terms(tokens.words, rules.joiner, str)
    counts = np.zeros(len(tokens.offsets) - 1, np.int64)
    spans = [np.empty((0, 4), np.int32)]

    def find(rows: tuple[int, int]) -> tuple[Ints, Ints, Ids]:
        offsets = tokens.offsets[rows[0] : rows[1] + 1]
        codes = tokens.codes[offsets[0] : offsets[-1]]
        pairs = rules.find(codes, offsets - offsets[0], counts[rows[0] : rows[1]])
        found_spans = spans[0]
        if tokens.spans is not None:
            found_spans = tokens.spans[offsets[0] :][pairs[:, :4], [0, 1, 0, 1]]
        keys = np.empty((2, len(pairs)), np.int64)
        find_keys(codes, pairs, keys)
        return keys[0], keys[1], found_spans

    def add(found: tuple[Ints, Ints, Ids]) -> None:
        heads.add(found[0])
        modifiers.add(found[1])
        spans.append(found[2])

    with Workers(n_jobs) as workers:
        workers.add_up(find, shard_rows(tokens.offsets, _SHARD_TOKENS), add)
    return Phrases(
        tuple(heads.ids),
        tuple(modifiers.ids),
        np.concatenate(heads.found),
        np.concatenate(modifiers.found),
        offsets_of(counts),
        None if tokens.spans is None else np.concatenate(spans),
    )
