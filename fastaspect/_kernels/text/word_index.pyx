"""Numbers words in order of first use, with a hash table that the caller keeps.

Words come as UTF-8 text in which a line feed ends each. A slot is (where its word starts, plus 1;
the low half of the word's hash above its number).
"""

from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memchr, memcmp, memcpy, memset

cdef enum:
    BLOCK = 64
    SHORTEST_SINGULAR = 3

cdef extern from "simd.h" nogil:
    void prefetch(const void *address)

cdef extern from "byte_masks.h" nogil:
    uint64_t eight_bytes(const uint8_t *at)


cdef struct Key:
    const uint8_t *start
    int64_t size
    uint64_t hash


cdef inline uint64_t first_bytes(
    const uint8_t *at, int64_t size, const uint8_t *end
) noexcept nogil:
    """Up to eight bytes, of which there is at least one. Nothing is read from `end` on."""
    cdef uint8_t last[8]
    if end - at < 8:
        memset(last, 0, 8)
        at = <uint8_t *>memcpy(last, at, end - at)
    return eight_bytes(at) << 64 - 8 * min(size, <int64_t>8)


cdef inline const uint8_t *read_key(
    const uint8_t *at, const uint8_t *end, int64_t stem_length, uint64_t seed, Key *key
) noexcept nogil:
    """Hash a word or its stem, and return where the next word starts."""
    cdef const uint8_t *line_end = <const uint8_t *>memchr(at, c'\n', end - at)
    cdef int64_t index, size = line_end - at
    cdef uint64_t mixed = seed
    if stem_length:
        size = stem_size(at, size, end, stem_length)
    for index in range(0, size, 8):
        mixed = (mixed ^ first_bytes(at + index, size - index, end)) * 0x9E3779B97F4A7C15ULL
        mixed = (mixed ^ mixed >> 32) * (seed | 1)
    key[0] = Key(at, size, mixed ^ mixed >> 32)
    return line_end + 1


cdef inline int64_t stem_size(
    const uint8_t *word, int64_t size, const uint8_t *end, int64_t stem_length
) noexcept nogil:
    cdef int64_t shortest = SHORTEST_SINGULAR
    # In ASCII, a character is a byte.
    if stem_length > 7 or first_bytes(word, 8, end) & 0x8080808080808080ULL:
        shortest = prefix_size(word, size, shortest)
        stem_length = prefix_size(word, size, stem_length)
    size = min(size, stem_length)
    return size - (size > shortest and word[size - 1] == c's')


cdef inline int64_t prefix_size(
    const uint8_t *word, int64_t size, int64_t n_characters
) noexcept nogil:
    cdef int64_t index
    for index in range(size if n_characters < size else 0):
        n_characters -= word[index] & 0xC0 != 0x80
        if n_characters < 0:
            return index
    return size


cdef inline bint is_spelled(const uint8_t *word, int64_t room, const Key *key) noexcept nogil:
    return key.size < room and word[key.size] == c'\n' and memcmp(word, key.start, key.size) == 0


cdef inline uint64_t slot_of(
    const Key *key, const uint8_t *entered, int64_t size, const uint64_t *slots, uint64_t mask
) noexcept nogil:
    """The key's slot, or the empty one where it belongs."""
    cdef uint64_t slot = key.hash >> 32 & mask
    while slots[2 * slot] and not (
        slots[2 * slot + 1] >> 32 == <uint32_t>key.hash
        and is_spelled(entered + slots[2 * slot] - 1, size + 1 - slots[2 * slot], key)
    ):
        slot = (slot + 1) & mask
    return slot


def number(
    const uint8_t[::1] wanted,
    int64_t stem_length,            # 0 for whole words
    bint enter,                     # give each new word the next number
    uint64_t seed,
    int64_t size,                   # the bytes of `entered` in use
    int64_t n_entered,
    uint8_t[::1] entered,           # INOUT with room for all of `wanted`, if it is to be entered
    uint64_t[:, ::1] slots,         # INOUT a power of two, and more than there will be words
    int32_t[::1] numbers,           # OUT from 1 on, and 0 for a word that is not there
):
    """Returns the new `size` and `n_entered`."""
    cdef const uint8_t *at = &wanted[0]
    cdef const uint8_t *end = at + wanted.shape[0]
    cdef int64_t first = 0, index, count
    cdef uint64_t slot, mask = slots.shape[0] - 1
    cdef Key keys[BLOCK]
    with nogil:
        while first < numbers.shape[0]:
            count = min(<int64_t>BLOCK, numbers.shape[0] - first)
            for index in range(count):
                at = read_key(at, end, stem_length, seed, &keys[index])
                prefetch(&slots[keys[index].hash >> 32 & mask, 0])
            for index in range(count):
                slot = slot_of(&keys[index], &entered[0], size, &slots[0, 0], mask)
                if enter and not slots[slot, 0]:
                    n_entered += 1
                    slots[slot, 0], slots[slot, 1] = size + 1, keys[index].hash << 32 | n_entered
                    memcpy(&entered[size], keys[index].start, keys[index].size)
                    size += keys[index].size + 1
                    entered[size - 1] = c'\n'
                numbers[first + index] = <int32_t>slots[slot, 1]
            first += count
    return size, n_entered
