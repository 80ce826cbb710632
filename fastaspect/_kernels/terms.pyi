from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

def spell_terms(
    negated: NDArray[np.uint8],
    firsts: NDArray[np.int32],
    lasts: NDArray[np.int32],
    words: tuple[str, ...],
    negation: str,
    joiner: str,
    spell_last: Callable[[str], str],
    numbers: NDArray[np.int32],
) -> tuple[str, ...]: ...
