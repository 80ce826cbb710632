import numpy as np
from numpy.typing import NDArray

from fastaspect._utils.arrays import Floats, Floats32, Ids, Ints

def sweep(
    heads: Ids,
    modifiers: Ids,
    offsets: Ints,
    contexts: Ids,
    missing: NDArray[np.uint8],
    level_priors: Floats32,
    head_prior: Floats32,
    head_prior_totals: Floats,
    smoothing: float,
    n_topics: int,
    alpha: float,
    key: int,
    first_review: int,
    stop_review: int,
    topics: NDArray[np.uint16],
    levels: NDArray[np.uint8],
    head_counts: Ids,
    head_totals: Ids,
    modifier_counts: Ids,
    modifier_totals: Ids,
    earlier: Ids,
    repeats: Ids,
) -> float: ...
