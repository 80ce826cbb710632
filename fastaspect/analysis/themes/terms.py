"""Terms: the words and short phrases of one meaning, and how they are found in clauses."""

from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastaspect._utils.arrays import Floats, Floats32, Ids, Ints, Mask, runs
from fastaspect.analysis.themes.lexicon import VERB
from fastaspect.text.flat import FLAG_BITS, Tokens

# Terms that every corpus has. A word that stands for none of the others is SKIPPED.
SKIPPED, NEGATION, NAME, VERDICT = range(4)
# In tokens, the words of a listed phrase lie this close: "set it up". So does a word to the
# negation before it ("can't get it to open"), or after it ("startet einfach nicht").
PHRASE_REACH, NEGATION_REACH, LATE_NEGATION_REACH = 2, 4, 3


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
    terms: Ids

    def take(self, chosen: Mask) -> "Uses":
        rows = np.flatnonzero(chosen)
        return Uses._make(column.take(rows) for column in self)

    def followed(self, chosen: Mask, reach: int) -> Ints:
        """The chosen rows that have another use within reach after them."""
        rows = np.flatnonzero(chosen[:-1])
        is_near = self.starts[rows + 1] - self.ends[rows] <= reach
        return np.asarray(rows[is_near & (self.clauses[rows + 1] == self.clauses[rows])])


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
        return np.array([self.of_word.get(word, SKIPPED) for word in words], np.int32)

    def plain(self, terms: Ids | Ints) -> Ints:
        """The terms without their negation."""
        return np.asarray(terms % (len(self) // 2), np.int64)

    def phrase_of(self, left: Ids | Ints, right: Ids | Ints) -> Ids:
        """The term that each two form, or SKIPPED."""
        known = self.phrases[:, 0] * np.int64(len(self)) + self.phrases[:, 1]
        keys = left * np.int64(len(self)) + right
        rows = np.searchsorted(known, keys, "right") - 1
        return np.where(known[rows] == keys, self.phrases[rows, 2], SKIPPED)

    def find(self, tokens: Tokens, of_words: Ids, first: Ints, after: Ints) -> Uses:
        """The terms in some runs of tokens, with phrases joined and negations applied."""
        places, clauses = runs(first, after)
        terms = of_words.take(tokens.codes.take(places) >> FLAG_BITS)
        uses = Uses(clauses, places, places, terms).take(terms != SKIPPED)
        self._join_phrases(uses)
        is_kept = (self.kinds > Kind.SUBJECT) | (np.arange(len(self)) == NEGATION)
        uses = uses.take(is_kept.take(uses.terms))
        self._negate(uses)
        return uses.take(uses.terms > NEGATION)

    def _join_phrases(self, uses: Uses) -> None:
        _, starts, ends, terms = uses
        opens = np.bincount(self.phrases[:, 0], minlength=len(self)) > 0
        rows = uses.followed(opens.take(terms), PHRASE_REACH)
        joined = self.phrase_of(terms[rows], terms[rows + 1])
        rows, joined = rows[joined > 0], joined[joined > 0]
        terms[rows + 1], terms[rows] = SKIPPED, joined
        # Of two phrases that share a word, the later one counts: "easy to set up".
        terms[rows[:-1][np.diff(rows) == 1]] = SKIPPED
        ends[rows] = starts[rows + 1]

    def _negate(self, uses: Uses) -> None:
        _, starts, ends, terms = uses
        is_negation = terms == NEGATION
        early = uses.followed(is_negation, NEGATION_REACH)
        late = uses.followed(np.roll(is_negation, -1) & ~is_negation, LATE_NEGATION_REACH)
        is_negated = np.isin(late - 1, early)
        # A second negation straight after closes the first: "ne marche pas".
        closed = late[is_negated & (starts[late + 1] == ends[late] + 1)]
        early = np.setdiff1d(early, closed + 1, assume_unique=True)
        late = late[~is_negated & ~np.isin(late + 1, early) & (self.classes[terms[late]] == VERB)]
        terms[early + 1], starts[early + 1] = self.negated[terms[early + 1]], starts[early]
        terms[late] = self.negated[terms[late]]
        ends[late], ends[closed] = ends[late + 1], ends[closed + 1]
