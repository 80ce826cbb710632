"""Finds the word pairs that have a vector of their own, such as "customer service"."""

from libc.stdint cimport int32_t, int64_t


cdef inline int64_t place_of(const int64_t *keys, int64_t size, int64_t key) noexcept nogil:
    """The number of rising `keys` below one."""
    cdef int64_t middle, low = 0
    while low < size:
        middle = (low + size) // 2
        if keys[middle] < key:
            low = middle + 1
        else:
            size = middle
    return low


def find_pairs(
    const int64_t[::1] keys,            # of the words' terms, rising: one row above another
    const int64_t[::1] firsts,          # the row of each pair's first word, rising
    const int32_t[:, ::1] pairs,        # (pairs, 3): its words' rows and its own, by rising words
    int64_t[::1] offsets,               # OUT (terms + 1): the pairs that start with each term
    int32_t[::1] seconds,               # OUT (pairs): the term of each one's second word
    int32_t[:, ::1] rows,               # OUT (pairs, 2): each one's own row, twice
):
    """Returns the number of pairs whose words are both here. Such a word is one row twice."""
    cdef int64_t term, pair, row, key, second, count = 0, n_terms = keys.shape[0]
    with nogil:
        offsets[0] = 0
        for term in range(n_terms):
            row, pair = keys[term] >> 32, pairs.shape[0]
            if pair and keys[term] == row << 32 | row:
                pair = place_of(&firsts[0], pair, row)
            while pair < pairs.shape[0] and firsts[pair] == row:
                key = <int64_t>pairs[pair, 1] << 32 | pairs[pair, 1]
                second = place_of(&keys[0], n_terms, key)
                if second < n_terms and keys[second] == key:
                    seconds[count] = second
                    rows[count, 0] = rows[count, 1] = pairs[pair, 2]
                    count += 1
                pair += 1
            offsets[term + 1] = count
    return count


def join_pairs(
    const int64_t[:, ::1] clauses,      # as cut_clauses gives them
    const int64_t[::1] offsets,         # the pairs that start with each word's term
    const int32_t[::1] seconds,         # the term of each pair's second word, rising
    int32_t[::1] terms,                 # IN, OUT each token's term
):
    """Both tokens of a pair get its term, which is its index after all the words' terms."""
    cdef int64_t clause, token, low, high, middle, n_words = offsets.shape[0] - 1
    with nogil:
        for clause in range(clauses.shape[0]):
            token = clauses[clause, 0]
            while token + 1 < clauses[clause, 1]:
                low, high = offsets[terms[token]], offsets[terms[token] + 1]
                while high - low > 1:
                    middle = (low + high) // 2
                    if seconds[middle] <= terms[token + 1]:
                        low = middle
                    else:
                        high = middle
                if low < high and seconds[low] == terms[token + 1]:
                    terms[token] = terms[token + 1] = n_words + low
                    token += 1
                token += 1
