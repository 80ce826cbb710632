"""Between sweeps: one pass over a table of counts that merges, freezes and averages it."""

from libc.stdint cimport int32_t
from libc.string cimport memset

from fastaspect._kernels.common.simd cimport (
    LANES, f8, f8_add, f8_fma, f8_from_ints, f8_load, f8_splat, f8_store, f8_sub,
)

cdef enum:
    TILE = 32


def refresh(
    int32_t[:, :, ::1] counts,          # INOUT (workers, words, columns)
    const float[:, ::1] prior,          # IN  (words, columns), or one row for every word
    float rate,                         # IN  the weight of these counts in the mean
    bint clear,                         # IN  leave zeros, not the merged counts in counts[0]
    float[:, ::1] weights,              # OUT count + prior
    float[:, ::1] mean,                 # INOUT
    int32_t[::1] totals,                # OUT (columns,)
):
    cdef Py_ssize_t n_words = counts.shape[1], n_columns = counts.shape[2]
    cdef Py_ssize_t prior_step = n_columns if prior.shape[0] > 1 else 0
    cdef Py_ssize_t tile, first, n_rows, worker, block, column

    totals[:] = 0
    with nogil:
        for tile in range((n_words + TILE - 1) // TILE):
            first = tile * TILE
            n_rows = min(<Py_ssize_t>TILE, n_words - first)
            for worker in range(1, counts.shape[0]):
                _move(&counts[worker, first, 0], &counts[0, first, 0], n_rows * n_columns)
            for block in range(n_columns // LANES):
                column = block * LANES
                _refresh_block(
                    &counts[0, first, column], &prior[0, column] + first * prior_step, n_rows,
                    n_columns, prior_step, rate, &weights[first, column], &mean[first, column],
                    &totals[column],
                )
            if clear:
                memset(&counts[0, first, 0], 0, n_rows * n_columns * sizeof(int32_t))


cdef inline void _move(int32_t *source, int32_t *target, Py_ssize_t size) noexcept nogil:
    cdef Py_ssize_t index
    for index in range(size):
        target[index] += source[index]
    memset(source, 0, size * sizeof(int32_t))


cdef inline void _refresh_block(
    const int32_t *counts, const float *prior, Py_ssize_t n_rows, Py_ssize_t step,
    Py_ssize_t prior_step, float rate, float *weights, float *mean, int32_t *totals,
) noexcept nogil:
    cdef Py_ssize_t row, lane
    cdef int32_t sums[LANES]
    cdef f8 count, old

    memset(sums, 0, sizeof(sums))
    for row in range(n_rows):
        for lane in range(LANES):
            sums[lane] += counts[row * step + lane]
        count = f8_from_ints(&counts[row * step])
        f8_store(&weights[row * step], f8_add(count, f8_load(&prior[row * prior_step])))
        if rate:
            old = f8_load(&mean[row * step])
            f8_store(&mean[row * step], f8_fma(f8_sub(count, old), f8_splat(rate), old))
    for lane in range(LANES):
        totals[lane] += sums[lane]
