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
    packed: NDArray[np.uint32],
    own_shares: Floats32,
    n_topics: int,
    alpha: float,
    key: int,
    first_review: int,
    stop_review: int,
    topics: NDArray[np.uint16],
    levels: NDArray[np.uint8],
    scratch: Floats32,
) -> float: ...
