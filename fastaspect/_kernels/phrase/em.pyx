"""EM for p(head, modifier | context) = Σ φ[head, z] ψ[modifier, s, z] prior[context, s, z].

The E-step factors: it needs the gradient of the log-likelihood for each table, and an expected
count is a parameter times its gradient. No posterior is stored. Each table holds pairs of a row of
parameters and its gradient, which then share a cache line. An M-step leaves the gradients at 0.
"""

from libc.math cimport log
from libc.stdint cimport int32_t, uint32_t, uint64_t
from libc.string cimport memset

from fastaspect._kernels.common.simd cimport (
    LANES, f8, f8_add, f8_div, f8_fma, f8_load, f8_log, f8_max, f8_mul, f8_splat, f8_store,
    f8_sum, f8_sums, f8_zero, prefetch,
)
from fastaspect._kernels.common.sizes cimport MAX_LEVELS, MAX_WIDTH, USUAL_LEVELS

cpdef enum:
    # Blocks or words handled together: they stay in the first cache, and sum well in float32.
    TILE = 32

cdef enum:
    GROUP = 4  # heads whose addresses, with those of the next ones, fit in the registers
    BATCH_CELLS = 1024
    FLOATS_AHEAD = 2048  # between asking for part of a table and reading it

# A product of three parameters stays clear of denormals, which are a hundred times slower.
cdef float FLOOR = 1e-12


cdef inline void _add_product(float *target, f8 first, f8 second) noexcept nogil:
    f8_store(target, f8_fma(first, second, f8_load(target)))


cdef inline Py_ssize_t _batch_blocks(Py_ssize_t width) noexcept nogil:
    """So many blocks' heads stay in the first cache, while the next ones are asked for."""
    return max(BATCH_CELLS // (LANES * width), 1)


cdef inline float *_head(float *head_pairs, uint32_t place) noexcept nogil:
    """In units of eight bytes, the processor finds the address with no instruction of its own."""
    return <float *>(<uint64_t *>head_pairs + place)


cdef inline void _add_narrow_gradients(
    const uint32_t *heads, const float *weights, float *head_pairs, float *own_row
) noexcept nogil:
    """One block, where a row is one register. Two short sums need not wait for the last block's."""
    cdef f8 sums[2]
    cdef f8 weight, row = f8_load(own_row)
    cdef float *head
    cdef Py_ssize_t index

    sums[0] = sums[1] = f8_zero()
    for index in range(LANES):
        head, weight = _head(head_pairs, heads[index]), f8_splat(weights[index])
        sums[index % 2] = f8_fma(weight, f8_load(head), sums[index % 2])
        _add_product(head + LANES, weight, row)
    f8_store(own_row + LANES, f8_add(f8_load(own_row + LANES), f8_add(sums[0], sums[1])))


cdef inline void _add_wide_gradients(
    const uint32_t *heads, const float *weights, Py_ssize_t ahead, Py_ssize_t width,
    float *head_pairs, float *own_row,
) noexcept nogil:
    """One block, while asking for the heads of the block that is `ahead`."""
    cdef float *own_heads[GROUP]
    cdef float *next_heads[GROUP]
    cdef f8 own_weights[GROUP]
    cdef f8 row, totals
    cdef Py_ssize_t group, part, index, lane

    for group in range(LANES // GROUP):
        for index in range(GROUP):
            own_heads[index] = _head(head_pairs, heads[group * GROUP + index])
            next_heads[index] = _head(head_pairs, heads[ahead * LANES + group * GROUP + index])
            own_weights[index] = f8_splat(weights[group * GROUP + index])
        for part in range(width // LANES):
            lane = part * LANES
            row, totals = f8_load(own_row + lane), f8_load(own_row + width + lane)
            for index in range(GROUP):
                prefetch(next_heads[index] + 2 * lane)
                totals = f8_fma(own_weights[index], f8_load(own_heads[index] + lane), totals)
                _add_product(own_heads[index] + width + lane, own_weights[index], row)
            f8_store(own_row + width + lane, totals)


cdef inline double _weigh_tile(
    const uint32_t *heads, const float *counts, const int32_t *block_rows, Py_ssize_t n_blocks,
    Py_ssize_t ahead, Py_ssize_t width, float *head_pairs, float *row_pairs,
) noexcept nogil:
    """The triples of one tile, a batch at a time. The blocks `ahead` of these are due next.

    A batch takes three passes: one long chain would leave the processor idle.
    """
    cdef float weights[TILE * LANES]
    cdef float *own_heads[LANES]
    cdef f8 products[LANES]
    cdef f8 row, totals, weight, log_likelihood = f8_zero()
    cdef float *own_row
    cdef Py_ssize_t step = _batch_blocks(width), start = 0, stop, block, part, index, first

    while start < n_blocks:
        stop = min(start + step, n_blocks)
        for block in range(start, stop):
            own_row = row_pairs + 2 * width * (block_rows[block] - block_rows[0])
            prefetch(heads + (block + 2 * TILE) * LANES)
            prefetch(counts + (block + 2 * TILE) * LANES)
            for index in range(LANES):
                own_heads[index] = _head(head_pairs, heads[block * LANES + index])
                products[index] = f8_mul(f8_load(own_row), f8_load(own_heads[index]))
            for part in range(1, width // LANES):
                row = f8_load(own_row + part * LANES)
                for index in range(LANES):
                    weight = f8_load(own_heads[index] + part * LANES)
                    products[index] = f8_fma(row, weight, products[index])
            f8_store(weights + block * LANES, f8_sums(products))

        for block in range(start, stop):
            totals, weight = f8_load(weights + block * LANES), f8_load(counts + block * LANES)
            f8_store(weights + block * LANES, f8_div(weight, totals))
            log_likelihood = f8_fma(weight, f8_log(totals), log_likelihood)
            if width == LANES:
                for index in range(LANES):
                    prefetch(_head(head_pairs, heads[(block + ahead) * LANES + index]))

        for block in range(start, stop):
            own_row = row_pairs + 2 * width * (block_rows[block] - block_rows[0])
            first = block * LANES
            if width == LANES:
                _add_narrow_gradients(heads + first, weights + first, head_pairs, own_row)
            else:
                _add_wide_gradients(
                    heads + first, weights + first, ahead, width, head_pairs, own_row
                )
        start = stop
    return f8_sum(log_likelihood)


cdef inline void _mix_rows(
    const int32_t *modifiers, const int32_t *contexts, Py_ssize_t n_rows, Py_ssize_t n_levels,
    Py_ssize_t width, const float *modifier_pairs, const float *prior_pairs, float *row_pairs,
) noexcept nogil:
    """Each row's Σ prior · ψ over the levels."""
    cdef Py_ssize_t size = n_levels * width, row, part, level, place
    cdef const float *modifier
    cdef const float *prior
    cdef f8 total

    for row in range(n_rows):
        modifier = modifier_pairs + 2 * size * modifiers[row]
        prior = prior_pairs + 2 * size * contexts[row]
        for part in range(width // LANES):
            total = f8_zero()
            for level in range(n_levels):
                place = level * width + part * LANES
                prefetch(modifier + 2 * (2 * size + place))  # two modifiers on
                total = f8_fma(f8_load(prior + place), f8_load(modifier + place), total)
            f8_store(row_pairs + 2 * width * row + part * LANES, total)
            f8_store(row_pairs + 2 * width * row + width + part * LANES, f8_zero())


cdef inline void _add_row_gradients(
    const int32_t *modifiers, const int32_t *contexts, Py_ssize_t n_rows, Py_ssize_t n_levels,
    Py_ssize_t width, float *modifier_pairs, float *prior_pairs, const float *row_pairs,
) noexcept nogil:
    cdef Py_ssize_t size = n_levels * width, row, part, level, place
    cdef float *modifier
    cdef float *prior
    cdef f8 total

    for row in range(n_rows):
        modifier = modifier_pairs + 2 * size * modifiers[row]
        prior = prior_pairs + 2 * size * contexts[row]
        for part in range(width // LANES):
            total = f8_load(row_pairs + 2 * width * row + width + part * LANES)
            for level in range(n_levels):
                place = level * width + part * LANES
                _add_product(modifier + size + place, total, f8_load(prior + place))
                _add_product(prior + size + place, total, f8_load(modifier + place))


def expect(
    const int32_t[::1] row_modifiers,           # IN  a row is one (modifier, context)
    const int32_t[::1] row_contexts,            # IN
    const int32_t[::1] block_rows,              # IN  a block is eight triples of one row
    const int32_t[::1] heads,                   # IN  times the width
    const float[::1] counts,                    # IN  0 where a block is padded
    float[:, :, ::1] head_pairs,                # INOUT (heads, 2, width)
    float[:, :, :, ::1] modifier_pairs,         # INOUT (modifiers, 2, levels, width)
    float[:, :, :, ::1] prior_pairs,            # INOUT (contexts, 2, levels, width)
    Py_ssize_t first_block,
    Py_ssize_t stop_block,
    float[:, :, ::1] row_pairs,                 # scratch (TILE, 2, width)
):
    """Add the blocks' part of the three gradients, and return their log-likelihood."""
    cdef Py_ssize_t n_levels = prior_pairs.shape[2], width = prior_pairs.shape[3]
    cdef Py_ssize_t start = first_block, n_blocks, first_row, n_rows, ahead
    cdef const uint32_t *places = <const uint32_t *>&heads[0]
    cdef const int32_t *modifiers
    cdef const int32_t *contexts
    cdef float *psi = &modifier_pairs[0, 0, 0, 0]
    cdef float *priors = &prior_pairs[0, 0, 0, 0]
    cdef float *rows = &row_pairs[0, 0, 0]
    cdef double log_likelihood = 0

    with nogil:
        while start < stop_block:
            n_blocks, first_row = min(<Py_ssize_t>TILE, stop_block - start), block_rows[start]
            n_rows = block_rows[start + n_blocks - 1] + 1 - first_row
            modifiers, contexts = &row_modifiers[first_row], &row_contexts[first_row]
            ahead = min(_batch_blocks(width) + 1, stop_block - start - n_blocks)
            # With constant sizes, the compiler drops the loops over registers and levels.
            if width == LANES and n_levels == USUAL_LEVELS:
                _mix_rows(modifiers, contexts, n_rows, USUAL_LEVELS, LANES, psi, priors, rows)
            else:
                _mix_rows(modifiers, contexts, n_rows, n_levels, width, psi, priors, rows)
            if width == LANES:
                log_likelihood += _weigh_tile(
                    places + start * LANES, &counts[start * LANES], &block_rows[start], n_blocks,
                    ahead, LANES, &head_pairs[0, 0, 0], rows,
                )
            else:
                log_likelihood += _weigh_tile(
                    places + start * LANES, &counts[start * LANES], &block_rows[start], n_blocks,
                    ahead, width, &head_pairs[0, 0, 0], rows,
                )
            if width == LANES and n_levels == USUAL_LEVELS:
                _add_row_gradients(
                    modifiers, contexts, n_rows, USUAL_LEVELS, LANES, psi, priors, rows
                )
            else:
                _add_row_gradients(modifiers, contexts, n_rows, n_levels, width, psi, priors, rows)
            start += n_blocks
    return log_likelihood


def maximise_words(
    float[:, :, ::1] pairs,                     # INOUT (words, 2, columns): a column sums to 1
    const float[:, ::1] pseudo_counts,          # IN  (words, columns), or one row for all words
    double[::1] totals,                         # OUT (columns,)
):
    """Eqs. 12, 14 and 18. Returns Σ pseudo-count · log(parameter) of the table as it came in."""
    cdef Py_ssize_t n_words = pairs.shape[0], n_columns = pairs.shape[2]
    cdef Py_ssize_t stride = pseudo_counts.shape[0] > 1
    cdef Py_ssize_t words_ahead = 1 + FLOATS_AHEAD // n_columns, start = 0, word, part, lane, column
    cdef Py_ssize_t behind
    cdef float sums[MAX_LEVELS * MAX_WIDTH]
    cdef const float *pseudos
    cdef float *row
    cdef f8 old, pseudo, count, log_terms
    cdef double log_prior = 0

    if n_columns > MAX_LEVELS * MAX_WIDTH:
        raise ValueError("too many topics or levels")
    with nogil:
        totals[:] = 0
        while start < n_words:
            log_terms = f8_zero()
            memset(sums, 0, n_columns * sizeof(float))
            for word in range(start, min(start + TILE, n_words)):
                row, pseudos = &pairs[word, 0, 0], &pseudo_counts[word * stride, 0]
                for part in range(n_columns // LANES):
                    lane = part * LANES
                    prefetch(row + 2 * lane + FLOATS_AHEAD)
                    old, pseudo = f8_load(row + lane), f8_load(pseudos + lane)
                    log_terms = f8_fma(pseudo, f8_log(old), log_terms)
                    count = f8_fma(old, f8_load(row + n_columns + lane), pseudo)
                    f8_store(row + lane, count)
                    f8_store(row + n_columns + lane, f8_zero())
                    f8_store(sums + lane, f8_add(f8_load(sums + lane), count))
            log_prior += f8_sum(log_terms)
            for column in range(n_columns):
                totals[column] += sums[column]
            start += TILE

        for column in range(n_columns):
            sums[column] = 1 / totals[column] if totals[column] > 1e-30 else 0
        # Backwards, to start with the words that are still in the cache.
        for word in range(n_words - 1, -1, -1):
            row, behind = &pairs[word, 0, 0], 2 * n_columns * min(word, words_ahead)
            for part in range(n_columns // LANES):
                lane = part * LANES
                prefetch(row + lane - behind)
                count = f8_mul(f8_load(row + lane), f8_load(sums + lane))
                f8_store(row + lane, f8_max(count, f8_splat(FLOOR)))
    return log_prior


def maximise_priors(
    float[:, :, :] prior_table,                 # INOUT (overall levels + 1, levels, width)
    float[:, :, :] gradient,                    # INOUT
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
