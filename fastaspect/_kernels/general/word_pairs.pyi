import numpy as np
from numpy.typing import NDArray

def find_pairs(
    keys: NDArray[np.int64],
    firsts: NDArray[np.int64],
    pairs: NDArray[np.int32],
    offsets: NDArray[np.int64],
    seconds: NDArray[np.int32],
    rows: NDArray[np.int32],
) -> int: ...
def join_pairs(
    clauses: NDArray[np.int64],
    offsets: NDArray[np.int64],
    seconds: NDArray[np.int32],
    terms: NDArray[np.int32],
) -> None: ...
