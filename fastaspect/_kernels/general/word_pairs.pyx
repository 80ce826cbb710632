"""Finds the word pairs that have a vector of their own, such as "customer service"."""

from libc.stdint cimport int32_t, int64_t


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
