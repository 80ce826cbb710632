from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

class Limit(IntEnum):
    LONGEST_WORD = 40
    SHORTEST_EDITED = 5
    SHORTEST_STEM = 4
    LONGEST_ENDING = 3
    COMMON_ROWS = 15000
    SIEVE_BYTES = 32768

def enter(
    lines: bytes,
    n_words: int,
    keys: NDArray[np.uint64],
    rows: NDArray[np.int32],
    sieve: NDArray[np.uint8],
) -> None: ...
def find_listed(
    lines: bytes, keys: NDArray[np.uint64], rows: NDArray[np.int32], found: NDArray[np.int32]
) -> None: ...
def find(
    lines: bytes,
    keys: NDArray[np.uint64],
    rows: NDArray[np.int32],
    sieve: NDArray[np.uint8],
    number_row: int,
    compounds: bool,
    found: NDArray[np.int32],
) -> None: ...
