"""Numbers 64-bit keys in order of first use, with a hash table that the caller keeps."""

from libc.stdint cimport int32_t, int64_t, uint64_t


def number_keys(
    const int64_t[::1] keys,
    int32_t[::1] slots,
    int64_t[::1] known,
    int64_t n_known,
    int32_t[::1] numbers,
):
    """Write each key's place in `known` to `numbers`, adding new keys. Returns the new `n_known`.

    `slots` holds places in `known`, or -1. Its length is a power of two, and both have room for
    every key to be new.
    """
    cdef int64_t index, key
    cdef uint64_t slot, mask = slots.shape[0] - 1
    with nogil:
        for index in range(keys.shape[0]):
            key = keys[index]
            slot = <uint64_t>key * 0x9E3779B97F4A7C15ULL
            slot = (slot ^ slot >> 32) * 0x9E3779B97F4A7C15ULL >> 32 & mask
            while slots[slot] >= 0 and known[slots[slot]] != key:
                slot = (slot + 1) & mask
            if slots[slot] < 0:
                slots[slot], known[n_known] = n_known, key
                n_known += 1
            numbers[index] = slots[slot]
    return n_known
