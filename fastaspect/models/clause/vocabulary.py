"""ClauseRater's features: words, their stems, negated words and word pairs, each with a row."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import repeat
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from fastaspect._kernels.clause import clause_counts
from fastaspect._kernels.clause.clause_constants import SYMBOL_BITS, VALUE_BITS
from fastaspect._utils.arrays import Floats, Ids, Ints
from fastaspect._utils.storage import Record, pack_strings
from fastaspect._utils.threads import map_shards
from fastaspect.errors import InputError
from fastaspect.models.clause.headings import ROLE_FLAGS
from fastaspect.models.clause.spelling import Spelling
from fastaspect.text.flat import Tokens
from fastaspect.text.word_index import Lines, WordIndex

Slots: TypeAlias = NDArray[np.uint64]

MAX_FEATURES = (1 << SYMBOL_BITS) - 1

_BLOCK = 1 << 18
_SHARD_WORDS = 1 << 14
# Pairs are counted in an even sample of this many tokens, which bounds the table's memory.
_TOKENS_FOR_PAIRS = 1 << 25
_LEAST_WORD_COUNT = 2
_LEAST_PAIR_COUNT = 4
_NEGATED_WORDS = 3000


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """Row 0 is no feature. Then come the words, the first `n_negated` again, and the pairs.

    A stem is a word like any other, with a count of 0 if it never stands alone. `pairs` holds the
    rows of each pair's words. Both are in order of frequency.
    """

    spelling: Spelling
    words: tuple[str, ...]
    counts: Floats
    n_negated: int
    pairs: Ids

    @property
    def first_pair(self) -> int:
        return 1 + len(self.words) + self.n_negated

    def __len__(self) -> int:
        return self.first_pair + len(self.pairs)

    @cached_property
    def row_of(self) -> dict[str, int]:
        return dict(zip(self.words, range(1, len(self.words) + 1), strict=True))

    @cached_property
    def _indexes(self) -> tuple[WordIndex, WordIndex, WordIndex]:
        """From a word to its row, from its first letters to its stem's, and to its flags."""
        short = [word for word in self.words if len(word) <= self.spelling.stem_length]
        starts = short + [word + "s" for word in short]
        rows = map(self.row_of.get, self.spelling.stems(starts), repeat(0))
        stem_rows = dict(zip(starts, rows, strict=True))
        own = self.spelling.flags
        flags = own | {word: role | own.get(word, 0) for word, role in ROLE_FLAGS.items()}
        return WordIndex(self.row_of), WordIndex(stem_rows), WordIndex(flags)

    @cached_property
    def slots(self) -> Slots:
        """The table from a pair to its row. Frequent pairs go in first, and so need one probe."""
        rows = np.arange(self.first_pair, len(self), dtype=np.uint64)
        return _table(_keys(self.pairs) << np.uint64(VALUE_BITS) | rows, 2 * len(rows))

    def pair_rows(self, pairs: Ids) -> Ids:
        """The row of each pair of words' rows, or 0."""
        rows = np.empty(len(pairs), np.int32)
        clause_counts.look_up(_keys(pairs), self.slots, rows)
        return rows

    def rows(self, words: Lines) -> Ids:
        """Each word's row, or 0."""
        return self._indexes[0].find(words)

    def negated_rows(self, rows: Ids) -> Ids:
        """The row that each word's row has under a negation, or 0."""
        return np.where((rows > 0) & (rows <= self.n_negated), rows + len(self.words), 0)

    def describe(self, words: Sequence[str], n_jobs: int | None = None) -> Ids:
        """A `Word` of clause_forward.pxd for each word, and a blank one so that there is one."""
        table = np.zeros((len(words) + 1, 4), np.int32)
        rows, stem_rows, flags = self._indexes

        def fill(start: int) -> None:
            lines = Lines.of(words[start : start + _SHARD_WORDS])
            own, stem = rows.find(lines), stem_rows.find(lines, self.spelling.stem_length)
            negated = self.negated_rows(np.where(stem > 0, stem, own))
            columns = own, stem * (stem != own), negated, flags.find(lines)
            np.stack(columns, axis=1, out=table[start : start + lines.n_words])

        map_shards(fill, range(0, len(words), _SHARD_WORDS), n_jobs)
        return table

    def pack(self) -> dict[str, Any]:
        return {
            **self.spelling.pack(),
            **pack_strings("words", self.words),
            "word_counts": self.counts,
            "n_negated": self.n_negated,
            # A column at a time compresses better.
            "pairs": self.pairs.T,
        }

    @classmethod
    def unpack(cls, record: Record) -> "Vocabulary":
        words, n_negated = record.strings("words"), record.value("n_negated", int)
        pairs = record.array("pairs", np.int32, 2, None, within=(1, len(words))).T
        if not 0 <= n_negated <= len(words) or max(len(words), len(pairs) // 2) > MAX_FEATURES:
            raise InputError("it has too many features")
        counts = record.array("word_counts", np.float64, len(words), within=(0, 1e18))
        return cls(Spelling.unpack(record), words, counts, n_negated, pairs)


def choose_vocabulary(
    tokens: Tokens, spelling: Spelling, required: list[tuple[str, ...]], max_features: int
) -> tuple[Vocabulary, Floats]:
    """The most frequent features and the required words and pairs, with how often each row occurs.

    Ties go by spelling, so the order of the corpus's words does not matter.
    """
    own = np.zeros(len(tokens.words), np.int64)
    for start in range(0, len(tokens.codes), 16 * _BLOCK):
        clause_counts.count_words(tokens.codes[start : start + 16 * _BLOCK], own)
    alone = dict(zip(tokens.words, own.tolist(), strict=True))
    totals = alone.copy()
    for (word, count), stem in zip(alone.items(), spelling.stems(tokens.words), strict=True):
        if stem != word:
            totals[stem] = totals.get(stem, 0) + count
    frequent = sorted(word for word, count in totals.items() if count >= _LEAST_WORD_COUNT)
    frequent.sort(key=totals.__getitem__, reverse=True)
    required_words = sorted({word for run in required for word in run})
    words = tuple(dict.fromkeys(frequent[: max_features // 4] + required_words))
    row_of = dict(zip(words, range(1, len(words) + 1), strict=True))

    keys, pair_counts = _count_pairs(tokens, WordIndex(row_of).find(Lines.of(tokens.words)))
    n_negated = min(_NEGATED_WORDS, len(words), max_features // 8)
    chosen = np.lexsort((keys, -pair_counts))[: max(max_features - len(words) - n_negated, 0)]
    wanted = {row_of[run[0]] << SYMBOL_BITS | row_of[run[1]] for run in required if len(run) > 1}
    added = np.array(sorted(wanted.difference(keys[chosen].tolist())), np.int64)
    keys = np.concatenate([keys[chosen], added])
    pairs = np.column_stack([keys >> SYMBOL_BITS, keys & MAX_FEATURES]).astype(np.int32)

    counts = np.array([alone.get(word, 0) for word in words], np.float64)
    word_rows = np.array([totals.get(word, 0) for word in words], np.float64)
    # Negated words are not counted; one in eight is about right for those with an opinion.
    occurrences = np.concatenate([[0], word_rows, word_rows[:n_negated] / 8, pair_counts[chosen]])
    return Vocabulary(spelling, words, counts, n_negated, pairs), np.pad(
        occurrences, (0, len(added))
    )


def _keys(pairs: Ids) -> Slots:
    first, second = pairs.astype(np.uint64).T
    return np.asarray(first << np.uint64(SYMBOL_BITS) | second)


def _table(entries: Slots, capacity: int) -> Slots:
    slots = np.zeros(1 << capacity.bit_length(), np.uint64)
    clause_counts.insert(entries, slots)
    return slots


def _sampled_blocks(tokens: Tokens) -> Iterator[NDArray[np.uint32]]:
    """Evenly spread blocks. Each has a token more, for the pair that crosses its end."""
    codes = tokens.codes
    stride = max(-(-len(codes) // _TOKENS_FOR_PAIRS), 1) * _BLOCK
    return (codes[start : start + _BLOCK + 1] for start in range(0, len(codes), stride))


def _count_pairs(tokens: Tokens, symbols: Ids) -> tuple[Ints, Floats]:
    """The keys of the frequent pairs, and their counts in the whole corpus."""
    slots = _table(np.zeros(0, np.uint64), min(len(tokens.codes), _TOKENS_FOR_PAIRS) // 8)
    filled = seen = 0
    for block in _sampled_blocks(tokens):
        if filled + len(block) > 0.7 * len(slots):
            slots = _table(slots, 3 * (filled + len(block)) // 2)
        filled += clause_counts.count_pairs(block, symbols, slots)
        seen += min(len(block), _BLOCK)
    values = np.uint64((1 << VALUE_BITS) - 1)
    entries = slots[slots & values >= _LEAST_PAIR_COUNT]
    counts = (entries & values) * (len(tokens.codes) / max(seen, 1))
    return (entries >> np.uint64(VALUE_BITS)).astype(np.int64), counts
