"""The words at the start of each text, spelled plainly and joined by single spaces."""

from cpython.mem cimport PyMem_Free, PyMem_Realloc
from libc.stdint cimport uint32_t

from fastaspect._kernels.files.characters cimport Characters, load


cdef bytes ASCII_SPELLINGS = bytes(
    [ord(chr(code).lower()) if chr(code).isalnum() else ord(" ") for code in range(128)]
)

cdef struct Buffer:
    char *data
    Py_ssize_t size
    Py_ssize_t capacity


def plain_words(texts, Py_ssize_t longest, spell):
    """One line for each text, which ends in a line feed.

    Of ASCII, letters are put in lower case, digits stay, and the rest parts words. For any other
    character, `spell` gives the UTF-8 bytes to write, with spaces to part words.
    """
    cdef Buffer lines = Buffer(NULL, 0, 0)
    cdef Characters characters = Characters(NULL, 0)
    cdef Py_ssize_t length
    try:
        _reserve(&lines, 1)
        for text in texts:
            length = load(&characters, text if len(text) <= longest else text[:longest])
            _write_line(&lines, characters.points, length, spell)
        return lines.data[:lines.size].decode("utf-8")
    finally:
        PyMem_Free(lines.data)
        PyMem_Free(characters.points)


cdef int _write_line(Buffer *lines, const uint32_t *points, Py_ssize_t length, spell) except -1:
    cdef Py_ssize_t index, size = lines.size
    cdef const char *ascii_spellings = ASCII_SPELLINGS
    cdef bint in_word = False
    cdef bytes spelled
    cdef char byte
    # There is always room for a byte for each character still to come, and the line feed.
    _reserve(lines, size + length + 1)
    for index in range(length):
        if points[index] < 128:
            _append(lines.data, &size, &in_word, ascii_spellings[points[index]])
            continue
        spelled = spell(<Py_UCS4>points[index])
        _reserve(lines, size + len(spelled) + length - index)
        for byte in spelled:
            _append(lines.data, &size, &in_word, byte)
    # The line feed takes the place of a space after the last word.
    size -= size > lines.size and not in_word
    lines.data[size] = c"\n"
    lines.size = size + 1
    return 0


cdef inline int _reserve(Buffer *buffer, Py_ssize_t capacity) except -1:
    cdef char *data
    if capacity > buffer.capacity:
        data = <char *>PyMem_Realloc(buffer.data, 2 * capacity)
        if not data:
            raise MemoryError
        buffer.data, buffer.capacity = data, 2 * capacity
    return 0


cdef inline void _append(char *words, Py_ssize_t *size, bint *in_word, char byte) noexcept:
    """A space counts only after a word."""
    cdef bint is_letter = byte != c" "
    words[size[0]] = byte
    size[0] += is_letter | in_word[0]
    in_word[0] = is_letter
