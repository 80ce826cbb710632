from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

class Output(IntEnum):
    ATTENTION = 0
    POLARITY = 1
    OPINION = 2
    IMPORTANCE = 3
    REQUEST = 4
    PEAK_GATE = 5
    MEAN_GATE = 6
    VAGUE = 7

class Size(IntEnum):
    MOST_DIMENSIONS = 512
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
def clause_vectors(
    topics: NDArray[np.int8],
    rows: NDArray[np.int32],
    terms: NDArray[np.int32],
    clauses: NDArray[np.int64],
    outputs: NDArray[np.float32],
    vectors: NDArray[np.float32],
) -> None: ...
