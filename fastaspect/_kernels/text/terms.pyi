from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from fastaspect._utils.arrays import Ids, Ints

def find_keys(codes: NDArray[np.uint32], pairs: Ids, keys: Ints) -> None: ...
def spell_terms(
    keys: Ints,
    words: tuple[str, ...],
    negation: str,
    joiner: str,
    spell_last: Callable[[str], str],
    last_spellings: list[str | None],
    known: dict[str, int],
    numbers: Ids,
) -> None: ...
