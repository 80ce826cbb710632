"""Between ARIM's sharded sweeps: count the draws, and freeze the modifiers' estimate ψ.

A modifier has a value for every level and topic, so with many topics memory sets a sweep's pace.
They are frozen as bfloat16, the high half of a float, which is within 0.4%. A pair of registers of
topics shares one, the first in the high halves of its lanes.
"""

from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t, uint32_t

from fastaspect._kernels.common.simd cimport LANES, prefetch
from fastaspect._kernels.gibbs.gibbs_bits cimport bits_of_float, float_of_bits

cdef enum:
    BATCH = 128  # phrases between asking for a count and adding to it


def count(
    const int32_t[::1] heads,                   # IN
    const int32_t[::1] modifiers,               # IN
    const int64_t[::1] offsets,                 # IN
    const uint16_t[::1] topics,                 # IN  (phrases,)
    const uint8_t[:, ::1] levels,               # IN  (reviews, width)
    Py_ssize_t first_review,
    Py_ssize_t stop_review,
    int32_t[:, ::1] head_counts,                # INOUT (heads, width)
    int32_t[:, :, ::1] modifier_counts,         # INOUT (modifiers, levels, width)
):
    cdef Py_ssize_t n_levels = modifier_counts.shape[1], width = modifier_counts.shape[2]
    cdef Py_ssize_t review = first_review, start = offsets[first_review]
    cdef Py_ssize_t stop, end, phrase, topic, row, n_cells, index
    cdef int32_t *head_table = &head_counts[0, 0]
    cdef int32_t *modifier_table = &modifier_counts[0, 0, 0]
    cdef const uint8_t *own_levels
    cdef int32_t *cells[2 * BATCH]
    with nogil:
        while start < offsets[stop_review]:
            stop, n_cells = min(start + BATCH, offsets[stop_review]), 0
            while start < stop:
                end, own_levels = min(offsets[review + 1], stop), &levels[review, 0]
                for phrase in range(start, end):
                    topic = topics[phrase]
                    row = modifiers[phrase] * n_levels + own_levels[topic]
                    cells[n_cells] = &head_table[heads[phrase] * width + topic]
                    cells[n_cells + 1] = &modifier_table[row * width + topic]
                    prefetch(cells[n_cells])
                    prefetch(cells[n_cells + 1])
                    n_cells += 2
                review += end == offsets[review + 1]
                start = end
            for index in range(n_cells):
                cells[index][0] += 1


def pack(
    const float[:, :, ::1] weights,             # IN  (modifiers, levels, width)  count + prior
    const float[:, ::1] scales,                 # IN  (levels, width)
    float smoothing,                            # IN  the prior
    uint32_t[:, :, :, ::1] packed,              # OUT (modifiers, pairs, levels, lanes)
    float[:, ::1] own_shares,                   # OUT (width, padded levels)
):
    """Round weights times scales, and find what to subtract from that to leave one phrase out."""
    cdef Py_ssize_t width = weights.shape[2], modifier, level, pair, lane, topic
    cdef const float *row
    cdef const float *scale
    cdef uint32_t *target
    cdef uint32_t halves[LANES]
    with nogil:
        for modifier in range(weights.shape[0]):
            for level in range(weights.shape[1]):
                for pair in range(packed.shape[1]):
                    topic = 2 * pair * LANES
                    row, scale = &weights[modifier, level, topic], &scales[level, topic]
                    for lane in range(LANES):
                        halves[lane] = _rounded(row[lane] * scale[lane])
                    if topic + LANES < width:
                        for lane in range(LANES):
                            halves[lane] |= _rounded(row[LANES + lane] * scale[LANES + lane]) >> 16
                    target = &packed[modifier, pair, level, 0]
                    for lane in range(LANES):
                        target[lane] = halves[lane]
        # A count of 1 must come down to the bare prior, which may be less than a rounding error.
        for level in range(weights.shape[1]):
            for topic in range(width):
                own_shares[topic, level] = (
                    float_of_bits(_rounded((<float>1 + smoothing) * scales[level, topic]))
                    - smoothing * scales[level, topic]
                )


cdef inline uint32_t _rounded(float value) noexcept nogil:
    return (bits_of_float(value) + 0x8000U) & 0xFFFF0000U
