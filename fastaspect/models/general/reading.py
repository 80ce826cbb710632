"""From the kernels' logits to opinions: each clause's score, and the aspects that it mentions."""

from typing import NamedTuple

import numpy as np

from fastaspect._kernels.general.matching import Output
from fastaspect._utils.arrays import Floats, Floats32, Ints, Mask, offsets_of, row_of_each
from fastaspect.models.general.logits import Logits

# A clause mentions an aspect from this probability on. scripts.general.constants derives it.
MENTION_THRESHOLD = 0.5
# A score nearer to 0 is neither praise nor complaint. The same script derives it.
NEUTRAL_SCORE = 0.4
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
    # Each clause's review, its first token and the token after it, and its score.
    reviews: Ints
    tokens: Ints
    scores: Floats32
    # Each mention's clause and aspect, its probability, and the score toward that aspect.
    clauses: Ints
    aspects: Ints
    weights: Floats32
    aspect_scores: Floats32

    @classmethod
    def of(cls, logits: Logits, mentions: Mask) -> "Reading":
        """`mentions` is (clauses, aspects)."""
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
            clauses,
            aspects,
            logistic(logits.about[cells]),
            _score(logits.opinion[cells], logits.polarity[cells]),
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
