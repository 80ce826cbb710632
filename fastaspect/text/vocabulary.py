"""The words and word pairs that the general model has vectors for."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from fastaspect._kernels.general import spellings
from fastaspect._utils.arrays import Ids
from fastaspect._utils.storage import Record
from fastaspect.errors import InputError
from fastaspect.text.word_index import Lines, WordIndex

# Stands for every number that has no row of its own.
_ANY_NUMBER = "75"


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """Row 0 is the unknown word. Then come the words by falling frequency, and then the pairs.

    `pairs` holds the rows of each pair's two words. `roles` has the words that cut clauses.
    """

    lines: Lines
    pairs: Ids
    roles: dict[str, int]

    @property
    def first_pair(self) -> int:
        return 1 + self.lines.n_words

    def __len__(self) -> int:
        return self.first_pair + len(self.pairs)

    @cached_property
    def words(self) -> list[str]:
        """The word of each row."""
        return ["", *self.lines.text.decode("utf-8", "replace").split("\n")[: self.lines.n_words]]

    def spelling(self, row: int) -> str:
        """The word or pair of a row."""
        if row < len(words := self.words):
            return words[row]
        return " ".join(words[each] for each in self.pairs[row - self.first_pair])

    @cached_property
    def _table(self) -> tuple[NDArray[np.uint64], Ids, NDArray[np.uint8], int]:
        size = 1 << (2 * self.lines.n_words + 1).bit_length()
        # A page of `np.zeros` that is read before it is written faults twice.
        keys, rows = np.zeros(size, np.uint64), np.full(size, 0, np.int32)
        sieve = np.zeros(spellings.Limit.SIEVE_BYTES, np.uint8)
        spellings.enter(*self.lines, keys, rows, sieve)
        number = np.empty(1, np.int32)
        spellings.find_listed(Lines.of([_ANY_NUMBER]).text, keys, rows, number)
        return keys, rows, sieve, int(number[0])

    @cached_property
    def _roles(self) -> WordIndex:
        return WordIndex(self.roles)

    @cached_property
    def _row_of_pair(self) -> dict[tuple[int, ...], int]:
        return {tuple(pair): row for row, pair in enumerate(self.pairs.tolist(), self.first_pair)}

    def find(self, words: Sequence[str], *, compounds: bool = False) -> Ids:
        """For each word, two rows whose mean stands for it, and 1 if it is listed as spelled.

        With `compounds`, a word that is like no other is taken as its longest known start and end.
        """
        words, earlier = tuple(words), _LAST_FOUND.setdefault(self, {})
        kind = len(words) > _MANY_WORDS, compounds
        known, rows = earlier.get(kind, _NOTHING_FOUND)
        # Reviews that turn out to be in another language add their words after the rest.
        if known != words[: len(known)]:
            known, rows = _NOTHING_FOUND
        if len(known) == len(words):
            return rows
        found = np.empty((len(words), 3), np.int32)
        found[: len(known)] = rows
        new = Lines.of(words[len(known) :]).text
        spellings.find(new, *self._table, compounds, found[len(known) :])
        found.setflags(write=False)
        earlier[kind] = words, found
        return found

    def listed(self, words: Sequence[str]) -> Ids:
        """Each word's row, if it is listed as spelled, or else 0."""
        rows = np.empty(len(words), np.int32)
        spellings.find_listed(Lines.of(words).text, *self._table[:2], rows)
        return rows

    def pair_rows(self, firsts: Ids, seconds: Ids) -> Ids:
        """The row of each pair of words' rows, if it is listed, or else 0."""
        wanted = zip(firsts.tolist(), seconds.tolist(), strict=True)
        return np.array([self._row_of_pair.get(pair, 0) for pair in wanted], np.int32)

    def roles_of(self, words: Sequence[str] | Lines) -> NDArray[np.uint8]:
        lines = words if isinstance(words, Lines) else Lines.of(words)
        return self._roles.find(lines).astype(np.uint8)

    def pack(self) -> dict[str, Any]:
        lines = np.frombuffer(self.lines.text, np.uint8)
        return {"word_lines": lines, "word_pairs": self.pairs, "word_roles": self.roles}

    @classmethod
    def unpack(cls, record: Record) -> "Vocabulary":
        text = record.array("word_lines", np.uint8, None, within=None)
        roles, n_words = record.value("word_roles", dict), int(np.count_nonzero(text == ord("\n")))
        if not n_words or any(role not in range(8) for role in roles.values()):
            raise InputError("word_lines or word_roles is out of range")
        pairs = record.ids("word_pairs", n_words + 1, None, 2)
        return cls(Lines(text.tobytes(), n_words), pairs, roles)


# One reading asks for a corpus's words several times, and an unlisted word takes long to guess.
# It asks for short lists in between, so those are kept apart.
_MANY_WORDS = 5000
_Answers: TypeAlias = dict[tuple[bool, bool], tuple[tuple[str, ...], Ids]]
_NOTHING_FOUND: tuple[tuple[str, ...], Ids] = (), np.zeros((0, 3), np.int32)
_LAST_FOUND: WeakKeyDictionary[Vocabulary, _Answers] = WeakKeyDictionary()
