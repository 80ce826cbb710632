"""Finds the English meanings of a language's words, with a multilingual teacher."""

from typing import NamedTuple

import numpy as np

from fastaspect._utils.arrays import Floats32, Ids, Ints
from fastaspect.text import tokenize
from fastaspect.text.flat import ALL_CAPITALS, CAPITALISED, CLAUSE_START, FLAG_BITS
from fastaspect.text.word_table import ODDS_STEPS, WordTable, unit
from training import pretrained
from training.reviews import english_reviews

_ENGLISH_WORDS, _NEAREST, _BLOCK = 22_000, 6, 2_000
# The English table lists common words of other languages too, with odds below this.
_LEAST_ODDS = -1.0
# A word of up to three letters needs ten times as many for each letter that it lacks.
_LEAST_USES = 3
# Some words are close to a great many. This share of the mean of a word's ten best cosines is taken
# off all of them, as in CSLS (Conneau et al. 2018).
_CROWDING = 0.5
# What is taken off a cosine for each nat by which the English word is rarer than the other.
_RARER = 0.025
_TEMPERATURE = 0.04


class Meanings(NamedTuple):
    """For each word, rows of the English table, the likeliest first, and their probabilities."""

    rows: Ids
    weights: Floats32


def _english_rows(table: WordTable) -> Ints:
    """Words and pairs that English reviews use in lower case. A name is a poor meaning, and the
    teacher takes it for any word that looks like it."""
    tokens, vocabulary = (
        tokenize([review.text for review in english_reviews()], "en"),
        table.vocabulary,
    )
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


def teacher_vectors(words: list[str], language: str) -> Floats32:
    vectors = pretrained.encode("labse", words)
    if language == "de":
        # The teacher knows German nouns by their capital.
        vectors += pretrained.encode("labse", [word.capitalize() for word in words])
    return unit(vectors)


def find_meanings(vectors: Floats32, table: WordTable) -> Meanings:
    """`vectors` are the teacher's, of words by falling frequency."""
    rows = _english_rows(table)
    english = pretrained.encode("labse", list(map(table.vocabulary.spelling, rows)))
    cosines = unit(vectors - vectors.mean(axis=0)) @ unit(english - english.mean(axis=0)).T
    ranks = np.minimum(rows, _ENGLISH_WORDS)
    crowding = [
        np.partition(part, -10)[:, -10:].mean(axis=1)
        for part in np.array_split(cosines.T, len(rows) // _BLOCK)
    ]
    cosines -= _CROWDING * np.concatenate(crowding)
    nearest = np.empty((len(vectors), _NEAREST), np.int32)
    log_ranks = np.log(ranks + 50, dtype=np.float32)
    for index, scores in enumerate(cosines):
        scores -= _RARER * np.maximum(log_ranks - np.log(index + 50), 0)
        best = np.argpartition(scores, -_NEAREST)[-_NEAREST:]
        nearest[index] = best[np.argsort(-scores[best])]
    scores = np.take_along_axis(cosines, nearest, 1)
    weights = np.exp((scores - scores[:, :1]) / _TEMPERATURE)
    return Meanings(rows.astype(np.int32)[nearest], weights / weights.sum(axis=1, keepdims=True))
