"""Arrays laid out as the vector kernels need them: padded to whole registers, and aligned."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastaspect._kernels.common.constants import LANES
from fastaspect._utils.arrays import Floats32

_CACHE_LINE = 64


def padded(width: int) -> int:
    """The width rounded up to whole vector registers."""
    return -(-width // LANES) * LANES


def aligned_zeros(*shape: int) -> Floats32:
    """Zeros that start on a cache line, so that no padded row straddles two."""
    size = int(np.prod(shape))
    spare = np.zeros(size + _CACHE_LINE // 4, np.float32)
    start = -spare.ctypes.data % _CACHE_LINE // 4
    return spare[start : start + size].reshape(shape)


def vector_rows(table: NDArray[Any]) -> Floats32:
    """An aligned float32 copy whose last axis is padded with zeros to whole registers."""
    rows = aligned_zeros(*table.shape[:-1], padded(table.shape[-1]))
    rows[..., : table.shape[-1]] = table
    return rows
