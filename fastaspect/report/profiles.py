"""The findings, bars and trends of one entity, or of all reviews, as the page reads them."""

from collections import defaultdict
from typing import Any

import numpy as np

from fastaspect._utils.arrays import Ints
from fastaspect.analysis.findings.events import Event, History
from fastaspect.analysis.findings.groups import ALL
from fastaspect.analysis.findings.headlines import Difference, Headlines, most_striking
from fastaspect.analysis.findings.remarks import on_remainder
from fastaspect.models.base.opinions import COMPLAINT
from fastaspect.report.payload import decimals, rounded
from fastaspect.report.quotations import COMPLAINT_BAR, FEATURED, PRAISE_BAR, THEME, Choice
from fastaspect.report.trends import Charts
from fastaspect.report.wording import Statement, Wording, further_topic
from fastaspect.topics.themes import REQUEST

# Findings under one heading, and themes named under one finding.
_FINDINGS, _THEMES = 3, 3
_MOST_EVENTS, _MOST_CHARTS = 6, 9
# Quotations for one choice in the overview, and those that the entities share for each of theirs.
_QUOTATIONS, _ENTITY_QUOTATIONS = 20, 60
# The themes that all entities list together.
_ENTITY_THEMES = 12_000


def _mark(event: Event) -> tuple[bool | None, list[int] | None]:
    """Whether it is bad news, if it is either, and its span. A lasting change has no width."""
    span = [event.first, event.last + 1]
    if event.initial or event.ongoing:
        span = [span[event.initial]] * 2
    is_bad = None if event.found.shift else event.found.is_bad and not event.initial
    return is_bad, None if event.versions else span


class Profiles:
    """Builds profiles, and collects the `choices` in them, whose quotations are filled in later.

    A finding is [figure, sentence, subject, topic, themes, reviews, quotations].
    """

    def __init__(self, wording: Wording, headlines: Headlines, charts: Charts | None) -> None:
        breakdown = self._breakdown = wording.breakdown
        self._wording, self._charts, self._headlines = wording, charts, headlines
        self._n_entities = len(breakdown.entities)
        self._differences = headlines.differences()
        self._history, self._numbers = History(breakdown, wording.times), breakdown.topic_numbers()
        self._explanations: dict[int, list[str]] = defaultdict(list)
        for each in headlines.comparison.explanations if headlines.comparison else []:
            self._explanations[each.group].append(wording.explanation(each))
        self._of_topics: dict[int, dict[int, Choice]] = defaultdict(dict)
        self.choices: list[Choice] = []

    def of(self, subject: int) -> dict[str, Any]:
        """The overview comes first, as its findings add to what the entities show."""
        headlines, wording, breakdown = self._headlines, self._wording, self._breakdown
        n = _FINDINGS - (subject != ALL and self._n_entities > 1500)
        to_fix, loved = headlines.to_fix(subject, n), headlines.loved(subject, n)
        requests, asked = headlines.largest(subject, REQUEST, n), headlines.asked(subject, n)
        steps = self._charts.steps(subject) if self._charts else None
        most = _MOST_EVENTS if subject == ALL or self._n_entities < 100 else _FINDINGS
        events, tested = self._history.of(subject, steps, most)
        stated = [self._change(event, subject) for event in events]
        findings = {
            "fix": [self._finding(wording.to_fix(subject, t), subject, t) for t in to_fix],
            **{
                name: [self._finding(wording.shared(subject, t), subject, t) for t in topics]
                for name, topics in (("request", requests), ("love", loved), ("ask", asked))
            },
            "change": stated[:n],
        }
        if subject == ALL:
            differences = most_striking(self._differences, n)
        else:
            differences = self._differences.get(subject, [])
        for name, is_better in ("worse", False), ("better", True):
            side = [each for each in differences if each.is_better == is_better][:n]
            findings[name] = [self._difference(each, subject) for each in side]
        profile: dict[str, Any] = {
            "findings": {name: found for name, found in findings.items() if found},
            "said": self._said(subject),
        }
        if headlines.are_level(subject, to_fix):
            profile["level"] = True
        remarks = {
            "tested": tested,
            "mix": self._explanations.get(subject, []),
            "remainder": on_remainder(*breakdown.remainder[subject].tolist()),
        }
        profile |= {name: " ".join(own) for name, own in remarks.items() if own}
        if self._charts and steps:
            dated = [e for e in events if not e.versions and e.found.topic.sign == COMPLAINT]
            order = breakdown.by_cost(subject)
            aspects = order[(order < breakdown.n_aspects) & (breakdown.counts[subject, order] > 0)]
            topics = list(dict.fromkeys([*map(self._topic_of, dated), *aspects.tolist()]))
            profile["trend"] = self._charts.of(subject, steps, topics[: _MOST_CHARTS - 1])
        if events:
            profile["changes"] = [
                [self._topic_of(event), *_mark(event), own]
                for event, own in zip(events, stated, strict=True)
            ]
        return profile

    def _topic_of(self, event: Event) -> int:
        name, kind, sign, *_ = event.found.topic
        number = self._numbers.get((name, kind, sign))
        return further_topic(self._breakdown, kind) if number is None else number

    def _choice(self, subject: int, topic: int, opinions: Ints, rank: float) -> Choice:
        is_aspect = topic < 2 * self._breakdown.n_aspects
        most = min(max(_ENTITY_QUOTATIONS // self._n_entities, 4), _QUOTATIONS)
        most = most // 2 if rank == THEME else most
        is_all = subject == ALL
        most = _QUOTATIONS if is_all else most
        self.choices.append(Choice(opinions, is_aspect, most, rank - is_all, is_all))
        return self.choices[-1]

    def _on_topic(self, subject: int, topic: int, rank: float) -> Choice:
        own = self._of_topics[subject]
        if topic not in own:
            own[topic] = self._choice(
                subject, topic, self._breakdown.opinions[topic].part(subject), rank
            )
        own[topic].rank = min(own[topic].rank, rank - (subject == ALL))
        return own[topic]

    def _finding(self, statement: Statement, subject: int, topic: int) -> list[Any]:
        themes = self._headlines.themes_under(subject, topic, _THEMES)
        for theme in themes:
            self._on_topic(subject, theme, THEME)
        count = int(self._breakdown.counts[subject, topic])
        quotations = self._on_topic(subject, topic, FEATURED).quotations
        return [*statement, subject, topic, themes, count, quotations]

    def _difference(self, found: Difference, subject: int) -> list[Any]:
        statement = self._wording.difference(found, named=subject == ALL)
        choice = self._on_topic(found.entity, found.shown_by, FEATURED)
        if subject == ALL:
            choice.most, choice.rank, choice.in_overview = _QUOTATIONS, FEATURED - 1, True
        return self._finding(statement, found.entity, found.shown_by)

    def _change(self, event: Event, subject: int) -> list[Any]:
        statement = self._wording.change(event, named=subject == ALL)
        found, topic = event.found, self._topic_of(event)
        count = found.reviews if found.topic.kind == "burst" else len(event.shown_in)
        choice = self._choice(subject, topic, found.opinions, FEATURED)
        return [*statement, found.group, topic, [], count, choice.quotations]

    def _said(self, subject: int) -> list[list[Any]]:
        """[topic, reviews, quotations, stars lost], the costliest first."""
        breakdown = self._breakdown
        counts, n_bars = breakdown.counts[subject], 2 * breakdown.n_aspects
        for topic in np.flatnonzero(counts[:n_bars]).tolist():
            self._on_topic(
                subject, topic, COMPLAINT_BAR if topic < breakdown.n_aspects else PRAISE_BAR
            )
        themes = n_bars + np.flatnonzero(breakdown.sure[subject, n_bars:] > 1)
        most = None if subject == ALL else _ENTITY_THEMES // self._n_entities
        for topic in themes[np.argsort(-counts[themes], kind="stable")][:most].tolist():
            self._on_topic(subject, topic, THEME)
        own, order = self._of_topics[subject], breakdown.by_cost(subject).tolist()
        places = decimals(breakdown.analysed.corpus.scale) + 1
        lost = rounded(breakdown.stars_lost(subject)[: breakdown.n_aspects], places)
        return [
            [topic, int(counts[topic]), own[topic].quotations, *lost[topic : topic + 1]]
            for topic in order
            if topic in own and counts[topic]
        ]
