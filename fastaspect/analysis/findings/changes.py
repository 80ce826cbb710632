"""Rises and falls in complaints and in the rating: over time, or from one version to another."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from fastaspect._utils.arrays import Ints, Mask, offsets_of
from fastaspect.analysis.analysed import Analysed, Topic
from fastaspect.analysis.findings.axes import Axis
from fastaspect.analysis.findings.change_search import FEWEST_HITS
from fastaspect.analysis.findings.factors import Factor, factors_of
from fastaspect.analysis.findings.following import RATING, Finding, Follower, tests_of
from fastaspect.analysis.findings.groups import ALL, Groups
from fastaspect.analysis.findings.remarks import on_reading, on_shift
from fastaspect.analysis.findings.sensitivity import what_was_tested
from fastaspect.analysis.findings.shares import numbered
from fastaspect.analysis.repeats.bursts import Burst
from fastaspect.analysis.table import Table, objects, with_labels
from fastaspect.models.base.opinions import COMPLAINT

# Up to this many entities are also searched one by one, if they have this many reviews.
_FEW_ENTITIES, _FEWEST_REVIEWS = 12, 50
# Changes are one event if they have this share of their reviews in common.
_SAME_EVENT = 0.5
# An event is told by the most specific of its changes.
_SPECIFIC = {"aspect": 0, "theme": 0, "all": 1, "rating": 2}
_LONGEST_COPY = 240


@dataclass(frozen=True, eq=False)
class Changes:
    """The search of a corpus along an axis. Each group is searched alone if they were `asked` for.

    Otherwise the groups are the entities, which are searched together, and alone if they are few.
    """

    analysed: Analysed
    axis: Axis
    entities: Groups
    asked: Groups | None = None
    _counts: dict[int, Ints] = field(default_factory=dict)

    @classmethod
    def by(cls, analysed: Analysed, names: list[str]) -> "Changes":
        corpus = analysed.corpus
        axis = Axis.named(corpus, names)
        asked = [name for name in names if name != axis.name]
        groups = Groups.of(corpus, asked) if asked else None
        return cls(analysed, axis, Groups.of_entities(corpus), groups)

    @property
    def groups(self) -> Groups:
        return self.entities if self.asked is None else self.asked

    @cached_property
    def _usable(self) -> Mask:
        return ~self.analysed.repeated & (self.axis.of_review >= 0)

    @cached_property
    def _factors(self) -> list[Factor]:
        return factors_of(self.analysed, [self.axis.name, *self.groups.names])

    @cached_property
    def parts(self) -> dict[int, float]:
        """The groups that are searched. Each has one part in so many of the false alarms."""
        own = self.groups.of_review[self._usable & self.analysed.counted]
        sizes = np.bincount(own, minlength=len(self.groups))
        if self.asked is not None:
            return dict.fromkeys(np.flatnonzero(sizes).tolist(), float(np.count_nonzero(sizes)))
        large = np.flatnonzero(sizes >= _FEWEST_REVIEWS).tolist()
        if len(sizes) > 1 and 0 < len(large) <= _FEW_ENTITIES:
            return dict.fromkeys([ALL, *large], 2.0 * len(large)) | {ALL: 2.0}
        return {ALL: 1.0}

    def _is_in(self, group: int) -> Mask:
        return np.asarray((self.groups.of_review == group) | (group == ALL))

    def follower(self, group: int, reviews: Ints | None = None) -> Follower:
        """`reviews` are the group's, if they are at hand."""
        if reviews is None:
            reviews = np.flatnonzero(self._is_in(group))
        reviews = reviews[self._usable[reviews]]
        strata = numbered(self.entities.of_review[reviews])[1]
        return Follower(self.analysed, self.axis, group, reviews, strata, self._factors)

    def plan(self, follower: Follower) -> tuple[list[Topic], dict[str, float]]:
        """What is followed, and the number of searches that each kind counts as one of.

        A topic that is too rare to show a change takes no share of the false alarms.
        """
        topics = [topic for topic in self.analysed.topics if topic.sign == COMPLAINT]
        topics = [t for t in topics if len(follower.places(t.reviews)) >= FEWEST_HITS]
        topics += [self.analysed.complaints, *[RATING] * bool(follower.dispersion)]
        part = self.parts.get(follower.group, 1)
        return topics, {kind: part * tests for kind, tests in tests_of(topics).items()}

    @cached_property
    def found(self) -> list[Finding]:
        found: list[Finding] = []
        for follower in map(self.follower, self.parts):
            if len(follower.reviews):
                found += follower.findings(*self.plan(follower))
        if self.axis.is_time:
            bursts = self.analysed.screening.bursts
            found += [self._of_burst(b) for b in bursts if min(self.axis.of_review[b.reviews]) >= 0]
        return found

    def as_events(self, found: Sequence[Finding]) -> list[list[Finding]]:
        """Each event's findings, with the one that tells it first. The surest events come first."""
        events: list[list[Finding]] = []
        for each in sorted(found, key=_rank):
            if not any(_echoes(each, other) for event in events for other in event):
                same = next((event for event in events if self._coincide(each, event[0])), None)
                if same is None:
                    events.append([each])
                else:
                    same.append(each)
        return [_most_specific_first(own, found) for own in events]

    def _coincide(self, one: Finding, other: Finding) -> bool:
        """Whether the news is of one kind, and of much the same reviews."""
        groups, kinds = {one.group, other.group} - {ALL}, {one.topic.kind, other.topic.kind}
        # Those who write shorter reviews often rate higher.
        is_of_mix = kinds == {"mix", "rating"}
        if len(groups) > 1 or not (is_of_mix or kinds <= _SPECIFIC.keys()):
            return False
        before = self._reviews_before(groups.pop() if groups else ALL)
        spans = np.array([(each.start, each.stop) for each in (one, other)])
        if one.is_bad != other.is_bad and not is_of_mix:
            # A spike in one topic and the fall that ends it in another.
            spike, fall = (one, other) if one.is_bad else (other, one)
            size = before[spike.stop] - before[spike.start]
            is_at_end = abs(before[fall.start] - before[spike.stop]) <= size * _SAME_EVENT / 2
            return bool(not spike.lasting and is_at_end and before[spike.start] <= size)
        # One entity may have all its reviews in a small part of the others' time.
        return _overlap(before[spans]) and (one.group == other.group or _overlap(spans))

    def _reviews_before(self, group: int) -> Ints:
        """How many of a group's reviews come before each step."""
        if group not in self._counts:
            steps = self.axis.of_review[self._usable & self._is_in(group)]
            self._counts[group] = offsets_of(np.bincount(steps, minlength=len(self.axis.labels)))
        return self._counts[group]

    def _of_burst(self, burst: Burst) -> Finding:
        steps, kept = self.axis.of_review[burst.reviews], burst.reviews[:1]
        rows = np.arange(*self.analysed.opinions.before([kept[0], kept[0] + 1]))
        topic = Topic("near-identical reviews", "burst", 0, rows, kept)
        group = int(self.groups.of_review[kept[0]]) if len(self.groups) > 1 else ALL
        complains = np.any(self.analysed.opinions.signs[rows] == COMPLAINT)
        figures = np.nan, np.nan, len(steps), len(steps) * int(complains), burst.p_value
        return Finding(topic, group, int(steps.min()), int(steps.max()) + 1, False, *figures, rows)

    def tested(self, group: int = ALL) -> str:
        """What was followed, and the least change that could have been seen."""
        if group not in self.parts and self.asked is not None:
            group = max(self.parts, key=lambda g: len(self.follower(g).reviews), default=ALL)
        follower = self.follower(group)
        return what_was_tested(follower, *self.plan(follower), is_largest=self.asked is not None)

    def table(self) -> Table:
        analysed, labels, events = self.analysed, self.axis.labels, self.as_events(self.found)
        found = [each for event in events for each in event]
        is_mean = [
            each.topic is RATING or bool(each.shift and each.shift.is_length) for each in found
        ]
        values, usual = [each.value for each in found], [each.usual for each in found]
        quotations = analysed.best_quotations([each.opinions for each in found])
        for row, each in enumerate(found):
            if each.topic.kind == "burst":
                quotations[row] = analysed.texts[each.topic.reviews[0]][:_LONGEST_COPY]
        is_up = [each.rose or each.topic.kind == "burst" for each in found]
        columns = {
            "name": objects([each.topic.name for each in found]),
            "kind": objects([each.topic.kind for each in found]),
            "period": objects([labels[each.start] for each in found]),
            "until": objects([labels[each.stop - 1] for each in found]),
            "shape": objects(["step" if each.lasting else "spike" for each in found]),
            "direction": objects(["up" if up else "down" for up in is_up]),
            "share": np.where(is_mean, np.nan, values),
            "usual_share": np.where(is_mean, np.nan, usual),
            "reviews": np.array([each.reviews for each in found], np.int64),
            "complaints": np.array([each.hits for each in found], np.int64),
            "p_value": np.array([each.p_value for each in found], np.float64),
            "quotation": objects(quotations),
            "event": np.array([i for i, own in enumerate(events, 1) for _ in own], np.int64),
            "mean": np.where(is_mean, values, np.nan),
            "usual_mean": np.where(is_mean, usual, np.nan),
            "note": objects(
                [each.shift and on_shift(each.shift, each.explained) for each in found]
            ),
        }
        of_groups, groups = {}, self.groups
        if self.asked is not None or len(groups) > 1:
            with_all = replace(groups, keys=[*groups.keys, (None,) * len(groups.names)])
            of_groups = with_all.columns(np.array([each.group for each in found], np.int64))
        remarks = on_reading(analysed, bursts=not self.axis.is_time) + [self.tested()] * (not found)
        return Table(with_labels(of_groups, columns), lambda row: found[row].opinions, remarks)


def _most_specific_first(event: list[Finding], found: Sequence[Finding]) -> list[Finding]:
    """An event in which no aspect or theme was found is told by the one that carries it.

    That is not done where the carrier's rise was `found` by itself, as another event.
    """
    ordered = sorted(event, key=lambda each: _SPECIFIC.get(each.topic.kind, 0))
    carrier = ordered[0].carrier
    if carrier is None or any(_is_same_change(carrier, other) for other in found):
        return ordered
    return [carrier, *ordered]


def _is_same_change(one: Finding, other: Finding) -> bool:
    """Whether one topic moves the same way in both, in some of the same reviews."""
    return (
        one.topic[:2] == other.topic[:2]
        and one.topic.kind != "burst"
        and (one.group == other.group or ALL in (one.group, other.group))
        and one.rose == other.rose
        and max(one.start, other.start) < min(one.stop, other.stop)
    )


def _echoes(one: Finding, other: Finding) -> bool:
    """A change in one entity also shows in all reviews, and the reverse."""
    return one.group != other.group and _is_same_change(one, other)


def _overlap(spans: Ints) -> bool:
    """Whether two spans, each a row, have enough of their joint length in common."""
    (first, second), (third, last) = np.sort(spans.T, axis=1)
    return bool(third - second >= _SAME_EVENT * (last - first) > 0)


def _rank(found: Finding) -> tuple[float, float, str]:
    """P-values underflow, so the size of a change breaks their ties."""
    gap = 1 if found.topic.kind == "burst" else abs(found.value - found.usual)
    return float(f"{found.p_value:.6g}"), -round(found.reviews * gap, 6), found.topic.name
