import numpy as np
from numpy.typing import NDArray

from fastaspect._utils.arrays import Floats, Floats32, Ids, Ints

def sweep(
    heads: Ids,
    modifiers: Ids,
    offsets: Ints,
    contexts: Ids,
    polarities: Ids,
    head_prior: Floats32,
    head_prior_totals: Floats,
    smoothing: float,
    level_prior: Floats32,
    level_prior_totals: Floats,
    polarity_prior: Floats32,
    polarity_prior_totals: Floats,
    n_topics: int,
    alpha: float,
    key: int,
    first_document: int,
    stop_document: int,
    topics: NDArray[np.uint16],
    levels: NDArray[np.uint8],
    head_counts: Ids,
    head_totals: Ids,
    modifier_counts: Ids,
    modifier_totals: Ids,
    level_counts: Ids,
    level_totals: Ids,
    polarity_counts: Ids,
    polarity_totals: Ids,
) -> float: ...
