"""A hash table from words to numbers, on UTF-8 text in which a line feed ends each word.

A slot is (where its word starts, plus 1; the low half of the word's hash above its number).
"""

from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t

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


def fill(bytes text, const int32_t[::1] numbers, uint64_t seed, uint64_t[:, ::1] slots):
    """Enter a word for each number. The slots are zeros, a power of two, and more than enough."""
    cdef const uint8_t *first = text
    cdef const uint8_t *at = first
    cdef int64_t word, size = len(text)
    cdef uint64_t slot, mask = slots.shape[0] - 1
    cdef Key key
    with nogil:
        for word in range(numbers.shape[0]):
            at = read_key(at, size, seed, &key)
            slot = key.hash >> 32 & mask
            while slots[slot, 0]:
                slot = (slot + 1) & mask
            slots[slot, 0] = key.start - first + 1
            slots[slot, 1] = key.hash << 32 | <uint32_t>numbers[word]


def find(
    bytes text, uint64_t seed, const uint64_t[:, ::1] slots, bytes wanted, int64_t n_characters,
    int32_t[::1] numbers,
):
    """Write the number under the first `n_characters` of each wanted word, or 0."""
    cdef const uint8_t *entered = text
    cdef const uint8_t *at = wanted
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
                slot = keys[index].hash >> 32 & mask
                while slots[slot, 0] and not (
                    slots[slot, 1] >> 32 == <uint32_t>keys[index].hash
                    and is_spelled(entered + slots[slot, 0] - 1, &keys[index])
                ):
                    slot = (slot + 1) & mask
                numbers[first + index] = <int32_t>slots[slot, 1]
            first += count
