/* Running totals of rows of 16-bit numbers: eight topic logits, and then eight sentiments. */
#ifndef FASTASPECT_WHOLE_LANES_H
#define FASTASPECT_WHOLE_LANES_H

#include <stddef.h>

#include "simd.h"

#define EIGHT_SHORTS(from) _mm_loadu_si128((const __m128i *)(from))

#if defined(__AVX512F__)
typedef __m512i i16;

F8_INLINE i16 i16_add_shorts(i16 sums, const int16_t *first, ptrdiff_t gap) {
    __m256i both = gap == 8
        ? _mm256_loadu_si256((const __m256i *)first)
        : _mm256_set_m128i(EIGHT_SHORTS(first + gap), EIGHT_SHORTS(first));
    return _mm512_add_epi32(sums, _mm512_cvtepi16_epi32(both));
}
#define i16_store _mm512_storeu_si512

#elif defined(__AVX2__)
typedef struct { __m256i first, second; } i16;

F8_INLINE i16 i16_add_shorts(i16 sums, const int16_t *first, ptrdiff_t gap) {
    sums.first = _mm256_add_epi32(sums.first, _mm256_cvtepi16_epi32(EIGHT_SHORTS(first)));
    sums.second = _mm256_add_epi32(sums.second, _mm256_cvtepi16_epi32(EIGHT_SHORTS(first + gap)));
    return sums;
}
F8_INLINE void i16_store(int32_t *to, i16 sums) {
    _mm256_storeu_si256((__m256i *)to, sums.first);
    _mm256_storeu_si256((__m256i *)to + 1, sums.second);
}

#else
typedef struct { int32_t lane[16]; } i16;

F8_INLINE i16 i16_add_shorts(i16 sums, const int16_t *first, ptrdiff_t gap) {
    int i;
    for (i = 0; i < 8; i++) sums.lane[i] += first[i];
    for (i = 0; i < 8; i++) sums.lane[8 + i] += first[gap + i];
    return sums;
}
F8_INLINE void i16_store(int32_t *to, i16 sums) { memcpy(to, &sums, sizeof sums); }
#endif

F8_INLINE i16 i16_zero(void) {
    i16 zero;
    memset(&zero, 0, sizeof zero);
    return zero;
}

F8_INLINE f8 f8_from_difference(const int32_t *later, const int32_t *earlier) {
    int32_t difference[8];
    int i;
    for (i = 0; i < 8; i++) difference[i] = later[i] - earlier[i];
    return f8_from_ints(difference);
}

F8_INLINE f8 f8_from_shorts(const int16_t *from) {
#if defined(__AVX2__)
    return _mm256_cvtepi32_ps(_mm256_cvtepi16_epi32(EIGHT_SHORTS(from)));
#else
    int32_t whole[8];
    int i;
    for (i = 0; i < 8; i++) whole[i] = from[i];
    return f8_from_ints(whole);
#endif
}

#endif
