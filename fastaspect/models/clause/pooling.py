"""From reviews' ratings to an entity's rating and its 90% interval."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from fastaspect.arrays import Floats, Ids, divide, sum_by_group
from fastaspect.models.clause.calibration import (
    N_TERMS,
    Calibration,
    Terms,
    posterior_mean,
    prior_covariance,
)
from fastaspect.models.clause.descent import T
from fastaspect.models.clause.network import Outputs
from fastaspect.models.rater import Pooled
from fastaspect.storage import Record

_NORMAL_90 = 1.645
_SHARED_SPREAD = np.array([0.01, 0.05, 0.005, 0.3, 0.02, 0.1, 0.2])
_OWN_SPREAD = np.array([0.01, 0.03, 0.005, 0.2, 0.1, 0.05, 0.1])


@dataclass(frozen=True, eq=False)
class Pooling:
    """What holds for an entity beyond the mean of its reviews' ratings.

    Each array starts with an axis of two: for reviews with an overall rating, and without.
    `lift` weighs the calibration's terms into a correction, which counts for half at `half_trust`
    reviews. `noise` scales the variance of one reviewer's rating, and `drift` is the variance of
    the error that all of an entity's reviews share. `response` is the share that rates an aspect.
    """

    lift: Floats
    noise: Floats
    drift: Floats
    response: Floats
    half_trust: float

    @classmethod
    def fit(
        cls,
        calibration: Calibration,
        outputs: Outputs,
        overall: Floats,
        truth: Floats,
        groups: Ids | None,
        response: Floats,
        labels: Floats,
    ) -> "Pooling":
        modes = []
        untrained = 1 - labels / (labels + 2000)
        for mode, given in enumerate((overall, np.full_like(overall, np.nan))):
            terms = calibration.terms(outputs, given)
            stars, table = calibration.stars(terms), terms.table()
            rated = ~np.isnan(truth) & (terms.missing == mode)
            errors = np.where(rated, truth - stars, 0)
            room = _room(stars, terms) * rated
            noise = ((errors**2).sum(0) + 30 * (0.22 + 0.04 * mode)) / (room.sum(0) + 30)
            usual = table.sum(axis=0) / max(len(table), 1)
            lift = untrained[:, None] * np.array(T["e"]) + (1 - untrained[:, None]) * np.array(T.get("es", [0]*7))
            drift = (0.09 + 0.1 * untrained + 0.04 * mode) ** 2
            if groups is not None and rated.any():
                sums = [
                    sum_by_group(part, groups, groups.max() + 1)
                    for part in (rated, errors, room * noise, table - usual, np.ones((len(rated), 1)))
                ]
                count, error, variance, table_sums, reviews = sums
                error, variance = divide(error, count, 0), divide(variance, count**2, 0)
                trusted = table_sums / (reviews + T["n0"])[:, :, None]
                weights = (count > 0) / (variance + drift) / 2
                own = np.tile(_OWN_SPREAD, (len(lift), 1))
                covariance = prior_covariance(_SHARED_SPREAD, own, rated.any(axis=0))
                lift = posterior_mean(trusted, error, weights, lift, covariance)
                excess = (error - np.einsum("eat,at->ea", trusted, lift)) ** 2 - variance
                # A weighted moment estimate, with the default worth ten large entities.
                weights = (count > 0) * (drift / (variance + drift)) ** 2
                estimate = ((weights * excess).sum(0) + 10 * drift) / (weights.sum(0) + 10)
                drift = np.maximum(estimate, drift / 4)
            lift[:, 0] = -(lift * usual)[:, 1:].sum(axis=1)
            modes.append((lift.T, noise, drift))
        lifts, noises, drifts = map(np.array, zip(*modes, strict=True))
        return cls(lifts, noises, drifts, response, float(T["n0"]))

    def terms(self, stars: Floats, terms: Terms) -> Floats:
        """What `pool` needs the sums of, as (reviews, 5, aspects)."""
        noise = np.where(terms.missing, *self.noise[::-1]) * _room(stars, terms)
        drift = np.where(terms.missing, *self.drift[::-1])
        return np.stack([stars, stars**2, terms.weighted(self.lift), noise, drift], axis=1)

    def pool(self, sums: Floats, reviews: Floats) -> Pooled:
        count = reviews[:, None]
        mean, square, lift, noise, drift = (sums / count[:, None]).transpose(1, 0, 2)
        stars = np.clip(mean + lift * count / (count + self.half_trust), 1, 5)
        # Only some reviewers rate an aspect, and they are a sample of those who wrote.
        raters = np.maximum(count * self.response - (1 - self.response), 1)
        sampling = np.maximum(square - mean**2, 0) * (1 / raters - 1 / count)
        margin = _NORMAL_90 * np.sqrt(drift + noise / raters + sampling)
        return Pooled(stars, stars - margin, stars + margin)

    def pack(self) -> dict[str, Any]:
        return dict(vars(self))

    @classmethod
    def unpack(cls, record: Record, n_aspects: int) -> "Pooling":
        return cls(
            record.array("lift", np.float64, 2, N_TERMS, n_aspects),
            record.array("noise", np.float64, 2, n_aspects, within=(0, 1e3)),
            record.array("drift", np.float64, 2, n_aspects, within=(0, 1e3)),
            record.array("response", np.float64, n_aspects, within=(0, 1)),
            abs(record.value("half_trust", float)),
        )


def response_rates(truth: Floats) -> Floats:
    """The share of reviewers who rate each aspect, where ratings are asked for at all."""
    rated = ~np.isnan(truth)
    asked = min(len(truth), rated.any(axis=1).sum() / 0.75)
    return np.where(rated.any(axis=0), rated.sum(axis=0) / max(asked, 1), 0.75)


def _room(stars: Floats, terms: Terms) -> Floats:
    """How far a rating can stray: less near the scale's ends, and where the text speaks of it."""
    return ((stars - 0.8) * (5.2 - stars)) * (1 - 0.25 * terms.values[4])
