import numpy as np
from numpy.typing import NDArray

from fastaspect.models.clause.descent import Lesson, Rates
from fastaspect.models.clause.network import Reader, Weights

def learn(
    reader: Reader,
    weights: Weights,
    lesson: Lesson,
    rates: Rates,
    reviews: NDArray[np.int64],
    random: int,
) -> None: ...
