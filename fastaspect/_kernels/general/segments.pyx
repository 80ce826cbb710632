"""Cuts reviews into the general model's clauses, and notes which lie under "Pros:" or "Cons:"."""

from libc.stdint cimport int64_t, uint8_t, uint32_t

from fastaspect._kernels.common.codes cimport CLAUSE_START, FLAG_BITS, SENTENCE_START

cpdef enum Role:
    WORD = 0
    CONJUNCTION  # "and": where a long clause is cut
    PROS
    CONS
    VERDICT  # "overall": ends a list of pros or cons
    PUNCTUATION
    COMMA
    COLON  # ends a heading

cpdef enum Section:
    PROSE = 0
    UNDER_PROS
    UNDER_CONS

cpdef enum Limit:
    # A comma cuts only between two runs of at least this many words.
    SHORTEST_CLAUSE = 2
    # Past this many tokens a clause ends before a conjunction, and at the next number anywhere.
    LONG_CLAUSE = 24
    LONGEST_CLAUSE = 48
    LONGEST_SENTENCE = 128


cdef inline int64_t words_ahead(
    const uint32_t *codes, const uint8_t *roles, int64_t token, int64_t end
) noexcept nogil:
    """The words before the next comma or clause, counted up to SHORTEST_CLAUSE."""
    cdef int64_t count = 0
    cdef uint8_t role
    while token < end and count < SHORTEST_CLAUSE and not codes[token] & CLAUSE_START:
        role = roles[codes[token] >> FLAG_BITS]
        if role == COMMA:
            break
        count += role == WORD
        token += 1
    return count


cdef inline int64_t heading_end(
    const uint32_t *codes, const uint8_t *roles, int64_t start, int64_t end, int64_t *section
) noexcept nogil:
    """Where the text after a heading such as "The cons:" starts; `start` if there is none."""
    cdef int64_t token
    cdef uint8_t role
    for token in range(start, min(start + 2, end)):
        if token > start and codes[token] & CLAUSE_START:
            break
        role = roles[codes[token] >> FLAG_BITS]
        if role == VERDICT:
            section[0] = PROSE
        elif role in (PROS, CONS) and token + 1 < end:
            if roles[codes[token + 1] >> FLAG_BITS] == COLON:
                section[0] = UNDER_PROS if role == PROS else UNDER_CONS
                return token + 2
            if token == start and codes[token + 1] & SENTENCE_START:
                section[0] = UNDER_PROS if role == PROS else UNDER_CONS
                return token + 1
    return start


def cut_clauses(
    const uint32_t[::1] codes,
    const int64_t[::1] offsets,     # of the reviews to cut
    const uint8_t[::1] roles,       # of each word
    int64_t[:, ::1] clauses,        # OUT first token, token after, opens a sentence, section
    int64_t[::1] counts,            # OUT each review's number of clauses
):
    """Returns the number of clauses. `clauses` needs a row for each token."""
    cdef int64_t review, start, stop, end, section, sentence, n_words, n_clauses = 0
    cdef uint8_t role
    cdef bint opens
    with nogil:
        for review in range(counts.shape[0]):
            start, end, section = offsets[review], offsets[review + 1], PROSE
            sentence, opens, counts[review] = start, True, 0
            while start < end:
                if opens or codes[start] & SENTENCE_START:
                    stop = heading_end(&codes[0], &roles[0], start, end, &section)
                    opens = True
                    if stop > start:
                        start = stop
                        continue
                stop, n_words = start, 0
                while True:
                    role = roles[codes[stop] >> FLAG_BITS]
                    n_words += role < PUNCTUATION
                    stop += 1
                    if stop == end or codes[stop] & CLAUSE_START or stop - start == LONGEST_CLAUSE:
                        break
                    if role == COMMA and n_words >= SHORTEST_CLAUSE:
                        if words_ahead(&codes[0], &roles[0], stop, end) == SHORTEST_CLAUSE:
                            break
                    if stop - start >= LONG_CLAUSE:
                        if roles[codes[stop] >> FLAG_BITS] == CONJUNCTION:
                            break
                if opens or stop - sentence > LONGEST_SENTENCE:
                    sentence, opens = start, True
                clauses[n_clauses, 0], clauses[n_clauses, 1] = start, stop
                clauses[n_clauses, 2], clauses[n_clauses, 3] = opens, section
                n_clauses += 1
                counts[review] += 1
                start, opens = stop, False
    return n_clauses
