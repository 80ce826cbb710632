import numpy as np
from numpy.typing import NDArray

N_ROWS: int
UNTAGGED: int
FEATURES_A_TOKEN: int

def describe(spellings: bytes, words: NDArray[np.uint32]) -> None: ...
def tag(
    codes: NDArray[np.uint32],
    words: NDArray[np.uint32],
    usual_tags: NDArray[np.uint8],
    weights: NDArray[np.int8],
    tags: NDArray[np.uint8],
) -> None: ...
def features(
    codes: NDArray[np.uint32],
    words: NDArray[np.uint32],
    tags: NDArray[np.uint8],
    rows: NDArray[np.uint32],
) -> None: ...
