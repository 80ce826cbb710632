import numpy as np
from numpy.typing import NDArray

from fastaspect.models.clause.network import Inputs, Weights
from fastaspect.models.clause.trainer import Rates, Targets

def learn(
    inputs: Inputs,
    weights: Weights,
    targets: Targets,
    rates: Rates,
    reviews: NDArray[np.int64],
    random: int,
) -> None: ...
def merge(
    rows: NDArray[np.float32],
    first: NDArray[np.float32],
    second: NDArray[np.float32],
    shares: NDArray[np.float32],
) -> None: ...
