"""GRAOS's variational E-step, in which a missing overall rating is summed out for each review."""

from libc.math cimport exp, log
from libc.stdint cimport int32_t, int64_t

from fastaspect._kernels.common.simd cimport (
    LANES, f8, f8_add, f8_fma, f8_load, f8_mul, f8_splat, f8_store, f8_sum, f8_zero,
)
from fastaspect._kernels.common.sizes cimport MAX_LEVELS


cdef inline float _likelihood(
    const float *proportions, const float *head, const float *modifier, Py_ssize_t width
) noexcept nogil:
    cdef f8 total = f8_zero(), part
    cdef Py_ssize_t block
    for block in range(width // LANES):
        part = f8_mul(f8_load(proportions + block * LANES), f8_load(head + block * LANES))
        total = f8_fma(part, f8_load(modifier + block * LANES), total)
    return f8_sum(total)


cdef inline void _add(float *target, f8 amount) noexcept nogil:
    f8_store(target, f8_add(f8_load(target), amount))


def expect(
    const int32_t[::1] heads,                   # IN
    const int32_t[::1] modifiers,               # IN
    const int64_t[::1] offsets,                 # IN  of a run of reviews
    const int32_t[::1] overall,                 # IN  a level, or the number of levels if missing
    const float[:, ::1] proportions,            # IN  (reviews, width)  exp E[log θ]
    const float[:, ::1] head_table,             # IN  (heads, width)
    const float[:, :, ::1] modifier_table,      # IN  (modifiers, levels, width)  p(m | overall, z)
    const double[::1] log_frequencies,          # IN  log p(overall)
    float[:, ::1] mass,                         # INOUT (reviews, width)  expected counts
    float[:, ::1] head_counts,                  # INOUT
    float[:, :, ::1] modifier_counts,           # INOUT
):
    """Add the reviews' expected counts, and return the log of their summed-out likelihood."""
    cdef Py_ssize_t n_levels = log_frequencies.shape[0], width = head_table.shape[1]
    cdef Py_ssize_t review, phrase, level, first, stop, block, lane, head, modifier
    cdef double chances[MAX_LEVELS]
    cdef double product, top, total, bound = 0
    cdef float likelihood
    cdef f8 scale, share

    if n_levels > MAX_LEVELS:
        raise ValueError("too many levels")
    with nogil:
        for review in range(overall.shape[0]):
            first = overall[review] if overall[review] < n_levels else 0
            stop = min(overall[review] + 1, n_levels)
            top = -1e300
            for level in range(first, stop):
                chances[level], product = log_frequencies[level], 1
                for phrase in range(offsets[review], offsets[review + 1]):
                    product *= _likelihood(
                        &proportions[review, 0],
                        &head_table[heads[phrase], 0],
                        &modifier_table[modifiers[phrase], level, 0],
                        width,
                    )
                    if product < 1e-250:
                        chances[level], product = chances[level] + log(product), 1
                chances[level] += log(product)
                top = max(top, chances[level])
            total = 0
            for level in range(first, stop):
                chances[level] = exp(chances[level] - top)
                total += chances[level]
            bound += top + log(total)

            for level in range(first, stop):
                # A level this unlikely would add nothing but denormals.
                if chances[level] < 1e-7:
                    continue
                for phrase in range(offsets[review], offsets[review + 1]):
                    head, modifier = heads[phrase], modifiers[phrase]
                    likelihood = _likelihood(
                        &proportions[review, 0],
                        &head_table[head, 0],
                        &modifier_table[modifier, level, 0],
                        width,
                    )
                    scale = f8_splat(<float>(chances[level] / total) / likelihood)
                    for block in range(width // LANES):
                        lane = block * LANES
                        share = f8_mul(
                            f8_mul(f8_load(&proportions[review, lane]), scale),
                            f8_mul(
                                f8_load(&head_table[head, lane]),
                                f8_load(&modifier_table[modifier, level, lane]),
                            ),
                        )
                        _add(&mass[review, lane], share)
                        _add(&head_counts[head, lane], share)
                        _add(&modifier_counts[modifier, level, lane], share)
    return bound
