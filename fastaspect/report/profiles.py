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
from fastaspect.report.payload import decimals, name_of, rounded
from fastaspect.report.quotations import Choice
from fastaspect.report.trends import Charts
from fastaspect.report.wording import Statement, Wording, further_topic, span_name
from fastaspect.topics.themes import REQUEST

# Findings under one heading, and themes named under one finding.
_FINDINGS, _THEMES = 3, 3
_MOST_EVENTS, _MOST_CHARTS = 6, 9
# The themes that all entities list together.
_ENTITY_THEMES = 60_000


def _is_bad(event: Event) -> bool | None:
    """Whether it is bad news, if it is either."""
    return None if event.found.shift else event.found.is_bad and not event.initial


class Profiles:
    """Builds profiles, and collects the `choices` in them, whose quotations are filled in later.

    A finding is [figure, sentence, subject, topic, themes, scope, quotations]. The scope says which
    reviews its figure counts, as assets/types.d.ts describes.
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
        self.choices: list[Choice] = []

    def of(self, subject: int) -> dict[str, Any]:
        headlines, wording, breakdown = self._headlines, self._wording, self._breakdown
        n = _FINDINGS - (subject != ALL and self._n_entities > 1500)
        to_fix, loved = headlines.to_fix(subject, n), headlines.loved(subject, n)
        requests, asked = headlines.largest(subject, REQUEST, n), headlines.asked(subject, n)
        steps = self._charts.steps(subject) if self._charts else None
        most = _MOST_EVENTS if subject == ALL or self._n_entities < 100 else _FINDINGS
        events, tested = self._history.of(subject, steps, most)
        stated = [self._change(event, i, subject) for i, event in enumerate(events)]
        leading = {"fix": to_fix, "request": requests, "love": loved, "ask": asked}
        findings = {
            name: [
                self._finding(say(subject, topic), subject, topic, {"topic": topic}, rank, subject)
                for rank, topic in enumerate(topics)
            ]
            for name, topics in leading.items()
            for say in [wording.to_fix if name == "fix" else wording.shared]
        }
        findings["change"] = stated[:n]
        if subject == ALL:
            differences = most_striking(self._differences, n)
        else:
            differences = self._differences.get(subject, [])
        for name, is_better in ("worse", False), ("better", True):
            side = [each for each in differences if each.is_better == is_better][:n]
            findings[name] = [self._difference(each, i, subject) for i, each in enumerate(side)]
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
                [self._topic_of(event), _is_bad(event), self._mark(event), own]
                for event, own in zip(events, stated, strict=True)
            ]
        return profile

    def _topic_of(self, event: Event) -> int:
        name, kind, sign, *_ = event.found.topic
        number = self._numbers.get((name, kind, sign))
        return further_topic(self._breakdown, kind) if number is None else number

    def _mark(self, event: Event) -> list[Any] | None:
        """Where a chart shows it, and its label there. A lasting change has no width."""
        times, versioned = self._wording.times, event.by_version or event
        if not times:
            return None
        span = [event.first, event.last + 1]
        if event.versions:
            # A version has the dates of all but the earliest and the latest of its reviews.
            own = times.of_review[event.shown_in[times.known[event.shown_in]]]
            if not len(own):
                return None
            span = np.percentile(own, [5, 95], method="nearest").tolist()
        elif event.initial or event.ongoing:
            span = [span[event.initial]] * 2
        last = max(span[0], span[1] - 1) - (event.initial and times.names is not None)
        parts = [span_name(times, min(span[0], last), last)] * (not event.versions)
        if versioned.versions:
            parts.append("version " + " to ".join(map(name_of, dict.fromkeys(versioned.versions))))
        return [*span, ", ".join(parts)]

    def _quotations(self, topic: int, opinions: Ints, rank: int, shown_for: int) -> list[int]:
        is_aspect = topic < 2 * self._breakdown.n_aspects
        self.choices.append(Choice(opinions, is_aspect, rank, shown_for == ALL))
        return self.choices[-1].quotations

    def _finding(
        self,
        statement: Statement,
        subject: int,
        topic: int,
        scope: dict[str, Any],
        rank: int,
        shown_for: int,
    ) -> list[Any]:
        themes = self._headlines.themes_under(subject, topic, _THEMES)
        opinions = self._breakdown.opinions[topic].part(subject)
        quotations = self._quotations(topic, opinions, rank, shown_for)
        return [*statement, subject, topic, themes, scope, quotations]

    def _difference(self, found: Difference, rank: int, subject: int) -> list[Any]:
        statement = self._wording.difference(found, named=subject == ALL)
        topic = found.shown_by if found.is_rating else found.topic
        scope = {"topic": topic, "compared": not found.is_rating}
        return self._finding(statement, found.entity, found.shown_by, scope, rank, subject)

    def _change(self, event: Event, rank: int, subject: int) -> list[Any]:
        statement = self._wording.change(event, named=subject == ALL)
        found, topic = event.found, self._topic_of(event)
        scope: dict[str, Any] = {"topic": topic, "span": [event.first, event.last + 1]}
        if event.versions:
            versions = self._history.versions(found)
            scope = {"topic": topic, "versions": list(map(name_of, versions))}
        quotations = self._quotations(topic, found.opinions, rank, subject)
        return [*statement, found.group, topic, [], scope, quotations]

    def _said(self, subject: int) -> list[list[Any]]:
        """[topic, reviews, stars lost], the costliest first."""
        breakdown = self._breakdown
        counts, n_bars = breakdown.counts[subject], 2 * breakdown.n_aspects
        themes = n_bars + np.flatnonzero(counts[n_bars:] > (subject != ALL))
        most = None if subject == ALL else _ENTITY_THEMES // self._n_entities
        listed = {
            *range(n_bars),
            *themes[np.argsort(-counts[themes], kind="stable")][:most].tolist(),
        }
        places = decimals(breakdown.analysed.corpus.scale) + 1
        lost = rounded(breakdown.stars_lost(subject)[: breakdown.n_aspects], places)
        return [
            [topic, int(counts[topic]), *lost[topic : topic + 1]]
            for topic in breakdown.by_cost(subject).tolist()
            if topic in listed and counts[topic]
        ]
