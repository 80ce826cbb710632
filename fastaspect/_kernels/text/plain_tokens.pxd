# Most tokens are plain, and bit masks find those with no branch for each:
# - up to 12 ASCII letters, digits and inner hyphens, of which only the first may be a capital;
# - the same with an English "'t";
# - a lone "." or ",", or a lone symbol from "!" to "+".
from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t

from fastaspect._kernels.common.byte_masks cimport bytes_between, bytes_equal, lowest_bit


cdef extern from "plain_tokens.h" nogil:
    const uint64_t LOW_BYTES[13]
    const uint32_t HIGH_BYTES[13]
    int64_t copy_tokens(
        const uint8_t *text, uint64_t firsts, uint64_t lasts, uint32_t capitalised,
        uint32_t *first_four, uint32_t *second_four, uint32_t *third_four, uint32_t *flags
    )

cdef struct PlainTokens:
    uint64_t firsts, lasts  # a bit for the first and the last byte of each
    bint more  # False if a token that is not plain follows


cdef inline PlainTokens plain_tokens(const uint8_t *text, bint english) noexcept nogil:
    """The tokens in the next 64 bytes, up to the first that needs the full rules."""
    cdef uint64_t capitals = bytes_between(text, c'A', c'Z')
    cdef uint64_t letters = bytes_between(text, c'a', c'z') | capitals
    cdef uint64_t inside = letters | bytes_between(text, c'0', c'9')
    cdef uint64_t spaces = bytes_equal(text, c' '), apostrophes = bytes_equal(text, c"'")
    cdef uint64_t stops = bytes_equal(text, c'.') | bytes_equal(text, c',')
    cdef uint64_t symbols = bytes_between(text, c'!', c'+') & ~apostrophes
    cdef uint64_t links = bytes_equal(text, c'-') & inside >> 1
    if english:
        links |= apostrophes & bytes_equal(text, c't') >> 1
    inside |= links & inside << 1
    # Each has the bytes that end a run of so many.
    cdef uint64_t two = inside & inside << 1
    cdef uint64_t four = two & two << 2
    cdef uint64_t thirteen = four & four << 4 & four << 8 & inside << 12
    # After a digit or after one letter, a stop may be inside a word, as in "4.5" and "a.m".
    cdef uint64_t lone = stops & ~(stops >> 1) & (~(inside >> 1) | (two & letters) << 1)
    lone |= symbols & ~(symbols >> 1)
    cdef uint64_t wide_gaps = spaces & spaces >> 1 & spaces >> 2
    cdef uint64_t others = ~(inside | spaces | lone) | wide_gaps | thirteen | capitals & two
    # The last two bytes cannot be judged, and a token needs the byte after it to be plain too.
    cdef uint64_t judged = (1ULL << lowest_bit(others | 1ULL << 62)) - 1
    return PlainTokens(
        inside & ~two | lone, (inside & ~(inside >> 1) | lone) & judged >> 1, judged >> 61
    )
