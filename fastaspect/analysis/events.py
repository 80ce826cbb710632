"""The changes that a report states, placed on its trends."""

from typing import NamedTuple

import numpy as np

from fastaspect._utils.arrays import Ints, divide
from fastaspect.analysis.breakdown import ALL, Breakdown
from fastaspect.analysis.change_search import Timeline, find_changes
from fastaspect.analysis.changes import changes_table, is_version
from fastaspect.analysis.opinions import COMPLAINT
from fastaspect.analysis.table import behind
from fastaspect.analysis.trend import Steps, Times
from fastaspect.corpus.access import details_of

# The column that holds each review's index among the periods, where those stand in for dates.
PERIOD_COLUMN = "period"
# An entity's trend is searched if its chi-square is this many standard deviations too large.
_UNEVEN = 3.0


class Event(NamedTuple):
    """A rise or fall in a topic's share of a subject's reviews.

    It runs from the time `first` to the time `last`, or else over `versions`. An `ongoing` one
    lasts to the latest review.
    """

    subject: int
    topic: int
    first: int
    last: int
    versions: tuple[str, str] | None
    is_step: bool
    ongoing: bool
    share: float
    usual_share: float
    reviews: int
    opinions: Ints

    @property
    def rose(self) -> bool:
        return self.share > self.usual_share


def find_events(breakdown: Breakdown, times: Times | None) -> list[Event]:
    """Those of `changes`, the surest first: over time, and then from version to version."""
    versions = list(filter(is_version, details_of(breakdown.analysed.corpus).columns))[:1]
    events = _along(breakdown, times, [PERIOD_COLUMN] if times.names else []) if times else []
    return events + (_along(breakdown, None, versions) if versions else [])


def _along(breakdown: Breakdown, times: Times | None, by: list[str]) -> list[Event]:
    table = changes_table(breakdown.analysed, by)
    columns, topics = table.to_dict(), breakdown.topic_numbers()
    # No name stands for all reviews, so an entity that has none cannot be told from them.
    entities = breakdown.entity_numbers() | {None: ALL}
    events = []
    for row in range(len(table)):
        each = {name: column[row] for name, column in columns.items()}
        if (topic := topics.get((each["name"], each["kind"], COMPLAINT))) is None:
            continue
        subject, ends = entities[each.get("entity")], (each["period"], each["until"])
        is_step = each["shape"] == "step"
        if times is None:
            first, last, versions, ongoing = 0, 0, (str(ends[0]), str(ends[1])), False
        else:
            first, last = (end if by else int(np.datetime64(end, "D").astype(int)) for end in ends)
            own = breakdown.analysed.counted & times.known
            own = own if subject == ALL else own & (breakdown.entities.of_review == subject)
            versions, ongoing = None, is_step and bool(last >= times.of_review[own].max())
        figures = each["share"], each["usual_share"], int(each["reviews"]), behind(table, row)
        events.append(Event(subject, topic, first, last, versions, is_step, ongoing, *figures))
    return events


def events_in_trend(breakdown: Breakdown, entity: int, steps: Steps, topic: int) -> list[Event]:
    """The changes between the steps of one entity's trend.

    `changes` searches entities one by one only if they are few. This is quick enough for thousands.
    """
    rows = breakdown.opinions[topic].part(entity)
    reviews = breakdown.analysed.opinions.reviews[rows]
    hits, sizes = np.bincount(steps.of_review, steps.marks(reviews)), steps.sizes
    rate, count = hits.sum() / sizes.sum(), len(sizes)
    chi_square = divide((hits - rate * sizes) ** 2, sizes * rate * (1 - rate), 0).sum()
    if chi_square < count - 1 + _UNEVEN * np.sqrt(2 * (count - 1)):
        return []
    timeline = Timeline(np.arange(count), np.zeros(count, np.int64), sizes, True)
    n_tests = len(breakdown.entities) * breakdown.n_aspects
    events = []
    for start, stop, lasting, contrast, _ in find_changes(timeline, hits.astype(np.int64), n_tests):
        # A fall is shown by what people said before it.
        shown = np.arange(start, stop) if contrast.excess > 0 else np.arange(start)
        opinions = rows[np.isin(reviews, steps.reviews[np.isin(steps.of_review, shown)])]
        span = int(steps.starts[start]), int(steps.stops[stop - 1]) - 1, None
        shape = lasting, lasting and stop == count
        figures = float(contrast.share), float(contrast.others_share), int(contrast.reviews)
        events.append(Event(entity, topic, *span, *shape, *figures, opinions))
    return events


def leading_events(events: list[Event], n: int) -> list[Event]:
    """Up to `n`. One cause often moves several topics at once, and the surest speaks for it."""
    chosen: list[Event] = []
    for event in events:
        if len(chosen) < n and not any(_coincide(event, other) for other in chosen):
            chosen.append(event)
    return chosen


def _coincide(one: Event, other: Event) -> bool:
    if one.rose != other.rose or ALL != one.subject != other.subject != ALL:
        return False
    if one.versions or other.versions:
        shared = len(np.intersect1d(one.opinions, other.opinions))
        return one.versions == other.versions or 2 * shared > len(one.opinions)
    overlap = min(one.last, other.last) - max(one.first, other.first) + 1
    return 2 * overlap > max(one.last - one.first, other.last - other.first) + 1
