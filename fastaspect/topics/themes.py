"""A theme is a name and a few examples. A clause belongs to the one whose example it fits best."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastaspect._utils.arrays import Floats32, Ids, offsets_of, row_of_each
from fastaspect.models.base.claims import Claims
from fastaspect.models.base.opinions import NEUTRAL, SENTIMENTS, Meanings, TextEncoder, signs_of
from fastaspect.text import tokenize
from fastaspect.text.flat import Tokens
from fastaspect.topics.constants import THEMES, ThemeLimits
from fastaspect.topics.names import endings, read_names
from fastaspect.topics.wording import Wording

NO_THEME = -1
# Beside the signs of opinions: a clause that asks for a change is of this kind, whatever its sign.
REQUEST = 2
KINDS = SENTIMENTS | {REQUEST: "request"}


class Theme(NamedTuple):
    """A clause with one of the phrases in `always` counts however far it is from the `examples`,
    and one with any in `never` does not count. With no `kind`, it takes that of its first example.

    An `ignored` theme takes its clauses and is not shown. One of a later `turn` gets only the
    clauses that those before it leave, so adding themes takes none from the old ones.
    """

    name: str
    kind: int | None
    examples: tuple[str, ...]
    aspect: str | None = None
    always: tuple[str, ...] = ()
    never: tuple[str, ...] = ()
    ignored: bool = False
    turn: int = 1
    is_new: bool = False


@dataclass(frozen=True, eq=False)
class Themes:
    """`claims` are those of all the themes' examples, which are phrases of `language`."""

    themes: Sequence[Theme]
    claims: Claims
    language: str
    encoder: TextEncoder

    @classmethod
    def of(cls, given: Sequence[Theme], encoder: TextEncoder, language: str) -> "Themes":
        def kind_of(phrase: str) -> int:
            return int([*kinds_of(encoder.clauses(tokenize([phrase], language))), NEUTRAL][0])

        themes = [t._replace(kind=kind_of(t.examples[0])) if t.kind is None else t for t in given]
        examples = [example for theme in themes for example in theme.examples]
        return cls(themes, read_names(examples, encoder, language)[0], language, encoder)

    def sorter(self, tokens: Tokens) -> Callable[[Meanings], Ids]:
        """A function from clauses of these tokens to their places in `themes`."""
        owners = row_of_each(offsets_of([len(theme.examples) for theme in self.themes]))
        keys = [(theme.turn, theme.kind) for theme in self.themes]
        groups, limits = [], THEMES[self.encoder.network]
        for key in sorted(set(keys)):
            is_own = np.array([own == key for own in keys])[owners]
            examples = [e for t in self.themes if (t.turn, t.kind) == key for e in t.examples]
            groups.append((key[1], owners[is_own], examples, self.claims[is_own]))
        # Fits lie within 2 of each other, so a word outweighs them.
        rules = [
            (number, Wording(tokens, phrase, self.language), weight)
            for number, theme in enumerate(self.themes)
            for phrases, weight in ((theme.always, 3), (theme.never, -np.inf))
            for phrase in phrases
        ]

        def themes_of(clauses: Meanings) -> Ids:
            kinds, found = kinds_of(clauses), np.full(len(clauses.first), NO_THEME, np.int32)
            for kind, own, examples, claims in groups:
                rows = np.flatnonzero((kinds == kind) & (found == NO_THEME))
                part = clauses.take(rows)
                fits = fits_of(tokens, part, examples, claims, limits)
                fits[part.vague] -= limits.vague
                for number, wording, weight in rules:
                    if number in own:
                        fits[np.ix_(wording.is_in(part), own == number)] += weight
                is_member = fits.max(axis=1) > limits.member
                found[rows[is_member]] = own[fits.argmax(axis=1)[is_member]]
            return found

        return themes_of


def fits_of(
    tokens: Tokens, clauses: Meanings, phrases: Sequence[str], claims: Claims, limits: ThemeLimits
) -> Floats32:
    """As (clauses, phrases). `claims` are those of the phrases.

    The sentences around a clause sway its claims, but never out of a phrase that it ends in.
    """
    fits = clauses.claims.fits(claims)
    if limits.verbatim:
        columns = {own.lower().replace(" ", ""): column for column, own in enumerate(phrases)}
        for row, words in endings(tokens, clauses.first, clauses.after):
            # A fit of 0 is that of a clause with no claims, which joins no theme.
            if (column := columns.get("".join(words))) is not None and fits[row, column]:
                fits[row, column] = max(fits[row, column], limits.verbatim)
    return fits


def kinds_of(clauses: Meanings) -> NDArray[np.int8]:
    return np.where(clauses.requests, np.int8(REQUEST), signs_of(clauses.scores))
