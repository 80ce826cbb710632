"""Cuts CSV in UTF-8 into cells, as the csv module does with `skipinitialspace`."""

from cpython.unicode cimport PyUnicode_DecodeUTF8
from libc.stdint cimport int64_t, uint64_t
from libc.string cimport memchr, memcmp, memcpy, memset

# Ratings, dates and names recur. Such a cell shares the string of an earlier one, which spares
# making, hashing and freeing its own.
cdef enum:
    SHORT_BYTES = 32
    SLOT_BITS = 11

cdef struct Earlier:
    const char *start
    Py_ssize_t size
    Py_ssize_t index  # among the cells


def split_records(
    bytes text not None,
    Py_ssize_t start,
    bytes separator not None,
    bint strict,
    int64_t[::1] ends,     # OUT the place in the text after each record
    int64_t[::1] widths,   # OUT its cells
    int64_t[::1] sizes,    # OUT the characters in them
    int64_t[::1] heights,  # OUT its lines, which end with a line feed alone
):
    """Returns all the cells, the number of records, and where a fault follows them, or else -1.

    It reads records from `start` until the arrays are full. If `strict`, it stops before one with a
    fault: text after a closing quote, or a quote that is open at the end of the text. Otherwise
    such text joins its cell, and the end of the text closes the quote.
    """
    cdef const char *data = text
    cdef const char *mark = separator
    cdef Py_ssize_t length = len(text), mark_size = len(separator), at = start, count = 0
    cdef Py_ssize_t line_end, stop, width, size, height
    cdef bint has_quotes
    cdef list cells = []
    cdef Earlier earlier[1 << SLOT_BITS]

    memset(earlier, 0, sizeof(earlier))
    while at < length and count < ends.shape[0]:
        width, size, height = 0, 0, 1
        line_end = _find(data, c"\n", at, length)
        # An empty line has no cell.
        at += at == line_end
        while at <= line_end:
            while at < line_end and data[at] == c" ":
                at += 1
            if at < line_end and data[at] == c'"':
                stop, has_quotes = _find(data, c'"', at + 1, length), False
                while stop + 1 < length and data[stop + 1] == c'"':
                    stop, has_quotes = _find(data, c'"', stop + 2, length), True
                if strict and stop == length:
                    return cells[:len(cells) - width], count, length
                if has_quotes:
                    cell = text[at + 1:stop].replace(b'""', b'"').decode()
                else:
                    cell = PyUnicode_DecodeUTF8(&data[at + 1], stop - at - 1, NULL)
                while line_end < stop and line_end + 1 < length:
                    line_end, height = _find(data, c"\n", line_end + 1, length), height + 1
                at = min(stop + 1, length)
                stop = _find_separator(data, mark, mark_size, at, max(line_end, at))
                if stop > at:
                    if strict:
                        return cells[:len(cells) - width], count, at - 1
                    cell += PyUnicode_DecodeUTF8(&data[at], stop - at, NULL)
            else:
                stop = _find_separator(data, mark, mark_size, at, line_end)
                cell = _shared_string(&data[at], stop - at, cells, earlier)
            cells.append(cell)
            at, width, size = stop + mark_size, width + 1, size + len(cell)
        at = min(line_end + 1, length)
        ends[count], widths[count], sizes[count], heights[count] = at, width, size, height
        count += 1
    return cells, count, -1


cdef inline Py_ssize_t _find(const char *data, char byte, Py_ssize_t at, Py_ssize_t stop) noexcept:
    """The first place of a byte from `at` to `stop`, or else `stop`."""
    cdef const char *found = <const char *>memchr(&data[at], byte, stop - at)
    return found - data if found else stop


cdef inline Py_ssize_t _find_separator(
    const char *data, const char *mark, Py_ssize_t size, Py_ssize_t at, Py_ssize_t stop
) noexcept:
    """As `_find`, for a character of one or more bytes."""
    at = _find(data, mark[0], at, stop)
    while size > 1 and at < stop and (at + size > stop or memcmp(&data[at], mark, size)):
        at = _find(data, mark[0], at + 1, stop)
    return at


cdef inline object _shared_string(const char *start, Py_ssize_t size, list cells, Earlier *earlier):
    """The string of the cell that will be the next of `cells`."""
    cdef Earlier *slot
    if size <= SHORT_BYTES:
        slot = &earlier[_hash(start, size) >> 64 - SLOT_BITS]
        if slot.start and slot.size == size and not memcmp(slot.start, start, size):
            return cells[slot.index]
        slot[0] = Earlier(start, size, len(cells))
    return PyUnicode_DecodeUTF8(start, size, NULL)


cdef inline uint64_t _hash(const char *start, Py_ssize_t size) noexcept:
    """Of a cell's first and last eight bytes, which tell most short cells apart."""
    cdef uint64_t first = 0, last = 0
    cdef Py_ssize_t index
    if size >= 8:
        memcpy(&first, start, 8)
        memcpy(&last, start + size - 8, 8)
    else:
        for index in range(size):
            first = first << 8 | <unsigned char>start[index]
    return (first * 0x9E3779B97F4A7C15ULL ^ last) * 0x9E3779B97F4A7C15ULL
