"""The 90% interval around an entity's rating."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from fastaspect._utils.arrays import Floats, Mask
from fastaspect._utils.storage import Record
from fastaspect.models.base.calibration import ATTENTION, Terms
from fastaspect.models.base.lift import HeldOut

# The priors of the noise and of the drift weigh as much as this many ratings, or entities.
_PRIOR_OBSERVATIONS = 20
# This defines the unit of a saved model's noise, so it cannot change.
_EXPLAINED_BY_ATTENTION = 0.25


@dataclass(frozen=True, eq=False)
class Intervals:
    """The first three are (2, aspects): for reviews with an overall rating, and without.

    `noise` scales the variance of one reviewer's rating. The drifts are the variance of the error
    that an entity's reviews share: `drift` always, `unrated_drift` as far as no aspect ratings
    were there to check the model, and `unread_drift` where no text is read.
    `response` is the share of reviewers who rate an aspect, and `response_known` is 1 where its
    ratings showed that share and 0 where it is a guess. `seen` is the range of the stars in
    training, and `text_doubt` the share of a rating from text alone that nothing vouches for.
    `margins` are those of `relative_variance`. `offset_drift` is the least standard deviation of
    each aspect's drift, as a share of its rating's distance from the overall one.
    """

    noise: Floats
    drift: Floats
    unrated_drift: Floats
    response: Floats
    response_known: Floats
    seen: Floats
    margins: Floats
    offset_drift: Floats
    unread_drift: float
    text_doubt: float
    deviations: float

    @property
    def n_terms(self) -> int:
        """Findings that were saved with no `offset_drift` lack the last term."""
        return 5 if self.offset_drift.any() else 4

    def terms(self, stars: Floats, terms: Terms, overall: Floats, unread: Mask) -> list[Floats]:
        """Each review's noise, drift, root of unrated drift, guessed share and overall rating."""
        attention = terms.values[ATTENTION] * ~unread[:, None]
        relative = relative_variance(stars, attention, self.margins)
        drift = terms.by_mode(self.drift) + self.unread_drift * unread[:, None]
        unrated = terms.by_mode(self.unrated_drift) * (1 - attention)
        drift = drift + unrated * relative * terms.missing
        # Stars near an end of the scale pin the aspects down more tightly than text does.
        unrated = np.sqrt(unrated) * relative * ~terms.missing
        beyond = np.abs(overall - np.clip(overall, *self.seen)) / 4
        guessed = np.where(np.isnan(overall), np.maximum(unread, self.text_doubt), beyond)
        noise = terms.by_mode(self.noise) * relative
        columns = (np.broadcast_to(own, stars.shape) for own in (guessed[:, None], terms.anchor))
        return [noise, drift, unrated, *columns][: self.n_terms]

    def around(
        self, stars: Floats, count: Floats, variance: Floats, *means: Floats
    ) -> tuple[Floats, Floats]:
        """`variance` is that of the `count` reviews' ratings, and `means` are those of `terms`."""
        noise, drift, unrated, guessed, *overall = means
        drift = drift + unrated**2
        if overall:
            drift = np.maximum(drift, (self.offset_drift * (stars - overall[0])) ** 2)
        raters = np.maximum(count * self.response - (1 - self.response), 1)
        # Where some reviewers are known to skip an aspect, its raters are a sample of those who
        # wrote. Elsewhere all may answer, and the mean is then over the very reviews read.
        sampling = self.response_known * np.maximum(variance, 0) * (1 / raters - 1 / count)
        margin = self.deviations * np.sqrt(drift + noise / raters + sampling)
        # The guessed share could lie anywhere on the scale.
        below, above = (margin + guessed * room for room in (stars - 1, 5 - stars))
        return stars - below, stars + above

    def pack(self) -> dict[str, Any]:
        return dict(vars(self))

    @classmethod
    def unpack(cls, record: Record, n_aspects: int) -> "Intervals":
        # Older files lack these fields.
        record = record.with_defaults(
            unrated_drift=np.zeros((2, n_aspects)),
            response_known=np.ones(n_aspects),
            seen=np.array([1.0, 5.0]),
            margins=np.array([0.2, 0.2]),
            offset_drift=np.zeros(n_aspects),
            unread_drift=0.0,
            text_doubt=0.0,
        )
        noise, drift, unrated_drift = (
            record.array(name, np.float64, 2, n_aspects, within=(0, 1e3))
            for name in ("noise", "drift", "unrated_drift")
        )
        unread_drift, text_doubt, deviations = (
            min(abs(record.value(name, float)), 1e3)
            for name in ("unread_drift", "text_doubt", "deviations")
        )
        response, known = (
            record.array(name, np.float64, n_aspects, within=(0, 1))
            for name in ("response", "response_known")
        )
        seen = record.array("seen", np.float64, 2, within=(1, 5))
        margins = record.array("margins", np.float64, 2, within=(0, 1e3))
        offset_drift = record.array("offset_drift", np.float64, n_aspects, within=(0, 1e3))
        arrays = noise, drift, unrated_drift, response, known, seen, margins, offset_drift
        return cls(*arrays, unread_drift, text_doubt, deviations)


def relative_variance(stars: Floats, attention: Floats, margins: Floats) -> Floats:
    """A rating's variance up to a factor: less near the scale's ends, and with more mentions.

    It would vanish at `margins` below the lowest rating and above the highest.
    """
    parabola = (stars - 1 + margins[0]) * (5 + margins[1] - stars)
    return np.asarray(parabola * (1 - _EXPLAINED_BY_ATTENTION * attention))


def fitted_noise(errors: Floats, variances: Floats, prior: float) -> Floats:
    """From held-out reviews' errors, which are NaN where they gave no rating."""
    rated, weight = ~np.isnan(errors), _PRIOR_OBSERVATIONS * variances.mean()
    squares = np.nansum(errors**2, axis=0) + weight * prior
    return np.asarray(squares / ((variances * rated).sum(axis=0) + weight))


def fitted_drift(entities: HeldOut, errors: Floats, prior: Floats) -> Floats:
    """The entities' squared error that the reviewers' own noise does not account for."""
    weights = (entities.ratings > 0) * (prior / (entities.variance + prior)) ** 2
    total = (weights * (errors**2 - entities.variance)).sum(axis=0) + _PRIOR_OBSERVATIONS * prior
    return np.asarray(np.maximum(total / (weights.sum(axis=0) + _PRIOR_OBSERVATIONS), prior / 4))


def response_rates(truth: Floats, usual: float) -> Floats:
    """The share of reviewers who rate each aspect, where ratings are asked for at all."""
    rated = ~np.isnan(truth)
    asked = min(len(truth), rated.any(axis=1).sum() / usual)
    return np.where(rated.any(axis=0), rated.sum(axis=0) / max(asked, 1), usual)
