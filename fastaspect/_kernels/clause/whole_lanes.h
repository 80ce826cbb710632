/* Eight 32-bit sums of 16-bit numbers. */
#ifndef FASTASPECT_WHOLE_LANES_H
#define FASTASPECT_WHOLE_LANES_H

#include "simd.h"

#if defined(__AVX2__)
typedef __m256i i8;

F8_INLINE i8 i8_zero(void) { return _mm256_setzero_si256(); }
F8_INLINE i8 i8_add_shorts(i8 sums, const int16_t *from) {
    return _mm256_add_epi32(sums, _mm256_cvtepi16_epi32(_mm_loadu_si128((const __m128i *)from)));
}

#else
typedef struct { int32_t lane[8]; } i8;

F8_INLINE i8 i8_zero(void) {
    i8 zero = {{0}};
    return zero;
}
F8_INLINE i8 i8_add_shorts(i8 sums, const int16_t *from) {
    int i;
    for (i = 0; i < 8; i++) sums.lane[i] += from[i];
    return sums;
}
#endif

F8_INLINE void i8_store(int32_t *to, i8 sums) { memcpy(to, &sums, sizeof sums); }

F8_INLINE f8 f8_from_difference(const int32_t *later, const int32_t *earlier) {
    int32_t difference[8];
    int i;
    for (i = 0; i < 8; i++) difference[i] = later[i] - earlier[i];
    return f8_from_ints(difference);
}

F8_INLINE f8 f8_from_shorts(const int16_t *from) {
    int32_t whole[8];
    i8_store(whole, i8_add_shorts(i8_zero(), from));
    return f8_from_ints(whole);
}

#endif
