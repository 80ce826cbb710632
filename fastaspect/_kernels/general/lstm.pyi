from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

class Size(IntEnum):
    STATE = 32
    HIDDEN = 32
    GATES = 128
    BLOCK = 16

def input_gates(
    embeddings: NDArray[np.int8],
    rows: NDArray[np.int32],
    weights: NDArray[np.float32],
    gates: NDArray[np.float32],
) -> None: ...
def read_sentences(
    words: NDArray[np.int32],
    clauses: NDArray[np.int64],
    gates: NDArray[np.float32],
    sections: NDArray[np.float32],
    recurrent: NDArray[np.float32],
    hidden: NDArray[np.float32],
    output: NDArray[np.float32],
    states: NDArray[np.float32],
    outputs: NDArray[np.float32],
) -> None: ...
