"""Counts words and pairs of neighbouring words, looks pairs up, and searches for headings."""

from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t

from fastaspect._kernels.clause.clause_table cimport (
    DISPLACED, VALUE_BITS, VALUE_MASK, find_row, find_slot, home_slot, pair_key
)
from fastaspect._kernels.common.codes cimport CLAUSE_START, FLAG_BITS, SENTENCE_START


cdef extern from "simd.h" nogil:
    void prefetch(const void *address)

cdef enum:
    BATCH = 256


def count_words(const uint32_t[::1] codes, int64_t[::1] counts):
    """Add each token to the count of its word."""
    cdef int64_t token
    with nogil:
        for token in range(codes.shape[0]):
            counts[codes[token] >> FLAG_BITS] += 1


def find_headed(
    const uint32_t[::1] codes,
    const int64_t[::1] offsets,     # of the reviews to search
    const uint8_t[::1] is_heading,  # 1 for each word that can be a heading
    const uint8_t[::1] is_colon,
    uint8_t[::1] found,             # INOUT 1 for each review that may have a heading
):
    """A heading comes before a colon or a new sentence."""
    cdef int64_t review, token, index, stop
    cdef uint8_t any_heading
    with nogil:
        for review in range(found.shape[0]):
            token, stop = offsets[review], offsets[review + 1] - 1
            while token < stop:
                # Headings are rare, so the tokens are passed over eight at a time.
                if token + 8 <= stop:
                    any_heading = 0
                    for index in range(8):
                        any_heading |= is_heading[codes[token + index] >> FLAG_BITS]
                    if not any_heading:
                        token += 8
                        continue
                token += 1
                if is_heading[codes[token - 1] >> FLAG_BITS]:
                    if is_colon[codes[token] >> FLAG_BITS] or codes[token] & SENTENCE_START:
                        found[review] = 1


def count_pairs(
    const uint32_t[::1] codes, const int32_t[::1] symbols, uint64_t[::1] slots, uint64_t part,
    uint64_t n_parts
):
    """Count pairs of words whose symbols are not 0, and return how many slots that filled.

    `slots` has a power of two in length, and more empty slots than there are codes. Only one of
    `n_parts` parts of the pairs is counted, and their number is a power of two as well.
    """
    cdef uint64_t keys[BATCH]
    cdef uint64_t mask = slots.shape[0] - 1, previous = 0, symbol, slot, entry
    cdef int64_t token = 0, filled = 0
    cdef int index, n_keys
    with nogil:
        while token < codes.shape[0]:
            n_keys = 0
            while n_keys < BATCH and token < codes.shape[0]:
                symbol = symbols[codes[token] >> FLAG_BITS]
                keys[n_keys] = pair_key(previous, symbol)
                n_keys += (
                    (previous != 0) & (symbol != 0) & ((codes[token] & CLAUSE_START) == 0)
                    & ((previous + symbol) & (n_parts - 1) == part)
                )
                previous = symbol
                token += 1
            for index in range(n_keys):
                prefetch(&slots[home_slot(keys[index], mask)])
            for index in range(n_keys):
                slot = find_slot(&slots[0], mask, keys[index])
                entry = slots[slot]
                filled += entry == 0
                entry |= keys[index] << VALUE_BITS
                slots[slot] = entry + ((entry & VALUE_MASK) != VALUE_MASK)
    return filled


def insert(const uint64_t[::1] entries, uint64_t[::1] slots):
    """Put the entries that are not empty into a table that has room for them."""
    cdef uint64_t mask = slots.shape[0] - 1, entry
    cdef int64_t index
    with nogil:
        for index in range(entries.shape[0]):
            entry = entries[index]
            if entry:
                slots[find_slot(&slots[0], mask, entry >> VALUE_BITS)] = entry


def mark_displaced(uint64_t[::1] slots):
    """Make a table of rows ready for `find_pairs`."""
    cdef uint64_t mask = slots.shape[0] - 1, slot, home
    with nogil:
        for slot in range(mask + 1):
            home = home_slot(slots[slot] >> VALUE_BITS, mask)
            if slots[slot] and home != slot & mask - 1:
                slots[home] |= DISPLACED


def look_up(const uint64_t[::1] keys, const uint64_t[::1] slots, int32_t[::1] values):
    """Each key's row, and 0 for a key that the table lacks."""
    cdef uint64_t mask = slots.shape[0] - 1
    cdef int64_t index
    with nogil:
        for index in range(keys.shape[0]):
            values[index] = find_row(&slots[0], mask, keys[index])
