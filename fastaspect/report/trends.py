"""Trends in the form that the page draws them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from fastaspect._utils.arrays import Floats, Ints, Mask
from fastaspect.analysis.findings.breakdown import Breakdown
from fastaspect.analysis.findings.groups import ALL, Groups, Split
from fastaspect.analysis.findings.trend import Steps, Times, mean_line, share_line
from fastaspect.corpus.scale import Scale
from fastaspect.report.payload import decimals, rounded
from fastaspect.report.wording import further_topic, span_name

_MOST_STEPS = 36
# The points of all entities' lines. Each takes about 13 bytes, which keeps the trends under 2 MB.
_MOST_POINTS = 110_000
_FEWEST_LINES, _FEWEST_STEPS = 4, 6


@dataclass(frozen=True, eq=False)
class Charts:
    """`means` has what is charted as a mean: by name, each review's value, and its scale."""

    times: Times
    entities: Groups
    counted: Mask
    means: list[tuple[str, Floats, Scale]]
    breakdown: Breakdown | None

    @cached_property
    def _reviews(self) -> Split:
        rows = np.flatnonzero(self.counted)
        return Split.of(rows, self.entities.of_review[rows], len(self.entities))

    def _points(self, subject: int) -> int:
        return _MOST_POINTS // (1 if subject == ALL else len(self.entities))

    def steps(self, subject: int) -> Steps | None:
        most = int(np.clip(self._points(subject) // _FEWEST_LINES, _FEWEST_STEPS, _MOST_STEPS))
        return Steps.of(self.times, self._reviews.part(subject), most)

    def of(self, subject: int, steps: Steps, topics: list[int]) -> dict[str, Any]:
        """A line is [name or topic, values, lowers, uppers]. Shares are in thousandths."""
        entities: Ints | None = None
        if subject == ALL and len(self.entities) > 1:
            entities = self.entities.of_review
        most = max(self._points(subject) // len(steps.starts), _FEWEST_LINES)
        lines: list[list[Any]] = []
        # Stars need no reading, so the unreadable reviews count toward them.
        rated = (
            steps.over(self.times, self.breakdown.reviews_of(subject)) if self.breakdown else steps
        )
        for name, values, scale in self.means[:most]:
            line = np.clip(mean_line(rated, values, entities), *scale)
            if not np.isnan(line).all():
                lines.append([name, *rounded(line, decimals(scale) + 1)])
        for topic in topics[: most - len(lines)]:
            assert self.breakdown is not None
            analysed = self.breakdown.analysed
            if topic == further_topic(self.breakdown, "all"):
                reviews = analysed.complaints.reviews
            else:
                reviews = analysed.opinions.reviews[self.breakdown.opinions[topic].part(subject)]
            line = share_line(steps, reviews, entities)
            lines.append([topic, *np.rint(1000 * line).astype(int).tolist()])
        starts, stops = steps.starts.tolist(), steps.stops.tolist()
        return {
            "period": steps.period,
            "starts": starts,
            "stops": stops,
            "labels": [
                span_name(self.times, start, stop - 1, steps.period)
                for start, stop in zip(starts, stops, strict=True)
            ],
            "reviews": steps.sizes.tolist(),
            "lines": lines,
        }
