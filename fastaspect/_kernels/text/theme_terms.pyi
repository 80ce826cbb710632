from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from fastaspect._utils.arrays import Ids, Ints

class Fixed(IntEnum):
    SKIPPED = 0
    NEGATION = 1
    NAME = 2
    VERDICT = 3

class Trait(IntEnum):
    COUNTS = 1
    OPENS = 2
    IS_VERB = 4

class Reach(IntEnum):
    PHRASE = ...
    EARLY_NEGATION = ...
    LATE_NEGATION = ...
    PAIR = ...
    PAIR_TERMS = ...

def find_uses(
    codes: NDArray[np.uint32],
    first: Ints,
    after: Ints,
    of_words: Ids,
    traits: NDArray[np.uint8],
    phrases: Ids,
    negated: Ids,
    uses: Ints,
) -> int: ...
def best_ranks(
    uses: Ints,
    places: Ids,
    ranks: NDArray[np.uint16],
    aspect_of_rank: Ids,
    aspects: Ids,
    best: Ids,
) -> None: ...
