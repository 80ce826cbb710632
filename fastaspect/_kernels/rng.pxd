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
