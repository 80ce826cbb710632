"""A review's text from its columns. Pros and cons keep their sign, as headings in the text."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import compress
from typing import Any

import numpy as np

from fastaspect._utils.columns import factorised
from fastaspect._utils.limits import MAX_TEXT_CHARACTERS, check_limit
from fastaspect.errors import InputError
from fastaspect.io import names
from fastaspect.io.cells import as_text, as_texts
from fastaspect.io.chunks import Chunk, Nested
from fastaspect.io.roles.layout import Layout

_LONGEST_NON_ANSWER, _LONGEST_BOILERPLATE = 70, 150
_SAMPLE = 300
# Boilerplate is in this share of the texts, beside at least this many different wordings.
_NEARLY_ALL, _WORDINGS = 0.8, 6
# Between sentences, lines or fields, or where a link's label was joined on, as in "poorREAD MORE".
_BREAK = r"(?<=[.!?…|:。！？\n])(?![.!?…|]|\d|com\b)|(?<=[^A-Z\s])(?<!\b[A-Z]{2} )\s*(?=[A-Z]{4})"
# What comes before and after the first (0) or the last (-1) break.
_CUTS = {0: re.compile(f"(?s)(.+?)(?:{_BREAK})(.+)"), -1: re.compile(f"(?s)(.+)(?:{_BREAK})(.+)")}
_MARKS = " .-–—_*/?"


def find_boilerplate(chunks: Sequence[Chunk], layout: Layout) -> None:
    for index in layout.text:
        texts = sorted(set().union(*(_cells(chunk, index) for chunk in chunks)) - {""})
        texts = texts[:: len(texts) // _SAMPLE + 1]
        layout.boilerplate.setdefault(index, [*_shared(texts, 0), *_shared(texts, -1)])


class TextReader:
    """Counts the placeholders that it reads as blank, and the boilerplate that it leaves out."""

    def __init__(self) -> None:
        self._blanks = 0
        self._stripped: Counter[str] = Counter()

    def read(self, chunk: Chunk, layout: Layout) -> list[str]:
        """One text a row, with a blank line between columns so that no sentence runs across."""
        # A heading holds to the next one, so what has none comes first.
        order = sorted(layout.text, key=lambda i: [None, "pros", "cons"].index(layout.sides.get(i)))
        columns = [self._column(chunk, layout, index) for index in order]
        if layout.title is not None:
            titles = self._column(chunk, layout, layout.title)
            # Some sites make a title of the first words.
            pairs = zip(titles, columns[0] if columns else [""] * len(titles), strict=True)
            columns.insert(0, ["" if b.startswith(t.rstrip(".… ")) else t for t, b in pairs])
        texts = columns[0]
        if len(columns) > 1:
            rows: Iterable[Sequence[str]] = zip(*columns, strict=True)
            if layout.questions:
                rows = (sorted(row, key=lambda t: t[:6] in ("Pros: ", "Cons: ")) for row in rows)
            texts = ["\n\n".join(filter(None, parts)) for parts in rows]
        if (longest := max(map(len, texts), default=0)) > MAX_TEXT_CHARACTERS:
            number = chunk.numbers[list(map(len, texts)).index(longest)]
            what = f"the length of the text in {chunk.source}, {chunk.unit} {number}"
            check_limit(what, longest, MAX_TEXT_CHARACTERS)
        return texts

    def _column(self, chunk: Chunk, layout: Layout, index: int) -> list[str]:
        texts = _cells(chunk, index)
        for end, part in layout.boilerplate.get(index, ()):
            whole, texts = texts, _without(texts, end, part)
            self._stripped[part] += sum(map(str.__ne__, whole, texts))
        rows_of = {layout.sides.get(index): np.arange(len(texts))}
        if index in layout.questions:
            questions, codes = factorised(chunk.column(layout.questions[index]))
            sides = [names.side(as_text(question)) for question in questions]
            asks = {side: np.array([own == side for own in sides]) for side in set(sides)}
            rows_of = {side: np.flatnonzero(is_own[codes]) for side, is_own in asks.items()}
        lengths = np.fromiter(map(len, texts), np.int64, len(texts))
        is_short = (lengths > 0) & (lengths <= _LONGEST_NON_ANSWER)
        for side, rows in rows_of.items():
            short = rows[is_short[rows]].tolist()
            own = list(map(texts.__getitem__, short))
            blank = _non_answers(set(own), side)
            for row in compress(short, map(blank.__contains__, own)):
                texts[row] = ""
                self._blanks += 1
            if side:
                heading = f"{side.title()}: "
                for row in rows.tolist():
                    texts[row] = texts[row] and heading + texts[row]
        return texts

    def remarks(self) -> list[str]:
        noun = "placeholder is" if self._blanks == 1 else "placeholders are"
        return [f"{self._blanks:,} {noun} read as blank"] * bool(self._blanks) + [
            f"{affix!r} is left out of {count:,} text{'s' * (count > 1)}"
            for affix, count in (+self._stripped).items()
        ]


def _cells(chunk: Chunk, index: int) -> list[str]:
    cells: Sequence[Any] = chunk.column(index)
    kinds = set(map(type, cells))
    if {Nested, bytes} & kinds:
        cells = list(cells)
        for row, cell in enumerate(cells):
            if isinstance(cell, bytes):
                raise InputError(f"{chunk.place(row, index)} holds bytes that are not UTF-8 text")
            if isinstance(cell, Nested):
                parts = json.loads(cell)
                if not (isinstance(parts, list) and all(isinstance(p, str) for p in parts)):
                    raise InputError(
                        f"{chunk.place(row, index)} holds a list of records, not a text; "
                        "name another column, or give each review a row of its own"
                    )
                cells[row] = "\n".join(parts)
    return list(map(str.strip, cells if kinds == {str} else as_texts(cells)))


def _non_answers(texts: set[str], side: str | None) -> set[str]:
    found = {text for text in texts if not text.strip(_MARKS)}
    words = list(map(names.plain, texts))
    for name in ("non_answer", "denial") if side else ("non_answer",):
        found.update(compress(texts, map(names.pattern(name).fullmatch, words)))
    return found


def _without(texts: list[str], end: int, part: str) -> list[str]:
    return [(text.removesuffix(part) if end else text.removeprefix(part)).strip() for text in texts]


def _shared(texts: list[str], end: int, most: int = 4) -> list[tuple[int, str]]:
    """The first (0) or last (-1) sentences that nearly all texts share, from the outside in."""
    edge = slice(-_LONGEST_BOILERPLATE, None) if end else slice(_LONGEST_BOILERPLATE)
    least = _NEARLY_ALL * len(texts)
    # No link comes first, so texts that do not even start with one letter need not be cut.
    if not end and max(Counter(text[:1] for text in texts).values(), default=0) < least:
        return []
    cuts = (cut.groups() for text in texts if (cut := _CUTS[end].match(text[edge].strip())))
    counts = Counter(parts[end].strip() for parts in cuts)

    def count_wordings(part: str) -> int:
        return len({re.sub(r"\d+", "", text[edge]) for text in _without(texts, end, part)})

    for part, count in counts.most_common(3 if most else 0):
        is_common = count >= least and count_wordings(part) >= _WORDINGS
        is_link = end and part != "more" and names.pattern("link").fullmatch(names.plain(part))
        # "Pros:" is a heading, and says how to read what follows it.
        if is_link or (is_common and not names.side(part)):
            return [(end, part), *_shared(_without(texts, end, part), end, most - 1)]
    return []
