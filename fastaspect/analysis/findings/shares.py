"""Intervals and tests for shares of reviews."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastaspect._utils.arrays import Floats, divide

_Counts = NDArray[Any]

# The most that a table with nothing to find may have of a chance to show a finding.
FALSE_ALARMS = 0.05
# 90% of a normal distribution lies within this many standard deviations.
_DEVIATIONS = 1.6448536269514722


def interval(hits: _Counts, reviews: _Counts) -> tuple[Floats, Floats]:
    """Wilson's 90% interval, or NaN with no reviews."""
    square = _DEVIATIONS**2
    margin = _DEVIATIONS * np.sqrt(divide(hits * (reviews - hits), reviews, np.nan) + square / 4)
    lower, upper = ((hits + square / 2 + side * margin) / (reviews + square) for side in (-1, 1))
    share = divide(hits, reviews, np.nan)
    return np.clip(lower, 0, share), np.clip(upper, share, 1)


class Contrast(NamedTuple):
    """Some reviews against the others, in the strata that have both.

    `others_share` weighs the strata as Mantel and Haenszel do. `p_value` is two-sided.
    """

    hits: Floats
    reviews: Floats
    share: Floats
    others_share: Floats
    excess: Floats
    p_value: Floats

    @classmethod
    def of(
        cls,
        hits: _Counts,
        sizes: _Counts,
        all_hits: _Counts,
        all_sizes: _Counts,
        *,
        mid: bool = False,
    ) -> "Contrast":
        """The strata lie along the last axis. The totals include the reviews that are tested.

        A `mid` p-value has only half the chance of the count itself (Lancaster 1961), since an
        exact test of small counts raises far fewer alarms than it is allowed.
        """
        others = all_sizes - sizes
        is_shared = (sizes > 0) & (others > 0)
        weights, rates = divide(sizes * others, all_sizes, 0), divide(all_hits, all_sizes, 0)
        count, size = (np.sum(part * is_shared, axis=-1, dtype=float) for part in (hits, sizes))
        expected = np.sum(sizes * is_shared * rates, axis=-1)
        spread = weights * rates * (1 - rates) * divide(all_sizes, all_sizes - 1, 0)
        of_others = np.sum(weights * divide(all_hits - hits, others, 0), axis=-1)
        return cls(
            count,
            size,
            divide(count, size, np.nan),
            divide(of_others, weights.sum(axis=-1), np.nan),
            count - expected,
            _p_value(count, expected, spread.sum(axis=-1), mid),
        )


def _p_value(count: Floats, mean: Floats, variance: Floats, mid: bool) -> Floats:
    """A sum of hypergeometric counts is taken as the binomial of the same mean and variance.

    Unlike a normal distribution, that keeps the skew of rare complaints.
    """
    from scipy.special import betainc

    varies = variance > 1e-12
    chance = np.clip(1 - divide(variance, mean, 0.5), 1e-9, 1 - 1e-9)
    trials = np.maximum(mean / chance, count)
    above = betainc(np.maximum(count, 1e-9), trials - count + 1, chance)
    below = betainc(np.maximum(trials - count, 1e-9), count + 1, 1 - chance)
    if mid:
        beyond = betainc(count + 1, np.maximum(trials - count, 1e-9), chance) * (trials > count)
        short = betainc(trials - count + 1, np.maximum(count, 1e-9), 1 - chance) * (count > 0)
        above, below = (above + beyond) / 2, (below + short) / 2
    return np.where(varies, np.minimum(2 * np.minimum(above, below), 1), 1.0)


def holm(p_values: Floats) -> Floats:
    """P-values adjusted so that the chance of any false alarm among them is controlled."""
    order = np.argsort(p_values, kind="stable")
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)
