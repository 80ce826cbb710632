"""English phrases: the tagger's tags, corrected by a lexicon, go to the rules in pairs.pyx."""

import tomllib
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastaspect._kernels.text.kinds import N_NOUN_GROUPS, Kind, Trait, find_kinds
from fastaspect._kernels.text.pairs import find_pairs
from fastaspect._utils.arrays import Ids, Ints
from fastaspect.text.spelling import singular
from fastaspect.text.tagger import WEIGHTS_PATH, Tag, bundled_tagger, has_digit
from fastaspect.text.word_index import Lines, WordIndex

# The layout of the kernel's Word.
_WORD = np.dtype(
    [
        ("traits", np.uint32),
        ("closes_compounds", np.uint32),
        ("tags", np.uint16),
        ("kind", np.uint8),
        ("opens_compounds", np.uint8),
    ]
)
_KINDS = {
    Tag.NOUN: "NOUN",
    Tag.ADJECTIVE: "OPINION",
    Tag.ADVERB: "ADVERB",
    Tag.VERB: "VERB",
    Tag.PARTICIPLE: "PARTICIPLE",
    Tag.GERUND: "PARTICIPLE",
    Tag.AUXILIARY: "AUXILIARY",
    Tag.DETERMINER: "DETERMINER",
    Tag.PRONOUN: "PERSON",
    Tag.PREPOSITION: "PREPOSITION",
    Tag.CONJUNCTION: "AND",
    Tag.SUBORDINATOR: "SUBORDINATOR",
    Tag.NUMBER: "QUALIFIER",
    Tag.PARTICLE: "TO",
    Tag.PUNCTUATION: "BREAK",
    Tag.OTHER: "BREAK",
}
KIND_OF_TAG = np.array([Kind[_KINDS[tag]] for tag in Tag], np.uint8)


@cache
def lexicon() -> tuple[WordIndex, NDArray[Any]]:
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
    for name, first_group in (("compound_nouns", 1), ("compound_opinions", N_NOUN_GROUPS + 1)):
        for group, (openers, closers) in enumerate(lists[name].items(), first_group):
            table["opens_compounds"][rows_of(openers)] = group
            table["closes_compounds"][rows_of(closers)] |= 1 << group
    return WordIndex(rows), table


class EnglishRules:
    joiner = " "

    def __init__(self, words: tuple[str, ...]) -> None:
        rows, table = lexicon()
        lines = Lines.of(words)
        self._tagger = bundled_tagger()
        self._described, self._usual_tags = self._tagger.describe(lines)
        self._words = table.take(rows.find(lines))
        # "14th" and "2-bedroom" judge nothing.
        numbered = has_digit(self._described)
        self._words["kind"][numbered] = Kind.QUALIFIER
        self._words["tags"][numbered] = 1 << Tag.ADJECTIVE

    def find(self, codes: NDArray[np.uint32], offsets: Ints, counts: Ints) -> Ids:
        kinds = self._tagger.tag(codes, self._described, self._usual_tags)
        find_kinds(codes, self._words, KIND_OF_TAG, kinds)
        capacity = len(codes) // 4 + 16
        while True:
            pairs = np.empty((capacity, 5), np.int32)
            find_pairs(codes, offsets, self._words, kinds, pairs, counts)
            capacity = int(counts.sum())
            if capacity <= len(pairs):
                return pairs[:capacity]

    def last_of_head(self, word: str) -> str:
        return singular(word)
