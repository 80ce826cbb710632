"""Quotations with the review text around them, within a budget of bytes."""

import re
from typing import Any, NamedTuple

import numpy as np

from fastaspect.analysis.standings import Standings
from fastaspect.analysis.trend import Periods
from fastaspect.corpus.access import content_of
from fastaspect.corpus.corpus import Corpus
from fastaspect.models.base.rater import Rater
from fastaspect.models.base.results import Evidence, Highlights
from fastaspect.report.payload import showable, size_of

_PER_SIDE = 3
# Bytes for one quotation. With fewer, it is better to leave quotations out than to cut them more.
_SMALLEST, _LARGEST = 250, 8000
# Far past 2,000 entities the file grows, so that each entity still has a few quotations.
_FEWEST = 4
_FIRST_WORD = re.compile(r"^\S{0,20}\s+")
_LAST_WORD = re.compile(r"\s\S{0,20}\Z")


class _Pick(NamedTuple):
    aspect: int
    side: int  # 0 is praise and 1 a complaint, as in Highlights.
    evidence: Evidence


def quotations(
    model: Rater[Any], corpus: Corpus, standings: Standings, periods: Periods, budget: int
) -> list[list[list[Any]]]:
    """For each entity, [aspect, side, overall, period, before, quotation, after, cuts].

    `cuts` is 1 if text is left out at the start, plus 2 if it is at the end.
    """
    entities = len(standings.levels)
    if content_of(corpus).source == "tokens":
        return [[] for _ in range(entities)]
    share = max(budget // entities, _FEWEST * _SMALLEST)
    texts, overall = corpus.texts, corpus.overall

    def text_of(pick: _Pick) -> str:
        return pick.evidence.text if texts is None else texts[pick.evidence.review]

    def row(pick: _Pick, allowance: int) -> list[Any]:
        review, text = pick.evidence.review, text_of(pick)
        stars = None if np.isnan(overall[review]) else round(float(overall[review]), 2)
        period = periods.of_review[review]
        head = [pick.aspect, pick.side, stars, periods.names[period] if period >= 0 else None]
        length = allowance
        while True:
            whole = head + _excerpt(text, pick.evidence.span or (0, len(text)), length)
            size = size_of(whole)
            if size <= allowance or length <= 1:
                return whole
            length = max(min(length, len(text)) * allowance // size - 8, 1)

    tables = []
    for entity, found in enumerate(model.explain_entities(corpus, _PER_SIDE).values()):
        picks = _by_importance(list(found.values()), standings.featured(entity))
        picks = picks[: share // _SMALLEST]
        rows, left = {}, share
        # Short reviews go first, and leave the bytes that they do not need to the long ones.
        for done, pick in enumerate(sorted(picks, key=lambda pick: len(text_of(pick)))):
            fitted = row(pick, min(left // (len(picks) - done), _LARGEST) - len(","))
            if (size := size_of(fitted) + len(",")) <= left:
                rows[pick], left = fitted, left - size
        tables.append([rows[pick] for pick in picks if pick in rows])
    return tables


def _by_importance(found: list[Highlights], featured: tuple[list[int], list[int]]) -> list[_Pick]:
    """Two quotations on each strength and weakness, then each side of each aspect in turn."""
    ranked = []
    for aspect, sides in enumerate(found):
        for side, items in enumerate(sides):
            for place, evidence in enumerate(items):
                if aspect in featured[side] and place < 2:
                    rank = (0, place, featured[side].index(aspect))
                else:
                    rank = (1, place, aspect)
                ranked.append((rank, _Pick(aspect, side, evidence)))
    return [pick for _, pick in sorted(ranked, key=lambda pair: pair[0])]


def _excerpt(text: str, span: tuple[int, int], length: int) -> list[Any]:
    """At most `length` characters around a span, cut between words where there are any."""
    start, end = span[0], min(span[1], span[0] + length)
    spare = length - (end - start)
    first = max(0, start - max(spare // 2, spare - (len(text) - end)))
    last = min(len(text), first + length)
    before, after = text[first:start], text[end:last]
    if first > 0:
        before = _FIRST_WORD.sub("", before)
    if last < len(text):
        after = _LAST_WORD.sub("", after)
    cuts = (first > 0) + 2 * (last < len(text))
    return [showable(before), showable(text[start:end]), showable(after), cuts]
