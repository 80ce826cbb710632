"""Chooses the words and word pairs that get a vector."""

import unicodedata
from collections import Counter
from typing import NamedTuple

import numpy as np
import wordfreq

from fastaspect._utils.arrays import Floats, Floats32
from fastaspect.models.general.clauses import ENGLISH_ROLES
from fastaspect.seeds.concepts import concepts
from fastaspect.text import tokenize
from fastaspect.text.flat import CLAUSE_START, FLAG_BITS
from fastaspect.text.vocabulary import Vocabulary
from fastaspect.text.word_index import Lines
from scripts.general import sources, teachers

N_WORDS, N_PAIRS = 44_000, 3_000
_LEAST_PAIR_COUNT = 20
# A pair needs a vector of its own only if neither word is among the commonest.
_FUNCTION_WORDS = 60
_COMPONENTS, _WORDS_FOR_COMPONENTS = 320, 15_000


class Terms(NamedTuple):
    """Words and then pairs, each by falling frequency, and their shares of running text."""

    words: list[str]
    pairs: list[str]
    shares: Floats


def choose_terms() -> Terms:
    texts = [text for text, _, _ in sources.reviews()]
    texts += [row["text"] for row in sources.rows("general/reviews/pros-and-cons")]
    tokens = tokenize(texts, "en")
    ids = (tokens.codes >> FLAG_BITS).astype(np.int64)
    counts = np.bincount(ids)
    shares = Counter(dict(zip(tokens.words, counts / len(ids) / 2, strict=True)))
    # The reviews cover few subjects, so half of a word's share comes from English at large.
    for word in wordfreq.top_n_list("en", 80_000):
        if word.isalpha():
            shares[word] += wordfreq.word_frequency(word, "en") / 2
    listed = [t for concept in concepts().values() for t in (*concept[0], *concept[1])]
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


def spelled_for_teacher(term: str) -> str:
    """Teachers know no emoji, but they know the words of its name."""
    is_symbol = len(term) == 1 and not term.isascii() and not term.isalpha()
    return unicodedata.name(term, term).lower() if is_symbol else term


def vocabulary_of(terms: Terms) -> Vocabulary:
    row_of = {word: row for row, word in enumerate(terms.words, 1)}
    pairs = np.array([[row_of[word] for word in pair.split()] for pair in terms.pairs], np.int32)
    return Vocabulary(Lines.of(terms.words), pairs, ENGLISH_ROLES)


def teacher_vectors(terms: Terms) -> Floats32:
    """The principal components of both teachers' vectors, with a row of zeros for no word."""
    spelled = [spelled_for_teacher(term) for term in terms.words + terms.pairs]
    vectors = np.hstack([teachers.encode(teacher, spelled) for teacher in teachers.ENGLISH])
    vectors -= vectors.mean(axis=0)
    # Rare words are mostly names, and would claim the first components.
    common = vectors[:_WORDS_FOR_COMPONENTS]
    axes = np.linalg.eigh(common.T @ common)[1][:, ::-1][:, :_COMPONENTS]
    reduced = vectors @ axes
    reduced /= np.linalg.norm(reduced, axis=1, keepdims=True)
    return np.pad(reduced, ((1, 0), (0, 0))).astype(np.float32)
