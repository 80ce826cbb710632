"""Words as the pieces that the accurate network reads, by BERT's rules."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from fastaspect._utils.arrays import Ids, Ints, offsets_of

# The pieces that stand for an unknown word, and for the start and the end of a passage.
UNKNOWN, START, END = "[UNK]", "[CLS]", "[SEP]"
# The rest of a longer word adds time and little meaning.
MOST_PIECES = 6
_LONGEST_WORD = 40
_PARTS = re.compile(r"[^\W_]+|.")


class Pieces(NamedTuple):
    """The pieces of some words, end to end. Every word has at least one."""

    ids: Ids
    offsets: Ints


class PieceVocabulary:
    """`spellings` has a piece for each row of a network's embeddings; "##" goes on with a word."""

    def __init__(self, spellings: Sequence[str]) -> None:
        self.spellings = spellings
        self._rows = {spelling: row for row, spelling in enumerate(spellings)}
        self.unknown, self.start, self.end = (self._rows[name] for name in (UNKNOWN, START, END))

    def split(self, words: Sequence[str]) -> Pieces:
        """`words` are folded, as tokens are."""
        each = [[row] if (row := self._rows.get(word)) else self._pieces(word) for word in words]
        offsets = offsets_of(list(map(len, each)))
        return Pieces(np.fromiter(chain.from_iterable(each), np.int32, offsets[-1]), offsets)

    def _pieces(self, word: str) -> list[int]:
        letters = unicodedata.normalize("NFD", spelled_out(word[:_LONGEST_WORD]))
        plain = "".join(letter for letter in letters if not unicodedata.combining(letter))
        parts = (part for part in _PARTS.findall(plain) if not part.isspace())
        return [row for part in parts for row in self._longest_first(part)][:MOST_PIECES] or [
            self.unknown
        ]

    def _longest_first(self, part: str) -> list[int]:
        rows, prefix = [], ""
        while part:
            size = next((n for n in range(len(part), 0, -1) if prefix + part[:n] in self._rows), 0)
            if not size:
                return [self.unknown]
            rows.append(self._rows[prefix + part[:size]])
            part, prefix = part[size:], "##"
        return rows


def spelled_out(word: str) -> str:
    """Pretrained models know no emoji, but they know the words of its name."""
    is_symbol = len(word) == 1 and not word.isascii() and unicodedata.category(word) == "So"
    return unicodedata.name(word, word).lower() if is_symbol else word
