"""The general model's state: as it comes, or adapted to a corpus."""

import numpy as np

from fastaspect._utils.arrays import Floats
from fastaspect.errors import warn
from fastaspect.models.base.calibration import Signals
from fastaspect.models.base.calibrator import Calibrator
from fastaspect.models.general.aspects import Aspects
from fastaspect.models.general.network import Weights
from fastaspect.models.general.state import GeneralState
from fastaspect.seeds.sets import Seeds

# The mean overall rating of the reviews in training.
_USUAL_STARS = 3.7


def starting_state(weights: Weights, seeds: Seeds, bias: Floats) -> GeneralState:
    """`bias` is NaN for an aspect that has none."""
    aspects = Aspects.of(weights.table, seeds)
    if aspects.unknown:
        warn(f"the general model does not know the seeds {', '.join(aspects.unknown)}")
    nothing = np.zeros((0, len(seeds)))
    calibrator = Calibrator.fit(
        Signals(np.zeros(0), nothing, nothing, nothing, nothing),
        np.zeros(0, np.int64),
        np.array([_USUAL_STARS]),
        np.full((1, len(seeds)), np.nan),
        None,
        bias=bias,
        labels=np.zeros(len(seeds)),
    )
    return GeneralState(weights, aspects, weights.network.to_stars, calibrator)
