"""Rewrites a scraped text as it was meant to be read, in place, before it is scanned.

Character references are decoded first, so that the second pass also finds escaped tags. That
pass removes tags, links and handles, and closes up "wasn t". No replacement is longer than
what it replaces.
"""

from html.entities import name2codepoint

from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t
from libc.stdlib cimport atoi
from libc.string cimport memchr, memcmp, memcpy, memmove, memset, strstr

cdef enum:
    MAX_NAME = 10
    MAX_DIGITS = 7
    SEPARATOR = 0x1F  # A space that does not count towards a wide gap.

BLOCK_TAGS = (
    b" br p li div ul ol dl dt dd h1 h2 h3 h4 h5 h6 hr tr td th table thead tbody tfoot caption"
    b" blockquote pre center section article aside header footer nav main figure figcaption"
    b" details summary form html head body title "
)
INLINE_TAGS = (
    b" a b i u s em strong span font img sub sup small big strike del ins mark code tt q cite"
    b" abbr wbr nobr label input button iframe video source meta script style "
)
NEGATED_VERBS = b" ai are ca could did do does had has have is might must need sha should was"
NEGATED_VERBS += b" were wo would "
NAMED_CHARACTERS = {"amp": 38, "apos": 39, "AMP": 38, "QUOT": 34, "LT": 60, "GT": 62}
NAMED_CHARACTERS |= name2codepoint

cdef bytes names_held = "".join(
    [f" {name} {point}" for name, point in NAMED_CHARACTERS.items()]
).encode()
cdef bytes blocks_held = BLOCK_TAGS, inlines_held = INLINE_TAGS, verbs_held = NEGATED_VERBS
cdef const char* names = names_held
cdef const char* block_tags = blocks_held
cdef const char* inline_tags = inlines_held
cdef const char* negated_verbs = verbs_held
# HTML reads the numbers 128 to 159 as Windows-1252: "&#146;" is an apostrophe.
cdef uint32_t[32] windows_points = [
    ord(character) for character in bytes(range(128, 160)).decode("cp1252", "replace")
]


cdef void decode_references(Cleaned* cleaned) noexcept nogil:
    cdef const uint8_t* text = cleaned.text
    cdef const uint8_t* ampersand = <uint8_t*>memchr(text, c'&', cleaned.size)
    cdef int64_t at
    while ampersand != NULL:
        at = decode_reference(cleaned, ampersand - text)
        ampersand = <uint8_t*>memchr(text + at, c'&', cleaned.size - at)
    finish_pass(cleaned)


cdef void clean_candidate(Cleaned* cleaned, int64_t at, bint english) noexcept nogil:
    cdef const uint8_t* text = cleaned.text
    if text[at] == c'<':
        remove_tag(cleaned, at)
    elif text[at] == c'@':
        remove_handle_or_address(cleaned, at)
    elif text[at + 1] | 0x20 != c't':
        remove_link(cleaned, at)
    elif english:
        join_negation(cleaned, at + 1)


cdef void replace(
    Cleaned* cleaned, int64_t start, int64_t end, const uint8_t* new, int size
) noexcept nogil:
    """Replace bytes from `cleaned.read` on. Those from `end` on stay in place for now."""
    cdef int64_t at
    cdef int32_t characters = 0
    if cleaned.origins != NULL and not cleaned.changed:
        for at in range(cleaned.size + 1):
            cleaned.origins[at] = characters
            characters += cleaned.text[at] & 0xC0 != 0x80
    cleaned.changed = True
    keep_until(cleaned, start)
    memcpy(cleaned.text + cleaned.written, new, size)
    if cleaned.origins != NULL:
        cleaned.origins[cleaned.written] = cleaned.origins[start]
    cleaned.written += size
    cleaned.read = end


cdef inline void replace_by(
    Cleaned* cleaned, int64_t start, int64_t end, uint8_t byte
) noexcept nogil:
    replace(cleaned, start, end, &byte, 1)


cdef void keep_until(Cleaned* cleaned, int64_t end) noexcept nogil:
    cdef int64_t size = end - cleaned.read
    cdef int32_t* origins = cleaned.origins
    memmove(cleaned.text + cleaned.written, cleaned.text + cleaned.read, size)
    if origins != NULL:
        memmove(origins + cleaned.written, origins + cleaned.read, size * sizeof(int32_t))
    cleaned.written += size


cdef void finish_pass(Cleaned* cleaned) noexcept nogil:
    if cleaned.read:
        keep_until(cleaned, cleaned.size + 1)
        cleaned.size = cleaned.written - 1
        memset(cleaned.text + cleaned.size, 0, PADDING)
        cleaned.read = cleaned.written = 0


cdef inline uint8_t before(const Cleaned* cleaned, int64_t at) noexcept nogil:
    """The byte before `at`, or 0 at the start of the text and after a replacement."""
    return cleaned.text[at - 1] if at > cleaned.read else 0


cdef inline bint is_alphanumeric(uint8_t byte) noexcept nogil:
    return is_letter(byte) or is_digit(byte)


cdef inline bint is_in_name(uint8_t byte) noexcept nogil:
    return is_alphanumeric(byte) or byte == c'_'


cdef inline int64_t skip_spaces(const uint8_t* text, int64_t at) noexcept nogil:
    while text[at] in b" \t\r\n":
        at += 1
    return at


cdef const char* find_name(
    const char* listed, const uint8_t* name, int64_t size, bint any_case
) noexcept nogil:
    """Where the name stands between two spaces in `listed`, or NULL."""
    cdef char sought[MAX_NAME + 3]
    cdef int index
    if not 0 < size <= MAX_NAME or not is_letter(name[0]):
        return NULL
    for index in range(size):
        sought[index + 1] = name[index] | any_case << 5
    sought[0] = sought[size + 1] = c' '
    sought[size + 2] = 0
    return strstr(listed, sought)


cdef int64_t decode_reference(Cleaned* cleaned, int64_t start) noexcept nogil:
    """Decode what the ampersand at `start` begins, however often escaped, and return its end."""
    cdef uint32_t point = c'&'
    cdef int64_t end = start + 1
    cdef uint8_t encoded[4]
    cdef int size = 1, index
    while point == c'&' and size:
        size = read_reference(cleaned.text + end, &point)
        end += size
    if end > start + 1:
        size = 1 + (point >= 0x80) + (point >= 0x800) + (point >= 0x10000)
        for index in range(size - 1, 0, -1):
            encoded[index] = 0x80 | point & 0x3F
            point >>= 6
        encoded[0] = point if size == 1 else (0xF00 >> size | point) & 0xFF
        replace(cleaned, start, end, encoded, size)
    return end


cdef int read_reference(const uint8_t* text, uint32_t* point) noexcept nogil:
    """Read "eacute;", "#233;" or "#xE9;" into `point`. Returns its size, or 0 if it is none."""
    cdef int at = 0, first, base
    cdef uint32_t number = 0
    cdef const char* found
    if text[0] == c'#':
        base = 16 if text[1] | 0x20 == c'x' else 10
        at = first = 1 + (base == 16)
        while at < first + MAX_DIGITS and (
            is_digit(text[at]) or base == 16 and c'a' <= text[at] | 0x20 <= c'f'
        ):
            number = number * base + (text[at] & 15) + 9 * is_letter(text[at])
            at += 1
        if text[at] != c';' or not 0 < number <= 0x10FFFF:
            return 0
        point[0] = windows_points[number - 128] if 128 <= number < 160 else number
        return at + 1
    while at < MAX_NAME and is_alphanumeric(text[at]):
        at += 1
    found = find_name(names, text, at, False) if text[at] == c';' else NULL
    if found == NULL:
        return 0
    point[0] = atoi(found + at + 2)
    return at + 1


cdef void remove_tag(Cleaned* cleaned, int64_t start) noexcept nogil:
    cdef const uint8_t* text = cleaned.text
    cdef int64_t name = start + 1 + (text[start + 1] == c'/')
    cdef int64_t name_end = name, at
    while is_alphanumeric(text[name_end]):
        name_end += 1
    at = skip_spaces(text, name_end)
    if is_letter(text[at]):
        # The first attribute must have a value, or "<a bit noisy>" would be a tag.
        while is_alphanumeric(text[at]) or text[at] in b"-:":
            at += 1
        if text[skip_spaces(text, at)] != c'=':
            return
        while text[at] not in b"<>\0":
            at += 1
    elif text[at] == c'/':
        at = skip_spaces(text, at + 1)
    if text[at] != c'>':
        return
    if find_name(block_tags, text + name, name_end - name, True):
        replace_by(cleaned, start, at + 1, c'\n')
    elif find_name(inline_tags, text + name, name_end - name, True):
        replace_by(cleaned, start, at + 1, SEPARATOR)


cdef int64_t host_end(const uint8_t* text, int64_t at) noexcept nogil:
    while is_in_name(text[at]) or text[at] in b".-" and is_in_name(text[at + 1]):
        at += 1
    return at


cdef void remove_link(Cleaned* cleaned, int64_t at) noexcept nogil:
    """`at` is the colon of "://", or the second letter of "www."."""
    cdef const uint8_t* text = cleaned.text
    cdef int64_t start = at, end
    if text[at] == c':' and text[at + 1] == c'/':
        start -= 4 + (before(cleaned, at) | 0x20 == c's')
        if start < cleaned.read or not find_name(" http https ", text + start, at - start, True):
            return
    else:
        start -= 1
        if before(cleaned, at) | 0x20 != c'w' or text[at] | 0x20 != c'w' or text[at + 2] != c'.':
            return
        if is_in_name(before(cleaned, start)) or not is_in_name(text[at + 3]):
            return
    end = host_end(text, at + 3)
    if text[end] == c':' and is_digit(text[end + 1]):
        end = host_end(text, end + 1)
    if text[end] in b"/?#":
        while c' ' < text[end] < 0x7F and text[end] not in b'<>"':
            end += 1
        while text[end - 1] in b".,;:!?()[]{}'*":
            end -= 1
    replace_by(cleaned, start, end, SEPARATOR)


cdef void remove_handle_or_address(Cleaned* cleaned, int64_t at) noexcept nogil:
    cdef const uint8_t* text = cleaned.text
    cdef int64_t start = at, end = at + 1, last_label
    if not (is_letter(text[end]) or text[end] == c'_'):
        return
    if is_in_name(before(cleaned, at)):
        last_label = end = host_end(text, end)
        while is_letter(text[last_label - 1]):
            last_label -= 1
        if text[last_label - 1] != c'.' or end - last_label < 2:
            return
        while is_in_name(before(cleaned, start)) or (
            before(cleaned, start) in b".+-" and is_in_name(before(cleaned, start - 1))
        ):
            start -= 1
    else:
        while is_in_name(text[end]):
            end += 1
    replace_by(cleaned, start, end, SEPARATOR)


cdef void join_negation(Cleaned* cleaned, int64_t t) noexcept nogil:
    """Close up "wasn t", "wasn ' t" or "was n't", given the place of the last letter."""
    cdef const uint8_t* text = cleaned.text
    cdef int64_t at = t - (before(cleaned, t) == c' ')
    cdef int64_t n, verb, verb_end
    if before(cleaned, at) == c"'":
        at -= 1
    elif at - 3 >= cleaned.read and memcmp(text + at - 3, b"\xe2\x80\x99", 3) == 0:
        at -= 3
    at -= before(cleaned, at) == c' '
    if before(cleaned, at) | 0x20 != c'n':
        return
    n = at - 1
    verb = verb_end = n - (before(cleaned, n) == c' ')
    if at == t or verb_end == n and memchr(text + n, c' ', t - n) == NULL:
        return
    # The two-byte characters from U+00C0 on are letters.
    if 0xC3 <= text[t + 1] < 0xE0:
        return
    if is_digit(text[t + 1]) or text[t + 1] in b"-&" and is_alphanumeric(text[t + 2]):
        return
    while is_alphanumeric(before(cleaned, verb)):
        verb -= 1
    # "Don T" is a name, and "can T" may go on with "Mobile".
    if verb_end - verb == 2 and memcmp(text + n, b"n T", 3) == 0:
        return
    cdef uint8_t[2] joined = [text[n], c"'"]
    if find_name(negated_verbs, text + verb, verb_end - verb, True):
        replace(cleaned, verb_end, t, joined, 2)
