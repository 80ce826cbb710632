"""Looks up all the words of a corpus at once, with no Python object for any of them."""

import os
from collections.abc import Collection, Mapping
from typing import NamedTuple

import numpy as np

from fastaspect._kernels import word_index
from fastaspect.arrays import Ids


class Lines(NamedTuple):
    """Words in UTF-8, each followed by a line feed, which no token holds."""

    text: bytes
    n_words: int

    @classmethod
    def of(cls, words: Collection[str]) -> "Lines":
        return cls("\n".join(words).encode("utf-8", "surrogatepass") + b"\n", len(words))


class WordIndex:
    """A frozen copy of a mapping from words to numbers."""

    def __init__(self, numbers: Mapping[str, int]) -> None:
        self._text = Lines.of(numbers).text
        # It only scatters the table, so that no text can be written to collide in it.
        self._seed = int.from_bytes(os.urandom(8))
        self._slots = np.zeros((1 << (2 * len(numbers)).bit_length(), 2), np.uint64)
        values = np.fromiter(numbers.values(), np.int32, len(numbers))
        word_index.fill(self._text, values, self._seed, self._slots)

    def find(self, words: Lines, n_characters: int | None = None) -> Ids:
        """The number of each word, or of its first `n_characters`; 0 if there is none."""
        numbers = np.empty(words.n_words, np.int32)
        most = len(words.text) if n_characters is None else n_characters
        word_index.find(self._text, self._seed, self._slots, words.text, most, numbers)
        return numbers
