# A hash table of word pairs. A slot holds two 20-bit symbols above a 24-bit value; 0 is empty.
from libc.stdint cimport uint64_t


cdef enum:
    SYMBOL_BITS = 20
    VALUE_BITS = 24
    VALUE_MASK = 0xFFFFFF
    # In a table of rows, this bit says that a key whose home is this slot lies further on.
    DISPLACED = 0x800000
    ROW_MASK = 0x7FFFFF


cdef inline uint64_t pair_key(uint64_t first, uint64_t second) noexcept nogil:
    return first << SYMBOL_BITS | second


cdef inline uint64_t home_slot(uint64_t key, uint64_t mask) noexcept nogil:
    return (key * 0x9E3779B97F4A7C15ULL) >> 36 & mask


cdef inline uint64_t find_slot(const uint64_t *slots, uint64_t mask, uint64_t key) noexcept nogil:
    """The key's slot, or the empty one where it belongs. The table is never full."""
    cdef uint64_t slot = home_slot(key, mask)
    while (slots[slot] != 0) & (slots[slot] >> VALUE_BITS != key):
        slot = (slot + 1) & mask
    return slot


cdef inline uint64_t find_row_from(
    const uint64_t *slots, uint64_t mask, uint64_t key, uint64_t home, uint64_t otherwise
) noexcept nogil:
    """The key's row, if it has one. Its home nearly always settles that, with no branch."""
    cdef uint64_t rest = slots[home] ^ key << VALUE_BITS
    cdef uint64_t matches = -<uint64_t>(rest - 1 < VALUE_MASK)
    if rest & ~matches & DISPLACED:
        return slots[find_slot(slots, mask, key)] & ROW_MASK or otherwise
    return otherwise ^ (otherwise ^ rest & ROW_MASK) & matches


cdef inline uint64_t find_row(const uint64_t *slots, uint64_t mask, uint64_t key) noexcept nogil:
    return find_row_from(slots, mask, key, home_slot(key, mask), 0)
