"""The scale that a column's values show."""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache

import numpy as np

from fastaspect._utils.arrays import Floats
from fastaspect.corpus.scale import Scale
from fastaspect.io import names
from fastaspect.io.cells import THUMBS, Rating, parse_rating, spelling
from fastaspect.io.chunks import Cell
from fastaspect.io.options import Options

STARS = Scale(1.0, 5.0)
NOT_RATED = (0, -1)
_STATED = re.compile(r"\b([01]) ?(?:-|–|to) ?(\d{1,3})\b|(?:out of|/) ?(\d{1,3})\b")
# With fewer ratings, the shape of their counts says nothing.
_RATINGS_TO_JUDGE_BY = 20


@cache
def _usual_levels() -> list[list[str]]:
    worded = [
        f"{outer} {low},{inner}{low},{middle},{inner}{high},{outer} {high}"
        for low, high in map(str.split, names.lexicon()["opposites"])
        for outer in ("very", "extremely")
        for inner in ("", "somewhat ", "fairly ")
        for middle in ("neutral", f"neither {high} nor {low}", f"neither {low} nor {high}")
    ]
    return [levels.split(",") for levels in (*names.lexicon()["levels"], *worded)]


def rating_of(cell: Cell, levels: Sequence[str], options: Options, scale: Scale) -> Rating | None:
    """NaN for a missing rating, and None for a cell that is none. Levels lie evenly on `scale`."""
    rating = parse_rating(word := spelling(cell))
    for mark in map(spelling, options.missing):
        if (rating or word) == (parse_rating(mark) or mark):
            return Rating(math.nan)
    if word in levels:
        return Rating(scale.low + (scale.high - scale.low) * levels.index(word) / (len(levels) - 1))
    if word in THUMBS and not levels:
        return Rating(THUMBS[word], 1)
    is_blank = rating is None and names.whole_matches([word], "non_answer").get(0)
    return Rating(math.nan) if is_blank else rating


class Shown:
    """A sample of cells as ratings. `fit` says how much they look like ratings, from 0 to 1.1."""

    def __init__(self, sample: Mapping[str, int], name: str, options: Options) -> None:
        self.levels = list(map(spelling, options.levels))
        ratings = {cell: rating_of(cell, (), options, STARS) for cell in sample}
        words = {spelling(cell) for cell in sample if not ratings[cell]}
        if words and not self.levels:
            self.levels = next((usual for usual in _usual_levels() if words <= set(usual)), [])
        if self.levels:
            scale = options.scale or STARS
            ratings = {cell: rating_of(cell, self.levels, options, scale) for cell in sample}
        counts: Counter[Rating] = Counter()
        strays = 0
        for cell, count in sample.items():
            if (rating := ratings[cell]) is None:
                strays += count
            elif not math.isnan(rating.value):
                counts[rating] += count
        self.scale = scale_of(counts, name)
        self.highest = max((rating.value for rating in counts), default=0)
        self.fit = _fit(counts, strays, self.scale, self.levels if words else ())
        if options.scale:
            low, high = options.scale.upright
            is_on_it = counts and all(low <= rating.value <= high for rating in counts)
            self.fit = max(self.fit, 0.75 * bool(is_on_it and strays <= counts.total()))


def _fit(counts: Counter[Rating], strays: int, scale: Scale, levels: Sequence[str]) -> float:
    (low, high), highest = scale, max((rating.value for rating in counts), default=0)
    off = [r for r in counts if not low <= r.value <= high and r.value not in NOT_RATED]
    strays += sum(counts[rating] for rating in off)
    if not counts or len(off) > 2 or strays > counts.total():
        return 0
    if strays:
        # A name that leaves no doubt still takes it, so that the stray cells get a message.
        return 0.45 if 20 * strays > counts.total() else 0.7
    if high == 1:
        return 0.7 * all(rating.value % 1 == 0 for rating in counts)
    if levels or all(rating.top or rating.says_stars for rating in counts):
        return 0.9 if levels and levels[0] != "one" else 1.1 if high < 100 else 0.6
    rows = [sum(n for r, n in counts.items() if math.ceil(r.value) == v) for v in range(11)]
    is_many = counts.total() >= _RATINGS_TO_JUDGE_BY
    # Votes and counts are mostly 0 or 1, and thin out from there.
    if is_many and len(counts) > 3 and 10 * sum(rows[4:]) < counts.total() < 2 * sum(rows[:2]):
        return 0.45
    if high > 10:
        return 0.7 if low > 1 else 0.6 * (highest > high / 2) or 0.4
    is_whole = all(rating.value % 0.5 == 0 for rating in counts)
    fills = is_whole and 2 < len(counts) < counts.total() and highest == high
    return 1.0 if fills else 0.75


def scale_of(counts: Mapping[Rating, int], name: str, *, has_zero: bool | None = None) -> Scale:
    """The scale that the cells or the name state, or else the least usual one that holds the cells.

    Unless `has_zero` says otherwise, 0 is a rating out of 10 or more, and "not rated" out of 5.
    """
    values = np.array([rating.value for rating in counts] or [1.0])
    rows = np.array(list(counts.values()) or [1])
    stated = _STATED.search(name.replace("_", " ").casefold().replace("nps", " 0-10 "))
    tops = [rating.top for rating in sorted(counts, key=counts.__getitem__) if rating.top]
    high = tops[-1] if tops else float(stated[2] or stated[3]) if stated else 0
    if not 1 <= high <= 100:
        high = _usual_top(values, rows)
    if high == 1:
        return Scale(-1.0 if -1 in values else 0.0, 1.0)
    if stated and stated[1]:
        return Scale(float(stated[1]), high)
    rated = values[values > 0]
    if high >= 50 and not np.any(rated % (high / 5)) and 0 not in values:
        # Five stars are often stored as 10 to 50, or 20 to 100.
        return Scale(high / 5, high)
    if high > 10 or (0 in values and (high >= 10 if has_zero is None else has_zero)):
        return Scale(0.0, high)
    return Scale(0.5 if np.any(rated < 1) else 1.0, high)


def _usual_top(values: Floats, rows: Floats) -> float:
    if values.max() == 1 > values.min():
        return 1
    for top in 5, 7, 10, 50:
        above = values > top
        # One rare value above the rest is a slip or a code, such as 99, and no wider scale.
        is_stray = above.sum() == 1 and (10 * rows[above].sum() < rows.sum() or values.max() > 90)
        holds = not above.any() or (is_stray and not above.all() and values[~above].max() > top / 2)
        is_seven = values.max() == 7 and rows.sum() >= _RATINGS_TO_JUDGE_BY
        if holds and {7: is_seven, 50: not any(values % 5)}.get(top, True):
            return top
    return 100


def zero_is_a_rating(numbers: Floats, texts: Sequence[str], high: float) -> bool:
    """Whether the reviews with a 0 are worded like those with low ratings, or like any others.

    A text leans as the other texts with its words are rated. The likelihood ratio of the zeros'
    mean leaning is weighed with the usual meaning of 0 on such a scale.
    """
    from scipy import sparse

    rated = np.flatnonzero(numbers >= 0)
    ratings, columns = numbers[rated], dict[str, int]()
    found = [sorted(set(names.plain(texts[row]).split())) for row in rated.tolist()]
    ids = [columns.setdefault(word, len(columns)) for words in found for word in words]
    has = sparse.csr_matrix((np.ones(len(ids)), ids, np.cumsum([0, *map(len, found)])),
                            (len(found), len(columns)))  # fmt: skip
    centred, weights = ratings - ratings.mean(), 1 / (has.T @ np.ones(len(found)) + 1)
    leaning = has @ (weights * (has.T @ centred)) - centred * (has @ weights)
    zeros, is_low = leaning[ratings == 0], (ratings > 0) & (ratings < high / 2)
    usual = leaning[ratings > 0].mean()
    low = min((leaning[is_low] if is_low.any() else zeros).mean(), usual)
    nearer = (zeros.mean() - usual) ** 2 - (zeros.mean() - low) ** 2
    return bool(len(zeros) * nearer / (2 * leaning.var() + 1e-9) > (-2 if high >= 10 else 1))
