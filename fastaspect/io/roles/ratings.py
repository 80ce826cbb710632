"""Columns of ratings, and their scales, over all the rows that are read."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from fastaspect._utils.arrays import Floats, Ints
from fastaspect.corpus.factors import factorised
from fastaspect.corpus.scale import Scale
from fastaspect.errors import InputError, warn
from fastaspect.io.cells import Rating
from fastaspect.io.chunks import Chunk
from fastaspect.io.options import Options
from fastaspect.io.roles.layout import Layout
from fastaspect.io.roles.scales import NOT_RATED, STARS, rating_of, scale_of, zero_is_a_rating

# With this many ratings and none in the upper half of the scale, it may be the wrong scale.
_RATINGS_TO_DOUBT_A_SCALE = 12


@dataclass
class _Column:
    """What has been seen of a column of ratings."""

    name: str
    # How many rows have each rating, selected or not.
    counts: Counter[Rating] = field(default_factory=Counter)
    # The same for each file, by the rating's value.
    files: dict[str, Counter[float]] = field(default_factory=lambda: defaultdict(Counter))
    # For messages, where each rating first stands among the selected rows.
    places: dict[Rating, str] = field(default_factory=dict)


class RatingReader:
    """Reads numbers first, and puts them on a scale once `settle` has seen all that it can."""

    def __init__(self, options: Options) -> None:
        # Guessed aspects that turned out to hold something else. Earlier batches still have them.
        self.dropped: set[str] = set()
        self._options = options
        # By aspect, with None for the overall rating.
        self._columns: dict[str | None, _Column] = {}
        self._has_zero: bool | None = None
        self._settled: tuple[Scale, Scale] | None = None

    def read(self, chunk: Chunk, layout: Layout, rows: Ints) -> dict[str | None, Floats]:
        """The numbers in some rows. The other rows count towards the scale too."""
        numbers = {}
        for aspect, index in [(None, layout.overall), *layout.aspects.items()]:
            try:
                if index is not None and aspect not in self.dropped:
                    numbers[aspect] = self._read(chunk, layout, aspect, index, rows)
            except InputError as error:
                if aspect is None or aspect not in layout.guessed:
                    raise
                self.dropped.add(aspect)
                del self._columns[aspect]
                warn(f"{aspect!r} is not taken as an aspect, because of {error}")
        return numbers

    def _read(
        self, chunk: Chunk, layout: Layout, aspect: str | None, index: int, rows: Ints
    ) -> Floats:
        options = self._options
        scale = getattr(options, _option(aspect)) or options.scale or STARS
        column = self._columns.setdefault(aspect, _Column(layout.names[index]))
        cells, codes = factorised(chunk.column(index))
        first_rows, values = np.full(len(cells), len(codes)), []
        np.minimum.at(first_rows, codes[rows], rows)
        each = zip(cells, np.bincount(codes).tolist(), first_rows.tolist(), strict=True)
        for cell, count, first_row in each:
            row = first_row if first_row < len(codes) else None
            rating = rating_of(cell, layout.levels[index], options, scale)
            values.append(rating.value if rating else np.inf)
            top = layout.aspect_top if aspect in layout.guessed else np.inf
            if row is not None and (not rating or rating.value > top):
                raise InputError(f"{chunk.quoted(row, index)} is not a rating; {_advice(options)}")
            if rating and not np.isnan(rating.value):
                column.counts[rating] += count
                column.files[chunk.source][rating.value] += count
                if row is not None and rating not in column.places:
                    column.places[rating] = chunk.quoted(row, index)
        return np.array(values, np.float64)[codes[rows]]

    def judge_zeros(self, numbers: Floats, texts: Iterable[str]) -> None:
        """The first overall ratings that hold a 0 settle what it means."""
        if self._has_zero is None and not self._options.scale and 0 in numbers and any(numbers > 1):
            self._has_zero = zero_is_a_rating(numbers, list(texts), self.scales()[0].high)

    def scales(self) -> tuple[Scale, Scale]:
        """Those of the overall rating and of the aspects, as given or as shown so far."""
        if self._settled:
            return self._settled
        options, overall = self._options, self._columns.get(None, _Column(""))
        scale = options.scale or scale_of(overall.counts, overall.name, has_zero=self._has_zero)
        usual = options.model_scale
        if not options.scale and usual and usual != STARS and not self._off(overall, usual):
            scale = usual
        rated = sum((c.counts for key, c in self._columns.items() if key is not None), Counter())
        own = scale_of(rated, "", has_zero=False)
        is_same = not rated or options.scale or (own.high == scale.high and own.low >= scale.low)
        return scale, options.aspect_scale or (scale if is_same else own)

    @staticmethod
    def _off(column: _Column, scale: Scale) -> list[Rating]:
        low, high = scale.upright
        return [
            rating
            for rating in column.places
            if rating.top not in (None, high)
            or not (low <= rating.value <= high or rating.value in NOT_RATED)
        ]

    def settle(self) -> tuple[Scale, Scale]:
        """Fix the scales, which later rows must then keep to, and refuse a rating off them."""
        options, self._settled = self._options, self.scales()
        for aspect, column in self._columns.items():
            option, scale = _option(aspect), self._settled[aspect is not None].upright
            if off := self._off(column, scale):
                shown = scale_of(column.counts, "")
                likely = None if self._off(column, shown) else shown
                raise InputError(
                    f"{column.places[off[0]]} is off the scale of {scale}; give the right scale "
                    f"({options.spelled(option, likely)}), or {_advice(options)}"
                )
        return self._settled

    def on_scale(self, numbers: Floats, aspect: str | None = None) -> Floats:
        """With NaN for the marks of "not rated"."""
        return np.where(numbers < self.scales()[aspect is not None].upright.low, np.nan, numbers)

    def report(self) -> None:
        options, scales, unrated = self._options, self.settle(), {}
        for aspect, column in self._columns.items():
            low, high = scale = scales[aspect is not None].upright
            if count := sum(n for rating, n in column.counts.items() if rating.value < low):
                unrated[f"{count:,} in {column.name!r}"] = _option(aspect), Scale(0, high)
            flag = options.spelled(_option(aspect), scale)
            for source, counts in column.files.items():
                is_many = counts.total() >= _RATINGS_TO_DOUBT_A_SCALE
                if is_many and high >= 10 and 1 < max(counts) <= high / 2:
                    doubt = f"{source} has no rating above {max(counts):g}, on a scale of {scale}"
                    if aspect is None and not options.scale and len(column.files) > 1:
                        raise InputError(f"{doubt}; read it alone, or give {flag}")
                    flag = options.spelled(_option(aspect), Scale(low, max(counts)))
                    warn(f"{doubt}; did you mean {flag}?")
                    break
        if unrated:
            flag = options.spelled(*next(iter(unrated.values())))
            warn(
                f'ratings of 0 or -1 are read as "not rated": {", ".join(unrated)}; if 0 is the '
                f"worst rating, give {flag}"
            )
        if scales[0].high == 7 and not options.scale:
            flag = options.spelled("scale", Scale(1, 10))
            warn(f"no rating is above 7, so the scale is taken as {scales[0]}; if not, give {flag}")


def _option(aspect: str | None) -> str:
    return "scale" if aspect is None else "aspect_scale"


def _advice(options: Options) -> str:
    return (
        f'correct it; if it means "not rated", give it with {options.spelled("missing")}; list '
        f"words for ratings from worst to best with {options.spelled('levels')}"
    )
