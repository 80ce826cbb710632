"""Tokens and phrases of many reviews as flat arrays, with one offset a review."""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from fastaspect._kernels.common.constants import ALL_CAPITALS as ALL_CAPITALS
from fastaspect._kernels.common.constants import CAPITALISED as CAPITALISED
from fastaspect._kernels.common.constants import CLAUSE_START as CLAUSE_START
from fastaspect._kernels.common.constants import FLAG_BITS as FLAG_BITS
from fastaspect._kernels.common.constants import SENTENCE_START as SENTENCE_START
from fastaspect._kernels.text.review_sums import sum_values
from fastaspect._kernels.text.scanner import renumber
from fastaspect._utils.arrays import (
    Floats32,
    Ids,
    Ints,
    lengths_of,
    offsets_of,
    read_only,
    shard_rows,
    take_rows,
)
from fastaspect._utils.limits import check_limit
from fastaspect._utils.storage import Record, pack_strings
from fastaspect.errors import InputError
from fastaspect.text.languages import AUTO
from fastaspect.text.word_index import Lines

# A token's code is its word's id above FLAG_BITS flags, which _kernels/common/codes.pxd defines.
MAX_WORDS = 1 << (32 - FLAG_BITS)

NEGATION = "not "

Codes: TypeAlias = NDArray[np.str_]

_BLOCK = 1 << 18
# Large, as each block looks all words up again.
_BLOCK_TOKENS = 1 << 24


@dataclass(frozen=True, eq=False)
class Tokens:
    """Words and punctuation, case-folded. `spans` has each token's (start, end), if asked for.

    `spellings` are the words in either form; the other is made on first use. `languages` has each
    review's language code, and may be None if all are English.
    """

    spellings: tuple[str, ...] | Lines
    codes: NDArray[np.uint32]
    offsets: Ints
    spans: Ids | None = None
    languages: Codes | None = None

    def __post_init__(self) -> None:
        check_limit("the number of distinct words", self.n_words, MAX_WORDS)
        read_only(self.codes)
        read_only(self.offsets)

    @property
    def n_words(self) -> int:
        return self.spellings.n_words if isinstance(self.spellings, Lines) else len(self.spellings)

    @cached_property
    def words(self) -> tuple[str, ...]:
        return self.spellings.words() if isinstance(self.spellings, Lines) else self.spellings

    @cached_property
    def lines(self) -> Lines:
        """The words as kernels read them."""
        return self.spellings if isinstance(self.spellings, Lines) else Lines.of(self.spellings)

    @property
    def lengths(self) -> Ints:
        """Each review's number of tokens."""
        return lengths_of(self.offsets)

    def codes_of_languages(self) -> Codes:
        size = len(self.offsets) - 1
        return np.full(size, "en", "U3") if self.languages is None else self.languages

    def foreign_rows(self) -> Iterator[tuple[str, Ints]]:
        """Each language but English, with its reviews."""
        return iter(self._foreign_rows)

    @cached_property
    def _foreign_rows(self) -> list[tuple[str, Ints]]:
        if self.languages is None or not len(rows := (self.languages != "en").nonzero()[0]):
            return []
        codes = self.languages[rows]
        return [(code, read_only(rows[codes == code])) for code in sorted(set(codes.tolist()))]

    def main_language(self) -> str:
        """That of the most tokens."""
        lengths = np.diff(self.offsets)
        sizes = {language: lengths[rows].sum() for language, rows in self.foreign_rows()}
        sizes = {"en": len(self.codes) - sum(sizes.values())} | sizes
        return max(sizes, key=sizes.__getitem__)

    def sums(self, values: Floats32, most: int = sys.maxsize) -> Floats32:
        """Each word's value, summed over each review, or over `most` evenly spaced tokens of it."""
        sums = np.empty(len(self.offsets) - 1, np.float32)
        values = np.ascontiguousarray(values, np.float32)
        for first, after in shard_rows(self.offsets, 16 * _BLOCK):
            sum_values(self.codes, self.offsets[first:], values, most, sums[first:after])
        return sums

    def take(self, rows: Ints) -> "Tokens":
        words, codes = self.words, take_rows(self.codes, self.offsets, rows)
        if len(codes) < len(words):
            words, ids = _compacted(words, codes >> FLAG_BITS)
            codes = ids.astype(np.uint32) << FLAG_BITS | codes & (1 << FLAG_BITS) - 1
        languages = None if self.languages is None else self.languages[rows]
        return Tokens(words, codes, offsets_of(np.diff(self.offsets)[rows]), None, languages)

    def blocks(self) -> Iterator[tuple[int, "Tokens"]]:
        """Runs of reviews, each with its first row, for work that takes several times the memory of
        its tokens. There is at least one, and unlike `take` it copies no codes."""
        if len(self.codes) <= _BLOCK_TOKENS:
            yield 0, self
            return
        for start, stop in shard_rows(self.offsets, _BLOCK_TOKENS):
            offsets = self.offsets[start : stop + 1]
            languages = None if self.languages is None else self.languages[start:stop]
            codes = self.codes[offsets[0] : offsets[-1]]
            yield start, Tokens(self.words, codes, offsets - offsets[0], None, languages)

    @staticmethod
    def concat(parts: Sequence["Tokens"]) -> "Tokens":
        words, renumberings = _merged([part.words for part in parts])
        offsets = _joined_offsets(parts)
        codes, filled = np.empty(offsets[-1], np.uint32), 0
        for part, new_ids in zip(parts, renumberings, strict=True):
            for start in range(0, len(part.codes), _BLOCK):
                block = part.codes[start : start + _BLOCK]
                renumber(block, new_ids.view(np.uint32), codes[filled:])
                filled += len(block)
        if all(part.languages is None for part in parts):
            return Tokens(words, codes, offsets)
        languages = np.concatenate([part.codes_of_languages() for part in parts])
        return Tokens(words, codes, offsets, None, languages)

    def pack(self) -> dict[str, Any]:
        fields = pack_strings("words", self.words)
        if self.languages is not None:
            fields |= pack_strings("languages", self.languages.tolist())
        return {**fields, "token_codes": self.codes, "token_offsets": self.offsets}

    @staticmethod
    def unpack(record: Record, language: str) -> "Tokens":
        words = record.strings("words")
        highest = (len(words) << FLAG_BITS) - 1
        codes = record.array("token_codes", np.uint32, None, within=(0, highest))
        offsets = record.offsets("token_offsets", len(codes))
        languages = (language,) * (len(offsets) - 1)
        if language == AUTO:
            languages = record.strings("languages")
        if len(languages) != len(offsets) - 1:
            raise InputError("languages has the wrong length")
        each = None if language == "en" else np.array(languages, "U3")
        return Tokens(words, codes, offsets, None, each)


@dataclass(frozen=True, eq=False)
class Phrases:
    """(head, modifier) pairs as ids. A negated modifier is spelled with NEGATION before it.

    `spans` has (head start, head end, modifier start, modifier end) if the tokens had spans.
    """

    head_words: tuple[str, ...]
    modifier_words: tuple[str, ...]
    heads: Ids
    modifiers: Ids
    offsets: Ints
    spans: Ids | None = None

    def __post_init__(self) -> None:
        for array in (self.heads, self.modifiers, self.offsets):
            read_only(array)

    def take(self, rows: Ints) -> "Phrases":
        head_words, heads = _compacted(self.head_words, take_rows(self.heads, self.offsets, rows))
        modifier_words, modifiers = _compacted(
            self.modifier_words, take_rows(self.modifiers, self.offsets, rows)
        )
        offsets = offsets_of(np.diff(self.offsets)[rows])
        return Phrases(head_words, modifier_words, heads, modifiers, offsets)

    @staticmethod
    def concat(parts: Sequence["Phrases"]) -> "Phrases":
        head_words, new_heads = _merged([part.head_words for part in parts])
        modifier_words, new_modifiers = _merged([part.modifier_words for part in parts])
        heads = [new[part.heads] for part, new in zip(parts, new_heads, strict=True)]
        modifiers = [new[part.modifiers] for part, new in zip(parts, new_modifiers, strict=True)]
        return Phrases(
            head_words,
            modifier_words,
            np.concatenate(heads),
            np.concatenate(modifiers),
            _joined_offsets(parts),
        )

    def pack(self) -> dict[str, Any]:
        return {
            **pack_strings("head_words", self.head_words),
            **pack_strings("modifier_words", self.modifier_words),
            "heads": self.heads,
            "modifiers": self.modifiers,
            "phrase_offsets": self.offsets,
        }

    @staticmethod
    def unpack(record: Record) -> "Phrases":
        head_words, modifier_words = record.strings("head_words"), record.strings("modifier_words")
        heads = record.ids("heads", len(head_words), None)
        modifiers = record.ids("modifiers", len(modifier_words), len(heads))
        offsets = record.offsets("phrase_offsets", len(heads))
        return Phrases(head_words, modifier_words, heads, modifiers, offsets)


def _compacted(words: tuple[str, ...], ids: NDArray[Any]) -> tuple[tuple[str, ...], Ids]:
    """Drop unused words, so that work on a small slice does not pay for the whole vocabulary."""
    used = np.zeros(len(words), np.bool_)
    used[ids] = True
    new_ids = np.cumsum(used, dtype=np.int32) - np.int32(1)
    return tuple(words[index] for index in np.flatnonzero(used).tolist()), new_ids[ids]


def _merged(vocabularies: Sequence[tuple[str, ...]]) -> tuple[tuple[str, ...], list[Ids]]:
    """One vocabulary, and the new id of each word of each old one."""
    ids: dict[str, int] = {}
    renumberings = [
        np.array([ids.setdefault(word, len(ids)) for word in words], np.int32)
        for words in vocabularies
    ]
    return tuple(ids), renumberings


def _joined_offsets(parts: Sequence[Tokens | Phrases]) -> Ints:
    return offsets_of(np.concatenate([np.diff(part.offsets) for part in parts]))
