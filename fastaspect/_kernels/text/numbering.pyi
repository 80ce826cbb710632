import numpy as np
from numpy.typing import NDArray

def number_keys(
    keys: NDArray[np.int64],
    slots: NDArray[np.int32],
    known: NDArray[np.int64],
    n_known: int,
    numbers: NDArray[np.int32],
) -> int: ...
