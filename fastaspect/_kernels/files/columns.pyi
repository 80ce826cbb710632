from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from fastaspect._utils.arrays import Ints

_Cell = TypeVar("_Cell")

def number_cells(cells: Sequence[_Cell], numbers: Ints) -> list[_Cell]: ...
def measure_cells(cells: Sequence[Any], lengths: Ints) -> None: ...
def strip_cells(
    cells: Sequence[Any], as_text: Callable[[int], str], lengths: Ints
) -> list[str]: ...
def hash_texts(texts: Sequence[str], hashes: NDArray[np.uint64]) -> None: ...
