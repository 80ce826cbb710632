import numpy as np
from numpy.typing import NDArray

def sum_values(
    codes: NDArray[np.uint32],
    offsets: NDArray[np.int64],
    values: NDArray[np.float32],
    most: int,
    sums: NDArray[np.float32],
) -> None: ...
def sum_rows(
    rows: NDArray[np.int32],
    offsets: NDArray[np.int64],
    table: NDArray[np.int8],
    sums: NDArray[np.int32],
) -> None: ...
def hash_words(lines: bytes, hashes: NDArray[np.uint64]) -> None: ...
def hash_reviews(
    codes: NDArray[np.uint32],
    offsets: NDArray[np.int64],
    of_words: NDArray[np.uint64],
    hashes: NDArray[np.uint64],
) -> None: ...
