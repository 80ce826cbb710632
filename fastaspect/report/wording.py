"""Findings as plain sentences."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from fastaspect.analysis.analysed import Topic
from fastaspect.analysis.findings.breakdown import Breakdown
from fastaspect.analysis.findings.comparison import Explanation
from fastaspect.analysis.findings.events import Event
from fastaspect.analysis.findings.following import Finding
from fastaspect.analysis.findings.groups import ALL
from fastaspect.analysis.findings.headlines import Difference
from fastaspect.analysis.findings.mix import Shift
from fastaspect.analysis.findings.phrasing import counted, days_name, listed, percent
from fastaspect.analysis.findings.remarks import shift_name
from fastaspect.analysis.findings.trend import Times
from fastaspect.corpus.scale import Scale
from fastaspect.models.base.opinions import COMPLAINT, NEUTRAL, NO_ASPECT, PRAISE
from fastaspect.report.payload import decimals, name_of
from fastaspect.topics.themes import REQUEST

# What else a change can be of, by its kind. The page lists these after the breakdown's topics.
FURTHER_TOPICS = {
    "all": "All complaints",
    "rating": "Overall rating",
    "mix": "Who writes",
    "burst": "Near-identical reviews",
}
# The other changes of an event that its sentence names.
_ON_ASPECTS = {COMPLAINT: "complain about", PRAISE: "praise"}
_ON_THEMES = {
    COMPLAINT: "share the complaint",
    PRAISE: "share the praise",
    REQUEST: "share the request",
    NEUTRAL: "bring up",
}
_MOST_OTHERS = 3


class Statement(NamedTuple):
    """A finding's main figure, and its sentence."""

    figure: str
    sentence: str


def further_topic(breakdown: Breakdown, kind: str) -> int:
    return len(breakdown.topics) + list(FURTHER_TOPICS).index(kind)


def aspect_name(aspect: str) -> str:
    return name_of(aspect).replace("_", " ")


def _isolated(name: str) -> str:
    """A name in a right-to-left script must not reorder the sentence around it."""
    return name if name.isascii() else f"\u2068{name}\u2069"


def span_name(times: Times, first: int, last: int, period: str | None = "day") -> str:
    """Such as "3 May 2024", "3–9 May 2024" or "Q4 2023 – Q1 2024"."""
    if times.names is not None:
        return " to ".join(dict.fromkeys(name_of(times.names[end]) for end in (first, last)))
    return days_name(first, last, period)


def rating_sentence(aspect: str, found: Difference, scale: Scale) -> Statement:
    own, average = (f"{value:.{decimals(scale)}f}" for value in (found.own, found.others))
    side = "above" if found.is_better else "below"
    rated = f"The rating for {_isolated(aspect_name(aspect))} is {own}"
    return Statement(f"{own} vs {average}", f"{rated}, {side} the average of {average}.")


@dataclass(frozen=True)
class Wording:
    """`names` are the entities'. `mask` hides the personal details in a phrase."""

    breakdown: Breakdown
    names: list[str]
    times: Times | None
    mask: Callable[[str], str]

    def _name(self, topic: Topic) -> str:
        if topic.kind == "aspect":
            return _isolated(aspect_name(topic.name))
        return f"“{_isolated(name_of(self.mask(topic.name)))}”"

    def _says(self, number: int) -> str:
        topic = self.breakdown.topics[number]
        # A theme may be any part of speech, and nobody complains about "won't open".
        verbs = _ON_ASPECTS if topic.kind == "aspect" else _ON_THEMES
        return f"{verbs[topic.sign]} {self._name(topic)}"

    def _counted(self, subject: int, topic: int) -> tuple[str, str]:
        count = self.breakdown.counts[subject, topic]
        share = percent(count / self.breakdown.reviews[subject])
        return share, f"{counted(count, 'review')} ({share}) {self._says(topic)}"

    def to_fix(self, subject: int, topic: int) -> Statement:
        share, said = self._counted(subject, topic)
        scale, lost = (
            self.breakdown.analysed.corpus.scale,
            self.breakdown.stars_lost(subject)[topic],
        )
        places, unit = decimals(scale) + 1, "stars" if scale.high == 5 else "points"
        aspect, within = self.breakdown.aspects[topic], ""
        if aspect not in (topic, NO_ASPECT):
            count = counted(self.breakdown.counts[subject, aspect], "review")
            name = self._name(self.breakdown.topics[aspect])
            within = f" It falls under {name}, with complaints in {count}."
        if not round(lost, places) > 0:
            return Statement(share, f"{said}.{within}")
        cost = f"{lost:.{places}f} {unit}"
        bounds = " to ".join(f"{end[subject, topic]:.{places}f}" for end in self.breakdown.lost[1:])
        takes = f"which takes about {cost} off the average (90% interval: {bounds})"
        return Statement(f"−{cost}", f"{said}, {takes}.{within}")

    def shared(self, subject: int, topic: int) -> Statement:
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
        said = f"{own} of {counted(found.reviews, 'review')} {self._says(found.topic)}"
        return Statement(f"{own} vs {others}", f"{at}{said}, against {others} elsewhere{dates}.")

    def explanation(self, found: Explanation) -> str:
        count = counted(found.explained, "apparent difference")
        return f"Who writes explains {count}: {self._shift(found.shift)}."

    def _shift(self, shift: Shift) -> str:
        label = shift.label and _isolated(name_of(self.mask(str(shift.label))))
        return shift_name(shift._replace(name=name_of(shift.name), label=label or shift.label))

    def change(self, event: Event, *, named: bool) -> Statement:
        figure, sentence = self._change(event, named)
        if others := self._others(event):
            sentence += f" Around then, {others}." if not event.versions else f" There, {others}."
        if event.by_version:
            sentence += f" {self._change(event.by_version, named).sentence}"
        return Statement(figure, sentence)

    def _change(self, event: Event, named: bool) -> Statement:
        found, kind, when = event.found, event.found.topic.kind, self._when(event)
        at = self._whose(found) * named
        reviews = counted(found.reviews, "review")
        if kind == "burst":
            copies = f"{found.reviews:,} near-identical reviews{at} came {when}"
            return Statement(f"{found.reviews:,} copies", f"{copies}. They count once.")
        own, usual = self._figures(found)
        figure = f"{own} → {usual}" if event.initial else f"{usual} → {own}"
        if found.shift:
            changes = counted(found.explained, "apparent change")
            mix = f"Who writes{at} is different {when}: {self._shift(found.shift)}."
            return Statement(figure, f"{mix} That explains {changes} in opinion.")
        link = "about" if kind == "aspect" else "such as"
        about = {"all": "Complaints of any kind", "rating": "The average rating"}.get(
            kind, f"Complaints {link} {self._name(found.topic)}"
        )
        of = "over" if kind == "rating" else "of"
        if event.initial and self.times:
            until = span_name(self.times, event.last, event.last)
            was = "was" if kind == "rating" else "were in"
            sentence = f"{about}{at} {was} {own} {of} {reviews} up to {until}, and then"
            return Statement(figure, f"{sentence} {'fell' if found.rose else 'rose'} to {usual}.")
        what = f"{about}{at} {'rose' if found.rose else 'fell'} to {own}"
        before = f"from {usual} before" if found.lasting else f"against a usual {usual}"
        return Statement(figure, f"{what} {of} {reviews} {when}, {before}.")

    def _whose(self, found: Finding) -> str:
        return "" if found.group == ALL else f" for {_isolated(self.names[found.group])}"

    def _figures(self, found: Finding) -> list[str]:
        if found.topic.kind == "rating":
            places = decimals(self.breakdown.analysed.corpus.scale) + 1
            return [f"{value:.{places}f}" for value in (found.value, found.usual)]
        if found.shift and found.shift.is_length:
            return [f"{value:.0f} words" for value in (found.value, found.usual)]
        return [percent(found.value), percent(found.usual)]

    def _others(self, event: Event) -> str:
        """What else changed in the same way, and in the same reviews."""
        lead = event.found
        others = [each for each in event.others if lead.shift or each.is_bad == lead.is_bad]
        topics = [each.topic for each in others if each.topic.kind in ("aspect", "theme")]
        names = list(dict.fromkeys(self._name(t) for t in topics if t[:2] != lead.topic[:2]))
        if len(names) > _MOST_OTHERS + 1:
            names[_MOST_OTHERS:] = [f"{len(names) - _MOST_OTHERS} more"]
        moved = "were commoner" if event.initial else "rose" if lead.is_bad else "fell"
        parts = [f"complaints on {listed(names)} {moved} too"] * bool(names)
        rating = next((each for each in others if each.topic.kind == "rating"), None)
        if rating and lead.topic.kind != "rating":
            own, usual = self._figures(rating)
            whose = self._whose(rating) if rating.group != lead.group else ""
            whose = whose or " of all reviews" * (rating.group != lead.group)
            parts.append(f"the average rating{whose} was {own}, against {usual}")
        return ", and ".join(parts)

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
