"""Follows complaints and the overall rating through one group's reviews, and checks the mix."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from fastaspect._utils.arrays import Floats, Ints, Mask, divide
from fastaspect.analysis.analysed import Analysed, Topic
from fastaspect.analysis.findings.axes import Axis
from fastaspect.analysis.findings.change_search import Change, Timeline, find_changes, is_large
from fastaspect.analysis.findings.factors import Factor
from fastaspect.analysis.findings.mix import LENGTH, Shift, Sides
from fastaspect.analysis.findings.shares import (
    FALSE_ALARMS,
    Contrast,
    Marks,
    crossed,
    is_among,
    numbered,
    places_among,
)
from fastaspect.models.base.opinions import COMPLAINT

_NONE = np.zeros(0, np.int64)
RATING = Topic("overall rating", "rating", 0, _NONE, _NONE)
# The parts of the false alarms. Most themes are too rare to show any but a stark change, and all
# complaints and the rating rest on so many reviews that they need little.
_ALARMS = {"aspect": 0.78, "theme": 0.1, "all": 0.06, "rating": 0.06}
# A change in the rating matters from this share of the scale, which is a fifth of a star.
_LEAST_RATING_GAP = 0.05
# A topic carries a rise in all complaints if its own rise is at least this share of that.
_CARRIED = 1 / 3


class Finding(NamedTuple):
    """A change in a topic, the rating or the mix of a group's reviews, or a burst of copies.

    It has the steps from `start` to before `stop`. `value` and `usual` are shares of the reviews,
    but mean ratings for the rating and tokens for the length. `opinions` bear it out. A change in
    the mix has a `shift`, and stands in for so many `explained` changes. A rise in all complaints
    may have a `carrier`: the rise, in the same steps, of the topic that adds the most to it.
    """

    topic: Topic
    group: int
    start: int
    stop: int
    lasting: bool
    value: float
    usual: float
    reviews: int
    hits: int
    p_value: float
    opinions: Ints
    shift: Shift | None = None
    explained: int = 0
    carrier: "Finding | None" = None

    @property
    def rose(self) -> bool:
        return bool(self.value > self.usual)

    @property
    def is_bad(self) -> bool:
        return self.topic.kind == "burst" or self.rose != (self.topic is RATING)


def tests_of(topics: Sequence[Topic]) -> dict[str, float]:
    """For each kind of topic, the number of searches that one of them counts as one of."""
    counts = Counter(topic.kind for topic in topics)
    total = sum(_ALARMS[kind] for kind in counts)
    return {kind: count * total / _ALARMS[kind] for kind, count in counts.items()}


@dataclass(frozen=True, eq=False)
class Follower:
    """`reviews` are the group's, in order, without repeats and with a step on the axis.

    Each is set against those with the same of the `strata`, which are numbered by these reviews.
    """

    analysed: Analysed
    axis: Axis
    group: int
    reviews: Ints
    strata: Ints
    factors: Sequence[Factor]

    def findings(self, topics: Sequence[Topic], tests: dict[str, float]) -> list[Finding]:
        """A change that the mix explains gives way to one finding on that mix.

        After a factor has done so, all is searched again within its values.
        """
        changes = [(topic, each) for topic in topics for each in self._search(topic, tests)]
        # The first change that a mix explains gives it its dates.
        changes.sort(key=lambda pair: (not pair[1].lasting, -_size(pair[1])))
        causes = [self._explanation(topic, change) for topic, change in changes]
        if LENGTH in causes:
            causes = [
                cause or self._by_length(topic, change)
                for (topic, change), cause in zip(changes, causes, strict=True)
            ]
        found, shifts = [], dict[str, Finding]()
        for (topic, change), cause in zip(changes, causes, strict=True):
            if cause is None:
                carrier = self._carrier(topic, change) if topic.kind == "all" else None
                found.append(self._finding(topic, change)._replace(carrier=carrier))
            elif cause not in shifts:
                shift = self._sides(topic, change).shift(cause, self.factors, 0)
                shifts[cause] = self._of_shift(shift, change, causes.count(cause))
        if factor := next((each for each in self.factors if each.name in shifts), None):
            strata = crossed(self.strata, factor.of_review[self.reviews])
            rest = [each for each in self.factors if each is not factor]
            again = replace(self, strata=strata, factors=rest).findings(topics, tests)
            return [shifts[factor.name], *again]
        return [*shifts.values(), *found]

    @cached_property
    def steps(self) -> Ints:
        return self.axis.of_review[self.reviews]

    @cached_property
    def _factors(self) -> list[Factor]:
        return [factor.along(self.reviews, self.steps) for factor in self.factors]

    @cached_property
    def shortfalls(self) -> Floats:
        """How far each rating is below the best, as a share of the scale."""
        corpus = self.analysed.corpus
        return (5 - corpus.scale.to_stars(corpus.overall[self.reviews])) / 4

    @cached_property
    def _of_texts(self) -> tuple[Timeline, Ints]:
        return self._timeline(self.analysed.counted[self.reviews])

    def _timeline(self, among: Mask) -> tuple[Timeline, Ints]:
        """With each review's cell, which is past the last for those that are not among them."""
        width = int(self.strata.max(initial=0)) + 1
        keys, cells = numbered(self.steps[among] * width + self.strata[among])
        cell_of = np.full(len(among), len(keys))
        cell_of[among] = cells
        return Timeline(keys // width, keys % width, np.bincount(cells), self.axis.ordered), cell_of

    def places(self, reviews: Ints) -> Ints:
        """Where those of some reviews that are the group's stand among its own."""
        return places_among(self.reviews, reviews)

    def _search(self, topic: Topic, tests: dict[str, float]) -> Iterator[Change]:
        if topic is not RATING:
            timeline, cell_of = self._of_texts
            hits = np.bincount(cell_of[self.places(topic.reviews)], None, len(timeline.sizes) + 1)
            yield from find_changes(timeline, hits[:-1], tests[topic.kind])
        elif self.dispersion:
            # Stars vary less than hits and misses do, so each rating counts as several of those.
            rated = ~np.isnan(self.shortfalls)
            timeline, cell_of = self._timeline(rated)
            sums = np.bincount(cell_of[rated], self.shortfalls[rated]) / self.dispersion
            timeline = timeline._replace(sizes=timeline.sizes / self.dispersion)
            yield from find_changes(timeline, sums, tests[topic.kind], _matters_in_rating)

    @cached_property
    def dispersion(self) -> float:
        """The ratings' variance within strata, over the most that their means allow; 0 if none."""
        rated = ~np.isnan(self.shortfalls)
        values, strata = self.shortfalls[rated], self.strata[rated]
        means = divide(np.bincount(strata, values), np.bincount(strata), 0)[strata]
        most = np.sum(means * (1 - means))
        share = float(divide(np.sum((values - means) ** 2), most, 0))
        return share if share > 1e-9 else 0

    def _sides(self, topic: Topic, change: Change) -> Sides:
        takes_part = np.isin(self.steps, change.compared)
        if topic is RATING:
            takes_part &= ~np.isnan(self.shortfalls)
        steps, tested = self.steps[takes_part], np.array([True, False])
        groups = ((steps < change.start) | (steps >= change.stop)).astype(np.int64)
        parts = self.reviews[takes_part], groups, self.strata[takes_part], tested
        return Sides(self.analysed, *parts, with_unreadable=topic is RATING)

    def _explanation(self, topic: Topic, change: Change) -> str | None:
        sides, level = self._sides(topic, change), FALSE_ALARMS / change.tests
        if topic is RATING:
            # Stars need no reading, and are what they are at any length.
            shortfalls = self.shortfalls[self.places(sides.reviews)]
            marks = Marks(np.arange(len(shortfalls)), shortfalls, self.dispersion)
            tried = ((f.name, sides.explained_by(f, marks, level)) for f in self._factors)
            return next((name for name, explains in tried if explains[0]), None)
        explanations = sides.explanations(topic, self._factors, level, sides.tested)
        names = [name for name, explains in explanations if explains[0]]
        # A column whose values only follow each other goes with any change, so it says the least.
        periods = {factor.name for factor in self._factors if not factor.coexists}
        return min(names, key=periods.__contains__, default=None)

    def _by_length(self, topic: Topic, change: Change) -> str | None:
        """The length has explained another change, so this one must clearly outlast it."""
        if topic is RATING:
            return None
        sides, level = self._sides(topic, change), FALSE_ALARMS / change.tests
        explains = sides.explained_by_length(topic, level, sides.tested, misleads=True)
        return LENGTH if explains[0] else None

    def _carrier(self, complaints: Topic, change: Change) -> Finding | None:
        """The aspect or theme that adds the most to a rise in all complaints, if one does clearly.

        The rise is established and has its steps, so each topic counts as one test and not as a
        search. A file with no such rise gets no test here, and so no further false alarm.
        """
        if change.contrast.excess <= 0:
            return None
        topics = [topic for topic in self.analysed.topics if topic.sign == COMPLAINT]
        sides, rises = self._sides(complaints, change), []
        for topic in topics:
            contrast = Contrast._make(
                of_sides[0] for of_sides in sides.cells.contrast(sides.marks(topic.reviews))
            )
            # It is no surer than the rise that it was looked for in.
            p_value = max(float(contrast.p_value) * len(topics), change.p_value)
            carries = contrast.excess >= _CARRIED * change.contrast.excess
            if carries and p_value < FALSE_ALARMS and is_large(contrast):
                own = change._replace(contrast=contrast, p_value=p_value, tests=len(topics))
                if self._explanation(topic, own) is None:
                    rises.append((topic, own))
        rises.sort(key=lambda pair: (-round(float(pair[1].contrast.excess), 6), pair[0].name))
        return self._finding(*rises[0]) if rises else None

    def _finding(self, topic: Topic, change: Change) -> Finding:
        contrast, scale = change.contrast, self.analysed.corpus.scale
        value, usual = float(contrast.share), float(contrast.others_share)
        reviews, hits = round(float(contrast.reviews)), round(float(contrast.hits))
        rows = (self.analysed.complaints if topic is RATING else topic).opinions
        owners = self.analysed.opinions.reviews[rows]
        steps = self.axis.of_review[owners]
        is_shown = (steps >= change.start) & (steps < change.stop)
        if topic is RATING:
            value, usual = (float(scale.from_stars(5 - 4 * share)) for share in (value, usual))
            reviews = round(float(contrast.reviews) * self.dispersion)
            hits = len(self.places(self.analysed.reviews_of(rows[is_shown])))
        if contrast.excess < 0:
            # A fall is shown by what people said before it.
            is_shown = (steps >= change.compared[0]) & (steps < change.start)
        is_shown &= is_among(owners, self.reviews)
        figures = value, usual, reviews, hits, change.p_value
        return Finding(
            topic, self.group, change.start, change.stop, change.lasting, *figures, rows[is_shown]
        )

    def _of_shift(self, shift: Shift, change: Change, explained: int) -> Finding:
        topic = Topic(shift.name, "mix", 0, _NONE, _NONE)
        figures = shift.own, shift.others, shift.reviews, 0, change.p_value
        return Finding(
            topic,
            self.group,
            change.start,
            change.stop,
            change.lasting,
            *figures,
            _NONE,
            shift,
            explained,
        )


def _size(change: Change) -> float:
    """The square of its z-score, rounded so that the order of the rows cannot break a tie."""
    return round(float(divide(change.contrast.excess**2, change.contrast.variance, 0)), 6)


def _matters_in_rating(contrast: Contrast) -> bool:
    return bool(abs(contrast.gap) >= _LEAST_RATING_GAP)
