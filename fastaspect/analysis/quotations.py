"""Chooses quotations that are sure, self-contained and typical."""

from collections.abc import Sequence
from enum import IntFlag
from typing import NamedTuple

import numpy as np

from fastaspect._utils.arrays import Floats, Floats32, Ids, Ints
from fastaspect.analysis.opinions import NO_THEME, Opinions
from fastaspect.analysis.word_lists import word_lists
from fastaspect.text.flat import FLAG_BITS, SENTENCE_START, Tokens

# Quotations of this many tokens say enough, and are still read at a glance.
_SHORTEST, _LONGEST = 6, 22
# The best this many of a choice are read word by word.
_SHORTLIST = 40
# Quotations that share more of their words than this say the same.
_SAME_WORDS = 0.6
# Below this quality, an opinion is too doubtful to be featured.
SURE = 0.25


class _Mark(IntFlag):
    HEDGE = 1
    CONTRAST = 2
    LINK = 4


class Quotation(NamedTuple):
    """`start` and `end` are its place in the text of `review`, and `opinion` is its row."""

    review: int
    start: int
    end: int
    text: str
    opinion: int


def quality_of(tokens: Tokens, opinions: Opinions, themes: Ids, stars: Floats) -> Floats32:
    """How well each opinion would serve as a quotation, from 0 to 1."""
    lists, first, after = word_lists(), opinions.first, opinions.after
    if not len(first):
        return np.zeros(0, np.float32)
    listed = {_Mark.HEDGE: lists.hedges, _Mark.CONTRAST: lists.contrasts, _Mark.LINK: lists.links}
    of_word = np.zeros(len(tokens.words), np.uint8)
    for mark, words in listed.items():
        of_word[[i for i, word in enumerate(tokens.words) if word in words]] |= np.uint8(mark)
    marks = np.append(of_word[tokens.codes >> FLAG_BITS], np.uint8(0))
    hedges = np.flatnonzero(marks & np.uint8(_Mark.HEDGE))
    is_hedged = np.searchsorted(hedges, after) > np.searchsorted(hedges, first)
    is_last = after == tokens.offsets[opinions.reviews + 1]
    is_answered = ~is_last & (marks[after] & _Mark.CONTRAST > 0)
    opens = tokens.codes[first] & SENTENCE_START > 0
    closes = is_last | (tokens.codes.take(after, mode="clip") & SENTENCE_START > 0)
    lengths = after - first
    # Stars on the other side of the scale hint at a misreading, or at another product.
    agreement = np.nan_to_num((stars[opinions.reviews] - 3) * opinions.signs, nan=1)
    quality = opinions.scores**2 * opinions.weights**2
    quality *= np.interp(lengths, [1, _SHORTEST, _LONGEST, 2 * _LONGEST], [0.3, 1, 1, 0.4])
    quality *= np.interp(agreement, [-2, -1, 0, 1], [0.45, 0.65, 0.9, 1])
    for applies, factor in [
        (is_hedged, 0.4),
        (is_answered, 0.6),
        (is_hedged & is_answered, 0.3),
        (marks[first] & _Mark.LINK > 0, 0.9),
        (~opens, 0.85),
        (~closes, 0.85),
        (themes == NO_THEME, 0.7),
    ]:
        quality[applies] *= factor
    return np.asarray(quality * (opinions.signs != 0), np.float32)


def choose(
    tokens: Tokens, opinions: Opinions, rows: Ints, quality: Floats, n: int, phrase: Sequence[str]
) -> list[int]:
    """Up to `n` of the rows, from different reviews and in different words, the best first.

    `quality` is that of the rows. One that has the words of `phrase` is preferred.
    """
    most = max(_SHORTLIST * (5 if phrase else 1), 3 * n)
    shortlist = np.argsort(-quality, kind="stable")[:most]
    scored = []
    for row, score in zip(rows[shortlist].tolist(), quality[shortlist].tolist(), strict=True):
        ids = tokens.codes[opinions.first[row] : opinions.after[row]] >> FLAG_BITS
        words = [w for w in map(tokens.words.__getitem__, ids.tolist()) if w[:1].isalnum()]
        distinct = set(words)
        score *= (len(distinct) / max(len(words), 1)) ** 2
        score *= 1 + sum(word in distinct for word in phrase) / max(len(phrase), 1)
        scored.append((-score, row, distinct))
    chosen: dict[int, set[str]] = {}
    reviews = set()
    for _, row, distinct in sorted(scored):
        if len(chosen) < n and opinions.reviews[row] not in reviews:
            shared = (
                len(distinct & other) / max(len(distinct | other), 1) for other in chosen.values()
            )
            if max(shared, default=0) <= _SAME_WORDS:
                chosen[row] = distinct
                reviews.add(opinions.reviews[row])
    return list(chosen)
