from collections.abc import Callable, Sequence
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

class Kind(IntEnum):
    SPACE = 1
    LINE_BREAK = 2
    SYMBOL = 3
    APOSTROPHE = 4
    HYPHEN = 5
    MARK = 6
    DIGIT = 7
    LOWER = 8
    UPPER = 9

class Scanner:
    def __init__(
        self, kinds_of_block: Callable[[int], bytes], english: bool, with_spans: bool, seed: int
    ) -> None: ...
    def scan(self, texts: Sequence[str], lengths: NDArray[np.int64]) -> None: ...
    def new_words(
        self, fold: Callable[[str], str], unstretch: Callable[[str], str]
    ) -> tuple[bytes, int]: ...
    def last_batch(self) -> tuple[memoryview | bytearray, memoryview | bytearray]: ...

def measure(texts: tuple[str, ...], sizes: NDArray[np.int64]) -> None: ...
def renumber(
    scanned: NDArray[np.uint32], word_ids: NDArray[np.uint32], codes: NDArray[np.uint32]
) -> None: ...
