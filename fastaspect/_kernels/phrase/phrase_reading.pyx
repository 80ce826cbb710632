"""Reads phrases with a fitted joint: RABI's Eqs. 19 to 21, and ARIM's Eqs. 9, 10 and 13."""

from libc.math cimport logf
from libc.stdint cimport int32_t, int64_t

from fastaspect._kernels.common.simd cimport (
    LANES, f8, f8_add, f8_fma, f8_load, f8_mul, f8_splat, f8_store, f8_sum, f8_zero,
)
from fastaspect._kernels.common.sizes cimport MAX_WIDTH


def read_reviews(
    const int32_t[::1] heads,                   # IN
    const int32_t[::1] modifiers,               # IN
    const int64_t[::1] offsets,                 # IN
    const int32_t[::1] contexts,                # IN  a row of prior_table for each review
    const float[:, ::1] head_table,             # IN  (heads, width)
    const float[:, :, ::1] modifier_table,      # IN  (modifiers, levels, width)
    const float[:, :, ::1] prior_table,         # IN  (contexts, levels, width)
    const float[:, ::1] level_stars,            # IN  (levels, width)
    bint hard,                                  # IN  give each phrase wholly to its best topic
    Py_ssize_t first_review,
    Py_ssize_t stop_review,
    float[:, ::1] mass,                         # INOUT (reviews, width)  Σ p(topic)
    float[:, ::1] weighted_stars,               # INOUT (reviews, width)  Σ p(topic) E[stars]
    int32_t[:, ::1] mentions,                   # INOUT (reviews, width)
    float[::1] log_likelihood,                  # INOUT (reviews,)
):
    cdef Py_ssize_t n_levels = level_stars.shape[0], width = level_stars.shape[1]
    cdef Py_ssize_t review, phrase, block, lane, level, topic, best
    cdef float joint[MAX_WIDTH]
    cdef float moment[MAX_WIDTH]
    cdef float total
    cdef f8 cell, topic_joint, topic_moment, head_row, totals, share

    if width > MAX_WIDTH:
        raise ValueError("too many topics")
    with nogil:
        for review in range(first_review, stop_review):
            for phrase in range(offsets[review], offsets[review + 1]):
                totals = f8_zero()
                for block in range(width // LANES):
                    lane = block * LANES
                    topic_joint = topic_moment = f8_zero()
                    for level in range(n_levels):
                        cell = f8_mul(
                            f8_load(&prior_table[contexts[review], level, lane]),
                            f8_load(&modifier_table[modifiers[phrase], level, lane]),
                        )
                        topic_joint = f8_add(topic_joint, cell)
                        topic_moment = f8_fma(
                            cell, f8_load(&level_stars[level, lane]), topic_moment
                        )
                    head_row = f8_load(&head_table[heads[phrase], lane])
                    f8_store(&joint[lane], f8_mul(topic_joint, head_row))
                    f8_store(&moment[lane], f8_mul(topic_moment, head_row))
                    totals = f8_add(totals, f8_load(&joint[lane]))
                total = f8_sum(totals)
                if not total > 1e-36:
                    continue

                best = 0
                for topic in range(1, width):
                    best = topic if joint[topic] > joint[best] else best
                mentions[review, best] += 1
                log_likelihood[review] += logf(total)
                if hard:
                    mass[review, best] += 1
                    weighted_stars[review, best] += moment[best] / joint[best]
                    continue
                share = f8_splat(1 / total)
                for block in range(width // LANES):
                    lane = block * LANES
                    _add_scaled(&mass[review, lane], &joint[lane], share)
                    _add_scaled(&weighted_stars[review, lane], &moment[lane], share)


cdef inline void _add_scaled(float *target, const float *source, f8 scale) noexcept nogil:
    f8_store(target, f8_fma(f8_load(source), scale, f8_load(target)))
