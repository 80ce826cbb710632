import numpy as np
from numpy.typing import NDArray

from fastaspect.models.clause.network import Inputs, Summed

def rate(
    inputs: Inputs,
    weights: Summed,
    reviews: NDArray[np.int64],
    overall: NDArray[np.float64],
    out: NDArray[np.float32],
) -> None: ...
def find_mentions(
    inputs: Inputs,
    weights: Summed,
    first: int,
    last: int,
    n_aspects: int,
    places: NDArray[np.int64],
    values: NDArray[np.float32],
) -> int: ...
