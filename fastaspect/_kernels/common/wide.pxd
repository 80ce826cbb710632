# setup.py builds a kernel that cimports from here for AVX-512 with VNNI too.
from libc.stdint cimport int16_t


cdef extern from "wide.h" nogil:
    enum: WIDTH

    ctypedef struct fw:
        pass

    ctypedef struct iw:
        pass

    fw fw_load(const float *source)
    void fw_store(float *target, fw a)
    void fw_store_rounded(int16_t *target, fw a)
    fw fw_splat(float value)

    fw fw_add(fw a, fw b)
    fw fw_mul(fw a, fw b)
    fw fw_div(fw a, fw b)
    fw fw_min(fw a, fw b)
    fw fw_max(fw a, fw b)
    fw fw_fma(fw a, fw b, fw c)  # a * b + c

    iw iw_zero()
    iw iw_add(iw a, iw b)
    # Lane i gains pair[0] * pairs[2 * i] + pair[1] * pairs[2 * i + 1].
    iw iw_add_products(iw sums, const int16_t *pair, const int16_t *pairs)
    fw iw_to_floats(iw sums)
