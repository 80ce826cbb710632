/* The widest register of the build, with 16, 8 or 4 lanes: floats (fw), and 32-bit sums (iw) of
   products of 16-bit numbers. The sums are exact, so they are the same in every build. */
#ifndef FASTASPECT_WIDE_H
#define FASTASPECT_WIDE_H

#include "simd.h"

F8_INLINE int32_t pair_bits(const int16_t *pair) {
    int32_t bits;
    memcpy(&bits, pair, sizeof bits);
    return bits;
}

#if defined(__AVX512VNNI__)
#define WIDTH 16
#define FW(op) f16_##op
typedef __m512 fw;
/* With __m512i, GCC copies every sum twice in each turn of a loop. */
typedef int32_t iw __attribute__((vector_size(64)));
#define f16_load _mm512_loadu_ps
#define f16_store _mm512_storeu_ps
#define f16_splat _mm512_set1_ps
#define f16_add _mm512_add_ps
#define f16_mul _mm512_mul_ps
#define f16_div _mm512_div_ps
#define f16_min _mm512_min_ps
#define f16_max _mm512_max_ps
#define f16_fma _mm512_fmadd_ps
#define iw_zero() ((iw)_mm512_setzero_si512())
#define iw_add(a, b) ((a) + (b))
#define iw_to_floats(a) _mm512_cvtepi32_ps((__m512i)(a))
F8_INLINE iw iw_add_products(iw sums, const int16_t *pair, const int16_t *pairs) {
    __m512i all = _mm512_loadu_si512(pairs);
    return (iw)_mm512_dpwssd_epi32((__m512i)sums, _mm512_set1_epi32(pair_bits(pair)), all);
}
F8_INLINE void fw_store_rounded(int16_t *to, fw a) {
    _mm256_storeu_si256((__m256i *)to, _mm512_cvtsepi32_epi16(_mm512_cvtps_epi32(a)));
}

#elif defined(__AVX2__)
#define WIDTH 8
#define FW(op) f8_##op
typedef f8 fw;
typedef __m256i iw;
#define iw_zero _mm256_setzero_si256
#define iw_add _mm256_add_epi32
#define iw_to_floats _mm256_cvtepi32_ps
F8_INLINE iw iw_add_products(iw sums, const int16_t *pair, const int16_t *pairs) {
    iw all = _mm256_loadu_si256((const iw *)pairs);
    return _mm256_add_epi32(sums, _mm256_madd_epi16(_mm256_set1_epi32(pair_bits(pair)), all));
}
F8_INLINE void fw_store_rounded(int16_t *to, fw a) {
    iw whole = _mm256_cvtps_epi32(a);
    __m128i low = _mm256_castsi256_si128(whole), high = _mm256_extracti128_si256(whole, 1);
    _mm_storeu_si128((__m128i *)to, _mm_packs_epi32(low, high));
}

#else
#define WIDTH 4
#define FW(op) f4_##op
typedef f4 fw;

#if defined(__aarch64__)
typedef int32x4_t iw;
#define iw_zero() vdupq_n_s32(0)
#define iw_add vaddq_s32
#define iw_to_floats vcvtq_f32_s32
F8_INLINE iw iw_add_products(iw sums, const int16_t *pair, const int16_t *pairs) {
    int16x4x2_t apart = vld2_s16(pairs);
    return vmlal_n_s16(vmlal_n_s16(sums, apart.val[0], pair[0]), apart.val[1], pair[1]);
}
F8_INLINE void fw_store_rounded(int16_t *to, fw a) { vst1_s16(to, vqmovn_s32(vcvtnq_s32_f32(a))); }

#elif defined(__SSE2__) || defined(_M_X64)
typedef __m128i iw;
#define iw_zero _mm_setzero_si128
#define iw_add _mm_add_epi32
#define iw_to_floats _mm_cvtepi32_ps
F8_INLINE iw iw_add_products(iw sums, const int16_t *pair, const int16_t *pairs) {
    iw all = _mm_loadu_si128((const iw *)pairs);
    return _mm_add_epi32(sums, _mm_madd_epi16(_mm_set1_epi32(pair_bits(pair)), all));
}
F8_INLINE void fw_store_rounded(int16_t *to, fw a) {
    iw whole = _mm_cvtps_epi32(a);
    _mm_storel_epi64((iw *)to, _mm_packs_epi32(whole, whole));
}

#else
typedef f4 iw;
#define iw_zero() f4_splat(0)
#define iw_to_floats f4_bits_to_number
F4_EACH(iw_add, (iw a, iw b), out.bits[i] = a.bits[i] + b.bits[i])
F4_EACH(
    iw_add_products, (iw sums, const int16_t *pair, const int16_t *pairs),
    out.bits[i] = sums.bits[i] + pair[0] * pairs[2 * i] + pair[1] * pairs[2 * i + 1]
)
F8_INLINE void fw_store_rounded(int16_t *to, fw a) {
    int i;
    for (i = 0; i < 4; i++) to[i] = (int16_t)lrintf(a.lane[i]);
}
#endif
#endif

#define fw_load FW(load)
#define fw_store FW(store)
#define fw_splat FW(splat)
#define fw_add FW(add)
#define fw_mul FW(mul)
#define fw_div FW(div)
#define fw_min FW(min)
#define fw_max FW(max)
F8_INLINE fw fw_fma(fw a, fw b, fw c) { return FW(fma)(a, b, c); }

#endif
