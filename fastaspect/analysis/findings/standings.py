"""How each entity's ratings stand against the average, where that is more than noise."""

from dataclasses import dataclass

import numpy as np

from fastaspect._utils.arrays import Floats, Ints, Mask, present_mean
from fastaspect.analysis.findings.shares import DEVIATIONS
from fastaspect.corpus.scale import Scale
from fastaspect.models.base.results import Ratings

# The gaps, in stars, from which a rating is "above" and "well above" the average.
STEPS = (0.2, 0.5)
# An entity with fewer reviews is thin: it is marked, and is no part of the average.
FEW_REVIEWS = 10
# One review's standard deviation in stars, for the models that give no interval.
_REVIEW_SPREAD = 1.2
# A finding is picked from many ratings, so its gap must be this many half intervals (99%).
_FINDING_MARGINS = 1.6


@dataclass(frozen=True)
class Standings:
    """`thin` has one value an entity and `averages` one an aspect; the rest have both axes.

    `known` is False for an aspect that no review mentions. `levels` run from -2 to 2, and are 0
    unless the gap is sure enough for a finding.
    """

    thin: Mask
    averages: Floats
    known: Mask
    gaps: Floats
    levels: Ints

    @classmethod
    def of(cls, ratings: Ratings, scale: Scale) -> "Standings":
        # A model that ignores the text has no mentions at all, and its ratings still count.
        known = (ratings.mentions > 0) | (not ratings.mentions.any())
        thin = ratings.reviews < FEW_REVIEWS
        averages = present_mean(np.where(known, ratings.ratings, np.nan)[~thin | thin.all()])
        gaps = np.nan_to_num(np.where(known, ratings.ratings - averages, 0)) / scale.star
        margins = DEVIATIONS * _REVIEW_SPREAD / np.sqrt(ratings.reviews[:, None])
        if ratings.lower is not None and ratings.upper is not None:
            nearer = np.where(gaps > 0, ratings.lower, ratings.upper)
            margins = np.abs(ratings.ratings - nearer) / scale.star
        levels = np.sign(gaps) * np.searchsorted(STEPS, np.abs(gaps), side="right")
        levels *= (np.abs(gaps) > _FINDING_MARGINS * margins) & ~thin[:, None]
        return cls(thin, averages, known, gaps, levels.astype(np.int64))
