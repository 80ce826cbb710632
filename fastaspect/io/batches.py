"""Files to batches of reviews: texts, ratings and entities, checked against their scales."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from fastaspect._utils.arrays import Floats
from fastaspect._utils.columns import Column
from fastaspect._utils.storage import FilePath
from fastaspect.corpus.corpus import Corpus
from fastaspect.corpus.scale import Scale
from fastaspect.errors import InputError, warn
from fastaspect.io import names
from fastaspect.io.cells import (
    RatingColumn,
    as_labels,
    as_text,
    joined_texts,
    parse_rating,
    read_ratings,
)
from fastaspect.io.chunks import Chunk
from fastaspect.io.layout import Layout, choose_layout
from fastaspect.io.options import Options
from fastaspect.io.sources import read_chunks, source_name

# With this many ratings and none in the upper half of the scale, it may be the wrong scale.
_RATINGS_TO_JUDGE_BY = 50
_USUAL_TOPS = (5, 10, 100)


@dataclass(frozen=True, eq=False)
class Batch:
    """Consecutive reviews of one file. `first` counts the reviews before them, in all files."""

    chunk: Chunk
    layout: Layout
    options: Options
    first: int
    texts: list[str]
    overall: Floats
    entities: list[str | None] | None
    aspect_ratings: dict[str, Floats]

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

    `announce` gets each new choice of columns, and `advance` each count of bytes read.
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
        self._paths = paths
        self._announce = announce
        self._advance = advance
        self._layout: Layout | None = None
        self._not_rated: Counter[str] = Counter()
        self._rated: Counter[str] = Counter()
        self._highest: dict[str, float] = {}
        self._nameless = 0
        self._textless = 0
        self._spellings: dict[str, str] = {}
        self._twins: tuple[str, str] | None = None

    def __iter__(self) -> Iterator[Batch]:
        count, empty = 0, []
        for path in self._paths:
            before, layout = count, None
            for chunk in read_chunks(path, self.options, self._advance):
                if not (layout and layout.is_final and layout.header == chunk.header):
                    layout = self._choose(chunk)
                yield self._batch(chunk, layout, count)
                count += len(chunk)
            if count == before:
                empty.append(source_name(path))
        if not count:
            raise InputError(
                f"{', '.join(empty[:3])} {'has' if len(empty) == 1 else 'have'} no reviews: "
                "a file needs a header and at least one row"
            )
        if empty:
            warn(f"these files have no reviews: {names.listed(empty, 5)}")
        self._report(count)

    def _choose(self, chunk: Chunk) -> Layout:
        earlier = self._layout
        self._layout = layout = choose_layout(chunk, self.options, earlier)
        if self._announce and (not earlier or earlier.describe() != layout.describe()):
            self._announce(f"{chunk.source}: {layout.describe()}")
        if earlier and earlier.overall is not None and layout.overall is None:
            warn(f"{chunk.source} has no column of overall ratings, unlike the file before it")
        return layout

    def _batch(self, chunk: Chunk, layout: Layout, first: int) -> Batch:
        overall = np.full(len(chunk), np.nan)
        if layout.overall is not None:
            overall = self._ratings(chunk, layout.overall, "scale")
        aspect_ratings = {}
        for aspect, index in layout.aspects.items():
            try:
                if aspect not in self.dropped:
                    aspect_ratings[aspect] = self._ratings(chunk, index, "aspect_scale")
            except InputError as error:
                if aspect not in layout.guessed:
                    raise
                self.dropped.add(aspect)
                warn(f"{aspect!r} is not taken as an aspect, because of {error}")
        entities = None
        if layout.entity is not None:
            entities = as_labels(chunk.column(layout.entity))
            self._check_entities(entities)
        texts = joined_texts([chunk.column(index) for index in layout.text])
        self._textless += texts.count("")
        return Batch(chunk, layout, self.options, first, texts, overall, entities, aspect_ratings)

    def _check_entities(self, entities: list[str | None]) -> None:
        self._nameless += entities.count(None)
        for name in filter(None, dict.fromkeys(entities)):
            if (first := self._spellings.setdefault(name.casefold(), name)) != name:
                self._twins = self._twins or (first, name)

    def _ratings(self, chunk: Chunk, index: int, option: str) -> Floats:
        scale = getattr(self.options, option)
        column = read_ratings(chunk.column(index), scale, self.options.missing)
        if column.wrong.any():
            raise self._refusal(chunk, index, column, option)
        present = column.ratings[~np.isnan(column.ratings)]
        self._not_rated[chunk.header[index]] += int(column.not_rated.sum())
        self._rated[option] += len(present)
        self._highest[option] = present.max(initial=self._highest.get(option, scale.low))
        return column.ratings

    def _refusal(self, chunk: Chunk, index: int, column: RatingColumn, option: str) -> InputError:
        options, row = self.options, int(column.wrong.argmax())
        scale, cell = getattr(options, option), chunk.column(index)[row]
        start = f"{chunk.place(row, index)}: {as_text(cell).strip()!r:.40} is"
        if_missing = f'if it means "not rated", give it with {options.spelled("missing")}'
        if (rating := parse_rating(cell)) is None:
            return InputError(f"{start} not a rating; correct it or, {if_missing}")
        highest = rating.top or np.nanmax(column.numbers)
        top = next((top for top in _USUAL_TOPS if scale.high != top >= highest), highest)
        likely = Scale(min(scale.low, rating.value), rating.top or top)
        example = likely if highest > scale.high or rating.top else None
        return InputError(
            f"{start} off the scale of {scale}; give the right scale "
            f"({options.spelled(option, example)}) or, {if_missing}"
        )

    def _report(self, total: int) -> None:
        if counts := +self._not_rated:
            each = ", ".join(f"{count:,} in {name!r}" for name, count in counts.items())
            warn(f'ratings of 0 or -1 are off the scale, and are read as "not rated": {each}')
        for option, highest in self._highest.items():
            scale = getattr(self.options, option)
            if self._rated[option] >= _RATINGS_TO_JUDGE_BY and 1 < highest <= scale.high / 2 >= 5:
                warn(
                    f"no {'overall' if option == 'scale' else 'aspect'} rating is above "
                    f"{highest:g}, on a scale of {scale}; did you mean "
                    f"{self.options.spelled(option, Scale(scale.low, highest))}?"
                )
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
