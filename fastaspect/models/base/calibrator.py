"""What a model needs to go from text to stars: reviews' ratings, entities' and their intervals."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from fastaspect._utils.arrays import Floats, Floats32, Ids, Ints, Mask, group_means, present_mean
from fastaspect._utils.storage import Record
from fastaspect.models.base.calibration import (
    ATTENTION,
    CONSTANT,
    Calibration,
    Prior,
    Signals,
    Terms,
)
from fastaspect.models.base.intervals import (
    Intervals,
    fitted_drift,
    fitted_noise,
    relative_variance,
    response_rates,
)
from fastaspect.models.base.lift import Bound, HeldOut, Lift, UnboundedLift, starting_lift
from fastaspect.models.base.priors import seen_range
from fastaspect.models.base.results import EntityStars

# With stars beside fewer than this share of its aspect ratings, a model has not learnt their use.
_LEAST_PAIRED_SHARE = 0.1
# Stars that hardly vary must not close the intervals.
_LEAST_SCALE = 0.5


class Calibrator(NamedTuple):
    """Its methods serve a model's `_rate`, `_entity_terms` and `_entity_stars`. All is in stars."""

    reviews: Calibration
    lift: Lift | UnboundedLift
    intervals: Intervals

    @classmethod
    def unfitted(cls, prior: Prior) -> "Calibrator":
        """For a model that has seen no corpus."""
        none = np.zeros((0, len(prior.given)))
        signals = Signals(np.zeros(0), none, none, none, none)
        return cls.fit(signals, np.zeros(0, np.int64), np.zeros(0), none, None, prior)

    @classmethod
    def fit(
        cls,
        signals: Signals,
        held_out: Ints,
        overall: Floats,
        truth: Floats,
        groups: Ids | None,
        prior: Prior,
    ) -> "Calibrator":
        """Learn from the `signals` of the reviews `held_out`, which the model did not learn from.

        `overall`, `truth` (reviews, aspects) and `groups` (entity numbers) are for all reviews,
        with NaN for a missing rating. With no ratings, the prior remains.
        """
        constants, has_rating = prior.constants, ~np.isnan(truth).all(axis=1)
        stars = present_mean(truth.T) if np.isnan(overall).all() else overall
        centre = _centre(stars, groups, signals, constants.usual_stars)
        reviews = Calibration.fit(signals, overall[held_out], truth[held_out], centre, prior)
        parts = (
            _fit_entities(
                reviews,
                Terms.of(signals, given[held_out], centre),
                truth[held_out],
                None if groups is None else groups[held_out],
                prior,
                mode,
                _prior_variances(stars, signals, prior)[mode],
            )
            for mode, given in enumerate((overall, np.full_like(overall, np.nan)))
        )
        lift, noise, drift, unrated_drift = map(np.array, zip(*parts, strict=True))
        if np.sum(has_rating & ~np.isnan(overall)) < _LEAST_PAIRED_SHARE * has_rating.sum():
            reviews = replace(reviews, stars_weight=constants.unpaired_stars_weight)
        seen, text_doubt = _range_learnt(stars, bool(has_rating.any()), prior.reader)
        rated = np.sum(~np.isnan(truth[held_out]), axis=0)
        return cls(
            reviews,
            Lift(
                lift,
                constants.mention_lift * (1 - prior.support),
                constants.attention_for_half_lift,
                Bound.of(prior),
            ),
            Intervals(
                noise,
                drift,
                unrated_drift,
                response_rates(truth, constants.usual_response),
                np.where(np.isnan(truth).all(axis=0), 0.0, 1.0),
                seen,
                constants.margins,
                constants.offset_drift * (1 - _level_known(rated, prior)),
                constants.unread_drift**2,
                text_doubt,
                constants.deviations,
            ),
        )

    @property
    def centre(self) -> float:
        """The usual overall rating."""
        return self.reviews.centre

    @property
    def n_aspects(self) -> int:
        return len(self.intervals.response)

    def review_stars(self, signals: Signals, overall: Floats) -> Floats:
        return self.reviews.stars(self.reviews.terms(signals, overall))

    def entity_terms(self, signals: Signals, overall: Floats, unread: Mask) -> Floats32:
        """The terms whose sums `entity_stars` needs, as (reviews, terms, aspects)."""
        terms = self.reviews.terms(signals, overall)
        stars = self.reviews.stars(terms)
        parts = [stars, stars**2, *self.intervals.terms(stars, terms, overall, unread)]
        return np.stack(parts + self.lift.terms(stars, terms, unread), axis=1, dtype=np.float32)

    def entity_stars(self, sums: Floats, reviews: Floats) -> EntityStars:
        count = reviews[:, None]
        mean, square, *rest = sums.transpose(1, 0, 2) / count
        first_of_lift = self.intervals.n_terms
        stars, variance = self.lift.stars(mean, count, *rest[first_of_lift:]), square - mean**2
        bounds = self.intervals.around(stars, count, variance, *rest[:first_of_lift])
        return EntityStars(stars, *bounds)

    def pack(self) -> dict[str, Any]:
        return self.reviews.pack() | self.lift.pack() | self.intervals.pack()

    @classmethod
    def unpack(cls, record: Record, n_aspects: int) -> "Calibrator":
        return cls(
            Calibration.unpack(record, n_aspects),
            (Lift if "bound" in record else UnboundedLift).unpack(record, n_aspects),
            Intervals.unpack(record, n_aspects),
        )


def _prior_variances(stars: Floats, signals: Signals, prior: Prior) -> Floats:
    """The noise, the drift and the unrated drift, in a row for reviews with stars and one without.

    Where reviewers differ more in their overall ratings, they differ more on each aspect. With no
    stars, the texts show how much they differ. That scales only the noise: the drift is then mostly
    an error in the level of all ratings, which is no smaller where reviewers agree.
    """
    c, present = prior.constants, stars[~np.isnan(stars)]
    scale = _spread(present, c.usual_variance)
    of_noise = scale if len(present) else _spread(signals.overall_on_scale(), c.usual_text_variance)
    unrated = np.array(
        [c.unrated_drift, c.text_unrated_drift if len(present) else c.starless_drift]
    )
    unrated *= c.clause_drift_factor if prior.reader == "clause" else 1
    noise, drift = np.array([c.noise, c.text_noise]), np.array([c.drift, c.text_drift])
    return np.column_stack([of_noise * noise, scale * drift**2, unrated**2 * [scale**2, scale]])


def _spread(ratings: Floats, usual: float) -> float:
    """The ratings' variance over the usual one, or 1 if there are none."""
    return max(float(ratings.var()) / usual, _LEAST_SCALE) if len(ratings) else 1


def _fit_entities(
    reviews: Calibration,
    terms: Terms,
    truth: Floats,
    groups: Ids | None,
    prior: Prior,
    mode: int,
    prior_variances: Floats,
) -> tuple[Floats, Floats, Floats, Floats]:
    """The lift's coefficients, the noise and both drifts, with stars (mode 0) or without."""
    c, means, lift = prior.constants, terms.means(), starting_lift(prior)
    truth = np.where(terms.missing == mode, truth, np.nan)
    rated = np.sum(~np.isnan(truth), axis=0)
    noise, drift, unrated_drift = np.outer(prior_variances, np.ones(len(lift)))
    if rated.any():
        stars = reviews.stars(terms)
        variances = relative_variance(stars, terms.values[ATTENTION], c.margins)
        noise = fitted_noise(truth - stars, variances, noise[0])
        if groups is not None:
            entities = HeldOut.of(groups, terms.table() - means, stars, truth, variances * noise)
            lift = entities.fitted(lift, drift, prior)
            errors = entities.residuals(lift, Bound.of(prior))
            drift = fitted_drift(entities, errors, drift)
    # Ratings, like a bias, fix the corpus's mean, which the lift must then leave alone.
    lift[:, CONSTANT] = 0
    lift[:, CONSTANT] = -_level_known(rated, prior) * (lift * means).sum(axis=1)
    known = np.maximum(rated, prior.labels)
    trained = known / (known + c.labels_for_half_trained)
    return lift.T, noise, trained * drift, (1 - trained) * unrated_drift


def _level_known(rated: Ints, prior: Prior) -> Floats:
    """How far a bias or aspect ratings fix each aspect's mean, from 0 to 1."""
    known = np.maximum(rated, prior.labels)
    checked = known / (known + prior.constants.ratings_for_half_weight)
    return np.asarray(np.maximum(prior.support, checked))


def _centre(stars: Floats, groups: Ids | None, signals: Signals, otherwise: float) -> float:
    """The usual overall rating: that of the usual entity if there are any, or else the text's."""
    column = stars[:, None]
    if np.isnan(column).all():
        column = signals.overall_on_scale()[:, None]
    elif groups is not None:
        column = group_means(column, groups, groups.max() + 1)
    return float(np.nan_to_num(present_mean(column), nan=otherwise)[0])


def _range_learnt(stars: Floats, has_labels: bool, reader: str) -> tuple[Floats, float]:
    """`seen` and `text_doubt` of `Intervals`.

    The general model, which also teaches a ClauseRater that has no ratings, has seen all stars.
    """
    seen = seen_range(stars)
    if seen is None or (reader == "general" and not has_labels):
        seen = np.array([1.0, 5.0])
    return seen, 1 - float(np.ptp(seen)) / 4
