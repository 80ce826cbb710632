"""Rating scales. Models work in stars, 1 to 5, whatever scale the user's ratings are on."""

import math
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from fastaspect._kernels.common.constants import MAX_LEVELS
from fastaspect._utils.arrays import Floats, Ids
from fastaspect._utils.limits import MAX_SCALE_POINTS, check_limit
from fastaspect.errors import InputError


class Scale(NamedTuple):
    """The lowest and the highest rating."""

    low: float
    high: float

    @classmethod
    def of(cls, bounds: Any, name: str = "scale") -> "Scale":
        try:
            low, high = map(float, [] if isinstance(bounds, str) else bounds)
        except (TypeError, ValueError, OverflowError):
            low = high = math.nan
        if not -math.inf < low < high < math.inf:
            raise InputError(f"{name} must be (lowest, highest), such as (1, 5); got {bounds!r}")
        check_limit(f"the number of rating levels in {name}", high - low + 1, MAX_SCALE_POINTS)
        return cls(low, high)

    @classmethod
    def stated(cls, bounds: Any, name: str = "scale") -> "Scale":
        """The worst and the best rating as a user gives them, which may run downwards: (5, 1)."""
        try:
            return cls.of(bounds, name)
        except InputError:
            with suppress(InputError, TypeError, LookupError):
                return cls(*reversed(cls.of(bounds[::-1], name)))
            raise

    @property
    def upright(self) -> "Scale":
        return self if self.low < self.high else Scale(self.high, self.low)

    def turned(self, ratings: Floats) -> Floats:
        """Ratings on a stated scale moved to the upright one, or back."""
        return ratings if self.low < self.high else self.low + self.high - ratings

    def __str__(self) -> str:
        return f"{self.low:g} to {self.high:g}"

    @property
    def star(self) -> float:
        """How much of this scale one star is."""
        return (self.high - self.low) / 4

    def check(self, ratings: Floats, name: str) -> None:
        off = np.flatnonzero((ratings < self.low) | (ratings > self.high))
        if len(off):
            raise InputError(
                f"{name}[{off[0]}] is {ratings[off[0]]:g}, off the scale of {self}; "
                "give the right scale, or None for a missing rating"
            )

    def to_stars(self, ratings: Floats) -> Floats:
        return 1 + (ratings - self.low) / self.star

    def from_stars(self, stars: Any) -> Floats:
        """Ratings on this scale, clipped to it."""
        ratings = self.low + (np.asarray(stars, np.float64) - 1) * self.star
        return np.minimum(np.maximum(ratings, self.low), self.high)


@dataclass(frozen=True)
class Levels:
    """Evenly spaced bins from 1 to 5 stars, for models whose ratings are discrete."""

    count: int

    @classmethod
    def covering(cls, stars: Floats, scale: Scale) -> "Levels":
        """The scale's whole points, or its half points if any rating lies between; at most 11."""
        steps = max(round(scale.high - scale.low), 1)
        points = (stars[~np.isnan(stars)] - 1) / 4 * steps
        if np.any(np.abs(points - np.round(points)) > 1e-6):
            steps = max(2 * steps, 8)
        return cls(min(steps + 1, MAX_LEVELS))

    @classmethod
    def saved(cls, count: int) -> "Levels":
        if not 2 <= count <= MAX_LEVELS:
            raise InputError(f"it has {count} rating levels")
        return cls(count)

    @property
    def stars(self) -> Floats:
        return np.linspace(1.0, 5.0, self.count)

    def index(self, stars: Floats) -> Ids:
        """The nearest level, the higher one at a tie. A missing rating gets `count`."""
        nearest = np.floor((stars - 1) / 4 * (self.count - 1) + 0.5 + 1e-9)
        bounded = np.clip(nearest, 0, self.count - 1)
        return np.where(np.isnan(stars), self.count, bounded).astype(np.int32)


def rescaled(ratings: Floats, source: Scale, target: Scale) -> Floats:
    """Ratings on one scale, moved to another."""
    return ratings if source == target else target.from_stars(source.to_stars(ratings))
