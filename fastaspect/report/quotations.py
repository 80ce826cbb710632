"""Quotations with the review text around them, within a budget of bytes."""

import html
import math
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from fastaspect._utils.arrays import Ints, offsets_of, row_of_each
from fastaspect.analysis.analysed import Analysed
from fastaspect.analysis.findings.breakdown import Breakdown
from fastaspect.analysis.findings.trend import Times
from fastaspect.analysis.quotations import Quotation
from fastaspect.report.masking import LONGEST
from fastaspect.report.payload import showable, size_of
from fastaspect.report.wording import span_name

# Bytes for one quotation about an entity. The first of a finding or a bar may be little more than
# its clause, but a further one is worth having only with the text around it.
_BARE, _ROOMY, _LARGEST = 160, 320, 1200
# A clause of up to this many characters is never cut.
_WHOLE_SPAN = 240
# The order in which choices get room. Each further quotation of a choice comes 1 later.
FEATURED, COMPLAINT_BAR, PRAISE_BAR, THEME = -0.7, 0.0, 0.1, 0.6
# A quotation in the overview gets this many times the room of one about a single entity.
_OVERVIEW_ROOM = 5
# Entities may be thousands, so only this many candidates are read for each of their quotations.
_CANDIDATES = 3
# What a quotation is worth as the one on show if it has fewer tokens, has a second aspect, or is
# clumsy: it repeats a long word, or ends on an initial, where its sentence was probably cut.
_FULL_TOKENS, _SHORT, _SHARED, _CLUMSY = 8, 0.9, 0.85, 0.7
_LONG_WORD, _INITIAL = re.compile(r"\w{5,}"), re.compile(r"\s[A-Z]\.\Z")
# About one character in this many takes a second byte.
_CHARACTERS_AN_ESCAPE = 50
# The bytes of each reference to a quotation.
_REFERENCE = 6
# Shops export quotation marks as HTML writes them.
_ESCAPED_QUOTE = re.compile("&(?:#34|#0?39|quot|apos);")
_LONGEST_WORD = 20
_FIRST_WORD = re.compile(rf"\S{{0,{_LONGEST_WORD}}}\s+")
_LAST_WORD = re.compile(r"\s\S*\Z")


@dataclass(eq=False)
class Choice:
    """Opinions that the reader can ask to see. `quotations` gets the numbers of those embedded.

    `most` is how many to embed if there is room. A lower `rank` gets its room first.
    """

    opinions: Ints
    on_aspect: bool
    most: int
    rank: float
    in_overview: bool
    quotations: list[int] = field(default_factory=list)


def embed(
    breakdown: Breakdown,
    choices: list[Choice],
    times: Times | None,
    budget: int,
    mask: Callable[[str], str],
) -> list[list[Any]]:
    """Fill the choices, and give the quotations that they refer to.

    Each is [doubtful, review, row, entity, stars, language, date, before, quotation, after, cuts].
    `language` is empty for English. `cuts` is 1 if text is left out at the start, plus 2 if it is
    at the end.
    """
    analysed, entities = breakdown.analysed, breakdown.entities.of_review
    found, doubtful = _quotations(breakdown, choices, _allot(choices, budget))
    room: dict[int, int] = {}
    for choice, own in zip(choices, found, strict=True):
        for each in own:
            room[each.opinion] = max(room.get(each.opinion, 1), _OVERVIEW_ROOM * choice.in_overview)
    distinct = {each.opinion: each for own in found for each in own}
    texts = {
        review: analysed.texts[review] for review in sorted({q.review for q in distinct.values()})
    }
    facts = _facts(analysed, np.fromiter(texts, np.int64), entities, times)
    numbers: dict[int, int] = {}
    rows: list[list[Any]] = []
    left = budget - _REFERENCE * (sum(map(len, found)) + found.count([]))
    shares = sum(room.values())
    # Short reviews go first, and leave the bytes that they do not need to the long ones.
    for each in sorted(distinct.values(), key=lambda q: len(texts[q.review]) / room[q.opinion]):
        review = each.review
        head = [int(each.opinion in doubtful), *facts[review]]
        allowance = min(left * room[each.opinion] // shares, _LARGEST * room[each.opinion])
        row, size = _fitted(head, *_masked(texts[review], each, allowance, mask), allowance)
        shares -= room[each.opinion]
        if size < left:
            numbers[each.opinion], left = len(rows), left - size - len(",")
            rows.append(row)
    is_embedded = np.zeros(len(analysed.opinions.reviews), np.bool_)
    is_embedded[list(numbers)] = True
    for choice, own in zip(choices, found, strict=True):
        # One that got no room may share a quotation with another.
        kept = [q.opinion for q in own] or choice.opinions[is_embedded[choice.opinions]][
            :1
        ].tolist()
        choice.quotations += [numbers[opinion] for opinion in kept if opinion in numbers]
    return rows


def _facts(
    analysed: Analysed, reviews: Ints, entities: Ints, times: Times | None
) -> dict[int, tuple[Any, ...]]:
    """For each of some reviews: its number, row, entity, stars, language and date."""
    rows = 0 * reviews if analysed.file_rows is None else analysed.file_rows[reviews]
    stars = map(_short, analysed.corpus.overall[reviews].tolist())
    languages = [
        "" if code == "en" else code
        for code in analysed.tokens.codes_of_languages()[reviews].tolist()
    ]
    dates: list[str | None] = [None] * len(reviews)
    if times:
        moments, known = times.of_review[reviews], times.known[reviews]
        names = {each: span_name(times, each, each) for each in set(moments[known].tolist())}
        dates = list(map(names.get, moments.tolist()))
    columns = reviews.tolist(), rows.tolist(), entities[reviews].tolist(), stars, languages, dates
    return {each[0]: each for each in zip(*columns, strict=True)}


def _short(value: float) -> float | None:
    if math.isnan(value):
        return None
    return int(value) if value.is_integer() else round(value, 2)


def _allot(choices: list[Choice], budget: int) -> Ints:
    """How many quotations each choice gets. Every first one comes before most second ones."""
    sizes = np.array([len(choice.opinions) for choice in choices], np.int64)
    offsets = offsets_of(np.minimum(sizes, [choice.most for choice in choices]))
    owners = row_of_each(offsets)
    in_overview = np.array([choice.in_overview for choice in choices], np.bool_)[owners]
    places = (np.arange(len(owners)) - offsets[owners]) * np.where(in_overview, 0.1, 1)
    ranks = np.array([choice.rank for choice in choices])[owners] + places
    order = np.lexsort((-sizes[owners], ranks))
    needs = np.where(
        in_overview, _OVERVIEW_ROOM * _BARE, np.where(ranks > PRAISE_BAR, _ROOMY, _BARE)
    )
    fits = np.cumsum(needs[order]) <= budget
    return np.bincount(owners[order[fits]], minlength=len(choices))


def _quotations(
    breakdown: Breakdown, choices: list[Choice], counts: Ints
) -> tuple[list[list[Quotation]], set[int]]:
    """Sure ones for each choice. One that has none gets doubtful ones, which are also listed."""
    found: list[list[Quotation]] = [[] for _ in choices]
    quoted: dict[bool, set[int]] = {True: set(), False: set()}

    analysed = breakdown.analysed

    def candidates(choice: Choice, n: int, sure: bool) -> Ints:
        rows = choice.opinions
        rows = rows[breakdown.is_main[rows]] if sure and choice.on_aspect else rows
        if choice.in_overview or len(rows) <= _CANDIDATES * n:
            return rows
        return np.sort(
            rows[np.argpartition(-analysed.quality[rows], _CANDIDATES * n)[: _CANDIDATES * n]]
        )

    for sure in (True, False):
        for n in np.unique(counts[counts > 0]).tolist():
            asked = [i for i in np.flatnonzero(counts == n).tolist() if not found[i]]
            rows = [candidates(choices[i], n, sure) for i in asked]
            for i, own in zip(asked, analysed.quotations(rows, n, sure=sure), strict=True):
                found[i] = _plainest_first(own, analysed, choices[i].on_aspect)
                quoted[sure].update(each.opinion for each in own)
    return found, quoted[False] - quoted[True]


def _plainest_first(found: list[Quotation], analysed: Analysed, on_aspect: bool) -> list[Quotation]:
    """The first is the one on show. The surest of all often says no more than "bad room", and one
    that also names another aspect may be about that: "the flight attendants were rude"."""
    if len(found) < 2:
        return found
    quality, first, after = analysed.quality, analysed.opinions.first, analysed.opinions.after

    def worth(each: Quotation) -> float:
        row = each.opinion
        is_shared = on_aspect and first[max(row - 1, 0) : row + 2].tolist().count(first[row]) > 1
        is_short = after[row] - first[row] < _FULL_TOKENS
        words = _LONG_WORD.findall(each.text.casefold())
        is_clumsy = len(set(words)) < len(words) or bool(_INITIAL.search(each.text))
        factor = _SHORT**is_short * _SHARED**is_shared * _CLUMSY**is_clumsy
        # The order already allows for the words, so a later one gains nothing by being surer.
        return float(factor * min(quality[row], quality[found[0].opinion]))

    best = max(found, key=worth)
    return [best, *(each for each in found if each is not best)]


def _masked(
    text: str, found: Quotation, room: int, mask: Callable[[str], str]
) -> tuple[str, tuple[int, int]]:
    """More of a review than can be shown around a quotation, so that no cut parts a number."""
    reach = max(room, _WHOLE_SPAN) + LONGEST
    first = max(found.start - reach, 0)
    return mask(text[first : found.start + reach]), (found.start - first, found.end - first)


def _fitted(head: list[Any], text: str, span: tuple[int, int], room: int) -> tuple[list[Any], int]:
    """The row with as much of the review as has room, and its size. A short span stays whole."""
    shortest = min(span[1] - span[0], _WHOLE_SPAN)
    # One string is measured several times as fast as a list, and this one is never smaller.
    frame = ",".join(map(repr, [*head, "", "", "", 0]))
    length = max(room - len(frame) - room // _CHARACTERS_AN_ESCAPE - 2, shortest)
    while True:
        excerpt = _excerpt(text, span, length)
        if (size := size_of("".join([frame, *excerpt[:3]]))) <= room or length == shortest:
            return head + excerpt, size
        length = max(min(length, len(text)) * room // size - 8, shortest)


def _excerpt(text: str, span: tuple[int, int], length: int) -> list[Any]:
    """At most `length` characters around a span, cut between words where there are any."""
    start, end = span[0], min(span[1], span[0] + length)
    spare = length - (end - start)
    first = max(0, start - max(spare // 2, spare - (len(text) - end)))
    last = min(len(text), first + length)
    before, after = text[first:start], text[end:last]
    if first > 0 and (word := _FIRST_WORD.match(before)):
        before = before[word.end() :]
    if last < len(text) and (word := _LAST_WORD.search(after, len(after) - _LONGEST_WORD - 1)):
        after = after[: word.start()]
    cuts = (first > 0) + 2 * (last < len(text))
    return [*map(_shown, (before, text[start:end], after)), cuts]


def _shown(text: str) -> str:
    if "&" in text:
        text = _ESCAPED_QUOTE.sub(lambda match: html.unescape(match[0]), text)
    return showable(text)
