"""ClauseRater's features: words, their stems, negated words and word pairs, each with a row."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from fastaspect._kernels.clause import clause_counts
from fastaspect._kernels.clause.clause_constants import SYMBOL_BITS, VALUE_BITS
from fastaspect._kernels.layout import aligned_zeros
from fastaspect._utils.arrays import Floats, Ids, Ints
from fastaspect._utils.storage import Record, pack_strings
from fastaspect._utils.threads import Workers, map_shards, thread_count
from fastaspect.errors import InputError
from fastaspect.models.clause.headings import ROLE_FLAGS
from fastaspect.models.clause.spelling import Spelling
from fastaspect.text.flat import Tokens
from fastaspect.text.word_index import Lines, Numbering

Slots: TypeAlias = NDArray[np.uint64]

MAX_FEATURES = (1 << SYMBOL_BITS) - 1

_BLOCK = 1 << 14
# Pairs are counted in an even sample of the tokens. It grows with the number of features, so that
# the last pair to be chosen is still seen several times. Its limit bounds the table's memory.
_FEWEST_FOR_PAIRS, _TOKENS_A_FEATURE, _TOKENS_FOR_PAIRS = 1 << 22, 32, 1 << 25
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
    def _listed(self) -> tuple[Numbering, Ids]:
        """Numbers the words by their rows, and then other words with flags. The flags by number."""
        own, numbering = self.spelling.flags, Numbering()
        flags = own | {word: role | own.get(word, 0) for word, role in ROLE_FLAGS.items()}
        numbering.add(Lines.of(self.words))
        numbers = numbering.add(Lines.of(flags))
        table = np.zeros(1 + numbering.n_words, np.int32)
        table[numbers] = list(flags.values())
        return numbering, table

    @cached_property
    def stem_rows(self) -> Ids:
        """For row 0 and each word's row, the row of its stem if that is another word."""
        return np.roll(self.describe(Lines.of(self.words))[:, 1], 1)

    @cached_property
    def slots(self) -> Slots:
        """The table from a pair to its row. Frequent pairs go in first, and so need one probe."""
        rows = np.arange(self.first_pair, len(self), dtype=np.uint64)
        slots = _table(_keys(self.pairs) << np.uint64(VALUE_BITS) | rows, 2 * len(rows))
        clause_counts.mark_displaced(slots)
        return slots

    def pair_rows(self, pairs: Ids) -> Ids:
        """The row of each pair of words' rows, or 0."""
        rows = np.empty(len(pairs), np.int32)
        clause_counts.look_up(_keys(pairs), self.slots, rows)
        return rows

    def rows(self, words: Lines) -> Ids:
        """Each word's row, or 0."""
        numbers = self._listed[0].find(words)
        return numbers * (numbers <= len(self.words))

    def negated_rows(self, rows: Ids) -> Ids:
        """The row that each word's row has under a negation, or 0."""
        return np.where((rows > 0) & (rows <= self.n_negated), rows + len(self.words), 0)

    def describe(self, words: Lines, n_jobs: int | None = None) -> Ids:
        """A `Word` of clause_forward.pxd for each word, and a blank one so that there is one."""
        numbering, flags = self._listed
        lengths = self.spelling.stem_length, 0
        stem, numbers = map_shards(partial(numbering.find, words), lengths, n_jobs)
        stem *= stem <= len(self.words)
        own, flags = numbers * (numbers <= len(self.words)), flags.take(numbers)
        table = aligned_zeros(words.n_words + 1, 4).view(np.int32)
        negated = self.negated_rows(np.where(stem > 0, stem, own))
        np.stack([own, stem * (stem != own), negated, flags], axis=1, out=table[:-1])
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
    tokens: Tokens,
    spelling: Spelling,
    required: list[tuple[str, ...]],
    max_features: int,
    n_jobs: int | None = None,
) -> tuple[Vocabulary, Floats]:
    """The most frequent features and the required words and pairs, with how often each row occurs.

    Ties go by spelling, so the order of the corpus's words does not matter.
    """
    numbering, occurring = Numbering(), _count_words(tokens, n_jobs)
    own, stems = numbering.add(tokens.lines), numbering.add(tokens.lines, spelling.stem_length)
    # Both are by number, where 0 is a word that the corpus lacks.
    alone = np.bincount(own, occurring, 1 + numbering.n_words).astype(np.float64)
    totals = alone + np.bincount(stems, occurring * (stems != own), len(alone))
    required_words = sorted({word for run in required for word in run})
    frequent = _most_frequent_words(numbering.lines(), totals[1:], max_features // 4)
    words = tuple(dict.fromkeys(frequent + required_words))
    row_of = dict(zip(words, range(1, len(words) + 1), strict=True))
    numbers, symbols = numbering.find(Lines.of(words)), np.zeros(len(alone), np.int32)
    symbols[numbers] = np.arange(1, len(words) + 1)

    sample = min(_TOKENS_A_FEATURE * max_features + _FEWEST_FOR_PAIRS, _TOKENS_FOR_PAIRS)
    keys, pair_counts = _count_pairs(tokens, symbols[own], sample, n_jobs)
    n_negated = min(_NEGATED_WORDS, len(words), max_features // 8)
    chosen = _most_frequent_pairs(keys, pair_counts, max_features - len(words) - n_negated)
    wanted = {row_of[run[0]] << SYMBOL_BITS | row_of[run[1]] for run in required if len(run) > 1}
    added = np.array(sorted(wanted.difference(keys[chosen].tolist())), np.int64)
    keys = np.concatenate([keys[chosen], added])
    pairs = np.column_stack([keys >> SYMBOL_BITS, keys & MAX_FEATURES]).astype(np.int32)

    counts, word_rows = alone[numbers], totals[numbers]
    # Negated words are not counted; one in eight is about right for those with an opinion.
    occurrences = np.concatenate([[0], word_rows, word_rows[:n_negated] / 8, pair_counts[chosen]])
    return Vocabulary(spelling, words, counts, n_negated, pairs), np.pad(
        occurrences, (0, len(added))
    )


def _count_words(tokens: Tokens, n_jobs: int | None) -> Ints:
    total, size = np.zeros(tokens.n_words, np.int64), 256 * _BLOCK

    def count(start: int) -> Ints:
        counts = np.zeros_like(total)
        clause_counts.count_words(tokens.codes[start : start + size], counts)
        return counts

    def add(counts: Ints) -> None:
        np.add(total, counts, out=total)

    with Workers(n_jobs) as workers:
        workers.add_up(count, range(0, len(tokens.codes), size), add)
    return total


def _most_frequent_words(words: Lines, counts: Floats, n: int) -> list[str]:
    candidates = np.flatnonzero(counts >= max(_nth_largest(counts, n), _LEAST_WORD_COUNT))
    spelled = words.take(candidates)
    by_spelling = np.array(sorted(range(len(spelled)), key=spelled.__getitem__), np.int64)
    chosen = by_spelling[np.argsort(-counts[candidates[by_spelling]], kind="stable")[:n]]
    return [spelled[index] for index in chosen.tolist()]


def _most_frequent_pairs(keys: Ints, counts: Floats, n: int) -> Ints:
    candidates = np.flatnonzero(counts >= _nth_largest(counts, n))
    return candidates[np.lexsort((keys[candidates], -counts[candidates]))[: max(n, 0)]]


def _nth_largest(counts: Floats, n: int) -> float:
    return float(np.sort(counts)[::-1][: max(n, 0)].min(initial=np.inf))


def _keys(pairs: Ids) -> Slots:
    first, second = pairs.astype(np.uint64).T
    return np.asarray(first << np.uint64(SYMBOL_BITS) | second)


def _table(entries: Slots, capacity: int) -> Slots:
    slots = aligned_zeros(2 << max(capacity, 1).bit_length()).view(np.uint64)
    clause_counts.insert(entries, slots)
    return slots


def _sampled_blocks(tokens: Tokens, sample: int) -> Iterator[NDArray[np.uint32]]:
    """Evenly spread blocks. Each has a token more, for the pair that crosses its end."""
    codes = tokens.codes
    stride = max(_BLOCK * len(codes) // sample, _BLOCK)
    return (codes[start : start + _BLOCK + 1] for start in range(0, len(codes), stride))


def _count_pairs(
    tokens: Tokens, symbols: Ids, sample: int, n_jobs: int | None
) -> tuple[Ints, Floats]:
    """The keys of the frequent pairs in no order, and their counts in the whole corpus."""
    blocks, values = list(_sampled_blocks(tokens, sample)), np.uint64((1 << VALUE_BITS) - 1)
    seen = sum(min(len(block), _BLOCK) for block in blocks)
    # Each thread reads all the blocks, and counts a part of the pairs. The counts are the same.
    n_parts = 1 << thread_count(n_jobs).bit_length() - 1

    def count(part: int) -> Slots:
        slots, filled = _table(np.zeros(0, np.uint64), seen // 6 // n_parts), 0
        for block in blocks:
            if filled + len(block) > 0.7 * len(slots):
                slots = _table(slots, 3 * (filled + len(block)) // 2)
            filled += clause_counts.count_pairs(block, symbols, slots, part, n_parts)
        return np.asarray(slots[slots & values >= _LEAST_PAIR_COUNT])

    entries = np.concatenate(map_shards(count, range(n_parts), n_jobs))
    counts = (entries & values) * (len(tokens.codes) / max(seen, 1))
    return (entries >> np.uint64(VALUE_BITS)).astype(np.int64), counts
