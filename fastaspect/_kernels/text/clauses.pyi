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
    COLON = 6
    DASH = 7
    BULLET = 8
    CONTRAST = 9
    HEADING = 10
    HEADING_OR_NAME = 11
    PAUSE = 12
    FULL_STOP = 13
    STOP = 14

def mark_clauses(
    codes: NDArray[np.uint32], offsets: NDArray[np.int64], roles: NDArray[np.uint8]
) -> None: ...
