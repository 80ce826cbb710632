import numpy as np
from numpy.typing import NDArray

def floats_to_boundary(floats: NDArray[np.float32], boundary: int) -> int: ...
