"""From the values in a column that cannot be read as ratings, the option that would read them."""

import re
from collections.abc import Iterable

import numpy as np

from fastaspect._utils.arrays import Floats
from fastaspect._utils.limits import MAX_SCALE_POINTS
from fastaspect.corpus.scale import Scale
from fastaspect.io.cells import THUMBS, as_text, is_missing, is_number, spelling
from fastaspect.io.chunks import Cell
from fastaspect.io.options import Options

_USUAL_TOPS = (5, 10, 20, 50, 100)
_MOST_LEVELS = 11
_MIDDLES = "Neutral", "Neither {1} nor {0}", "Neither {0} nor {1}"
_USUAL_LEVELS = [
    f"{outer} {low},{(inner + low).capitalize()},{middle.format(low, high)},"
    f"{(inner + high).capitalize()},{outer} {high}"
    for low, high in (
        ("dissatisfied", "satisfied"),
        ("unsatisfied", "satisfied"),
        ("unhappy", "happy"),
        ("unlikely", "likely"),
        ("disagree", "agree"),
        ("negative", "positive"),
    )
    for outer in ("Very", "Extremely", "Strongly")
    for inner in ("", "somewhat ")
    for middle in _MIDDLES
]
_USUAL_LEVELS[:0] = [
    "Negative,Neutral,Positive",
    "Terrible,Poor,Average,Very good,Excellent",
    "Poor,Fair,Good,Very good,Excellent",
    "Very poor,Poor,Average,Good,Excellent",
    "Very poor,Poor,Fair,Good,Very good",
    "Very bad,Bad,Neutral,Good,Very good",
    "One,Two,Three,Four,Five",
]
_NUMBERED = re.compile(r"(\D*)(\d{1,3})(\D*)")


def likely_scale(numbers: Floats, top: float | None, given: Scale) -> Scale | None:
    """The usual scale that holds these numbers. `top` is one that a cell states, as "4/10" does."""
    seen = np.unique(numbers[np.isfinite(numbers)])
    lowest, highest = float(seen[0]), float(seen[-1])
    if lowest < -1:
        low, high = min(lowest, -highest), max(-lowest, highest)
    else:
        high = top or next((usual for usual in _USUAL_TOPS if usual >= highest), highest)
        rated = seen[seen > 0]
        low = 0 if 0 in seen else min(1.0, float(rated.min(initial=1)))
        # Five stars are often stored as 10 to 50, or 20 to 100.
        if high >= 50 and not np.any(rated % (high / 10)) and rated.min(initial=high) >= high / 5:
            low = high / 5 if high == 50 or not np.any(rated % (high / 5)) else low
    is_usable = low < high < low + MAX_SCALE_POINTS and (low, high) != given
    return Scale(low, high) if is_usable else None


def for_words(cells: Iterable[Cell], options: Options, option: str = "scale") -> str | None:
    """How to read a column of words as ratings, if it has few enough to be a scale."""
    words = {spelling(cell): as_text(cell).strip() for cell in cells if not is_missing(cell)}
    if not words or len(words) > _MOST_LEVELS or 2 * sum(map(is_number, words)) >= len(words):
        return None
    if words.keys() <= THUMBS.keys():
        return f"to read it as thumbs down and up, give {options.spelled(option, Scale(0, 1))}"
    if levels := _in_order(words):
        return f"to read its words as ratings, give {options.spelled('levels', levels)}"
    return (
        "to read its words as ratings, list them all from worst to best, in place of "
        + options.spelled("levels", [word[:40] for word in words.values()])
    )


def _in_order(words: dict[str, str]) -> list[str] | None:
    """The whole scale that these words belong to, with any levels that nobody chose."""
    for usual in _USUAL_LEVELS:
        if words.keys() <= set(usual.casefold().split(",")):
            return usual.split(",")
    found = [match for word in words.values() if (match := _NUMBERED.fullmatch(word))]
    if len(found) < max(len(words), 2) or len({match.group(1, 3) for match in found}) > 1:
        return None
    numbers = [int(match[2]) for match in found]
    step = 1 if max(numbers) <= 10 else int(np.gcd.reduce(numbers))
    whole = range(min(*numbers, step), max(*numbers, 5 * step) + 1, step)
    return [f"{found[0][1]}{n}{found[0][3]}" for n in whole] if len(whole) <= _MOST_LEVELS else None
