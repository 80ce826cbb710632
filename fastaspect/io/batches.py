"""Files to batches of reviews: texts, ratings, entities and what else their columns tell."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np

from fastaspect._kernels.files.columns import hash_texts, strip_cells
from fastaspect._utils.arrays import Floats, Ints
from fastaspect._utils.columns import MISSING_MARKS, Column
from fastaspect._utils.storage import FilePath
from fastaspect.corpus.corpus import Corpus
from fastaspect.corpus.dates import WrittenDates
from fastaspect.corpus.details import Details, Version
from fastaspect.corpus.factors import factorised
from fastaspect.corpus.repeats import WITH_TEXT, Hashes
from fastaspect.errors import InputError, warn
from fastaspect.io import names
from fastaspect.io.cells import as_labels, as_text
from fastaspect.io.chunks import Chunk, Skipped, is_full
from fastaspect.io.formats.frames import Frame
from fastaspect.io.options import Options
from fastaspect.io.people import named_within
from fastaspect.io.roles.dates import DateReader
from fastaspect.io.roles.layout import Chooser, Layout
from fastaspect.io.roles.ratings import RatingReader
from fastaspect.io.roles.texts import TextReader, find_boilerplate
from fastaspect.io.selection import describe_selection, select
from fastaspect.io.sources import read_chunks, source_name

# Rows wait for a date that settles the order of day and month, up to this many characters.
_WAITING_CHARACTERS = 1 << 28
# Such ids may start again in each file, so they name a review only together with its text.
_RUNNING_NUMBER = re.compile(r"\d{1,7}")


@dataclass(frozen=True, eq=False)
class Batch:
    """Reviews of one file. `places` counts all files' reviews before each, selected or not.

    `numbers` has the ratings as written, by aspect, with None for the overall rating.
    """

    chunk: Chunk
    layout: Layout
    options: Options
    places: Ints
    texts: list[str]
    entities: list[str | None] | None
    numbers: dict[str | None, Floats]
    details: Details
    ratings: RatingReader

    def __len__(self) -> int:
        return len(self.texts)

    def corpus(self, groups: Column | None = None, *, keep_text: bool = True) -> Corpus:
        """The reviews as a corpus, with `groups` in place of the entities if given."""
        options, scales = self.options, self.ratings.settle()
        rated = {name: self.ratings.on_scale(own, name) for name, own in self.numbers.items()}
        aspects = {name: own for name, own in rated.items() if name is not None}
        columns = self.texts, rated.get(None), self.entities if groups is None else groups, aspects
        return Corpus.from_texts(
            *columns, options.language, *scales, options.n_jobs, keep_text=keep_text
        )


class BatchReader:
    """Reads files once, batch by batch, and warns at the end of what it counted.

    `advance` gets each count of bytes read. `counts` has the rows "read", "hidden" and "selected".
    """

    def __init__(
        self,
        paths: Sequence[FilePath | Frame],
        options: Options,
        advance: Callable[[int], object] | None = None,
    ) -> None:
        self.options = options
        self.ratings, self.dates = RatingReader(options), DateReader(options)
        # The rows of each spelling of each entity, by its name in lower case.
        self.spellings: dict[str, Counter[str]] = defaultdict(Counter)
        self._paths, self._advance = paths, advance
        self.texts = TextReader()
        self.skipped: Skipped = Counter()
        self.counts: Counter[str] = Counter()
        self._empty: list[str] = []

    def __iter__(self) -> Iterator[Batch]:
        waiting: list[tuple[Chunk, Layout, WrittenDates | None]] = []
        for run, layout in self._runs():
            waiting += [(chunk, layout, self.dates.parse(chunk, layout)) for chunk in run]
            is_settled = all(self.dates.is_settled(chunk, own) for chunk, _, own in waiting)
            if is_settled or sum(chunk.size for chunk, _, _ in waiting) > _WAITING_CHARACTERS:
                yield from self._batches(waiting)
                waiting = []
        yield from self._batches(waiting)
        self._report()

    def _runs(self) -> Iterator[tuple[list[Chunk], Layout]]:
        """Chunks under one header, enough to judge their columns by, with their layout."""
        run: list[Chunk] = []
        layout = None
        for path in self._paths:
            before = self.counts["read"]
            for chunk in read_chunks(path, self.options, self._advance, self.skipped):
                self.counts.update(read=len(chunk), hidden=chunk.hidden)
                if run and chunk.header != run[0].header:
                    yield run, (layout := self._layout(run, layout))
                    run = []
                run.append(chunk)
                if is_full(sum(map(len, run)), sum(part.size for part in run)):
                    yield run, (layout := self._layout(run, layout))
                    run = []
            if self.counts["read"] == before:
                self._empty.append(source_name(path))
        if run:
            yield run, self._layout(run, layout)

    def _layout(self, run: list[Chunk], earlier: Layout | None) -> Layout:
        if earlier and all(map(earlier.serves, run)):
            return earlier
        layout = Chooser(run, self.options, earlier).choose()
        for role, what in ("overall", "overall ratings"), ("date", "dates"):
            if earlier and getattr(earlier, role) is not None and getattr(layout, role) is None:
                warn(f"{run[0].source} has no column of {what}, unlike the file before it")
        find_boilerplate(run, layout)
        return layout

    def _batches(self, parts: list[tuple[Chunk, Layout, WrittenDates | None]]) -> Iterator[Batch]:
        batches = [self._batch(*part) for part in parts]
        if rated := [batch for batch in batches if None in batch.numbers]:
            numbers = np.concatenate([batch.numbers[None] for batch in rated])
            self.ratings.judge_zeros(numbers, chain.from_iterable(own.texts for own in rated))
        for batch in batches:
            self._begin(batch)
        yield from filter(len, batches)

    def _batch(self, whole: Chunk, layout: Layout, written: WrittenDates | None) -> Batch:
        dates = self.dates.dates(whole, layout, written)
        chunk, rows = whole, select(whole, layout, dates, self.options)
        places = self.counts["passed"] + rows
        if len(rows) < len(whole):
            chunk, dates = whole.take(rows.tolist()), None if dates is None else dates[rows]
        numbers = self.ratings.read(whole, layout, rows)
        texts = self.texts.read(chunk, layout)
        self.counts.update(passed=len(whole), selected=len(rows), textless=texts.count(""))

        def labels(indices: Sequence[int]) -> dict[str, list[str | None]]:
            return {chunk.header[index]: as_labels(chunk.column(index)) for index in indices}

        kept = labels(list(map(chunk.require, self.options.keep)))
        more: dict[str, Any] = {}
        if self.options.read_details:
            more = {"ids": _ids(chunk, layout), "segments": labels(layout.segments)}
            more["files"] = [chunk.source] * len(chunk) if len(self._paths) > 1 else None
            if layout.people:
                more["people"] = named_within(texts, map(chunk.column, layout.people))
            if layout.version is not None:
                more["version"] = Version(*labels([layout.version]).popitem())
        details = Details(dates, kept, np.array(chunk.numbers, np.int64), **more)
        contents = texts, self._entities(chunk, layout), numbers, details, self.ratings
        return Batch(chunk, layout, self.options, places, *contents)

    def _entities(self, chunk: Chunk, layout: Layout) -> list[str | None] | None:
        """Names that differ only in case are one, in the spelling that came first. Ids are not."""
        if layout.entity is None:
            return None
        cells, codes = factorised(chunk.column(layout.entity))
        labels, is_id = as_labels(cells), "id" in names.hints(chunk.header[layout.entity])
        for place, count in enumerate(np.bincount(codes).tolist()):
            if (name := labels[place]) is None:
                self.counts["nameless"] += count
            elif not is_id:
                spellings = self.spellings[name.casefold()]
                spellings[name] += count
                labels[place] = next(iter(spellings))
        entities: list[str | None] = np.array(labels, object)[codes].tolist()
        return entities

    def _begin(self, batch: Batch) -> None:
        """Called before each batch is given out. The command adds its own notes here."""
        while batch.layout.doubts:
            warn(batch.layout.doubts.pop(0))

    def _end(self) -> None:
        """Called after the last batch. The command prints its account of the rows instead."""
        if self.counts["hidden"]:
            warn(self.remarks()[0])

    def remarks(self) -> list[str]:
        """What a reader of the findings should know of the reading."""
        hidden = self.counts["hidden"]
        remark = f"{hidden:,} of the rows {'is' if hidden == 1 else 'are'} hidden in the workbook"
        return [remark, *self.texts.remarks()] if hidden else self.texts.remarks()

    def _report(self) -> None:
        options, counts, empty = self.options, self.counts, self._empty
        count, total, selection = counts["read"], counts["selected"], describe_selection(options)
        if not count:
            raise InputError(
                f"{', '.join(empty[:3])} {'has' if len(empty) == 1 else 'have'} no reviews: "
                "a file needs a header and at least one row"
            )
        if not total:
            raise InputError(f"none of the {count:,} reviews has {selection}")
        self.ratings.report()
        self._end()
        if empty:
            warn(f"these files have no reviews: {names.listed(empty, 5)}")
        self.dates.report()
        if 2 * counts["textless"] > total:
            warn(
                f"{counts['textless']:,} of {total:,} reviews have no text; if it is in another "
                f"column, name that with {options.spelled('text')}"
            )
        if counts["nameless"]:
            warn(f"reviews with no entity are grouped as one: there are {counts['nameless']:,}")


def _ids(chunk: Chunk, layout: Layout) -> Hashes | None:
    """As `Details.ids` has them."""
    if layout.review_id is None:
        return None
    cells, lengths = chunk.column(layout.review_id), np.empty(len(chunk), np.int64)
    ids = strip_cells(cells, lambda row: as_text(cells[row]), lengths)
    hashes = np.empty(len(ids), np.uint64)
    hash_texts(ids, hashes)
    hashes &= ~WITH_TEXT
    # Where each answer has a row, a review's rows share its id.
    if layout.questions or any(map(_RUNNING_NUMBER.fullmatch, ids)):
        hashes |= WITH_TEXT
    are_numbers = lengths.all() and "".join(ids).isdigit()
    if not are_numbers and (marks := MISSING_MARKS.intersection(map(str.casefold, ids))):
        hashes[[own.casefold() in marks for own in ids]] = 0
    return hashes
