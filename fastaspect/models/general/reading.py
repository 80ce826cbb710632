"""From the kernels' logits to opinions: each clause's score, and the aspects that it mentions."""

from typing import NamedTuple

import numpy as np

from fastaspect._kernels.general.matching import Output
from fastaspect._utils.arrays import Floats, Floats32, Ints, Mask, offsets_of, row_of_each
from fastaspect.models.base.opinions import NO_ASPECT, Opinions, signs_of
from fastaspect.models.general.logits import Logits

# A clause mentions an aspect from this probability on. The networks are calibrated to it.
MENTION_THRESHOLD = 0.5
# The weight of a clause with no opinion that every review is given, so that few words say little.
PRIOR_IMPORTANCE = 0.5
LEAST_IMPORTANCE, MOST_IMPORTANCE = -8, 4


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
            mentions = logits.about > np.log(MENTION_THRESHOLD / (1 - MENTION_THRESHOLD))
        reviews = row_of_each(logits.clauses.offsets)
        kept = np.flatnonzero(logits.readable[reviews])
        reviews, pooled = reviews[kept], logits.pooled[kept]
        importance = np.exp(pooled[:, Output.IMPORTANCE].clip(LEAST_IMPORTANCE, MOST_IMPORTANCE))
        polarity = importance * np.tanh(pooled[:, Output.POLARITY] / 2)
        sums = [np.bincount(reviews, part, len(logits.readable)) for part in (polarity, importance)]
        clauses, aspects = np.nonzero(mentions[kept])
        cells = kept[clauses], aspects
        return cls(
            logits.readable,
            sums[0] / (sums[1] + PRIOR_IMPORTANCE),
            reviews + logits.rows[0],
            logits.clauses.table[kept, :2] + logits.first_token,
            _score(pooled[:, Output.OPINION], pooled[:, Output.POLARITY]),
            pooled[:, Output.REQUEST] > 0,
            pooled[:, Output.VAGUE] > 0,
            clauses,
            aspects,
            logistic(logits.about[cells]),
            _score(logits.opinion[cells], logits.polarity[cells]),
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
        firsts = offsets_of([len(part.reviews) for part in parts])
        moved = [p._replace(clauses=p.clauses + n) for p, n in zip(parts, firsts[:-1], strict=True)]
        return cls(*map(np.concatenate, zip(*moved, strict=True)))


def logistic(logits: Floats32) -> Floats32:
    return np.asarray(0.5 + 0.5 * np.tanh(logits / 2))


def _score(opinion: Floats32, polarity: Floats32) -> Floats32:
    return np.asarray(logistic(opinion) * np.tanh(polarity / 2))
