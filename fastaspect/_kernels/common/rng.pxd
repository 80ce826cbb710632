# SplitMix64. A stream is one uint64 from SeedSequence.generate_state; a kernel copies it to a
# local, draws from that, and stores it back.
from libc.stdint cimport int32_t, uint64_t


cdef inline uint64_t random_bits(uint64_t *stream) noexcept nogil:
    stream[0] += 0x9E3779B97F4A7C15ULL
    cdef uint64_t bits = stream[0]
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9ULL
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EBULL
    return bits ^ (bits >> 31)


cdef inline float random_uniform(uint64_t *stream) noexcept nogil:
    """Strictly between 0 and 1, so that a draw never lands on a state with no weight."""
    return <float><int32_t>(random_bits(stream) >> 40 | 1) * <float>(1.0 / 16777216)


cdef inline uint64_t random_bits_at(uint64_t key, uint64_t place) noexcept nogil:
    """The stream `key` at any place, so that work can be split anywhere and draw the same."""
    cdef uint64_t stream = key + place * 0x9E3779B97F4A7C15ULL
    return random_bits(&stream)


cdef inline Py_ssize_t draw_index(
    const double *cumulative, Py_ssize_t count, uint64_t bits
) noexcept nogil:
    """An index drawn in proportion to weights, from their running sums."""
    cdef double target = <double>(bits >> 11 | 1) / 9007199254740992.0 * cumulative[count - 1]
    cdef Py_ssize_t index, drawn = 0
    for index in range(count - 1):
        drawn += cumulative[index] < target
    return drawn
