"""How a corpus uses the words and word pairs that have a bundled vector.

A word of another language counts as its English meaning.
"""

from typing import NamedTuple

import numpy as np

from fastaspect._utils.arrays import Floats, Floats32, Ints, Mask, divide, row_of_each
from fastaspect.corpus.content import Content
from fastaspect.corpus.sampling import sample
from fastaspect.seeds.meanings import Meanings
from fastaspect.text import find_phrases
from fastaspect.text.flat import CAPITALISED, CLAUSE_START, FLAG_BITS, Tokens
from fastaspect.text.spelling import last_in_singular
from fastaspect.text.word_table import WordTable, english_table
from fastaspect.text.words import Words

MOST_TOKENS, _LEAST_READ = 250_000, 0.25
# By Zipf's law, the word of rank r makes up about this much of all text, over r.
_ZIPF = 0.09
# A pair is about as common as a word of this rank.
_PAIR_RANK = 8000
# Words that come before the name of the thing reviewed: "this hotel".
_POINTERS, _OWNERS = ("this", "these"), ("my", "our")


class Usage(NamedTuple):
    """For each term that occurs, the commonest first. Singular and plural are one term.

    `terms` are in English, and `spellings` in the reviewers' words. `reviews` hold it, where
    `expected` would in ordinary text. In `judged` it is what an opinion is about. The four after it
    are the shares of its uses after "this", after "my", within a pair, and as a name.
    `is_translated` says that most of the text is not English.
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
    is_translated: bool

    @classmethod
    def of(cls, content: Content) -> "Usage | None":
        """None if little of the text is in a language that has a table."""
        table, content = english_table(), sample(content, MOST_TOKENS)
        words = Words.of(content.tokens(), table)
        tokens, reviews = words.in_english(table), row_of_each(words.tokens.offsets)
        ids, is_read = tokens.codes >> FLAG_BITS, words.readable[reviews]
        if is_read.sum() <= _LEAST_READ * len(is_read):
            return None
        # A guessed word would make a seed that the model does not know.
        rows = ((words.main_rows() * words.found[:, 2])[ids] * is_read).astype(np.int64)
        goes_on = tokens.codes & CLAUSE_START == 0
        places, rows = _with_pairs(rows, goes_on & (ids < words.n_english), table)

        distinct = np.flatnonzero(counts := np.bincount(rows))
        spelled = list(map(table.vocabulary.spelling, distinct.tolist()))
        numbers: dict[str, int] = {}
        firsts: list[int] = []
        term_of = np.zeros(len(distinct), np.int64)
        for index in np.argsort(-counts[distinct], kind="stable").tolist():
            term_of[index] = numbers.setdefault(last_in_singular(spelled[index]), len(numbers))
            firsts += [index] * (len(numbers) > len(firsts))
        terms, size = term_of[np.cumsum(counts > 0)[rows] - 1], len(numbers)

        ranks = np.where(distinct < table.vocabulary.first_pair, distinct, _PAIR_RANK)
        expected = np.bincount(term_of, _ZIPF / ranks, size) * is_read.sum()
        uses, inner = np.bincount(terms, None, size), goes_on[places]
        cells = np.sort(reviews[places] * size + terms)
        in_reviews = np.bincount(cells[np.diff(cells, prepend=-1) > 0] % size, None, size)
        before = ids[places - 1]
        is_pointed, is_owned = (
            np.array([word in listed for word in tokens.words], np.bool_)[before] & inner
            for listed in (_POINTERS, _OWNERS)
        )
        pairs = places[rows >= table.vocabulary.first_pair]
        is_paired = np.isin(places, np.r_[pairs, pairs + 1]) & (rows < table.vocabulary.first_pair)
        is_name = tokens.codes[places] & CAPITALISED > 0
        # Every German noun has a capital.
        is_name &= (words.tokens.codes_of_languages() != "de")[reviews[places]]
        native = _native_spellings(words, places, terms, rows)
        return cls(
            list(numbers),
            [native.get(term, spelled[index]) for term, index in enumerate(firsts)],
            ranks[firsts],
            table.vectors(distinct[firsts, None].astype(np.int32)),
            in_reviews.astype(np.float64),
            expected * in_reviews / uses,
            _judged(content, tokens, numbers),
            np.bincount(terms, is_pointed, size) / uses,
            np.bincount(terms, is_owned, size) / uses,
            np.bincount(terms, is_paired, size) / uses,
            divide(np.bincount(terms, inner & is_name, size), np.bincount(terms, inner, size), 0),
            words.tokens.main_language() != "en",
        )

    def meanings(self) -> Meanings:
        as_head = (self.judged + self.reviews / 4) * (self.reviews > 1)
        spelling = dict(zip(self.terms, self.spellings, strict=True))
        return Meanings(self.terms, self.vectors.astype(np.float64), as_head, spelling)


def _with_pairs(rows: Ints, goes_on: Mask, table: WordTable) -> tuple[Ints, Ints]:
    """The token and the row of each use of a word or a pair."""
    vocabulary = table.vocabulary
    is_word = np.zeros(len(vocabulary), np.bool_)
    used = np.flatnonzero(np.bincount(rows))
    is_word[used] = [vocabulary.spelling(row)[:1].isalpha() for row in used.tolist()]
    listed = vocabulary.pairs.astype(np.int64) @ [1 << 32, 1]
    is_first, is_second = (np.bincount(own, None, len(is_word)) > 0 for own in vocabulary.pairs.T)
    starts = np.flatnonzero(is_first[rows[:-1]] & is_second[rows[1:]] & goes_on[1:])
    order, keys = np.argsort(listed), rows[starts] << 32 | rows[starts + 1]
    pairs = order[np.searchsorted(listed[order], keys) % len(order)]
    is_pair, words = listed[pairs] == keys, np.flatnonzero(is_word[rows])
    starts, pairs = starts[is_pair], pairs[is_pair]
    return np.r_[words, starts], np.r_[rows[words], vocabulary.first_pair + pairs]


def _native_spellings(words: Words, places: Ints, terms: Ints, rows: Ints) -> dict[int, str]:
    """The commonest word for each term in the main language, unless that is English.

    Only a term that is not used in that language is spelled in another.
    """
    tokens = words.tokens
    if (main := tokens.main_language()) == "en" and words.n_english == len(tokens.words):
        return {}
    ids = (tokens.codes[places] >> FLAG_BITS).astype(np.int64)
    is_main = (tokens.codes_of_languages() == main)[row_of_each(tokens.offsets)[places]]
    # A pair of English words keeps its spelling.
    is_word = words.main_rows()[ids] == rows
    counts = np.bincount(ids[is_word], np.where(is_main, 1, 1e-6)[is_word])
    term_of, used = np.zeros(len(counts), np.int64), np.flatnonzero(counts)
    term_of[ids[is_word]] = terms[is_word]
    ranked = used[np.argsort(counts[used], kind="stable")]
    spelled = map(tokens.words.__getitem__, ranked.tolist())
    return dict(zip(term_of[ranked].tolist(), spelled, strict=True))


def _judged(content: Content, english: Tokens, numbers: dict[str, int]) -> Floats:
    is_given = content.source == "phrases" and content.language == "en"
    phrases = content.phrases() if is_given else find_phrases(english, "en")
    judged = np.zeros(len(numbers) + 1)
    heads = [numbers.get(h, numbers.get(h.rpartition(" ")[2], -1)) for h in phrases.head_words]
    np.add.at(judged, np.array(heads, np.int64)[phrases.heads], 1)
    return judged[:-1]
