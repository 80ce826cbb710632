"""Numbers or looks up all the words of a corpus at once, with no Python object for any of them."""

import os
from collections.abc import Collection, Mapping
from typing import NamedTuple

import numpy as np

from fastaspect._kernels.text import word_index
from fastaspect._utils.arrays import Ids, Ints


class Lines(NamedTuple):
    """Words in UTF-8, each followed by a line feed, which no token holds."""

    text: bytes
    n_words: int

    @classmethod
    def of(cls, words: Collection[str]) -> "Lines":
        return cls("\n".join(words).encode("utf-8", "surrogatepass") + b"\n", len(words))

    def words(self) -> tuple[str, ...]:
        return tuple(self.text.decode("utf-8", "surrogatepass").split("\n")[: self.n_words])

    def take(self, ids: Ints) -> list[str]:
        """Some of the words, for less than the cost of them all."""
        ends = np.flatnonzero(np.frombuffer(self.text, np.uint8) == ord("\n"))
        bounds = np.append(0, ends + 1)[ids].tolist(), ends[ids].tolist()
        lines = b"\n".join(map(self.text.__getitem__, map(slice, *bounds)))
        return list(Lines(lines, len(ids)).words())

    def ids(self, wanted: Collection[str]) -> dict[str, int]:
        """The place of each wanted word that is here."""
        listed = list(wanted)
        found = WordIndex({word: place for place, word in enumerate(listed, 1)}).find(self)
        return {listed[found[index] - 1]: index for index in np.flatnonzero(found).tolist()}


class Numbering:
    """Numbers words from 1 on, in order of first use.

    With a `stem_length`, a word stands for its stem: so many of its first characters, less the s
    that ends four or more.
    """

    def __init__(self) -> None:
        # It only scatters the table, so that no text can be written to collide in it.
        self._seed = int.from_bytes(os.urandom(8))
        self._text = np.empty(1, np.uint8)
        self._slots = np.zeros((1, 2), np.uint64)
        self._size = self.n_words = 0

    def add(self, words: Lines, stem_length: int = 0) -> Ids:
        """The number of each word: the next one, if it is new."""
        size, n_words = self._size + len(words.text), self.n_words + words.n_words
        if size > len(self._text):
            self._text = np.concatenate([self._text[: self._size], np.empty(size, np.uint8)])
        if 3 * n_words > 2 * len(self._slots):
            entered = self.lines()
            self._slots = np.zeros((1 << (2 * n_words).bit_length(), 2), np.uint64)
            self._size = self.n_words = 0
            self._number(entered, enter=True)
        return self._number(words, stem_length, enter=True)

    def find(self, words: Lines, stem_length: int = 0) -> Ids:
        """The number of each word, or 0."""
        return self._number(words, stem_length, enter=False)

    def lines(self) -> Lines:
        return Lines(self._text[: self._size].tobytes(), self.n_words)

    def _number(self, words: Lines, stem_length: int = 0, *, enter: bool) -> Ids:
        numbers = np.empty(words.n_words, np.int32)
        if words.n_words:
            self._size, self.n_words = word_index.number(
                words.text, stem_length, enter, self._seed,
                self._size, self.n_words, self._text, self._slots, numbers,
            )  # fmt: skip
        return numbers


class WordIndex:
    """A frozen copy of a mapping from words to numbers."""

    def __init__(self, numbers: Mapping[str, int]) -> None:
        self._numbering = Numbering()
        self._values = np.zeros(len(numbers) + 1, np.int32)
        places = self._numbering.add(Lines.of(numbers))
        self._values[places] = np.fromiter(numbers.values(), np.int32, len(numbers))

    def __len__(self) -> int:
        return len(self._values) - 1

    def find(self, words: Lines) -> Ids:
        """The number of each word, or 0."""
        return self._values.take(self._numbering.find(words))
