"""Chooses the words and word pairs that get a vector."""

import unicodedata
from collections import Counter
from typing import NamedTuple

import numpy as np
import wordfreq

from fastaspect._utils.arrays import Floats
from fastaspect.models.general.clauses import ENGLISH_ROLES
from fastaspect.text import tokenize
from fastaspect.text.flat import CLAUSE_START, FLAG_BITS
from fastaspect.text.vocabulary import Vocabulary
from fastaspect.text.word_index import Lines
from fastaspect.text.word_table import WordTable
from training.general.lstm import EMBEDDING
from training.general.matcher import DIMENSIONS
from training.languages.odds import language_odds
from training.reviews import english_reviews

N_WORDS, N_PAIRS = 44_000, 3_000
_LEAST_PAIR_COUNT = 20
# A pair needs a vector of its own only if neither word is among the commonest.
_FUNCTION_WORDS = 60


class Terms(NamedTuple):
    """Words and then pairs, each by falling frequency, and their shares of running text."""

    words: list[str]
    pairs: list[str]
    shares: Floats


def choose_terms(listed: list[str]) -> Terms:
    """`listed` are names of aspects and seeds, which get a vector however rare they are."""
    tokens = tokenize([review.text for review in english_reviews()], "en")
    ids = (tokens.codes >> FLAG_BITS).astype(np.int64)
    counts = np.bincount(ids)
    shares = Counter(dict(zip(tokens.words, counts / len(ids) / 2, strict=True)))
    # The reviews cover few subjects, so half of a word's share comes from English at large.
    for word in wordfreq.top_n_list("en", 80_000):
        if word.isalpha():
            shares[word] += wordfreq.word_frequency(word, "en") / 2
    listed = [term for term in listed if term.isascii() and term.replace(" ", "", 1).isalpha()]
    usable = [word for word, _ in shares.most_common() if _is_usable(word)][:N_WORDS]
    words = {*usable, *(word for term in listed for word in term.split())}

    joined = tokens.codes[1:] & CLAUSE_START == 0
    keys, together = np.unique((ids[:-1] << 32 | ids[1:])[joined], return_counts=True)
    first, second = keys >> 32, keys & 0xFFFFFFFF
    content = np.array([word.isalpha() and word in words for word in tokens.words])
    content[np.argsort(-counts)[:_FUNCTION_WORDS]] = False
    information = np.log(together * len(ids) / (counts[first] * counts[second]))
    scores = np.log(together) * (information - 2) * content[first] * content[second]
    best = np.argsort(-scores * (together >= _LEAST_PAIR_COUNT), kind="stable")[:N_PAIRS]
    pairs = {f"{tokens.words[first[i]]} {tokens.words[second[i]]}" for i in best}
    pairs |= {term for term in listed if term.count(" ") == 1}
    ordered = sorted(words, key=lambda word: (-shares[word], word))
    return Terms(ordered, sorted(pairs), np.array([shares[word] + 1e-8 for word in ordered]))


def _is_usable(word: str) -> bool:
    if word.isascii():
        return 0 < len(word) <= 20 and (sum(map(str.isdigit, word)) <= 3 or "/" in word)
    is_latin = all(unicodedata.name(mark, "").startswith("LATIN") for mark in word)
    return is_latin or (len(word) == 1 and unicodedata.category(word)[0] in "SP")


def empty_table(terms: Terms) -> WordTable:
    """A table whose topics and embeddings are still to come."""
    row_of = {word: row for row, word in enumerate(terms.words, 1)}
    pairs = np.array([[row_of[word] for word in pair.split()] for pair in terms.pairs], np.int32)
    vocabulary = Vocabulary(Lines.of(terms.words), pairs, ENGLISH_ROLES)
    odds = language_odds(terms.words, terms.shares.tolist(), "en")
    topics = np.ones((len(vocabulary), DIMENSIONS), np.int8)
    return WordTable(vocabulary, topics, np.zeros((len(odds), EMBEDDING), np.int8), odds)
