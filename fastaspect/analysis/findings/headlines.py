"""Which findings lead a report: what to fix, what is loved, and where an entity differs."""

from collections import defaultdict
from functools import cached_property
from typing import NamedTuple

import numpy as np

from fastaspect._utils.arrays import Floats, Ints, Mask
from fastaspect.analysis.findings.breakdown import Breakdown
from fastaspect.analysis.findings.comparison import Comparison
from fastaspect.analysis.findings.groups import ALL
from fastaspect.analysis.findings.rivals import complaints_against
from fastaspect.analysis.findings.shares import DEVIATIONS, LEAST_FACTOR, interval, is_among
from fastaspect.analysis.findings.standings import Standings
from fastaspect.models.base.opinions import COMPLAINT, NEUTRAL, NO_ASPECT, PRAISE
from fastaspect.text import normalise_head, tokenize

# A finding rests on at least this many reviews that say it clearly, or so many that say it.
_FEWEST_SURE, _FEWEST_UNSURE = 3, 10
# Up to this share of an aspect's opinions may be praise that was misread as complaints.
_MISREAD = 0.1
_SAME_CLAUSES = 0.6
# A theme leads in place of its aspect if it has this share of the reviews that complain of that.
_LEADING_THEME = 0.3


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


def _only_judging_their_aspects(breakdown: Breakdown) -> list[int]:
    """The themes that say no more than their aspect does, such as "bad room", and so never lead."""
    analysed, topics, rests = breakdown.analysed, breakdown.topics, {}
    for number, (topic, aspect) in enumerate(zip(topics, breakdown.aspects.tolist(), strict=True)):
        if topic.kind == "theme" and aspect != NO_ASPECT and topic.sign in (COMPLAINT, PRAISE):
            own = {normalise_head(word, "en") for word in topics[aspect].name.lower().split()}
            words = topic.name.lower().split()
            if len(rest := [w for w in words if normalise_head(w, "en") not in own]) < len(words):
                rests[number] = " ".join(rest)
    if not rests:
        return []
    read = analysed.encoder.clauses(tokenize(list(rests.values()), analysed.themes.language))
    return [list(rests)[row] for row in read.reviews[read.vague].tolist()]


class Headlines:
    """Each method gives topics of the breakdown, the most important first."""

    def __init__(self, breakdown: Breakdown, standings: Standings) -> None:
        self._standings = standings
        self._breakdown, count = breakdown, breakdown.n_aspects
        self._signs = np.array([topic.sign for topic in breakdown.topics])
        self._is_theme = np.arange(len(self._signs)) >= 2 * count
        complaints, praise = breakdown.counts[:, :count], breakdown.counts[:, count : 2 * count]
        lower, upper = interval(complaints, complaints + praise)
        self._is_clear: Mask = breakdown.sure >= _FEWEST_SURE
        self._is_clear |= breakdown.counts >= _FEWEST_UNSURE
        self._is_clear[:, :count] &= lower > _MISREAD
        self._is_clear[:, _only_judging_their_aspects(breakdown)] = False
        self._repeating: dict[tuple[int, int], bool] = {}
        self._is_liked = (upper < 0.5) & (praise >= LEAST_FACTOR * complaints)

    def to_fix(self, subject: int, n: int) -> list[int]:
        """An aspect gives way to its largest theme, if that says what much of the trouble is."""
        fit, counts = self._is_clear[subject] & (self._signs == COMPLAINT), self._breakdown.counts
        order, chosen = self._breakdown.by_cost(subject), []
        for topic in self._leading(order, fit, n):
            themes = [] if self._is_theme[topic] else self.themes_under(subject, topic, 1)
            is_large = counts[subject, themes] >= _LEADING_THEME * counts[subject, topic]
            chosen.append(themes[0] if np.any(is_large & fit[themes]) else topic)
        return list(order[np.isin(order, chosen)].tolist())

    def largest(self, subject: int, kind: int, n: int) -> list[int]:
        """The themes of one kind, such as requests."""
        themes = np.flatnonzero(self._is_clear[subject] & self._is_theme & (self._signs == kind))
        order = np.argsort(-self._breakdown.counts[subject, themes], kind="stable")
        return list(themes[order][:n].tolist())

    def asked(self, subject: int, n: int) -> list[int]:
        """Neutral themes lead only where they rival the complaints, as in support tickets."""
        counts = self._breakdown.counts[subject]
        least = counts[self.largest(subject, COMPLAINT, n)][-1:].sum()
        return [theme for theme in self.largest(subject, NEUTRAL, n) if counts[theme] >= least]

    def loved(self, subject: int, n: int) -> list[int]:
        """By praise less complaints. Praise must outweigh them beyond chance."""
        count, fit = self._breakdown.n_aspects, self._is_clear[subject] & (self._signs == PRAISE)
        net = self._breakdown.counts[subject].copy()
        net[count : 2 * count] -= net[:count]
        order = np.argsort(-net, kind="stable")
        is_liked = np.ones(len(net), np.bool_)
        is_liked[count : 2 * count] = self._is_liked[subject]
        return self._leading(order, fit & is_liked & ~self._is_outweighed[subject], n)

    @cached_property
    def _is_outweighed(self) -> Mask:
        """For each subject, the themes of praise that have more complaints on the same thing."""
        against = complaints_against(self._breakdown)
        return np.asarray((against > 0) & (against >= self._breakdown.counts))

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
            self._repeating[topic, other] = bool(is_among(own, others).mean() > _SAME_CLAUSES)
        return self._repeating[topic, other]

    def themes_under(self, subject: int, topic: int, n: int) -> list[int]:
        """An aspect's largest themes, or for a theme the others of its aspect."""
        breakdown = self._breakdown
        if breakdown.aspects[topic] == NO_ASPECT:
            return []
        fit = (breakdown.aspects == breakdown.aspects[topic]) & (self._signs == self._signs[topic])
        fit[topic] = False
        themes = np.flatnonzero(fit & self._is_theme & (breakdown.sure[subject] > 1))
        order = np.argsort(-breakdown.counts[subject, themes], kind="stable")
        return list(themes[order][:n].tolist())

    def are_level(self, subject: int, topics: list[int]) -> bool:
        """Whether chance could have put the first of these topics ahead of the second."""
        if len(topics) < 2:
            return False
        lost, lower, upper = (part[subject, topics[:2]] for part in self._breakdown.lost)
        if lost[0] > 0:
            return bool(lost[0] - lost[1] < np.hypot(lost[0] - lower[0], upper[1] - lost[1]))
        first, second = self._breakdown.counts[subject, topics[:2]]
        return bool(first - second < DEVIATIONS * np.sqrt(first + second))

    @cached_property
    def _differences(self) -> list[Difference]:
        """All that the page marks or states: both its signs and its sentences come from these.

        Where two on one aspect point different ways, the test of its complaints decides, or
        failing that its rating, and the other is left out.
        """
        breakdown, count = self._breakdown, self._breakdown.n_aspects
        if len(breakdown.entities) < 2:
            return []
        in_ratings = rating_differences(breakdown.ratings.ratings, self._standings)
        in_complaints = [each for each in self._in_shares if each.topic < count]
        others = in_ratings + [each for each in self._in_shares if each.topic >= count]
        found, sides = [], dict[tuple[int, int], bool]()
        for each in [*in_complaints, *filter(self._is_borne_out, others)]:
            aspect = int(breakdown.aspects[each.topic])
            side = sides.setdefault((each.entity, aspect), each.is_better)
            if not self._standings.thin[each.entity] and (
                aspect == NO_ASPECT or side == each.is_better
            ):
                found.append(each)
        return found

    def differences(self) -> dict[int, list[Difference]]:
        """Each entity's, the largest first, with one for each aspect."""
        found: dict[int, dict[object, Difference]] = defaultdict(dict)
        for each in sorted(self._differences, key=_largest_first):
            aspect = int(self._breakdown.aspects[each.topic])
            found[each.entity].setdefault((each.topic,) if aspect == NO_ASPECT else aspect, each)
        return {entity: list(own.values()) for entity, own in found.items()}

    def _is_borne_out(self, found: Difference) -> bool:
        breakdown, entity = self._breakdown, found.entity
        if found.is_rating:
            # Ratings lean on the stars, so the texts must point the same way.
            lead = breakdown.shares(entity) - breakdown.shares(ALL)
            aspect = found.topic % breakdown.n_aspects
            if (lead[breakdown.n_aspects + aspect] > lead[aspect]) != found.is_better:
                return False
        cell = entity, found.shown_by
        return bool(self._is_clear[cell] and not self._is_outweighed[cell])

    def levels(self) -> tuple[Ints, Ints]:
        """The signs of the complaints and of the ratings, each as (entities, aspects).

        They are above 0 for the better. For complaints, 2 is half those of the others.
        """
        of_complaints, of_ratings = np.zeros((2, *self._standings.levels.shape), np.int64)
        for each in self._differences:
            cell = each.entity, each.topic % self._breakdown.n_aspects
            if each.is_rating:
                of_ratings[cell] = self._standings.levels[cell]
            elif each.topic < self._breakdown.n_aspects:
                is_far = max(each.own, each.others) >= 2 * min(each.own, each.others)
                of_complaints[cell] = (1 + is_far) * (1 if each.is_better else -1)
        return of_complaints, of_ratings

    @cached_property
    def comparison(self) -> Comparison | None:
        if np.count_nonzero(self._breakdown.reviews[:-1]) < 2:
            return None
        return Comparison.by(self._breakdown.analysed, ["entity"])

    @cached_property
    def _in_shares(self) -> list[Difference]:
        breakdown, count, comparison = self._breakdown, self._breakdown.n_aspects, self.comparison
        if comparison is None:
            return []
        numbers, contrast = breakdown.topic_numbers(), comparison.found
        lower, upper = interval(contrast.hits, contrast.reviews)
        found = []
        for entity, column in np.argwhere(comparison.differs).tolist():
            cell, (name, kind, sign, *_) = (entity, column), breakdown.analysed.topics[column]
            own, others = float(contrast.share[cell]), float(contrast.others_share[cell])
            topic = numbers[name, kind, sign]
            # A theme that an entity lacks has nothing to quote.
            if topic < count or own >= LEAST_FACTOR * others:
                shown_by = topic if own > others else count + topic
                nearer = lower[cell] if own > others else upper[cell]
                # Cohen's h, to the near end of the interval, so that thin figures do not lead.
                size = abs(np.arcsin(np.sqrt(nearer)) - np.arcsin(np.sqrt(others))) * 2
                is_better = (own > others) == (sign == PRAISE)
                # Praise that fits no aspect is often only of a name or a place.
                size /= 1 + 2 * (sign == PRAISE and breakdown.aspects[topic] == NO_ASPECT)
                figures = own, others, int(contrast.reviews[cell]), size
                found.append(Difference(entity, topic, shown_by, is_better, False, *figures))
        return sorted(found, key=_largest_first)


def _largest_first(found: Difference) -> tuple[bool, float, int]:
    return found.is_rating, -round(found.size, 9), found.topic


def rating_differences(ratings: Floats, standings: Standings) -> list[Difference]:
    """The ratings that are clearly off the average, the furthest first."""
    found = []
    for entity, aspect in np.argwhere(standings.levels).tolist():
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
        firsts = sorted((side[0] for side in sides if side), key=_largest_first)
        # A topic comes again only once the others have had their turn.
        turns = [
            sum(d.topic == each.topic for d in firsts[:i]) for i, each in enumerate(firsts[:50])
        ]
        chosen += [firsts[i] for i in np.argsort(turns, kind="stable")[:n]]
    return chosen
