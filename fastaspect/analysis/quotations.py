"""Chooses quotations that are sure, self-contained and typical."""

import heapq
import tomllib
from collections.abc import Iterator
from enum import IntFlag
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastaspect._utils.arrays import Floats, Floats32, Ints
from fastaspect.models.base.opinions import Opinions
from fastaspect.text.flat import FLAG_BITS, SENTENCE_START, Tokens
from fastaspect.text.word_table import FOLDER

# Quotations of 9 to 22 tokens say enough, and are still read at a glance.
_BY_LENGTH = np.interp(np.arange(45), [1, 6, 9, 22, 44], [0.3, 0.85, 1, 1, 0.4]).astype(np.float32)
# At most this many of a choice are read word by word.
_SHORTLIST = 200
# In ordinary prose, at least this share of a clause's tokens are distinct words.
_DISTINCT = 0.8
# What a quotation is worth without its theme's name, and what the name's words add if apart.
_UNNAMED, _PARTLY_NAMED = 0.5, 0.25
# What an opinion is worth if it has no theme, and what the commonest theme of a choice adds.
UNTHEMED, TYPICAL = 0.7, 0.3
_NEUTRAL = np.float32(0.6)
_BLOCK = 1 << 14
# Quotations that share more of their words than this say the same.
_SAME_WORDS = 0.6
# Below this quality, an opinion is too doubtful to be featured.
SURE = 0.25


class _Mark(IntFlag):
    HEDGE = 1
    CONTRAST = 2
    LINK = 4
    PRONOUN = 8


class Quotation(NamedTuple):
    """`start` and `end` are its place in the text of `review`, and `opinion` is its row."""

    review: int
    start: int
    end: int
    text: str
    opinion: int


@cache
def _marks() -> dict[str, int]:
    lists, marks = tomllib.loads((FOLDER / "quotations.toml").read_text("utf-8")), dict[str, int]()
    for mark in _Mark:
        words = lists[f"{mark.name}s".lower()].split()
        marks |= {word: marks.get(word, 0) | mark.value for word in words}
    return marks


def quality_of(tokens: Tokens, opinions: Opinions, stars: Floats) -> Floats32:
    """How well each opinion would serve as a quotation, from 0 to 1. The tokens are in English."""
    marks = _marks()
    of_word = np.array([marks.get(word, 0) for word in tokens.words], np.uint8)
    quality = np.zeros(len(opinions.signs), np.float32)
    for start in range(0, len(quality), _BLOCK):
        rows = start + np.arange(min(_BLOCK, len(quality) - start))
        if len(rows):
            quality[rows] = _quality(tokens, of_word, opinions.take(rows), stars)
    return quality


def _quality(
    tokens: Tokens, of_word: NDArray[np.uint8], opinions: Opinions, stars: Floats
) -> Floats32:
    start = opinions.first[0]
    first, after = opinions.first - start, opinions.after - start
    codes = tokens.codes[start : start + after.max() + 1]
    marks = of_word.take(codes >> FLAG_BITS)
    hedges = np.flatnonzero(marks & _Mark.HEDGE.value > 0)
    is_hedged = np.append(hedges, len(codes))[np.searchsorted(hedges, first)] < after
    is_last = opinions.after == tokens.offsets[opinions.reviews + 1]
    is_answered = ~is_last & (marks.take(after, mode="clip") & _Mark.CONTRAST.value > 0)
    opens = codes[first] & SENTENCE_START > 0
    closes = is_last | (codes.take(after, mode="clip") & SENTENCE_START > 0)
    # Stars on the other side of the scale hint at a misreading, or at another product.
    agreement = np.nan_to_num((stars[opinions.reviews] - 3) * opinions.signs, nan=1)
    # A neutral clause has no strength to go by.
    quality = np.where(opinions.signs, opinions.scores**2, _NEUTRAL) * opinions.weights**2
    quality *= _BY_LENGTH.take(after - first, mode="clip")
    quality *= np.interp(agreement, [-2, -1, 0, 1], [0.45, 0.65, 0.9, 1])
    for applies, factor in [
        (is_hedged, 0.4),
        (is_answered, 0.6),
        (is_hedged & is_answered, 0.3),
        (marks[first] & _Mark.LINK.value > 0, 0.9),
        (~opens & (marks[first] & _Mark.PRONOUN.value > 0), 0.6),
        (~opens, 0.85),
        (~closes, 0.85),
    ]:
        quality *= np.array([1, factor], np.float32).take(applies.view(np.uint8))
    return np.asarray(quality, np.float32)


def choose(
    tokens: Tokens, opinions: Opinions, rows: Ints, quality: Floats32, n: int, name: str
) -> list[int]:
    """Up to `n` of the rows, from different reviews and in different words, the best first.

    `quality` is that of the rows. One that has the words of a theme's `name` is preferred.
    """
    chosen: dict[int, set[str]] = {}
    reviews = set()
    for row, words in _ranked(tokens, opinions, rows, quality, max(_SHORTLIST, 3 * n), name):
        shared = (len(words & other) / max(len(words | other), 1) for other in chosen.values())
        if opinions.reviews[row] not in reviews and max(shared, default=0) <= _SAME_WORDS:
            chosen[row] = words
            reviews.add(opinions.reviews[row])
        if len(chosen) >= n:
            break
    return list(chosen)[:n]


def _ranked(
    tokens: Tokens, opinions: Opinions, rows: Ints, quality: Floats32, most: int, name: str
) -> Iterator[tuple[int, set[str]]]:
    """Rows with their words, the best first. Words only lower a score, so few need to be read."""
    if len(rows) > most:
        is_shortlisted = quality >= np.partition(quality, -most)[-most]
        rows, quality = rows[is_shortlisted], quality[is_shortlisted]
    order = np.argsort(-quality, kind="stable")[:most]
    parts = name.split()
    read: list[tuple[float, int, set[str]]] = []
    for row, score in zip(rows[order].tolist(), quality[order].tolist(), strict=True):
        while read and -read[0][0] >= score:
            yield heapq.heappop(read)[1:]
        codes = tokens.codes[opinions.first[row] : opinions.after[row]].tolist()
        spelled = [tokens.words[code >> FLAG_BITS] for code in codes]
        words, joined = {word for word in spelled if word[:1].isalpha()}, "".join(spelled)
        # Repeated words, and rows of emoji or figures, say little.
        factor = min(len(words) / len(spelled) / _DISTINCT, 1) ** 2
        if "".join(parts) not in joined:
            factor *= _UNNAMED + _PARTLY_NAMED * sum(part in joined for part in parts) / len(parts)
        heapq.heappush(read, (-score * factor, row, words))
    yield from (entry[1:] for entry in sorted(read))
