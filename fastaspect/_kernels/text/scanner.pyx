"""Cuts texts into words and punctuation, and numbers each spelling as it is first met.

A batch is scanned as UTF-8 without the GIL. Only ASCII is case-folded here; the caller
folds the rest, once a spelling.
"""

cimport cython
from cpython.buffer cimport PyBUF_WRITE
from cpython.memoryview cimport PyMemoryView_FromMemory
from cpython.tuple cimport PyTuple_GetItem
from cpython.unicode cimport PyUnicode_AsEncodedString, PyUnicode_AsUTF8AndSize
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t, uintptr_t
from libc.stdlib cimport free, realloc
from libc.string cimport memcmp, memcpy, memset

from fastaspect._kernels.common.byte_masks cimport (
    eight_bytes, highest_bit, lower_case, lowest_bit, top_bits_between
)
from fastaspect._kernels.common.codes cimport (
    ALL_CAPITALS, CAPITALISED, FLAG_BITS, FLAG_MASK, SENTENCE_START
)
from fastaspect._kernels.common.integers cimport (
    GROUP, INTEGERS, ask_for_group, groups_for, uw, uw_bits, uw_is_zero, uw_load, uw_store, uw_take
)
from fastaspect._kernels.common.rng cimport random_bits
from fastaspect._kernels.common.simd cimport prefetch, prefetch_far
from fastaspect._kernels.text.cleaning cimport PADDING, Cleaned, clean, is_digit, is_letter
from fastaspect._kernels.text.plain_tokens cimport (
    HIGH_BYTES, LOW_BYTES, PlainTokens, copy_tokens, plain_tokens
)

cdef extern from *:
    """
    #include <stdlib.h>
    #include <string.h>
    #ifdef __linux__
    #include <sys/mman.h>
    #endif
    /* Zeros for a table that is read at random, which is faster in huge pages. */
    static void *zeroed_table(size_t size) {
    #ifdef MADV_HUGEPAGE
        void *table;
        if (size >= 1 << 21 && posix_memalign(&table, 1 << 21, size) == 0) {
            madvise(table, size, MADV_HUGEPAGE);
            return memset(table, 0, size);
        }
    #endif
        return calloc(size, 1);
    }
    """
    void* zeroed_table(size_t size) nogil

cpdef enum Kind:
    SPACE = 1
    LINE_BREAK
    SYMBOL
    APOSTROPHE
    HYPHEN
    MARK
    DIGIT
    LOWER
    UPPER

cdef enum:
    MAX_WORD_BYTES = 128
    SHORT_WORD_BYTES = 12
    QUEUE = 192  # tokens whose slots are asked for before any is read
    MOST_PLAIN = 64  # tokens that `copy_tokens` writes at once
    QUEUE_ROOM = QUEUE + MOST_PLAIN
    MOST_TABLE_BITS = 30  # room for all the words that a code can number
    TEXTS_AHEAD = 16
    READ_AHEAD = 80  # `plain_tokens` reads 64 bytes, and a word that starts in them 16.
    BLOCK = 256
    N_BLOCKS = 0x110000 // BLOCK
    END = 0  # Follows each text, and is a space like any other NUL.

cdef uint64_t TOP_BITS = 0x8080808080808080ULL
cdef uint32_t LONG_WORD = 0xFFFFFFFFU  # Four bytes that UTF-8 never holds.
cdef bytes ALL_SPACES = bytes([SPACE]) * BLOCK


cdef struct Key:
    # A short word's own bytes, or a long word's hash and LONG_WORD. `first` is never 0 in use.
    uint32_t first, second, third


cdef struct Slot:
    Key key
    uint32_t word


cdef struct Table:
    Slot* slots
    int bits
    uint32_t factors[3]


# The keys of the last tokens, whose codes hold only their flags so far.
cdef struct Queue:
    uint32_t firsts[QUEUE_ROOM]
    uint32_t seconds[QUEUE_ROOM]
    uint32_t thirds[QUEUE_ROOM]


cdef struct Character:
    int kind
    int size


cdef struct Text:
    const char* start
    Py_ssize_t size


cdef struct Cut:
    const uint8_t* end
    uint32_t flags


cdef struct Counted:
    const uint8_t* until
    int32_t characters


cdef struct Emoticon:
    const uint8_t* end
    uint64_t spelling


cdef int reserve(void* pointer, size_t* capacity, size_t needed) except -1 nogil:
    """Grow the block that `pointer` points to, so that it holds `needed` bytes."""
    cdef void** block = <void**>pointer
    cdef void* grown
    if needed > capacity[0]:
        grown = realloc(block[0], needed + needed // 2)
        if grown == NULL:
            raise MemoryError
        block[0] = grown
        capacity[0] = needed + needed // 2
    return 0


cdef inline uint32_t home_slot(const Table* table, Key key) noexcept nogil:
    """In 32 bits, so that a loop over keys becomes vector code."""
    cdef uint32_t mixed = key.first * table.factors[0]
    mixed = (mixed ^ mixed >> 16 ^ key.second) * table.factors[1]
    mixed = (mixed ^ mixed >> 16 ^ key.third) * table.factors[2]
    return mixed >> 32 - table.bits


cdef inline Key key_at(const Queue* queue, int64_t index) noexcept nogil:
    return Key(queue.firsts[index], queue.seconds[index], queue.thirds[index])


cdef inline uint64_t number_at_home(
    const Slot* slots, const uint32_t* places, const Queue* queue, int64_t first, uint32_t* codes
) noexcept nogil:
    """Complete the codes of a group's words that lie in their home slots. Bits mark the others."""
    cdef int64_t part, index
    cdef uint64_t missed = 0
    cdef uw fields[4]
    cdef uw differs
    for part in range(GROUP // INTEGERS):
        index = first + part * INTEGERS
        uw_take(slots, places + index, fields)
        differs = fields[0] ^ uw_load(queue.firsts + index)
        differs |= fields[1] ^ uw_load(queue.seconds + index)
        differs |= fields[2] ^ uw_load(queue.thirds + index)
        fields[3] = fields[3] << FLAG_BITS & uw_is_zero(differs)
        uw_store(codes + index, uw_load(codes + index) | fields[3])
        missed |= uw_bits(differs) << part * INTEGERS
    return missed


cdef inline int clitic_size(const uint8_t* at) noexcept nogil:
    """The letters of s, d, m, ll, re or ve if they end a word here, else 0."""
    cdef uint8_t first = at[0] | 0x20, second = at[1] | 0x20
    if first in b"sdm":
        return not is_letter(at[1])
    if first == c'l' and second == c'l' or first in b"rv" and second == c'e':
        return 0 if is_letter(at[2]) else 2
    return 0


cdef bint is_stretched(str word) except -1:
    cdef Py_UCS4 character, previous = 0
    cdef int run = 0
    for character in word:
        run = run + 1 if character == previous else 1
        if run == 3:
            return True
        previous = character
    return False


cdef inline int score_size(const uint8_t* start, const uint8_t* slash) noexcept nogil:
    """The size of "/5", "/10" or "/100" if the word before it is a score out of that, else 0."""
    cdef const uint8_t* at = start
    cdef int points = 0, scale = 0, size = 1
    while is_digit(at[0]) and at - start < 3:
        points = 10 * points + at[0] - c'0'
        at += 1
    if at == start or start[0] == c'0' and at - start > 1:
        return 0
    if at[0] in b".," and slash - at <= 3 and is_digit((slash - 1)[0]):
        at = slash
    while is_digit(slash[size]) and size < 4:
        scale = 10 * scale + slash[size] - c'0'
        size += 1
    if at != slash or slash[1] == c'0' or scale not in (5, 10, 100):
        return 0
    # "11/10" is praise; "25/10" is a date.
    return size if points <= scale + 1 else 0


@cython.final
cdef class Scanner:
    """One thread's buffers and its table of spellings.

    `kinds_of_block(n)` gives the Kind of characters 256 n to 256 n + 255 as bytes. `seed` only
    scatters the table, so that no text can be written to collide in it.
    """

    cdef object kinds_of_block, failure
    cdef list blocks_held
    cdef const uint8_t* blocks[N_BLOCKS]
    cdef bint english, with_spans

    cdef Table table
    cdef uint8_t* spellings
    cdef int64_t* spelling_starts
    cdef size_t spellings_size, spellings_capacity, starts_capacity
    cdef uint32_t n_words, n_reported
    cdef Queue queue
    cdef int64_t n_queued

    cdef Text* texts
    cdef const char* next_text
    cdef uint8_t* text
    cdef uint32_t* codes
    cdef int32_t* spans
    cdef int32_t* origins
    cdef size_t texts_capacity, text_capacity, codes_capacity, spans_capacity, origins_capacity
    cdef int64_t n_tokens

    def __cinit__(self, kinds_of_block, bint english, bint with_spans, uint64_t seed):
        self.kinds_of_block = kinds_of_block
        self.blocks_held = []
        self.english = english
        self.with_spans = with_spans
        for index in range(3):
            self.table.factors[index] = random_bits(&seed) >> 32 | 1
        self.resize_table(8)
        self.load_block(0)

    def __dealloc__(self):
        free(self.table.slots)
        free(self.spellings)
        free(self.spelling_starts)
        free(self.texts)
        free(self.text)
        free(self.codes)
        free(self.spans)
        free(self.origins)

    def scan(self, texts, int64_t[::1] lengths):
        """Scan a batch, and write each text's number of tokens to `lengths`."""
        cdef Py_ssize_t row, n_texts = lengths.shape[0]
        cdef int64_t before
        cdef list _held = self.locate_texts(texts, n_texts)
        cdef size_t size, most_tokens
        with nogil:
            self.n_tokens = self.n_queued = 0
            for row in range(n_texts):
                size, before = self.texts[row].size, self.n_tokens
                most_tokens = before + size + MOST_PLAIN
                reserve(&self.text, &self.text_capacity, size + READ_AHEAD)
                reserve(&self.codes, &self.codes_capacity, most_tokens * sizeof(uint32_t))
                if self.with_spans:
                    reserve(&self.spans, &self.spans_capacity, 2 * most_tokens * sizeof(int32_t))
                    reserve(&self.origins, &self.origins_capacity, (size + 1) * sizeof(int32_t))
                memcpy(self.text, self.texts[row].start, size)
                memset(self.text + size, END, READ_AHEAD)
                self.ask_for_texts(row, n_texts)
                self.scan_text(clean(self.text, size, self.origins, self.english))
                lengths[row] = self.n_tokens - before
            self.number_queue()
        if self.failure is not None:
            raise self.failure

    def new_words(self, fold, unstretch):
        """The spellings met since the last call, as lines of UTF-8, and their number.

        Those that are not ASCII go through `fold`, as the lines of one text. Then each that has a
        character three times in a row goes through `unstretch`.
        """
        cdef const char* spellings = <char*>self.spellings
        cdef uint32_t word, first = self.n_reported
        cdef int64_t start, end, at, copied
        cdef uint8_t bits
        cdef bint stretched
        cdef list pieces = []
        if first == self.n_words:
            return b"", 0
        self.n_reported, copied = self.n_words, self.spelling_starts[first]
        for word in range(first, self.n_words):
            start, end, bits = self.spelling_starts[word], self.spelling_starts[word + 1] - 1, 0
            for at in range(start, end):
                bits |= self.spellings[at]
            stretched = False
            for at in range(start + 2, end):
                stretched |= spellings[at] == spellings[at - 1] == spellings[at - 2]
            if bits & 0x80 or stretched:
                pieces += spellings[copied:start], spellings[start:end]
                copied = end
        if pieces:
            pieces[1::2] = [
                (unstretch(folded) if is_stretched(folded) else folded).encode("utf-8")
                for folded in fold(b"\n".join(pieces[1::2]).decode("utf-8")).split("\n")
            ]
        pieces.append(spellings[copied:self.spellings_size])
        return b"".join(pieces), self.n_words - first

    def last_batch(self):
        """The memory of its codes and its spans, which the next scan takes over.

        A code holds the number of its spelling.
        """
        cdef Py_ssize_t size = self.n_tokens * sizeof(uint32_t)
        if not size:
            return bytearray(), bytearray()
        codes = PyMemoryView_FromMemory(<char*>self.codes, size, PyBUF_WRITE)
        if not self.with_spans:
            return codes, bytearray()
        return codes, PyMemoryView_FromMemory(<char*>self.spans, 2 * size, PyBUF_WRITE)

    cdef list locate_texts(self, texts, Py_ssize_t n_texts):
        """Point at each text's UTF-8, and return the objects that own it."""
        cdef list owners = list(texts)
        cdef Py_ssize_t row
        cdef bytes encoded
        reserve(&self.texts, &self.texts_capacity, n_texts * sizeof(Text))
        for row in range(n_texts):
            # ASCII is its own UTF-8. Any other string would keep the copy that this call makes.
            if owners[row].isascii():
                self.texts[row].start = PyUnicode_AsUTF8AndSize(owners[row], &self.texts[row].size)
            else:
                encoded = PyUnicode_AsEncodedString(owners[row], "utf-8", "surrogatepass")
                owners[row], self.texts[row] = encoded, Text(encoded, len(encoded))
        return owners

    cdef inline void ask_for_texts(self, Py_ssize_t row, Py_ssize_t n_texts) noexcept nogil:
        """Texts come from memory. The next is asked for bit by bit, while this one is scanned."""
        self.next_text = self.texts[min(row + 1, n_texts - 1)].start
        prefetch_far(self.texts[min(row + 2, n_texts - 1)].start)

    cdef int scan_text(self, Cleaned cleaned) except -1 nogil:
        cdef const uint8_t* at = cleaned.text
        cdef const uint8_t* end = at + cleaned.size
        cdef const uint8_t* ascii_kinds = self.blocks[0]
        cdef Counted counted = Counted(at, 0)
        cdef uint32_t opening = 0, word
        cdef uint64_t eight
        cdef uintptr_t ahead = <uintptr_t>self.next_text
        cdef int64_t count
        cdef PlainTokens plain
        cdef Character first
        cdef Cut cut
        cdef Emoticon emoticon
        while at < end:
            if self.n_queued >= QUEUE:
                self.number_queue()
            if is_letter(at[0]) and (plain := plain_tokens(at, self.english)).lasts:
                ahead += 64
                prefetch_far(<void*>ahead)
                if self.with_spans:
                    self.write_plain_spans(&cleaned, &counted, at, plain)
                count = copy_tokens(
                    at, plain.firsts, plain.lasts, CAPITALISED, self.queue.firsts + self.n_queued,
                    self.queue.seconds + self.n_queued, self.queue.thirds + self.n_queued,
                    self.codes + self.n_tokens
                )
                self.codes[self.n_tokens] |= opening
                self.n_tokens, self.n_queued = self.n_tokens + count, self.n_queued + count
                opening = 0
                at += highest_bit(plain.lasts) + 1
                at += at[0] == c' '
                if plain.more or at >= end:
                    continue
            eight, word = eight_bytes(at), 0
            if at[0] in b":;<" and (emoticon := self.cut_emoticon(at)).end != NULL:
                cut = Cut(emoticon.end, 0)
                self.queue_one(emoticon.spelling, 0)
            elif at[0] < 0x80 and ascii_kinds[at[0]] == SYMBOL:
                cut.end = at + 1
                cut.flags = 0
                while cut.end[0] == at[0]:
                    cut.end += 1
                self.queue_one(eight & (0xFFFF if cut.end - at > 1 else 0xFF), 0)
            else:
                first = self.character(at)
                # A wide gap parts a title from its text, as a line break does.
                if first.kind == LINE_BREAK or eight & 0xFFFFFF == 0x202020:
                    opening = SENTENCE_START
                if first.kind in (SPACE, LINE_BREAK, MARK):
                    at += first.size
                    continue
                cut = self.cut_word(at) if first.kind >= DIGIT else self.cut_symbol(at, first)
                if cut.end[0] == c'/':
                    cut.end = self.score_end(at, cut.end)
                if cut.end - at <= SHORT_WORD_BYTES:
                    self.queue_one(
                        lower_case(eight) & LOW_BYTES[cut.end - at],
                        lower_case(eight_bytes(at + 8)) & HIGH_BYTES[cut.end - at],
                    )
                else:
                    # Words are numbered in the order of their first use.
                    self.number_queue()
                    word = self.number_long_word(at, cut.end - at)
            self.codes[self.n_tokens] = word << FLAG_BITS | cut.flags | opening
            if self.with_spans:
                write_span(&cleaned, &counted, at, cut.end, self.spans + 2 * self.n_tokens)
            self.n_tokens += 1
            opening = 0
            at = cut.end + (cut.end[0] == c' ')
        return 0

    cdef inline void queue_one(self, uint64_t low, uint32_t high) noexcept nogil:
        self.queue.firsts[self.n_queued], self.queue.seconds[self.n_queued] = low, low >> 32
        self.queue.thirds[self.n_queued] = high
        self.n_queued += 1

    cdef int number_queue(self) except -1 nogil:
        """Complete the queued tokens' codes. Nearly every word lies in its home slot."""
        cdef uint32_t* codes = self.codes + self.n_tokens - self.n_queued
        cdef Table table = self.table
        cdef uint32_t places[QUEUE_ROOM]
        cdef uint64_t missed[QUEUE_ROOM >> 6]
        cdef int64_t group, index, count = self.n_queued, n_groups = groups_for(count)
        memset(missed, 0, sizeof(missed))
        # The keys that fill the last group are stale, and their codes are not in use yet.
        for group in range(n_groups):
            for index in range(GROUP):
                places[group * GROUP + index] = 2 * home_slot(
                    &table, key_at(&self.queue, group * GROUP + index)
                )
            ask_for_group(table.slots, places + group * GROUP)
        for group in range(n_groups):
            index = group * GROUP
            missed[index >> 6] |= (
                number_at_home(table.slots, places, &self.queue, index, codes) << (index & 63)
            )
        for group in range(QUEUE_ROOM // 64):
            while missed[group]:
                index = 64 * group + lowest_bit(missed[group])
                missed[group] &= missed[group] - 1
                if index < count:
                    codes[index] |= self.number(key_at(&self.queue, index), NULL, 0) << FLAG_BITS
        self.n_queued = 0
        return 0

    cdef void write_plain_spans(
        self, const Cleaned* cleaned, Counted* counted, const uint8_t* text, PlainTokens plain
    ) noexcept nogil:
        cdef int32_t* span = self.spans + 2 * self.n_tokens
        cdef const uint8_t* start
        while plain.lasts:
            start = text + lowest_bit(plain.firsts)
            write_span(cleaned, counted, start, text + lowest_bit(plain.lasts) + 1, span)
            plain.firsts &= plain.firsts - 1
            plain.lasts &= plain.lasts - 1
            span += 2

    cdef inline Cut cut_word(self, const uint8_t* start) noexcept nogil:
        cdef const uint8_t* at = start
        cdef int64_t capitals = 0, letters = 0, lower_run = 0
        cdef int previous = SPACE
        cdef Character here
        cdef uint32_t flags = 0
        # Most such words start with a few plain letters, which are skipped at once.
        cdef uint64_t others = ~top_bits_between(eight_bytes(start + 1), c'a', c'z') & TOP_BITS
        if is_letter(start[0]):
            capitals, letters = start[0] <= c'Z', 1 + (lowest_bit(others | 1ULL << 63) >> 3)
            flags, lower_run = CAPITALISED * capitals, letters - capitals
            at, previous = start + letters, LOWER
        while True:
            here = self.character(at)
            if here.kind == LOWER:
                letters += 1
                lower_run += 1
            elif here.kind == UPPER:
                # A lost space, as in "locationThe", but not a name such as "McDonald".
                if self.english and lower_run >= 3 and letters >= 4 and c'a' <= at[1] <= c'z':
                    break
                if at == start:
                    flags = CAPITALISED
                capitals += 1
                letters += 1
                lower_run = 0
            elif here.kind == MARK:
                here.kind = previous
            elif here.kind == DIGIT or self.joins(start, at, here, previous):
                lower_run = 0
            else:
                break
            previous = here.kind
            at += here.size
        if capitals == letters and letters > 1:
            flags |= ALL_CAPITALS
        return Cut(at, flags)

    cdef inline bint joins(
        self, const uint8_t* start, const uint8_t* at, Character here, int previous
    ) noexcept nogil:
        """Whether the punctuation at `at` is inside a word: check-in, wasn't, 4.5, a.m."""
        if here.kind <= LINE_BREAK:
            return False
        cdef const uint8_t* after = at + here.size
        cdef int following = self.character(after).kind
        if here.kind == HYPHEN:
            return following >= DIGIT
        if here.kind == APOSTROPHE:
            return self.english and following >= LOWER and not clitic_size(after)
        if previous == DIGIT:
            return following == DIGIT and at[0] in b".,:"
        return (
            at[0] == c'.'
            and is_letter((at - 1)[0])
            and (at - start == 1 or (at - 2)[0] == c'.')
            and is_letter(after[0])
            and self.character(after + 1).kind < MARK
        )

    cdef inline Cut cut_symbol(self, const uint8_t* start, Character first) noexcept nogil:
        cdef const uint8_t* at = start + first.size
        cdef Character here
        if first.kind == APOSTROPHE and self.english:
            at += clitic_size(at)
        elif first.kind == HYPHEN:
            while at[0] == c'-':
                at += 1
        elif first.kind == SYMBOL:
            here = self.character(at)
            while here.kind == MARK:
                at += here.size
                here = self.character(at)
        return Cut(at, 0)

    cdef const uint8_t* score_end(self, const uint8_t* start, const uint8_t* slash) noexcept nogil:
        """The end of a score such as "4.5/5", or `slash` if it is none or is part of a date."""
        cdef const uint8_t* end = slash + score_size(start, slash)
        if start - self.text > 1 and (start - 1)[0] == c'/' and is_digit((start - 2)[0]):
            return slash
        if self.character(end).kind >= DIGIT or end[0] in b"/.,:-" and is_digit(end[1]):
            return slash
        return end

    cdef Emoticon cut_emoticon(self, const uint8_t* start) noexcept nogil:
        """Its end, which is NULL if none starts here, and its first and last byte."""
        cdef const uint8_t* end = start + 1 + (start[0] != c'<' and start[1] == c'-')
        cdef const uint8_t* previous = start - 1
        cdef uint8_t last = end[0]
        cdef bint found
        end += 1
        if start[0] == c'<':
            found = last == c'3' and not (end[0] in b"/.,:-" and is_digit(end[1]))
        elif last == c'/':
            found = start[0] == c':' and end[0] != c'/'
        else:
            found = last == c')' or start[0] == c':' and last in b"(Dd"
            while found and end[0] == last:
                end += 1
        if found and start > self.text:
            while previous[0] & 0xC0 == 0x80:
                previous -= 1
            found = self.character(previous).kind < DIGIT
        if not found or self.character(end).kind >= DIGIT:
            return Emoticon(NULL, 0)
        return Emoticon(end, start[0] | (last | 0x20) << 8)

    cdef inline Character character(self, const uint8_t* at) noexcept nogil:
        cdef uint32_t point = at[0]
        cdef int index, size
        if point < 0x80:
            return Character(self.blocks[0][point], 1)
        size = 2 + (point >= 0xE0) + (point >= 0xF0)
        point &= 0x7F >> size
        for index in range(1, size):
            point = point << 6 | at[index] & 0x3F
        if self.blocks[point // BLOCK] == NULL:
            self.load_block(point // BLOCK)
        return Character(self.blocks[point // BLOCK][point % BLOCK], size)

    cdef void load_block(self, int block) noexcept with gil:
        cdef bytes kinds
        try:
            kinds = self.kinds_of_block(block)
            self.blocks_held.append(kinds)
            self.blocks[block] = kinds
        except BaseException as failure:
            # Ctrl-C can land here. `scan` raises it, so that the inner loops need no checks.
            self.failure = failure
            self.blocks[block] = ALL_SPACES

    cdef int64_t number_long_word(self, const uint8_t* start, int64_t size) except -1 nogil:
        cdef uint8_t spelling[MAX_WORD_BYTES + PADDING]
        cdef uint64_t mixed = 0
        cdef uint64_t factor = <uint64_t>self.table.factors[0] << 32 | self.table.factors[1]
        cdef int index
        if size > MAX_WORD_BYTES:
            size = MAX_WORD_BYTES
            while start[size] & 0xC0 == 0x80:
                size -= 1
        for index in range(size):
            spelling[index] = start[index] | (c'A' <= start[index] <= c'Z') << 5
        memset(spelling + size, 0, PADDING)
        for index in range(0, size, 8):
            mixed = (mixed ^ eight_bytes(spelling + index)) * factor
            mixed ^= mixed >> 32
        return self.number(Key(mixed | 1, mixed >> 32, LONG_WORD), spelling, size)

    cdef int64_t number(self, Key key, const uint8_t* long_word, int size) except -1 nogil:
        cdef uint64_t index = home_slot(&self.table, key)
        cdef Slot* slot
        while True:
            slot = self.table.slots + index
            if memcmp(&slot.key, &key, sizeof(Key)) == 0:
                if long_word == NULL or self.is_spelled(slot.word, long_word, size):
                    return slot.word
            elif slot.key.first == 0:
                return self.add(slot, key, long_word, size)
            index = (index + 1) & ((1ULL << self.table.bits) - 1)

    cdef bint is_spelled(self, uint32_t word, const uint8_t* spelling, int size) noexcept nogil:
        cdef int64_t start = self.spelling_starts[word]
        if self.spelling_starts[word + 1] - start != size + 1:
            return False
        return memcmp(self.spellings + start, spelling, size) == 0

    cdef int64_t add(self, Slot* slot, Key key, const uint8_t* long_word, int size) except -1 nogil:
        cdef uint32_t word = self.n_words, high = key.third
        cdef uint64_t low = <uint64_t>key.second << 32 | key.first
        cdef uint8_t* spelling
        reserve(&self.spellings, &self.spellings_capacity, self.spellings_size + size + PADDING)
        reserve(&self.spelling_starts, &self.starts_capacity, (word + 2) * sizeof(int64_t))
        slot.key, slot.word = key, word
        spelling = self.spellings + self.spellings_size
        if long_word != NULL:
            memcpy(spelling, long_word, size)
        else:
            while low:
                spelling[size] = low & 0xFF
                low = low >> 8 | <uint64_t>high << 56
                high >>= 8
                size += 1
        spelling[size] = c'\n'
        self.spelling_starts[word] = self.spellings_size
        self.spellings_size += size + 1
        self.spelling_starts[word + 1] = self.spellings_size
        self.n_words += 1
        if 2ULL * self.n_words > 1ULL << self.table.bits:
            self.resize_table(min(self.table.bits + 2, MOST_TABLE_BITS))
        return word

    cdef int resize_table(self, int bits) except -1 nogil:
        cdef Slot* old = self.table.slots
        cdef uint64_t old_size = 1ULL << self.table.bits if old != NULL else 0
        cdef uint64_t moved, index
        cdef Slot* slots = <Slot*>zeroed_table(sizeof(Slot) << bits)
        if slots == NULL:
            raise MemoryError
        self.table.slots, self.table.bits = slots, bits
        for moved in range(old_size):
            if old[moved].key.first:
                index = home_slot(&self.table, old[moved].key)
                while slots[index].key.first:
                    # A word that was met earlier is likely to be more frequent, so it goes first.
                    if slots[index].word > old[moved].word:
                        slots[index], old[moved] = old[moved], slots[index]
                    index = (index + 1) & ((1ULL << bits) - 1)
                slots[index] = old[moved]
        free(old)
        return 0


def measure(tuple texts, int64_t[::1] sizes):
    """Write each text's length. The texts lie far apart, so each is asked for in advance."""
    cdef Py_ssize_t row, last = sizes.shape[0] - 1
    for row in range(sizes.shape[0]):
        prefetch(PyTuple_GetItem(texts, min(row + TEXTS_AHEAD, last)))
        sizes[row] = len(texts[row])


def renumber(const uint32_t[::1] scanned, const uint32_t[::1] word_ids, uint32_t[::1] codes):
    """Write the codes with each word's number replaced by its entry in `word_ids`."""
    cdef Py_ssize_t token
    cdef uint32_t code
    with nogil:
        for token in range(scanned.shape[0]):
            code = scanned[token]
            codes[token] = word_ids[code >> FLAG_BITS] << FLAG_BITS | code & FLAG_MASK


cdef inline void write_span(
    const Cleaned* cleaned, Counted* counted, const uint8_t* start, const uint8_t* end,
    int32_t* span
) noexcept nogil:
    """Where a token starts and ends in the text as given, in characters."""
    if cleaned.changed:
        span[0] = cleaned.origins[start - cleaned.text]
        span[1] = cleaned.origins[end - cleaned.text]
    else:
        span[0] = counted.characters + count_characters(counted.until, start)
        span[1] = span[0] + count_characters(start, end)
        counted[0] = Counted(end, span[1])


cdef inline int32_t count_characters(const uint8_t* at, const uint8_t* end) noexcept nogil:
    cdef int32_t count = 0
    while at < end:
        count += at[0] & 0xC0 != 0x80
        at += 1
    return count
