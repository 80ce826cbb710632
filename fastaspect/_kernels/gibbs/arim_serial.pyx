"""ARIM's exact collapsed Gibbs sweep: every draw sees every draw before it.

Most phrases keep their topic. So that topic comes first in a draw, which then needs only the sum of
the others' weights and changes no count, and the processor goes on to the next phrase meanwhile.
"""

from libc.math cimport log
from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t

from fastaspect._kernels.common.rng cimport draw_index, random_bits_at
from fastaspect._kernels.common.simd cimport (
    LANES, f8, f8_add, f8_div, f8_fma, f8_from_ints, f8_load, f8_mul, f8_splat, f8_store, f8_sub,
    f8_sum, f8_zero, prefetch,
)
from fastaspect._kernels.common.sizes cimport MAX_LEVELS, MAX_WIDTH, USUAL_LEVELS
from fastaspect._kernels.gibbs.gibbs_bits cimport f8_bits_to_number, float_of_bits, select_levels
from fastaspect._kernels.gibbs.gibbs_draw cimport (
    LINE, General, Shape, Usual, Wide, f8_from_bytes, f8_store_bytes, f8_uniform,
    f8_where_equal, only_at, pick, w8_to_f8,
)
from fastaspect._kernels.gibbs.serial_draw cimport AHEAD, other_topic, share_of


cdef struct Sweep:
    const int32_t *heads
    const int32_t *modifiers
    const int64_t *offsets
    const int32_t *contexts
    const uint8_t *missing
    const float *level_priors
    const float *head_prior
    uint16_t *topics
    uint8_t *levels
    int32_t *head_counts
    int32_t *head_totals
    int32_t *modifier_counts
    int32_t *modifier_totals
    int32_t *earlier  # for each position in the review, the one before on its topic, or -1
    int32_t *repeats  # c_j, by modifier
    Py_ssize_t n_phrases, n_levels, width
    float alpha, smoothing, smoothing_total
    uint64_t key

cdef struct Review:
    int32_t counts[MAX_WIDTH]  # N_dk
    # (N_dk + α) / (N_k + Σ δ_hk) / (N_kπ + V δ), and the same with one phrase out of the topic.
    float factors[2][MAX_WIDTH]
    float masks[MAX_WIDTH * MAX_LEVELS]  # as (registers, levels, lanes): set at a topic's level
    float head_prior_totals[MAX_WIDTH]
    int32_t last[MAX_WIDTH]  # each topic's last position in the review, or -1


def sweep(
    const int32_t[::1] heads,                   # IN
    const int32_t[::1] modifiers,               # IN
    const int64_t[::1] offsets,                 # IN
    const int32_t[::1] contexts,                # IN  a row of level_priors for each review
    const uint8_t[:, ::1] missing,              # IN  (reviews, width)  1 where a rating is latent
    const float[:, :, ::1] level_priors,        # IN  (contexts, levels, width)  β
    const float[:, ::1] head_prior,             # IN  (heads, width)
    const double[::1] head_prior_totals,        # IN  (width,)
    double smoothing,                           # IN  the prior of every modifier
    Py_ssize_t n_topics,
    double alpha,
    uint64_t key,
    Py_ssize_t first_review,
    Py_ssize_t stop_review,
    uint16_t[::1] topics,                       # INOUT (phrases,)
    uint8_t[:, ::1] levels,                     # INOUT (reviews, width)
    int32_t[:, ::1] head_counts,                # INOUT (heads, width)
    int32_t[::1] head_totals,                   # INOUT (width,)
    int32_t[:, :, ::1] modifier_counts,         # INOUT (modifiers, levels, width)
    int32_t[:, ::1] modifier_totals,            # INOUT (levels, width)
    int32_t[::1] earlier,                       # scratch, as long as the longest review
    int32_t[::1] repeats,                       # scratch (modifiers,)  zeros, and left so
):
    """Returns the sum of the logs of the phrases' total weights."""
    cdef double score
    cdef Py_ssize_t topic
    cdef Review review
    cdef Sweep s = Sweep(
        &heads[0], &modifiers[0], &offsets[0], &contexts[0], &missing[0, 0], &level_priors[0, 0, 0],
        &head_prior[0, 0], &topics[0], &levels[0, 0], &head_counts[0, 0], &head_totals[0],
        &modifier_counts[0, 0, 0], &modifier_totals[0, 0], &earlier[0], &repeats[0], heads.shape[0],
        level_priors.shape[1], level_priors.shape[2], alpha, smoothing,
        smoothing * modifier_counts.shape[0], key,
    )
    if s.width > MAX_WIDTH or s.n_levels > MAX_LEVELS:
        raise ValueError("too many topics or levels")
    with nogil:
        # The padding has no weight, and must not divide by 0.
        for topic in range(s.width):
            review.head_prior_totals[topic] = head_prior_totals[topic] if topic < n_topics else 1
        if s.width == LANES and s.n_levels == USUAL_LEVELS:
            score = _sweep(<Usual>NULL, s, &review, first_review, stop_review)
        elif s.n_levels == USUAL_LEVELS:
            score = _sweep(<Wide>NULL, s, &review, first_review, stop_review)
        else:
            score = _sweep(<General>NULL, s, &review, first_review, stop_review)
    return score


cdef double _sweep(
    Shape shape, Sweep s, Review *review, Py_ssize_t first, Py_ssize_t stop
) noexcept nogil:
    cdef double score = 0, product = 1
    cdef Py_ssize_t index, phrase

    if Shape is Usual:
        s.width = LANES
    if Shape is not General:
        s.n_levels = USUAL_LEVELS
    for index in range(first, stop):
        _count_topics(shape, &s, review, index)
        _draw_levels(shape, &s, review, index)
        _set_factors(shape, &s, review, &s.levels[index * s.width])
        for phrase in range(s.offsets[index], s.offsets[index + 1]):
            product *= _draw_topic(shape, &s, review, &s.levels[index * s.width], phrase)
            if not 1e-250 < product < 1e250:
                score, product = score + log(product), 1
    return score + log(product)


cdef inline void _count_topics(
    Shape shape, const Sweep *s, Review *review, Py_ssize_t index
) noexcept nogil:
    cdef Py_ssize_t start = s.offsets[index], topic, position
    for topic in range(s.width):
        review.counts[topic] = 0
        review.last[topic] = -1
    for position in range(s.offsets[index + 1] - start):
        topic = s.topics[start + position]
        review.counts[topic] += 1
        s.earlier[position] = review.last[topic]
        review.last[topic] = <int32_t>position


cdef inline void _draw_levels(
    Shape shape, const Sweep *s, const Review *review, Py_ssize_t index
) noexcept nogil:
    """Draw the missing ratings. Those of topics with no phrase come from β alone, eight at once."""
    cdef const float *prior = &s.level_priors[s.contexts[index] * s.n_levels * s.width]
    cdef const uint8_t *missing = &s.missing[index * s.width]
    cdef uint8_t *levels = &s.levels[index * s.width]
    cdef Py_ssize_t topic, block, lane, level, n_mentioned = 0
    cdef float cumulative[MAX_LEVELS * LANES]
    cdef int32_t mentioned[MAX_WIDTH]
    cdef f8 total, old, new, unmentioned

    for topic in range(s.width):
        mentioned[n_mentioned] = <int32_t>topic
        n_mentioned += missing[topic] & (review.counts[topic] > 0)
    for topic in range(n_mentioned):
        _draw_level(shape, s, review, index, mentioned[topic], prior)

    for block in range(s.width // LANES):
        lane, total = block * LANES, f8_zero()
        for level in range(s.n_levels):
            total = f8_add(total, f8_load(&prior[level * s.width + lane]))
            f8_store(&cumulative[level * LANES], total)
        new = f8_uniform(~s.key, <uint32_t>(index * s.width + lane), 1)
        old, new = f8_from_bytes(&levels[lane]), w8_to_f8(pick(cumulative, s.n_levels, LANES, new))
        unmentioned = f8_where_equal(
            f8_from_ints(&review.counts[lane]), f8_zero(), f8_from_bytes(&missing[lane])
        )
        f8_store_bytes(&levels[lane], f8_fma(f8_sub(new, old), unmentioned, old))


cdef inline void _draw_level(
    Shape shape, const Sweep *s, const Review *review, Py_ssize_t index, Py_ssize_t topic,
    const float *prior,
) noexcept nogil:
    """p(s) ∝ β Π_j (N_mks + δ + c_j) / (N_ks + V δ + j), over the review's phrases on the topic.

    The counts at the old level still hold those phrases, so there the same factors are reached by
    counting down from N - 1.
    """
    cdef const int32_t *modifiers = &s.modifiers[s.offsets[index]]
    cdef Py_ssize_t width = s.width, old = s.levels[index * width + topic], new, level
    cdef Py_ssize_t position = review.last[topic]
    cdef int32_t *totals = &s.modifier_totals[topic]
    cdef int32_t *counts
    cdef int32_t seen = 0, repeats, down
    cdef double weights[MAX_LEVELS]
    cdef double total = 1, rescale

    for level in range(s.n_levels):
        weights[level] = prior[level * width + topic]
    while position >= 0:
        counts = &s.modifier_counts[modifiers[position] * s.n_levels * width + topic]
        repeats = s.repeats[modifiers[position]]
        rescale, total = 1 / total, 0
        for level in range(s.n_levels):
            down = -(level == old)  # x ^ -1 is -1 - x
            weights[level] *= rescale * (
                (counts[level * width] + (repeats ^ down) + s.smoothing)
                / (totals[level * width] + (seen ^ down) + s.smoothing_total)
            )
            total += weights[level]
        s.repeats[modifiers[position]] += 1
        seen, position = seen + 1, s.earlier[position]

    for level in range(1, s.n_levels):
        weights[level] += weights[level - 1]
    new = draw_index(weights, s.n_levels, random_bits_at(~s.key, index * width + topic))
    s.levels[index * width + topic] = <uint8_t>new
    totals[old * width] -= seen
    totals[new * width] += seen
    position = review.last[topic]
    while position >= 0:
        counts = &s.modifier_counts[modifiers[position] * s.n_levels * width + topic]
        counts[old * width] -= 1
        counts[new * width] += 1
        s.repeats[modifiers[position]] = 0
        position = s.earlier[position]


cdef inline void _set_factors(
    Shape shape, const Sweep *s, Review *review, const uint8_t *levels
) noexcept nogil:
    cdef Py_ssize_t block, lane, level, left_out
    cdef float *masks
    cdef f8 own, mask, count, of_heads, of_modifiers

    for block in range(s.width // LANES):
        lane, masks = block * LANES, &review.masks[block * s.n_levels * LANES]
        for level in range(s.n_levels):
            mask = f8_splat(float_of_bits(0xFFFFFFFFU))
            mask = f8_where_equal(f8_from_bytes(&levels[lane]), f8_splat(level), mask)
            f8_store(&masks[level * LANES], mask)
        count, of_heads = f8_from_ints(&review.counts[lane]), f8_from_ints(&s.head_totals[lane])
        of_modifiers = f8_bits_to_number(
            select_levels(&s.modifier_totals[lane], s.width, masks, s.n_levels)
        )
        for left_out in range(2):
            own = f8_splat(left_out)
            f8_store(&review.factors[left_out][lane], f8_div(
                f8_add(f8_sub(count, own), f8_splat(s.alpha)),
                f8_mul(
                    f8_add(f8_sub(of_heads, own), f8_load(&review.head_prior_totals[lane])),
                    f8_add(f8_sub(of_modifiers, own), f8_splat(s.smoothing_total)),
                ),
            ))


cdef inline float _draw_topic(
    Shape shape, const Sweep *s, Review *review, const uint8_t *levels, Py_ssize_t phrase
) noexcept nogil:
    """p(k) ∝ factor_k (N_hk + δ_hk) (N_mkπ + δ). Returns the total weight."""
    cdef Py_ssize_t width = s.width, cells = s.n_levels * width, old = s.topics[phrase], new
    cdef Py_ssize_t ahead = min(phrase + AHEAD, s.n_phrases - 1), block, lane, line
    cdef int32_t *head = &s.head_counts[s.heads[phrase] * width]
    cdef int32_t *modifier = &s.modifier_counts[s.modifiers[phrase] * cells]
    cdef const float *prior = &s.head_prior[s.heads[phrase] * width]
    cdef float cumulative[MAX_WIDTH]
    cdef float own, total
    cdef double target
    cdef f8 weight, count, others = f8_zero()

    for line in range((width + LINE - 1) // LINE):
        prefetch(&s.head_counts[s.heads[ahead] * width + line * LINE])
        prefetch(&s.head_prior[s.heads[ahead] * width + line * LINE])
    for line in range((cells + LINE - 1) // LINE):
        prefetch(&s.modifier_counts[s.modifiers[ahead] * cells + line * LINE])

    for block in range(width // LANES):
        lane = block * LANES
        count = select_levels(&modifier[lane], width, &review.masks[lane * s.n_levels], s.n_levels)
        weight = f8_mul(
            f8_add(f8_from_ints(&head[lane]), f8_load(&prior[lane])),
            f8_add(f8_bits_to_number(count), f8_splat(s.smoothing)),
        )
        count = f8_sub(f8_splat(1), f8_load(only_at(old) + lane))
        others = f8_fma(weight, f8_mul(f8_load(&review.factors[0][lane]), count), others)
        f8_store(&cumulative[lane], others)
    own = (
        review.factors[1][old] * (head[old] - 1 + prior[old])
        * (modifier[levels[old] * width + old] - 1 + s.smoothing)
    )
    total = own + f8_sum(others)
    target = share_of(random_bits_at(s.key, phrase)) * total
    if target > own:
        new = other_topic(cumulative, width, target - own, old)
        s.topics[phrase] = <uint16_t>new
        _add(s, review, head, modifier, old, levels[old] * width + old, -1)
        _add(s, review, head, modifier, new, levels[new] * width + new, 1)
    return total


cdef inline void _add(
    const Sweep *s, Review *review, int32_t *head, int32_t *modifier, Py_ssize_t topic,
    Py_ssize_t cell, int32_t change,
) noexcept nogil:
    cdef int32_t own
    review.counts[topic] += change
    head[topic] += change
    modifier[cell] += change
    s.head_totals[topic] += change
    s.modifier_totals[cell] += change
    for own in range(2):
        review.factors[own][topic] = (
            (review.counts[topic] - own + s.alpha)
            / (s.head_totals[topic] - own + review.head_prior_totals[topic])
            / (s.modifier_totals[cell] - own + s.smoothing_total)
        )
