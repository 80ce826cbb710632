"""Reduces each review's tokens to one number, or to one row of a table."""

from libc.stdint cimport int8_t, int32_t, int64_t, uint8_t, uint32_t, uint64_t

from fastaspect._kernels.common.codes cimport FLAG_BITS


def sum_values(
    const uint32_t[::1] codes,
    const int64_t[::1] offsets,
    const float[::1] values,        # of each word
    int64_t most,                   # of a longer review, so many evenly spaced tokens count
    float[::1] sums,                # OUT
):
    cdef int64_t review, start, length, step, index
    cdef double total
    with nogil:
        for review in range(sums.shape[0]):
            start, length = offsets[review], offsets[review + 1] - offsets[review]
            step, total = max(length // most, 1), 0
            for index in range(min(length, most)):
                total += values[codes[start + index * step] >> FLAG_BITS]
            sums[review] = <float>total


def sum_rows(
    const int32_t[::1] rows,        # each token's row of the table
    const int64_t[::1] offsets,
    const int8_t[:, ::1] table,
    int32_t[:, ::1] sums,           # INOUT (reviews, the table's columns)
):
    cdef int64_t review, token, column, width = table.shape[1]
    cdef const int8_t *row
    cdef int32_t *total
    with nogil:
        for review in range(sums.shape[0]):
            total = &sums[review, 0]
            for token in range(offsets[review], offsets[review + 1]):
                row = &table[rows[token], 0]
                for column in range(width):
                    total[column] += row[column]


cdef inline uint64_t mix(uint64_t bits) noexcept nogil:
    bits *= 0x9E3779B97F4A7C15ULL
    return bits ^ bits >> 32


def hash_words(const uint8_t[::1] lines, uint64_t[::1] hashes):
    """Hash words, each of which ends in a line feed."""
    cdef int64_t word, at = 0
    cdef uint64_t bits
    with nogil:
        for word in range(hashes.shape[0]):
            bits = 1
            while lines[at] != c'\n':
                bits = mix(mix(bits) + lines[at])
                at += 1
            hashes[word] = bits
            at += 1


def hash_reviews(
    const uint32_t[::1] codes,
    const int64_t[::1] offsets,
    const uint64_t[::1] of_words,
    uint64_t[::1] hashes,           # OUT
):
    cdef int64_t review, start, place
    cdef uint64_t total
    with nogil:
        for review in range(hashes.shape[0]):
            start, total = offsets[review], 0
            # Mixing each word with its place makes the order count.
            for place in range(offsets[review + 1] - start):
                total += mix(of_words[codes[start + place] >> FLAG_BITS] * (2 * place + 1))
            hashes[review] = total
