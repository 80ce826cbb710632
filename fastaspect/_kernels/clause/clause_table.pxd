# A hash table of word pairs. A slot holds two 20-bit symbols above a 24-bit value; 0 is empty.
from libc.stdint cimport uint32_t, uint64_t

from fastaspect._kernels.common.integers cimport uw


cdef enum:
    SYMBOL_BITS = 20
    SYMBOL_MASK = 0xFFFFF
    VALUE_BITS = 24
    VALUE_MASK = 0xFFFFFF
    # In a table of rows, this bit says that a key whose home is this slot lies after the next.
    DISPLACED = 0x800000
    ROW_MASK = 0x7FFFFF
    FIRST_FACTOR = 0x21F0AAAD
    SECOND_FACTOR = 0x735A2D97


cdef inline uint64_t pair_key(uint64_t first, uint64_t second) noexcept nogil:
    return first << SYMBOL_BITS | second


cdef inline uint64_t home_slot(uint64_t key, uint64_t mask) noexcept nogil:
    """It is even, so that it shares a cache line with the next."""
    cdef uint32_t mixed = <uint32_t>(key >> SYMBOL_BITS) * FIRST_FACTOR
    mixed += <uint32_t>(key & SYMBOL_MASK) * SECOND_FACTOR
    return (mixed ^ mixed >> 16) & mask - 1


cdef inline uw home_slots(uw first, uw second, uint32_t mask) noexcept nogil:
    """`home_slot` for a register of pairs."""
    cdef uw mixed = first * <uint32_t>FIRST_FACTOR + second * <uint32_t>SECOND_FACTOR
    return (mixed ^ mixed >> 16) & mask - 1


cdef inline uint64_t find_slot(const uint64_t *slots, uint64_t mask, uint64_t key) noexcept nogil:
    """The key's slot, or the empty one where it belongs. The table is never full."""
    cdef uint64_t slot = home_slot(key, mask)
    while (slots[slot] != 0) & (slots[slot] >> VALUE_BITS != key):
        slot = (slot + 1) & mask
    return slot


cdef inline uint64_t find_row(const uint64_t *slots, uint64_t mask, uint64_t key) noexcept nogil:
    return slots[find_slot(slots, mask, key)] & ROW_MASK
