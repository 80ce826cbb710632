"""A theme is a name and a few examples. A clause belongs to the one whose example it fits best."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastaspect._utils.arrays import Floats32, Ids, offsets_of, row_of_each
from fastaspect.models.base.opinions import NEUTRAL, SENTIMENTS, Meanings, TextEncoder, signs_of
from fastaspect.text import tokenize
from fastaspect.text.flat import Tokens
from fastaspect.topics.constants import THEMES, limits_of
from fastaspect.topics.fits import fitter
from fastaspect.topics.names import name_vectors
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
    """`vectors` has the examples' for each theme. They are phrases of `language`."""

    themes: Sequence[Theme]
    vectors: Sequence[Floats32]
    language: str
    encoder: TextEncoder

    @classmethod
    def of(cls, given: Sequence[Theme], encoder: TextEncoder, language: str) -> "Themes":
        def kind_of(phrase: str) -> int:
            return int([*kinds_of(encoder.clauses(tokenize([phrase], language))), NEUTRAL][0])

        themes = [t._replace(kind=kind_of(t.examples[0])) if t.kind is None else t for t in given]
        examples = [example for theme in themes for example in theme.examples]
        vectors = name_vectors(examples, encoder, language)
        ends = offsets_of([len(theme.examples) for theme in themes])
        return cls(themes, np.split(vectors, ends[1:])[:-1], language, encoder)

    def sorter(self, tokens: Tokens) -> Callable[[Meanings], Ids]:
        """A function from clauses of these tokens to their places in `themes`."""
        groups: dict[tuple[int, int | None], list[int]] = {}
        for number, theme in enumerate(self.themes):
            groups.setdefault((theme.turn, theme.kind), []).append(number)
        # The fits lie within 2 of each other, so a word outweighs them.
        rules = [
            [(Wording(tokens, phrase, self.language), 3) for phrase in theme.always]
            + [(Wording(tokens, phrase, self.language), -np.inf) for phrase in theme.never]
            for theme in self.themes
        ]
        # Translating copies the tokens, which a large file has no room for.
        uses_words = THEMES[self.encoder.network].words
        english, fitters = self.encoder.in_english(tokens) if uses_words else tokens, {}
        for key, own in groups.items():
            examples = [example for number in own for example in self.themes[number].examples]
            vectors = np.vstack([self.vectors[number] for number in own])
            fitters[key] = fitter(english, examples, vectors, self.encoder, self.language)

        def themes_of(clauses: Meanings) -> Ids:
            kinds, found = kinds_of(clauses), np.full(len(clauses.first), NO_THEME, np.int32)
            for (turn, kind), own in sorted(groups.items()):
                is_open = ~clauses.vague | any(self.themes[number].always for number in own)
                rows = np.flatnonzero((kinds == kind) & (found == NO_THEME) & is_open)
                part, ends = clauses.take(rows), offsets_of([len(self.vectors[n]) for n in own])
                fits = fitters[turn, kind](part)
                fits[clauses.vague[rows]] = -1
                for number, columns in zip(own, pairwise(ends.tolist()), strict=True):
                    for wording, weight in rules[number]:
                        fits[wording.is_in(part), slice(*columns)] += weight
                nearest, limits = fits.argmax(axis=1), limits_of(self.encoder, kind)
                is_member = fits[np.arange(len(rows)), nearest] > limits.member
                found[rows[is_member]] = np.take(own, row_of_each(ends)[nearest[is_member]])
            return found

        return themes_of


def kinds_of(clauses: Meanings) -> NDArray[np.int8]:
    return np.where(clauses.requests, np.int8(REQUEST), signs_of(clauses.scores))
