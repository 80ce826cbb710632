"""The tuned numbers behind ratings and intervals. scripts/rating_constants writes them.

They are read when a model is fitted. A saved model holds those that it predicts with.
docs/ratings.md has the equations.
"""

import tomllib
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from fastaspect._utils.arrays import Floats

PATH = Path(__file__).parents[2] / "data" / "rating-constants.toml"


class Constants(NamedTuple):
    """Ratings are in stars. `clause_` is for ClauseRater, and `general_` for the general model."""

    # The mean overall rating of the usual corpus, and their variance.
    usual_stars: float
    usual_variance: float
    # The variance of the overall ratings that its texts suggest, in a fit that sees no stars.
    usual_text_variance: float
    # How far the rating that aspects regress to lies from a corpus's own mean toward the usual one.
    usual_share: float

    # An aspect's offset from the overall rating, for each unit of its gap in opinion.
    general_bias_slope: float
    clause_bias_slope: float
    phrase_bias_slope: float
    # An estimate of the bias counts for half at this much attention.
    attention_for_half_bias: float

    # The coefficients of `calibration.PerTerm` with no aspect ratings.
    overall: float
    overall_squared: float
    clause_contrast: float
    clause_text_gap: float
    general_contrast: float
    general_text_gap: float
    # The coefficient of `overall` where the text's rating stands in for it.
    clause_text_overall: float
    general_text_overall: float

    # An entity's correction is at most this many stars, and this share of the way to 1 or 5.
    largest_correction: float
    clause_reach: float
    general_reach: float
    # Its coefficients, and the attention a review at which the mentioning reviews count for half.
    clause_lift: float
    general_lift: float
    lift_text_gap: float
    mention_lift: float
    attention_for_half_lift: float

    # The interval's standard deviations. An error with heavy tails needs more than 1.645.
    deviations: float
    # The variance of one reviewer's rating, as a share of its `relative_variance`.
    noise: float
    text_noise: float
    # How far beyond each end of the scale that variance would vanish.
    low_margin: float
    high_margin: float
    # The share of reviewers who rate an aspect, where the corpus does not show it.
    usual_response: float
    # The standard deviation of what an entity's errors share: with no aspect ratings, as a share
    # of `relative_variance` (with no stars, of its root), and in stars for unread text.
    unrated_drift: float
    text_unrated_drift: float
    starless_drift: float
    clause_drift_factor: float
    unread_drift: float
    # Its least value with no known bias, as a share of the rating's distance from the overall one.
    offset_drift: float

    # With aspect ratings: the labels that move the prior half way to the network's own rating,
    # the labels that make a network half trained, and the ratings that count for half.
    labels_for_half_trust: float
    labels_for_half_trained: float
    ratings_for_half_weight: float
    # Prior standard deviations: in stars, of each term's effect on a review and on an entity, and
    # of the bias; and as a share, of the trust in the network and of the whole lift.
    term_spread: float
    lift_term_spread: float
    bias_spread: float
    trust_spread: float
    lift_spread: float
    # The lift's coefficients, and the drift in stars, for a fully trained network.
    trained_lift_contrast: float
    trained_lift_text_gap: float
    trained_lift_model_gap: float
    drift: float
    text_drift: float
    # The weight of the stars against the text, in a model that learnt without them.
    unpaired_stars_weight: float

    @property
    def margins(self) -> Floats:
        return np.array([self.low_margin, self.high_margin])


@cache
def current() -> Constants:
    return Constants(**tomllib.loads(PATH.read_text("utf-8")))
