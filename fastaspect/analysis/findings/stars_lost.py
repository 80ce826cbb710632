"""What each kind of complaint costs in the overall rating, by association within entities."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fastaspect._utils.arrays import Floats, Ints, Mask, divide
from fastaspect.analysis.findings.shares import DEVIATIONS
from fastaspect.corpus.repeats import Hashes

# Each coefficient is pulled toward 0 as by this many reviews, so one review cannot set it.
_RIDGE = 1.0
_BLOCK = 1 << 13


class Stars(NamedTuple):
    """How each review's overall rating stands among those of its entity.

    `gaps` are from the entity's mean, and `room` is up to its best rating. Both are NaN for a
    repeat. Entities with a single rating share one of the `n_strata`.
    """

    gaps: Floats
    room: Floats
    strata: Ints
    n_strata: int

    @classmethod
    def of(cls, overall: Floats, entities: Hashes, repeated: Mask) -> "Stars":
        overall = np.where(repeated, np.nan, overall)
        rated = ~np.isnan(overall)
        _, which = np.unique(entities, return_inverse=True)
        has_several = np.bincount(which, rated) > 1
        strata = np.where(has_several, np.cumsum(has_several), 0)[which]
        count = int(has_several.sum()) + 1
        own, best = strata[rated], np.full(count, -np.inf)
        np.maximum.at(best, own, overall[rated])
        means = divide(np.bincount(own, overall[rated], count), np.bincount(own, None, count), 0)
        return cls(overall - means[strata], best[strata] - overall, strata, count)

    def part(self, rows: slice) -> "Stars":
        return Stars(self.gaps[rows], self.room[rows], self.strata[rows], self.n_strata)


class Regression(NamedTuple):
    """The sums of a regression of the stars on what reviews say, with a level for each entity.

    They add up across machines. Column 0 is 1 for every review, and the last one has the stars.
    `of_strata` has each entity's sums, and `squares` those of the squared stars in each column.
    """

    products: Floats
    of_strata: Floats
    squares: Floats

    @classmethod
    def of(cls, columns: Sequence[Ints], stars: Stars, counted: Mask) -> "Regression":
        """Each column lists, in order, the reviews that say one thing."""
        size, rated = len(columns) + 1, counted & ~np.isnan(stars.gaps)
        gaps = np.where(rated, stars.gaps, 0)
        products, of_strata = np.zeros((size + 1, size + 1)), np.zeros((stars.n_strata, size + 1))
        for start in range(0, len(gaps) if rated.any() else 0, _BLOCK):
            part = slice(start, start + _BLOCK)
            said = np.zeros((size, len(rated[part])), np.float32)
            said[0] = 1
            for row, reviews in zip(said[1:], columns, strict=True):
                row[reviews[slice(*np.searchsorted(reviews, [start, part.stop]))] - start] = 1
            said *= rated[part]
            products[:-1, :-1] += said @ said.T
        squares = np.zeros(size)
        for place, reviews in enumerate([np.arange(len(gaps)), *columns]):
            own = reviews[rated[reviews]]
            of_strata[:, place] = np.bincount(stars.strata[own], None, stars.n_strata)
            products[place, -1] = products[-1, place] = gaps[own].sum()
            squares[place] = np.sum(gaps[own] ** 2)
        of_strata[:, -1] = np.bincount(stars.strata, gaps, stars.n_strata)
        products[-1, -1] = squares[0]
        return cls(products, of_strata, squares)

    def costs(self) -> tuple[Floats, Floats]:
        """How much lower each column's reviews rate, and the standard error of that."""
        sizes = self.of_strata[:, :1]
        within = (self.products - self.of_strata.T @ divide(self.of_strata, sizes, 0))[1:, 1:]
        inverse = np.linalg.inv(within[:-1, :-1] + _RIDGE * np.eye(len(within) - 1))
        slopes, counts = inverse @ within[:-1, -1], self.products[0, :-1]
        unexplained = max(within[-1, -1] - slopes @ within[:-1, -1], 0)
        freedom = counts[0] - np.count_nonzero(sizes) - np.sum(1 - _RIDGE * inverse.diagonal())
        variance = unexplained / max(freedom, 1)
        # Those who complain rate less alike than the rest, and the slope depends mostly on them.
        spreads = divide(self.squares - divide(self.products[-1, :-1] ** 2, counts, 0), counts, 0)
        by_itself = slopes**2 * divide(within.diagonal()[:-1], counts[0], 0)
        ratios = np.maximum(divide(spreads[1:], np.maximum(spreads[0] - by_itself, variance), 1), 1)
        return -slopes, np.sqrt(variance * ratios * inverse.diagonal())


class Lost(NamedTuple):
    """Stars lost with their 90% interval, each as (groups, kinds of complaint)."""

    stars: Floats
    lower: Floats
    upper: Floats


def room_sums(
    complaints: Sequence[Ints], stars: Stars, counted: Mask, groups: Ints, n_groups: int
) -> Floats:
    """As (groups, 2, kinds + 2): how many reviews are rated, and their room to rate higher.

    That is for the reviews with each kind of complaint, the counted ones, and all with stars.
    """
    sums, rated = np.zeros((n_groups, 2, len(complaints) + 2)), ~np.isnan(stars.room)
    for place, reviews in enumerate([*complaints, np.flatnonzero(counted), np.flatnonzero(rated)]):
        own = reviews[rated[reviews]]
        sums[:, 0, place] = np.bincount(groups[own], None, n_groups)
        sums[:, 1, place] = np.bincount(groups[own], stars.room[own], n_groups)
    return sums


def stars_lost(regression: Regression, sums: Floats) -> Lost:
    """The share that complains times the cost, as far as a group has room to rate higher.

    The first columns of the regression are the kinds of complaint in `sums`, from `room_sums`.
    """
    counts, rooms = sums.transpose(1, 0, 2)
    rated = counts[:, -2:-1]
    costs, errors = (part[: counts.shape[1] - 2] for part in regression.costs())
    shares = divide(counts[:, :-2], rated, np.nan)
    room = np.fmin(*divide(rooms[:, -2:], counts[:, -2:], np.nan).T)[:, None]
    most = np.minimum(divide(rooms[:, :-2], rated, np.nan), room)
    lost = np.minimum(shares * np.where(costs > 1e-9, costs, 0), most)
    total = lost.sum(axis=1, keepdims=True)
    lost *= np.minimum(divide(room, total, 1), 1)
    margins = np.sqrt((shares * errors) ** 2 + costs**2 * divide(shares * (1 - shares), rated, 0))
    centres = np.where(costs > 0, lost, shares * costs)
    lower, upper = (np.clip(centres + side * DEVIATIONS * margins, 0, room) for side in (-1, 1))
    return Lost(lost, lower, upper)
