"""A review's text from its columns. Pros and cons keep their sign, as headings in the text."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import partial

import numpy as np

from fastaspect._kernels.files.columns import strip_cells
from fastaspect._utils.arrays import Ints
from fastaspect._utils.limits import MAX_TEXT_CHARACTERS, check_limit
from fastaspect.corpus.factors import factorised
from fastaspect.errors import InputError
from fastaspect.io import names
from fastaspect.io.cells import as_text
from fastaspect.io.chunks import Chunk, Nested, measured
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
        texts = sorted(set().union(*(_stripped(chunk, index)[0] for chunk in chunks)) - {""})
        texts = texts[:: len(texts) // _SAMPLE + 1]
        layout.boilerplate.setdefault(index, [*_shared(texts, 0), *_shared(texts, -1)])


class TextReader:
    """Counts the placeholders that it reads as blank, and the boilerplate that it leaves out."""

    def __init__(self) -> None:
        self._blanks = 0
        self._boilerplate: Counter[str] = Counter()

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
        lengths = measured(texts)
        if (longest := int(lengths.max(initial=0))) > MAX_TEXT_CHARACTERS:
            number = chunk.numbers[int(lengths.argmax())]
            what = f"the length of the text in {chunk.source}, {chunk.unit} {number}"
            check_limit(what, longest, MAX_TEXT_CHARACTERS)
        return texts

    def _column(self, chunk: Chunk, layout: Layout, index: int) -> list[str]:
        texts, lengths = _stripped(chunk, index)
        for end, part in layout.boilerplate.get(index, ()):
            texts = _without(texts, end, part)
            before, lengths = lengths, measured(texts)
            self._boilerplate[part] += int(np.count_nonzero(lengths < before))
        # The rows that hold pros, those that hold cons, and under None those that hold neither.
        rows_of = {layout.sides.get(index): np.arange(len(texts))}
        if index in layout.questions:
            questions, codes = factorised(chunk.column(layout.questions[index]))
            sides = [names.side(as_text(question)) for question in questions]
            asks = {side: np.array([own == side for own in sides]) for side in set(sides)}
            rows_of = {side: np.flatnonzero(is_own[codes]) for side, is_own in asks.items()}
        is_short = (lengths > 0) & (lengths <= _LONGEST_NON_ANSWER)
        for side, rows in rows_of.items():
            short = rows[is_short[rows]].tolist()
            for place in _non_answers(list(map(texts.__getitem__, short)), side):
                texts[short[place]] = ""
                self._blanks += 1
            if side:
                heading = f"{side.title()}: "
                for row in rows.tolist():
                    texts[row] = texts[row] and heading + texts[row]
        return texts

    def remarks(self) -> list[str]:
        noun = "placeholder is" if self._blanks == 1 else "placeholders are"
        remarks = [f"{self._blanks:,} {noun} read as blank"] if self._blanks else []
        for affix, count in self._boilerplate.items():
            if count:
                remarks.append(f"{affix!r} is left out of {count:,} text{'s' * (count > 1)}")
        return remarks


def _stripped(chunk: Chunk, index: int) -> tuple[list[str], Ints]:
    """A column's texts without white space at their ends, and their lengths."""
    lengths = np.empty(len(chunk), np.int64)
    return strip_cells(chunk.column(index), partial(_as_text, chunk, index), lengths), lengths


def _as_text(chunk: Chunk, index: int, row: int) -> str:
    cell = chunk.column(index)[row]
    if isinstance(cell, bytes):
        raise InputError(f"{chunk.place(row, index)} holds bytes that are not UTF-8 text")
    if not isinstance(cell, Nested):
        return as_text(cell)
    parts = json.loads(cell)
    if not (isinstance(parts, list) and all(isinstance(part, str) for part in parts)):
        raise InputError(
            f"{chunk.place(row, index)} holds a list of records, not a text; "
            "name another column, or give each review a row of its own"
        )
    return "\n".join(parts)


def _non_answers(texts: list[str], side: str | None) -> list[int]:
    """The places of the texts that stand for no answer. An emoji has no words, but is an answer."""
    patterns = ("non_answer", "denial") if side else ("non_answer",)
    found = names.whole_matches(texts, *patterns)
    return [place for place, words in found.items() if words or not texts[place].strip(_MARKS)]


def _without(texts: list[str], end: int, part: str) -> list[str]:
    return [(text.removesuffix(part) if end else text.removeprefix(part)).strip() for text in texts]


def _shared(texts: list[str], end: int, most: int = 4) -> list[tuple[int, str]]:
    """The first (0) or last (-1) sentences that nearly all texts share, from the outside in."""
    edge = slice(-_LONGEST_BOILERPLATE, None) if end else slice(_LONGEST_BOILERPLATE)
    least = _NEARLY_ALL * len(texts)
    # A link only ever ends a text. So a start must be common, and then its first letter is too.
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
