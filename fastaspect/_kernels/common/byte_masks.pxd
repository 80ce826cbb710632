# setup.py builds a kernel that cimports from here for AVX2 and AVX-512 too.
from libc.stdint cimport uint8_t, uint64_t


cdef extern from "byte_masks.h" nogil:
    uint64_t bytes_between(const uint8_t *at, int first, int last)  # a bit for each of 64 bytes
    uint64_t lowest_bit(uint64_t bits)
    uint64_t highest_bit(uint64_t bits)
    uint64_t eight_bytes(const uint8_t *at)
    uint64_t top_bits_between(uint64_t bytes, int first, int last)
    uint64_t lower_case(uint64_t bytes)


cdef inline uint64_t bytes_equal(const uint8_t *at, int byte) noexcept nogil:
    return bytes_between(at, byte, byte)
