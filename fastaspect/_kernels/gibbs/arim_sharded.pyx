"""One shard of an ARIM sweep, against the word counts that the last sweep left.

It only draws: `arim_tables` counts the draws, and packs ψ for the next sweep.
"""

from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memcpy

from fastaspect._kernels.common.simd cimport (
    HIGH_HALF, LANES, f8, f8_add, f8_div, f8_fma, f8_load, f8_max, f8_mul, f8_splat, f8_splat_max,
    f8_store, f8_sub, f8_zero, prefetch_far,
)
from fastaspect._kernels.common.sizes cimport MAX_LEVELS, MAX_WIDTH, USUAL_LEVELS
from fastaspect._kernels.common.integers cimport GROUP
from fastaspect._kernels.gibbs.gibbs_bits cimport (
    f8_from_halves, f8_halves_equal, f8_high_halves, f8_low_halves, select_levels,
)
from fastaspect._kernels.gibbs.gibbs_draw cimport (
    BUNDLE, LINE, MAX_CHUNK, SHARED_ROWS, WEIGHTS, Chunk, General, Shape,
    ThreeRegisters, TwoRegisters, Usual, Wide, draw_topics, f8_four_columns, f8_from_bytes,
    f8_store_bytes, f8_where_equal, next_chunk, only_at, open_bundle, pick, uniform_at, w8_to_f8,
)

cdef enum:
    PAIR = 2 * LANES  # topics in a packed register
    PENDING = 256

# The rows of scratch that Python allocates: enough for this sweep, and so for ARID's.
SCRATCH_ROWS = SHARED_ROWS + 1

cdef struct Sweep:
    const int32_t *heads
    const int32_t *modifiers
    const int64_t *offsets
    const int32_t *contexts
    const uint8_t *missing
    const float *level_priors
    const float *head_weights
    const uint32_t *packed
    const float *own_shares
    uint16_t *topics
    uint8_t *levels
    float *scratch
    const int32_t *places  # in a packed row, the half that has each topic's first level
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
    const uint32_t[:, :, :, ::1] packed,        # IN  ψ, over the sum of the heads' weights
    const float[:, ::1] own_shares,             # IN  (width, padded levels)  a phrase's part of it
    Py_ssize_t n_topics,
    float alpha,
    uint64_t key,
    Py_ssize_t first_review,
    Py_ssize_t stop_review,
    uint16_t[::1] topics,                       # INOUT (phrases,)
    uint8_t[:, ::1] levels,                     # INOUT (reviews, width)
    float[:, :, ::1] scratch,                   # (SCRATCH_ROWS, 8, width)
):
    """Returns the sum of the logs of the phrases' total weights."""
    cdef double score
    cdef int32_t places[MAX_WIDTH]
    cdef Py_ssize_t topic
    cdef Sweep s = Sweep(
        &heads[0], &modifiers[0], &offsets[0], &contexts[0], &missing[0, 0], &level_priors[0, 0, 0],
        &head_weights[0, 0], &packed[0, 0, 0, 0], &own_shares[0, 0], &topics[0], &levels[0, 0],
        &scratch[0, 0, 0], &places[0], n_topics, level_priors.shape[1], level_priors.shape[2],
        alpha, key,
    )
    if s.width > MAX_WIDTH or s.n_levels > MAX_LEVELS:
        raise ValueError("too many topics or levels")
    with nogil:
        for topic in range(s.width):
            places[topic] = <int32_t>(topic // PAIR * s.n_levels * PAIR + topic % LANES * 2)
            places[topic] += topic // LANES % 2 ^ HIGH_HALF
        if s.width == LANES and s.n_levels == USUAL_LEVELS:
            score = _sweep(<Usual>NULL, s, first_review, stop_review)
        elif s.width == 2 * LANES and s.n_levels == USUAL_LEVELS:
            score = _sweep(<TwoRegisters>NULL, s, first_review, stop_review)
        elif s.width == 3 * LANES and s.n_levels == USUAL_LEVELS:
            score = _sweep(<ThreeRegisters>NULL, s, first_review, stop_review)
        elif s.n_levels == USUAL_LEVELS:
            score = _sweep(<Wide>NULL, s, first_review, stop_review)
        else:
            score = _sweep(<General>NULL, s, first_review, stop_review)
    return score


cdef double _sweep(Shape shape, Sweep s, Py_ssize_t first, Py_ssize_t stop) noexcept nogil:
    cdef int32_t topics[MAX_CHUNK * BUNDLE]
    cdef float uniforms[BUNDLE * MAX_WIDTH]
    cdef Py_ssize_t member, block
    cdef uint64_t latent
    cdef Chunk chunk
    cdef double score = 0

    if Shape is Usual:
        s.width = LANES
    elif Shape is TwoRegisters:
        s.width = 2 * LANES
    elif Shape is ThreeRegisters:
        s.width = 3 * LANES
    if Shape is not General:
        s.n_levels = USUAL_LEVELS
    for member in range(MAX_CHUNK * BUNDLE):
        topics[member] = 0
    while first < stop:
        chunk = open_bundle(s.offsets, s.topics, first, stop, s.width, s.scratch)
        latent = _latent_blocks(&s, &chunk)
        if latent:
            _gather_evidence(shape, &s, &chunk, latent)
            _fill_uniforms(~s.key, <uint32_t>(first * s.width), BUNDLE * s.width, uniforms)
        for block in range(s.width // LANES):
            if (latent >> block) & 1:
                _draw_levels(shape, &s, &chunk, block * LANES, uniforms)
            else:
                for member in range(BUNDLE):
                    f8_store(&_counted(&s, member)[block * LANES], f8_splat(1))
        while next_chunk(&chunk, s.offsets, s.width):
            for member in range(chunk.size):
                _weigh_topics(shape, &s, &chunk, member)
                _leave_out(shape, &s, &chunk, member, topics)
            score += draw_topics(
                shape, &chunk, s.n_topics, s.width, s.alpha, s.key, s.scratch, topics
            )
            for member in range(chunk.size):
                _keep(&s, &chunk, member, topics)
        first += chunk.size
    return score


cdef inline float *_counted(const Sweep *s, Py_ssize_t member) noexcept nogil:
    """1 where a topic's phrases are in the counts at its level, and 0 if the level has changed."""
    return &s.scratch[(SHARED_ROWS * BUNDLE + member) * s.width]


cdef inline float *_evidence(const Sweep *s, Py_ssize_t member, Py_ssize_t topic) noexcept nogil:
    """A row of padded levels. The weights take its place later, which spares the first cache."""
    return &s.scratch[WEIGHTS * BUNDLE * s.width + (member * s.width + topic) * _level_width(s)]


cdef inline Py_ssize_t _packed_size(const Sweep *s) noexcept nogil:
    return (<size_t>s.width + LANES) // PAIR * s.n_levels * LANES


cdef inline Py_ssize_t _level_width(const Sweep *s) noexcept nogil:
    return LANES if s.n_levels <= LANES else 2 * LANES


cdef inline uint64_t _latent_blocks(const Sweep *s, const Chunk *chunk) noexcept nogil:
    """A bit for each register of topics: whether a rating is missing there in any review."""
    cdef uint64_t latent = 0, flags, found
    cdef Py_ssize_t block, review
    for block in range(s.width // LANES):
        found = 0
        for review in range(chunk.first, chunk.first + chunk.size):
            memcpy(&flags, &s.missing[review * s.width + block * LANES], LANES)
            found |= flags
        latent |= <uint64_t>(found != 0) << block
    return latent


cdef inline void _gather_evidence(
    Shape shape, const Sweep *s, const Chunk *chunk, uint64_t latent
) noexcept nogil:
    """The likelihood of the modifiers, at each level of each missing rating."""
    cdef Py_ssize_t member, block, position, n_pending = 0
    cdef const uint8_t *missing = &s.missing[chunk.first * s.width]
    cdef Py_ssize_t pending[PENDING]
    cdef float *evidence

    for block in range(s.width // LANES):
        for member in range(BUNDLE if (latent >> block) & 1 else 0):
            evidence = _evidence(s, member, block * LANES)
            for position in range(_level_width(s)):
                f8_store(&evidence[position * LANES], f8_splat(1))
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
    cdef Py_ssize_t n_blocks = _level_width(s) // LANES, index, block, lane
    cdef size_t member, phrase, topic
    cdef const uint16_t *modifier
    cdef const float *own
    cdef float *evidence
    cdef f8 products[2]
    cdef f8 others, most
    for index in range(n_pending):
        phrase, member = <size_t>pending[index] // BUNDLE, <size_t>pending[index] % BUNDLE
        topic = s.topics[phrase]
        evidence = _evidence(s, member, topic)
        modifier = <const uint16_t *>&s.packed[s.modifiers[phrase] * _packed_size(s)]
        modifier += s.places[topic]
        own = only_at(s.levels[(first + member) * s.width + topic])
        for block in range(n_blocks):
            lane = block * LANES
            others = f8_sub(
                f8_from_halves(&modifier[lane * PAIR], PAIR, s.n_levels - lane),
                f8_mul(f8_load(&own[lane]), f8_load(&s.own_shares[topic * _level_width(s) + lane])),
            )
            products[block] = f8_mul(others, f8_load(&evidence[lane]))
        # Dividing by the largest keeps a long product in range, and the floor keeps it normal.
        most = f8_splat_max(products[0] if n_blocks == 1 else f8_max(products[0], products[1]))
        for block in range(n_blocks):
            others = f8_add(f8_div(products[block], most), f8_splat(1e-20))
            f8_store(&evidence[block * LANES], others)


cdef inline void _fill_uniforms(
    uint64_t key, uint32_t first, Py_ssize_t count, float *uniforms
) noexcept nogil:
    cdef Py_ssize_t _
    cdef int index
    for _ in range(count // GROUP):
        for index in range(GROUP):
            uniforms[index] = uniform_at(key, first + index)
        first, uniforms = first + GROUP, uniforms + GROUP


cdef inline void _draw_levels(
    Shape shape, const Sweep *s, const Chunk *chunk, Py_ssize_t lane, const float *uniforms
) noexcept nogil:
    """One register's missing ratings in each review, by β times their evidence."""
    cdef Py_ssize_t step = _level_width(s), member, level, place
    cdef float cumulative[BUNDLE][MAX_LEVELS * LANES]
    cdef const float *prior
    cdef const float *rows
    cdef f8 evidence[2 * LANES]
    cdef f8 old, new, total, uniform

    # Two loops, as in one the processor would wait on a long chain.
    for member in range(chunk.size):
        prior = &s.level_priors[s.contexts[chunk.first + member] * s.n_levels * s.width + lane]
        rows, total = _evidence(s, member, lane), f8_zero()
        for level in range((s.n_levels + 3) // 4):
            f8_four_columns(&rows[4 * level], step, &evidence[4 * level])
        for level in range(s.n_levels):
            total = f8_fma(f8_load(&prior[level * s.width]), evidence[level], total)
            f8_store(&cumulative[member][level * LANES], total)
    for member in range(chunk.size):
        place = (chunk.first + member) * s.width + lane
        old, uniform = f8_from_bytes(&s.levels[place]), f8_load(&uniforms[member * s.width + lane])
        new = w8_to_f8(pick(cumulative[member], s.n_levels, LANES, uniform))
        new = f8_fma(f8_sub(new, old), f8_from_bytes(&s.missing[place]), old)
        f8_store_bytes(&s.levels[place], new)
        f8_store(&_counted(s, member)[lane], f8_where_equal(new, old, f8_splat(1)))


cdef inline void _weigh_topics(
    Shape shape, const Sweep *s, const Chunk *chunk, Py_ssize_t member
) noexcept nogil:
    """φ ψ for one review's phrases, a packed register at a time so that its masks are set once."""
    cdef Py_ssize_t width = s.width, start = chunk.start + member * chunk.length
    cdef Py_ssize_t position, phrase, pair, lane, level, cell, line, count = chunk.count
    cdef const uint8_t *levels = &s.levels[(chunk.first + member) * width]
    cdef const float *heads[MAX_CHUNK]
    cdef const float *next_heads[MAX_CHUNK]
    cdef const uint32_t *modifiers[MAX_CHUNK]
    cdef const uint32_t *next_modifiers[MAX_CHUNK]
    cdef float masks[MAX_LEVELS * LANES]
    cdef const float *head
    cdef float *weights
    cdef bint both
    cdef f8 halves

    for position in range(count):
        phrase = start + position
        heads[position] = &s.head_weights[s.heads[phrase] * width]
        modifiers[position] = &s.packed[s.modifiers[phrase] * _packed_size(s)]
        phrase += chunk.ahead
        next_heads[position] = &s.head_weights[s.heads[phrase] * width]
        next_modifiers[position] = &s.packed[s.modifiers[phrase] * _packed_size(s)]
    for pair in range((width + LANES) // PAIR):
        lane, cell = pair * PAIR, pair * s.n_levels * LANES
        both = lane + LANES < width
        for level in range(s.n_levels):
            halves = f8_halves_equal(&levels[lane], &levels[lane + both * LANES], level)
            f8_store(&masks[level * LANES], halves)
        weights = &s.scratch[(WEIGHTS * BUNDLE + member) * width + lane]
        for position in range(count):
            prefetch_far(&next_heads[position][lane])
            for line in range((s.n_levels + 1) // 2):
                prefetch_far(&next_modifiers[position][cell + line * LINE])
            halves = select_levels(&modifiers[position][cell], LANES, masks, s.n_levels)
            head = &heads[position][lane]
            f8_store(weights, f8_mul(f8_load(head), f8_high_halves(halves)))
            if both:
                f8_store(&weights[LANES], f8_mul(f8_load(&head[LANES]), f8_low_halves(halves)))
            weights += BUNDLE * width


cdef inline void _leave_out(
    Shape shape, const Sweep *s, const Chunk *chunk, Py_ssize_t member, int32_t *topics
) noexcept nogil:
    """Take each phrase out of its own topic's φ and ψ."""
    cdef Py_ssize_t width = s.width, start = chunk.start + member * chunk.length, position, topic
    cdef const uint8_t *levels = &s.levels[(chunk.first + member) * width]
    cdef const float *counted = _counted(s, member)
    cdef float *weights = &s.scratch[(WEIGHTS * BUNDLE + member) * width]
    cdef float head, own
    for position in range(chunk.count):
        topic = s.topics[start + position]
        topics[position * BUNDLE + member] = <int32_t>topic
        head = s.head_weights[s.heads[start + position] * width + topic]
        own = s.own_shares[topic * _level_width(s) + levels[topic]] * counted[topic]
        weights[topic] = (head - <float>1) * (weights[topic] / head - own)
        weights += BUNDLE * width


cdef inline void _keep(
    const Sweep *s, const Chunk *chunk, Py_ssize_t member, const int32_t *topics
) noexcept nogil:
    cdef uint16_t *kept = &s.topics[chunk.start + member * chunk.length]
    cdef Py_ssize_t position
    for position in range(chunk.count):
        kept[position] = <uint16_t>topics[position * BUNDLE + member]
