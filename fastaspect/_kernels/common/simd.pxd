# setup.py builds a kernel that cimports from here twice: portable, and for AVX2.
from libc.stdint cimport int32_t


cdef enum:
    LANES = 8


cdef extern from "simd.h" nogil:
    enum: HIGH_HALF  # which of an integer's two halves in memory is the high one

    ctypedef struct f8:
        pass

    void prefetch(const void *address)
    void prefetch_far(const void *address)  # into the second-level cache

    f8 f8_load(const float *source)
    f8 f8_from_ints(const int32_t *source)
    void f8_store(float *target, f8 a)
    f8 f8_zero()
    f8 f8_splat(float value)

    f8 f8_add(f8 a, f8 b)
    f8 f8_sub(f8 a, f8 b)
    f8 f8_mul(f8 a, f8 b)
    f8 f8_div(f8 a, f8 b)
    f8 f8_min(f8 a, f8 b)
    f8 f8_max(f8 a, f8 b)
    f8 f8_fma(f8 a, f8 b, f8 c)  # a * b + c
    f8 f8_where_less(f8 a, f8 b, f8 then)  # 0 in the other lanes
    f8 f8_sqrt(f8 a)
    f8 f8_exp(f8 a)
    f8 f8_log(f8 a)
    f8 f8_tanh(f8 a)

    float f8_first(f8 a)
    float f8_sum(f8 a)
    f8 f8_splat_sum(f8 a)
    f8 f8_splat_max(f8 a)
    f8 f8_sums(const f8 *rows)  # lane i is the sum of rows[i]
