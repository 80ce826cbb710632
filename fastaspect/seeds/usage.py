"""How an English corpus uses the words and word pairs that have a bundled vector."""

from typing import NamedTuple

import numpy as np

from fastaspect._utils.arrays import Floats, Floats32, Ints, Mask, divide, row_of_each
from fastaspect.corpus.content import Content
from fastaspect.seeds.meanings import Meanings
from fastaspect.text import normalise_head
from fastaspect.text.flat import CAPITALISED, CLAUSE_START, FLAG_BITS
from fastaspect.text.word_table import WordTable, english_table

_MOST_TOKENS = 400_000
# By Zipf's law, the word of rank r makes up about this much of all text, over r.
_ZIPF = 0.09
# A pair is about as common as a word of this rank.
_PAIR_RANK = 8000
# Words that come before the name of the thing reviewed: "this hotel".
_POINTERS, _OWNERS = ("this", "these"), ("my", "our")


class Usage(NamedTuple):
    """For each term that occurs, the commonest first. Singular and plural are one term.

    `reviews` hold it, where `expected` would in ordinary text. In `judged` it is what an opinion is
    about. The last four are the shares of its uses after "this", after "my", within a pair, and as
    a name.
    """

    terms: list[str]
    spellings: list[str]
    ranks: Ints
    vectors: Floats32
    reviews: Floats
    expected: Floats
    judged: Floats
    pointed: Floats
    owned: Floats
    paired: Floats
    capitalised: Floats

    @classmethod
    def of(cls, content: Content) -> "Usage | None":
        """None if the text is not English."""
        if content.language != "en":
            return None
        table, content = english_table(), sample(content, _MOST_TOKENS)
        tokens = content.tokens()
        found, ids = table.vocabulary.find(tokens.words), tokens.codes >> FLAG_BITS
        odds = table.language_odds(tokens.words, found)[ids]
        if odds.sum() <= 0:
            return None
        reviews = row_of_each(tokens.offsets)
        is_english = np.bincount(reviews, odds)[reviews] > 0
        rows = ((found[:, 0] * found[:, 2])[ids] * is_english).astype(np.int64)
        goes_on = tokens.codes & CLAUSE_START == 0
        places, rows = _with_pairs(rows, goes_on, table)

        distinct, which, counts = np.unique(rows, return_inverse=True, return_counts=True)
        spelled = [_spelling(table, row) for row in distinct.tolist()]
        numbers: dict[str, int] = {}
        firsts, term_of = [], np.zeros(len(distinct), np.int64)
        for index in np.argsort(-counts, kind="stable").tolist():
            term_of[index] = numbers.setdefault(normalise_head(spelled[index], "en"), len(numbers))
            firsts += [index] * (len(numbers) > len(firsts))
        terms, size = term_of[which], len(numbers)

        ranks = np.where(distinct < table.vocabulary.first_pair, distinct, _PAIR_RANK)
        expected = np.bincount(term_of, _ZIPF / ranks, size) * is_english.sum()
        uses, inner = np.bincount(terms, None, size), goes_on[places]
        in_reviews = np.bincount(np.unique(reviews[places] * size + terms) % size, None, size)
        before = np.array(tokens.words, object)[ids[places - 1]]
        pairs = places[rows >= table.vocabulary.first_pair]
        is_paired = np.isin(places, np.r_[pairs, pairs + 1]) & (rows < table.vocabulary.first_pair)
        is_name = tokens.codes[places] & CAPITALISED > 0
        return cls(
            list(numbers),
            [spelled[index] for index in firsts],
            ranks[firsts],
            table.vectors(distinct[firsts, None].astype(np.int32)),
            in_reviews.astype(np.float64),
            expected * in_reviews / uses,
            _judged(content, numbers),
            np.bincount(terms, inner & np.isin(before, _POINTERS), size) / uses,
            np.bincount(terms, inner & np.isin(before, _OWNERS), size) / uses,
            np.bincount(terms, is_paired, size) / uses,
            divide(np.bincount(terms, inner & is_name, size), np.bincount(terms, inner, size), 0),
        )

    def meanings(self) -> Meanings:
        as_head = (self.judged + self.reviews / 4) * (self.reviews > 1)
        spelling = dict(zip(self.terms, self.spellings, strict=True))
        return Meanings(self.terms, self.vectors.astype(np.float64), as_head, spelling)


def sample(content: Content, most_tokens: int) -> Content:
    """Evenly spaced reviews with at most about this many tokens."""
    stride = len(content.tokens().codes) // most_tokens + 1
    return content.take(np.arange(0, len(content), stride, dtype=np.int64))


def _with_pairs(rows: Ints, goes_on: Mask, table: WordTable) -> tuple[Ints, Ints]:
    """The token and the row of each use of a word or a pair."""
    vocabulary = table.vocabulary
    is_word = np.zeros(vocabulary.first_pair, np.bool_)
    for row in np.unique(rows).tolist():
        is_word[row] = vocabulary.words[row][:1].isalpha()
    listed = vocabulary.pairs.astype(np.int64) @ [1 << 32, 1]
    order, keys = np.argsort(listed), rows[:-1] << 32 | rows[1:]
    pairs = order[np.searchsorted(listed[order], keys) % len(order)]
    starts, words = (
        np.flatnonzero((listed[pairs] == keys) & goes_on[1:]),
        np.flatnonzero(is_word[rows]),
    )
    return np.r_[words, starts], np.r_[rows[words], vocabulary.first_pair + pairs[starts]]


def _spelling(table: WordTable, row: int) -> str:
    vocabulary = table.vocabulary
    rows = [row] if row < vocabulary.first_pair else vocabulary.pairs[row - vocabulary.first_pair]
    return " ".join(vocabulary.words[each] for each in rows)


def _judged(content: Content, numbers: dict[str, int]) -> Floats:
    phrases, judged = content.phrases(), np.zeros(len(numbers) + 1)
    heads = [numbers.get(h, numbers.get(h.rpartition(" ")[2], -1)) for h in phrases.head_words]
    np.add.at(judged, np.array(heads, np.int64)[phrases.heads], 1)
    return judged[:-1]
