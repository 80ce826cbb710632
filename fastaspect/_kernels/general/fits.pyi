from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

class Size(IntEnum):
    COLUMNS = 64
    LARGEST_WEIGHT = 63
    ROWS = 6

def find_fits(
    table: NDArray[np.int8],
    rows: NDArray[np.int64],
    owners: NDArray[np.int64],
    panels: NDArray[np.int8],
    totals: NDArray[np.float32],
    weights: NDArray[np.float32],
    offsets: NDArray[np.int64],
    shifted: NDArray[np.uint8],
    products: NDArray[np.float32],
    fits: NDArray[np.float32],
) -> None: ...
