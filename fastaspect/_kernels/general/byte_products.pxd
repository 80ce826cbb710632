from libc.stdint cimport int8_t, uint8_t

from fastaspect._kernels.common.wide cimport fw, iw


cdef extern from "byte_products.h" nogil:
    enum:
        BYTE_ZERO
        TILE_ROWS
        TILE_VECTORS

    # Lane i gains the sum over j < 4 of four[j] * fours[4 * i + j].
    iw iw_add_byte_products(iw sums, const uint8_t *four, const int8_t *fours)
    float fw_least(fw a)
    float fw_most(fw a)
    # Rounds lanes that lie from 0 to 255.
    void fw_store_bytes(uint8_t *target, fw a)
