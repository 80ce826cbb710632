"""The heads or modifiers that the phrase rules found, as keys, and then as numbered spellings.

From its lowest bit, a key holds a term's negation, its last word, and 1 more than its first word if
it has two.
"""

from libc.stdint cimport int32_t, int64_t, uint32_t

from fastaspect._kernels.common.codes cimport FLAG_BITS

cdef enum:
    WORD_BITS = 32 - FLAG_BITS


cdef inline int64_t key_of(const uint32_t *codes, int32_t first, int32_t last) noexcept nogil:
    cdef int64_t opening = (<int64_t>(codes[first] >> FLAG_BITS) + 1) * (first != last)
    return (opening << WORD_BITS | codes[last] >> FLAG_BITS) << 1


def find_keys(const uint32_t[::1] codes, const int32_t[:, ::1] pairs, int64_t[:, ::1] keys):
    """Write the key of each pair's head to `keys[0]`, and that of its modifier to `keys[1]`."""
    cdef Py_ssize_t pair
    with nogil:
        for pair in range(pairs.shape[0]):
            keys[0, pair] = key_of(&codes[0], pairs[pair, 0], pairs[pair, 1])
            keys[1, pair] = key_of(&codes[0], pairs[pair, 2], pairs[pair, 3]) | pairs[pair, 4]


def spell_terms(
    const int64_t[::1] keys,
    tuple words,
    str negation,
    str joiner,
    spell_last,
    list last_spellings,            # INOUT what `spell_last` gave for each word, or None
    dict known,                     # INOUT the number of each spelling
    int32_t[::1] numbers,           # OUT
):
    cdef Py_ssize_t index, first, last
    cdef str term
    for index in range(keys.shape[0]):
        first, last = (keys[index] >> WORD_BITS + 1) - 1, keys[index] >> 1 & (1 << WORD_BITS) - 1
        term = last_spellings[last]
        if term is None:
            term = last_spellings[last] = spell_last(words[last])
        if first >= 0:
            term = words[first] + joiner + term
        if keys[index] & 1:
            term = negation + term
        numbers[index] = known.setdefault(term, len(known))
