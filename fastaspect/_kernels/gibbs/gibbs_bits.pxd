# How the ARIM sweeps take each topic's value at a review's own level out of a modifier's rows.
from libc.stdint cimport uint8_t, uint16_t, uint32_t

from fastaspect._kernels.common.simd cimport LANES, f8, f8_load


cdef extern from "gibbs_bits.h" nogil:
    float float_of_bits(uint32_t bits)
    uint32_t bits_of_float(float value)
    f8 f8_load_bits(const void *source)
    f8 f8_bits_to_number(f8 a)  # each lane as an int32
    f8 f8_and(f8 a, f8 b)
    f8 f8_or(f8 a, f8 b)
    f8 f8_high_halves(f8 a)  # each lane's bfloat16 as a float
    f8 f8_low_halves(f8 a)
    f8 f8_from_halves(const uint16_t *source, Py_ssize_t step, Py_ssize_t count)  # then zeros
    f8 f8_halves_equal(const uint8_t *high, const uint8_t *low, int value)  # a mask of halves


cdef inline f8 select_levels(
    const void *rows, Py_ssize_t step, const float *masks, Py_ssize_t n_levels
) noexcept nogil:
    """The bits of one row a level, `step` lanes apart, that the level's mask lets through."""
    cdef f8 row, selected = f8_and(f8_load_bits(rows), f8_load(masks))
    cdef Py_ssize_t level
    for level in range(1, n_levels):
        row = f8_load_bits(<const uint32_t *>rows + level * step)
        selected = f8_or(selected, f8_and(row, f8_load(&masks[level * LANES])))
    return selected
