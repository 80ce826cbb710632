"""Arrays laid out as the vector kernels need them: padded to whole registers, and aligned."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastaspect._kernels.common.alignment import floats_to_boundary
from fastaspect._kernels.common.constants import LANES
from fastaspect._utils.arrays import Floats32

_CACHE_LINE = 64
_HUGE_PAGE = 1 << 21


def padded(width: int) -> int:
    """The width rounded up to whole vector registers."""
    return -(-width // LANES) * LANES


def aligned_zeros(*shape: int) -> Floats32:
    """Zeros that start on a cache line, so that no padded row straddles two.

    A large table starts on a huge page and fills its last one. NumPy asks Linux for such pages from
    4 MB on, and rows that are read at random then come about twice as fast.
    """
    size = int(math.prod(shape))
    boundary = _HUGE_PAGE if 4 * size >= _HUGE_PAGE // 2 else _CACHE_LINE
    spare = np.zeros((-(-4 * size // boundary) + 1) * boundary // 4, np.float32)
    start = floats_to_boundary(spare, boundary)
    return spare[start : start + size].reshape(shape)


def vector_rows(table: NDArray[Any]) -> Floats32:
    """An aligned float32 copy whose last axis is padded with zeros to whole registers."""
    rows = aligned_zeros(*table.shape[:-1], padded(table.shape[-1]))
    rows[..., : table.shape[-1]] = table
    return rows
