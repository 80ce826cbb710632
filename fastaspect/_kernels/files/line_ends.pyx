"""Every kind of line end as a line feed. `bytes.replace` is slow to look for two bytes."""

from libc.string cimport memchr, memcpy


def with_line_feeds(bytes text not None):
    """Each CR LF, and each CR alone, becomes LF."""
    cdef const char *at = text
    cdef const char *end = at + len(text)
    cdef const char *found = <const char *>memchr(at, c"\r", end - at)
    if not found:
        return text
    cdef bytearray result = bytearray(len(text))
    cdef char *first = result
    cdef char *out = first
    while found:
        memcpy(out, at, found - at)
        out[found - at] = c"\n"
        out += found - at + 1
        at = found + 1 + (found + 1 < end and found[1] == c"\n")
        found = <const char *>memchr(at, c"\r", end - at)
    memcpy(out, at, end - at)
    return first[:out - first + (end - at)]
