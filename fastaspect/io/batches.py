"""Files to batches of reviews: texts, ratings and entities, checked against their scales."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from fastaspect._utils.arrays import Floats, Ints
from fastaspect._utils.columns import Column
from fastaspect._utils.storage import FilePath
from fastaspect.corpus.corpus import Corpus
from fastaspect.corpus.details import Details
from fastaspect.errors import InputError, warn
from fastaspect.io import chunks, names
from fastaspect.io.cells import as_labels
from fastaspect.io.chunks import Chunk, Skipped
from fastaspect.io.dates import DateColumn
from fastaspect.io.layout import Layout, choose_layout
from fastaspect.io.options import Options
from fastaspect.io.ratings import RatingReader, doubt_aspects
from fastaspect.io.selection import describe_selection, select
from fastaspect.io.sources import read_chunks, source_name
from fastaspect.io.texts import review_texts


@dataclass(frozen=True, eq=False)
class Batch:
    """Reviews of one file. `places` counts all files' reviews before each, selected or not."""

    chunk: Chunk
    layout: Layout
    options: Options
    places: Ints
    texts: list[str]
    overall: Floats
    entities: list[str | None] | None
    aspect_ratings: dict[str, Floats]
    details: Details

    def __len__(self) -> int:
        return len(self.texts)

    def corpus(self, groups: Column | None = None, *, keep_text: bool = True) -> Corpus:
        """The reviews as a corpus, with `groups` in place of the entities if given."""
        options = self.options
        return Corpus.from_texts(
            self.texts,
            self.overall,
            self.entities if groups is None else groups,
            self.aspect_ratings,
            options.language,
            options.scale,
            options.aspect_scale,
            options.n_jobs,
            keep_text=keep_text,
        )


class BatchReader:
    """Reads files once, batch by batch, and warns at the end of what it counted.

    `announce` gets each new choice of columns and, at the end, the counts of reviews and of skipped
    rows. `advance` gets each count of bytes read.
    """

    def __init__(
        self,
        paths: Sequence[FilePath],
        options: Options,
        announce: Callable[[str], object] | None = None,
        advance: Callable[[int], object] | None = None,
    ) -> None:
        self.options = options
        # Guessed aspects that turned out to hold something else. Earlier batches still have them.
        self.dropped: set[str] = set()
        self.dates = DateColumn(options)
        self._paths = paths
        self._announce = announce
        self._advance = advance
        self._layout: Layout | None = None
        self._ratings = RatingReader(options)
        self._skipped: Skipped = Counter()
        self._guessed: dict[str, str] = {}
        self._nameless = 0
        self._textless = 0
        self._spellings: dict[str, str] = {}
        self._twins: tuple[str, str] | None = None

    def __iter__(self) -> Iterator[Batch]:
        count, selected, empty = 0, 0, []
        for path in self._paths:
            before, layout = count, None
            for chunk in read_chunks(path, self.options, self._advance, self._skipped):
                if not (layout and layout.is_final and layout.header == chunk.header):
                    layout = self._choose(chunk)
                batch = self._batch(chunk, layout, count)
                selected += len(batch)
                # Where this is all the input, a refusal comes before any output.
                if len(self._paths) == 1 and len(chunk) < chunks.CHUNK_ROWS:
                    self._ratings.refuse_thumbs()
                if len(batch):
                    yield batch
                count += len(chunk)
            if count == before:
                empty.append(source_name(path))
        if not count:
            raise InputError(
                f"{', '.join(empty[:3])} {'has' if len(empty) == 1 else 'have'} no reviews: "
                "a file needs a header and at least one row"
            )
        if not selected:
            raise InputError(
                f"none of the {count:,} reviews has {describe_selection(self.options)}"
            )
        if empty:
            warn(f"these files have no reviews: {names.listed(empty, 5)}")
        self._report(count, selected)

    def _choose(self, chunk: Chunk) -> Layout:
        earlier = self._layout
        self._layout = layout = choose_layout(chunk, self.options, earlier)
        for aspect in layout.guessed:
            if (name := chunk.header[layout.aspects[aspect]]) not in chunk.aspects:
                self._guessed[aspect] = name
        if self._announce and (not earlier or earlier.describe() != layout.describe()):
            self._announce(f"{chunk.source}: {layout.describe()}")
        if earlier and earlier.overall is not None and layout.overall is None:
            warn(f"{chunk.source} has no column of overall ratings, unlike the file before it")
        return layout

    def _batch(self, chunk: Chunk, layout: Layout, first: int) -> Batch:
        places, dates = first + np.arange(len(chunk)), self.dates.read(chunk)
        if (rows := select(chunk, layout, dates, self.options)) is not None:
            chunk, places = chunk.take(rows.tolist()), places[rows]
            dates = None if dates is None else dates[rows]
        kept = map(chunk.require, self.options.keep)
        columns = {chunk.header[index]: as_labels(chunk.column(index)) for index in kept}
        details = Details(dates, columns, np.array(chunk.numbers, np.int64))
        overall = np.full(len(chunk), np.nan)
        if layout.overall is not None:
            overall = self._ratings.read(chunk, layout.overall, "scale")
        aspect_ratings = {}
        for aspect, index in layout.aspects.items():
            try:
                if aspect not in self.dropped:
                    aspect_ratings[aspect] = self._ratings.read(chunk, index, "aspect_scale")
            except InputError as error:
                if aspect not in layout.guessed:
                    raise
                self.dropped.add(aspect)
                warn(f"{aspect!r} is not taken as an aspect, because of {error}")
        entities = None
        if layout.entity is not None:
            entities = as_labels(chunk.column(layout.entity))
            self._check_entities(entities)
        texts = review_texts(chunk, layout)
        self._textless += texts.count("")
        contents = texts, overall, entities, aspect_ratings, details
        return Batch(chunk, layout, self.options, places, *contents)

    def _check_entities(self, entities: list[str | None]) -> None:
        self._nameless += entities.count(None)
        for name in filter(None, dict.fromkeys(entities)):
            if (first := self._spellings.setdefault(name.casefold(), name)) != name:
                self._twins = self._twins or (first, name)

    def _report(self, count: int, total: int) -> None:
        self._ratings.refuse_thumbs()
        if self._announce:
            self._announce(_tally(count, +self._skipped))
            if selection := describe_selection(self.options):
                self._announce(f"Selected the {total:,} with {selection}")
        self.dates.report()
        self._ratings.report()
        guessed = [name for aspect, name in self._guessed.items() if aspect not in self.dropped]
        doubt_aspects(guessed, self.options)
        if 2 * self._textless > total:
            warn(
                f"{self._textless:,} of {total:,} reviews have no text; if it is in another "
                f"column, name that with {self.options.spelled('text')}"
            )
        if self._twins:
            twins = names.listed(self._twins)
            warn(f"entities that differ only in case are kept apart, such as {twins}")
        if self._nameless:
            warn(f"reviews with no entity are grouped as one: there are {self._nameless:,}")


def _tally(reviews: int, skipped: Skipped) -> str:
    rows = skipped.total()
    kinds = ", ".join(f"{count:,} {kind}" for kind, count in skipped.items())
    return (
        f"Read {reviews:,} review{'s' * (reviews != 1)} and skipped {rows:,} "
        f"row{'s' * (rows != 1)}{f' ({kinds})' * bool(rows)}"
    )
