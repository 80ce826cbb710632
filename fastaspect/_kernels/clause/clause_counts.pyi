import numpy as np
from numpy.typing import NDArray

def count_words(codes: NDArray[np.uint32], counts: NDArray[np.int64]) -> None: ...
def find_headed(
    codes: NDArray[np.uint32],
    offsets: NDArray[np.int64],
    is_heading: NDArray[np.uint8],
    is_colon: NDArray[np.uint8],
    found: NDArray[np.uint8],
) -> None: ...
def count_pairs(
    codes: NDArray[np.uint32],
    symbols: NDArray[np.int32],
    slots: NDArray[np.uint64],
    part: int,
    n_parts: int,
) -> int: ...
def insert(entries: NDArray[np.uint64], slots: NDArray[np.uint64]) -> None: ...
def mark_displaced(slots: NDArray[np.uint64]) -> None: ...
def look_up(
    keys: NDArray[np.uint64], slots: NDArray[np.uint64], values: NDArray[np.int32]
) -> None: ...
