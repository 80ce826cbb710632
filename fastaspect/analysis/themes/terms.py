"""Terms: the words and short phrases of one meaning, and how they are found in clauses."""

from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from itertools import repeat
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastaspect._kernels.text.theme_terms import Fixed, Trait, find_uses
from fastaspect._utils.arrays import Floats, Floats32, Ids, Ints, Mask
from fastaspect.analysis.themes.lexicon import VERB
from fastaspect.text.flat import Tokens

SKIPPED, NEGATION, NAME, VERDICT = map(int, Fixed)


class Kind(IntEnum):
    PART = 0  # A function word, which counts only as part of a listed phrase.
    SUBJECT = 1  # What is reviewed, or any other name.
    VAGUE = 2
    THING = 3
    ACTION = 4
    QUALITY = 5
    FAILURE = 6  # A vague action after a negation.


class Uses(NamedTuple):
    """The terms in some clauses, in order: each one's clause, first and last token, and term."""

    clauses: Ints
    starts: Ints
    ends: Ints
    terms: Ints


@dataclass(frozen=True, eq=False)
class Terms:
    """The arrays have a row for each term. The second half are the first half negated.

    `phrases` has rows of two terms and the term that they form, in order. `negated` is the term
    that a term becomes after a negation. `keyness` is how many times commoner a term is here than
    in ordinary text, and `classes` is its usual part of speech.
    """

    of_word: dict[str, int]
    phrases: Ids
    negated: Ids
    kinds: NDArray[np.int8]
    classes: NDArray[np.int8]
    is_listed: Mask
    vectors: Floats32
    keyness: Floats

    def __len__(self) -> int:
        return len(self.kinds)

    def of_words(self, words: tuple[str, ...]) -> Ids:
        return np.fromiter(map(self.of_word.get, words, repeat(SKIPPED)), np.int32, len(words))

    def plain(self, terms: Ids | Ints) -> Ints:
        """The terms without their negation."""
        return np.asarray(terms % (len(self) // 2), np.int64)

    def phrase_of(self, left: Ids | Ints, right: Ids | Ints) -> Ids:
        """The term that each two form, or SKIPPED."""
        known = self.phrases[:, 0] * np.int64(len(self)) + self.phrases[:, 1]
        keys = left * np.int64(len(self)) + right
        rows = np.searchsorted(known, keys, "right") - 1
        return np.where(known[rows] == keys, self.phrases[rows, 2], SKIPPED)

    @cached_property
    def traits(self) -> NDArray[np.uint8]:
        traits = Trait.COUNTS * (self.kinds > Kind.SUBJECT) | Trait.IS_VERB * (self.classes == VERB)
        traits[self.phrases[:, 0]] |= Trait.OPENS
        return np.asarray(traits, np.uint8)

    def find(self, tokens: Tokens, of_words: Ids, first: Ints, after: Ints) -> Ints:
        """A row of `Uses` for each term in some runs, with phrases joined and negations applied."""
        uses = np.empty((int(np.sum(after - first)) + 1, len(Uses._fields)), np.int64)
        first, after = (np.ascontiguousarray(bound, np.int64) for bound in (first, after))
        tables = of_words, self.traits, self.phrases, self.negated
        return uses[: find_uses(tokens.codes, first, after, *tables, uses)]
