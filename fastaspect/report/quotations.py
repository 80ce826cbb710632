"""The findings' quotations, each with the rest of its sentence, within a budget of bytes."""

import math
import re
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from fastaspect._utils.arrays import Ints
from fastaspect.analysis.analysed import Analysed
from fastaspect.analysis.findings.breakdown import Breakdown
from fastaspect.analysis.findings.trend import Times
from fastaspect.analysis.quotations import Quotation
from fastaspect.report.masking import LONGEST
from fastaspect.report.payload import shown_text
from fastaspect.report.privacy import Masker

# A finding in the overview has several, so that no two findings need show the same review.
_IN_OVERVIEW = 5
# The characters of a quotation, and of its sentence on either side of it.
_LONGEST_QUOTATION, _AROUND = 240, 70
_BYTES_BESIDE_THE_TEXT = 50
# Entities may be thousands, so only this many candidates are read for each of their quotations.
_CANDIDATES = 3
# What a quotation is worth as the one on show if it has fewer tokens, has a second aspect, or is
# clumsy: it repeats a long word, or ends on an initial, where its sentence was probably cut.
_FULL_TOKENS, _SHORT, _SHARED, _CLUMSY = 8, 0.9, 0.85, 0.7
_LONG_WORD, _INITIAL = re.compile(r"\w{5,}"), re.compile(r"\s[A-Z]\.\Z")
_SENTENCE_END = re.compile(r"[.!?]+(?=\s|[A-Z][a-z]|\Z)|[。！？\n]")
_FIRST_WORD, _LAST_WORD = re.compile(r"\A\S{0,20}\s+"), re.compile(r"\s\S{0,20}\Z")


@dataclass(eq=False)
class Choice:
    """The opinions behind a finding. `quotations` gets the numbers of those that are embedded.

    A lower `rank` gets its room first.
    """

    opinions: Ints
    on_aspect: bool
    rank: int
    in_overview: bool
    quotations: list[int] = field(default_factory=list)


def embed(
    breakdown: Breakdown, choices: list[Choice], times: Times | None, budget: int, mask: Masker
) -> list[list[Any]]:
    """Fill the choices, and give the quotations that they refer to.

    Each is [doubtful, review, row, entity, stars, language, time, before, quotation, after, cuts].
    `cuts` is 1 if its sentence is cut at the start, plus 2 if it is at the end.
    """
    analysed, entities = breakdown.analysed, breakdown.entities.of_review
    choices = sorted(choices, key=lambda choice: (not choice.in_overview, choice.rank))
    choices = choices[: budget // (2 * _BYTES_BESIDE_THE_TEXT)]
    found, doubtful = _quotations(breakdown, choices)
    reviews = np.array(sorted({each.review for own in found for each in own}), np.int64)
    facts, numbers = _facts(analysed, reviews, entities, times), dict[int, int]()
    rows: list[list[Any]] = []
    for choice, own in zip(choices, found, strict=True):
        for each in own:
            if each.opinion not in numbers and budget > 0:
                excerpt = _excerpt(*_masked(analysed.texts[each.review], each, mask))
                budget -= len("".join(excerpt[:3]).encode()) + _BYTES_BESIDE_THE_TEXT
                numbers[each.opinion] = len(rows)
                rows.append([int(each.opinion in doubtful), *facts[each.review], *excerpt])
        choice.quotations += [numbers[each.opinion] for each in own if each.opinion in numbers]
    return rows


def _facts(
    analysed: Analysed, reviews: Ints, entities: Ints, times: Times | None
) -> dict[int, tuple[Any, ...]]:
    """For each of some reviews: its number, row, entity, stars, language and time."""
    rows = 0 * reviews if analysed.file_rows is None else analysed.file_rows[reviews]
    stars = [
        None if math.isnan(x) else round(x, 2) for x in analysed.corpus.overall[reviews].tolist()
    ]
    languages = analysed.tokens.codes_of_languages()[reviews].tolist()
    moments = [int(times.of_review[r]) if times and times.known[r] else None for r in reviews]
    columns = reviews.tolist(), rows.tolist(), entities[reviews].tolist(), stars, languages, moments
    return {each[0]: each for each in zip(*columns, strict=True)}


def _quotations(
    breakdown: Breakdown, choices: list[Choice]
) -> tuple[list[list[Quotation]], set[int]]:
    """Sure ones for each choice. One that has none gets doubtful ones, which are also listed."""
    found: list[list[Quotation]] = [[] for _ in choices]
    quoted: dict[bool, set[int]] = {True: set(), False: set()}
    analysed = breakdown.analysed

    def candidates(choice: Choice, sure: bool) -> Ints:
        rows = choice.opinions
        rows = rows[breakdown.is_main[rows]] if sure and choice.on_aspect else rows
        if choice.in_overview or len(rows) <= _CANDIDATES:
            return rows
        return np.sort(rows[np.argpartition(-analysed.quality[rows], _CANDIDATES)[:_CANDIDATES]])

    for sure in True, False:
        for in_overview, n in (True, _IN_OVERVIEW), (False, _CANDIDATES):
            asked = [
                i for i, c in enumerate(choices) if c.in_overview == in_overview and not found[i]
            ]
            rows = [candidates(choices[i], sure) for i in asked]
            for i, own in zip(asked, analysed.quotations(rows, n, sure=sure), strict=True):
                ordered = _plainest_first(own, analysed, choices[i].on_aspect)
                found[i] = ordered if in_overview else ordered[:1]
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


def _masked(text: str, found: Quotation, mask: Masker) -> tuple[str, tuple[int, int]]:
    """More of a review than can be shown around a quotation, so that no cut parts a number."""
    reach = _LONGEST_QUOTATION + _AROUND + LONGEST
    first = max(found.start - reach, 0)
    part = mask.review(found.review, text[first : found.start + reach])
    return part, (found.start - first, found.end - first)


def _excerpt(text: str, span: tuple[int, int]) -> list[Any]:
    """A span with the rest of its sentence, which may answer it, cut between words if long."""
    start, end = span[0], min(span[1], span[0] + _LONGEST_QUOTATION)
    first = max(
        (found.end() for found in _SENTENCE_END.finditer(text) if found.end() <= start), default=0
    )
    closing = _SENTENCE_END.search(text, end - 1)
    before = text[first:start].lstrip()
    after = text[end : closing.end() if closing else None].rstrip()
    cuts = (len(before) > _AROUND) + 2 * (len(after) > _AROUND)
    if cuts & 1:
        before = _FIRST_WORD.sub("", before[-_AROUND:])
    if cuts & 2:
        after = _LAST_WORD.sub("", after[:_AROUND])
    return [*map(shown_text, (before, text[start:end], after)), cuts]
