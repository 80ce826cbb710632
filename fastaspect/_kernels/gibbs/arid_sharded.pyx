"""One shard of an ARID or SATM sweep, against the counts that the last sweep left.

A phrase's topic is drawn with its level summed out, and then its level.
"""

from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t, uint64_t

from fastaspect._kernels.gibbs.gibbs_draw cimport (
    BUNDLE, LINE, MAX_CHUNK, WEIGHTS, Chunk, General, Shape,
    Usual, Wide, draw_topics, f8_four_columns, next_chunk, only_at, open_bundle, pick, uniforms, w8,
    w8_store,
)
from fastaspect._kernels.common.simd cimport (
    LANES, f8, f8_add, f8_fma, f8_load, f8_mul, f8_splat, f8_store, f8_sub, f8_zero, prefetch,
)
from fastaspect._kernels.common.sizes cimport MAX_LEVELS, MAX_WIDTH, USUAL_LEVELS

cdef enum:
    MAX_LEVEL_WIDTH = 16

# In ARID a modifier depends on the level alone. In SATM it depends on the topic too, and so does
# its polarity.
ctypedef int *ByLevel
ctypedef float *ByTopicAndLevel
ctypedef fused Model:
    ByLevel
    ByTopicAndLevel

cdef struct Sweep:
    const int32_t *heads
    const int32_t *modifiers
    const int64_t *offsets
    const int32_t *contexts
    const int32_t *polarities
    const float *head_weights
    const float *modifier_weights
    const float *scales_by_level
    const float *scales_by_topic
    const float *polarity_table
    uint16_t *topics
    uint8_t *levels
    int32_t *head_counts
    int32_t *modifier_counts
    int32_t *level_counts
    int32_t *polarity_counts
    float *scratch
    Py_ssize_t n_topics, n_contexts, n_levels, width, level_width
    float alpha
    uint64_t key


def sweep(
    const int32_t[::1] heads,                   # IN
    const int32_t[::1] modifiers,               # IN
    const int64_t[::1] offsets,                 # IN  fastest if sorted by length
    const int32_t[::1] contexts,                # IN  one for each document
    const int32_t[::1] polarities,              # IN  one for each modifier
    const float[:, ::1] head_weights,           # IN  (heads, width)  count + prior
    const float[:, :, ::1] modifier_weights,    # IN  (modifiers, levels, width), or for ARID
                                                #     (modifiers, 1, level width)
    const float[:, :, ::1] scales_by_level,     # IN  (contexts, levels, width)  p(level), over the
                                                #     sums of the head and the modifier weights
    const float[:, :, ::1] scales_by_topic,     # IN  the same as (contexts, width, level width)
    const float[:, :, ::1] polarity_table,      # IN  (polarities, levels, width); SATM only
    Py_ssize_t n_topics,
    float alpha,
    uint64_t key,
    Py_ssize_t first_document,
    Py_ssize_t stop_document,
    uint16_t[::1] topics,                       # INOUT (phrases,)
    uint8_t[::1] levels,                        # INOUT (phrases,)
    int32_t[:, ::1] head_counts,                # INOUT the new draws are added
    int32_t[:, :, ::1] modifier_counts,         # INOUT
    int32_t[:, :, ::1] level_counts,            # INOUT (levels, contexts, width)
    int32_t[:, :, ::1] polarity_counts,         # INOUT
    float[:, :, ::1] scratch,                   # (SHARED_ROWS, 8, width)
):
    """Returns the sum of the logs of the phrases' total weights."""
    cdef double score
    cdef Sweep s = Sweep(
        &heads[0], &modifiers[0], &offsets[0], &contexts[0], &polarities[0], &head_weights[0, 0],
        &modifier_weights[0, 0, 0], &scales_by_level[0, 0, 0], &scales_by_topic[0, 0, 0],
        &polarity_table[0, 0, 0], &topics[0], &levels[0], &head_counts[0, 0],
        &modifier_counts[0, 0, 0], &level_counts[0, 0, 0], &polarity_counts[0, 0, 0],
        &scratch[0, 0, 0], n_topics, scales_by_level.shape[0], scales_by_level.shape[1],
        scales_by_level.shape[2], scales_by_topic.shape[2], alpha, key,
    )
    if s.width > MAX_WIDTH or s.n_levels > MAX_LEVELS:
        raise ValueError("too many topics or levels")
    with nogil:
        if modifier_weights.shape[1] > 1:
            score = _sweep(<ByTopicAndLevel>NULL, <General>NULL, s, first_document, stop_document)
        elif s.width == LANES and s.n_levels == USUAL_LEVELS:
            score = _sweep(<ByLevel>NULL, <Usual>NULL, s, first_document, stop_document)
        elif s.n_levels == USUAL_LEVELS:
            score = _sweep(<ByLevel>NULL, <Wide>NULL, s, first_document, stop_document)
        else:
            score = _sweep(<ByLevel>NULL, <General>NULL, s, first_document, stop_document)
    return score


cdef double _sweep(
    Model model, Shape shape, Sweep s, Py_ssize_t first, Py_ssize_t stop
) noexcept nogil:
    cdef int32_t topics[MAX_CHUNK * BUNDLE]
    cdef int32_t levels[MAX_CHUNK * BUNDLE]
    cdef Py_ssize_t member
    cdef Chunk chunk
    cdef double score = 0

    if Shape is Usual:
        s.width = LANES
    if Shape is not General:
        s.level_width, s.n_levels = LANES, USUAL_LEVELS
    for member in range(MAX_CHUNK * BUNDLE):
        topics[member] = 0
    while first < stop:
        chunk = open_bundle(s.offsets, s.topics, first, stop, s.width, s.scratch)
        while next_chunk(&chunk, s.offsets, s.width):
            for member in range(chunk.size):
                _weigh_topics(model, shape, &s, &chunk, member, topics)
            score += draw_topics(
                shape, &chunk, s.n_topics, s.width, s.alpha, s.key, s.scratch, topics
            )
            for member in range(chunk.size):
                _weigh_levels(model, shape, &s, &chunk, member, topics)
            _draw_levels(model, shape, &s, &chunk, levels)
            for member in range(chunk.size):
                _count(model, shape, &s, &chunk, member, topics, levels)
        first += chunk.size
    return score


cdef inline void _weigh_topics(
    Model model, Shape shape, const Sweep *s, const Chunk *chunk, Py_ssize_t member, int32_t *topics
) noexcept nogil:
    """φ Σ p(level) ψ for one document's phrases, each left out of its own words' counts."""
    cdef Py_ssize_t width = s.width, start = chunk.start + member * chunk.length
    cdef Py_ssize_t cells = s.n_levels * width
    cdef Py_ssize_t position, phrase, topic, modifier, own_level, line, block, lane, level, cell
    cdef const float *scales = &s.scales_by_level[s.contexts[chunk.first + member] * cells]
    cdef const float *head
    cdef const float *polarity
    cdef float *weights = &s.scratch[(WEIGHTS * BUNDLE + member) * width]
    cdef f8 shared[MAX_LEVELS]
    cdef f8 own, of_modifier, of_levels

    for position in range(chunk.count):
        phrase = start + position
        topic, own_level, modifier = s.topics[phrase], s.levels[phrase], s.modifiers[phrase]
        topics[position * BUNDLE + member] = <int32_t>topic
        prefetch(&s.head_counts[s.heads[phrase] * width + topic])
        head = &s.head_weights[s.heads[phrase + chunk.ahead] * width]
        for line in range((width + LINE - 1) // LINE):
            prefetch(&head[line * LINE])

        head = &s.head_weights[s.heads[phrase] * width]
        if Model is ByLevel:
            prefetch(&s.modifier_counts[modifier * s.level_width])
            prefetch(&s.modifier_weights[s.modifiers[phrase + chunk.ahead] * s.level_width])
            for level in range(s.n_levels):
                shared[level] = f8_splat(s.modifier_weights[modifier * s.level_width + level])
        else:
            polarity = &s.polarity_table[s.polarities[modifier] * cells]
        for block in range(width // LANES):
            lane = block * LANES
            own, cell = f8_load(only_at(topic) + lane), own_level * width + lane
            of_levels = f8_sub(f8_zero(), f8_load(&scales[cell]))
            if Model is ByTopicAndLevel:
                of_levels = f8_mul(f8_mul(of_levels, own), f8_load(&polarity[cell]))
            for level in range(s.n_levels):
                cell = level * width + lane
                if Model is ByLevel:
                    of_modifier = shared[level]
                else:
                    of_modifier = f8_load(&s.modifier_weights[modifier * cells + cell])
                    of_modifier = f8_mul(of_modifier, f8_load(&polarity[cell]))
                of_levels = f8_fma(f8_load(&scales[cell]), of_modifier, of_levels)
            f8_store(
                &weights[position * BUNDLE * width + lane],
                f8_mul(f8_sub(f8_load(&head[lane]), own), of_levels),
            )


cdef inline void _weigh_levels(
    Model model, Shape shape, const Sweep *s, const Chunk *chunk, Py_ssize_t member,
    const int32_t *topics,
) noexcept nogil:
    """p(level) ψ under each phrase's new topic. These take the place of the topics' weights."""
    cdef Py_ssize_t width = s.level_width, start = chunk.start + member * chunk.length
    cdef Py_ssize_t context = s.contexts[chunk.first + member], cells = s.n_levels * s.width
    cdef Py_ssize_t position, topic, modifier, block, lane, level, cell
    cdef const float *scales
    cdef const float *own
    cdef float *weights
    cdef float stayed
    cdef f8 others

    for position in range(chunk.count):
        topic, modifier = topics[position * BUNDLE + member], s.modifiers[start + position]
        scales = &s.scales_by_topic[(context * s.width + topic) * width]
        own = only_at(s.levels[start + position])
        weights = &s.scratch[WEIGHTS * BUNDLE * s.width + (position * BUNDLE + member) * width]
        if Model is ByLevel:
            for block in range(width // LANES):
                lane = block * LANES
                others = f8_load(&s.modifier_weights[modifier * width + lane])
                others = f8_sub(others, f8_load(&own[lane]))
                f8_store(&weights[lane], f8_mul(others, f8_load(&scales[lane])))
        else:
            stayed = topic == s.topics[start + position]
            for level in range(s.n_levels):
                cell = level * s.width + topic
                weights[level] = (
                    (s.modifier_weights[modifier * cells + cell] - stayed * own[level])
                    * s.polarity_table[s.polarities[modifier] * cells + cell]
                    * scales[level]
                )


cdef inline void _draw_levels(
    Model model, Shape shape, const Sweep *s, const Chunk *chunk, int32_t *levels
) noexcept nogil:
    cdef Py_ssize_t width = s.level_width, position, group, index
    cdef const float *weights = &s.scratch[WEIGHTS * BUNDLE * s.width]
    cdef float cumulative[MAX_LEVEL_WIDTH * BUNDLE]
    cdef f8 columns[4]
    cdef f8 total
    cdef w8 drawn

    for position in range(chunk.count):
        total = f8_zero()
        for group in range((s.n_levels + 3) // 4):
            f8_four_columns(&weights[position * BUNDLE * width + 4 * group], width, columns)
            for index in range(4):
                total = f8_add(total, columns[index])
                f8_store(&cumulative[(4 * group + index) * BUNDLE], total)
        drawn = pick(cumulative, s.n_levels, BUNDLE, uniforms(chunk, position, ~s.key))
        w8_store(&levels[position * BUNDLE], drawn)


cdef inline void _count(
    Model model, Shape shape, const Sweep *s, const Chunk *chunk, Py_ssize_t member,
    const int32_t *topics, const int32_t *levels,
) noexcept nogil:
    cdef Py_ssize_t start = chunk.start + member * chunk.length, cells = s.n_levels * s.width
    cdef Py_ssize_t context = s.contexts[chunk.first + member], position, topic, level, modifier
    for position in range(chunk.count):
        topic, level = topics[position * BUNDLE + member], levels[position * BUNDLE + member]
        modifier = s.modifiers[start + position]
        s.topics[start + position], s.levels[start + position] = <uint16_t>topic, <uint8_t>level
        s.head_counts[s.heads[start + position] * s.width + topic] += 1
        s.level_counts[(level * s.n_contexts + context) * s.width + topic] += 1
        if Model is ByLevel:
            s.modifier_counts[modifier * s.level_width + level] += 1
        else:
            s.modifier_counts[modifier * cells + level * s.width + topic] += 1
            s.polarity_counts[s.polarities[modifier] * cells + level * s.width + topic] += 1
