import numpy as np
from numpy.typing import NDArray

from fastaspect.arrays import Ids

def fill(text: bytes, numbers: Ids, seed: int, slots: NDArray[np.uint64]) -> None: ...
def find(
    text: bytes,
    seed: int,
    slots: NDArray[np.uint64],
    wanted: bytes,
    n_characters: int,
    numbers: Ids,
) -> None: ...
