"""The changes that a report states, placed on its trends."""

from typing import NamedTuple

import numpy as np

from fastaspect._utils.arrays import Ints, divide
from fastaspect.analysis.findings.breakdown import ALL, Breakdown
from fastaspect.analysis.findings.change_search import Timeline, find_changes
from fastaspect.analysis.findings.changes import changes_table, is_version
from fastaspect.analysis.findings.trend import Steps, Times
from fastaspect.analysis.opinions import COMPLAINT
from fastaspect.analysis.table import behind
from fastaspect.corpus.access import details_of

# The column that holds each review's index among the periods, where those stand in for dates.
PERIOD_COLUMN = "period"
# An entity's trend is searched if its chi-square is this many standard deviations too large.
_UNEVEN = 3.0
# A change in the last year of a file can still be acted on, so it leads.
_RECENT_DAYS = 365


class Event(NamedTuple):
    """A rise or fall in a topic's share of a subject's reviews.

    It runs from the time `first` to the time `last`, or else over `versions`. An `initial` one
    starts with the earliest review, and an `ongoing` one lasts to the latest. `opinions` bear it
    out, and `shown_in` are their reviews.
    """

    subject: int
    topic: int
    first: int
    last: int
    versions: tuple[str, str] | None
    is_step: bool
    initial: bool
    ongoing: bool
    share: float
    usual_share: float
    reviews: int
    opinions: Ints
    shown_in: Ints

    @property
    def rose(self) -> bool:
        return bool(self.share > self.usual_share)


def find_events(breakdown: Breakdown, times: Times | None) -> list[Event]:
    """Those of `changes`: recent ones, earlier ones and those of versions, each surest first."""
    versions = list(filter(is_version, details_of(breakdown.analysed.corpus).columns))[:1]
    events = _along(breakdown, times, [PERIOD_COLUMN] if times.names else []) if times else []
    if times and times.names is None:
        recent = times.of_review[times.known].max() - _RECENT_DAYS
        events.sort(key=lambda event: (event.first if event.is_step else event.last) < recent)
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
            first, last, versions, reach = 0, 0, (str(ends[0]), str(ends[1])), (False, False)
        else:
            first, last = (end if by else int(np.datetime64(end, "D").astype(int)) for end in ends)
            own = breakdown.analysed.counted & times.known
            own = own if subject == ALL else own & (breakdown.entities.of_review == subject)
            moments, versions = times.of_review[own], None
            reach = bool(first <= moments.min()), is_step and bool(last >= moments.max())
        figures = each["share"], each["usual_share"], int(each["reviews"])
        evidence = behind(table, row), breakdown.analysed.reviews_of(behind(table, row))
        events.append(
            Event(subject, topic, first, last, versions, is_step, *reach, *figures, *evidence)
        )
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
        shape = lasting, start == 0, lasting and stop == count
        figures = float(contrast.share), float(contrast.others_share), int(contrast.reviews)
        events.append(
            Event(
                entity,
                topic,
                *span,
                *shape,
                *figures,
                opinions,
                breakdown.analysed.reviews_of(opinions),
            )
        )
    return events


def leading_events(events: list[Event], n: int) -> list[Event]:
    """Up to `n`. One cause often moves several topics at once, and the first speaks for it."""
    chosen: list[Event] = []
    for event in events:
        if len(chosen) < n and not any(_coincide(event, other) for other in chosen):
            chosen.append(event)
    return chosen


def _coincide(one: Event, other: Event) -> bool:
    shared = len(np.intersect1d(one.shown_in, other.shown_in, assume_unique=True))
    fewer, more = sorted([len(one.shown_in), len(other.shown_in)])
    is_akin = one.topic == other.topic or 10 * fewer > more
    return one.rose == other.rose and is_akin and 3 * shared > fewer
