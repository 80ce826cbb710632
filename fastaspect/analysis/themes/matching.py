"""Gives each praise and complaint its theme."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fastaspect._kernels.text.theme_terms import Reach, best_ranks
from fastaspect._utils.arrays import Ids, Ints
from fastaspect.analysis.opinions import NO_THEME, Opinions
from fastaspect.analysis.themes.terms import Terms, Uses
from fastaspect.text.flat import Tokens

_BLOCK = 1 << 12


class Hits(NamedTuple):
    """Single terms and pairs in clauses, with their first and last tokens.

    A key is the lower term times the number of terms, plus the higher. A single term is paired
    with itself.
    """

    clauses: Ints
    keys: Ints
    starts: Ints
    ends: Ints

    @classmethod
    def of(cls, uses: Uses, n_terms: int) -> "Hits":
        return cls(*map(np.concatenate, zip(*_hits(uses, n_terms), strict=True)))

    def take(self, rows: Ints) -> "Hits":
        return Hits._make(column[rows] for column in self)


def _hits(uses: Uses, n_terms: int) -> Iterator[Hits]:
    clauses, starts, ends, terms = uses
    yield Hits(clauses, terms * np.int64(n_terms + 1), starts, ends)
    for step in range(1, Reach.PAIR_TERMS + 1):
        is_near = (clauses[step:] == clauses[:-step]) & (terms[step:] != terms[:-step])
        near = np.flatnonzero(is_near & (starts[step:] - ends[:-step] <= Reach.PAIR))
        a, b = terms[near], terms[near + step]
        keys = np.minimum(a, b) * np.int64(n_terms) + np.maximum(a, b)
        yield Hits(clauses[near], keys, starts[near], ends[near + step])


class Theme(NamedTuple):
    """`keys` are as in `Hits`. Of several in a clause, that with the lowest of `ranks` counts."""

    name: str
    sign: int
    aspect: int
    keys: Ints
    ranks: Ints


@dataclass(frozen=True, eq=False)
class Themes:
    """Themes that were found in a sample, and can be looked for in any part of the corpus."""

    terms: Terms
    themes: list[Theme]

    def of_opinions(self, tokens: Tokens, opinions: Opinions) -> Ids:
        """Each opinion's theme. Of several, it takes one of its own aspect if it can."""
        found = np.full(len(opinions.signs), NO_THEME, np.int32)
        of_words, n_terms = self.terms.of_words(tokens.words), len(self.terms)
        for sign in {theme.sign for theme in self.themes}:
            own = [(i, theme) for i, theme in enumerate(self.themes) if theme.sign == sign]
            order = np.argsort(-np.concatenate([t.ranks for _, t in own]), kind="stable")
            themes = np.r_[NO_THEME, np.concatenate([[i] * len(t.keys) for i, t in own])[order]]
            aspects = np.array([theme.aspect for theme in self.themes], np.int32)[themes]
            pairs = np.divmod(np.concatenate([t.keys for _, t in own])[order], n_terms)
            is_wanted = np.bincount(np.concatenate(pairs), minlength=n_terms) > 0
            places = np.cumsum(is_wanted, dtype=np.int32) * is_wanted
            ranks = np.zeros((places.max() + 1,) * 2, np.uint16)
            ranks[places[pairs[0]], places[pairs[1]]] = np.arange(1, len(themes))
            for start in range(0, len(found), _BLOCK):
                rows = start + np.flatnonzero(opinions.signs[start : start + _BLOCK] == sign)
                uses = self.terms.find(tokens, of_words, opinions.first[rows], opinions.after[rows])
                best, own_aspects = np.zeros(len(rows), np.int32), opinions.aspects[rows]
                best_ranks(uses, places, ranks, aspects, own_aspects.astype(np.int32), best)
                found[rows] = themes[best % len(themes)]
        return found
