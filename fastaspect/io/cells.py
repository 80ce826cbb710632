"""Cells as people type them, to texts, labels and ratings."""

import math
import re
import unicodedata
from collections.abc import Collection, Sequence
from datetime import date, datetime, time
from decimal import Decimal
from typing import NamedTuple

import numpy as np

from fastaspect._utils.arrays import Floats, Mask
from fastaspect.corpus.scale import Scale
from fastaspect.io.chunks import Cell

_MISSING = {
    "", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "nat", "null", "none", "nil", "\\n", "-", "--",
    "–", "—", ".", "?", "not rated", "not applicable",
}  # fmt: skip
_NUMBER = r"[-+]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:e[-+]?\d{1,2})?"
_RATING = re.compile(
    rf"'?(?P<value>{_NUMBER})"
    rf"(?: ?(?:/|out of|of|von|sur|de) ?(?P<top>{_NUMBER})| ?(?P<percent>%))?"
    r"(?: ?(?:stars?|points?|pts|bubbles|sterne?|étoiles?|estrellas?|[★⭐*星分]))?"
    # A label may follow, but "4-May" is what a spreadsheet makes of 4/5.
    r"(?!-(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)$)"
    r"(?: ?[-–=:] ?[^\W\d]\D*| ?\(\D+\))?"
)
_DRAWN = re.compile(r"([★⭐]+)(☆*)")
_LONGEST = 60
_NOT_RATED = (0, -1)
THUMBS = {
    **dict.fromkeys(["false", "no", "n", "down", "thumbs down", "not recommended", "👎"], 0),
    **dict.fromkeys(["true", "yes", "y", "up", "thumbs up", "recommended", "👍"], 1),
}
# Controls but for tab and line feed, overrides of the writing direction, and what XML forbids.
UNSAFE = re.compile("[\0-\b\v-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def without_controls(text: str) -> str:
    return text if text.isprintable() else UNSAFE.sub("\ufffd", text.replace("\r\n", "\n"))


def as_text(cell: Cell) -> str:
    if isinstance(cell, str):
        return cell
    if isinstance(cell, bool):
        return "true" if cell else "false"
    if isinstance(cell, Decimal):
        return format(cell, "f")
    if isinstance(cell, bytes):
        return cell.hex()
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e16:
        return str(int(cell))
    if isinstance(cell, datetime) and cell.time() == time() and not cell.tzinfo:
        return cell.date().isoformat()
    return "" if cell is None else cell.isoformat() if isinstance(cell, date) else str(cell)


def as_labels(cells: Sequence[Cell]) -> list[str | None]:
    """Names to group by. Stray spaces, and how an accent is encoded, make no difference."""
    labels = {
        cell: " ".join(unicodedata.normalize("NFC", as_text(cell)).split()) or None
        for cell in set(cells)
    }
    return list(map(labels.__getitem__, cells))


def spelling(cell: Cell) -> str:
    """A short cell in one case and one width."""
    text = unicodedata.normalize("NFKC", as_text(cell).strip()[: 2 * _LONGEST])
    return " ".join(text.replace("−", "-").replace("\ufe0f", "").casefold().split())


def is_missing(cell: Cell) -> bool:
    return spelling(cell) in _MISSING


class Rating(NamedTuple):
    """A number, and the top of its scale if the cell gives that too, as "4/5" does."""

    value: float
    top: float | None = None


def parse_rating(cell: Cell) -> Rating | None:
    """NaN for a missing rating, and None for a cell that is not a rating."""
    text = spelling(cell)
    if text in _MISSING:
        return Rating(math.nan)
    if len(text) > _LONGEST:
        return None
    if drawn := _DRAWN.fullmatch(text):
        return Rating(len(drawn[1]), len(text) if drawn[2] else None)
    if not (match := _RATING.fullmatch(text)):
        return None
    top = "100" if match["percent"] else match["top"]
    value = float(match["value"].replace(",", "."))
    return Rating(value, float(top.replace(",", ".")) if top else None)


def is_number(cell: Cell) -> bool:
    rating = parse_rating(cell)
    return rating is not None and not math.isnan(rating.value)


class RatingColumn(NamedTuple):
    """`numbers` is what the cells say, and `ratings` is what of that lies on the scale."""

    numbers: Floats
    ratings: Floats
    not_rated: Mask
    wrong: Mask


def read_ratings(
    cells: Sequence[Cell], scale: Scale, missing: Collection[str], levels: Sequence[str] = ()
) -> RatingColumn:
    """`levels` are words for ratings, from worst to best. They lie evenly over the scale."""
    # A column has few distinct cells, so each is parsed once.
    distinct = {cell: index for index, cell in enumerate(dict.fromkeys(cells))}
    marks = {parse_rating(mark) or spelling(mark) for mark in missing}
    words: dict[str, float] = dict(THUMBS) if scale == (0, 1) else {}
    words.update(zip(map(spelling, levels), np.linspace(*scale, len(levels)), strict=True))
    numbers = np.full(len(distinct), np.nan)
    wrong = np.zeros(len(distinct), np.bool_)
    for index, cell in enumerate(distinct):
        rating = parse_rating(cell)
        if marks and (rating or spelling(cell)) in marks:
            continue
        if words and (word := spelling(cell)) in words:
            rating = Rating(words[word])
        wrong[index] = rating is None or rating.top not in (None, scale.high)
        numbers[index] = rating.value if rating else np.nan
    off = (numbers < scale.low) | (numbers > scale.high)
    not_rated = off & np.isin(numbers, _NOT_RATED)
    wrong |= off & ~not_rated
    ratings = np.where(off | wrong, np.nan, numbers)
    rows = np.fromiter(map(distinct.__getitem__, cells), np.int64, len(cells))
    return RatingColumn(numbers[rows], ratings[rows], not_rated[rows], wrong[rows])
