"""Finds the English meanings of a language's words, by a multilingual teacher and translations."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy import sparse, special

from fastaspect._utils.arrays import Floats32, Ids, Ints
from fastaspect.text import tokenize
from fastaspect.text.flat import ALL_CAPITALS, CAPITALISED, CLAUSE_START, FLAG_BITS
from fastaspect.text.word_table import EMBEDDING_SPREAD, ODDS_STEPS, WordTable, unit
from training import pretrained
from training.reviews import english_reviews

_ENGLISH_WORDS, _NEAREST, _BLOCK = 22_000, 6, 2_000
# The English table lists common words of other languages too, with odds below this.
_LEAST_ODDS = -1.0
# A meaning must occur so often in lower case. Short strings are often slips or abbreviations, so
# a word needs ten times as many uses for each letter that it has fewer than four.
_LEAST_USES = 3
# Some words are close to a great many. This share of the mean of a word's ten best cosines is taken
# off all of them, as in CSLS (Conneau et al. 2018).
_CROWDING = 0.5
# What is taken off a cosine for each nat by which the English word is rarer than the other.
_RARER = 0.025
_TEMPERATURE = 0.04
# The temperature at which the words of a clause choose their counterparts in its translation.
_ALIGNING = 0.06
# A word rather has no counterpart than one whose score is this far below its best meaning's.
_UNALIGNED = 0.25
# The teacher's own guess at a word's meaning has as many votes as this many translated clauses.
_GUESSES = 0.7


class Meanings(NamedTuple):
    """For each word, rows of the English table, the likeliest first, and their probabilities."""

    rows: Ids
    weights: Floats32

    def mean_of(self, values: np.ndarray) -> Floats32:
        """Each word's expected value, from those of the English rows."""
        return np.einsum("wk,wkv->wv", self.weights, values[self.rows])


@cache
def _english_rows(table: WordTable) -> Ints:
    """Words and pairs that English reviews use in lower case. A name is a poor meaning, and the
    teacher takes it for any word that looks like it."""
    vocabulary = table.vocabulary
    tokens = tokenize([review.text for review in english_reviews()], "en")
    rows = vocabulary.listed(tokens.words)[tokens.codes >> FLAG_BITS]
    inner = tokens.codes & CLAUSE_START == 0
    is_lower = tokens.codes & (CAPITALISED | ALL_CAPITALS) == 0
    lower, uses = (np.bincount(rows[m], None, len(table.odds)) for m in (inner & is_lower, inner))
    is_word = np.array([word[:1].isalpha() for word in vocabulary.words])
    is_word &= (lower >= _LEAST_USES) & (lower > uses / 3) & (table.odds > _LEAST_ODDS * ODDS_STEPS)
    lengths = np.array(list(map(len, vocabulary.words)))
    is_word &= (lengths > 3) | (lower > _LEAST_USES * 10 ** (4.0 - lengths))
    is_word[_ENGLISH_WORDS:] = False
    return np.flatnonzero(np.r_[is_word, is_word[vocabulary.pairs].all(axis=1)])


@cache
def _english_vectors(table: WordTable) -> Floats32:
    """The teacher's vectors of `_english_rows`."""
    return pretrained.encode("labse", list(map(table.vocabulary.spelling, _english_rows(table))))


def teacher_vectors(words: list[str], language: str) -> Floats32:
    vectors = pretrained.encode("labse", words)
    if language == "de":
        # The teacher knows German nouns by their capital.
        vectors += pretrained.encode("labse", [word.capitalize() for word in words])
    return unit(vectors)


def regressed(vectors: Floats32, table: WordTable) -> Floats32:
    """Words' embeddings, by a ridge regression from the teacher's vectors of English.

    It is blunter than a nearest word, and less often the opposite of what is meant.
    """
    rows = _english_rows(table)
    is_word = rows < table.vocabulary.first_pair
    english = _english_vectors(table)[is_word]
    english -= english.mean(axis=0)
    known = table.embeddings[rows[is_word]] / EMBEDDING_SPREAD
    slopes = np.linalg.solve(english.T @ english + np.eye(english.shape[1]), english.T @ known)
    return ((vectors - vectors.mean(axis=0)) @ slopes).astype(np.float32)


def find_meanings(
    vectors: Floats32, table: WordTable, parallel: Sequence[tuple[Ints, Ints]]
) -> Meanings:
    """`vectors` are the teacher's, of words by falling frequency.

    `parallel` has clauses and their translations: as places in `vectors`, and as rows of the table.
    """
    rows = _english_rows(table)
    scores = _scores(vectors, table)
    clauses = [(own, np.flatnonzero(np.isin(rows, english))) for own, english in parallel]
    # Two rounds: the second favours the pairs of words that the first one often aligned.
    counts = _aligned(scores, clauses, _aligned(scores, clauses, sparse.csr_array(scores.shape)))
    nearest = np.empty((len(vectors), _NEAREST), np.int32)
    weights = np.empty(nearest.shape, np.float32)
    for index, own in enumerate(scores):
        best = np.argpartition(own, -_NEAREST)[-_NEAREST:]
        votes = np.zeros_like(own)
        votes[best] = _GUESSES * special.softmax(own[best] / _TEMPERATURE)
        met = slice(*counts.indptr[index : index + 2])
        votes[counts.indices[met]] += counts.data[met]
        best = np.union1d(best, counts.indices[met])
        nearest[index] = best[np.argsort(-votes[best])[:_NEAREST]]
        weights[index] = votes[nearest[index]]
    return Meanings(rows.astype(np.int32)[nearest], weights / weights.sum(axis=1, keepdims=True))


def _scores(vectors: Floats32, table: WordTable) -> Floats32:
    """How well each of `_english_rows` would do as each word's meaning."""
    rows, english = _english_rows(table), _english_vectors(table)
    cosines = unit(vectors - vectors.mean(axis=0)) @ unit(english - english.mean(axis=0)).T
    crowding = [
        np.partition(part, -10)[:, -10:].mean(axis=1)
        for part in np.array_split(cosines.T, len(rows) // _BLOCK)
    ]
    cosines -= _CROWDING * np.concatenate(crowding)
    log_ranks = np.log(np.minimum(rows, _ENGLISH_WORDS) + 50, dtype=np.float32)
    for index, own in enumerate(cosines):
        own -= _RARER * np.maximum(log_ranks - np.log(index + 50), 0)
    return cosines


def _aligned(
    scores: Floats32, clauses: list[tuple[Ints, Ints]], before: sparse.csr_array
) -> sparse.csr_array:
    """How often each word is expected to translate each English one. Both must choose the other."""
    unaligned, cells = (scores.max(axis=1) - _UNALIGNED) / _ALIGNING, []
    for own, english in clauses:
        if len(own) and len(english):
            odds = np.exp(scores[np.ix_(own, english)] / _ALIGNING)
            odds *= (1 + before[own][:, english].toarray()) ** 2
            shares = odds / (odds.sum(axis=1) + np.exp(unaligned[own]))[:, None]
            shares *= np.sqrt(odds / odds.sum(axis=0))
            cells.append(np.reshape([shares, *np.meshgrid(own, english, indexing="ij")], (3, -1)))
    counts, *places = np.hstack(cells)
    return sparse.csr_array((counts, np.array(places, np.int64)), scores.shape)
