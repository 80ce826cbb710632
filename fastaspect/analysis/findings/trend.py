"""Shares and means period by period, with intervals."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from fastaspect._utils.arrays import Floats, Ints, Mask, divide
from fastaspect._utils.columns import Column, as_list, is_missing
from fastaspect.analysis.findings.shares import DEVIATIONS, interval
from fastaspect.analysis.findings.standings import FEW_REVIEWS
from fastaspect.corpus.dates import DAYS, PERIODS, Dates, period_starts
from fastaspect.errors import InputError

# A period is short enough once it has about this many reviews.
_REVIEWS_A_PERIOD = 25
_DAYS_IN = dict(zip(PERIODS, (1, 7, 31, 92, 366), strict=True))
_MIX_ITERATIONS = 50


@dataclass(frozen=True)
class Times:
    """When each review was written: its day from 1970, or else its index among the `names`."""

    of_review: Ints
    known: Mask
    names: list[str] | None = None

    @classmethod
    def of_dates(cls, dates: Dates) -> "Times":
        return cls(dates.astype(np.int64), ~np.isnat(dates))

    @classmethod
    def of_periods(cls, column: Column, reviews: int) -> "Times":
        labels: list[Any] = as_list(column, "periods")
        if len(labels) != reviews:
            raise InputError(f"periods has {len(labels)} values for {reviews} reviews")
        try:
            distinct = sorted({label for label in labels if not is_missing(label)} - {""})
        except TypeError:
            raise InputError(
                'periods must be labels of one kind that sort by time, such as "2024-Q1"'
            ) from None
        index = {label: place for place, label in enumerate(distinct)}
        places = np.array([index.get(label, -1) for label in labels], np.int64)
        # One gap turns a pandas column of years into floats.
        names = [f"{x:.15g}" if isinstance(x, float) else str(x) for x in distinct]
        return cls(places, places >= 0, names)


class Steps(NamedTuple):
    """The points of a trend. Each is a run of whole periods, from `starts` to before `stops`.

    `reviews` are those that it covers, in order, and `of_review` has the step of each.
    """

    period: str | None
    starts: Ints
    stops: Ints
    reviews: Ints
    of_review: Ints

    @classmethod
    def of(cls, times: Times, reviews: Ints, most: int) -> "Steps | None":
        """At most `most` steps that suit these reviews, or None if they do not fill two."""
        reviews = reviews[times.known[reviews]]
        if len(reviews) < 2 * FEW_REVIEWS:
            return None
        if times.names is None:
            reviews = reviews[~_is_stray(times.of_review[reviews])]
        own = times.of_review[reviews]
        moments, sizes = np.unique(own, return_counts=True)
        found, fewest = None, int(np.clip(len(own) // 100, FEW_REVIEWS, _REVIEWS_A_PERIOD))
        for period in PERIODS if times.names is None else [None]:
            starts, stops = _bounds(moments, period)
            firsts = np.flatnonzero(np.diff(starts, prepend=starts[0] - 1))
            in_periods = np.add.reduceat(sizes, firsts)
            runs = _runs(in_periods, fewest, 1)
            suits = len(runs) <= most and len(firsts) <= min(
                1.5 * most, len(own) / _REVIEWS_A_PERIOD
            )
            if len(runs) > most:
                runs = _runs(in_periods, fewest, -(-len(firsts) // most))
            if len(runs) > 1:
                starts = np.maximum(starts[firsts[runs]], moments[0])
                found = period, starts, np.r_[stops[firsts[runs[1:]] - 1], moments[-1] + 1]
            if suits:
                break
        return found and cls(*found, reviews, np.searchsorted(found[1], own, "right") - 1)

    def over(self, times: Times, reviews: Ints) -> "Steps":
        """The same steps, over those of some other reviews that fall within them."""
        reviews = reviews[times.known[reviews]]
        own = times.of_review[reviews]
        is_within = (own >= self.starts[0]) & (own < self.stops[-1])
        of_review = np.searchsorted(self.starts, own[is_within], "right") - 1
        return self._replace(reviews=reviews[is_within], of_review=of_review)

    @property
    def sizes(self) -> Ints:
        return np.bincount(self.of_review)

    def marks(self, reviews: Ints) -> Floats:
        """1 for each of the steps' reviews that is among these, and else 0."""
        return np.isin(self.reviews, reviews, kind="table").astype(np.float64)


def _is_stray(days: Ints) -> Mask:
    """A few dates far from the rest would squeeze a chart into its corner."""
    spare = len(days) // 100
    first, last = np.partition(days, [spare, -1 - spare])[[spare, -1 - spare]]
    reach = (last - first) // 2 + 31
    return np.asarray((days < first - reach) | (days > last + reach))


def _bounds(moments: Ints, period: str | None) -> tuple[Ints, Ints]:
    if period is None:
        return moments, moments + 1
    starts = period_starts(moments.astype(DAYS), period)
    stops = period_starts(starts + np.timedelta64(_DAYS_IN[period], "D"), period)
    return starts.astype(np.int64), stops.astype(np.int64)


def _runs(sizes: Ints, fewest: int, stride: int) -> list[int]:
    """The first period of each run. A run has at least `fewest` reviews and `stride` periods."""
    firsts, held = [0], 0
    for place, size in enumerate(sizes.tolist(), 1):
        held += size
        if held >= fewest and place - firsts[-1] >= stride:
            firsts.append(place)
            held = 0
    return firsts if held >= fewest else firsts[:-1] or [0]


def share_line(steps: Steps, reviews: Ints, entities: Ints | None = None) -> Floats:
    """The share of each step that is among `reviews`, and its 90% interval, as (3, steps).

    With every review's entity, the line is adjusted to a constant mix of them.
    """
    marks, sizes = steps.marks(reviews), steps.sizes
    hits = np.bincount(steps.of_review, marks)
    line = np.stack([hits / sizes, *interval(hits, sizes)])
    return np.asarray(np.clip(line - _mix_effect(steps, marks, entities), 0, 1))


def mean_line(steps: Steps, values: Floats, entities: Ints | None = None) -> Floats:
    """The same for the mean of a value that each review may have. It is NaN where none does."""
    own = values[steps.reviews]
    present = ~np.isnan(own)
    steps = steps._replace(reviews=steps.reviews[present], of_review=steps.of_review[present])
    own, count = own[present], len(steps.starts)
    sizes = np.bincount(steps.of_review, minlength=count)
    means = divide(np.bincount(steps.of_review, own, count), sizes, np.nan)
    freedom = len(own) - np.count_nonzero(sizes)
    variance = divide(np.sum((own - means[steps.of_review]) ** 2), freedom, np.inf)
    margins = DEVIATIONS * np.sqrt(divide(variance, sizes, np.nan))
    return np.stack([means, means - margins, means + margins]) - _mix_effect(steps, own, entities)


def _mix_effect(steps: Steps, values: Floats, entities: Ints | None) -> Floats:
    """How far each step's mean is moved by which entities it holds.

    Values are fitted as an entity's effect plus a step's, by backfitting. Thin entities count as
    one, since an effect of their own would absorb any change.
    """
    count = len(steps.starts)
    if entities is None or not len(values):
        return np.zeros(count)
    own = entities[steps.reviews]
    own = np.where(np.bincount(own)[own] < FEW_REVIEWS, 0, own + 1)
    shape = int(own.max()) + 1, count
    sizes = np.bincount(own * count + steps.of_review, minlength=shape[0] * count).reshape(shape)
    of_entities, of_steps = np.bincount(own, values), np.bincount(steps.of_review, values, count)
    step_effects = np.zeros(count)
    for _ in range(_MIX_ITERATIONS):
        effects = divide(of_entities - sizes @ step_effects, sizes.sum(axis=1), 0)
        step_effects = divide(of_steps - effects @ sizes, sizes.sum(axis=0), 0)
    mixes = effects @ sizes
    return np.asarray(divide(mixes, sizes.sum(axis=0), 0) - mixes.sum() / len(values))
