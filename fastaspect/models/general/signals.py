"""What the calibration needs of a reading, to turn opinions into ratings."""

import numpy as np

from fastaspect._utils.arrays import Floats, Floats32, Ints
from fastaspect.models.base.calibration import Signals
from fastaspect.models.general.reading import Reading

# The calibration's formula expects ClauseRater's sentiments, which are this much milder.
_CONTRAST_SCALE = 0.5


def overall_from_text(reading: Reading, to_stars: Floats32, centre: float) -> Floats:
    """In stars. A review that cannot be read gets the usual rating."""
    logits = to_stars[0] * reading.sentiment + to_stars[1]
    return np.where(reading.readable, 3 + 2 * np.tanh(logits / 2), centre)


def signals_of(
    reading: Reading, from_text: Floats, overall: Floats, n_aspects: int
) -> tuple[Signals, Ints]:
    """The signals, and the number of mentions as (reviews, aspects)."""
    shape = len(overall), n_aspects
    cells = reading.reviews[reading.clauses] * n_aspects + reading.aspects

    def total(values: Floats32 | None) -> Floats:
        return np.bincount(cells, values, shape[0] * shape[1]).reshape(shape)

    # A mention counts as far as it holds an opinion.
    said = reading.weights * reading.aspect_scores
    sums, mass = total(said), total(np.abs(said))
    contrast = (sums - mass * reading.sentiment[:, None]) / (mass + 1)
    anchors = np.where(np.isnan(overall), from_text, overall), from_text
    stars, stars_from_text = ((3 * mass + 2 * sums + a[:, None]) / (mass + 1) for a in anchors)
    signals = Signals(
        from_text, stars, stars_from_text, _CONTRAST_SCALE * contrast, mass / (mass + 1)
    )
    return signals, total(None).astype(np.int64)
