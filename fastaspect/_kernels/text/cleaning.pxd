from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t

from fastaspect._kernels.common.byte_masks cimport bytes_between, bytes_equal, lowest_bit

cdef enum:
    PADDING = 32  # The NULs that must follow a text, since both kernels read ahead.


cdef struct Cleaned:
    uint8_t* text
    int64_t size
    # Where each byte, and the end, was in the text as given, in characters. NULL if not wanted.
    int32_t* origins
    bint changed  # If not, `origins` is not filled.
    int64_t read, written


cdef inline bint is_letter(uint8_t byte) noexcept nogil:
    return c'a' <= (byte | 0x20) <= c'z'


cdef inline bint is_digit(uint8_t byte) noexcept nogil:
    return c'0' <= byte <= c'9'


cdef void decode_references(Cleaned* cleaned) noexcept nogil
cdef void clean_candidate(Cleaned* cleaned, int64_t at, bint english) noexcept nogil
cdef void finish_pass(Cleaned* cleaned) noexcept nogil


cdef inline uint64_t find_candidates(const uint8_t* text) noexcept nogil:
    """Which of 62 bytes are "<" or "@", start "ww.", or come before "//" or a lone "t"."""
    cdef uint64_t ws = bytes_equal(text, c'w') | bytes_equal(text, c'W')
    cdef uint64_t ts = bytes_equal(text, c't') | bytes_equal(text, c'T')
    cdef uint64_t slashes = bytes_equal(text, c'/'), gaps = ~bytes_between(text, c'A', 127)
    cdef uint64_t found = bytes_equal(text, c'<') | bytes_equal(text, c'@')
    found |= ws & ws >> 1 & bytes_equal(text, c'.') >> 2 | slashes >> 1 & slashes >> 2
    return (found | gaps & ts >> 1 & gaps >> 2) & ~0ULL >> 2


cdef inline Cleaned clean(
    uint8_t* text, int64_t size, int32_t* origins, bint english
) noexcept nogil:
    """It is inline, so that each build of the scanner searches with its own vectors."""
    cdef Cleaned cleaned = Cleaned(text, size, origins, False, 0, 0)
    cdef int64_t block, at
    cdef uint64_t candidates
    decode_references(&cleaned)
    for block in range(0, cleaned.size, 62):
        candidates = find_candidates(text + block)
        while candidates:
            at = block + lowest_bit(candidates)
            candidates &= candidates - 1
            if cleaned.read <= at < cleaned.size:
                clean_candidate(&cleaned, at, english)
    finish_pass(&cleaned)
    return cleaned
