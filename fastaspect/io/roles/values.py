"""What a column holds, measured on a bounded sample that does not depend on the order of rows."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache, cached_property

from fastaspect.corpus.dates import readings
from fastaspect.corpus.labels import is_label
from fastaspect.io import names
from fastaspect.io.cells import CODED, THUMBS, as_text, is_missing, is_number, is_prose, spelling
from fastaspect.io.chunks import Cell

_SAMPLE = 100
_LONGEST = 300
_VERSION = re.compile(r"v?\d+(\.\d+)+(?:[ _+(-].{0,20})?", re.IGNORECASE)
_INITIAL = re.compile(r"[^\W\d]+ [A-Z]\.|[A-Z]\. ?[^\W\d]+")


@cache
def _given_names() -> frozenset[str]:
    return frozenset(names.lexicon()["given_names"].split())


def _is_person(text: str) -> bool:
    first = names.plain(text).partition(" ")[0]
    return bool(_INITIAL.fullmatch(text)) or first in _given_names()


def _hints(text: str) -> set[str]:
    return {hint for word in names.plain(text).split() for hint in names.word_hints(word)}


def _is_name(text: str) -> bool:
    """Whether a cell is capitalised like "Hotel du Nord", and is no opinion like "Very Good"."""
    words = text.split()
    return 3 * sum(map(str.islower, words)) <= len(words) > 1 and "opinion" not in _hints(text)


def _share(test: Callable[[str], object], *, of_rows: bool = False) -> "cached_property[float]":
    """The share of the sample's distinct values, or of its rows, that pass a test."""

    def share(values: "Values") -> float:
        weights = {text: count if of_rows else 1 for text, count in values.sample.items()}
        passed = sum(weight for text, weight in weights.items() if test(text))
        return passed / max(sum(weights.values()), 1)

    return cached_property(share)


class Values:
    """`sample` counts the rows of some values. Like `filled` and `distinct`, it omits blanks."""

    def __init__(self, cells: Sequence[Cell]) -> None:
        self.cells = cells
        counts = Counter(cells)
        common = [cell for cell, count in counts.items() if count * _SAMPLE > len(cells)]
        picked = {*sorted(counts, key=str)[:: len(counts) // _SAMPLE + 1], *common}
        blanks = set(filter(is_missing, picked))
        self.sample: Counter[str] = Counter()
        for cell in sorted(picked - blanks, key=str):
            self.sample[as_text(cell).strip()[:_LONGEST]] += counts[cell]
        self.filled = len(cells) - sum(counts[cell] for cell in blanks)
        self.distinct = len(counts) - len(blanks)
        self.variety = self.distinct / max(self.filled, 1)

    prose = _share(is_prose)
    numbers = _share(is_number)
    coded = _share(CODED.match)
    spaced = _share(lambda text: " " in text)
    questions = _share(lambda text: text.endswith(("?", "？", ":")) or text.startswith("Please "))
    replies = _share(lambda text: names.pattern("reply").search(names.plain(text)))
    dates = _share(readings, of_rows=True)
    versions = _share(_VERSION.fullmatch)
    proper_names = _share(_is_name)
    people = _share(_is_person)
    things = _share(lambda text: _is_name(text) and _hints(text) & {"thing", "group"})
    remarks = _share(lambda text: _hints(text) & {"opinion", "date"})

    @cached_property
    def are_flags(self) -> bool:
        """Whether all are answers such as yes and no, or labels of sentiment."""
        flags = (spelling(text) in THUMBS or is_label(text) for text in self.sample)
        return bool(self.sample) and all(flags)

    def follows(self, other: "Values | None") -> bool:
        """Whether it repeats one value for each of another column's, or else for all rows."""
        keys = other.cells if other else [None] * len(self.cells)
        first: dict[Cell, Cell] = {}
        pairs = zip(keys, self.cells, strict=True)
        is_fixed = all(first.setdefault(key, cell) == cell for key, cell in pairs)
        return is_fixed and len(first) <= len(keys) / 3

    def copies(self, other: "Values") -> bool:
        """Whether its rows mostly hold the words of another column's, as a cleaned text does."""
        pairs = [pair for pair in zip(self.cells, other.cells, strict=True) if all(pair)]
        shared = total = 0
        for pair in pairs[:: len(pairs) // _SAMPLE + 1]:
            ours, theirs = (set(names.plain(as_text(cell)).split()) for cell in pair)
            shared, total = shared + len(ours & theirs), total + len(ours)
        return 3 * shared > 2 * total and 2 * len(pairs) > self.filled
