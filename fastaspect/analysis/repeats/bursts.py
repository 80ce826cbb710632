"""Many copies of one distinctive wording within a few days, as in a campaign."""

from typing import NamedTuple

import numpy as np

from fastaspect._utils.arrays import Ints, Mask
from fastaspect.analysis.repeats.outline import CONTENT_WORD, NO_DAY, Outline
from fastaspect.corpus.repeats import combined

# A burst has at least this many reviews, in at most this many days.
_FEWEST_COPIES, _MOST_DAYS = 10, 7
# Those days hold at least this share of all uses of its wording.
_LEAST_SHARE = 0.8
# Many people write "app not working" unprompted, but not the same five content words.
_DISTINCTIVE_WORDS = 5
# Near-identical texts share this much of their words, whatever their numbers and signs.
_SAME_WORDS = 0.75
# Texts are compared if they have the same this many content words with the highest hashes, or
# with the lowest (Broder 1997). One word more seldom changes both sketches.
_SKETCH_WORDS = 3
# The chance that so many fall in those days, if they came when the entity's other reviews did.
_ACCIDENT = 1e-6


class Burst(NamedTuple):
    """Of its `reviews`, the first is the one that counts."""

    reviews: Ints
    p_value: float


def find_bursts(outline: Outline, rows: Ints) -> list[Burst]:
    """Among some rows, the largest first."""
    dated = rows[outline.days[rows] != NO_DAY]
    content_words = np.sum(outline.openings[dated] >= CONTENT_WORD, axis=1)
    is_distinctive = (content_words >= _DISTINCTIVE_WORDS) | outline.is_long[dated]
    is_free = np.zeros(len(outline.days), np.bool_)
    is_free[dated] = True
    bursts = []
    rows = dated[is_distinctive & (content_words > 0)]
    groups = [group for flip in (0, CONTENT_WORD - 1) for group in _crowded(outline, rows, flip)]
    for alike in sorted(groups, key=lambda group: (-len(group), outline.texts[group].min())):
        if is_free[alike].all() and (burst := _burst_like(outline, alike, is_free)):
            is_free[burst.reviews] = False
            bursts.append(burst)
    return sorted(bursts, key=lambda burst: -len(burst.reviews))


def _crowded(outline: Outline, rows: Ints, flip: int) -> list[Ints]:
    """Groups of one entity's reviews with the same sketch, of which many lie within a few days.

    The bits of `flip` are flipped in each hash.
    """
    sketches = np.sort(outline.openings[rows] ^ np.uint16(flip), axis=1)[:, -_SKETCH_WORDS:]
    keys = combined(outline.entities[rows], *sketches.T)
    _, which, counts = np.unique(keys, return_inverse=True, return_counts=True)
    # A text with one word changed often has another sketch, so half of a burst is enough here.
    is_common = 2 * counts[which] >= _FEWEST_COPIES
    rows, which = rows[is_common], which[is_common]
    order = np.lexsort((outline.days[rows], which))
    rows, which = rows[order], which[order]
    within = _within_a_few_days((which << 32) + outline.days[rows])
    is_crowded = 2 * within >= np.maximum(counts[which], _FEWEST_COPIES)
    crowded = np.unique(which[is_crowded])
    bounds = zip(*np.searchsorted(which, [crowded, crowded + 1]).tolist(), strict=True)
    return [rows[start:stop] for start, stop in bounds]


def _within_a_few_days(days: Ints) -> Ints:
    """For each of some days in order, how many lie in the window that it starts."""
    return np.searchsorted(days, days + _MOST_DAYS) - np.arange(len(days))


def _burst_like(outline: Outline, alike: Ints, is_free: Mask) -> Burst | None:
    from scipy.special import bdtrc

    wordings = combined(*outline.openings[alike].T)
    _, firsts, counts = np.unique(wordings, return_index=True, return_counts=True)
    example = alike[firsts[counts.argmax()]]
    own = np.flatnonzero(is_free & (outline.entities == outline.entities[example]))
    copies = own[_is_near_identical(outline, own, example)]
    days = np.sort(outline.days[copies])
    first = days[_within_a_few_days(days).argmax()]
    inside = copies[(outline.days[copies] >= first) & (outline.days[copies] < first + _MOST_DAYS)]
    if len(inside) < max(_FEWEST_COPIES, _LEAST_SHARE * len(copies)):
        return None
    others = outline.days[np.setdiff1d(own, copies, assume_unique=True)]
    meanwhile = np.sum((others >= first) & (others <= outline.days[inside].max()))
    p_value = float(bdtrc(len(inside) - 1, len(copies), (meanwhile + 1) / (len(others) + 2)))
    if p_value > _ACCIDENT or len(others) - meanwhile < _FEWEST_COPIES:
        return None
    labels = combined(outline.star_bits[inside], outline.segments[inside], outline.columns[inside])
    ties = labels, outline.flags[inside], outline.texts[inside], outline.days[inside]
    return Burst(inside[np.lexsort(ties)], p_value)


def _is_near_identical(outline: Outline, rows: Ints, example: int) -> Mask:
    openings, wording = outline.openings[rows], outline.openings[example]
    shared = np.isin(openings, wording[wording > 0], kind="table").sum(axis=1)
    words = np.maximum(np.count_nonzero(openings, axis=1), np.count_nonzero(wording))
    # Texts that open alike may go on for different lengths.
    lengths = np.maximum(outline.lengths[[example, *rows.tolist()]], len(wording))
    shorter, longer = np.minimum(lengths[1:], lengths[0]), np.maximum(lengths[1:], lengths[0])
    return np.asarray((shared >= _SAME_WORDS * words) & (shorter >= _SAME_WORDS * longer))
