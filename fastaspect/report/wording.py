"""Findings as plain sentences."""

from dataclasses import dataclass
from datetime import date, timedelta
from typing import NamedTuple

from fastaspect.analysis.findings.breakdown import ALL, Breakdown
from fastaspect.analysis.findings.events import Event
from fastaspect.analysis.findings.headlines import Difference
from fastaspect.analysis.findings.trend import Times
from fastaspect.analysis.opinions import COMPLAINT
from fastaspect.corpus.scale import Scale
from fastaspect.report.payload import decimals, name_of

# The locale's names would mix languages in one sentence.
_MONTHS = "Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"
_DAY_ZERO = date(1970, 1, 1)


class Statement(NamedTuple):
    """A finding's main figure, and its sentence."""

    figure: str
    sentence: str


def aspect_name(aspect: str) -> str:
    return name_of(aspect).replace("_", " ")


def percent(share: float) -> str:
    places = 1 if 0 < share < 0.0995 or 0.995 <= share < 1 else 0
    return "<0.1%" if 0 < share < 0.0005 else f"{share:.{places}%}"


def _reviews(count: int) -> str:
    return f"{count:,} review{'s' * int(count != 1)}"


def _isolated(name: str) -> str:
    """A name in a right-to-left script must not reorder the sentence around it."""
    return name if name.isascii() else f"\u2068{name}\u2069"


def span_name(times: Times, first: int, last: int, period: str | None = "day") -> str:
    """Such as "3 May 2024", "3–9 May 2024" or "Q4 2023 – Q1 2024"."""
    if times.names is not None:
        return " to ".join(dict.fromkeys(name_of(times.names[end]) for end in (first, last)))
    days = (_DAY_ZERO + timedelta(min(end, (date.max - _DAY_ZERO).days)) for end in (first, last))
    one, other = (_date_parts(day, period) for day in days)
    if one == other:
        return " ".join(one)
    while one[-1] == other[len(one) - 1]:
        one.pop()
    return " ".join(one) + ("–" if len(one) == 1 else " – ") + " ".join(other)


def _date_parts(day: date, period: str | None) -> list[str]:
    month, year = _MONTHS[day.month - 1], str(day.year)
    parts = {"year": [year], "quarter": [f"Q{(day.month + 2) // 3}", year], "month": [month, year]}
    return parts.get(str(period), [str(day.day), month, year])


def rating_sentence(aspect: str, found: Difference, scale: Scale) -> Statement:
    own, average = (f"{value:.{decimals(scale)}f}" for value in (found.own, found.others))
    side = "above" if found.is_better else "below"
    rated = f"The rating for {_isolated(aspect_name(aspect))} is {own}"
    return Statement(f"{own} vs {average}", f"{rated}, {side} the average of {average}.")


@dataclass(frozen=True)
class Wording:
    """`names` are the entities'."""

    breakdown: Breakdown
    names: list[str]
    times: Times | None

    def _topic(self, number: int) -> str:
        topic = self.breakdown.topics[number]
        if topic.kind == "aspect":
            return _isolated(aspect_name(topic.name))
        return f"“{_isolated(name_of(topic.name))}”"

    def _says(self, number: int) -> str:
        topic = self.breakdown.topics[number]
        # A theme may be any part of speech, and nobody complains about "won't open".
        verbs = (
            ("complain about", "praise")
            if topic.kind == "aspect"
            else ("share the complaint", "share the praise")
        )
        return f"{verbs[topic.sign != COMPLAINT]} {self._topic(number)}"

    def _counted(self, subject: int, topic: int) -> tuple[str, str]:
        count = self.breakdown.counts[subject, topic]
        share = percent(count / self.breakdown.reviews[subject])
        return share, f"{_reviews(count)} ({share}) {self._says(topic)}"

    def to_fix(self, subject: int, topic: int) -> Statement:
        share, said = self._counted(subject, topic)
        scale, lost = (
            self.breakdown.analysed.corpus.scale,
            self.breakdown.stars_lost(subject)[topic],
        )
        places, unit = decimals(scale) + 1, "stars" if scale.high == 5 else "points"
        if not round(lost, places) > 0:
            return Statement(share, f"{said}.")
        cost = f"{lost:.{places}f} {unit}"
        return Statement(f"−{cost}", f"{said}, which takes about {cost} off the average.")

    def loved(self, subject: int, topic: int) -> Statement:
        share, said = self._counted(subject, topic)
        if self.breakdown.topics[topic].kind == "aspect":
            count = self.breakdown.counts[subject, topic - self.breakdown.n_aspects]
            against = {0: "none complains", 1: "one complains"}.get(count, f"{count:,} complain")
            said += f", and {against} about it"
        return Statement(share, f"{said}.")

    def difference(self, found: Difference, *, named: bool) -> Statement:
        at = f"{_isolated(self.names[found.entity])}: " * named
        if found.is_rating:
            aspect = self.breakdown.topics[found.topic].name
            scale = self.breakdown.analysed.model.aspect_scale_
            figure, sentence = rating_sentence(aspect, found, scale)
            return Statement(figure, at + (f"t{sentence[1:]}" if named else sentence))
        own, others = percent(found.own), percent(found.others)
        dates = " over the same dates" * (self.breakdown.analysed.corpus.dates is not None)
        said = f"{own} of {_reviews(found.reviews)} {self._says(found.topic)}"
        return Statement(f"{own} vs {others}", f"{at}{said}, against {others} elsewhere{dates}.")

    def change(self, event: Event, *, named: bool) -> Statement:
        share, usual = percent(event.share), percent(event.usual_share)
        at = (
            f" for {_isolated(self.names[event.subject])}" if named and event.subject != ALL else ""
        )
        link = "about" if self.breakdown.topics[event.topic].kind == "aspect" else "such as"
        about = f"Complaints {link} {self._topic(event.topic)}{at}"
        if event.initial and self.times:
            until = span_name(self.times, event.last, event.last)
            sentence = f"{about} were in {share} of {_reviews(event.reviews)} up to {until}"
            return Statement(f"{share} → {usual}", f"{sentence}, and then fell to {usual}.")
        what = f"{about} {'rose' if event.rose else 'fell'} to {share}"
        before = f"from {usual} before" if event.is_step else f"against a usual {usual}"
        sentence = f"{what} of {_reviews(event.reviews)} {self._when(event)}, {before}."
        return Statement(f"{usual} → {share}", sentence)

    def _when(self, event: Event) -> str:
        if event.versions:
            first, last = (_isolated(name_of(version)) for version in event.versions)
            return f"in version {first}" if first == last else f"in versions {first} to {last}"
        assert self.times is not None
        if event.ongoing:
            return f"since {span_name(self.times, event.first, event.first)}"
        is_day = event.first == event.last and self.times.names is None
        word = "on" if is_day else "in" if self.times.names else "during"
        return f"{word} {span_name(self.times, event.first, event.last)}"
