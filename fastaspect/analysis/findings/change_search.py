"""Finds spikes and steps in the share of reviews that say one thing.

Each shape is tested by its likelihood ratio, averaged over all its places and lengths. The tail of
that average is the tail of the best place's own test, times the best ratio over the average
(by a change of measure, as in Siegmund and Yakir 2000). So a broad peak counts as few tests.
"""

from collections.abc import Callable, Iterator
from typing import Literal, NamedTuple

import numpy as np

from fastaspect._utils.arrays import Floats, Ints, Mask, divide
from fastaspect.analysis.findings.shares import FALSE_ALARMS, Contrast, numbered

# A change rests on at least this many reviews.
FEWEST_HITS = 3
# The lengths of the spikes that are tried grow by this factor. The best is then refined.
_GROWTH = 1.4
# Each end of a spike must add this much to its log likelihood.
_OPEN_END = 3.0
# About this much of the log likelihood that refining gains is chance.
_REFINING = 2.0
# A change is given up if its log likelihood falls this far short of the log of its tests.
_HOPELESS = 4.0
# The parts of the false alarms that go to spikes of one step, longer spikes, and lasting rises
# and falls. A rise calls for action, so it gets more. bench/findings.py measures the outcome.
_SINGLE, _LONGER, _RISE, _FALL = 0.43, 0.11, 0.43, 0.03
# A real step in the middle of a long timeline counts as one of about this many tests.
_MOST_STEP_TESTS = 8
# Where places overlap, that approximation counts too few tests by about this factor.
_UNDERCOUNT = 1.35
# A lasting rise is taken to be likelier the later it starts, from this share of the average
# chance upward. A recent one can be acted on, and an early one has little to be set against.
_FIRST_CHANCE = 0.25
# At the start of the timeline, a rise is a spike if it holds at most this share of the reviews
# and of the steps. A longer one is better told as the fall that ends it.
_EARLY = 0.2
_MOST_CHANGES = 12
# Each change that is found opens further searches, which get this many times fewer false alarms.
_LATER = 4


class Timeline(NamedTuple):
    """Cells of reviews, each of one step and one stratum. Steps need not be `ordered`."""

    steps: Ints
    strata: Ints
    sizes: Ints | Floats
    ordered: bool


class Change(NamedTuple):
    """The steps from `start` to before `stop` differ. A `lasting` change has no known end.

    They were set against the rest of the `compared` steps. `p_value` allows for so many `tests`.
    """

    start: int
    stop: int
    lasting: bool
    contrast: Contrast
    p_value: float
    compared: Ints
    tests: float


def is_large(contrast: Contrast) -> bool:
    return bool(contrast.is_large and abs(contrast.excess) >= FEWEST_HITS - 1)


def find_changes(
    timeline: Timeline,
    hits: Ints | Floats,
    n_tests: float,
    matters: Callable[[Contrast], bool] = is_large,
) -> list[Change]:
    """Take the strongest change, set it aside, and look again in the rest.

    `hits` has each cell's reviews that say the thing. `n_tests` is the number of such searches.
    """
    found: list[Change] = []
    pending = [np.ones(len(hits), np.bool_)]
    while pending and len(found) < _MOST_CHANGES:
        cells = pending.pop(0)
        if hits[cells].sum() < FEWEST_HITS:
            continue
        tested = _Search(timeline, hits, cells).changes(n_tests * (1 + _LATER * len(found)))
        ranked = sorted(tested, key=lambda pair: pair[0])
        best = next((change for _, change in ranked if matters(change.contrast)), None)
        if best is None:
            continue
        found.append(best)
        inside = (timeline.steps >= best.start) & (timeline.steps < best.stop)
        pending += [cells & ~inside, *[cells & inside] * best.lasting]
    return found


def step_tests(count: int) -> float:
    """The two-sided tests that a lasting rise from the middle of so many steps is one of."""
    return _UNDERCOUNT / (1 / (count - 1) + 1 / _MOST_STEP_TESTS) / _RISE / 2


class _Trial(NamedTuple):
    """The best place of one shape. `tests` counts two-sided tests."""

    start: int
    stop: int
    shape: Literal["single", "longer", "step"]
    evidence: float
    tests: float

    @classmethod
    def best_of(
        cls,
        starts: Ints,
        stops: Ints,
        shape: Literal["single", "longer", "step"],
        evidence: Floats,
        parts: Floats | float,
    ) -> "_Trial":
        """`parts` are each place's part of the false alarms."""
        weighted = evidence + np.log(parts)
        best = int(weighted.argmax())
        tests = np.exp(evidence[best] - weighted[best]) / np.exp(weighted - weighted[best]).sum()
        tests *= 1 if shape == "single" else _UNDERCOUNT
        return cls(int(starts[best]), int(stops[best]), shape, evidence[best], tests / 2)


class _Search:
    def __init__(self, timeline: Timeline, hits: Ints | Floats, cells: Mask) -> None:
        self._ordered, self._strata = timeline.ordered, timeline.strata[cells]
        self._present, self._steps = numbered(timeline.steps[cells])
        self._hits, self._sizes = hits[cells], timeline.sizes[cells]
        self._totals = np.bincount(self._strata, self._hits), np.bincount(self._strata, self._sizes)
        expected = self._sizes * divide(*self._totals, 0)[self._strata]
        parts = self._hits, expected, self._sizes
        self._sums = [np.r_[0, np.cumsum(np.bincount(self._steps, part))] for part in parts]

    def changes(self, n_tests: float) -> Iterator[tuple[float, Change]]:
        """The best spike of one step, longer spike and lasting change, with ranks, if they pass."""
        count = len(self._present)
        if count < 2:
            return
        for trial in self._trials(count):
            start, stop, shape, evidence, tests = trial
            if evidence + _HOPELESS < np.log(tests * n_tests):
                continue
            contrast, is_step = self._contrast(start, stop), shape == "step"
            p_value = float(contrast.p_value * tests * n_tests)
            if p_value >= FALSE_ALARMS or not (is_step or contrast.excess > 0):
                continue
            if shape == "longer":
                start, stop = self._refined(start, stop, count)
                refined = self._evidence(np.array([start]), np.array([stop]))[0]
                evidence = max(evidence, refined - _REFINING)
                # Where the reviews beyond one end cannot show that it is an end, it is a step.
                rise, fall = self._evidence(np.array([start, 0]), np.array([count, stop]))
                fall *= not self._is_early(np.array(stop))
                if is_step := bool(start and max(rise, fall) > refined - _OPEN_END):
                    start, stop = start if rise > fall else stop, count
            if is_step:
                start = self._likeliest_start(start, count)
                if self._contrast(start, stop).excess < 0 and self._is_early(np.array(start)):
                    start, stop, is_step = 0, start, False
            first, after = int(self._present[start]), int(self._present[stop - 1]) + 1
            figures = self._contrast(start, stop), p_value, self._present, tests * n_tests
            # P-values of strong changes underflow, so the likelihood ranks them.
            yield np.log(tests) - evidence, Change(first, after, is_step, *figures)

    def _trials(self, count: int) -> Iterator[_Trial]:
        """A spike is taken to be as likely at any place, and of a length by one over its root."""
        starts = np.arange(count)
        evidence = self._evidence(starts, starts + 1)
        yield _Trial.best_of(starts, starts + 1, "single", evidence, _SINGLE / count)
        if not self._ordered:
            return
        stops = np.full(count - 1, count)
        evidence = self._evidence(starts[1:], stops)
        chances = _FIRST_CHANCE + 2 * (1 - _FIRST_CHANCE) * starts[1:] / count
        for sign, part in (1, _RISE * chances), (-1, _FALL):
            yield _Trial.best_of(starts[1:], stops, "step", sign * evidence, part / (count - 1))
        if (longest := count // 2) < 2:
            return
        powers = np.arange(np.log(longest / 2) // np.log(_GROWTH) + 2)
        lengths = np.unique(np.minimum(np.rint(2 * _GROWTH**powers), longest).astype(np.int64))
        starts = np.concatenate([starts[: count - length] for length in lengths])
        stops = starts + np.repeat(lengths, count - lengths)
        # A length on the grid stands for all those around it, which are more the longer it is.
        parts = _LONGER * np.sqrt(lengths) / np.sqrt(lengths).sum() / (count - lengths)
        evidence = self._spike_evidence(starts, stops)
        yield _Trial.best_of(starts, stops, "longer", evidence, np.repeat(parts, count - lengths))

    def _likeliest_start(self, start: int, count: int) -> int:
        """The median of the starts by their likelihood, which errs less than the likeliest one."""
        evidence = self._evidence(np.arange(1, count), np.array([count]))
        evidence *= np.sign(evidence[start - 1])
        # A rival change elsewhere on the timeline must not draw the date toward itself.
        dips = np.flatnonzero(evidence < evidence[start - 1] / 2)
        first, stop = dips[dips < start].max(initial=-1) + 1, dips[dips >= start].min(initial=count)
        weights = np.cumsum(np.exp(evidence[first:stop] - evidence[first:stop].max()))
        return int(first + np.searchsorted(weights, weights[-1] / 2)) + 1

    def _refined(self, start: int, stop: int, count: int) -> tuple[int, int]:
        for _ in range(2):
            starts = np.arange(stop - 1)
            start = int(self._spike_evidence(starts, np.full(len(starts), stop)).argmax())
            stops = np.arange(start + 2, count)
            stop = int(stops[self._spike_evidence(np.full(len(stops), start), stops).argmax()])
        return start, stop

    def _spike_evidence(self, starts: Ints, stops: Ints) -> Floats:
        evidence, firsts = self._evidence(starts, stops), np.flatnonzero(starts == 0)
        evidence[firsts[~self._is_early(stops[firsts])]] = -_HOPELESS
        return evidence

    def _is_early(self, stops: Ints) -> Mask:
        sizes, first, last = self._sums[2], self._present[0], self._present[-1]
        is_short = self._present[stops - 1] - first <= _EARLY * (last - first)
        return np.asarray(is_short & (sizes[stops] <= _EARLY * sizes[-1]))

    def _evidence(self, starts: Ints, stops: Ints) -> Floats:
        """The log likelihood ratio that these steps have a share of their own; below 0 if lower."""
        hits, expected, sizes = (sums[stops] - sums[starts] for sums in self._sums)
        all_hits, _, all_sizes = (sums[-1] for sums in self._sums)
        total, misses = np.zeros(len(hits)), all_sizes - all_hits
        for seen, due in [
            (hits, expected),
            (all_hits - hits, all_hits - expected),
            (sizes - hits, sizes - expected),
            (misses - sizes + hits, misses - sizes + expected),
        ]:
            total += seen * np.log(np.maximum(seen, 1e-9) / np.maximum(due, 1e-9))
        return np.asarray(total * np.sign(hits - expected))

    def _contrast(self, start: int, stop: int) -> Contrast:
        inside, size = (self._steps >= start) & (self._steps < stop), len(self._totals[0])
        hits, sizes = (
            np.bincount(self._strata[inside], part[inside], size)
            for part in (self._hits, self._sizes)
        )
        # Only whole counts make an exact test too cautious.
        return Contrast.of(hits, sizes, *self._totals, mid=self._sizes.dtype.kind == "i")
