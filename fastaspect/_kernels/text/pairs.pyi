import numpy as np
from numpy.typing import NDArray

def find_pairs(
    codes: NDArray[np.uint32],
    offsets: NDArray[np.int64],
    words: NDArray[np.void],
    kinds: NDArray[np.uint8],
    pairs: NDArray[np.int32],
    counts: NDArray[np.int64],
) -> None: ...
