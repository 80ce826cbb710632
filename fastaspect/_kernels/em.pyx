"""EM for p(head, modifier | context) = Σ φ[head, z] ψ[modifier, s, z] prior[context, s, z].

The E-step factors: it needs the gradient of the log-likelihood for each table, and an expected
count is a parameter times its gradient. No posterior is stored.
"""

from libc.math cimport log
from libc.stdint cimport int32_t, int64_t

from fastaspect._kernels.simd cimport (
    LANES, f8, f8_add, f8_div, f8_fma, f8_load, f8_log, f8_max, f8_mul, f8_splat, f8_store,
    f8_sum, f8_sums, f8_zero,
)

cdef enum:
    MAX_WIDTH = 512
    MAX_LEVELS = 16
    # Rows summed in float32 before the sum moves on to a float64.
    SUM_BLOCK = 64

# A product of three parameters stays clear of denormals, which are a hundred times slower.
cdef float FLOOR = 1e-12


cdef inline void _add_product(float *target, f8 first, f8 second) noexcept nogil:
    f8_store(target, f8_fma(first, second, f8_load(target)))


cdef inline float _narrow_row(
    const int32_t *heads, const float *counts, Py_ssize_t n_triples,
    const float *head_table, float *head_gradient, const float *mixed, float *mixed_gradient,
) noexcept nogil:
    """Up to eight topics. Eight triples share one transposed sum, one division and one log."""
    cdef f8 row = f8_load(mixed), gradient = f8_zero(), log_likelihood = f8_zero()
    cdef f8 products[LANES]
    cdef f8 totals, weight
    cdef float weights[LANES]
    cdef Py_ssize_t start = 0, index, place
    while start < n_triples:
        for index in range(LANES):
            products[index] = f8_mul(row, f8_load(head_table + heads[start + index] * LANES))
        totals = f8_sums(products)
        f8_store(weights, f8_div(f8_load(counts + start), totals))
        log_likelihood = f8_fma(f8_load(counts + start), f8_log(totals), log_likelihood)
        for index in range(LANES):
            place, weight = heads[start + index] * LANES, f8_splat(weights[index])
            _add_product(head_gradient + place, weight, row)
            products[index] = f8_mul(weight, f8_load(head_table + place))
        for index in range(LANES // 2):
            products[index] = f8_add(products[index], products[index + LANES // 2])
        gradient = f8_add(
            gradient, f8_add(f8_add(products[0], products[1]), f8_add(products[2], products[3]))
        )
        start += LANES
    f8_store(mixed_gradient, gradient)
    return f8_sum(log_likelihood)


cdef inline float _wide_row(
    const int32_t *heads, const float *counts, Py_ssize_t n_triples, Py_ssize_t width,
    const float *head_table, float *head_gradient, const float *mixed, float *mixed_gradient,
) noexcept nogil:
    """The same for any number of topics, one register at a time."""
    cdef f8 products[LANES]
    cdef f8 row, totals, weight, gradient, log_likelihood = f8_zero()
    cdef float weights[LANES]
    cdef Py_ssize_t start = 0, index, block, place
    for index in range(width):
        mixed_gradient[index] = 0
    while start < n_triples:
        for index in range(LANES):
            products[index] = f8_zero()
        for block in range(width // LANES):
            row = f8_load(mixed + block * LANES)
            for index in range(LANES):
                place = heads[start + index] * width + block * LANES
                products[index] = f8_fma(row, f8_load(head_table + place), products[index])
        totals = f8_sums(products)
        f8_store(weights, f8_div(f8_load(counts + start), totals))
        log_likelihood = f8_fma(f8_load(counts + start), f8_log(totals), log_likelihood)
        for block in range(width // LANES):
            row, gradient = f8_load(mixed + block * LANES), f8_load(mixed_gradient + block * LANES)
            for index in range(LANES):
                place = heads[start + index] * width + block * LANES
                weight = f8_splat(weights[index])
                _add_product(head_gradient + place, weight, row)
                gradient = f8_fma(weight, f8_load(head_table + place), gradient)
            f8_store(mixed_gradient + block * LANES, gradient)
        start += LANES
    return f8_sum(log_likelihood)


def expect(
    const int32_t[::1] row_modifiers,           # IN  a row is one (modifier, context)
    const int32_t[::1] row_contexts,            # IN
    const int64_t[::1] row_offsets,             # IN  each row is padded to whole registers
    const int32_t[::1] heads,                   # IN
    const float[::1] counts,                    # IN  0 in the padding
    const float[:, ::1] head_table,             # IN  (heads, width)
    const float[:, :, ::1] modifier_table,      # IN  (modifiers, levels, width)
    const float[:, :, ::1] prior_table,         # IN  (contexts, levels, width)
    Py_ssize_t first_row,
    Py_ssize_t stop_row,
    float[:, ::1] head_gradient,                # INOUT
    float[:, :, ::1] modifier_gradient,         # INOUT
    float[:, :, ::1] prior_gradient,            # INOUT
):
    """Add the rows' part of the three gradients, and return their log-likelihood."""
    cdef Py_ssize_t n_levels = prior_table.shape[1], width = prior_table.shape[2]
    cdef Py_ssize_t row, start, size, block, level, place
    cdef const float *modifier
    cdef const float *prior
    cdef float *to_modifier
    cdef float *to_prior
    cdef float mixed[MAX_WIDTH]
    cdef float mixed_gradient[MAX_WIDTH]
    cdef f8 total
    cdef double log_likelihood = 0

    if width > MAX_WIDTH:
        raise ValueError("too many topics")
    with nogil:
        for row in range(first_row, stop_row):
            modifier = &modifier_table[row_modifiers[row], 0, 0]
            prior = &prior_table[row_contexts[row], 0, 0]
            for block in range(width // LANES):
                total = f8_zero()
                for level in range(n_levels):
                    place = level * width + block * LANES
                    total = f8_fma(f8_load(prior + place), f8_load(modifier + place), total)
                f8_store(&mixed[block * LANES], total)

            start, size = row_offsets[row], row_offsets[row + 1] - row_offsets[row]
            if width == LANES:
                log_likelihood += _narrow_row(
                    &heads[start], &counts[start], size,
                    &head_table[0, 0], &head_gradient[0, 0], mixed, mixed_gradient,
                )
            else:
                log_likelihood += _wide_row(
                    &heads[start], &counts[start], size, width,
                    &head_table[0, 0], &head_gradient[0, 0], mixed, mixed_gradient,
                )

            to_modifier = &modifier_gradient[row_modifiers[row], 0, 0]
            to_prior = &prior_gradient[row_contexts[row], 0, 0]
            for block in range(width // LANES):
                total = f8_load(&mixed_gradient[block * LANES])
                for level in range(n_levels):
                    place = level * width + block * LANES
                    _add_product(to_modifier + place, total, f8_load(prior + place))
                    _add_product(to_prior + place, total, f8_load(modifier + place))
    return log_likelihood


def maximise_words(
    float[:, ::1] table,                        # INOUT (words, columns): each column sums to 1
    float[:, ::1] gradient,                     # INOUT left at 0 for the next E-step
    const float[:, ::1] pseudo_counts,          # IN  (words, columns), or one row for all words
    double[::1] totals,                         # OUT (columns,)
):
    """Eqs. 12, 14 and 18. Returns Σ pseudo-count · log(parameter) of the table as it came in."""
    cdef Py_ssize_t n_words = table.shape[0], n_columns = table.shape[1]
    cdef Py_ssize_t stride = pseudo_counts.shape[0] > 1
    cdef Py_ssize_t start = 0, word, block, lane, index
    cdef f8 old, pseudo, count, total, log_terms, scale
    cdef float lanes[LANES]
    cdef double log_prior = 0

    with nogil:
        totals[:] = 0
        while start < n_words:
            for block in range(n_columns // LANES):
                lane = block * LANES
                total = log_terms = f8_zero()
                for word in range(start, min(start + SUM_BLOCK, n_words)):
                    old = f8_load(&table[word, lane])
                    pseudo = f8_load(&pseudo_counts[word * stride, lane])
                    log_terms = f8_fma(pseudo, f8_log(old), log_terms)
                    count = f8_fma(old, f8_load(&gradient[word, lane]), pseudo)
                    f8_store(&table[word, lane], count)
                    f8_store(&gradient[word, lane], f8_zero())
                    total = f8_add(total, count)
                log_prior += f8_sum(log_terms)
                f8_store(lanes, total)
                for index in range(LANES):
                    totals[lane + index] += lanes[index]
            start += SUM_BLOCK

        for block in range(n_columns // LANES):
            lane = block * LANES
            for index in range(LANES):
                lanes[index] = 1 / totals[lane + index] if totals[lane + index] > 1e-30 else 0
            scale = f8_load(lanes)
            for word in range(n_words):
                count = f8_mul(f8_load(&table[word, lane]), scale)
                f8_store(&table[word, lane], f8_max(count, f8_splat(FLOOR)))
    return log_prior


def maximise_priors(
    float[:, :, ::1] prior_table,               # INOUT (overall levels + 1, levels, width)
    float[:, :, ::1] gradient,                  # INOUT left at 0 for the next E-step
    const double[::1] frequencies,              # IN  p(r)
    const double[:, ::1] pseudo_counts,         # IN  (overall levels, levels), for p(s | r, z)
    Py_ssize_t n_topics,
):
    """Eqs. 13 and 15, as one table p(z | r) p(s | r, z) whose last context sums r out.

    Returns the log prior of the table as it came in. A cell at 0 stays at 0.
    """
    cdef Py_ssize_t unrated = frequencies.shape[0], n_levels = prior_table.shape[1]
    cdef Py_ssize_t overall, topic, level
    cdef double counts[MAX_LEVELS]
    cdef double shares[MAX_WIDTH]
    cdef double old, old_share, smoothed, total, log_prior = 0

    if n_topics > MAX_WIDTH or n_levels > MAX_LEVELS:
        raise ValueError("too many topics or levels")
    with nogil:
        prior_table[unrated, :, :] = 0
        for overall in range(unrated):
            total = 0
            for topic in range(n_topics):
                old_share = smoothed = 0
                for level in range(n_levels):
                    old_share += prior_table[overall, level, topic]
                # One pseudo-count keeps every topic alive at every overall rating.
                shares[topic] = 1
                log_prior += log(old_share)
                for level in range(n_levels):
                    old = prior_table[overall, level, topic]
                    counts[level] = old * (
                        gradient[overall, level, topic]
                        + frequencies[overall] * gradient[unrated, level, topic]
                    )
                    shares[topic] += counts[level]
                    if old > 0:
                        log_prior += pseudo_counts[overall, level] * log(old / old_share)
                        counts[level] = max(counts[level] + pseudo_counts[overall, level], FLOOR)
                    smoothed += counts[level]
                for level in range(n_levels):
                    prior_table[overall, level, topic] = counts[level] / smoothed
                total += shares[topic]
            for topic in range(n_topics):
                for level in range(n_levels):
                    prior_table[overall, level, topic] *= shares[topic] / total
                    prior_table[unrated, level, topic] += (
                        frequencies[overall] * prior_table[overall, level, topic]
                    )
        gradient[:, :, :] = 0
    return log_prior
