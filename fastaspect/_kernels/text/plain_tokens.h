/* Copies short tokens out of 64 bytes of text, as the keys of the scanner's table. */
#ifndef FASTASPECT_PLAIN_TOKENS_H
#define FASTASPECT_PLAIN_TOKENS_H

#include "byte_masks.h"

/* For each size up to 12, the bits of a word's first eight bytes, and of the next four. */
static const uint64_t LOW_BYTES[13] = {
    0, 0xFF, 0xFFFF, 0xFFFFFF, 0xFFFFFFFF, 0xFFFFFFFFFF, 0xFFFFFFFFFFFF, 0xFFFFFFFFFFFFFF,
    UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX,
};
static const uint32_t HIGH_BYTES[13] = {[9] = 0xFF, 0xFFFF, 0xFFFFFF, 0xFFFFFFFF};

/* A token runs from a bit of `firsts` to its bit of `lasts`. Only its first byte may be a capital,
   and all others have the bit 0x20. Its flags are `capitalised` or 0. Returns the number of tokens,
   and may write up to 16 more. */
static inline int64_t copy_tokens(
    const uint8_t *text, uint64_t firsts, uint64_t lasts, uint32_t capitalised,
    uint32_t *first_four, uint32_t *second_four, uint32_t *third_four, uint32_t *flags
) {
    int64_t count = 0;
#if defined(__AVX512VBMI2__)
    const __m512i each = _mm512_set1_epi32(0x01010101), four = _mm512_set1_epi8(4);
    const __m512i lanes = _mm512_set_epi32(15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0);
    const __m512i within = _mm512_set1_epi32(0x03020100), small = _mm512_set1_epi32(0x20);
    /* For each byte of a register, its lane of 32 bits, and its place. */
    __m512i tokens = _mm512_mullo_epi32(lanes, each);
    const __m512i places = _mm512_add_epi8(_mm512_slli_epi32(tokens, 2), within);
    const __m512i starts = _mm512_maskz_compress_epi8(firsts, places);
    const __m512i ends = _mm512_maskz_compress_epi8(lasts, places);
    const __m512i bytes = _mm512_loadu_si512(text);
    const int64_t total = __builtin_popcountll(lasts);
    do {
        __m512i at = _mm512_add_epi8(_mm512_permutexvar_epi8(tokens, starts), within);
        __m512i end = _mm512_permutexvar_epi8(tokens, ends);
#define FOUR_BYTES _mm512_maskz_permutexvar_epi8(_mm512_cmple_epu8_mask(at, end), at, bytes)
        __m512i opening = FOUR_BYTES;
        __mmask16 capitals = _mm512_testn_epi32_mask(opening, small);
        _mm512_storeu_si512(flags + count, _mm512_maskz_set1_epi32(capitals, (int)capitalised));
        _mm512_storeu_si512(first_four + count, _mm512_or_si512(opening, small));
        at = _mm512_add_epi8(at, four);
        _mm512_storeu_si512(second_four + count, FOUR_BYTES);
        at = _mm512_add_epi8(at, four);
        _mm512_storeu_si512(third_four + count, FOUR_BYTES);
#undef FOUR_BYTES
        tokens = _mm512_add_epi8(tokens, _mm512_set1_epi8(16));
    } while ((count += 16) < total);
    return total;
#else
    for (; lasts; firsts &= firsts - 1, lasts &= lasts - 1, count++) {
        uint64_t first = lowest_bit(firsts), size = lowest_bit(lasts) + 1 - first;
        uint64_t low = eight_bytes(text + first) & LOW_BYTES[size];
        third_four[count] = (uint32_t)eight_bytes(text + first + 8) & HIGH_BYTES[size];
        first_four[count] = (uint32_t)low | 0x20;
        second_four[count] = (uint32_t)(low >> 32);
        flags[count] = (~low & 0x20) / 0x20 * capitalised;
    }
    return count;
#endif
}

#endif
