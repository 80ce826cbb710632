"""The exact collapsed Gibbs sweep of ARID and SATM: every draw sees every draw before it.

A phrase's topic is drawn with its level summed out, a vector product for each level, and then its
level on that topic. Most phrases keep their topic, so that is tried first, as in ARIM's sweep, and
one that keeps its level too changes no count.
"""

from libc.math cimport log
from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t

from fastaspect._kernels.common.rng cimport random_bits_at
from fastaspect._kernels.common.simd cimport (
    LANES, f8, f8_add, f8_div, f8_fma, f8_from_ints, f8_load, f8_mul, f8_splat, f8_store, f8_sub,
    f8_sum, f8_zero, prefetch,
)
from fastaspect._kernels.common.sizes cimport MAX_LEVELS, MAX_WIDTH, USUAL_LEVELS
from fastaspect._kernels.gibbs.gibbs_draw cimport (
    LINE, General, Shape, Usual, Wide, only_at, pick, uniform_at, w8_store,
)
from fastaspect._kernels.gibbs.serial_draw cimport AHEAD, other_topic, share_of


# Tags that have a function compiled for each model.
ctypedef int *Arid
ctypedef int **Satm
ctypedef fused Model:
    Arid
    Satm

cdef struct Sweep:
    const int32_t *heads
    const int32_t *modifiers
    const int64_t *offsets
    const int32_t *contexts
    const int32_t *polarities
    const float *head_prior
    const float *level_prior
    const double *level_prior_totals
    const float *polarity_prior
    uint16_t *topics
    uint8_t *levels
    int32_t *head_counts
    int32_t *head_totals
    int32_t *modifier_counts
    int32_t *modifier_totals
    int32_t *level_counts
    int32_t *level_totals
    int32_t *polarity_counts
    int32_t *polarity_totals
    Py_ssize_t n_phrases, n_contexts, n_topics, n_levels, width
    Py_ssize_t modifier_cells  # in one modifier's row of counts
    float alpha, smoothing, smoothing_total
    uint64_t key

# The sums of the priors are 1 in the padding, which has no weight and must not divide by 0.
cdef struct Document:
    int32_t counts[MAX_WIDTH]  # N_dk
    float head_prior_totals[MAX_WIDTH]
    float level_prior_totals[MAX_WIDTH]  # of its context
    float polarity_prior_totals[MAX_LEVELS * MAX_WIDTH]
    Py_ssize_t row  # where its context starts in a level's table
    # A draw's running sums: of the other topics down each lane, and of each topic's levels. On its
    # stack, they would keep the compiler from inlining it.
    float topic_sums[MAX_WIDTH]
    float level_sums[MAX_LEVELS * MAX_WIDTH]


def sweep(
    const int32_t[::1] heads,                   # IN
    const int32_t[::1] modifiers,               # IN
    const int64_t[::1] offsets,                 # IN
    const int32_t[::1] contexts,                # IN  one for each document
    const int32_t[::1] polarities,              # IN  one for each modifier; all 0 in ARID
    const float[:, ::1] head_prior,             # IN  (heads, width)
    const double[::1] head_prior_totals,        # IN  (width,)
    double smoothing,                           # IN  the prior of every modifier
    const float[:, :, ::1] level_prior,         # IN  (levels, contexts, width)  λ β
    const double[:, ::1] level_prior_totals,    # IN  (contexts, width)
    const float[:, :, ::1] polarity_prior,      # IN  (polarities, levels, width)
    const double[:, ::1] polarity_prior_totals,  # IN  (levels, width)
    Py_ssize_t n_topics,
    double alpha,
    uint64_t key,
    Py_ssize_t first_document,
    Py_ssize_t stop_document,
    uint16_t[::1] topics,                       # INOUT (phrases,)
    uint8_t[::1] levels,                        # INOUT (phrases,)
    int32_t[:, ::1] head_counts,                # INOUT each table, then its sums on axis 0
    int32_t[::1] head_totals,
    int32_t[:, :, ::1] modifier_counts,         # (modifiers, levels, width); in ARID it is
    int32_t[:, ::1] modifier_totals,            # (modifiers, 1, level width)
    int32_t[:, :, ::1] level_counts,
    int32_t[:, ::1] level_totals,
    int32_t[:, :, ::1] polarity_counts,
    int32_t[:, ::1] polarity_totals,
):
    """Returns the sum of the logs of the phrases' total weights."""
    cdef double score
    cdef Py_ssize_t level
    cdef float *copy
    cdef Document document
    cdef Sweep s = Sweep(
        &heads[0], &modifiers[0], &offsets[0], &contexts[0], &polarities[0], &head_prior[0, 0],
        &level_prior[0, 0, 0], &level_prior_totals[0, 0], &polarity_prior[0, 0, 0], &topics[0],
        &levels[0], &head_counts[0, 0], &head_totals[0], &modifier_counts[0, 0, 0],
        &modifier_totals[0, 0], &level_counts[0, 0, 0], &level_totals[0, 0],
        &polarity_counts[0, 0, 0], &polarity_totals[0, 0], heads.shape[0], level_prior.shape[1],
        n_topics, level_prior.shape[0], level_prior.shape[2],
        modifier_counts.shape[1] * modifier_counts.shape[2], alpha, smoothing,
        smoothing * modifier_counts.shape[0], key,
    )
    if s.width > MAX_WIDTH or s.n_levels > MAX_LEVELS:
        raise ValueError("too many topics or levels")
    with nogil:
        _copy_totals(&s, &head_prior_totals[0], document.head_prior_totals)
        if modifier_counts.shape[1] == 1:
            score = _sweep_shaped(<Arid>NULL, s, &document, first_document, stop_document)
        else:
            for level in range(s.n_levels):
                copy = &document.polarity_prior_totals[level * s.width]
                _copy_totals(&s, &polarity_prior_totals[level, 0], copy)
            score = _sweep_shaped(<Satm>NULL, s, &document, first_document, stop_document)
    return score


cdef double _sweep_shaped(
    Model model, Sweep s, Document *document, Py_ssize_t first, Py_ssize_t stop
) noexcept nogil:
    if s.n_levels != USUAL_LEVELS:
        return _sweep(model, <General>NULL, s, document, first, stop)
    if s.width != LANES:
        return _sweep(model, <Wide>NULL, s, document, first, stop)
    return _sweep(model, <Usual>NULL, s, document, first, stop)


cdef inline void _copy_totals(const Sweep *s, const double *totals, float *copy) noexcept nogil:
    cdef Py_ssize_t topic
    for topic in range(s.width):
        copy[topic] = <float>totals[topic] + (topic >= s.n_topics)


cdef double _sweep(
    Model model, Shape shape, Sweep s, Document *document, Py_ssize_t first, Py_ssize_t stop
) noexcept nogil:
    cdef double score = 0, product = 1
    cdef Py_ssize_t index, topic, phrase

    if Shape is Usual:
        s.width = LANES
    if Shape is not General:
        s.n_levels = USUAL_LEVELS
        s.modifier_cells = LANES if Model is Arid else USUAL_LEVELS * s.width
    for index in range(first, stop):
        document.row = s.contexts[index] * s.width
        _copy_totals(&s, &s.level_prior_totals[document.row], document.level_prior_totals)
        for topic in range(s.width):
            document.counts[topic] = 0
        for phrase in range(s.offsets[index], s.offsets[index + 1]):
            document.counts[s.topics[phrase]] += 1
        for phrase in range(s.offsets[index], s.offsets[index + 1]):
            _ask_ahead(shape, &s, min(phrase + AHEAD, s.n_phrases - 1))
            product *= _draw(model, shape, &s, document, phrase)
            if not 1e-250 < product < 1e250:
                score, product = score + log(product), 1
    return score + log(product)


cdef inline void _ask_ahead(Shape shape, const Sweep *s, Py_ssize_t phrase) noexcept nogil:
    cdef Py_ssize_t line
    for line in range((s.width + LINE - 1) // LINE):
        prefetch(&s.head_counts[s.heads[phrase] * s.width + line * LINE])
        prefetch(&s.head_prior[s.heads[phrase] * s.width + line * LINE])
    for line in range((s.modifier_cells + LINE - 1) // LINE):
        prefetch(&s.modifier_counts[s.modifiers[phrase] * s.modifier_cells + line * LINE])


cdef inline f8 _without(const int32_t *counts, f8 own, f8 prior) noexcept nogil:
    """The prior comes last, as rounding would swamp a small one."""
    return f8_add(f8_sub(f8_from_ints(counts), own), prior)


cdef inline f8 _topic_factors(
    Shape shape, const Sweep *s, const Document *document, Py_ssize_t phrase, Py_ssize_t lane
) noexcept nogil:
    """(N_dk + α) (N_hk + δ_hk) / (N_k + Σ δ_hk) / (N_ck + Σ λ β), for a register of topics."""
    cdef Py_ssize_t head = s.heads[phrase] * s.width + lane, context = document.row + lane
    cdef f8 own = f8_load(only_at(s.topics[phrase]) + lane)
    return f8_div(
        f8_mul(
            _without(&document.counts[lane], own, f8_splat(s.alpha)),
            _without(&s.head_counts[head], own, f8_load(&s.head_prior[head])),
        ),
        f8_mul(
            _without(&s.head_totals[lane], own, f8_load(&document.head_prior_totals[lane])),
            _without(&s.level_totals[context], own, f8_load(&document.level_prior_totals[lane])),
        ),
    )


cdef inline f8 _modifier_shares(
    const Sweep *s, Py_ssize_t modifier, Py_ssize_t cell, f8 own
) noexcept nogil:
    """(N_m + δ) / (N + V δ), for a register of cells: levels in ARID, a level's topics in SATM."""
    cdef const int32_t *counts = &s.modifier_counts[modifier * s.modifier_cells]
    return f8_div(
        _without(&counts[cell], own, f8_splat(s.smoothing)),
        _without(&s.modifier_totals[cell], own, f8_splat(s.smoothing_total)),
    )


cdef inline f8 _word_shares(
    Model model, const Sweep *s, const Document *document, Py_ssize_t modifier,
    const float *of_level, Py_ssize_t level, Py_ssize_t lane, f8 own,
) noexcept nogil:
    """p(modifier | k, l), for a register of topics. In SATM its polarity counts too."""
    cdef Py_ssize_t cell = level * s.width + lane, place
    if Model is Arid:
        return f8_splat(of_level[level])
    else:
        place = s.polarities[modifier] * s.modifier_cells + cell
        return f8_mul(_modifier_shares(s, modifier, cell, own), f8_div(
            _without(&s.polarity_counts[place], own, f8_load(&s.polarity_prior[place])),
            _without(&s.polarity_totals[cell], own, f8_load(&document.polarity_prior_totals[cell])),
        ))


cdef inline float _draw(
    Model model, Shape shape, const Sweep *s, Document *document, Py_ssize_t phrase
) noexcept nogil:
    """p(k, l) ∝ factor_k (N_lck + λ β) p(modifier | k, l). Returns the total weight."""
    cdef Py_ssize_t width = s.width, modifier = s.modifiers[phrase], block, lane, place
    cdef Py_ssize_t old_topic = s.topics[phrase], old_level = s.levels[phrase], topic, level
    cdef float of_level[2 * LANES]
    cdef float own_weight, total
    cdef double target
    cdef f8 own, own_topic, weights, kept = f8_zero(), others = f8_zero()

    if Model is Arid:
        for block in range((s.n_levels + LANES - 1) // LANES):
            lane = block * LANES
            own = f8_load(only_at(old_level) + lane)
            f8_store(&of_level[lane], _modifier_shares(s, modifier, lane, own))
    for block in range(width // LANES):
        lane, weights = block * LANES, f8_zero()
        own_topic = f8_load(only_at(old_topic) + lane)
        for level in range(s.n_levels):
            place = level * s.n_contexts * width + document.row + lane
            own = f8_mul(own_topic, f8_splat(only_at(old_level)[level]))
            weights = f8_fma(
                _without(&s.level_counts[place], own, f8_load(&s.level_prior[place])),
                _word_shares(model, s, document, modifier, of_level, level, lane, own),
                weights,
            )
            f8_store(&document.level_sums[level * width + lane], weights)
        weights = f8_mul(weights, _topic_factors(shape, s, document, phrase, lane))
        kept = f8_fma(weights, own_topic, kept)
        others = f8_fma(weights, f8_sub(f8_splat(1), own_topic), others)
        f8_store(&document.topic_sums[lane], others)

    # The level on the old topic is known sooner than whether that topic stays, so it is tried. If
    # the topic then moves, the same random number gives the level on the new one.
    level = _level_on(shape, s, document, phrase, old_topic)
    if level != old_level:
        _move_level(model, shape, s, document, phrase, old_topic, old_level, old_topic, level)
    own_weight = f8_sum(kept)
    total = own_weight + f8_sum(others)
    target = share_of(random_bits_at(s.key, phrase)) * total
    if target > own_weight:
        topic = other_topic(document.topic_sums, width, target - own_weight, old_topic)
        _move_topic(shape, s, document, phrase, old_topic, topic)
        old_level, level = level, _level_on(shape, s, document, phrase, topic)
        _move_level(model, shape, s, document, phrase, old_topic, old_level, topic, level)
    return total


cdef inline Py_ssize_t _level_on(
    Shape shape, const Sweep *s, const Document *document, Py_ssize_t phrase, Py_ssize_t topic
) noexcept nogil:
    """The level that the phrase draws if it has this topic."""
    cdef Py_ssize_t lane = 0 if Shape is Usual else topic // LANES * LANES
    cdef f8 share = f8_splat(uniform_at(~s.key, <uint32_t>phrase))
    cdef int32_t levels[LANES]
    w8_store(levels, pick(&document.level_sums[lane], s.n_levels, s.width, share))
    return levels[topic - lane]


cdef inline void _move_topic(
    Shape shape, const Sweep *s, Document *document, Py_ssize_t phrase, Py_ssize_t old,
    Py_ssize_t new,
) noexcept nogil:
    s.topics[phrase] = <uint16_t>new
    _move(document.counts, old, new)
    _move(&s.head_counts[s.heads[phrase] * s.width], old, new)
    _move(s.head_totals, old, new)
    _move(&s.level_totals[document.row], old, new)


cdef inline void _move_level(
    Model model, Shape shape, const Sweep *s, const Document *document, Py_ssize_t phrase,
    Py_ssize_t old_topic, Py_ssize_t old, Py_ssize_t new_topic, Py_ssize_t new,
) noexcept nogil:
    """Move the phrase in each table that has levels."""
    cdef Py_ssize_t modifier = s.modifiers[phrase], step = s.n_contexts * s.width
    s.levels[phrase] = <uint8_t>new
    _move(&s.level_counts[document.row], old * step + old_topic, new * step + new_topic)
    if Model is Satm:
        old, new = old * s.width + old_topic, new * s.width + new_topic
        _move(&s.polarity_counts[s.polarities[modifier] * s.modifier_cells], old, new)
        _move(s.polarity_totals, old, new)
    _move(&s.modifier_counts[modifier * s.modifier_cells], old, new)
    _move(s.modifier_totals, old, new)


cdef inline void _move(int32_t *counts, Py_ssize_t old, Py_ssize_t new) noexcept nogil:
    counts[old] -= 1
    counts[new] += 1
