"""The words at the start of a text, spelled plainly and joined by single spaces."""

from cpython.mem cimport PyMem_Free, PyMem_Realloc
from libc.stdint cimport uint8_t


cdef extern from "Python.h":
    Py_UCS4 PyUnicode_ReadChar(object, Py_ssize_t) except? 0xFFFFFFFF

cdef bytes ASCII_SPELLINGS = bytes(
    [ord(chr(code).lower()) if chr(code).isalnum() else ord(" ") for code in range(128)]
)


def plain_words(text, Py_ssize_t longest, spell):
    """Of ASCII, letters are put in lower case, digits stay, and the rest parts words.

    For any other character, `spell` gives the UTF-8 bytes to write, with spaces to part words.
    """
    cdef Py_ssize_t length = min(len(text), longest), index, size = 0
    cdef const char *ascii_spellings = ASCII_SPELLINGS
    cdef char *words = _resized(NULL, length)
    cdef bint in_word = False
    cdef Py_UCS4 character
    cdef bytes spelled
    cdef char byte

    try:
        for index in range(length):
            character = PyUnicode_ReadChar(text, index)
            if character < 128:
                _append(words, &size, &in_word, ascii_spellings[<uint8_t>character])
                continue
            spelled = spell(character)
            # There is always room for a byte for each character that is still to come.
            if len(spelled) > 1:
                words = _resized(words, size + len(spelled) + length - index)
            for byte in spelled:
                _append(words, &size, &in_word, byte)
        return words[:size - (size > 0 and not in_word)].decode("utf-8")
    finally:
        PyMem_Free(words)


cdef inline char *_resized(char *memory, Py_ssize_t size) except NULL:
    memory = <char *>PyMem_Realloc(memory, size)
    if not memory:
        raise MemoryError
    return memory


cdef inline void _append(char *words, Py_ssize_t *size, bint *in_word, char byte) noexcept:
    """A space counts only after a word."""
    cdef bint is_letter = byte != c" "
    words[size[0]] = byte
    size[0] += is_letter | in_word[0]
    in_word[0] = is_letter
