import numpy as np
from numpy.typing import NDArray

def join_pairs(
    clauses: NDArray[np.int64],
    offsets: NDArray[np.int64],
    seconds: NDArray[np.int32],
    terms: NDArray[np.int32],
) -> None: ...
