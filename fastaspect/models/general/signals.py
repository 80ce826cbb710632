"""What the calibration needs of a reading, to turn opinions into ratings."""

from typing import NamedTuple

import numpy as np

from fastaspect._utils.arrays import Floats, Floats32, Ints, Mask, Places
from fastaspect.models.base.bias import Gaps
from fastaspect.models.base.calibration import Signals
from fastaspect.models.general.reading import Reading


class Mentions(NamedTuple):
    """All that ratings take from a reading: two arrays for reviews, and four for their mentions."""

    readable: Mask
    sentiment: Floats
    reviews: Ints
    aspects: Places
    weights: Floats32
    scores: Floats32

    @classmethod
    def of(cls, reading: Reading) -> "Mentions":
        reviews = reading.reviews[reading.clauses]
        said = reading.aspects, reading.weights, reading.aspect_scores
        return cls(reading.readable, reading.sentiment, reviews, *said)


def overall_from_text(reading: Reading | Mentions, to_stars: Floats32, centre: float) -> Floats:
    """In stars. A review that cannot be read gets the usual rating."""
    logits = to_stars[0] * reading.sentiment + to_stars[1]
    return np.where(reading.readable, 3 + 2 * np.tanh(logits / 2), centre)


def signals_of(
    reading: Mentions, from_text: Floats, overall: Floats, n_aspects: int
) -> tuple[Signals, Ints]:
    """The signals, and the number of mentions as (reviews, aspects)."""
    opinion, attention = _on_aspects(reading, n_aspects)
    contrast = opinion - attention * reading.sentiment[:, None]
    anchor = np.where(np.isnan(overall), from_text, overall)
    # A text that cannot be read is no evidence against its stars.
    from_text = np.where(reading.readable, from_text, anchor)
    stars, stars_from_text = (
        start[:, None] * (1 - attention) + 3 * attention + 2 * opinion
        for start in (anchor, from_text)
    )
    mentions = _by_aspect(reading, None, n_aspects).astype(np.int64)
    return Signals(from_text, stars, stars_from_text, contrast, attention), mentions


def gaps_of(reading: Reading, n_aspects: int) -> Gaps:
    """Each aspect's opinions against those of all clauses, whatever they are about."""
    opinion, attention = (
        table.sum(axis=0) for table in _on_aspects(Mentions.of(reading), n_aspects)
    )
    said, n_reviews = _sure(reading.scores), len(reading.readable)
    sums, mass = (np.bincount(reading.reviews, part, n_reviews) for part in (said, np.abs(said)))
    tone = np.sum(sums / (mass + 1)) / max(np.sum(mass / (mass + 1)), 1)
    return Gaps("general", opinion - attention * tone, attention)


def _on_aspects(reading: Mentions, n_aspects: int) -> tuple[Floats, Floats]:
    """Each review's opinion, from -1 to 1, and its attention, which bounds the opinion's size."""
    said = reading.weights * _sure(reading.scores)
    sums, mass = (_by_aspect(reading, part, n_aspects) for part in (said, np.abs(said)))
    return sums / (mass + 1), mass / (mass + 1)


def _sure(scores: Floats32) -> Floats32:
    """A doubtful score tells little about a rating, so scores are cubed."""
    return scores * scores * scores


def _by_aspect(reading: Mentions, values: Floats32 | None, n_aspects: int) -> Floats:
    cells = reading.reviews * n_aspects + reading.aspects
    sums = np.bincount(cells, values, len(reading.readable) * n_aspects)
    return sums.reshape(-1, n_aspects).astype(np.float64, copy=False)
