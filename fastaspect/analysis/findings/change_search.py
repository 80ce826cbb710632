"""Finds spikes and steps in the share of reviews that say one thing."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from fastaspect._utils.arrays import Floats, Ints, Mask, divide
from fastaspect.analysis.findings.shares import FALSE_ALARMS, Contrast

# A change is one of at least this factor, with at least this many reviews more or fewer.
_LEAST_FACTOR, _LEAST_EXCESS = 1.3, 3
# The lengths of the spikes that are tried, in steps of the timeline. The best is then refined.
_LENGTHS = np.array([1, 2, 3, 5, 7, 10, 14, 21, 30, 45, 60, 90, 135, 200])
# Neighbouring cuts test much the same, so a search over many approaches this many tests
# (Miller and Siegmund 1982, at four standard deviations).
_MOST_STEP_TESTS = 60
# Spikes of one period, longer spikes and steps share the false alarms in these parts.
_SINGLE, _LONGER, _STEP = 0.5, 0.12, 0.38
# At the start of the timeline, a rise is a spike if it holds at most this share of the reviews
# and of the steps. A longer one is better told as the fall that ends it.
_EARLY = 0.2
_MOST_CHANGES = 12


class Timeline(NamedTuple):
    """Cells of reviews, each of one step and one stratum. Steps need not be `ordered`."""

    steps: Ints
    strata: Ints
    sizes: Ints
    ordered: bool


class Change(NamedTuple):
    """The steps from `start` to before `stop` differ. A `lasting` change has no known end."""

    start: int
    stop: int
    lasting: bool
    contrast: Contrast
    p_value: float


def find_changes(timeline: Timeline, hits: Ints, n_tests: float) -> list[Change]:
    """Take the strongest change, set it aside, and look again in the rest.

    `hits` has each cell's reviews that say the thing. `n_tests` is the number of such searches.
    """
    found: list[Change] = []
    pending = [np.ones(len(hits), np.bool_)]
    while pending and len(found) < _MOST_CHANGES:
        cells = pending.pop(0)
        if hits[cells].sum() < _LEAST_EXCESS:
            continue
        tested = _Search(timeline, hits, cells).changes(n_tests * (1 + len(found)))
        best = min(tested, key=lambda pair: pair[0], default=(0, None))[1]
        if best is None:
            continue
        found.append(best)
        inside = (timeline.steps >= best.start) & (timeline.steps < best.stop)
        pending += [cells & ~inside, *[cells & inside] * best.lasting]
    return found


class _Search:
    def __init__(self, timeline: Timeline, hits: Ints, cells: Mask) -> None:
        self._ordered = timeline.ordered
        steps, self._strata = timeline.steps[cells], timeline.strata[cells]
        is_present = np.bincount(steps) > 0
        self._present, self._steps = np.flatnonzero(is_present), np.cumsum(is_present)[steps] - 1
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
        starts = np.arange(count)
        trials = [(*self._best_spike(starts, starts + 1), False, count / _SINGLE / 2)]
        lengths = _LENGTHS[1:][_LENGTHS[1:] <= count / 2]
        if self._ordered and len(lengths):
            firsts = np.concatenate([starts[: count - length] for length in lengths])
            start, stop = self._best_spike(firsts, firsts + np.repeat(lengths, count - lengths))
            for _ in range(2):
                start, stop = self._best_spike(starts[:stop], np.full(stop, stop))
                stops = starts[start + 1 :]
                start, stop = self._best_spike(np.full(len(stops), start), stops)
            trials.append((start, stop, False, len(firsts) / _LONGER / 2))
        if self._ordered:
            start = 1 + int(np.abs(self._evidence(starts[1:], np.array([count]))).argmax())
            tests = 1 / (1 / (count - 1) + 1 / _MOST_STEP_TESTS) / _STEP
            if (
                self._is_early(np.array(start))
                and self._evidence(np.array([0]), np.array([start]))[0] > 0
            ):
                trials.append((0, start, False, tests))
            else:
                trials.append((start, count, True, tests))
        for start, stop, lasting, tests in trials:
            contrast = self._contrast(start, stop)
            p_value = float(contrast.p_value * tests * n_tests)
            if p_value < FALSE_ALARMS and _matters(contrast, lasting):
                evidence = abs(self._evidence(np.array([start]), np.array([stop]))[0])
                span = int(self._present[start]), int(self._present[stop - 1]) + 1
                # P-values of strong changes underflow, so the likelihood ranks them.
                yield np.log(tests) - evidence, Change(*span, lasting, contrast, p_value)

    def _is_early(self, stops: Ints) -> Mask:
        sizes, first, last = self._sums[2], self._present[0], self._present[-1]
        is_short = self._present[stops - 1] - first <= _EARLY * (last - first)
        return np.asarray(is_short & (sizes[stops] <= _EARLY * sizes[-1]))

    def _best_spike(self, starts: Ints, stops: Ints) -> tuple[int, int]:
        evidence = self._evidence(starts, stops)
        evidence[(starts == 0) & (stops > 1) & ~self._is_early(stops)] = -np.inf
        best = int(evidence.argmax())
        return int(starts[best]), int(stops[best])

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
        return Contrast.of(hits, sizes, *self._totals, mid=True)


def _matters(contrast: Contrast, may_fall: bool) -> bool:
    share, usual = float(contrast.share), float(contrast.others_share)
    if contrast.excess < 0:
        share, usual = usual, share
    is_large = share >= _LEAST_FACTOR * usual and abs(contrast.excess) >= _LEAST_EXCESS - 1
    return bool(is_large and (may_fall or contrast.excess > 0))
