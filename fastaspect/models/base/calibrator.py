"""The calibration and the entity ratings together: what a model needs to go from text to stars."""

from typing import Any, NamedTuple

import numpy as np

from fastaspect._utils.arrays import Floats, Floats32, Ids, Ints, group_means, present_mean
from fastaspect._utils.storage import Record
from fastaspect.models.base.calibration import Calibration, Signals
from fastaspect.models.base.entity_ratings import EntityModel, response_rates
from fastaspect.models.base.results import EntityStars


class Calibrator(NamedTuple):
    """Its methods serve a model's `_rate`, `_entity_terms` and `_entity_stars`. All is in stars."""

    reviews: Calibration
    entities: EntityModel

    @classmethod
    def fit(
        cls,
        signals: Signals,
        held_out: Ints,
        overall: Floats,
        truth: Floats,
        groups: Ids | None,
        *,
        bias: Floats,
        labels: Floats,
    ) -> "Calibrator":
        """Learn from the `signals` of the reviews `held_out`, which the model did not learn from.

        `overall`, `truth` (reviews, aspects) and `groups` (entity numbers) are for all reviews,
        with NaN for a missing rating. For each aspect, `bias` is as given or NaN, and `labels`
        counts the ratings that the model learnt from. With no ratings, the priors remain.
        """
        centre, response = _centre(overall, truth, groups), response_rates(truth)
        held = signals, overall[held_out], truth[held_out]
        reviews = Calibration.fit(*held, centre, bias, labels)
        groups = None if groups is None else groups[held_out]
        return cls(reviews, EntityModel.fit(reviews, *held, groups, response, bias, labels))

    @property
    def centre(self) -> float:
        """The usual overall rating."""
        return self.reviews.centre

    @property
    def n_aspects(self) -> int:
        return len(self.entities.response)

    def review_stars(self, signals: Signals, overall: Floats) -> Floats:
        return self.reviews.stars(self.reviews.terms(signals, overall))

    def entity_terms(self, signals: Signals, overall: Floats) -> Floats32:
        """For each review, the terms whose sums `entity_stars` needs."""
        terms = self.reviews.terms(signals, overall)
        return self.entities.terms(self.reviews.stars(terms), terms)

    def entity_stars(self, sums: Floats, reviews: Floats) -> EntityStars:
        return self.entities.stars(sums, reviews)

    def pack(self) -> dict[str, Any]:
        return self.reviews.pack() | self.entities.pack()

    @classmethod
    def unpack(cls, record: Record, n_aspects: int) -> "Calibrator":
        return cls(Calibration.unpack(record, n_aspects), EntityModel.unpack(record, n_aspects))


def _centre(overall: Floats, truth: Floats, groups: Ids | None) -> float:
    """The usual overall rating in stars: that of the usual entity, if there are entities."""
    overall = overall[:, None]
    if np.isnan(overall).all():
        overall = present_mean(truth.T)[:, None]
    if groups is not None:
        overall = group_means(overall, groups, groups.max() + 1)
    return float(np.nan_to_num(present_mean(overall), nan=3.0)[0])
