"""Numbers words in order of first use, with a hash table that the caller keeps.

Words come as UTF-8 text in which a line feed ends each. A slot is (where its word starts, plus 1;
the low half of the word's hash above its number).
"""

from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy

cdef enum:
    BLOCK = 64

cdef extern from "simd.h" nogil:
    void prefetch(const void *address)


cdef struct Key:
    const uint8_t *start
    int64_t size
    uint64_t hash


cdef inline const uint8_t *read_key(
    const uint8_t *at, int64_t n_characters, uint64_t seed, Key *key
) noexcept nogil:
    """Hash at most the first `n_characters` of a word, and return where the next word starts."""
    cdef uint64_t mixed = seed
    key.start = at
    while at[0] != c'\n':
        n_characters -= at[0] & 0xC0 != 0x80
        if n_characters < 0:
            break
        mixed = (mixed ^ mixed >> 32 ^ at[0]) * 0x9E3779B97F4A7C15ULL
        at += 1
    key.size, key.hash = at - key.start, mixed
    while at[0] != c'\n':
        at += 1
    return at + 1


cdef inline bint is_spelled(const uint8_t *word, const Key *key) noexcept nogil:
    cdef int64_t index
    for index in range(key.size):
        if word[index] != key.start[index]:
            return False
    return word[key.size] == c'\n'


cdef inline uint64_t slot_of(
    const Key *key, const uint8_t *entered, const uint64_t *slots, uint64_t mask
) noexcept nogil:
    """The key's slot, or the empty one where it belongs."""
    cdef uint64_t slot = key.hash >> 32 & mask
    while slots[2 * slot] and not (
        slots[2 * slot + 1] >> 32 == <uint32_t>key.hash
        and is_spelled(entered + slots[2 * slot] - 1, key)
    ):
        slot = (slot + 1) & mask
    return slot


def number(
    const uint8_t[::1] wanted,
    int64_t n_characters,           # only so many of each word count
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
    cdef int64_t first = 0, index, count
    cdef uint64_t slot, mask = slots.shape[0] - 1
    cdef Key keys[BLOCK]
    with nogil:
        while first < numbers.shape[0]:
            count = min(<int64_t>BLOCK, numbers.shape[0] - first)
            for index in range(count):
                at = read_key(at, n_characters, seed, &keys[index])
                prefetch(&slots[keys[index].hash >> 32 & mask, 0])
            for index in range(count):
                slot = slot_of(&keys[index], &entered[0], &slots[0, 0], mask)
                if enter and not slots[slot, 0]:
                    n_entered += 1
                    slots[slot, 0], slots[slot, 1] = size + 1, keys[index].hash << 32 | n_entered
                    memcpy(&entered[size], keys[index].start, keys[index].size)
                    size += keys[index].size + 1
                    entered[size - 1] = c'\n'
                numbers[first + index] = <int32_t>slots[slot, 1]
            first += count
    return size, n_entered
