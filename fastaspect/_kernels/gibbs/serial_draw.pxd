# What the exact sweeps share. Both try a phrase's own topic first, and the others only if it moves.
from libc.stdint cimport int64_t, uint64_t

from fastaspect._kernels.common.simd cimport LANES


cdef enum:
    AHEAD = 16  # phrases between asking for a word's counts and reading them


cdef inline double share_of(uint64_t bits) noexcept nogil:
    return <double><int64_t>(bits >> 11) / 9007199254740992.0


cdef inline Py_ssize_t other_topic(
    const float *cumulative, Py_ssize_t width, double target, Py_ssize_t own
) noexcept nogil:
    """The topic at which the weights reach `target`: first its lane, and then its register.

    `cumulative` has running sums down each lane. Rounding never leads to a topic with no weight.
    """
    cdef const float *totals = &cumulative[width - LANES]
    cdef float before[LANES + 1]
    cdef Py_ssize_t index, lane = 0, block = 0

    before[0] = 0
    for index in range(LANES):
        before[index + 1] = before[index] + totals[index]
    if not before[LANES] > 0:
        return own
    target = min(target, before[LANES])
    for index in range(1, LANES):
        lane += before[index] < target
    target = min(target - before[lane], totals[lane])
    for index in range(width // LANES - 1):
        block += cumulative[index * LANES + lane] < target
    return block * LANES + lane
