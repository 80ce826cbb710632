import numpy as np
from numpy.typing import NDArray

from fastaspect._utils.arrays import Floats32, Ids, Ints

def count(
    heads: Ids,
    modifiers: Ids,
    offsets: Ints,
    topics: NDArray[np.uint16],
    levels: NDArray[np.uint8],
    first_review: int,
    stop_review: int,
    head_counts: Ids,
    modifier_counts: Ids,
) -> None: ...
def pack(
    weights: Floats32,
    scales: Floats32,
    smoothing: float,
    packed: NDArray[np.uint32],
    own_shares: Floats32,
) -> None: ...
