"""An entity's rating: the mean of its reviews' ratings, and a bounded correction.

One review's rating is shrunk, since its text is noisy. What many reviews agree on deserves more.
The correction depends on means alone, so the same reviews give the same rating at any volume.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from fastaspect._utils.arrays import Floats, Ids, Ints, Mask, divide, sum_by_group
from fastaspect._utils.storage import Record
from fastaspect.models.base.calibration import (
    ATTENTION,
    CONSTANT,
    N_TERMS,
    PerTerm,
    Prior,
    Terms,
    narrowed,
    posterior_mean,
    scale_covariance,
    term_covariance,
)


class Bound(NamedTuple):
    """A correction is at most `largest` stars, and `reach` of the way to the end of the scale."""

    largest: float
    reach: float

    @classmethod
    def of(cls, prior: Prior) -> "Bound":
        c = prior.constants
        reach = c.clause_reach if prior.reader == "clause" else c.general_reach
        return cls(c.largest_correction, reach)

    def correction(self, mean: Floats, lift: Floats) -> Floats:
        """A small lift passes unchanged, wherever the mean lies."""
        limit = self._limit(mean, lift)
        return np.asarray(limit * np.tanh(divide(lift, limit, 0)))

    def slope(self, mean: Floats, lift: Floats) -> Floats:
        return np.asarray(1 - np.tanh(divide(lift, self._limit(mean, lift), np.inf)) ** 2)

    def _limit(self, mean: Floats, lift: Floats) -> Floats:
        return np.clip(self.reach * np.where(lift > 0, 5 - mean, mean - 1), 0, self.largest)


class HeldOut(NamedTuple):
    """Entities with aspect ratings. `table` has the means of their terms, less the corpus's.

    The others are (entities, aspects): the number of ratings, the mean of the reviews' predicted
    ratings, its error, and the variance of that error that the reviewers' own noise explains.
    """

    table: Floats
    ratings: Ints
    stars: Floats
    error: Floats
    variance: Floats

    @classmethod
    def of(
        cls, groups: Ids, table: Floats, stars: Floats, truth: Floats, variances: Floats
    ) -> "HeldOut":
        present, rows = np.unique(groups, return_inverse=True)
        rated, reviews = ~np.isnan(truth), np.bincount(rows)[:, None]
        parts = table, rated, stars, np.where(rated, truth - stars, 0), variances * rated
        table, count, stars, error, variance = (sum_by_group(p, rows, len(present)) for p in parts)
        return cls(
            table / reviews[..., None],
            count.astype(np.int64),
            stars / reviews,
            divide(error, count, 0),
            divide(variance, count**2, 0),
        )

    def residuals(self, coefficients: Floats, bound: Bound) -> Floats:
        return self.error - bound.correction(self.stars, self._lift(coefficients))

    def fitted(self, start: Floats, drift: Floats, prior: Prior) -> Floats:
        """The lift's coefficients, by one Gauss-Newton step from their prior."""
        constants, lift, rated = prior.constants, self._lift(start), self.ratings.sum(axis=0)
        bound = Bound.of(prior)
        slopes = bound.slope(self.stars, lift)
        covariance = term_covariance(self.table, constants.lift_term_spread)
        covariance += scale_covariance(start, constants.lift_spread)
        covariance = narrowed(covariance, rated / (rated + constants.ratings_for_half_weight))
        # The calibration has set the level already.
        table = self.table * slopes[..., None] * (np.arange(N_TERMS) != CONSTANT)
        target = self.residuals(start, bound) + slopes * lift
        weights = (self.ratings > 0) / (self.variance + drift)
        return posterior_mean(table, target, weights, start, covariance)

    def _lift(self, coefficients: Floats) -> Floats:
        return np.asarray(np.einsum("eat,at->ea", self.table, coefficients))


@dataclass(frozen=True, eq=False)
class Lift:
    """`lift` weighs the calibration's terms, as `Terms.weighted` does.

    Where no fit has estimated an aspect's bias, `mention_lift` moves the rating toward that of the
    reviews that mention it. They count for half at `half_attention` a review.
    """

    lift: Floats
    mention_lift: Floats
    half_attention: float
    bound: Bound

    def terms(self, stars: Floats, terms: Terms, unread: Mask) -> list[Floats]:
        """For each review: its lift, its attention, and that times its rating."""
        read = ~unread[:, None]
        attention = terms.values[ATTENTION] * read
        return [terms.weighted(self.lift) * read, attention, attention * stars]

    def stars(self, mean: Floats, count: Floats, *means: Floats) -> Floats:
        """From the means of each entity's ratings and `terms`. Their `count` plays no part."""
        lift, attention, attended = means
        gap = (attended - attention * mean) / (attention + self.half_attention)
        return mean + self.bound.correction(mean, lift + self.mention_lift * gap)

    def pack(self) -> dict[str, Any]:
        return vars(self) | {"bound": np.array(self.bound)}

    @classmethod
    def unpack(cls, record: Record, n_aspects: int) -> "Lift":
        return cls(
            record.array("lift", np.float64, 2, N_TERMS, n_aspects),
            record.array("mention_lift", np.float64, n_aspects),
            min(max(record.value("half_attention", float), 1e-3), 1e3),
            Bound(*record.array("bound", np.float64, 2, within=(0, 1)).tolist()),
        )


@dataclass(frozen=True, eq=False)
class UnboundedLift:
    """The correction in files saved without a `bound`, which keep the ratings that they had."""

    lift: Floats
    # The correction counts for half at this many reviews.
    half_trust: float

    def terms(self, stars: Floats, terms: Terms, unread: Mask) -> list[Floats]:
        return [terms.weighted(self.lift)]

    def stars(self, mean: Floats, count: Floats, *means: Floats) -> Floats:
        return np.clip(mean + means[0] * count / (count + self.half_trust), 1, 5)

    def pack(self) -> dict[str, Any]:
        return dict(vars(self))

    @classmethod
    def unpack(cls, record: Record, n_aspects: int) -> "UnboundedLift":
        lift = record.array("lift", np.float64, 2, N_TERMS, n_aspects)
        return cls(lift, abs(record.value("half_trust", float)))


def starting_lift(prior: Prior) -> Floats:
    """The prior's coefficients as (aspects, terms), by how well the network is trained."""
    c = prior.constants
    contrast = c.clause_lift if prior.reader == "clause" else c.general_lift
    untrained = PerTerm(contrast=contrast, text_gap=c.lift_text_gap)
    trained = PerTerm(
        contrast=c.trained_lift_contrast,
        text_gap=c.trained_lift_text_gap,
        model_gap=c.trained_lift_model_gap,
    )
    share = prior.labels / (prior.labels + c.labels_for_half_trained)
    return np.asarray(untrained + share[:, None] * np.subtract(trained, untrained))
