# From a window's tokens to the rows of their words, stems and pairs, a group of tokens at a time.
# The tables outgrow the caches, so each step asks for what the next will read.
from libc.stdint cimport int64_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

from fastaspect._kernels.clause.clause_table cimport (
    DISPLACED, ROW_MASK, SYMBOL_BITS, VALUE_BITS, find_row, home_slots, pair_key
)
from fastaspect._kernels.common.byte_masks cimport lowest_bit
from fastaspect._kernels.common.codes cimport CLAUSE_START, FLAG_BITS
from fastaspect._kernels.common.integers cimport (
    GROUP, INTEGERS, ask_for_group, groups_for, uw, uw_bits, uw_is_zero, uw_load, uw_store, uw_take
)
from fastaspect._kernels.common.simd cimport HIGH_HALF


cdef enum:
    WINDOW = 2048  # tokens that are read at a time
    GROUPS_AHEAD = 3
    ROOM = WINDOW + (GROUPS_AHEAD + 1) * GROUP

cdef struct Word:
    uint32_t row, stem_row, negated_row, flags

# A value for each token. Those that fill the last group mean nothing.
cdef struct Features:
    uint32_t codes[ROOM]
    uint32_t places[ROOM]  # of the token's word, and later of its pair's slot
    uint32_t kept[ROOM]  # all ones, or 0 for a token that is dropped
    uint32_t flags[ROOM]
    uint32_t stems[ROOM]
    uint32_t firsts[ROOM]  # the first word of the pair that the token ends, or 0
    uint32_t pairs[ROOM]
    uint32_t words[ROOM]  # after a group of zeros: see `word_rows`


cdef inline uint32_t *word_rows(Features *features) noexcept nogil:
    return features.words + GROUP


cdef inline int64_t find_words(
    Features *features, const Word *words, const uint64_t *slots, uint32_t mask,
    const uint32_t *codes, int64_t n_tokens, bint with_dropout, uint32_t wanted, uint32_t *marked
) noexcept nogil:
    """Also list the tokens that start a clause or have a `wanted` flag, and return their number."""
    cdef int64_t n_groups = groups_for(n_tokens), group, part, token, count = 0
    cdef uint64_t marks[WINDOW >> 6]
    cdef uint64_t bits
    cdef uw fields[4]
    cdef uw starts
    memset(marks, 0, sizeof(marks))
    memcpy(features.codes, codes, n_tokens * sizeof(uint32_t))
    memset(features.codes + n_tokens, 0, (GROUPS_AHEAD + 1) * GROUP * sizeof(uint32_t))
    for token in range((n_groups + GROUPS_AHEAD) * GROUP):
        features.places[token] = features.codes[token] >> FLAG_BITS << 1
    for group in range(GROUPS_AHEAD):
        ask_for_group(words, features.places + group * GROUP)
    for group in range(n_groups):
        ask_for_group(words, features.places + (group + GROUPS_AHEAD) * GROUP)
        for part in range(GROUP // INTEGERS):
            token = group * GROUP + part * INTEGERS
            uw_take(words, features.places + token, fields)
            if with_dropout:
                fields[0] &= uw_load(features.kept + token)
                fields[1] &= uw_load(features.kept + token)
            uw_store(word_rows(features) + token, fields[0])
            uw_store(features.stems + token, fields[1])
            uw_store(features.flags + token, fields[3])
            starts = uw_load(features.codes + token) & CLAUSE_START
            marks[token >> 6] |= uw_bits(fields[3] & wanted | starts) << (token & 63)
        if group:
            ask_for_pairs(features, slots, mask, group - 1)
    ask_for_pairs(features, slots, mask, n_groups - 1)
    marks[n_tokens - 1 >> 6] &= ~0ULL >> (-n_tokens & 63)
    for group in range((n_tokens + 63) >> 6):
        bits = marks[group]
        while bits:
            marked[count] = 64 * group + lowest_bit(bits)
            bits &= bits - 1
            count += 1
    return count


cdef inline void ask_for_pairs(
    Features *features, const uint64_t *slots, uint32_t mask, int64_t group
) noexcept nogil:
    """No pair spans the tokenizer's clauses. Tokens that can end none all read the same slot."""
    cdef int64_t part, token
    cdef uw first, second
    for part in range(GROUP // INTEGERS):
        token = group * GROUP + part * INTEGERS
        first = uw_load(word_rows(features) + token - 1)
        second = uw_load(word_rows(features) + token)
        first &= uw_is_zero(uw_load(features.codes + token) & CLAUSE_START) & ~uw_is_zero(second)
        uw_store(features.firsts + token, first)
        uw_store(features.places + token, home_slots(first, second, mask) & ~uw_is_zero(first))
    ask_for_group(slots, features.places + group * GROUP)


cdef inline uw row_in(const uw *slot, uw first, uw second) noexcept nogil:
    """Each slot's row, if it holds this pair."""
    cdef uw high = slot[HIGH_HALF], low = slot[1 - HIGH_HALF]
    high ^= first << SYMBOL_BITS + VALUE_BITS - 32 | second >> 32 - VALUE_BITS
    return low & ROW_MASK & uw_is_zero(high | (low ^ second << VALUE_BITS) >> VALUE_BITS)


cdef inline void find_pairs(
    Features *features, const uint64_t *slots, uint32_t mask, int64_t group
) noexcept nogil:
    """One group's pairs. A pair's home and the next slot nearly always settle its row."""
    cdef const uint32_t *words = word_rows(features)
    cdef int64_t part, token
    cdef uint64_t key, displaced = 0
    cdef uw fields[4]
    cdef uw first, second, row
    for part in range(GROUP // INTEGERS):
        token = group * GROUP + part * INTEGERS
        first, second = uw_load(features.firsts + token), uw_load(words + token)
        uw_take(slots, features.places + token, fields)
        row = row_in(fields, first, second) | row_in(fields + 2, first, second)
        uw_store(features.pairs + token, row)
        row = fields[1 - HIGH_HALF] & DISPLACED & uw_is_zero(row) & ~uw_is_zero(first)
        displaced |= uw_bits(row) << part * INTEGERS
    while displaced:
        token = group * GROUP + lowest_bit(displaced)
        key = pair_key(features.firsts[token], words[token])
        features.pairs[token] = find_row(slots, mask, key)
        displaced &= displaced - 1
