/* Eight float lanes: one AVX2 register, two NEON or SSE2 registers, or plain C. */
#ifndef FASTASPECT_SIMD_H
#define FASTASPECT_SIMD_H

#include <math.h>
#include <stdint.h>
#include <string.h>

#if defined(__GNUC__)
#define F8_INLINE static inline __attribute__((always_inline, unused))
F8_INLINE void prefetch(const void *address) { __builtin_prefetch(address); }
F8_INLINE void prefetch_far(const void *address) { __builtin_prefetch(address, 0, 2); }
#else
#define F8_INLINE static __forceinline
F8_INLINE void prefetch(const void *address) { (void)address; }
#define prefetch_far prefetch
#endif

/* Which of an integer's two halves in memory is the high one. */
#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
#define HIGH_HALF 0
#else
#define HIGH_HALF 1
#endif

#if defined(__AVX2__)
#include <immintrin.h>

typedef __m256 f8;

F8_INLINE f8 f8_load(const float *from) { return _mm256_loadu_ps(from); }
F8_INLINE void f8_store(float *to, f8 a) { _mm256_storeu_ps(to, a); }
F8_INLINE f8 f8_splat(float value) { return _mm256_set1_ps(value); }
F8_INLINE f8 f8_from_ints(const int32_t *from) {
    return _mm256_cvtepi32_ps(_mm256_loadu_si256((const __m256i *)from));
}
F8_INLINE f8 f8_add(f8 a, f8 b) { return _mm256_add_ps(a, b); }
F8_INLINE f8 f8_sub(f8 a, f8 b) { return _mm256_sub_ps(a, b); }
F8_INLINE f8 f8_mul(f8 a, f8 b) { return _mm256_mul_ps(a, b); }
F8_INLINE f8 f8_div(f8 a, f8 b) { return _mm256_div_ps(a, b); }
F8_INLINE f8 f8_min(f8 a, f8 b) { return _mm256_min_ps(a, b); }
F8_INLINE f8 f8_max(f8 a, f8 b) { return _mm256_max_ps(a, b); }
F8_INLINE f8 f8_sqrt(f8 a) { return _mm256_sqrt_ps(a); }
F8_INLINE f8 f8_fma(f8 a, f8 b, f8 c) { return _mm256_fmadd_ps(a, b, c); }
F8_INLINE f8 f8_where_less(f8 a, f8 b, f8 then) {
    return _mm256_and_ps(_mm256_cmp_ps(a, b, _CMP_LT_OQ), then);
}
F8_INLINE float f8_first(f8 a) { return _mm256_cvtss_f32(a); }

#define F8_REDUCE(name, op)                                     \
    F8_INLINE f8 name(f8 a) {                                   \
        a = op(a, _mm256_permute2f128_ps(a, a, 1));             \
        a = op(a, _mm256_shuffle_ps(a, a, 0x4E));               \
        return op(a, _mm256_shuffle_ps(a, a, 0xB1));            \
    }
F8_REDUCE(f8_splat_sum, f8_add)
F8_REDUCE(f8_splat_max, f8_max)

/* What vhaddps does, which is slower on AMD. */
F8_INLINE f8 f8_add_neighbours(f8 a, f8 b) {
    return f8_add(_mm256_shuffle_ps(a, b, 0x88), _mm256_shuffle_ps(a, b, 0xDD));
}
F8_INLINE f8 f8_half_sums(const f8 *rows) {
    f8 first = f8_add_neighbours(rows[0], rows[1]);
    return f8_add_neighbours(first, f8_add_neighbours(rows[2], rows[3]));
}
F8_INLINE f8 f8_sums(const f8 *rows) {
    f8 low = f8_half_sums(rows), high = f8_half_sums(rows + 4);
    return f8_add(_mm256_permute2f128_ps(low, high, 0x21), _mm256_blend_ps(low, high, 0xF0));
}
/* A float's bits as a number, and back: the ground that exp and log stand on. */
F8_INLINE f8 f8_bits_to_number(f8 a) { return _mm256_cvtepi32_ps(_mm256_castps_si256(a)); }
F8_INLINE f8 f8_number_to_bits(f8 a) { return _mm256_castsi256_ps(_mm256_cvttps_epi32(a)); }

#else /* Two halves of four lanes. */

#if defined(__aarch64__)
#include <arm_neon.h>
typedef float32x4_t f4;
#define f4_load vld1q_f32
#define f4_store vst1q_f32
#define f4_splat vdupq_n_f32
#define f4_add vaddq_f32
#define f4_sub vsubq_f32
#define f4_mul vmulq_f32
#define f4_div vdivq_f32
#define f4_min vminq_f32
#define f4_max vmaxq_f32
#define f4_sqrt vsqrtq_f32
#define f4_fma(a, b, c) vfmaq_f32(c, a, b)
#define f4_where_less(a, b, then) vbslq_f32(vcltq_f32(a, b), then, vdupq_n_f32(0))
#define f4_bits_to_number(a) vcvtq_f32_s32(vreinterpretq_s32_f32(a))
#define f4_number_to_bits(a) vreinterpretq_f32_s32(vcvtq_s32_f32(a))
#define f4_swap_pairs(a) vextq_f32(a, a, 2)
#define f4_swap_neighbours vrev64q_f32
#define f4_first(a) vgetq_lane_f32(a, 0)

#elif defined(__SSE2__) || defined(_M_X64)
#include <emmintrin.h>
typedef __m128 f4;
#define f4_load _mm_loadu_ps
#define f4_store _mm_storeu_ps
#define f4_splat _mm_set1_ps
#define f4_add _mm_add_ps
#define f4_sub _mm_sub_ps
#define f4_mul _mm_mul_ps
#define f4_div _mm_div_ps
#define f4_min _mm_min_ps
#define f4_max _mm_max_ps
#define f4_sqrt _mm_sqrt_ps
#define f4_fma(a, b, c) _mm_add_ps(_mm_mul_ps(a, b), c)
#define f4_where_less(a, b, then) _mm_and_ps(_mm_cmplt_ps(a, b), then)
#define f4_bits_to_number(a) _mm_cvtepi32_ps(_mm_castps_si128(a))
#define f4_number_to_bits(a) _mm_castsi128_ps(_mm_cvttps_epi32(a))
#define f4_swap_pairs(a) _mm_shuffle_ps(a, a, 0x4E)
#define f4_swap_neighbours(a) _mm_shuffle_ps(a, a, 0xB1)
#define f4_first _mm_cvtss_f32

#else
typedef union { float lane[4]; int32_t bits[4]; } f4;
#define F4_EACH(name, arguments, statement)        \
    F8_INLINE f4 name arguments {                  \
        f4 out;                                    \
        int i;                                     \
        for (i = 0; i < 4; i++) statement;         \
        return out;                                \
    }
F4_EACH(f4_load, (const float *from), memcpy(&out.lane[i], from + i, 4))
F4_EACH(f4_splat, (float value), out.lane[i] = value)
F4_EACH(f4_add, (f4 a, f4 b), out.lane[i] = a.lane[i] + b.lane[i])
F4_EACH(f4_sub, (f4 a, f4 b), out.lane[i] = a.lane[i] - b.lane[i])
F4_EACH(f4_mul, (f4 a, f4 b), out.lane[i] = a.lane[i] * b.lane[i])
F4_EACH(f4_div, (f4 a, f4 b), out.lane[i] = a.lane[i] / b.lane[i])
F4_EACH(f4_min, (f4 a, f4 b), out.lane[i] = fminf(a.lane[i], b.lane[i]))
F4_EACH(f4_max, (f4 a, f4 b), out.lane[i] = fmaxf(a.lane[i], b.lane[i]))
F4_EACH(f4_sqrt, (f4 a), out.lane[i] = sqrtf(a.lane[i]))
F4_EACH(f4_where_less, (f4 a, f4 b, f4 c), out.lane[i] = a.lane[i] < b.lane[i] ? c.lane[i] : 0)
F4_EACH(f4_bits_to_number, (f4 a), out.lane[i] = (float)a.bits[i])
F4_EACH(f4_number_to_bits, (f4 a), out.bits[i] = (int32_t)a.lane[i])
F4_EACH(f4_swap_pairs, (f4 a), out.lane[i] = a.lane[i ^ 2])
F4_EACH(f4_swap_neighbours, (f4 a), out.lane[i] = a.lane[i ^ 1])
#define f4_fma(a, b, c) f4_add(f4_mul(a, b), c)
#define f4_first(a) ((a).lane[0])
F8_INLINE void f4_store(float *to, f4 a) { memcpy(to, &a, sizeof a); }
#endif

typedef struct { f4 low, high; } f8;

F8_INLINE f8 f8_join(f4 low, f4 high) {
    f8 out;
    out.low = low;
    out.high = high;
    return out;
}
#define F8_UNARY(op) \
    F8_INLINE f8 f8_##op(f8 a) { return f8_join(f4_##op(a.low), f4_##op(a.high)); }
#define F8_BINARY(op)                                                         \
    F8_INLINE f8 f8_##op(f8 a, f8 b) {                                        \
        return f8_join(f4_##op(a.low, b.low), f4_##op(a.high, b.high));       \
    }
#define F8_TERNARY(op)                                                                    \
    F8_INLINE f8 f8_##op(f8 a, f8 b, f8 c) {                                              \
        return f8_join(f4_##op(a.low, b.low, c.low), f4_##op(a.high, b.high, c.high));    \
    }
#define F8_REDUCE(name, op)                    \
    F8_INLINE f8 name(f8 a) {                  \
        f4 all = op(a.low, a.high);            \
        all = op(all, f4_swap_pairs(all));     \
        all = op(all, f4_swap_neighbours(all)); \
        return f8_join(all, all);              \
    }
F8_UNARY(sqrt) F8_UNARY(bits_to_number) F8_UNARY(number_to_bits)
F8_BINARY(add) F8_BINARY(sub) F8_BINARY(mul) F8_BINARY(div) F8_BINARY(min) F8_BINARY(max)
F8_TERNARY(fma) F8_TERNARY(where_less)
F8_REDUCE(f8_splat_sum, f4_add)
F8_REDUCE(f8_splat_max, f4_max)

F8_INLINE f8 f8_load(const float *from) { return f8_join(f4_load(from), f4_load(from + 4)); }
F8_INLINE void f8_store(float *to, f8 a) { f4_store(to, a.low); f4_store(to + 4, a.high); }
F8_INLINE f8 f8_splat(float value) { return f8_join(f4_splat(value), f4_splat(value)); }
F8_INLINE f8 f8_from_ints(const int32_t *from) {
    f8 bits;
    memcpy(&bits, from, sizeof bits);
    return f8_bits_to_number(bits);
}
F8_INLINE float f8_first(f8 a) { return f4_first(a.low); }
F8_INLINE f8 f8_sums(const f8 *rows) {
    float sums[8];
    int i;
    for (i = 0; i < 8; i++) sums[i] = f8_first(f8_splat_sum(rows[i]));
    return f8_load(sums);
}
#endif

F8_INLINE f8 f8_zero(void) { return f8_splat(0); }
F8_INLINE float f8_sum(f8 a) { return f8_first(f8_splat_sum(a)); }

/* The nearest whole number: past 2^23 a float has no room for a fraction. */
F8_INLINE f8 f8_round(f8 a) {
    return f8_sub(f8_add(a, f8_splat(12582912.0f)), f8_splat(12582912.0f));
}
F8_INLINE f8 f8_power_of_two(f8 whole) {
    return f8_number_to_bits(f8_mul(f8_add(whole, f8_splat(127)), f8_splat(8388608.0f)));
}

/* 2^n times the Taylor series of the remainder. The argument is held within 80 of 0. */
F8_INLINE f8 f8_exp(f8 a) {
    f8 whole, rest, series;
    a = f8_min(f8_max(a, f8_splat(-80)), f8_splat(80));
    whole = f8_round(f8_mul(a, f8_splat(1.44269504f)));
    rest = f8_fma(whole, f8_splat(-0.693147181f), a);
    series = f8_fma(rest, f8_splat(1.0f / 720), f8_splat(1.0f / 120));
    series = f8_fma(series, rest, f8_splat(1.0f / 24));
    series = f8_fma(series, rest, f8_splat(1.0f / 6));
    series = f8_fma(series, rest, f8_splat(0.5f));
    series = f8_fma(series, rest, f8_splat(1));
    series = f8_fma(series, rest, f8_splat(1));
    return f8_mul(series, f8_power_of_two(whole));
}

/* n log 2 plus the atanh series of the remainder, for arguments from 1e-37 to 1e37. */
F8_INLINE f8 f8_log(f8 a) {
#if defined(__AVX2__)
    /* Half way to the next exponent, then without the fraction. */
    __m256i bits = _mm256_add_epi32(_mm256_castps_si256(a), _mm256_set1_epi32(1 << 22));
    f8 power = _mm256_castsi256_ps(_mm256_and_si256(bits, _mm256_set1_epi32(0xFF << 23)));
    f8 whole = f8_fma(f8_bits_to_number(power), f8_splat(1 / 8388608.0f), f8_splat(-127));
#else
    f8 whole = f8_round(f8_fma(f8_bits_to_number(a), f8_splat(1 / 8388608.0f), f8_splat(-127)));
    f8 power = f8_power_of_two(whole);
#endif
    f8 ratio = f8_div(f8_sub(a, power), f8_add(a, power));
    f8 square = f8_mul(ratio, ratio);
    f8 series = f8_fma(square, f8_splat(2.0f / 7), f8_splat(2.0f / 5));
    series = f8_fma(series, square, f8_splat(2.0f / 3));
    series = f8_fma(series, square, f8_splat(2));
    return f8_fma(whole, f8_splat(0.693147181f), f8_mul(series, ratio));
}

F8_INLINE f8 f8_tanh(f8 a) {
    return f8_sub(f8_splat(1), f8_div(f8_splat(2), f8_add(f8_exp(f8_add(a, a)), f8_splat(1))));
}

#endif
