"""The complaints that stand against a theme of praise, since they are about the same thing."""

import numpy as np

from fastaspect._utils.arrays import Ints, offsets_of, runs
from fastaspect.analysis.analysed import Analysed, Topic
from fastaspect.analysis.findings.breakdown import Breakdown
from fastaspect.models.base.opinions import NO_ASPECT, PRAISE
from fastaspect.text.flat import FLAG_BITS
from fastaspect.topics.names import is_common

# A theme is about each aspect that at least this share of its clauses fall under.
_ABOUT = 0.25
_BITS, _BLOCK = 64, 1 << 16


def complaints_against(breakdown: Breakdown) -> Ints:
    """As (subjects, topics): the reviews that complain of what a theme praises; 0 for other topics.

    They are those on an aspect that the theme is about, or those with a word of its name or
    of most of its clauses.
    """
    opinions, count = breakdown.analysed.opinions, breakdown.n_aspects
    against = np.zeros_like(breakdown.counts)
    themes = [i for i, t in enumerate(breakdown.topics) if t.kind == "theme" and t.sign == PRAISE]
    for theme in themes:
        starts = opinions.first[breakdown.topics[theme].opinions]
        starts = starts[np.diff(starts, prepend=-1) > 0]
        rows, _ = runs(*np.searchsorted(opinions.first, [starts, starts + 1]))
        votes = np.bincount(opinions.aspects[rows] - NO_ASPECT, minlength=count + 1)[1:]
        aspects = np.flatnonzero(votes >= _ABOUT * len(starts))
        against[:, theme] = breakdown.counts[:, aspects].max(axis=1, initial=0)
    for start in range(0, len(themes), _BITS):
        own = themes[start : start + _BITS]
        against[:, own] = np.maximum(against[:, own], _with_their_words(breakdown, own))
    return against


def _with_their_words(breakdown: Breakdown, themes: list[int]) -> Ints:
    """Each word has a bit for each theme that it is a word of."""
    analysed, bits = breakdown.analysed, dict[str, int]()
    for place, theme in enumerate(themes):
        for word in _words_of(analysed, breakdown.topics[theme]):
            bits[word] = bits.get(word, 0) | 1 << place
    tokens, opinions, rows = analysed.tokens, analysed.opinions, analysed.complaints.opinions
    of_words = np.array([bits.get(word, 0) for word in tokens.words], np.uint64)
    of_reviews = np.zeros(len(analysed.corpus), np.uint64)
    for start in range(0, len(rows), _BLOCK):
        block = rows[start : start + _BLOCK]
        first, after = opinions.first[block], opinions.after[block]
        found = of_words[tokens.codes[runs(first, after)[0]] >> FLAG_BITS]
        of_clauses = np.bitwise_or.reduceat(found, offsets_of(after - first)[:-1])
        np.bitwise_or.at(of_reviews, opinions.reviews[block], of_clauses)
    entities, size = breakdown.entities.of_review, len(breakdown.entities)
    counts = np.column_stack(
        [
            np.bincount(entities[of_reviews & np.uint64(1 << place) > 0], minlength=size)
            for place in range(len(themes))
        ]
    )
    return np.vstack([counts, counts.sum(axis=0)])


def _words_of(analysed: Analysed, theme: Topic) -> set[str]:
    tokens, opinions = analysed.tokens, analysed.opinions.take(theme.opinions)
    uses = np.bincount(tokens.codes[runs(opinions.first, opinions.after)[0]] >> FLAG_BITS)
    usual = [tokens.words[word] for word in np.flatnonzero(2 * uses > len(theme.opinions)).tolist()]
    words = *usual, *theme.name.casefold().split()
    return {word for word in words if word.isalpha() and not is_common(word)}
