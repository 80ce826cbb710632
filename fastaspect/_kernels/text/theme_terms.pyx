"""The terms of themes in runs of tokens, and the best theme of each run.

A use is a row of `uses`: its run, its first and last token, and its term.
"""

from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t, uint32_t

from fastaspect._kernels.common.codes cimport FLAG_BITS


# Terms that every corpus has. A word that stands for no other term is SKIPPED.
cpdef enum Fixed:
    SKIPPED
    NEGATION
    NAME
    VERDICT


# What a term can do: stand in a theme, be the first of a phrase, and take a negation after it.
cpdef enum Trait:
    COUNTS = 1
    OPENS = 2
    IS_VERB = 4


# In tokens, how close the words of a phrase lie ("set it up"), a word to the negation before it
# ("can't get it to open") or after it ("startet einfach nicht"), and the terms of a pair.
cpdef enum Reach:
    PHRASE = 2
    EARLY_NEGATION = 4
    LATE_NEGATION = 3
    PAIR = 4
    # At most one other term lies between those of a pair.
    PAIR_TERMS = 2


cdef struct Use:
    int64_t run, start, end, term


cdef inline int32_t phrase_of(
    const int32_t[:, ::1] phrases, int32_t left, int32_t right
) noexcept nogil:
    cdef Py_ssize_t low = 0, high = phrases.shape[0], middle
    while low < high:
        middle = (low + high) // 2
        if phrases[middle, 0] == left and phrases[middle, 1] == right:
            return phrases[middle, 2]
        if phrases[middle, 0] < left or phrases[middle, 0] == left and phrases[middle, 1] < right:
            low = middle + 1
        else:
            high = middle
    return SKIPPED


cdef inline Py_ssize_t negate(
    Use *uses, Py_ssize_t count,
    const uint32_t *codes, const uint8_t *traits, const int32_t *negated,
) noexcept nogil:
    """Apply the negations of one run, and keep the terms that count. Returns their number."""
    cdef Py_ssize_t index, kept = 0
    # The first and last token of the negation that waits for its term, or -1.
    cdef int64_t start = -1, end = -1
    cdef bint is_negated = False, is_near
    cdef Use use = uses[0]
    cdef Use *last
    for index in range(count + 1):
        if index < count:
            use = uses[index]
            if use.term != NEGATION and not traits[use.term] & COUNTS:
                continue
        is_near = start >= 0 and index < count and use.start - end <= EARLY_NEGATION
        if start >= 0 and not is_near and kept and not is_negated:
            last = &uses[kept - 1]
            if traits[last.term] & IS_VERB and start - last.end <= LATE_NEGATION:
                last.term, last.end, is_negated = negated[last.term], end, True
        if index == count:
            break
        if use.term != NEGATION:
            if is_near:
                use.term, use.start = negated[use.term], start
            uses[kept], is_negated, start = use, is_near, -1
            kept += 1
        elif (
            is_negated and start < 0 and use.start == uses[kept - 1].end + 1
            and codes[use.start] >> FLAG_BITS != codes[uses[kept - 1].start] >> FLAG_BITS
        ):
            # Another word of negation straight after closes the first: "ne marche pas".
            uses[kept - 1].end = use.end
        else:
            start, end = start if is_near else use.start, use.end
    return kept


def find_uses(
    const uint32_t[::1] codes,
    const int64_t[::1] first,
    const int64_t[::1] after,
    const int32_t[::1] of_words,
    const uint8_t[::1] traits,
    const int32_t[:, ::1] phrases,  # rows of two terms and the term that they form, in order
    const int32_t[::1] negated,
    int64_t[:, ::1] uses,           # OUT a row for each token of the runs, and one more
):
    """Returns the number of uses."""
    cdef Py_ssize_t run, place, count, total = 0
    cdef int64_t last_place = 0
    cdef int32_t term, last, before_last = SKIPPED, phrase
    cdef Use *own
    with nogil:
        for run in range(first.shape[0]):
            own, count, last = <Use *>&uses[total, 0], 0, SKIPPED
            for place in range(first[run], after[run]):
                term = of_words[codes[place] >> FLAG_BITS]
                if term == SKIPPED:
                    continue
                phrase = SKIPPED
                if count and traits[last] & OPENS and place - last_place <= PHRASE:
                    phrase = phrase_of(phrases, last, term)
                if phrase == SKIPPED:
                    own[count] = Use(run, place, place, term)
                    count += 1
                else:
                    if own[count - 1].start < last_place:
                        # Of two phrases that share a word, the later counts: "send money back".
                        own[count - 1].term, own[count - 1].end = before_last, own[count - 1].start
                        count += 1
                    own[count - 1] = Use(run, last_place, place, phrase)
                before_last, last, last_place = last, term, place
            if count:
                total += negate(own, count, &codes[0], &traits[0], &negated[0])
    return total


def best_ranks(
    const int64_t[:, ::1] uses,
    const int32_t[::1] places,      # in `ranks`, of each term; 0 for one that is in no key
    const uint16_t[:, ::1] ranks,   # of each lower and higher place; a single term is both
    const int32_t[::1] aspect_of_rank,
    const int32_t[::1] aspects,     # of each run
    int32_t[::1] best,              # INOUT each run's highest rank, plus all ranks if of its aspect
):
    cdef Py_ssize_t index, other
    cdef int64_t run, term, second
    cdef int32_t rank
    with nogil:
        for index in range(uses.shape[0]):
            run, term = uses[index, 0], places[uses[index, 3]]
            if not term:
                continue
            for other in range(index, min(index + PAIR_TERMS + 1, uses.shape[0])):
                second = places[uses[other, 3]]
                if uses[other, 0] != run or uses[other, 1] - uses[index, 2] > PAIR:
                    break
                rank = ranks[min(term, second), max(term, second)]
                if rank and aspect_of_rank[rank] == aspects[run]:
                    rank += <int32_t>aspect_of_rank.shape[0]
                best[run] = max(best[run], rank)
