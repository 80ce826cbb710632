/* Sums of products of 8-bit numbers, in the widest register of the build.

   An activation is from 0 to 255 and a weight from -63 to 63, so two products fit in 16 bits and
   every build's sums are exact. An activation is stored less BYTE_ZERO, as ARM multiplies only
   signed bytes. A tile of TILE_ROWS x TILE_VECTORS sums fills the build's registers. */
#ifndef FASTASPECT_BYTE_PRODUCTS_H
#define FASTASPECT_BYTE_PRODUCTS_H

#include "wide.h"

F8_INLINE int32_t four_bits(const uint8_t *four) {
    int32_t bits;
    memcpy(&bits, four, sizeof bits);
    return bits;
}

/* The ends of the range that a row's bytes are spread over. */
#if defined(__AVX512VNNI__)
#define fw_least _mm512_reduce_min_ps
#define fw_most _mm512_reduce_max_ps
#else
F8_INLINE float fw_most(fw a) {
    float lanes[8];
    fw_store(lanes, a);
    fw_store(lanes + 8 - WIDTH, a);
    return f8_first(f8_splat_max(f8_load(lanes)));
}
F8_INLINE float fw_least(fw a) { return -fw_most(fw_mul(a, fw_splat(-1))); }
#endif

#if defined(__AVX512VNNI__)
#define BYTE_ZERO 0
#define TILE_ROWS 6
#define TILE_VECTORS 4
F8_INLINE iw iw_add_byte_products(iw sums, const uint8_t *four, const int8_t *fours) {
    __m512i all = _mm512_loadu_si512(fours);
    return (iw)_mm512_dpbusd_epi32((__m512i)sums, _mm512_set1_epi32(four_bits(four)), all);
}
F8_INLINE void fw_store_bytes(uint8_t *to, fw a) {
    _mm_storeu_si128((__m128i *)to, _mm512_cvtusepi32_epi8(_mm512_cvtps_epi32(a)));
}

#elif defined(__AVX2__)
#define BYTE_ZERO 0
#define TILE_ROWS 4
#define TILE_VECTORS 2
F8_INLINE iw iw_add_byte_products(iw sums, const uint8_t *four, const int8_t *fours) {
    iw all = _mm256_loadu_si256((const iw *)fours);
    iw pairs = _mm256_maddubs_epi16(_mm256_set1_epi32(four_bits(four)), all);
    return _mm256_add_epi32(sums, _mm256_madd_epi16(pairs, _mm256_set1_epi16(1)));
}
F8_INLINE void fw_store_bytes(uint8_t *to, fw a) {
    iw whole = _mm256_cvtps_epi32(a);
    __m128i low = _mm256_castsi256_si128(whole), high = _mm256_extracti128_si256(whole, 1);
    __m128i halves = _mm_packs_epi32(low, high);
    _mm_storel_epi64((__m128i *)to, _mm_packus_epi16(halves, halves));
}

#elif defined(__aarch64__)
#define BYTE_ZERO 128
#define TILE_ROWS 4
#define TILE_VECTORS 4
F8_INLINE iw iw_add_byte_products(iw sums, const uint8_t *four, const int8_t *fours) {
    int8x16_t own = vreinterpretq_s8_s32(vdupq_n_s32(four_bits(four))), all = vld1q_s8(fours);
#if defined(__ARM_FEATURE_DOTPROD)
    return vdotq_s32(sums, own, all);
#else
    int16x8_t low = vmull_s8(vget_low_s8(own), vget_low_s8(all)), high = vmull_high_s8(own, all);
    return vpadalq_s16(sums, vpaddq_s16(low, high));
#endif
}
F8_INLINE void fw_store_bytes(uint8_t *to, fw a) {
    int16x4_t halves = vqmovn_s32(vsubq_s32(vcvtnq_s32_f32(a), vdupq_n_s32(BYTE_ZERO)));
    int32_t bits = vget_lane_s32(vreinterpret_s32_s8(vqmovn_s16(vcombine_s16(halves, halves))), 0);
    memcpy(to, &bits, sizeof bits);
}

#elif defined(__SSE2__) || defined(_M_X64)
#define BYTE_ZERO 0
#define TILE_ROWS 4
#define TILE_VECTORS 2
F8_INLINE iw iw_add_byte_products(iw sums, const uint8_t *four, const int8_t *fours) {
    iw own = _mm_set1_epi32(four_bits(four)), all = _mm_loadu_si128((const iw *)fours);
    iw even = _mm_madd_epi16(
        _mm_and_si128(own, _mm_set1_epi16(255)), _mm_srai_epi16(_mm_slli_epi16(all, 8), 8)
    );
    iw odd = _mm_madd_epi16(_mm_srli_epi16(own, 8), _mm_srai_epi16(all, 8));
    return _mm_add_epi32(sums, _mm_add_epi32(even, odd));
}
F8_INLINE void fw_store_bytes(uint8_t *to, fw a) {
    iw whole = _mm_cvtps_epi32(a), halves = _mm_packs_epi32(whole, whole);
    int32_t bits = _mm_cvtsi128_si32(_mm_packus_epi16(halves, halves));
    memcpy(to, &bits, sizeof bits);
}

#else
#define BYTE_ZERO 0
#define TILE_ROWS 4
#define TILE_VECTORS 2
F8_INLINE iw iw_add_byte_products(iw sums, const uint8_t *four, const int8_t *fours) {
    int i;
    for (i = 0; i < 16; i++) sums.bits[i / 4] += four[i % 4] * fours[i];
    return sums;
}
F8_INLINE void fw_store_bytes(uint8_t *to, fw a) {
    int i;
    for (i = 0; i < 4; i++) to[i] = (uint8_t)lrintf(a.lane[i]);
}
#endif

#endif
