from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

class Role(IntEnum):
    WORD = 0
    CONJUNCTION = 1
    PROS = 2
    CONS = 3
    VERDICT = 4
    PUNCTUATION = 5
    COMMA = 6
    COLON = 7

class Section(IntEnum):
    PROSE = 0
    UNDER_PROS = 1
    UNDER_CONS = 2

class Limit(IntEnum):
    SHORTEST_CLAUSE = 2
    LONG_CLAUSE = 24
    LONGEST_CLAUSE = 48
    LONGEST_SENTENCE = 128

def cut_clauses(
    codes: NDArray[np.uint32],
    offsets: NDArray[np.int64],
    roles: NDArray[np.uint8],
    clauses: NDArray[np.int64],
    counts: NDArray[np.int64],
) -> int: ...
