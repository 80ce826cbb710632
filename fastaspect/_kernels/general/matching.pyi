from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

class Output(IntEnum):
    ATTENTION = 0
    POLARITY = 1
    OPINION = 2
    IMPORTANCE = 3
    TARGET = 4
    PEAK_GATE = 5
    MEAN_GATE = 6

class Size(IntEnum):
    DIMENSIONS = 128
    UNITS = 12
    TERM_FEATURES = 6
    CLAUSE_FEATURES = 7

def match_terms(
    topics: NDArray[np.int8],
    rows: NDArray[np.int32],
    rarity: NDArray[np.float32],
    seeds: NDArray[np.float32],
    layers: NDArray[np.float32],
    focus: float,
    table: NDArray[np.float32],
) -> None: ...
def match_clauses(
    terms: NDArray[np.int32],
    clauses: NDArray[np.int64],
    outputs: NDArray[np.float32],
    table: NDArray[np.float32],
    layers: NDArray[np.float32],
    scratch: NDArray[np.float32],
    pooled: NDArray[np.float32],
    said: NDArray[np.float32],
) -> None: ...
