from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

class Size(IntEnum):
    PANEL = 16
    LARGEST_WEIGHT = 63
    COLUMNS = 64
    HEAD_COLUMNS = 32
    SPARE_ROWS = 16

def read_passages(
    pieces: NDArray[np.int32],
    sections: NDArray[np.int32],
    offsets: NDArray[np.int64],
    bounds: NDArray[np.int64],
    embeddings: NDArray[np.int8],
    steps: NDArray[np.float32],
    of_positions: NDArray[np.float32],
    of_sections: NDArray[np.float32],
    layers: NDArray[np.int32],
    matrices: NDArray[np.int8],
    vectors: NDArray[np.float32],
    states: NDArray[np.float32],
    wide: NDArray[np.float32],
    rounded: NDArray[np.uint8],
    ranges: NDArray[np.float32],
    scratch: NDArray[np.float32],
    topics: NDArray[np.int8],
    outputs: NDArray[np.float32],
    claims: NDArray[np.int8],
) -> None: ...
