"""Which reviews count, and an order for them that does not depend on that of the rows."""

from typing import NamedTuple

import numpy as np

from fastaspect._utils.arrays import Ints, Mask
from fastaspect.analysis.repeats.bursts import Burst, find_bursts
from fastaspect.analysis.repeats.outline import NO_DAY, Outline
from fastaspect.analysis.repeats.rows import without_copied_rows
from fastaspect.corpus.repeats import Hashes, combined, copy_numbers

# A text that recurs on this many days, or with this many ratings, is a stock answer.
_MANY_DAYS, _MANY_RATINGS = 5, 3
# So is a text with this many copies, in a file where such texts make up this share: a form's boxes.
_MANY_COPIES, _MOST_OF_A_FORM = 10, 0.8


class Screening(NamedTuple):
    """`keys` put the reviews in an order for sampling, and break ties."""

    repeated: Mask
    keys: Hashes
    bursts: list[Burst]

    @classmethod
    def of(cls, outline: Outline) -> "Screening":
        repeated = np.ones(len(outline.texts), np.bool_)
        repeated[without_copied_rows(outline)] = False
        bursts = find_bursts(outline, np.flatnonzero(~repeated))
        for burst in bursts:
            repeated[burst.reviews[1:]] = True
        repeated[_copies_of_long_texts(outline, np.flatnonzero(~repeated))] = True
        return cls(repeated, _keys(outline, np.flatnonzero(~repeated)), bursts)

    def part(self, rows: slice) -> "Screening":
        return Screening(self.repeated[rows], self.keys[rows], [])


def _copies_of_long_texts(outline: Outline, rows: Ints) -> Ints:
    """All but the earliest of each long text that one entity has, unless it is a stock answer."""
    rows = rows[outline.lengths[rows] > 0]
    keys = combined(outline.texts[rows], outline.entities[rows])
    _, which, counts = np.unique(keys, return_inverse=True, return_counts=True)
    is_common = counts >= _MANY_COPIES
    is_form = is_common.sum() > 1 and counts[is_common].sum() >= _MOST_OF_A_FORM * len(rows)
    is_doubtful = (counts[which] > 1) & outline.is_long[rows]
    rows, which = rows[is_doubtful], which[is_doubtful]

    def distinct(values: Ints) -> Ints:
        _, firsts = np.unique(combined(which, values), return_index=True)
        return np.bincount(which[firsts], minlength=len(counts))

    days, stars = outline.days[rows], outline.star_bits[rows]
    is_stock = distinct(days) >= _MANY_DAYS
    is_stock |= is_common & (is_form | (distinct(stars) >= _MANY_RATINGS))
    # With the text in the hash, no one rating or label keeps the copies more often than another.
    labels = combined(outline.texts[rows], stars, outline.segments[rows], outline.columns[rows])
    is_later = copy_numbers(which, days == NO_DAY, days, outline.flags[rows], labels) > 0
    return np.asarray(rows[is_later & ~is_stock[which]])


def _keys(outline: Outline, rows: Ints) -> Hashes:
    """A hash of each text, and of its number among the reviews that have that text."""
    texts, keys = outline.texts[rows], np.zeros(len(outline.texts), np.uint64)
    contents = combined(texts, outline.star_bits[rows], outline.days[rows])
    # An entity is known by its reviews, so that its name makes no difference.
    names, entities = np.unique(outline.entities[rows], return_inverse=True)
    sums = np.zeros(len(names), np.uint64)
    np.add.at(sums, entities, contents)
    ties = outline.flags[rows], combined(contents, sums[entities]), outline.segments[rows]
    keys[rows] = combined(texts, copy_numbers(texts, *ties, outline.columns[rows]))
    return keys
