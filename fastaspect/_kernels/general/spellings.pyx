"""Finds each word's rows in the general model's table, also when it is misspelt or a compound.

Words come as UTF-8 text in which a line feed ends each. A word is known by a 64-bit polynomial
hash alone, so the hash of a word with one edit follows from those of its two ends.
"""

from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t

cpdef enum Limit:
    LONGEST_WORD = 40  # in bytes; a longer word is unknown
    SHORTEST_EDITED = 5  # a shorter word is one edit from too many others
    SHORTEST_STEM = 4
    LONGEST_ENDING = 3  # anything longer must be a word itself
    COMMON_ROWS = 15000  # a misspelling is of one of these words
    SIEVE_BYTES = 32768  # a bit for each of those words, among so many that few are set

cdef enum:
    BLOCK = 64

cdef extern from "simd.h" nogil:
    void prefetch(const void *address)

cdef uint64_t BASE = 0x9E3779B97F4A7C15ULL


cdef struct Table:
    const uint64_t *keys
    const int32_t *rows
    uint64_t mask
    const uint8_t *sieve


cdef struct Word:
    const uint8_t *letters
    int size
    uint64_t starts[LONGEST_WORD + 1]  # the hash of each prefix
    uint64_t powers[LONGEST_WORD + 2]


cdef inline uint64_t first_slot(const Table *table, uint64_t key) noexcept nogil:
    return (key ^ key >> 29) * BASE >> 32 & table.mask


cdef inline uint64_t slot_of(const Table *table, uint64_t key) noexcept nogil:
    cdef uint64_t slot = first_slot(table, key)
    while table.rows[slot] and table.keys[slot] != key:
        slot = (slot + 1) & table.mask
    return slot


cdef inline int32_t row_of(const Table *table, uint64_t key) noexcept nogil:
    return table.rows[slot_of(table, key)]


cdef inline uint64_t bit_of(uint64_t key) noexcept nogil:
    return ((key ^ key >> 29) * BASE >> 32) % (8 * SIEVE_BYTES)


cdef inline int32_t common_row(const Table *table, uint64_t key) noexcept nogil:
    """As `row_of` for a common word. Few edits are one, and the sieve stays in the cache."""
    return row_of(table, key) if table.sieve[bit_of(key) // 8] >> bit_of(key) % 8 & 1 else 0


cdef inline uint64_t part(const Word *word, int start, int stop) noexcept nogil:
    return word.starts[stop] - word.starts[start] * word.powers[stop - start]


cdef inline uint64_t then_rest(const Word *word, uint64_t key, int start) noexcept nogil:
    """The hash of what `key` stands for, followed by the word from `start` on."""
    return key * word.powers[word.size - start] + part(word, start, word.size)


cdef inline int32_t commoner(int32_t best, int32_t row) noexcept nogil:
    return row if 0 < row < (best if best else <int32_t>COMMON_ROWS) else best


cdef int32_t without_doubles(const Table *table, const Word *word) noexcept nogil:
    """The commonest word with one doubled letter made single or, failing that, with all."""
    cdef int32_t best = 0
    cdef uint64_t single = 0
    cdef int at
    for at in range(word.size):
        if at and word.letters[at] == word.letters[at - 1]:
            best = commoner(best, row_of(table, then_rest(word, word.starts[at], at + 1)))
        else:
            single = single * BASE + word.letters[at]
    return best if best else commoner(0, row_of(table, single))


cdef int32_t with_one_edit(const Table *table, const Word *word) noexcept nogil:
    """The commonest word with a letter more or less, two swapped, or another vowel."""
    cdef int32_t best = 0
    cdef int at
    cdef uint8_t letter
    cdef uint64_t start
    # People seldom get the first letter wrong.
    for at in range(1, word.size + 1):
        start = word.starts[at] * BASE
        for letter in range(c'a', c'z' + 1):
            best = commoner(best, common_row(table, then_rest(word, start + letter, at)))
        if at == word.size:
            break
        best = commoner(best, common_row(table, then_rest(word, word.starts[at], at + 1)))
        if word.letters[at] in b"aeiou":
            for letter in b"aeiou":
                best = commoner(best, common_row(table, then_rest(word, start + letter, at + 1)))
        if at + 1 < word.size:
            start = (start + word.letters[at + 1]) * BASE + word.letters[at]
            best = commoner(best, common_row(table, then_rest(word, start, at + 2)))
    return best


cdef void in_two(const Table *table, const Word *word, int32_t *rows) noexcept nogil:
    """The ends of a word with hyphens, else two known parts, else a stem before an ending."""
    cdef int at, first = 0, last = 0
    cdef int32_t stem, tail
    for at in range(1, word.size):
        if word.letters[at] == c'-':
            first, last = first if first else at, at
    if first:
        rows[0] = row_of(table, word.starts[first])
        rows[1] = row_of(table, part(word, last + 1, word.size))
        return
    for at in range(word.size - 1, SHORTEST_STEM - 1, -1):
        stem = row_of(table, word.starts[at])
        if stem and word.size - at > LONGEST_ENDING:
            tail = commoner(0, row_of(table, part(word, at, word.size)))
            if tail:
                rows[0], rows[1] = stem, tail
                return
        elif stem and at > SHORTEST_STEM:
            rows[0] = rows[1] = stem
            return


cdef void by_ends(const Table *table, const Word *word, int32_t *rows) noexcept nogil:
    """The longest known start of a word, and the longest known end after it. One may do for both.

    A part has SHORTEST_STEM letters, or one character of three bytes, as in Chinese.
    """
    cdef int letters[LONGEST_WORD + 1]
    cdef int at, stop = 0
    cdef uint8_t byte
    letters[0] = 0
    for at in range(word.size):
        byte = word.letters[at]
        letters[at + 1] = letters[at] + (SHORTEST_STEM if byte >= 0xE0 else byte >> 6 != 2)
    rows[0] = rows[1] = 0
    for at in range(word.size - 1, 0, -1):
        if letters[at] >= SHORTEST_STEM and row_of(table, word.starts[at]):
            rows[0], stop = row_of(table, word.starts[at]), at
            break
    # A start that took an ending may have taken the first letter of the end.
    for at in range(max(stop - 1, 1), word.size):
        if not rows[1] and letters[word.size] - letters[at] >= SHORTEST_STEM:
            rows[1] = row_of(table, part(word, at, word.size))
    rows[0], rows[1] = rows[0] if rows[0] else rows[1], rows[1] if rows[1] else rows[0]


cdef inline const uint8_t *read_word(const uint8_t *at, Word *word) noexcept nogil:
    """Returns where the next word starts. A word that is too long gets the size 0."""
    word.letters, word.size, word.starts[0] = at, 0, 0
    while at[0] != c'\n':
        if word.size < LONGEST_WORD:
            word.starts[word.size + 1] = word.starts[word.size] * BASE + at[0]
        word.size = min(word.size + 1, LONGEST_WORD + 1)
        at += 1
    if word.size > LONGEST_WORD:
        word.size = 0
    return at + 1


def enter(
    const uint8_t[::1] lines,
    int64_t n_words,
    uint64_t[::1] keys,             # OUT a power of two of slots, more than words
    int32_t[::1] rows,              # OUT the same
    uint8_t[::1] sieve,             # OUT (SIEVE_BYTES)
):
    """Give the words the rows from 1 on. The outputs come filled with zeros."""
    cdef Table table = Table(&keys[0], &rows[0], keys.shape[0] - 1, NULL)
    cdef const uint8_t *at = &lines[0]
    cdef Word word
    cdef int64_t first = 0, index, count
    cdef uint64_t slot
    cdef uint64_t hashes[BLOCK]
    cdef int sizes[BLOCK]
    with nogil:
        while first < n_words:
            count = min(<int64_t>BLOCK, n_words - first)
            for index in range(count):
                at = read_word(at, &word)
                hashes[index], sizes[index] = word.starts[word.size], word.size
                slot = first_slot(&table, hashes[index])
                prefetch(&keys[slot])
                prefetch(&rows[slot])
            for index in range(count):
                slot = slot_of(&table, hashes[index])
                if sizes[index] and not rows[slot]:
                    keys[slot], rows[slot] = hashes[index], first + index + 1
                if first + index + 1 < COMMON_ROWS:
                    sieve[bit_of(hashes[index]) // 8] |= 1 << bit_of(hashes[index]) % 8
            first += count


def find_listed(
    const uint8_t[::1] lines, const uint64_t[::1] keys, const int32_t[::1] rows, int32_t[::1] found
):
    """Each word's row, or 0."""
    cdef Table table = Table(&keys[0], &rows[0], keys.shape[0] - 1, NULL)
    cdef const uint8_t *at = &lines[0]
    cdef Word word
    cdef int64_t index
    with nogil:
        for index in range(found.shape[0]):
            at = read_word(at, &word)
            found[index] = row_of(&table, word.starts[word.size])


def find(
    const uint8_t[::1] lines,
    const uint64_t[::1] keys,
    const int32_t[::1] rows,
    const uint8_t[::1] sieve,
    int32_t number_row,             # for an unknown word that starts with a digit
    bint compounds,                 # whether a word's ends may stand for it
    int32_t[:, ::1] found,          # OUT two rows whose mean is the word, and 1 if it is listed
):
    cdef Table table = Table(&keys[0], &rows[0], keys.shape[0] - 1, &sieve[0])
    cdef const uint8_t *at = &lines[0]
    cdef Word word
    cdef int64_t index
    cdef int32_t row
    with nogil:
        word.powers[0] = 1
        for index in range(LONGEST_WORD + 1):
            word.powers[index + 1] = word.powers[index] * BASE
        for index in range(found.shape[0]):
            at = read_word(at, &word)
            row = row_of(&table, word.starts[word.size])
            found[index, 2] = row > 0
            if not row and c'0' <= word.letters[0] <= c'9':
                row = number_row
            if not row:
                row = without_doubles(&table, &word)
            if not row and word.size >= SHORTEST_EDITED:
                row = with_one_edit(&table, &word)
            found[index, 0] = found[index, 1] = row
            if not row:
                in_two(&table, &word, &found[index, 0])
            if compounds and not found[index, 0] and not found[index, 1]:
                by_ends(&table, &word, &found[index, 0])
