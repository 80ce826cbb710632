"""Columns of ratings, checked against their scales over all the rows that are read."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from fastaspect._utils.arrays import Floats
from fastaspect.corpus.scale import Scale
from fastaspect.errors import InputError, warn
from fastaspect.io import advice, names
from fastaspect.io.cells import RatingColumn, as_text, parse_rating, read_ratings
from fastaspect.io.chunks import Chunk
from fastaspect.io.options import Options
from fastaspect.seeds.sets import bundled_seeds, read_seeds

# With this many ratings and none in the upper half of the scale, it may be the wrong scale.
_RATINGS_TO_JUDGE_BY = 50


class RatingReader:
    """`option` is the name of the scale that applies: "scale" or "aspect_scale"."""

    def __init__(self, options: Options) -> None:
        self._options = options
        self._not_rated: Counter[str] = Counter()
        self._rated: Counter[str] = Counter()
        self._highest: dict[str, float] = {}
        self._lowest_overall = np.inf
        self._overall_column = ""

    def read(self, chunk: Chunk, index: int, option: str) -> Floats:
        options, scale = self._options, getattr(self._options, option)
        column = read_ratings(chunk.column(index), scale, options.missing, options.levels)
        if column.wrong.any():
            raise self._refusal(chunk, index, column, option)
        present = column.ratings[~np.isnan(column.ratings)]
        self._not_rated[chunk.header[index]] += int(column.not_rated.sum())
        self._rated[option] += len(present)
        self._highest[option] = present.max(initial=self._highest.get(option, scale.low))
        if option == "scale":
            off_scale = column.numbers[column.not_rated]
            self._lowest_overall = off_scale.min(initial=self._lowest_overall)
            self._overall_column = f"{chunk.source}, column {chunk.header[index]!r:.60}"
        return column.ratings

    def _refusal(self, chunk: Chunk, index: int, column: RatingColumn, option: str) -> InputError:
        options, row, cells = self._options, int(column.wrong.argmax()), chunk.column(index)
        scale, cell = getattr(options, option), cells[row]
        start = f"{chunk.place(row, index)}: {as_text(cell).strip()!r:.40} is"
        if_missing = f'if it means "not rated", give it with {options.spelled("missing")}'
        if (rating := parse_rating(cell)) is None:
            if options.levels:
                how = f"add it to {options.spelled('levels')} or, {if_missing}"
            else:
                how = advice.for_words(set(cells), options, option) or ""
            return InputError(f"{start} not a rating; {how or f'correct it or, {if_missing}'}")
        likely = advice.likely_scale(column.numbers, rating.top, scale)
        # A lone 99 among stars is a code, and no reason to change the scale.
        is_lone = len(set(column.numbers[column.wrong])) == 1 and column.wrong.mean() < 0.5
        if is_lone and not rating.top and abs(rating.value) > 2 * scale.high:
            return InputError(f"{start} off the scale of {scale}; correct it or, {if_missing}")
        return InputError(
            f"{start} off the scale of {scale}; give the right scale "
            f"({options.spelled(option, likely)}) or, {if_missing}"
        )

    def refuse_thumbs(self) -> None:
        """Overall ratings of only 1 and 0 are thumbs up and down, not one star and no rating."""
        options, lowest = self._options, self._lowest_overall
        if lowest < 1 and self._rated["scale"] and self._highest["scale"] == 1 < options.scale.high:
            raise InputError(
                f"{self._overall_column} holds only {lowest:g} to 1: to read it as thumbs down "
                f"and up, give {options.spelled('scale', Scale(lowest, 1))}; if {lowest:g} means "
                f'"not rated", give it with {options.spelled("missing")}'
            )

    def report(self) -> None:
        if counts := +self._not_rated:
            each = ", ".join(f"{count:,} in {name!r}" for name, count in counts.items())
            warn(f'ratings of 0 or -1 are off the scale, and are read as "not rated": {each}')
        for option, highest in self._highest.items():
            scale = getattr(self._options, option)
            if self._rated[option] >= _RATINGS_TO_JUDGE_BY and 1 < highest <= scale.high / 2 >= 5:
                warn(
                    f"no {'overall' if option == 'scale' else 'aspect'} rating is above "
                    f"{highest:g}, on a scale of {scale}; did you mean "
                    f"{self._options.spelled(option, Scale(scale.low, highest))}?"
                )


def doubt_aspects(columns: Sequence[str], options: Options) -> None:
    """Warn of columns that are taken for aspect ratings although their names do not say so."""
    if not (columns := [name for name in columns if not names.says_rating(name)]):
        return
    usual = {"and"}
    for seeds in map(read_seeds, bundled_seeds()):
        usual.update(word.removesuffix("s") for aspect in seeds for word in names.words(aspect))
    doubtful = [
        name
        for name in columns
        if not usual.issuperset(w.removesuffix("s") for w in names.words(names.aspect_name(name)))
    ]
    if doubtful:
        warn(
            f"these columns hold small numbers, and are taken for aspect ratings: "
            f"{names.listed(doubtful)}; if any is something else, name the right ones with "
            f"{options.spelled('aspects')}"
        )
