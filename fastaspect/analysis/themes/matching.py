"""Gives each praise and complaint its theme."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fastaspect._utils.arrays import Floats, Ids, Ints
from fastaspect.analysis.opinions import NO_THEME, Opinions
from fastaspect.analysis.themes.words import Terms, Uses
from fastaspect.text.flat import Tokens

# Two terms are a pair if at most one other term, and this many tokens, lie from one to the other.
_PAIR_TERMS, _PAIR_TOKENS = 2, 5
_BLOCK = 1 << 14


class Keys(NamedTuple):
    """Single terms and pairs in clauses. A single term is paired with itself.

    `starts` and `ends` are the tokens of the earlier and the later term.
    """

    clauses: Ints
    keys: Ints
    starts: Ints
    ends: Ints

    @classmethod
    def of(cls, uses: Uses, n_terms: int) -> "Keys":
        return cls(*map(np.concatenate, zip(*_keys(uses, n_terms), strict=True)))


def _keys(uses: Uses, n_terms: int) -> Iterator[Keys]:
    clauses, places, terms = uses
    yield Keys(clauses, terms * np.int64(n_terms + 1), places, places)
    for step in range(1, _PAIR_TERMS + 1):
        is_near = (clauses[step:] == clauses[:-step]) & (terms[step:] != terms[:-step])
        near = np.flatnonzero(is_near & (places[step:] - places[:-step] <= _PAIR_TOKENS))
        a, b = terms[near], terms[near + step]
        keys = np.minimum(a, b) * np.int64(n_terms) + np.maximum(a, b)
        yield Keys(clauses[near], keys, places[near], places[near + step])


class Theme(NamedTuple):
    """`keys` are as in `Keys`. Of several in a clause, that of the highest `priorities` counts."""

    name: str
    sign: int
    aspect: int
    keys: Ints
    priorities: Floats


@dataclass(frozen=True, eq=False)
class Themes:
    """Themes that were found in a sample, and can be looked for in any part of the corpus."""

    terms: Terms
    themes: list[Theme]

    def of_opinions(self, tokens: Tokens, opinions: Opinions) -> Ids:
        """Each opinion's theme. Of several, it takes one of its own aspect if it can."""
        found = np.full(len(opinions.signs), NO_THEME, np.int32)
        of_words, n_terms = self.terms.of_words(tokens.words), len(self.terms)
        aspects = np.array([theme.aspect for theme in self.themes])
        for sign in {theme.sign for theme in self.themes}:
            own = [(i, theme) for i, theme in enumerate(self.themes) if theme.sign == sign]
            order = np.argsort(np.concatenate([t.priorities for _, t in own]), kind="stable")
            themes = np.r_[NO_THEME, np.concatenate([[i] * len(t.keys) for i, t in own])[order]]
            ranks = np.zeros(n_terms**2, np.uint16)
            ranks[np.concatenate([t.keys for _, t in own])[order]] = np.arange(1, len(themes))
            signed = np.flatnonzero(opinions.signs == sign)
            for start in range(0, len(signed), _BLOCK):
                rows = signed[start : start + _BLOCK]
                uses = self.terms.find(tokens, of_words, opinions.first[rows], opinions.after[rows])
                best = np.zeros(len(rows), np.int64)
                for part in _keys(uses, n_terms):
                    hits = np.flatnonzero(rank := ranks.take(part.keys))
                    clauses, rank = part.clauses[hits], rank[hits]
                    fits = aspects[themes[rank]] == opinions.aspects[rows[clauses]]
                    np.maximum.at(best, clauses, rank + fits * len(themes))
                found[rows] = themes[best % len(themes)]
        return found
