"""Spells the heads or modifiers that the phrase rules found, and numbers them by their spelling.

This is the part of finding phrases that only one thread can do.
"""

from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport int32_t, uint8_t


def spell_terms(
    const uint8_t[::1] negated,
    const int32_t[::1] firsts,      # a word id, or -1 for a term of one word
    const int32_t[::1] lasts,
    tuple words,
    str negation,
    str joiner,
    spell_last,
    int32_t[::1] numbers,           # OUT
):
    """Returns the distinct terms in order. `spell_last` is called once for each last word."""
    cdef list spelled = [None] * len(words)
    cdef dict known = {}
    cdef Py_ssize_t index
    cdef str term
    for index in range(numbers.shape[0]):
        PyErr_CheckSignals()
        term = spelled[lasts[index]]
        if term is None:
            term = spelled[lasts[index]] = spell_last(words[lasts[index]])
        if firsts[index] >= 0:
            term = words[firsts[index]] + joiner + term
        if negated[index]:
            term = negation + term
        numbers[index] = known.setdefault(term, len(known))
    return tuple(known)
