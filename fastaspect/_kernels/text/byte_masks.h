/* Which of 64 bytes are letters, capitals, spaces or common punctuation: a bit for each byte. */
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

typedef struct { uint64_t letters, capitals, spaces, punctuation; } ByteMasks;

#if defined(__AVX2__)
#include <immintrin.h>
#define MASK_STEP 32
typedef __m256i Found;

/* The bytes from `first` to `last`, which the sum moves to the lowest signed values. */
static inline Found bytes_between(const uint8_t *at, int first, int last) {
    __m256i bytes = _mm256_loadu_si256((const __m256i *)at);
    __m256i moved = _mm256_add_epi8(bytes, _mm256_set1_epi8((char)(128 - first)));
    return first == last
        ? _mm256_cmpeq_epi8(bytes, _mm256_set1_epi8((char)first))
        : _mm256_cmpgt_epi8(_mm256_set1_epi8((char)(last - first - 127)), moved);
}
static inline Found either(Found a, Found b) { return _mm256_or_si256(a, b); }
static inline uint64_t bits_of(Found found) { return (uint32_t)_mm256_movemask_epi8(found); }

#elif defined(__SSE2__) || defined(_M_X64)
#include <emmintrin.h>
#define MASK_STEP 16
typedef __m128i Found;

static inline Found bytes_between(const uint8_t *at, int first, int last) {
    __m128i bytes = _mm_loadu_si128((const __m128i *)at);
    __m128i moved = _mm_add_epi8(bytes, _mm_set1_epi8((char)(128 - first)));
    return first == last
        ? _mm_cmpeq_epi8(bytes, _mm_set1_epi8((char)first))
        : _mm_cmpgt_epi8(_mm_set1_epi8((char)(last - first - 127)), moved);
}
static inline Found either(Found a, Found b) { return _mm_or_si128(a, b); }
static inline uint64_t bits_of(Found found) { return (uint32_t)_mm_movemask_epi8(found); }

#else
#define MASK_STEP 8
typedef uint64_t Found;

static inline Found bytes_between(const uint8_t *at, int first, int last) {
    return top_bits_between(eight_bytes(at), first, last);
}
static inline Found either(Found a, Found b) { return a | b; }
/* The product gathers the top bits. */
static inline uint64_t bits_of(Found found) { return found * 0x0002040810204081ULL >> 56; }
#endif

static inline ByteMasks byte_masks(const uint8_t *text) {
    ByteMasks masks = {0, 0, 0, 0};
    int place;
    for (place = 0; place < 64; place += MASK_STEP) {
        const uint8_t *at = text + place;
        Found stops = either(bytes_between(at, '.', '.'), bytes_between(at, '!', '!'));
        masks.letters |= bits_of(bytes_between(at, 'a', 'z')) << place;
        masks.capitals |= bits_of(bytes_between(at, 'A', 'Z')) << place;
        masks.spaces |= bits_of(bytes_between(at, ' ', ' ')) << place;
        masks.punctuation |= bits_of(either(stops, bytes_between(at, ',', ','))) << place;
    }
    masks.letters |= masks.capitals;
    return masks;
}

#endif
