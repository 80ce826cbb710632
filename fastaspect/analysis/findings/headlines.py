"""Which findings lead a report: what to fix, what is loved, and where an entity differs."""

from collections import defaultdict
from functools import cached_property
from typing import NamedTuple

import numpy as np

from fastaspect._utils.arrays import Floats, Ints, Mask
from fastaspect.analysis.findings.breakdown import ALL, SIGNS, Breakdown
from fastaspect.analysis.findings.comparison import comparison_table
from fastaspect.analysis.findings.shares import interval
from fastaspect.analysis.findings.standings import DEVIATIONS, Standings
from fastaspect.analysis.opinions import COMPLAINT, NO_ASPECT, PRAISE

# A finding rests on at least this many reviews that say it clearly.
_FEWEST_SURE = 3
# Up to this share of an aspect's opinions may be praise that was misread as complaints.
_MISREAD = 0.1
# A sure difference is still no news if one share is less than this many times the other.
_LEAST_FACTOR = 1.3
_SAME_CLAUSES, _CLAUSES_COMPARED = 0.6, 500


class Difference(NamedTuple):
    """An entity's share of reviews against the others', or its rating against the average.

    `topic` is what differs, and `shown_by` the topic whose quotations bear it out.
    """

    entity: int
    topic: int
    shown_by: int
    is_better: bool
    is_rating: bool
    own: float
    others: float
    reviews: int
    size: float


class Headlines:
    """Each method gives topics of the breakdown, the most important first."""

    def __init__(self, breakdown: Breakdown) -> None:
        self._breakdown, count = breakdown, breakdown.n_aspects
        self._signs = np.array([topic.sign for topic in breakdown.topics])
        self._is_theme = np.arange(len(self._signs)) >= 2 * count
        complaints, praise = breakdown.counts[:, :count], breakdown.counts[:, count : 2 * count]
        lower, upper = interval(complaints, complaints + praise)
        self._is_clear: Mask = (breakdown.sure >= _FEWEST_SURE) & (breakdown.quotable > 0)
        self._is_clear[:, :count] &= lower > _MISREAD
        self._repeating: dict[tuple[int, int], bool] = {}
        self._is_liked = (upper < 0.5) & (praise >= _LEAST_FACTOR * complaints)

    def to_fix(self, subject: int, n: int) -> list[int]:
        fit = self._is_clear[subject] & (self._signs == COMPLAINT)
        return self._leading(self._breakdown.by_cost(subject), fit, n)

    def loved(self, subject: int, n: int) -> list[int]:
        """By praise less complaints. Praise must outweigh them beyond chance."""
        count, fit = self._breakdown.n_aspects, self._is_clear[subject] & (self._signs == PRAISE)
        net = self._breakdown.counts[subject].copy()
        net[count : 2 * count] -= net[:count]
        order = np.argsort(-net, kind="stable")
        is_liked = np.ones(len(net), np.bool_)
        is_liked[count : 2 * count] = self._is_liked[subject]
        # A narrow lead in praise is no finding, but leaves room for the aspect's themes.
        fit &= is_liked | (net <= 0)
        return self._leading(order[is_liked[order]], fit, n)

    def _leading(self, order: Ints, fit: Mask, n: int) -> list[int]:
        """A theme leads only where its aspect does not, which would list it."""
        aspects = self._breakdown.aspects
        is_listed = np.zeros(self._breakdown.n_aspects + 1, np.bool_)
        is_listed[aspects[fit & ~self._is_theme]] = True
        fit = fit & ~(self._is_theme & is_listed[aspects])
        chosen: list[int] = []
        for topic in order[fit[order]].tolist():
            if len(chosen) < n and not any(self._repeats(topic, other) for other in chosen):
                chosen.append(topic)
        return chosen

    def _repeats(self, topic: int, other: int) -> bool:
        """Whether most of a topic's clauses are also another's, as with "taste" and "food"."""
        if (topic, other) not in self._repeating:
            starts, topics = self._breakdown.analysed.opinions.first, self._breakdown.topics
            own, others = (starts[topics[each].opinions] for each in (topic, other))
            own = own[:: len(own) // _CLAUSES_COMPARED + 1]
            shared = others.take(np.searchsorted(others, own), mode="clip") == own
            self._repeating[topic, other] = bool(shared.mean() > _SAME_CLAUSES)
        return self._repeating[topic, other]

    def themes_under(self, subject: int, topic: int, n: int) -> list[int]:
        breakdown = self._breakdown
        if self._is_theme[topic]:
            return []
        fit = (breakdown.aspects == breakdown.aspects[topic]) & (self._signs == self._signs[topic])
        themes = np.flatnonzero(fit & self._is_theme & (breakdown.sure[subject] > 1))
        order = np.argsort(-breakdown.counts[subject, themes], kind="stable")
        return list(themes[order][:n].tolist())

    def are_level(self, subject: int, topics: list[int]) -> bool:
        """Whether chance could have put the first of these topics ahead of the second."""
        if len(topics) < 2:
            return False
        counts, costs = (
            self._breakdown.counts[subject, topics[:2]],
            self._breakdown.costs[topics[:2]],
        )
        costs = costs if costs[0] > 0 else np.ones(2)
        lead = counts[0] * costs[0] - counts[1] * costs[1]
        return bool(lead < DEVIATIONS * np.sqrt(counts @ costs**2))

    def differences(self, standings: Standings) -> dict[int, list[Difference]]:
        """Each entity's, the largest first, with one for each aspect."""
        found: dict[int, dict[object, Difference]] = defaultdict(dict)
        in_shares = sorted(self._in_shares, key=lambda each: -each.size)
        for each in in_shares + rating_differences(self._breakdown.ratings.ratings, standings):
            aspect = int(self._breakdown.aspects[each.topic])
            if not standings.thin[each.entity] and self._is_borne_out(each):
                key = (each.topic,) if aspect == NO_ASPECT else aspect
                found[each.entity].setdefault(key, each)
        return {entity: list(own.values()) for entity, own in found.items()}

    def _is_borne_out(self, found: Difference) -> bool:
        breakdown, entity = self._breakdown, found.entity
        if found.is_rating:
            # Ratings lean on the stars, so the texts must point the same way.
            lead = breakdown.shares(entity) - breakdown.shares(ALL)
            aspect = found.topic % breakdown.n_aspects
            if (lead[breakdown.n_aspects + aspect] > lead[aspect]) != found.is_better:
                return False
        return bool(self._is_clear[entity, found.shown_by])

    def complaint_levels(self, standings: Standings) -> Ints:
        """(entities, aspects): above 0 with fewer complaints than the others, and 2 for half."""
        levels = np.zeros(standings.levels.shape, np.int64)
        for each in self._in_shares:
            if each.topic < self._breakdown.n_aspects and not standings.thin[each.entity]:
                is_far = max(each.own, each.others) >= 2 * min(each.own, each.others)
                levels[each.entity, each.topic] = (1 + is_far) * (1 if each.is_better else -1)
        return levels

    @cached_property
    def _in_shares(self) -> list[Difference]:
        breakdown, count = self._breakdown, self._breakdown.n_aspects
        if np.count_nonzero(breakdown.reviews[:-1]) < 2:
            return []
        table = comparison_table(breakdown.analysed, ["entity"]).to_dict()
        topics, entities = breakdown.topic_numbers(), breakdown.entity_numbers()
        found = []
        for row in np.flatnonzero(table["differs"]).tolist():
            each = {name: column[row] for name, column in table.items()}
            sign, own, others = SIGNS[each["sentiment"]], each["share"], each["others_share"]
            topic = topics.get((each["name"], each["kind"], sign))
            if topic is None or max(own, others) < _LEAST_FACTOR * min(own, others):
                continue
            # A theme that an entity lacks has nothing to quote.
            if own > others or topic < count:
                shown_by = topic if own > others else count + topic
                nearer = each["lower"] if own > others else each["upper"]
                # Cohen's h, to the near end of the interval, so that thin figures do not lead.
                size = abs(np.arcsin(np.sqrt(nearer)) - np.arcsin(np.sqrt(others))) * 2
                is_better = bool((own > others) == (sign == PRAISE))
                entity = entities[each["entity"]]
                # Praise that fits no aspect is often only of a name or a place.
                size /= 1 + 2 * (sign == PRAISE and breakdown.aspects[topic] == NO_ASPECT)
                figures = own, others, int(each["reviews"]), size
                found.append(Difference(entity, topic, shown_by, is_better, False, *figures))
        return found


def rating_differences(ratings: Floats, standings: Standings) -> list[Difference]:
    """The ratings that are clearly off the average, the furthest first."""
    found = []
    for entity, aspect in np.argwhere(standings.clear).tolist():
        gap = float(standings.gaps[entity, aspect])
        topic = aspect + (gap > 0) * ratings.shape[1]
        figures = ratings[entity, aspect], standings.averages[aspect], 0, abs(gap)
        found.append(Difference(entity, topic, topic, gap > 0, True, *figures))
    return sorted(found, key=lambda each: -each.size)


def most_striking(differences: dict[int, list[Difference]], n: int) -> list[Difference]:
    """Up to `n` for the worse, then `n` for the better, each of another entity."""
    chosen: list[Difference] = []
    for is_better in (False, True):
        sides = ([d for d in own if d.is_better == is_better] for own in differences.values())
        firsts = sorted((side[0] for side in sides if side), key=lambda d: (d.is_rating, -d.size))
        # A topic comes again only once the others have had their turn.
        turns = [
            sum(d.topic == each.topic for d in firsts[:i]) for i, each in enumerate(firsts[:50])
        ]
        chosen += [firsts[i] for i in np.argsort(turns, kind="stable")[:n]]
    return chosen
