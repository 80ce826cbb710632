from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

class Size(IntEnum):
    NARROWEST = 32
    WIDEST = 128
    WIDEST_EMBEDDING = 256
    STATE_OF_ONE = 8192

def input_gates(
    embeddings: NDArray[np.int8],
    rows: NDArray[np.int32],
    matrix: NDArray[np.int16],
    step: float,
    gates: NDArray[np.float32],
) -> None: ...
def read_sentences(
    words: NDArray[np.int32],
    clauses: NDArray[np.int64],
    gates: NDArray[np.float32],
    sections: NDArray[np.float32],
    recurrent: NDArray[np.int16],
    recurrent_step: float,
    hidden: NDArray[np.int16],
    hidden_step: float,
    hidden_bias: NDArray[np.float32],
    output: NDArray[np.float32],
    states: NDArray[np.int16],
    outputs: NDArray[np.float32],
) -> None: ...
