from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

class Role(IntEnum):
    PLAIN = 0
    LINK = 1
    TITLE = 2
    ABBREVIATION = 3
    CLOSER = 4
    OPENER = 5
    CONTRAST = 6
    PAUSE = 7
    FULL_STOP = 8
    STOP = 9

def mark_clauses(
    codes: NDArray[np.uint32], offsets: NDArray[np.int64], roles: NDArray[np.uint8]
) -> None: ...
