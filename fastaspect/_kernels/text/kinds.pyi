from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

N_NOUN_GROUPS: int

# Python looks their members up by the names in data/english.toml; kinds.pxd lists them.
class Kind(IntEnum):
    NOUN = 0
    OPINION = 1
    QUALIFIER = 2

class Trait(IntEnum):
    NEGATIVE = 1

def find_kinds(
    codes: NDArray[np.uint32],
    words: NDArray[np.void],
    kind_of_tag: NDArray[np.uint8],
    tags: NDArray[np.uint8],
) -> None: ...
