"""Whether a change or a difference lies in who writes, and not in what they think."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from fastaspect._utils.arrays import Floats, Ints, Mask, divide
from fastaspect.analysis.analysed import Analysed, Topic
from fastaspect.analysis.findings.factors import Factor
from fastaspect.analysis.findings.shares import Cells, Contrast, Marks, crossed, places_among
from fastaspect.corpus.details import Label
from fastaspect.models.base.opinions import PRAISE

LENGTH, UNREADABLE = "review length", "unreadable reviews"
# The mix explains a gap if it accounts for this share of it, by this many standard errors.
_EXPLAINED, _DEVIATIONS = 1 / 3, 2.5
# Lengths differ if they do by this factor.
_LENGTH_FACTOR = 1.25
# A gap must show at this p-value in the reviews' openings, which have at least so many tokens.
_IN_OPENINGS, _SHORTEST_OPENING = 0.001, 15
# The odds of a mention grow at most as this power of the length.
_STEEPEST = 1.5


class Shift(NamedTuple):
    """How some reviews differ from the others in their mix: in the share that has one `label`.

    If it `is_length`, the figures are mean numbers of tokens.
    """

    name: str
    label: Label
    own: float
    others: float
    reviews: int
    is_length: bool


@dataclass(frozen=True, eq=False)
class Sides:
    """Groups of some `reviews`, which are in order, each set against the rest within `strata`.

    The reviews include the unreadable ones, which take part only `with_unreadable`. `groups`,
    `strata` and all marks are numbered by these reviews. Only the `tested` groups get results.
    """

    analysed: Analysed
    reviews: Ints
    groups: Ints
    strata: Ints
    tested: Mask
    with_unreadable: bool = False

    @cached_property
    def _is_in(self) -> Mask:
        return self.analysed.counted[self.reviews] | self.with_unreadable

    def _cells(self, within: Ints | None = None, among: Mask | None = None) -> Cells:
        groups = np.where(self._is_in if among is None else among, self.groups, -1)
        strata = self.strata if within is None else crossed(self.strata, within)
        return Cells(groups, strata, self.tested)

    @cached_property
    def cells(self) -> Cells:
        return self._cells()

    @cached_property
    def _cells_within(self) -> dict[str, Cells]:
        return {}

    def marks(self, reviews: Ints) -> Marks:
        """Those of the corpus's `reviews` that are here."""
        return Marks(places_among(self.reviews, reviews))

    def within(self, factor: Factor, marks: Marks) -> Contrast:
        """Between reviews that have the same value of a factor."""
        if factor.name not in self._cells_within:
            self._cells_within[factor.name] = self._cells(factor.of_review[self.reviews])
        return self._cells_within[factor.name].contrast(marks)

    def explained_by(self, factor: Factor, marks: Marks, level: float) -> Mask:
        """Whether a gap shrinks within the factor's values, until its p-value is above `level`.

        Where the sides share no value, as with a file for each month, nothing shows that it does.
        The shrinking is tested as by Hausman (1978). For a factor that `coexists`, it is enough
        that its values' usual shares account for much of the excess.
        """
        crude, within = self.cells.contrast(marks), self.within(factor, marks)
        shrinking = (crude.gap - within.gap) * np.sign(crude.gap)
        lost = np.maximum(divide(crude.weight, within.weight, 1) - 1, 0)
        error = divide(np.sqrt(crude.variance * lost), crude.weight, 0)
        shrinks = shrinking > np.maximum(_EXPLAINED * np.abs(crude.gap), _DEVIATIONS * error)
        shrinks &= within.weight > 0
        if factor.coexists:
            shrinks |= within.excess * np.sign(crude.gap) < (1 - _EXPLAINED) * np.abs(crude.excess)
        return np.asarray(shrinks & ~_stands(within, crude, level))

    def explained_by_unreadable(self, topic: Topic, level: float) -> Mask:
        """Whether a gap would close if the unreadable reviews said what others of their stars do.

        Those with no stars may be anything from silent to as vocal as the readable ones with an
        opinion of that sign.
        """
        if not self._unreadable_shift.any():
            return np.zeros(len(self.tested), np.bool_)
        marks, stars, (is_unread, cells) = self.marks(topic.reviews), self._stars, self._unreadable
        crude, unread = self.cells.contrast(marks), np.flatnonzero(is_unread)
        sizes = np.bincount(stars[self._is_in], minlength=6)
        rates = divide(np.bincount(stars[marks.reviews], minlength=6), sizes, np.nan)
        rates[0] = np.nan
        n_vocal = int(np.count_nonzero(self.analysed.per_review(topic.sign)[self.reviews]))
        explained = np.zeros(len(self.tested), np.bool_)
        for guess in 0, len(marks.reviews) / max(n_vocal, 1):
            amounts = np.r_[
                np.ones(len(marks.reviews)), np.nan_to_num(rates, nan=guess)[stars[unread]]
            ]
            whole = cells.contrast(Marks(np.r_[marks.reviews, unread], amounts))
            shrinks = (crude.gap - whole.gap) * np.sign(crude.gap) > _EXPLAINED * np.abs(crude.gap)
            explained |= shrinks & ~_stands(whole, crude, level)
        return explained & self._unreadable_shift

    @cached_property
    def _stars(self) -> Ints:
        """From 1 to 5, and 0 for none."""
        corpus = self.analysed.corpus
        stars = corpus.scale.to_stars(corpus.overall[self.reviews])
        return np.rint(np.nan_to_num(stars)).astype(np.int64)

    @cached_property
    def _lengths(self) -> Ints:
        offsets = self.analysed.tokens.offsets
        return offsets[self.reviews + 1] - offsets[self.reviews]

    @cached_property
    def _unreadable(self) -> tuple[Mask, Cells]:
        """Which reviews are unreadable, and the cells that have them too.

        A row with neither text nor stars says nothing of its writer, and is left out.
        """
        is_unread = ~self._is_in & ((self._lengths > 0) | (self._stars > 0))
        return is_unread, self._cells(among=self._is_in | is_unread)

    @cached_property
    def _in_unreadable(self) -> Contrast:
        """Each group against the rest, in its share of unreadable reviews."""
        is_unread, cells = self._unreadable
        return cells.contrast(Marks(np.flatnonzero(is_unread)))

    @cached_property
    def _unreadable_shift(self) -> Mask:
        found = self._in_unreadable
        return np.asarray(found.excess**2 > _DEVIATIONS**2 * found.variance) & (found.variance > 0)

    def explained_by_length(
        self, topic: Topic, level: float, wanted: Mask, *, misleads: bool = False
    ) -> Mask:
        """Whether a gap goes with the length, and is gone at equal length or in equal openings.

        Where the length is known to mislead, a gap counts as gone unless it clearly remains.
        """
        explained = np.zeros(len(self.tested), np.bool_)
        if not self._length_shift[wanted].any():
            return explained
        marks = self.marks(topic.reviews)
        crude, opinions = self.cells.contrast(marks), self.analysed.opinions
        goes_along = wanted & (self._length_shift * crude.gap > 0)
        # More complaints make more long reviews, but raise the odds at each length just as much.
        within, size = self._cells_by_length.contrast(marks), np.abs(crude.log_odds_ratio)
        shrinks = within.log_odds_ratio * np.sign(crude.gap) < size / 2
        is_telling = within.variance > crude.variance / 10
        explained |= (shrinks | misleads) & is_telling & ~_stands(within, crude, level)
        is_small = (size < _STEEPEST * np.abs(self._length_shift)) | misleads
        reviews = opinions.reviews[topic.opinions]
        ends = opinions.after[topic.opinions] - self.analysed.tokens.offsets[reviews]
        for length in np.unique(self._openings[goes_along]).tolist():
            early = self.analysed.reviews_of(topic.opinions[ends <= length])
            found = self.cells.contrast(self.marks(early))
            # Openings may hold too few mentions to tell, and then the size of the gap decides.
            shrinks = found.log_odds_ratio * np.sign(crude.gap) < size / 2
            is_gone = (shrinks | is_small) & ~_stands(found, crude, _IN_OPENINGS)
            explained |= (self._openings == length) & is_gone
        return np.asarray(explained & goes_along)

    @cached_property
    def _cells_by_length(self) -> Cells:
        return self._cells(np.rint(2 * np.log2(np.maximum(self._lengths, 1))).astype(np.int64))

    @cached_property
    def _openings(self) -> Ints:
        """For each group, a length that most reviews of the shorter side stay within."""
        openings = np.zeros(len(self.tested), np.int64)
        for group in np.flatnonzero(self._length_shift).tolist():
            is_shorter = (self.groups == group) == (self._length_shift[group] < 0)
            openings[group] = np.quantile(self._lengths[self._is_in & is_shorter], 0.75)
        return np.maximum(openings, _SHORTEST_OPENING)

    @cached_property
    def _length_shift(self) -> Floats:
        """The log of how much longer a group's reviews are, or 0 if complaints may be the cause.

        Another cause shows in the reviews with the same stars and no complaint, or else in the
        amount of praise.
        """
        logs, is_content = np.log(np.maximum(self._lengths, 1)), self._is_in.copy()
        is_content[self.marks(self.analysed.complaints.reviews).reviews] = False
        least = np.log(_LENGTH_FACTOR)
        of_content = self._gaps(logs, least, self._stars, is_content)
        praise = self.analysed.per_review(PRAISE)[self.reviews].astype(np.float64)
        of_praise = self._gaps(praise, least * praise.mean(), None, self._is_in)
        of_all = self._gaps(logs, least, None, self._is_in)
        return np.asarray(of_all * ((of_content * of_all > 0) | (of_praise * of_all > 0)))

    def _gaps(self, values: Floats, least: float, within: Ints | None, among: Mask) -> Floats:
        """Each group's gap in a mean, or 0 if that is small or may be chance."""
        rows = np.flatnonzero(among)
        if not len(rows):
            return np.zeros(len(self.tested))
        top = max(values.max(), 1)
        found = self._cells(within, among).contrast(Marks(rows, values[rows] / top))
        gap, error = top * found.gap, np.sqrt(divide(values[rows].var(), found.weight, np.inf))
        return np.asarray(gap * (np.abs(gap) > np.maximum(least, _DEVIATIONS * error)))

    def explanations(
        self, topic: Topic, factors: Sequence[Factor], level: float, wanted: Mask
    ) -> Iterator[tuple[str, Mask]]:
        """Each thing's name, with those of the `wanted` groups whose gap it explains."""
        marks = self.marks(topic.reviews)
        for factor in factors:
            yield factor.name, wanted & self.explained_by(factor, marks, level)
        yield UNREADABLE, wanted & self.explained_by_unreadable(topic, level)
        yield LENGTH, self.explained_by_length(topic, level, wanted)

    def shift(self, name: str, factors: Sequence[Factor], group: int) -> Shift:
        """Of a factor's values, it gives the one that the group has most in excess."""
        factor = next((each for each in factors if each.name == name), None)
        label, scale, is_length = None, 1, factor is None and name == LENGTH
        if factor is not None:
            own = factor.of_review[self.reviews]
            values = sorted(np.unique(own).tolist(), key=lambda value: str(factor.labels[value]))
            each = [self.cells.contrast(Marks(np.flatnonzero(own == value))) for value in values]
            best = int(np.argmax([round(contrast.gap[group], 9) for contrast in each]))
            label, found = factor.labels[values[best]], each[best]
        elif name == UNREADABLE:
            found = self._in_unreadable
        else:
            scale = int(self._lengths.max())
            found = self.cells.contrast(Marks(np.arange(len(self.reviews)), self._lengths / scale))
        figures = scale * found.share[group], scale * found.others_share[group]
        return Shift(name, label, *figures, int(found.reviews[group]), is_length)


def _stands(adjusted: Contrast, crude: Contrast, level: float) -> Mask:
    is_sure = (adjusted.p_value < level) & (adjusted.excess * crude.excess > 0)
    return np.asarray(is_sure & adjusted.is_large)
