"""Intervals and tests for shares of reviews."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastaspect._utils.arrays import Floats, Ints, Mask, divide

_Counts = NDArray[Any]

# The most that a table with nothing to find may have of a chance to show a finding.
FALSE_ALARMS = 0.05
# A share has changed, or differs, in a way that matters by this factor, or by this gap.
LEAST_FACTOR, _LEAST_GAP = 1.3, 0.12
# 90% of a normal distribution lies within this many standard deviations.
DEVIATIONS = 1.6448536269514722


def interval(hits: _Counts, reviews: _Counts) -> tuple[Floats, Floats]:
    """Wilson's 90% interval, or NaN with no reviews."""
    square = DEVIATIONS**2
    margin = DEVIATIONS * np.sqrt(divide(hits * (reviews - hits), reviews, np.nan) + square / 4)
    lower, upper = ((hits + square / 2 + side * margin) / (reviews + square) for side in (-1, 1))
    share = divide(hits, reviews, np.nan)
    return np.clip(lower, 0, share), np.clip(upper, share, 1)


class Contrast(NamedTuple):
    """Some reviews against the others, in the strata that have both.

    `others_share` weighs the strata as Mantel and Haenszel do. `excess` is how many more hits
    they have than chance would give, with this `variance`. Over `weight`, it is the gap in shares.
    `p_value` is two-sided.
    """

    hits: Floats
    reviews: Floats
    share: Floats
    others_share: Floats
    excess: Floats
    variance: Floats
    weight: Floats
    p_value: Floats

    @classmethod
    def of(
        cls,
        hits: _Counts,
        sizes: _Counts,
        all_hits: _Counts,
        all_sizes: _Counts,
        *,
        groups: Ints | None = None,
        n_groups: int = 1,
        mid: bool = False,
    ) -> "Contrast":
        """The counts are of cells, each of one stratum. The totals include the cell's reviews.

        If the cells have `groups`, each group gets a contrast of its own.

        A `mid` p-value has only half the chance of the count itself (Lancaster 1961), since an
        exact test of small counts raises far fewer alarms than it is allowed.
        """

        def total(cells: _Counts) -> Floats:
            if groups is None:
                return np.asarray(np.sum(cells, dtype=float))
            return np.bincount(groups, cells, n_groups).astype(np.float64)

        others = all_sizes - sizes
        is_shared = (sizes > 0) & (others > 0)
        weights, rates = divide(sizes * others, all_sizes, 0), divide(all_hits, all_sizes, 0)
        count, size = total(hits * is_shared), total(sizes * is_shared)
        expected, weight = total(sizes * is_shared * rates), total(weights)
        variance = total(weights * rates * (1 - rates) * divide(all_sizes, all_sizes - 1, 0))
        return cls(
            count,
            size,
            divide(count, size, np.nan),
            divide(total(weights * divide(all_hits - hits, others, 0)), weight, np.nan),
            count - expected,
            variance,
            weight,
            _p_value(count, expected, variance, mid),
        )

    @property
    def gap(self) -> Floats:
        return divide(self.excess, self.weight, 0)

    @property
    def log_odds_ratio(self) -> Floats:
        """Peto's estimate."""
        return divide(self.excess, self.variance, 0)

    @property
    def is_large(self) -> Mask:
        others = np.nan_to_num(self.others_share)
        return is_large_gap(others, others + self.gap)


def is_large_gap(one: Floats | float, other: Floats | float) -> Mask:
    low, high = np.minimum(one, other), np.maximum(one, other)
    return np.asarray((high > low) & ((high >= LEAST_FACTOR * low) | (high - low >= _LEAST_GAP)))


def is_among(values: Ints, ordered: Ints) -> Mask:
    """As `np.isin`, but faster, since the `ordered` values need no sort. There must be some."""
    return np.asarray(ordered.take(np.searchsorted(ordered, values), mode="clip") == values)


def places_among(reviews: Ints, chosen: Ints) -> Ints:
    """Where those of the `chosen` that are among the `reviews` stand there. Both are in order."""
    if not len(reviews) or not len(chosen):
        return chosen[:0]
    # The shorter of the two is looked up in the longer.
    if len(reviews) < len(chosen):
        return np.flatnonzero(is_among(reviews, chosen))
    places = np.searchsorted(reviews, chosen)
    return np.asarray(places[reviews.take(places, mode="clip") == chosen])


class Marks(NamedTuple):
    """The reviews that have something, and how much of it from 0 to 1 if that varies.

    Amounts vary less than hits and misses with the same mean would: by the factor `dispersion`.
    """

    reviews: Ints
    amounts: Floats | None = None
    dispersion: float = 1


class Cells:
    """Reviews by group and stratum, to set each group against the rest within the strata.

    A review of the group -1 takes no part. Only the `tested` groups get a contrast.
    """

    def __init__(self, groups: Ints, strata: Ints, tested: Mask) -> None:
        rows, self._n_groups = np.flatnonzero(groups >= 0), len(tested)
        present, strata = numbered(strata[rows])
        width = self._width = max(len(present), 1)
        # The groups that are not tested are needed only in the totals.
        keys, cells = numbered(np.where(tested[groups[rows]], groups[rows] + 1, 0) * width + strata)
        self._cells = np.full(len(groups), len(keys))
        self._cells[rows] = cells
        self._groups, self._strata = keys // width - 1, keys % width
        self._sizes, self._all_sizes = np.bincount(cells), np.bincount(strata, None, width)

    def is_compared(self, reviews: Ints) -> Mask:
        """Whether each of some reviews shares its stratum with another group."""
        is_shared = np.append(self._sizes < self._all_sizes[self._strata], False)
        return np.asarray(is_shared[self._cells[reviews]])

    def contrast(self, marks: Marks) -> Contrast:
        hits = np.bincount(self._cells[marks.reviews], marks.amounts, len(self._sizes) + 1)[:-1]
        all_hits, own = np.bincount(self._strata, hits, self._width), self._groups >= 0
        strata = self._strata[own]
        counts = hits[own], self._sizes[own], all_hits[strata], self._all_sizes[strata]
        scaled = (part / marks.dispersion for part in counts)
        return Contrast.of(*scaled, groups=self._groups[own], n_groups=self._n_groups)


def numbered(keys: Ints) -> tuple[Ints, Ints]:
    """The distinct keys, none below 0, and each key's index among them. Small ones need no sort."""
    if keys.max(initial=0) > 8 * len(keys):
        return np.unique(keys, return_inverse=True)
    is_present = np.bincount(keys) > 0
    return np.flatnonzero(is_present), np.cumsum(is_present)[keys] - 1


def crossed(one: Ints, other: Ints) -> Ints:
    """A number for each pair of values, none of which is below 0."""
    return numbered(one * (other.max(initial=0) + 1) + other)[1]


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
