"""Marks where sentences and clauses start, from the role of each word."""

from libc.stdint cimport int64_t, uint8_t, uint32_t

from fastaspect._kernels.common.codes cimport (
    ALL_CAPITALS, CAPITALISED, CLAUSE_START, FLAG_BITS, SENTENCE_START
)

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
    BLOCK = 1024
    ALWAYS = 1 << FLAG_BITS

# For each role, the bits of a code that call for the rules.
cdef uint8_t[256] TRIGGERS = [
    ALWAYS if role >= CONTRAST else SENTENCE_START | CAPITALISED * (role == OPENER)
    for role in list(range(256))
]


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


def mark_clauses(uint32_t[::1] codes, const int64_t[::1] offsets, const uint8_t[::1] roles):
    """Set the flags in `codes`. A sentence start that is there already is a line break."""
    cdef int64_t row, first, end, block, token, marked_until, index, count
    cdef int64_t listed[BLOCK]
    cdef uint32_t code, pending
    with nogil:
        for row in range(offsets.shape[0] - 1):
            block = marked_until = first = offsets[row]
            end = offsets[row + 1]
            while block < end:
                # Few tokens need the rules, and listing those takes no branch on the text.
                listed[0], count = block, 1
                for token in range(block + 1, min(block + BLOCK, end)):
                    listed[count] = token
                    code = codes[token]
                    count += (code | ALWAYS) & TRIGGERS[roles[code >> FLAG_BITS]] != 0
                for index in range(count):
                    token, pending = listed[index], 0
                    if token < marked_until:
                        continue
                    while token < end:
                        pending = mark_token(&codes[0], &roles[0], first, token, end, pending)
                        token += 1
                        if not pending:
                            break
                    marked_until = token
                block += BLOCK
