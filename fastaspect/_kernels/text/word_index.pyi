import numpy as np
from numpy.typing import NDArray

from fastaspect._utils.arrays import Ids

def number(
    wanted: bytes,
    stem_length: int,
    enter: bool,
    seed: int,
    size: int,
    n_entered: int,
    entered: NDArray[np.uint8],
    slots: NDArray[np.uint64],
    numbers: Ids,
) -> tuple[int, int]: ...
