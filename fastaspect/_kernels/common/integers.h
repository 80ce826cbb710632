/* A register of unsigned 32-bit integers, on which C's operators work lane by lane. A compiler
   without vector types gets one lane. A condition is all ones in the lanes where it holds. */
#ifndef FASTASPECT_INTEGERS_H
#define FASTASPECT_INTEGERS_H

#include "simd.h"

#define ENTRY(lane) ((const char *)table + 8 * (size_t)places[lane])

#if defined(__GNUC__) && defined(__SSE2__)

#define QUARTER(lane) _mm_loadu_si128((const __m128i *)ENTRY(lane))
#define HALF(lane) _mm256_set_m128i(QUARTER(lane + 4), QUARTER(lane))
#if defined(__AVX512F__)
#define INTEGERS 16
#define X86(op, a, b) (uw)_mm512_##op((__m512i)(a), (__m512i)(b))
#define ENTRIES(lane) _mm512_inserti64x4(_mm512_castsi256_si512(HALF(lane)), HALF(lane + 8), 1)
#define BITS(a) _mm512_test_epi32_mask((__m512i)(a), (__m512i)(a))
#elif defined(__AVX2__)
#define INTEGERS 8
#define X86(op, a, b) (uw)_mm256_##op((__m256i)(a), (__m256i)(b))
#define ENTRIES HALF
#define BITS(a) _mm256_movemask_ps((__m256)((a) != 0))
#else
#define INTEGERS 4
#define X86(op, a, b) (uw)_mm_##op((__m128i)(a), (__m128i)(b))
#define ENTRIES QUARTER
#define BITS(a) _mm_movemask_ps((__m128)((a) != 0))
#endif
#define ZIP_LOW(bits, a, b) X86(unpacklo_epi##bits, a, b)
#define ZIP_HIGH(bits, a, b) X86(unpackhi_epi##bits, a, b)

#elif defined(__GNUC__) && defined(__AARCH64EL__)
#define INTEGERS 4
#define ENTRIES(lane) vld1q_u32((const uint32_t *)ENTRY(lane))
#define ZIP_LOW(bits, a, b) (uw)vzip1q_u##bits((neon##bits)(a), (neon##bits)(b))
#define ZIP_HIGH(bits, a, b) (uw)vzip2q_u##bits((neon##bits)(a), (neon##bits)(b))
#define BITS(a) vaddvq_u32((neon32)((uw)((a) != 0) & (uw){1, 2, 4, 8}))
typedef uint32x4_t neon32;
typedef uint64x2_t neon64;

#else
#define INTEGERS 1
#define BITS(a) ((a) != 0)
#endif

#if INTEGERS > 1
typedef uint32_t uw __attribute__((vector_size(4 * INTEGERS)));
F8_INLINE uw uw_is_zero(uw a) { return (uw)(a == 0); }

/* Loads and a transposition: the gather instructions are several times slower on many processors. */
F8_INLINE void uw_take(const void *table, const uint32_t *places, uw *fields) {
    uw a = (uw)ENTRIES(0), b = (uw)ENTRIES(1), c = (uw)ENTRIES(2), d = (uw)ENTRIES(3);
    uw ab_low = ZIP_LOW(32, a, b), ab_high = ZIP_HIGH(32, a, b);
    uw cd_low = ZIP_LOW(32, c, d), cd_high = ZIP_HIGH(32, c, d);
    fields[0] = ZIP_LOW(64, ab_low, cd_low);
    fields[1] = ZIP_HIGH(64, ab_low, cd_low);
    fields[2] = ZIP_LOW(64, ab_high, cd_high);
    fields[3] = ZIP_HIGH(64, ab_high, cd_high);
}

#else
typedef uint32_t uw;
F8_INLINE uw uw_is_zero(uw a) { return a == 0 ? UINT32_MAX : 0; }
F8_INLINE void uw_take(const void *table, const uint32_t *places, uw *fields) {
    memcpy(fields, ENTRY(0), 16);
}
#endif

F8_INLINE uint64_t uw_bits(uw a) { return (unsigned)BITS(a); }
F8_INLINE uw uw_load(const uint32_t *from) {
    uw a;
    memcpy(&a, from, sizeof a);
    return a;
}
F8_INLINE void uw_store(uint32_t *to, uw a) { memcpy(to, &a, sizeof a); }

/* Or GCC moves values into and out of a register one by one, where memory is cheaper. */
F8_INLINE void keep_in_memory(const void *stored) {
#if defined(__GNUC__)
    __asm__("" : : "r"(stored) : "memory");
#endif
}

#endif
