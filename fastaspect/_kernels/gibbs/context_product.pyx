"""Rows times a matrix that each row's context chooses.

Unlike BLAS, it sums a row in one order whatever the batch, so a rating does not depend on that.
"""

from libc.stdint cimport int32_t

from fastaspect._kernels.common.simd cimport LANES, f8, f8_fma, f8_load, f8_splat, f8_store, f8_zero


def multiply(
    const float[:, ::1] rows,           # IN  (rows, features)
    const int32_t[::1] contexts,        # IN  (rows,)
    const float[:, :, ::1] matrices,    # IN  (contexts, features, width)
    float[:, ::1] products,             # OUT (rows, width)
):
    cdef Py_ssize_t row, block, feature
    cdef f8 total, weights
    with nogil:
        for row in range(rows.shape[0]):
            for block in range(matrices.shape[2] // LANES):
                total = f8_zero()
                for feature in range(rows.shape[1]):
                    weights = f8_load(&matrices[contexts[row], feature, block * LANES])
                    total = f8_fma(f8_splat(rows[row, feature]), weights, total)
                f8_store(&products[row, block * LANES], total)
