"""The changes that a report states, placed on its trends."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from fastaspect._utils.arrays import Floats, Ints, divide
from fastaspect.analysis.analysed import Topic
from fastaspect.analysis.findings.axes import Axis
from fastaspect.analysis.findings.breakdown import Breakdown
from fastaspect.analysis.findings.changes import Changes
from fastaspect.analysis.findings.following import RATING, Finding, Follower, tests_of
from fastaspect.analysis.findings.groups import ALL, version_column
from fastaspect.analysis.findings.sensitivity import what_was_tested
from fastaspect.analysis.findings.trend import Steps, Times
from fastaspect.corpus.details import Label

# One of many entities is searched in full if some stretch of its trend is this
# many standard deviations off. A change that passes the search is well beyond that.
_UNEVEN = 3.0
# A change in the last year of a file can still be acted on, so it leads.
_RECENT_DAYS = 365


class Event(NamedTuple):
    """A finding on a subject's reviews, with the `others` that came with it.

    It runs from the time `first` to the time `last`, or else over `versions`. An `initial` one
    starts with the earliest review, and an `ongoing` one lasts to the latest. `shown_in` are the
    reviews that bear it out. `by_version` is the same event, where it also shows in the versions.
    """

    found: Finding
    others: list[Finding]
    first: int
    last: int
    versions: tuple[str, str] | None
    initial: bool
    ongoing: bool
    shown_in: Ints
    by_version: "Event | None" = None


class History:
    """What changed for each subject of a breakdown, over time and from version to version."""

    def __init__(self, breakdown: Breakdown, times: Times | None) -> None:
        analysed, entities = breakdown.analysed, breakdown.entities
        self._breakdown, self._times = breakdown, times
        self._dated = self._versioned = None
        if times and times.names is None:
            self._dated = Changes(analysed, Axis.of_dates(analysed.corpus, "day"), entities)
        elif times and times.names:
            axis = Axis("period", list(times.names), times.of_review, ordered=True, is_time=True)
            self._dated = Changes(analysed, axis, entities)
        if name := version_column(analysed.corpus):
            self._versioned = Changes(analysed, Axis.of_column(analysed.corpus, name), entities)

    def of(self, subject: int, steps: Steps | None, n: int) -> tuple[list[Event], list[str]]:
        """Up to `n` events: recent ones, earlier ones and those of versions, each surest first.

        If there are none, it gives what was tested. `steps` are those of the subject's trend.
        """
        events, tested = [], []
        for changes in filter(None, [self._dated, self._versioned]):
            found = [each for each in changes.found if subject in (ALL, each.group)]
            if subject in changes.parts:
                tested += [changes.tested(subject)] * (not found)
            elif steps and changes is self._dated:
                follower = changes.follower(subject, self._breakdown.reviews_of(subject))
                topics, tests = self._plan(follower)
                uneven = [topic for topic in topics if _is_uneven(follower, steps, topic)]
                found += follower.findings(uneven, tests)
                tested.append(what_was_tested(follower, topics, tests, is_largest=False))
            own = [self._event(changes, event) for event in changes.as_events(found)]
            events += sorted(own, key=self._is_old)
        return _leading(events, n), [] if events else tested

    def versions(self, found: Finding) -> list[Label]:
        """Those that a change from version to version has."""
        assert self._versioned is not None
        return self._versioned.axis.labels[found.start : found.stop]

    def _plan(self, follower: Follower) -> tuple[list[Topic], dict[str, float]]:
        """Where entities are many, they share the false alarms, and themes are not followed."""
        breakdown = self._breakdown
        topics = [*breakdown.topics[: breakdown.n_aspects], breakdown.analysed.complaints]
        topics += [RATING] * bool(follower.dispersion)
        return topics, {kind: n * len(breakdown.entities) for kind, n in tests_of(topics).items()}

    @cached_property
    def _moments(self) -> Ints:
        """The time of each step of the dated axis."""
        assert self._times is not None
        known = self._times.of_review[self._times.known]
        return np.unique(known) if self._times.names is None else np.arange(known.max() + 1)

    def _is_old(self, event: Event) -> bool:
        if event.versions or not self._times or self._times.names:
            return False
        latest = event.first if event.found.lasting else event.last
        return bool(latest < self._moments[-1] - _RECENT_DAYS)

    def _event(self, changes: Changes, findings: list[Finding]) -> Event:
        found, *others = findings
        shown_in = self._breakdown.analysed.reviews_of(found.opinions)
        if changes is self._versioned:
            first, last = (str(changes.axis.labels[at]) for at in (found.start, found.stop - 1))
            return Event(found, others, 0, 0, (first, last), False, False, shown_in)
        steps = changes.axis.of_review[self._breakdown.reviews_of(found.group)]
        steps = steps[steps >= 0]
        if found.topic.kind == "burst" or not len(steps):
            reach = False, False
        else:
            reach = (
                bool(found.start <= steps.min()),
                bool(found.lasting and found.stop > steps.max()),
            )
        span = int(self._moments[found.start]), int(self._moments[found.stop - 1])
        return Event(found, others, *span, None, *reach, shown_in)


def _is_uneven(follower: Follower, steps: Steps, topic: Topic) -> bool:
    """Whether some run of steps is far enough from the rest to be worth a full search."""
    values: Floats = np.zeros(len(follower.reviews))
    if topic is RATING:
        values = np.nan_to_num(follower.shortfalls - np.nanmean(follower.shortfalls))
    else:
        values[follower.places(topic.reviews)] = 1
    values = values[follower.places(steps.reviews)]
    sums, sizes = np.bincount(steps.of_review, values - values.mean()), steps.sizes
    sums, sizes = np.r_[0, np.cumsum(sums)], np.r_[0, np.cumsum(sizes)]
    gaps, counts = sums[:, None] - sums, sizes[:, None] - sizes
    variances = counts * (1 - counts / len(values)) * values.var()
    return bool(divide(gaps**2, variances, 0).max() > _UNEVEN**2)


def _leading(events: list[Event], n: int) -> list[Event]:
    """Of events that rest on the same reviews, the first speaks for all, and names the version.

    The surest event of the versions comes no later than second, as it points to a cause.
    """
    chosen: list[Event] = []
    for event in events:
        same = next((i for i, other in enumerate(chosen) if _coincide(event, other)), None)
        if same is None:
            is_first = event.versions and not _name_a_version(chosen[:n])
            chosen.insert(1 if is_first else len(chosen), event)
        elif event.versions and not chosen[same].versions and not chosen[same].by_version:
            chosen[same] = chosen[same]._replace(by_version=event)
            if not _name_a_version(chosen[: min(same, 2)]):
                chosen.insert(min(same, 1), chosen.pop(same))
    return chosen[:n]


def _name_a_version(events: list[Event]) -> bool:
    return any(event.versions or event.by_version for event in events)


def _coincide(one: Event, other: Event) -> bool:
    """Whether they are of one mix, or the same kind of news on much the same reviews.

    The larger must have over a third of the smaller's reviews and, unless they are of one topic,
    be under ten times its size: a rise in all complaints holds those of any small theme.
    """
    if one.found.shift and other.found.shift:
        return (
            one.found.shift.name == other.found.shift.name and one.found.group == other.found.group
        )
    shared = len(np.intersect1d(one.shown_in, other.shown_in, assume_unique=True))
    fewer, more = sorted([len(one.shown_in), len(other.shown_in)])
    is_akin = 10 * fewer > more or one.found.topic[:2] == other.found.topic[:2]
    is_burst = "burst" in (one.found.topic.kind, other.found.topic.kind)
    return (
        one.found.is_bad == other.found.is_bad and is_akin and 3 * shared > fewer and not is_burst
    )
