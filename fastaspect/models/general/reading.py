"""From the kernels' logits to opinions: each clause's score, and the aspects that it mentions."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastaspect._kernels.general.matching import Output
from fastaspect._utils.arrays import Floats, Floats32, Ints, Mask, offsets_of, row_of_each
from fastaspect.models.base.opinions import NEUTRAL_SCORE, NO_ASPECT, Opinions, signs_of
from fastaspect.models.base.results import EvidenceArrays
from fastaspect.models.general.logits import Logits

# A clause mentions an aspect from this probability on. The networks are calibrated to it.
MENTION_THRESHOLD = 0.5
# The weight of a clause with no opinion that every review is given, so that few words say little.
PRIOR_IMPORTANCE = 0.5
LEAST_IMPORTANCE, MOST_IMPORTANCE = -8, 4
_MENTION_LOGIT = math.log(MENTION_THRESHOLD / (1 - MENTION_THRESHOLD))
# On a few numbers, NumPy takes longer to convert a Python number than to compute with it.
_ZERO, _HALF, _LEAST, _MOST = (
    np.array(number, np.float32) for number in (0, 0.5, LEAST_IMPORTANCE, MOST_IMPORTANCE)
)
_IMPORTANCE, _POLARITY, _OPINION, _REQUEST, _VAGUE = map(
    int, (Output.IMPORTANCE, Output.POLARITY, Output.OPINION, Output.REQUEST, Output.VAGUE)
)


class Reading(NamedTuple):
    """Flat arrays for reviews, for the clauses of the readable ones, and for their mentions.

    A score is the probability of praise less that of a complaint. A review's `sentiment` is its
    clauses' polarity, from -1 to 1, weighted by their importance.
    """

    readable: Mask
    sentiment: Floats
    # Each clause's review, its first token and the token after it, its score, whether it asks for a
    # change, and whether it is a mere verdict or background.
    reviews: Ints
    tokens: Ints
    scores: Floats32
    requests: Mask
    vague: Mask
    # Each mention's clause and aspect, its probability, and the score toward that aspect.
    clauses: Ints
    aspects: Ints
    weights: Floats32
    aspect_scores: Floats32

    @classmethod
    def of(cls, logits: Logits, mentions: Mask | None = None) -> "Reading":
        """`mentions` is (clauses, aspects). By default they are those over the threshold."""
        if mentions is None:
            mentions = logits.about > _MENTION_LOGIT
        reviews, size = row_of_each(logits.clauses.offsets), len(logits.readable)
        said = logits.about, logits.opinion, logits.polarity
        columns: Sequence[NDArray[Any]] = (
            reviews,
            logits.clauses.table,
            logits.pooled,
            mentions,
            *said,
        )
        if np.count_nonzero(logits.readable) < size:
            kept = logits.readable[reviews].nonzero()[0]
            columns = [column.take(kept, 0) for column in columns]
        reviews, table, pooled, mentions, about, opinion, polarity = columns
        pooled, cells = pooled.T, mentions.nonzero()
        importance = np.exp(np.minimum(np.maximum(pooled[_IMPORTANCE], _LEAST), _MOST))
        leaning = _leaning(pooled[_POLARITY])
        sums = np.bincount(reviews, importance * leaning, size)
        return cls(
            logits.readable,
            sums / (np.bincount(reviews, importance, size) + PRIOR_IMPORTANCE),
            reviews + logits.rows[0],
            table[:, :2] + logits.first_token,
            logistic(pooled[_OPINION]) * leaning,
            pooled[_REQUEST] > _ZERO,
            pooled[_VAGUE] > _ZERO,
            cells[0],
            cells[1],
            logistic(about[cells]),
            logistic(opinion[cells]) * _leaning(polarity[cells]),
        )

    def evidence(self) -> EvidenceArrays:
        """Its spans count the corpus's tokens, and not yet a text's characters."""
        scores = self.aspect_scores
        return EvidenceArrays(
            self.reviews[self.clauses],
            self.tokens.take(self.clauses, 0),
            self.aspects,
            3 + 2 * scores.astype(np.float64),
            self.weights,
            2 * self.weights * scores * (np.abs(scores) >= NEUTRAL_SCORE),
        )

    def opinions(self) -> Opinions:
        is_unmatched = (signs_of(self.scores) != 0) | self.requests | ~self.vague
        is_unmatched[self.clauses] = False
        unmatched = np.flatnonzero(is_unmatched)
        clauses = np.r_[self.clauses, unmatched]
        order = np.argsort(clauses, kind="stable")
        clauses, scores = clauses[order], np.r_[self.aspect_scores, self.scores[unmatched]][order]
        return Opinions.of(
            self.reviews[clauses],
            self.tokens[clauses, 0],
            self.tokens[clauses, 1],
            np.r_[self.aspects, np.full(len(unmatched), NO_ASPECT)][order],
            scores,
            signs_of(scores),
            np.r_[self.weights, np.ones(len(unmatched), np.float32)][order],
        )

    @classmethod
    def concat(cls, parts: list["Reading"]) -> "Reading":
        if len(parts) == 1:
            return parts[0]
        firsts = offsets_of([len(part.reviews) for part in parts])
        moved = [p._replace(clauses=p.clauses + n) for p, n in zip(parts, firsts[:-1], strict=True)]
        return cls(*map(np.concatenate, zip(*moved, strict=True)))


def logistic(logits: Floats32) -> Floats32:
    return _HALF + _HALF * _leaning(logits)


def _leaning(logits: Floats32) -> Floats32:
    """The probability of one side less that of the other."""
    return np.asarray(np.tanh(_HALF * logits))
