from libc.stdint cimport int32_t, int64_t, uint8_t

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


cdef Cleaned clean(uint8_t* text, int64_t size, int32_t* origins, bint english) noexcept nogil
