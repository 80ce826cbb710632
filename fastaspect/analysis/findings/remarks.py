"""What a reader must know of how the reviews were read and counted."""

import numpy as np

from fastaspect.analysis.analysed import Analysed
from fastaspect.analysis.findings.mix import UNREADABLE, Shift
from fastaspect.analysis.findings.phrasing import counted, days_name, percent
from fastaspect.analysis.findings.shares import interval
from fastaspect.analysis.findings.standings import FEW_REVIEWS
from fastaspect.analysis.repeats.bursts import Burst
from fastaspect.corpus.corpus import Corpus
from fastaspect.corpus.scale import Scale

_MOST_BURSTS = 5
# The model leans as the ratings do in about nine reviews of ten. This is well short of that.
_POOR_AGREEMENT = 0.75
_SIDES = ("low", "unhappy"), ("high", "happy")


def on_reading(analysed: Analysed, *, bursts: bool = True) -> list[str]:
    """A reversed scale, and the largest bursts."""
    corpus, found = analysed.corpus, analysed.screening.bursts * bursts
    remarks = [on_reversal(corpus.scale)] * analysed.is_reversed
    remarks += [on_burst(corpus, burst) for burst in found[:_MOST_BURSTS]]
    if more := found[_MOST_BURSTS:]:
        copies = counted(sum(len(burst.reviews) for burst in more), "review")
        remarks.append(f"Smaller bursts, {len(more):,} with {copies} in all, count once each.")
    return remarks


def on_reversal(scale: Scale) -> str:
    return (
        f"The scale is read as reversed, since the reviews rated {scale.low:g} are the happiest. "
        f"Ratings here are turned round, so that {scale.high:g} is the best."
    )


def on_burst(corpus: Corpus, burst: Burst) -> str:
    assert corpus.dates is not None
    days, entities = corpus.dates[burst.reviews].astype(np.int64), corpus.entities
    when = (
        f"{'on' if np.ptp(days) == 0 else 'during'} {days_name(int(days.min()), int(days.max()))}"
    )
    entity = entities and entities[burst.reviews[0]]
    of = "" if entity is None else f" of {entity}"
    return f"{len(burst.reviews):,} near-identical reviews{of} {when} count once."


def on_agreement(checked: list[int], agreeing: list[int]) -> list[str]:
    """The counts are those of `Coverage`. There is no remark unless agreement is surely poor."""
    uppers = interval(np.array(agreeing), np.array(checked))[1]
    return [
        f"The model agrees poorly with the ratings: it reads only {percent(right / count)} of the "
        f"{counted(count, 'review')} with a {side} rating as {mood}. Read the reviews behind a "
        "finding before you act on it."
        for count, right, upper, (side, mood) in zip(checked, agreeing, uppers, _SIDES, strict=True)
        if count >= FEW_REVIEWS and upper < _POOR_AGREEMENT
    ]


def on_remainder(reviews: int, others: int, complaints: int) -> list[str]:
    """`others` of the `complaints` have no aspect, and are in so many `reviews`."""
    if not others:
        return []
    share = f"{percent(others / complaints)} of the complaints ({others:,} of {complaints:,}"
    return [
        f"{share}, in {counted(reviews, 'review')}) fall under no aspect; themes may name them."
    ]


def shift_name(shift: Shift) -> str:
    """How some reviews differ from the others in their mix."""
    figures = f"{percent(shift.own)} of reviews, against {percent(shift.others)}"
    if shift.is_length:
        side = "longer" if shift.own > shift.others else "shorter"
        return f"reviews are {side}, at {shift.own:.0f} words and signs against {shift.others:.0f}"
    if shift.name == UNREADABLE and shift.label is None:
        return f"the model cannot read {figures}"
    return f"{shift.name} is {'blank' if shift.label is None else f'“{shift.label}”'} in {figures}"


def on_shift(shift: Shift, explained: int) -> str:
    return f"{shift_name(shift)}, which explains {counted(explained, 'apparent change')}"


def on_search(exact: int, alike: int, reviews: int) -> str:
    return (
        f"{exact + alike:,} of {counted(reviews, 'review')} match: {exact:,} with those words, "
        f"and {alike:,} more by meaning."
    )
