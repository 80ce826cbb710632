"""One shard of an ARIM sweep, against the word counts that the last sweep left."""

from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t

from fastaspect._kernels.gibbs.gibbs_draw cimport (
    BUNDLE, LINE, MAX_CHUNK, SHARED_ROWS, USUAL_LEVELS, WEIGHTS, Chunk,
    General, Shape, Usual, Wide, draw_topics, f8_from_bytes, f8_store_bytes, f8_uniform,
    f8_where_equal, next_chunk, only_at, open_bundle, pick, w8_to_f8,
)
from fastaspect._kernels.common.simd cimport (
    LANES, f8, f8_add, f8_fma, f8_load, f8_mul, f8_splat, f8_store, f8_sub, f8_zero, prefetch,
)
from fastaspect._kernels.common.sizes cimport MAX_LEVELS, MAX_WIDTH

# A review's own rows of scratch. From LEVEL_ROWS on there is one a level: first the evidence for a
# missing rating, then each topic's scale in the row of its level and 0 in the others.
cdef enum:
    OWN_SCALES = 0
    EVIDENCE_SUMS = 1
    LEVEL_ROWS = 2

cdef enum:
    PENDING = 256

# The rows of scratch that Python allocates: enough for this sweep, and so for ARID's.
SCRATCH_ROWS = SHARED_ROWS + LEVEL_ROWS + MAX_LEVELS

cdef struct Sweep:
    const int32_t *heads
    const int32_t *modifiers
    const int64_t *offsets
    const int32_t *contexts
    const uint8_t *missing
    const float *level_priors
    const float *head_weights
    const float *head_scales
    const float *modifier_weights
    const float *modifier_scales
    uint16_t *topics
    uint8_t *levels
    int32_t *head_counts
    int32_t *modifier_counts
    float *scratch
    Py_ssize_t n_topics, n_levels, width
    float alpha
    uint64_t key


def sweep(
    const int32_t[::1] heads,                   # IN
    const int32_t[::1] modifiers,               # IN
    const int64_t[::1] offsets,                 # IN  fastest if sorted by length
    const int32_t[::1] contexts,                # IN  a row of level_priors for each review
    const uint8_t[:, ::1] missing,              # IN  (reviews, width)  1 where a rating is latent
    const float[:, :, ::1] level_priors,        # IN  (contexts, levels, width)  β
    const float[:, ::1] head_weights,           # IN  (heads, width)  count + prior
    const float[::1] head_scales,               # IN  (width,)  1 / their sums
    const float[:, :, ::1] modifier_weights,    # IN  (modifiers, levels, width)
    const float[:, ::1] modifier_scales,        # IN  (levels, width)
    Py_ssize_t n_topics,
    float alpha,
    uint64_t key,
    Py_ssize_t first_review,
    Py_ssize_t stop_review,
    uint16_t[::1] topics,                       # INOUT (phrases,)
    uint8_t[:, ::1] levels,                     # INOUT (reviews, width)
    int32_t[:, ::1] head_counts,                # INOUT the new draws are added
    int32_t[:, :, ::1] modifier_counts,         # INOUT
    float[:, :, ::1] scratch,                   # (SHARED_ROWS + 2 + levels, 8, width)
):
    """Returns the sum of the logs of the phrases' total weights."""
    cdef double score
    cdef Sweep s = Sweep(
        &heads[0], &modifiers[0], &offsets[0], &contexts[0], &missing[0, 0], &level_priors[0, 0, 0],
        &head_weights[0, 0], &head_scales[0], &modifier_weights[0, 0, 0], &modifier_scales[0, 0],
        &topics[0], &levels[0, 0], &head_counts[0, 0], &modifier_counts[0, 0, 0],
        &scratch[0, 0, 0], n_topics, level_priors.shape[1], level_priors.shape[2], alpha, key,
    )
    if s.width > MAX_WIDTH or s.n_levels > MAX_LEVELS:
        raise ValueError("too many topics or levels")
    with nogil:
        if s.width == LANES and s.n_levels == USUAL_LEVELS:
            score = _sweep(<Usual>NULL, s, first_review, stop_review)
        elif s.n_levels == USUAL_LEVELS:
            score = _sweep(<Wide>NULL, s, first_review, stop_review)
        else:
            score = _sweep(<General>NULL, s, first_review, stop_review)
    return score


cdef double _sweep(Shape shape, Sweep s, Py_ssize_t first, Py_ssize_t stop) noexcept nogil:
    cdef int32_t topics[MAX_CHUNK * BUNDLE]
    cdef Py_ssize_t member
    cdef bint any_missing
    cdef Chunk chunk
    cdef double score = 0

    if Shape is Usual:
        s.width = LANES
    if Shape is not General:
        s.n_levels = USUAL_LEVELS
    for member in range(MAX_CHUNK * BUNDLE):
        topics[member] = 0
    while first < stop:
        chunk = open_bundle(s.offsets, s.topics, first, stop, s.width, s.scratch)
        any_missing = _any(&s.missing[first * s.width], chunk.size * s.width)
        if any_missing:
            _gather_evidence(shape, &s, &chunk)
        for member in range(chunk.size):
            _set_levels(shape, &s, first + member, any_missing, _rows(&s, member))
        while next_chunk(&chunk, s.offsets, s.width):
            for member in range(chunk.size):
                _weigh_topics(shape, &s, &chunk, member, topics)
            score += draw_topics(
                shape, &chunk, s.n_topics, s.width, s.alpha, s.key, s.scratch, topics
            )
            for member in range(chunk.size):
                _count(shape, &s, &chunk, member, topics)
        first += chunk.size
    return score


cdef inline float *_rows(const Sweep *s, Py_ssize_t member) noexcept nogil:
    return &s.scratch[(SHARED_ROWS * BUNDLE + member * (LEVEL_ROWS + s.n_levels)) * s.width]


cdef inline bint _any(const uint8_t *flags, Py_ssize_t count) noexcept nogil:
    cdef uint8_t found = 0
    cdef Py_ssize_t index
    for index in range(count):
        found |= flags[index]
    return found


cdef inline void _gather_evidence(Shape shape, const Sweep *s, const Chunk *chunk) noexcept nogil:
    """β times the likelihood of the modifiers, at each level of each missing rating."""
    cdef Py_ssize_t cells = s.n_levels * s.width, member, block, position, n_pending = 0
    cdef const uint8_t *missing = &s.missing[chunk.first * s.width]
    cdef Py_ssize_t pending[PENDING]
    cdef const float *prior
    cdef float *rows

    for member in range(chunk.size):
        rows, prior = _rows(s, member), &s.level_priors[s.contexts[chunk.first + member] * cells]
        for block in range(s.width // LANES):
            f8_store(&rows[EVIDENCE_SUMS * s.width + block * LANES], f8_splat(1))
        for block in range(cells // LANES):
            f8_store(&rows[LEVEL_ROWS * s.width + block * LANES], f8_load(&prior[block * LANES]))
    # Queueing the phrases that matter saves a branch that could not be predicted, and with the
    # reviews in turn, a phrase seldom waits for the one before.
    for position in range(chunk.length):
        if chunk.size == BUNDLE:
            n_pending = _queue(s, chunk, BUNDLE, position, missing, pending, n_pending)
        else:
            n_pending = _queue(s, chunk, chunk.size, position, missing, pending, n_pending)
        if n_pending > PENDING - BUNDLE or position + 1 == chunk.length:
            _weigh_levels(shape, s, chunk.first, pending, n_pending)
            n_pending = 0


cdef inline Py_ssize_t _queue(
    const Sweep *s, const Chunk *chunk, Py_ssize_t size, Py_ssize_t position,
    const uint8_t *missing, Py_ssize_t *pending, Py_ssize_t n_pending,
) noexcept nogil:
    cdef Py_ssize_t member, phrase = chunk.start + position
    for member in range(size):
        pending[n_pending] = phrase * BUNDLE + member
        n_pending += missing[member * s.width + s.topics[phrase]]
        phrase += chunk.length
    return n_pending


cdef inline void _weigh_levels(
    Shape shape, const Sweep *s, Py_ssize_t first, const Py_ssize_t *pending, Py_ssize_t n_pending
) noexcept nogil:
    cdef Py_ssize_t width = s.width, index, member, phrase, topic, level
    cdef const float *weights
    cdef const float *scales
    cdef const float *own
    cdef float *rows
    cdef float rescale, total, evidence
    for index in range(n_pending):
        phrase, member = <size_t>pending[index] // BUNDLE, <size_t>pending[index] % BUNDLE
        topic = s.topics[phrase]
        rows = _rows(s, member) + topic
        weights = s.modifier_weights + s.modifiers[phrase] * s.n_levels * width + topic
        scales = s.modifier_scales + topic
        own = only_at(s.levels[(first + member) * width + topic])
        # Dividing by the last sum keeps a long product in range, and the floor keeps it normal.
        rescale, total = 1 / rows[EVIDENCE_SUMS * width], 0
        for level in range(s.n_levels):
            evidence = (weights[level * width] - own[level]) * scales[level * width]
            evidence = evidence * rescale * rows[(LEVEL_ROWS + level) * width] + <float>1e-30
            rows[(LEVEL_ROWS + level) * width] = evidence
            total += evidence
        rows[EVIDENCE_SUMS * width] = total


cdef inline void _set_levels(
    Shape shape, const Sweep *s, Py_ssize_t review, bint redraw, float *rows
) noexcept nogil:
    """Draw the missing ratings, and fill the rows that pick each topic's level out of a table."""
    cdef Py_ssize_t block, lane, level, place
    cdef float *by_level
    cdef f8 old, new, total, scale, uniform

    for block in range(s.width // LANES):
        lane = block * LANES
        place, by_level = review * s.width + lane, &rows[LEVEL_ROWS * s.width + lane]
        old = new = f8_from_bytes(&s.levels[place])
        if redraw:
            total = f8_zero()
            for level in range(s.n_levels):
                total = f8_add(total, f8_load(&by_level[level * s.width]))
                f8_store(&by_level[level * s.width], total)
            uniform = f8_uniform(~s.key, <uint32_t>place, 1)
            new = w8_to_f8(pick(by_level, s.n_levels, s.width, uniform))
            new = f8_fma(f8_sub(new, old), f8_from_bytes(&s.missing[place]), old)
            f8_store_bytes(&s.levels[place], new)
        total = f8_zero()
        for level in range(s.n_levels):
            scale = f8_load(&s.modifier_scales[level * s.width + lane])
            scale = f8_mul(scale, f8_load(&s.head_scales[lane]))
            scale = f8_where_equal(new, f8_splat(level), scale)
            f8_store(&by_level[level * s.width], scale)
            total = f8_sub(total, scale)
        # A phrase was counted at its topic's old level, so only there must it be left out.
        f8_store(&rows[OWN_SCALES * s.width + lane], f8_where_equal(new, old, total))


cdef inline void _weigh_topics(
    Shape shape, const Sweep *s, const Chunk *chunk, Py_ssize_t member, int32_t *topics
) noexcept nogil:
    """φ ψ for one review's phrases, each left out of its own counts."""
    cdef Py_ssize_t width = s.width, start = chunk.start + member * chunk.length
    cdef Py_ssize_t cells = s.n_levels * width
    cdef Py_ssize_t position, phrase, topic, line, block, lane, level, cell
    cdef const float *rows = _rows(s, member)
    cdef const uint8_t *levels = &s.levels[(chunk.first + member) * width]
    cdef const float *head
    cdef const float *modifier
    cdef float *weights = &s.scratch[(WEIGHTS * BUNDLE + member) * width]
    cdef const float *selectors = &rows[LEVEL_ROWS * width]
    cdef float nearby[(LEVEL_ROWS + USUAL_LEVELS) * LANES]
    cdef f8 own, of_modifier

    if Shape is Usual:
        # A local copy cannot be aliased by a store, so the compiler keeps it in registers.
        for block in range(LEVEL_ROWS + USUAL_LEVELS):
            f8_store(&nearby[block * LANES], f8_load(&rows[block * LANES]))
        rows, selectors = nearby, &nearby[LEVEL_ROWS * LANES]
    for position in range(chunk.count):
        phrase = start + position
        topic = s.topics[phrase]
        topics[position * BUNDLE + member] = <int32_t>topic
        prefetch(_head_cell(s, phrase, topic))
        prefetch(_modifier_cell(s, phrase, topic, levels[topic]))
        head = &s.head_weights[s.heads[phrase + chunk.ahead] * width]
        modifier = &s.modifier_weights[s.modifiers[phrase + chunk.ahead] * cells]
        for line in range((width + LINE - 1) // LINE):
            prefetch(&head[line * LINE])
        for line in range((cells + LINE - 1) // LINE):
            prefetch(&modifier[line * LINE])

        head = &s.head_weights[s.heads[phrase] * width]
        modifier = &s.modifier_weights[s.modifiers[phrase] * cells]
        for block in range(width // LANES):
            lane = block * LANES
            own = f8_load(only_at(topic) + lane)
            of_modifier = f8_mul(own, f8_load(&rows[OWN_SCALES * width + lane]))
            for level in range(s.n_levels):
                cell = level * width + lane
                of_modifier = f8_fma(
                    f8_load(&modifier[cell]), f8_load(&selectors[cell]), of_modifier
                )
            f8_store(
                &weights[position * BUNDLE * width + lane],
                f8_mul(f8_sub(f8_load(&head[lane]), own), of_modifier),
            )


cdef inline int32_t *_head_cell(const Sweep *s, Py_ssize_t phrase, Py_ssize_t topic) noexcept nogil:
    return &s.head_counts[s.heads[phrase] * s.width + topic]


cdef inline int32_t *_modifier_cell(
    const Sweep *s, Py_ssize_t phrase, Py_ssize_t topic, Py_ssize_t level
) noexcept nogil:
    return &s.modifier_counts[(s.modifiers[phrase] * s.n_levels + level) * s.width + topic]


cdef inline void _count(
    Shape shape, const Sweep *s, const Chunk *chunk, Py_ssize_t member, const int32_t *topics
) noexcept nogil:
    cdef Py_ssize_t start = chunk.start + member * chunk.length, position, topic
    cdef const uint8_t *levels = &s.levels[(chunk.first + member) * s.width]
    for position in range(chunk.count):
        topic = topics[position * BUNDLE + member]
        s.topics[start + position] = <uint16_t>topic
        _head_cell(s, start + position, topic)[0] += 1
        _modifier_cell(s, start + position, topic, levels[topic])[0] += 1
