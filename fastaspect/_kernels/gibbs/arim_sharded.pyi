import numpy as np
from numpy.typing import NDArray

from fastaspect._utils.arrays import Floats32, Ids, Ints

SCRATCH_ROWS: int

def sweep(
    heads: Ids,
    modifiers: Ids,
    offsets: Ints,
    contexts: Ids,
    missing: NDArray[np.uint8],
    level_priors: Floats32,
    head_weights: Floats32,
    head_scales: Floats32,
    modifier_weights: Floats32,
    modifier_scales: Floats32,
    n_topics: int,
    alpha: float,
    key: int,
    first_review: int,
    stop_review: int,
    topics: NDArray[np.uint16],
    levels: NDArray[np.uint8],
    head_counts: Ids,
    modifier_counts: Ids,
    scratch: Floats32,
) -> float: ...
