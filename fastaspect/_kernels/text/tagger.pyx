"""A greedy part-of-speech tagger: a linear model on hashed features of a five-word window."""

from libc.stdint cimport int8_t, int64_t, uint8_t, uint32_t

from fastaspect._kernels.common.codes cimport ALL_CAPITALS, CAPITALISED, FLAG_BITS, SENTENCE_START

cdef extern from *:
    """
    #include <stdint.h>
    #include <string.h>
    #if defined(__GNUC__) && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
    /* Spelled out, since compilers leave the plain loops below scalar. */
    typedef uint8_t Bytes __attribute__((vector_size(16)));
    typedef uint16_t Words __attribute__((vector_size(16)));
    typedef int16_t Shorts __attribute__((vector_size(16)));
    static inline int best_column(const int8_t *weights, const uint32_t *rows, int n_rows) {
        Shorts even = {0}, odd = {0}, places = {0, 2, 4, 6, 8, 10, 12, 14};
        for (int at = 0; at < n_rows; at += 2) {
            Bytes first, second;
            memcpy(&first, weights + 16 * rows[at], 16);
            memcpy(&second, weights + 16 * rows[at + 1], 16);
            even += (Shorts)((Words)(first + second) << 8) >> 8;
            odd += (Shorts)(first + second) >> 8;
        }
        even = even * 16 + places;
        odd = odd * 16 + places + 1;
        Shorts larger = (even & (even > odd)) | (odd & (even <= odd));
        int best = larger[0];
        for (int at = 1; at < 8; at++) best = larger[at] > best ? larger[at] : best;
        return best & 15;
    }
    #else
    static inline int best_column(const int8_t *weights, const uint32_t *rows, int n_rows) {
        int sums[16] = {0}, best = 0;
        for (int at = 0; at < n_rows; at++)
            for (int tag = 0; tag < 16; tag++) sums[tag] += weights[16 * rows[at] + tag];
        for (int tag = 1; tag < 16; tag++) best = sums[tag] >= sums[best] ? tag : best;
        return best;
    }
    #endif
    """
    # The column with the largest sum over an even number of rows; the last, in a tie. Weights lie
    # within 63 of 0, so two fit a byte, and 20 with a column beneath them fit 16 bits.
    int best_column(const int8_t* weights, const uint32_t* rows, int n_rows) nogil

cdef enum:
    N_TAGS = 16
    NO_TAG = N_TAGS  # Before a sentence, or in `usual_tags` for a word that needs the model.
    ROW_BITS = 16
    N_FEATURES = 20
    BLOCK = 256

    # The columns of `words`.
    SPELLING = 0
    ENDING = 1
    SHAPE = 2
    CLASSES = 3  # The word's tags in the treebank in the low half, and in reviews in the high.

N_ROWS = 1 << ROW_BITS
UNTAGGED = NO_TAG
FEATURES_A_TOKEN = N_FEATURES

cdef uint32_t[4] NO_WORD = [0, 0, 0, 0xFFFFFFFFU]


def describe(const uint8_t[::1] spellings, uint32_t[:, ::1] words):
    """Fill all columns of `words` but the last, from UTF-8 spellings that end in line feeds."""
    cdef int64_t word, at = 0
    cdef uint32_t spelling, ending, shape
    cdef uint8_t byte
    with nogil:
        for word in range(words.shape[0]):
            spelling, ending, shape = 0x811C9DC5U, 0, spellings[at] << 8
            while spellings[at] != c'\n':
                byte = spellings[at]
                spelling = (spelling ^ byte) * 0x01000193U
                ending = ending << 8 | byte
                shape |= (c'0' <= byte <= c'9') | (byte == c'-') << 1 | (byte >= 0x80) << 2
                shape |= (c'a' <= byte <= c'z') << 3
                at += 1
            words[word, SPELLING], words[word, ENDING], words[word, SHAPE] = spelling, ending, shape
            at += 1


cdef inline uint32_t row_of(uint32_t feature, uint32_t first, uint32_t second) noexcept nogil:
    cdef uint32_t mixed = first * 0x9E3779B1U + second * 0x85EBCA77U + feature * 0x27D4EB2FU
    return (mixed ^ mixed >> 15) * 0xC2B2AE3DU >> (32 - ROW_BITS)


cdef inline void find_rows(
    const uint32_t* codes,
    const uint8_t* tags,
    const uint32_t* words,
    int64_t token,
    int64_t end,
    uint32_t* rows,
) noexcept nogil:
    """The weight rows of a token's features. A review's first token starts a sentence."""
    cdef uint32_t code = codes[token]
    cdef const uint32_t* word = words + 4 * (code >> FLAG_BITS)
    cdef const uint32_t* before = NO_WORD
    cdef const uint32_t* after = NO_WORD
    cdef const uint32_t* after_next = NO_WORD
    cdef uint32_t last_tag = NO_TAG, earlier_tag = NO_TAG
    cdef uint32_t case = code & (SENTENCE_START | CAPITALISED | ALL_CAPITALS)
    if token and not code & SENTENCE_START:
        before, last_tag = words + 4 * (codes[token - 1] >> FLAG_BITS), tags[token - 1]
        if token > 1 and not codes[token - 1] & SENTENCE_START:
            earlier_tag = tags[token - 2]
    if token + 1 < end and not codes[token + 1] & SENTENCE_START:
        after = words + 4 * (codes[token + 1] >> FLAG_BITS)
        if token + 2 < end and not codes[token + 2] & SENTENCE_START:
            after_next = words + 4 * (codes[token + 2] >> FLAG_BITS)
    rows[0] = row_of(0, word[SPELLING], 0)
    rows[1] = row_of(1, word[ENDING] & 0xFFFF, 0)
    rows[2] = row_of(2, word[ENDING] & 0xFFFFFF, 0)
    rows[3] = row_of(3, word[ENDING], 0)
    rows[4] = row_of(4, word[SHAPE] & 0xFF, case | (word[CLASSES] == 0) << 4)
    rows[5] = row_of(5, word[CLASSES] & 0xFFFF, 0)
    rows[6] = row_of(6, word[CLASSES] >> 16, word[CLASSES] & 0xFFFF == 0)
    rows[7] = row_of(7, before[SPELLING], 0)
    rows[8] = row_of(8, after[SPELLING], 0)
    rows[9] = row_of(9, after[CLASSES] & 0xFFFF, 0)
    rows[10] = row_of(10, after[CLASSES] >> 16, 0)
    rows[11] = row_of(11, after_next[CLASSES] & 0x1F, after[CLASSES] & 0x1F)
    rows[12] = row_of(12, word[SPELLING], after[CLASSES] & 0x1F)
    rows[13] = row_of(13, word[SPELLING], after[SPELLING])
    rows[14] = row_of(14, word[ENDING] & 0xFFFF, before[SPELLING])
    rows[15] = row_of(15, last_tag, earlier_tag)
    rows[16] = row_of(16, last_tag, word[SPELLING])
    rows[17] = row_of(17, last_tag, word[CLASSES] & 0x3FF)
    rows[18] = row_of(18, last_tag, after[CLASSES] & 0x1F)
    rows[19] = row_of(19, word[CLASSES] & 0x3FF, after[CLASSES] & 0x1F)


def tag(
    const uint32_t[::1] codes,
    const uint32_t[:, ::1] words,
    const uint8_t[::1] usual_tags,
    const int8_t[:, ::1] weights,
    uint8_t[::1] tags,
):
    """Write the tag of each token of whole reviews to `tags`."""
    cdef int64_t token, start = 0, n_tokens = codes.shape[0]
    cdef int64_t undecided[BLOCK]
    cdef uint32_t rows[N_FEATURES]
    cdef int index, n_undecided
    cdef uint8_t usual
    with nogil:
        while start < n_tokens:
            # Listing the words that need the model avoids a branch that cannot be predicted.
            n_undecided = 0
            for token in range(start, min(start + BLOCK, n_tokens)):
                tags[token] = usual = usual_tags[codes[token] >> FLAG_BITS]
                undecided[n_undecided] = token
                n_undecided += usual == NO_TAG
            for index in range(n_undecided):
                token = undecided[index]
                find_rows(&codes[0], &tags[0], &words[0, 0], token, n_tokens, rows)
                tags[token] = best_column(&weights[0, 0], rows, N_FEATURES)
            start += BLOCK


def features(
    const uint32_t[::1] codes,
    const uint32_t[:, ::1] words,
    const uint8_t[::1] tags,
    uint32_t[:, ::1] rows,
):
    """For training: write each token's weight rows to `rows`, given the true tags."""
    cdef int64_t token, n_tokens = codes.shape[0]
    with nogil:
        for token in range(n_tokens):
            find_rows(&codes[0], &tags[0], &words[0, 0], token, n_tokens, &rows[token, 0])
