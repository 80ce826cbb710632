/* Many bytes at once: which of 64 lie in a range, as a bit for each, and eight as one number. */
#ifndef FASTASPECT_BYTE_MASKS_H
#define FASTASPECT_BYTE_MASKS_H

#include <stdint.h>

#ifdef _MSC_VER
#include <intrin.h>
static inline uint64_t lowest_bit(uint64_t bits) {
    unsigned long index;
    _BitScanForward64(&index, bits);
    return index;
}
static inline uint64_t highest_bit(uint64_t bits) {
    unsigned long index;
    _BitScanReverse64(&index, bits);
    return index;
}
#else
static inline uint64_t lowest_bit(uint64_t bits) { return (unsigned)__builtin_ctzll(bits); }
static inline uint64_t highest_bit(uint64_t bits) { return 63 ^ __builtin_clzll(bits); }
#endif

/* Little-endian on every machine; compilers make it one load. */
static inline uint64_t eight_bytes(const uint8_t *at) {
    return (uint64_t)at[0] | (uint64_t)at[1] << 8 | (uint64_t)at[2] << 16
        | (uint64_t)at[3] << 24 | (uint64_t)at[4] << 32 | (uint64_t)at[5] << 40
        | (uint64_t)at[6] << 48 | (uint64_t)at[7] << 56;
}

/* The top bit of each byte that lies from `first` to `last`, into which the sums carry. */
static inline uint64_t top_bits_between(uint64_t bytes, int first, int last) {
    const uint64_t each = 0x0101010101010101ULL, low = bytes & 127 * each;
    return (low + (128 - first) * each) & ~(low + (127 - last) * each) & ~bytes & 128 * each;
}

static inline uint64_t lower_case(uint64_t bytes) {
    return bytes | top_bits_between(bytes, 'A', 'Z') >> 2;
}

#if defined(__AVX512BW__)
#include <immintrin.h>
#define MASK_STEP 64

static inline uint64_t step_between(const uint8_t *at, int first, int last) {
    __m512i bytes = _mm512_loadu_si512(at), lowest = _mm512_set1_epi8((char)first);
    __m512i range = _mm512_set1_epi8((char)(last - first));
    return first == last
        ? _mm512_cmpeq_epi8_mask(bytes, lowest)
        : _mm512_cmple_epu8_mask(_mm512_sub_epi8(bytes, lowest), range);
}

#elif defined(__AVX2__)
#include <immintrin.h>
#define MASK_STEP 32

/* The sum moves the range to the lowest signed values. */
static inline uint64_t step_between(const uint8_t *at, int first, int last) {
    __m256i bytes = _mm256_loadu_si256((const __m256i *)at);
    __m256i moved = _mm256_add_epi8(bytes, _mm256_set1_epi8((char)(128 - first)));
    return (uint32_t)_mm256_movemask_epi8(first == last
        ? _mm256_cmpeq_epi8(bytes, _mm256_set1_epi8((char)first))
        : _mm256_cmpgt_epi8(_mm256_set1_epi8((char)(last - first - 127)), moved));
}

#elif defined(__SSE2__) || defined(_M_X64)
#include <emmintrin.h>
#define MASK_STEP 16

static inline uint64_t step_between(const uint8_t *at, int first, int last) {
    __m128i bytes = _mm_loadu_si128((const __m128i *)at);
    __m128i moved = _mm_add_epi8(bytes, _mm_set1_epi8((char)(128 - first)));
    return (uint32_t)_mm_movemask_epi8(first == last
        ? _mm_cmpeq_epi8(bytes, _mm_set1_epi8((char)first))
        : _mm_cmpgt_epi8(_mm_set1_epi8((char)(last - first - 127)), moved));
}

#elif defined(__aarch64__) && defined(__AARCH64EL__)
#include <arm_neon.h>
#define MASK_STEP 64

/* Each byte keeps its own bit, and sums of neighbours gather those. */
static inline uint64_t step_between(const uint8_t *at, int first, int last) {
    const uint8x16_t bits = vreinterpretq_u8_u64(vdupq_n_u64(0x8040201008040201ULL));
    uint8x16_t found[4], all;
    int part;
    for (part = 0; part < 4; part++) {
        uint8x16_t moved = vsubq_u8(vld1q_u8(at + 16 * part), vdupq_n_u8((uint8_t)first));
        found[part] = vandq_u8(vcleq_u8(moved, vdupq_n_u8((uint8_t)(last - first))), bits);
    }
    all = vpaddq_u8(vpaddq_u8(found[0], found[1]), vpaddq_u8(found[2], found[3]));
    return vgetq_lane_u64(vreinterpretq_u64_u8(vpaddq_u8(all, all)), 0);
}

#else
#define MASK_STEP 8

/* The product gathers the top bits. */
static inline uint64_t step_between(const uint8_t *at, int first, int last) {
    return top_bits_between(eight_bytes(at), first, last) * 0x0002040810204081ULL >> 56;
}
#endif

/* The range lies within ASCII. */
static inline uint64_t bytes_between(const uint8_t *at, int first, int last) {
    uint64_t bits = 0;
    int place;
    for (place = 0; place < 64; place += MASK_STEP) {
        bits |= step_between(at + place, first, last) << place;
    }
    return bits;
}

#endif
