import numpy as np
from numpy.typing import NDArray

from fastaspect._utils.arrays import Floats32, Ids, Ints

def sweep(
    heads: Ids,
    modifiers: Ids,
    offsets: Ints,
    contexts: Ids,
    polarities: Ids,
    head_weights: Floats32,
    modifier_weights: Floats32,
    scales_by_level: Floats32,
    scales_by_topic: Floats32,
    polarity_table: Floats32,
    n_topics: int,
    alpha: float,
    key: int,
    first_document: int,
    stop_document: int,
    topics: NDArray[np.uint16],
    levels: NDArray[np.uint8],
    head_counts: Ids,
    modifier_counts: Ids,
    level_counts: Ids,
    polarity_counts: Ids,
    scratch: Floats32,
) -> float: ...
