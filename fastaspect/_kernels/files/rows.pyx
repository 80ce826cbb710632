"""Passes over the rows of a block, whose cells lie end to end in one list."""

from cpython.list cimport PyList_GetItem
from cpython.object cimport PyObject
from libc.stdint cimport int64_t


cdef extern from "Python.h":
    Py_UCS4 PyUnicode_ReadChar(object, Py_ssize_t) except? 0xFFFFFFFF
    int PyList_Append(PyObject *, PyObject *) except -1


def append_rows(list cells not None, const int64_t[:] starts, list columns not None):
    """Appends the cells from each of `starts` on, one to each of `columns`."""
    cdef Py_ssize_t row, place, width = len(columns)
    cdef PyObject *cell
    for row in range(starts.shape[0]):
        for place in range(width):
            cell = PyList_GetItem(cells, starts[row] + place)
            PyList_Append(PyList_GetItem(columns, place), cell)


def doubtful_rows(list cells not None, const int64_t[:] starts, str name not None):
    """The rows whose first cell is None, is `name`, or starts with no letter or digit."""
    cdef list found = []
    cdef Py_ssize_t row
    for row in range(starts.shape[0]):
        cell = <object>PyList_GetItem(cells, starts[row])
        if cell is None or type(cell) is str and (not _starts_a_word(cell) or _equals(cell, name)):
            found.append(row)
    return found


cdef inline bint _equals(str text, str other) except -1:
    return len(text) == len(other) and text == other


cdef inline bint _starts_a_word(text) except -1:
    if not len(text):
        return False
    cdef int first = PyUnicode_ReadChar(text, 0)
    if first > 127:
        return text[0].isalnum()
    return c"a" <= first <= c"z" or c"A" <= first <= c"Z" or c"0" <= first <= c"9"
