"""A theme is a name and a few examples. A clause belongs to the one whose example it is nearest."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastaspect._utils.arrays import Floats32, Ids, Mask, offsets_of, row_of_each
from fastaspect.models.base.opinions import NEUTRAL, SENTIMENTS, Meanings, TextEncoder, signs_of
from fastaspect.text import tokenize
from fastaspect.text.flat import FLAG_BITS, Tokens
from fastaspect.topics.constants import limits_of
from fastaspect.topics.names import is_common, name_vectors
from fastaspect.topics.wording import Wording

NO_THEME = -1
# Beside the signs of opinions: a clause that asks for a change is of this kind, whatever its sign.
REQUEST = 2
KINDS = SENTIMENTS | {REQUEST: "request"}
# So many of the commonest words say nothing by themselves.
_EMPTY_WORDS = 40
# A float holds every whole number up to the square of this.
_STEPS = np.float32(2048)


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
        # The cosines lie within 2 of each other, so a word outweighs them.
        rules = [
            [(Wording(tokens, phrase, self.language), 3) for phrase in theme.always]
            + [(Wording(tokens, phrase, self.language), -np.inf) for phrase in theme.never]
            for theme in self.themes
        ]

        says = np.array(
            [
                word[0].isalpha() and not is_common(word, self.language, _EMPTY_WORDS)
                for word in tokens.words
            ]
        )

        def themes_of(clauses: Meanings) -> Ids:
            # A scrap such as "but" has the meaning of the clauses around it, and shows none of it.
            is_vague = clauses.vague | ~_has_any(tokens, says, clauses)
            kinds, found = kinds_of(clauses), np.full(len(clauses.first), NO_THEME, np.int32)
            for (_, kind), own in sorted(groups.items()):
                is_open = ~is_vague | any(self.themes[number].always for number in own)
                rows = np.flatnonzero((kinds == kind) & (found == NO_THEME) & is_open)
                part, examples = clauses.take(rows), [self.vectors[number] for number in own]
                ends = offsets_of(list(map(len, examples)))
                fits = cosines(part.vectors, np.vstack(examples))
                fits[is_vague[rows]] = -1
                for number, columns in zip(own, pairwise(ends.tolist()), strict=True):
                    for wording, weight in rules[number]:
                        fits[wording.is_in(part), slice(*columns)] += weight
                nearest, limits = fits.argmax(axis=1), limits_of(self.encoder, kind)
                is_member = fits[np.arange(len(rows)), nearest] > limits.member
                found[rows[is_member]] = np.take(own, row_of_each(ends)[nearest[is_member]])
            return found

        return themes_of


def _has_any(tokens: Tokens, words: Mask, clauses: Meanings) -> Mask:
    """Whether each clause holds one of some words."""
    if not len(clauses.first):
        return np.zeros(0, np.bool_)
    start = clauses.first.min()
    counts = offsets_of(words.take(tokens.codes[start : clauses.after.max()] >> FLAG_BITS))
    return np.asarray(counts[clauses.after - start] > counts[clauses.first - start])


def kinds_of(clauses: Meanings) -> NDArray[np.int8]:
    return np.where(clauses.requests, np.int8(REQUEST), signs_of(clauses.scores))


def cosines(first: Floats32, second: Floats32) -> Floats32:
    """Of unit vectors, as (first, second).

    They are rounded to whole numbers, whose sums are exact, so that a clause's cosine does not
    depend on the clauses that it is multiplied with.
    """
    # Dividing by a power of two is exact too, and cheapest on the shorter table.
    return np.asarray(np.rint(first * _STEPS) @ (np.rint(second * _STEPS) / _STEPS**2).T)
