"""Passes over every cell of a column. Each output has a place for each cell."""

from cpython.dict cimport PyDict_GetItemWithError
from cpython.list cimport PyList_GetItem, PyList_Size
from cpython.mem cimport PyMem_Free
from cpython.object cimport PyObject
from cpython.sequence cimport PySequence_GetItem
from libc.stdint cimport int64_t, uint32_t, uint64_t

from fastaspect._kernels.files.characters cimport Characters, load


cdef extern from "Python.h":
    Py_UCS4 PyUnicode_ReadChar(object, Py_ssize_t) except? 0xFFFFFFFF

cdef extern from "simd.h" nogil:
    void prefetch(const void *address)

cdef enum:
    CELLS_AHEAD = 12


cdef inline object _cell(cells, Py_ssize_t row):
    """A column's cells lie far apart in memory, so a later one is asked for in advance."""
    if not isinstance(cells, list):
        return PySequence_GetItem(cells, row)
    prefetch(PyList_GetItem(cells, min(row + CELLS_AHEAD, PyList_Size(cells) - 1)))
    return <object>PyList_GetItem(cells, row)


def number_cells(cells, int64_t[::1] numbers):
    """Returns the distinct cells in order of appearance, and writes each cell's index there."""
    cdef dict known = {}
    cdef PyObject *found
    cdef Py_ssize_t row
    cell = None
    for row in range(numbers.shape[0]):
        before, cell = cell, _cell(cells, row)
        # An export is often sorted by its dates or names.
        if row and cell is before:
            numbers[row] = numbers[row - 1]
            continue
        found = PyDict_GetItemWithError(known, cell)
        if found:
            numbers[row] = <object>found
        else:
            numbers[row] = known[cell] = len(known)
    return list(known)


def measure_cells(cells, int64_t[::1] lengths):
    """Writes the length of each string, and 0 for any other cell."""
    cdef Py_ssize_t row
    for row in range(lengths.shape[0]):
        cell = _cell(cells, row)
        lengths[row] = len(cell) if isinstance(cell, str) else 0


def strip_cells(cells, as_text, int64_t[::1] lengths):
    """Returns the texts without white space at their ends, and writes their lengths.

    For a cell that is no plain string, `as_text` gives the text from the row.
    """
    cdef list texts = []
    cdef Py_ssize_t row, length
    for row in range(lengths.shape[0]):
        text = _cell(cells, row)
        if type(text) is not str:
            # Stripping also makes a plain string of a subclass.
            text = as_text(row).strip()
        length = len(text)
        if length and not (_is_visible_ascii(text, 0) and _is_visible_ascii(text, length - 1)):
            text = text.strip()
            length = len(text)
        texts.append(text)
        lengths[row] = length
    return texts


cdef inline bint _is_visible_ascii(text, Py_ssize_t place) except -1:
    return 32 < <int>PyUnicode_ReadChar(text, place) < 127


def hash_texts(texts, uint64_t[::1] hashes):
    """Writes a hash of each text, which is the same in every process, unlike Python's own."""
    cdef Characters characters = Characters(NULL, 0)
    cdef Py_ssize_t row, length, place
    cdef uint32_t *points
    cdef uint64_t bits
    try:
        for row in range(hashes.shape[0]):
            length = load(&characters, _cell(texts, row))
            bits = _mixed(length + 1)
            # A code point has 21 bits, so three fit in one step.
            for place in range(0, length, 3):
                points = &characters.points[place]
                bits = _mixed(bits ^ (<uint64_t>points[0] << 21 | points[1]) << 21 ^ points[2])
            hashes[row] = _mixed(bits)
    finally:
        PyMem_Free(characters.points)


cdef inline uint64_t _mixed(uint64_t bits) noexcept:
    bits *= 0x9E3779B97F4A7C15ULL
    return bits ^ bits >> 32
