"""From reviews' ratings to an entity's rating and its 90% interval."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from fastaspect._utils.arrays import Floats, Floats32, Ids, Ints, Mask, divide, sum_by_group
from fastaspect._utils.storage import Record
from fastaspect.models.base.calibration import (
    ATTENTION,
    N_TERMS,
    Calibration,
    PerTerm,
    Signals,
    Terms,
    posterior_mean,
    prior_covariance,
)
from fastaspect.models.base.results import EntityStars

# A normal error would need 1.645 standard deviations. These errors have heavier tails.
_DEVIATIONS = 1.75
# The lift undoes the shrinkage of single reviews' ratings. It counts for half at this many reviews.
_REVIEWS_FOR_HALF_LIFT = 8

# The lift's prior, for a model that has learnt from no aspect ratings and from very many.
_UNTRAINED_LIFT = PerTerm(overall=-0.04, contrast=7.5, text_gap=-0.15)
_TRAINED_LIFT = PerTerm(overall=0.08, contrast=1.2, text_gap=-0.15, model_gap=0.35)
_LABELS_FOR_HALF_TRAINED = 2000
# Its standard deviations: of what all aspects share, and of each aspect's own departure.
_SHARED_SPREAD = PerTerm(
    overall=0.05, overall_squared=0.005, contrast=0.5, attention=0.02, text_gap=0.1, model_gap=0.2
)
_OWN_SPREAD = PerTerm(
    overall=0.03, overall_squared=0.005, contrast=0.4, attention=0.1, text_gap=0.05, model_gap=0.1
)
# The priors of the drift's standard deviation and of the noise. A pair is for reviews with an
# overall rating, and without. An untrained model adds to the drift.
_TRAINED_DRIFT, _UNTRAINED_DRIFT = (0.09, 0.12), 0.08
_NOISE = (0.26, 0.3)
# The drift's prior weighs as much as this many entities with many reviews.
_DRIFT_PRIOR_WEIGHT = 20
# The noise's prior weighs as much as held-out ratings whose `_relative_variance` sums to this.
_NOISE_PRIOR_WEIGHT = 60
# The share of reviewers who rate an aspect, where the corpus does not show it.
_USUAL_RESPONSE = 0.75
# With no bias given, every entity has this much more error. That many ratings halve its square.
_UNKNOWN_BIAS, _RATINGS_FOR_HALF_BIAS = 0.2, 30


class _Entities(NamedTuple):
    """Held-out entities: each cell's mean error and its variance, and the terms to explain it."""

    ratings: Ints
    rated: Mask
    error: Floats
    variance: Floats
    table: Floats

    @classmethod
    def of(
        cls, groups: Ids, rated: Mask, errors: Floats, variances: Floats, table: Floats
    ) -> "_Entities":
        present, rows = np.unique(groups, return_inverse=True)
        count, error, variance, sums = (
            sum_by_group(part, rows, len(present)) for part in (rated, errors, variances, table)
        )
        shrunk = sums / (np.bincount(rows) + _REVIEWS_FOR_HALF_LIFT)[:, None, None]
        error, variance = divide(error, count, 0), divide(variance, count**2, 0)
        return cls(rated.sum(axis=0), count > 0, error, variance, shrunk)

    def lift(self, prior: Floats, drift: Floats) -> Floats:
        covariance = prior_covariance(_SHARED_SPREAD, _OWN_SPREAD, self.ratings)
        # Halved, as an entity's errors are correlated.
        weights = self.rated / (self.variance + drift) / 2
        return posterior_mean(self.table, self.error, weights, prior, covariance)

    def drift(self, lift: Floats, prior: Floats) -> Floats:
        """The squared error that the reviewers' own noise does not account for."""
        excess = (self.error - np.einsum("eat,at->ea", self.table, lift)) ** 2 - self.variance
        weights = self.rated * (prior / (self.variance + prior)) ** 2
        total = (weights * excess).sum(0) + _DRIFT_PRIOR_WEIGHT * prior
        return np.asarray(np.maximum(total / (weights.sum(0) + _DRIFT_PRIOR_WEIGHT), prior / 4))


@dataclass(frozen=True, eq=False)
class EntityModel:
    """What holds for an entity beyond the mean of its reviews' ratings.

    The first three start with an axis of two: for reviews with an overall rating, and without.
    `lift` weighs the calibration's terms into a correction, which counts for half at `half_trust`
    reviews. `noise` scales the variance of one reviewer's rating, and `drift` is the variance of
    the error that all of an entity's reviews share. `response` is the share that rates an aspect.
    """

    lift: Floats
    noise: Floats
    drift: Floats
    response: Floats
    half_trust: float = float(_REVIEWS_FOR_HALF_LIFT)
    deviations: float = _DEVIATIONS

    @classmethod
    def fit(
        cls,
        calibration: Calibration,
        signals: Signals,
        overall: Floats,
        truth: Floats,
        groups: Ids | None,
        response: Floats,
        bias: Floats,
        labels: Floats,
    ) -> "EntityModel":
        """Learn from held-out reviews. `bias` and `labels` are as for `Calibration.fit`."""
        untrained = _LABELS_FOR_HALF_TRAINED / (labels + _LABELS_FOR_HALF_TRAINED)
        modes = []
        for mode, given in enumerate((overall, np.full_like(overall, np.nan))):
            terms = calibration.terms(signals, given)
            stars, table = calibration.stars(terms), terms.table()
            rated = ~np.isnan(truth) & (terms.missing == mode)
            errors, variances = (
                np.where(rated, truth - stars, 0),
                _relative_variance(stars, terms) * rated,
            )
            noise = (errors**2).sum(0) + _NOISE_PRIOR_WEIGHT * _NOISE[mode]
            noise /= variances.sum(0) + _NOISE_PRIOR_WEIGHT
            usual = table.sum(axis=0) / max(len(table), 1)
            lift = np.array(_TRAINED_LIFT) + untrained[:, None] * np.subtract(
                _UNTRAINED_LIFT, _TRAINED_LIFT
            )
            drift = (_TRAINED_DRIFT[mode] + _UNTRAINED_DRIFT * untrained) ** 2
            unknown = np.isnan(bias) / (1 + rated.sum(0) / _RATINGS_FOR_HALF_BIAS)
            drift += unknown * _UNKNOWN_BIAS**2
            if groups is not None and rated.any():
                entities = _Entities.of(groups, rated, errors, variances * noise, table - usual)
                lift = entities.lift(lift, drift)
                drift = entities.drift(lift, drift)
            lift[:, 0] = -(lift * usual)[:, 1:].sum(axis=1)
            modes.append((lift.T, noise, drift))
        lifts, noises, drifts = map(np.array, zip(*modes, strict=True))
        return cls(lifts, noises, drifts, response)

    def terms(self, stars: Floats, terms: Terms) -> Floats32:
        """What `stars` needs the sums of, as (reviews, 5, aspects)."""
        noise = terms.by_mode(self.noise) * _relative_variance(stars, terms)
        drift = np.broadcast_to(terms.by_mode(self.drift), stars.shape)
        parts = stars, stars**2, terms.weighted(self.lift), noise, drift
        return np.stack(parts, axis=1, dtype=np.float32)

    def stars(self, sums: Floats, reviews: Floats) -> EntityStars:
        count = reviews[:, None]
        mean, square, lift, noise, drift = (sums / count[:, None]).transpose(1, 0, 2)
        stars = np.clip(mean + lift * count / (count + self.half_trust), 1, 5)
        # Only some reviewers rate an aspect, and they are a sample of those who wrote.
        raters = np.maximum(count * self.response - (1 - self.response), 1)
        sampling = np.maximum(square - mean**2, 0) * (1 / raters - 1 / count)
        margin = self.deviations * np.sqrt(drift + noise / raters + sampling)
        return EntityStars(stars, stars - margin, stars + margin)

    def pack(self) -> dict[str, Any]:
        return dict(vars(self))

    @classmethod
    def unpack(cls, record: Record, n_aspects: int) -> "EntityModel":
        return cls(
            record.array("lift", np.float64, 2, N_TERMS, n_aspects),
            record.array("noise", np.float64, 2, n_aspects, within=(0, 1e3)),
            record.array("drift", np.float64, 2, n_aspects, within=(0, 1e3)),
            record.array("response", np.float64, n_aspects, within=(0, 1)),
            abs(record.value("half_trust", float)),
            abs(record.value("deviations", float)),
        )


def response_rates(truth: Floats) -> Floats:
    """The share of reviewers who rate each aspect, where ratings are asked for at all."""
    rated = ~np.isnan(truth)
    asked = min(len(truth), rated.any(axis=1).sum() / _USUAL_RESPONSE)
    return np.where(rated.any(axis=0), rated.sum(axis=0) / max(asked, 1), _USUAL_RESPONSE)


def _relative_variance(stars: Floats, terms: Terms) -> Floats:
    """A rating's variance up to a factor: less near the scale's ends, and with more mentions."""
    return ((stars - 0.8) * (5.2 - stars)) * (1 - 0.25 * terms.values[ATTENTION])
