/* A register's lanes as bits: to select a level in each lane, and to hold two bfloat16 in one. */
#ifndef FASTASPECT_GIBBS_BITS_H
#define FASTASPECT_GIBBS_BITS_H

#include "gibbs_draw.h"

F8_INLINE float float_of_bits(uint32_t bits) {
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}
F8_INLINE uint32_t bits_of_float(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

#if defined(__AVX2__)

#define f8_and _mm256_and_ps
#define f8_or _mm256_or_ps
F8_INLINE f8 f8_load_bits(const void *from) { return _mm256_loadu_ps((const float *)from); }
F8_INLINE f8 f8_low_halves(f8 a) {
    return _mm256_castsi256_ps(_mm256_slli_epi32(_mm256_castps_si256(a), 16));
}
F8_INLINE f8 f8_from_halves(const uint16_t *from, ptrdiff_t step, ptrdiff_t count) {
    __m128i halves = _mm_setzero_si128();
#define TAKE(lane) if (lane < count) halves = _mm_insert_epi16(halves, from[lane * step], lane);
    TAKE(0) TAKE(1) TAKE(2) TAKE(3) TAKE(4) TAKE(5) TAKE(6) TAKE(7)
#undef TAKE
    return f8_low_halves(_mm256_castsi256_ps(_mm256_cvtepu16_epi32(halves)));
}
F8_INLINE f8 f8_halves_equal(const uint8_t *high, const uint8_t *low, int value) {
    __m128i bytes = _mm_unpacklo_epi8(
        _mm_loadl_epi64((const __m128i *)low), _mm_loadl_epi64((const __m128i *)high));
    return _mm256_castsi256_ps(
        _mm256_cmpeq_epi16(_mm256_cvtepu8_epi16(bytes), _mm256_set1_epi16((short)value)));
}

#else

#if defined(__aarch64__)
#define F4_BITS vreinterpretq_u32_f32
#define f4_and(a, b) vreinterpretq_f32_u32(vandq_u32(F4_BITS(a), F4_BITS(b)))
#define f4_or(a, b) vreinterpretq_f32_u32(vorrq_u32(F4_BITS(a), F4_BITS(b)))
#define f4_low_halves(a) vreinterpretq_f32_u32(vshlq_n_u32(F4_BITS(a), 16))
#elif defined(__SSE2__) || defined(_M_X64)
#define f4_and _mm_and_ps
#define f4_or _mm_or_ps
#define f4_low_halves(a) _mm_castsi128_ps(_mm_slli_epi32(_mm_castps_si128(a), 16))
#else
F4_EACH(f4_and, (f4 a, f4 b), out.bits[i] = a.bits[i] & b.bits[i])
F4_EACH(f4_or, (f4 a, f4 b), out.bits[i] = a.bits[i] | b.bits[i])
F4_EACH(f4_low_halves, (f4 a), out.bits[i] = (int32_t)((uint32_t)a.bits[i] << 16))
#endif
F8_BINARY(and) F8_BINARY(or) F8_UNARY(low_halves)

F8_INLINE f8 f8_load_bits(const void *from) { return f8_load((const float *)from); }
F8_INLINE f8 f8_from_halves(const uint16_t *from, ptrdiff_t step, ptrdiff_t count) {
    /* Built in registers: a vector load would wait for scalar stores. */
#define TAKE(lane) (lane < count ? float_of_bits((uint32_t)from[lane * step] << 16) : 0)
    f4 low = {TAKE(0), TAKE(1), TAKE(2), TAKE(3)}, high = {TAKE(4), TAKE(5), TAKE(6), TAKE(7)};
#undef TAKE
    return f8_join(low, high);
}
F8_INLINE f8 f8_halves_equal(const uint8_t *high, const uint8_t *low, int value) {
    f8 wanted = f8_splat((float)value);
    return f8_or(f8_where_equal(f8_from_bytes(high), wanted, f8_splat(float_of_bits(0xFFFF0000u))),
                 f8_where_equal(f8_from_bytes(low), wanted, f8_splat(float_of_bits(0xFFFFu))));
}

#endif

F8_INLINE f8 f8_high_halves(f8 a) { return f8_and(a, f8_splat(float_of_bits(0xFFFF0000u))); }

#endif
