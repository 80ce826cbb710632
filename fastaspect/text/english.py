"""English phrases: the tagger's tags, corrected by a lexicon, go to the rules in pairs.pyx."""

import tomllib
from functools import cache
from itertools import repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastaspect._kernels.pairs import Kind, Trait, find_pairs
from fastaspect.arrays import Ids, Ints
from fastaspect.text.spelling import singular
from fastaspect.text.tagger import WEIGHTS_PATH, Tag, bundled_tagger

# The layout of the kernel's Word.
_WORD = np.dtype(
    [
        ("kind", np.uint8),
        ("compound_group", np.uint8),
        ("tags", np.uint16),
        ("traits", np.uint32),
        ("compound_groups", np.uint32),
    ]
)
_KINDS = {
    Tag.NOUN: Kind.NOUN,
    Tag.ADJECTIVE: Kind.OPINION,
    Tag.ADVERB: Kind.ADVERB,
    Tag.VERB: Kind.VERB,
    Tag.PARTICIPLE: Kind.PARTICIPLE,
    Tag.GERUND: Kind.PARTICIPLE,
    Tag.AUXILIARY: Kind.AUXILIARY,
    Tag.DETERMINER: Kind.DETERMINER,
    Tag.PRONOUN: Kind.PERSON,
    Tag.PREPOSITION: Kind.PREPOSITION,
    Tag.CONJUNCTION: Kind.AND,
    Tag.SUBORDINATOR: Kind.SUBORDINATOR,
    Tag.NUMBER: Kind.QUALIFIER,
    Tag.PARTICLE: Kind.TO,
    Tag.PUNCTUATION: Kind.BREAK,
    Tag.OTHER: Kind.BREAK,
}
KIND_OF_TAG = np.array([_KINDS[tag] for tag in Tag], np.uint8)


@cache
def lexicon() -> tuple[dict[str, int], NDArray[Any]]:
    """The row of each listed word in a table of Words. Row 0 is for all others."""
    lists = tomllib.loads(WEIGHTS_PATH.with_name("english.toml").read_text("utf-8"))
    rows: dict[str, int] = {}

    def rows_of(words: str) -> list[int]:
        return [rows.setdefault(word, len(rows) + 1) for word in words.split()]

    table = np.zeros(1 << 13, _WORD)
    for entry in lists["kinds"]:
        listed = rows_of(entry["words"])
        tags = [Tag[name.upper()] for name in entry.get("tags", "").split()] or list(Tag)
        table["kind"][listed] = Kind[entry["kind"].upper()]
        table["tags"][listed] = sum(1 << tag for tag in tags)
    for name, words in lists["traits"].items():
        table["traits"][rows_of(words)] |= int(Trait[name.upper()])
    for group, (openers, closers) in enumerate(lists["compounds"].items(), 1):
        table["compound_group"][rows_of(openers)] = group
        table["compound_groups"][rows_of(closers)] |= 1 << group
    return rows, table


class EnglishRules:
    def __init__(self, words: tuple[str, ...]) -> None:
        rows, table = lexicon()
        self._tagger = bundled_tagger()
        self._described, self._usual_tags = self._tagger.describe(words)
        self._words = table[np.fromiter(map(rows.get, words, repeat(0)), np.intp, len(words))]

    def find(self, codes: NDArray[np.uint32], offsets: Ints, counts: Ints) -> Ids:
        tags = self._tagger.tag(codes, self._described, self._usual_tags)
        room = len(codes) // 4 + 16
        while True:
            pairs = np.empty((room, 5), np.int32)
            find_pairs(codes, offsets, self._words, KIND_OF_TAG, tags.copy(), pairs, counts)
            room = int(counts.sum())
            if room <= len(pairs):
                return pairs[:room]

    def spell_head(self, first: str, last: str) -> str:
        return f"{first} {singular(last)}" if first else singular(last)

    def spell_modifier(self, first: str, last: str) -> str:
        return f"{first} {last}" if first else last
