"""Marks where sentences and clauses start, from the role of each word."""

from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

from fastaspect._kernels.common.byte_masks cimport bytes_between, bytes_equal, lowest_bit
from fastaspect._kernels.common.codes cimport (
    ALL_CAPITALS, CAPITALISED, CLAUSE_START, FLAG_BITS, SENTENCE_START
)
from fastaspect._kernels.common.integers cimport keep_in_memory

cpdef enum Role:
    PLAIN = 0
    LINK  # "at", "and": no sentence ends on it
    TITLE  # "Mr": its full stop ends nothing
    ABBREVIATION  # "etc": its full stop ends a sentence only before a capital
    CLOSER  # stays with the sentence that it follows
    OPENER  # "The": starts a sentence when it has a capital, as after a review's title
    COLON
    DASH  # follows a heading, or is a bullet
    BULLET  # "*": at a line's start, it starts a sentence even after a link
    CONTRAST  # "but"
    HEADING  # "Cons": starts a sentence before a colon or a dash
    HEADING_OR_NAME  # "Pro": the same, but not in "MacBook Pro"
    PAUSE  # ";"
    FULL_STOP
    STOP

cdef enum:
    BOTH = SENTENCE_START | CLAUSE_START
    BLOCK = 64

# A bit for each token of a block.
cdef struct Triggers:
    uint64_t after_stops  # start a sentence, whatever the other rules say
    uint64_t others  # need all the rules


cdef bint is_heading(
    const uint32_t* codes, const uint8_t* roles, int64_t first, int64_t token, int64_t end
) noexcept nogil:
    if token == first or token + 1 == end:
        return False
    cdef uint8_t following = roles[codes[token + 1] >> FLAG_BITS]
    cdef bint capitalised = codes[token] & CAPITALISED
    if not (following == COLON or following == DASH and capitalised):
        return False
    if roles[codes[token] >> FLAG_BITS] == HEADING_OR_NAME:
        return capitalised and not codes[token - 1] & CAPITALISED
    # "Pros and cons:" heads neither list.
    return not (
        token - first >= 2
        and roles[codes[token - 2] >> FLAG_BITS] in (HEADING, HEADING_OR_NAME)
        and roles[codes[token - 1] >> FLAG_BITS] not in (COLON, DASH)
    )


cdef inline uint32_t mark_token(
    uint32_t* codes, const uint8_t* roles, int64_t first, int64_t token, int64_t end,
    uint32_t pending
) noexcept nogil:
    """Set a token's flags. `pending` has those that are due from before, and so has the result."""
    cdef uint32_t code = codes[token]
    cdef uint8_t role = roles[code >> FLAG_BITS]
    cdef uint8_t previous = roles[codes[token - 1] >> FLAG_BITS] if token > first else 0
    if code & SENTENCE_START or token == first:
        # A line that is wrapped in mid-sentence goes on in lower case after a link.
        if previous == LINK and not code & CAPITALISED and role not in (DASH, BULLET):
            code &= ~<uint32_t>SENTENCE_START
        else:
            code |= BOTH
            pending = 0
    else:
        code |= BOTH * (
            (role == OPENER)
            & (code & (CAPITALISED | ALL_CAPITALS) == CAPITALISED)
            & (previous != LINK)
        )
    if role in (HEADING, HEADING_OR_NAME):
        if is_heading(codes, roles, first, token, end):
            code |= BOTH
    code |= CLAUSE_START * (role == CONTRAST)
    if previous in (TITLE, ABBREVIATION) and role == FULL_STOP and (
        previous == TITLE or not (token + 1 < end and codes[token + 1] & CAPITALISED)
    ):
        pass
    elif role >= FULL_STOP:
        pending = BOTH
    elif role == PAUSE:
        pending |= CLAUSE_START
    elif role != CLOSER:
        code |= pending
        pending = 0
    codes[token] = code
    return pending


cdef inline Triggers find_triggers(
    const uint32_t* codes, const uint8_t* roles, int64_t size
) noexcept nogil:
    cdef uint8_t own[BLOCK]
    cdef uint8_t flags[BLOCK]
    cdef uint32_t padded[BLOCK]
    cdef int64_t token, index
    if size < BLOCK:
        memset(padded, 0, sizeof(padded))
        codes = <uint32_t*>memcpy(padded, codes, size * sizeof(uint32_t))
    for token in range(BLOCK):
        flags[token] = codes[token] & (SENTENCE_START | CAPITALISED)
    for token in range(0, BLOCK, 16):
        for index in range(16):
            own[token + index] = roles[codes[token + index] >> FLAG_BITS]
            keep_in_memory(own)
    cdef uint64_t present = ~0ULL >> BLOCK - size
    cdef uint64_t lower = bytes_equal(flags, 0), capitals = bytes_equal(flags, CAPITALISED)
    cdef uint64_t takes_start = ~bytes_between(own, PAUSE, STOP) & ~bytes_equal(own, CLOSER)
    cdef uint64_t plain_stops = bytes_between(own, FULL_STOP, STOP) & (takes_start & present) >> 1
    # What comes before the block is not known here.
    plain_stops &= ~bytes_between(own, TITLE, ABBREVIATION) << 1
    cdef uint64_t others = ~(lower | capitals) | bytes_equal(own, OPENER) & capitals
    others = others & ~(plain_stops << 1) | bytes_between(own, CONTRAST, STOP) & ~plain_stops
    return Triggers(plain_stops << 1, others & present)


def mark_clauses(uint32_t[::1] codes, const int64_t[::1] offsets, const uint8_t[::1] roles):
    """Set the flags in `codes`. A sentence start that is there already is a line break."""
    cdef int64_t row, first, end, block, token, marked_until
    cdef uint32_t pending
    cdef Triggers triggers
    with nogil:
        for row in range(offsets.shape[0] - 1):
            block = marked_until = first = offsets[row]
            end = offsets[row + 1]
            while block < end:
                triggers = find_triggers(&codes[block], &roles[0], min(end - block, <int64_t>BLOCK))
                triggers.others |= block == first
                while triggers.others:
                    token, pending = block + lowest_bit(triggers.others), 0
                    triggers.others &= triggers.others - 1
                    if token < marked_until:
                        continue
                    while token < end:
                        pending = mark_token(&codes[0], &roles[0], first, token, end, pending)
                        token += 1
                        if not pending:
                            break
                    marked_until = token
                while triggers.after_stops:
                    codes[block + lowest_bit(triggers.after_stops)] |= BOTH
                    triggers.after_stops &= triggers.after_stops - 1
                block += BLOCK
