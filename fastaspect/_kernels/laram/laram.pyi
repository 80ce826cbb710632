import numpy as np
from numpy.typing import NDArray

from fastaspect._utils.arrays import Floats, Floats32, Ids, Ints

def infer(
    codes: NDArray[np.uint32],
    offsets: Ints,
    word_ids: Ids,
    ratings: Floats32,
    table: Floats32,
    concentration: Floats32,
    n_common: int,
    by_word: bool,
    noise: float,
    weight_variance: float,
    segments: Floats32,
    places: Ids,
    posteriors: Floats32,
    statistics: Floats32 | None,
    met: NDArray[np.uint8] | None,
    clauses: Ints,
    readings: Floats32,
) -> tuple[float, float, int]: ...
def drain(statistics: Floats32, met: NDArray[np.uint8], totals: Floats) -> None: ...
