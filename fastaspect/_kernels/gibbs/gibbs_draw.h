/* The vector operations that only the Gibbs sweeps need. */
#ifndef FASTASPECT_GIBBS_DRAW_H
#define FASTASPECT_GIBBS_DRAW_H

#include <stddef.h>
#include <string.h>

#include "simd.h"

/* Every one-hot row is a window on this. The 1 is mid-line, so the first register never splits. */
#define ONE_HOT_MIDDLE 520
#if defined(__GNUC__)
__attribute__((aligned(64)))
#endif
static const float one_hot[2 * ONE_HOT_MIDDLE] = {[ONE_HOT_MIDDLE] = 1};
F8_INLINE const float *only_at(ptrdiff_t index) {
    /* As an integer, or GCC works the address out again for each element that is read. */
    return (const float *)((uintptr_t)(one_hot + ONE_HOT_MIDDLE) - index * sizeof(float));
}

#if defined(__AVX2__)

/* Eight whole numbers. As integers they count in one cycle, since a true comparison is -1. */
typedef __m256i w8;
F8_INLINE w8 w8_splat(int32_t value) { return _mm256_set1_epi32(value); }
F8_INLINE w8 w8_load(const int32_t *from) { return _mm256_loadu_si256((const __m256i *)from); }
F8_INLINE void w8_store(int32_t *to, w8 a) { _mm256_storeu_si256((__m256i *)to, a); }
F8_INLINE f8 w8_to_f8(w8 a) { return _mm256_cvtepi32_ps(a); }
F8_INLINE w8 w8_up_if_equal(w8 count, w8 a, w8 b) {
    return _mm256_sub_epi32(count, _mm256_cmpeq_epi32(a, b));
}
F8_INLINE w8 w8_down_if_equal(w8 count, w8 a, w8 b) {
    return _mm256_add_epi32(count, _mm256_cmpeq_epi32(a, b));
}
F8_INLINE w8 w8_up_if_less(w8 count, f8 a, f8 b) {
    return _mm256_sub_epi32(count, _mm256_castps_si256(_mm256_cmp_ps(a, b, _CMP_LT_OQ)));
}

F8_INLINE f8 f8_where_equal(f8 a, f8 b, f8 then) {
    return _mm256_and_ps(_mm256_cmp_ps(a, b, _CMP_EQ_OQ), then);
}
F8_INLINE f8 f8_from_bytes(const uint8_t *from) {
    return _mm256_cvtepi32_ps(_mm256_cvtepu8_epi32(_mm_loadl_epi64((const __m128i *)from)));
}
F8_INLINE void f8_store_bytes(uint8_t *to, f8 whole) {
    __m256i ints = _mm256_cvttps_epi32(whole);
    __m128i high = _mm256_extracti128_si256(ints, 1);
    __m128i shorts = _mm_packs_epi32(_mm256_castsi256_si128(ints), high);
    _mm_storel_epi64((__m128i *)to, _mm_packus_epi16(shorts, shorts));
}
F8_INLINE f8 f8_mantissa(f8 a) {
    f8 fraction = _mm256_and_ps(a, _mm256_castsi256_ps(_mm256_set1_epi32(0x7FFFFF)));
    return _mm256_or_ps(fraction, f8_splat(1));
}
F8_INLINE f8 f8_exponent_field(f8 a) {
    return _mm256_cvtepi32_ps(_mm256_srli_epi32(_mm256_castps_si256(a), 23));
}
F8_INLINE f8 f8_two_rows(const float *row, ptrdiff_t step) {
    f8 low = _mm256_castps128_ps256(_mm_loadu_ps(row));
    return _mm256_insertf128_ps(low, _mm_loadu_ps(row + 4 * step), 1);
}
F8_INLINE void f8_four_columns(const float *rows, ptrdiff_t step, f8 *columns) {
    f8 a = f8_two_rows(rows, step), b = f8_two_rows(rows + step, step);
    f8 c = f8_two_rows(rows + 2 * step, step), d = f8_two_rows(rows + 3 * step, step);
    f8 ab_low = _mm256_unpacklo_ps(a, b), ab_high = _mm256_unpackhi_ps(a, b);
    f8 cd_low = _mm256_unpacklo_ps(c, d), cd_high = _mm256_unpackhi_ps(c, d);
    columns[0] = _mm256_shuffle_ps(ab_low, cd_low, 0x44);
    columns[1] = _mm256_shuffle_ps(ab_low, cd_low, 0xEE);
    columns[2] = _mm256_shuffle_ps(ab_high, cd_high, 0x44);
    columns[3] = _mm256_shuffle_ps(ab_high, cd_high, 0xEE);
}

#else

F8_INLINE f8 f8_where_equal(f8 a, f8 b, f8 then) {
    f8 gap = f8_sub(a, b);
    return f8_where_less(f8_mul(gap, gap), f8_splat(0.5f), then);
}
F8_INLINE f8 f8_from_bytes(const uint8_t *from) {
    int32_t ints[8];
    int i;
    for (i = 0; i < 8; i++) ints[i] = from[i];
    return f8_from_ints(ints);
}
typedef f8 w8;
F8_INLINE void w8_store(int32_t *to, w8 whole) {
    float floats[8];
    int i;
    f8_store(floats, whole);
    for (i = 0; i < 8; i++) to[i] = (int32_t)floats[i];
}
#define w8_splat f8_splat
#define w8_load f8_from_ints
#define w8_to_f8(a) (a)
#define w8_up_if_equal(count, a, b) f8_add(count, f8_where_equal(a, b, f8_splat(1)))
#define w8_down_if_equal(count, a, b) f8_sub(count, f8_where_equal(a, b, f8_splat(1)))
#define w8_up_if_less(count, a, b) f8_add(count, f8_where_less(a, b, f8_splat(1)))
F8_INLINE void f8_store_bytes(uint8_t *to, f8 whole) {
    int32_t ints[8];
    int i;
    w8_store(ints, whole);
    for (i = 0; i < 8; i++) to[i] = (uint8_t)ints[i];
}
F8_INLINE f8 f8_mantissa(f8 a) {
    uint32_t bits[8];
    int i;
    memcpy(bits, &a, sizeof bits);
    for (i = 0; i < 8; i++) bits[i] = (bits[i] & 0x7FFFFF) | 0x3F800000;
    memcpy(&a, bits, sizeof bits);
    return a;
}
F8_INLINE f8 f8_exponent_field(f8 a) {
    int32_t bits[8];
    int i;
    memcpy(bits, &a, sizeof bits);
    for (i = 0; i < 8; i++) bits[i] >>= 23;
    return f8_from_ints(bits);
}
F8_INLINE void f8_four_columns(const float *rows, ptrdiff_t step, f8 *columns) {
    float column[8];
    int i, j;
    for (j = 0; j < 4; j++) {
        for (i = 0; i < 8; i++) column[i] = rows[i * step + j];
        columns[j] = f8_load(column);
    }
}

#endif

/* A keyed hash of a place, as a number strictly between 0 and 1. Loops over it become vector code. */
F8_INLINE float uniform_at(uint64_t key, uint32_t place) {
    uint32_t bits = place + (uint32_t)key;
    bits = (bits ^ bits >> 16) * 0x21F0AAADu ^ (uint32_t)(key >> 32);
    bits = (bits ^ bits >> 15) * 0x735A2D97u;
    bits = (bits ^ bits >> 15) * 0x31848BABu;
    return (float)(int32_t)(bits >> 8 | 1) * (1.0f / 16777216);
}

/* The same for eight places, `step` apart. */
F8_INLINE f8 f8_uniform(uint64_t key, uint32_t place, uint32_t step) {
#if defined(__AVX2__)
    __m256i bits = _mm256_mullo_epi32(
        _mm256_set1_epi32((int)step), _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7));
#define MIX(shift) _mm256_xor_si256(bits, _mm256_srli_epi32(bits, shift))
    bits = _mm256_add_epi32(bits, _mm256_set1_epi32((int)(place + (uint32_t)key)));
    bits = _mm256_mullo_epi32(MIX(16), _mm256_set1_epi32(0x21F0AAAD));
    bits = _mm256_xor_si256(bits, _mm256_set1_epi32((int)(key >> 32)));
    bits = _mm256_mullo_epi32(MIX(15), _mm256_set1_epi32(0x735A2D97));
    bits = _mm256_mullo_epi32(MIX(15), _mm256_set1_epi32(0x31848BAB));
    bits = _mm256_or_si256(_mm256_srli_epi32(bits, 8), _mm256_set1_epi32(1));
#undef MIX
    return f8_mul(_mm256_cvtepi32_ps(bits), f8_splat(1.0f / 16777216));
#else
    float drawn[8];
    uint32_t i;
    for (i = 0; i < 8; i++) drawn[i] = uniform_at(key, place + i * step);
    return f8_load(drawn);
#endif
}

#endif
