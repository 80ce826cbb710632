"""A string's code points, in memory that serves one string after another."""

from cpython.mem cimport PyMem_Realloc
from libc.stdint cimport uint32_t


cdef extern from "Python.h":
    Py_UCS4 *PyUnicode_AsUCS4(object, Py_UCS4 *, Py_ssize_t, int) except NULL
    Py_ssize_t PyUnicode_GetLength(object) except -1

# Its owner frees `points`.
cdef struct Characters:
    uint32_t *points
    Py_ssize_t capacity


cdef inline Py_ssize_t load(Characters *characters, text) except -1:
    """Returns the length. Two zeros follow the code points."""
    cdef Py_ssize_t length = PyUnicode_GetLength(text)
    cdef void *points
    if length + 2 > characters.capacity:
        points = PyMem_Realloc(characters.points, 2 * (length + 2) * sizeof(uint32_t))
        if not points:
            raise MemoryError
        characters[0] = Characters(<uint32_t *>points, 2 * (length + 2))
    PyUnicode_AsUCS4(text, <Py_UCS4 *>characters.points, length, False)
    characters.points[length] = characters.points[length + 1] = 0
    return length
