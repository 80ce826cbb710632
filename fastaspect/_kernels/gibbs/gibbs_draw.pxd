# What the sharded sweeps share. They read word counts that are frozen for the sweep, so documents
# are independent. Eight of one length form a bundle, and are drawn side by side, one a lane.
#
# A bundle is taken a chunk of positions at a time, in three short loops that each keep the
# processor busy: weigh every phrase's topics by its words, draw, and keep. The rows of rare
# words are out of cache, so the first loop also asks for those that will soon be needed.
from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memset

from fastaspect._kernels.common.simd cimport (
    LANES, f8, f8_add, f8_fma, f8_load, f8_log, f8_max, f8_mul, f8_splat, f8_store,
    f8_sub, f8_zero,
)

cdef enum:
    BUNDLE = 8
    LINE = 16  # floats in a cache line
    MIN_CHUNK = 8
    MAX_CHUNK = 32
    CHUNK_LANES = 768  # positions times width
    MAX_AHEAD = 512

# Scratch is rows of BUNDLE * width floats; the sweep's own rows follow these.
cdef enum:
    TOPIC_COUNTS = 0  # as int32
    CUMULATIVE = 1
    WEIGHTS = 2
    SHARED_ROWS = WEIGHTS + 2 * MAX_CHUNK


cdef extern from "gibbs_draw.h" nogil:
    ctypedef struct w8:  # eight whole numbers
        pass
    w8 w8_splat(int32_t value)
    w8 w8_load(const int32_t *source)
    void w8_store(int32_t *target, w8 a)
    f8 w8_to_f8(w8 a)
    w8 w8_up_if_equal(w8 count, w8 a, w8 b)
    w8 w8_down_if_equal(w8 count, w8 a, w8 b)
    w8 w8_up_if_less(w8 count, f8 a, f8 b)
    const float *only_at(Py_ssize_t index)  # MAX_WIDTH zeros, with a 1 at the index
    f8 f8_where_equal(f8 a, f8 b, f8 then)  # for whole numbers; 0 in the other lanes
    f8 f8_mantissa(f8 positive)  # from 1 to 2
    f8 f8_exponent_field(f8 positive)  # 127 more than the power of two
    f8 f8_from_bytes(const uint8_t *source)
    void f8_store_bytes(uint8_t *target, f8 whole)
    void f8_four_columns(const float *rows, Py_ssize_t step, f8 *columns)  # of eight rows
    float uniform_at(uint64_t key, uint32_t place)
    f8 f8_uniform(uint64_t key, uint32_t place, uint32_t step)

# Tags that have a function compiled for each shape, so that loops with constant bounds unroll:
# five levels and one, two, three or more registers of topics, and anything else.
ctypedef char *Usual
ctypedef float *TwoRegisters
ctypedef double *ThreeRegisters
ctypedef short *Wide
ctypedef long *General
ctypedef fused Shape:
    Usual
    TwoRegisters
    ThreeRegisters
    Wide
    General

# Part of a bundle: `count` phrases from `start` on in its first document, and the same positions
# in the others, each `length` further on. The phrases `ahead` of these are due next.
cdef struct Chunk:
    Py_ssize_t first, size, length, start, count, ahead

# A product that cannot underflow, so that a chunk needs one logarithm and not one a draw.
cdef struct Product:
    f8 mantissas, exponents


cdef inline Chunk open_bundle(
    const int64_t *offsets, const uint16_t *topics, Py_ssize_t first, Py_ssize_t stop,
    Py_ssize_t width, float *scratch,
) noexcept nogil:
    """Take the documents from `first` on that are as long as it, and count their topics."""
    cdef Py_ssize_t start = offsets[first], length = offsets[first + 1] - start
    cdef Py_ssize_t size = 1, phrase, member, ahead
    cdef int32_t *counts = <int32_t *>&scratch[TOPIC_COUNTS * BUNDLE * width]
    while size < min(<Py_ssize_t>BUNDLE, stop - first):
        if offsets[first + size + 1] - offsets[first + size] != length:
            break
        size += 1
    memset(counts, 0, BUNDLE * width * sizeof(int32_t))
    for phrase in range(start, start + length):
        # With a constant bound the loop unrolls.
        if size == BUNDLE:
            for member in range(BUNDLE):
                counts[<Py_ssize_t>topics[phrase + member * length] * BUNDLE + member] += 1
        else:
            for member in range(size):
                counts[<Py_ssize_t>topics[phrase + member * length] * BUNDLE + member] += 1
    ahead = min(size * length, offsets[stop] - offsets[first + size], <Py_ssize_t>MAX_AHEAD)
    return Chunk(first, size, length, start, 0, ahead)


cdef inline bint next_chunk(Chunk *chunk, const int64_t *offsets, Py_ssize_t width) noexcept nogil:
    """Move on to as many positions as keep their weights in the first-level cache."""
    cdef Py_ssize_t most = min(max(CHUNK_LANES // width, MIN_CHUNK), <Py_ssize_t>MAX_CHUNK)
    chunk.start += chunk.count
    chunk.count = min(most, offsets[chunk.first + 1] - chunk.start)
    return chunk.count > 0


cdef inline double draw_topics(
    Shape shape, const Chunk *chunk, Py_ssize_t n_topics, Py_ssize_t width, float alpha,
    uint64_t key, float *scratch, int32_t *topics,
) noexcept nogil:
    """Redraw `topics`, as (positions, members), by the weights and the documents' live counts.

    Returns the sum of the logs of the draws' total weights.
    """
    cdef float scores[BUNDLE]
    cdef double score = 0
    cdef f8 shares[MAX_CHUNK]
    cdef Py_ssize_t member, position
    # Each draw waits for the one before, and should not wait for its random number too.
    for position in range(chunk.count):
        shares[position] = uniforms(chunk, position, key)
    if Shape is Usual:
        f8_store(scores, _draw_among_few(chunk, alpha, shares, scratch, topics))
    else:
        f8_store(
            scores, _draw_among_many(shape, chunk, n_topics, width, alpha, shares, scratch, topics)
        )
    for member in range(chunk.size):
        score += scores[member]
    return score


cdef inline void _multiply(Product *product, f8 factor) noexcept nogil:
    factor = f8_max(factor, f8_splat(1e-37))
    product.mantissas = f8_mul(product.mantissas, f8_mantissa(factor))
    product.exponents = f8_add(product.exponents, f8_exponent_field(factor))


cdef inline f8 _log(const Product *product, Py_ssize_t n_factors) noexcept nogil:
    cdef f8 power = f8_sub(product.exponents, f8_splat(127 * n_factors))
    return f8_fma(power, f8_splat(0.693147181), f8_log(product.mantissas))


cdef inline f8 _draw_among_few(
    const Chunk *chunk, float alpha, const f8 *shares, float *scratch, int32_t *topics
) noexcept nogil:
    """One register of topics, whose counts are kept up by comparing. Padding has no weight."""
    cdef int32_t *counts = <int32_t *>&scratch[TOPIC_COUNTS * BUNDLE * LANES]
    cdef const float *weights = &scratch[WEIGHTS * BUNDLE * LANES]
    cdef float cumulative[LANES * BUNDLE]
    cdef Py_ssize_t position, topic
    cdef f8 columns[LANES]
    cdef w8 live[LANES]
    cdef w8 drawn
    cdef f8 total
    cdef Product totals

    totals.mantissas, totals.exponents = f8_splat(1), f8_zero()
    for topic in range(LANES):
        live[topic] = w8_load(&counts[topic * BUNDLE])
    for position in range(chunk.count):
        f8_four_columns(&weights[position * BUNDLE * LANES], LANES, columns)
        f8_four_columns(&weights[position * BUNDLE * LANES + 4], LANES, &columns[4])
        drawn, total = w8_load(&topics[position * BUNDLE]), f8_zero()
        for topic in range(LANES):
            live[topic] = w8_down_if_equal(live[topic], drawn, w8_splat(topic))
            total = f8_fma(f8_add(w8_to_f8(live[topic]), f8_splat(alpha)), columns[topic], total)
            f8_store(&cumulative[topic * BUNDLE], total)
        _multiply(&totals, total)
        drawn = pick(cumulative, LANES, BUNDLE, shares[position])
        w8_store(&topics[position * BUNDLE], drawn)
        for topic in range(LANES):
            live[topic] = w8_up_if_equal(live[topic], drawn, w8_splat(topic))
    for topic in range(LANES):
        w8_store(&counts[topic * BUNDLE], live[topic])
    return _log(&totals, chunk.count)


cdef inline f8 _draw_among_many(
    Shape shape, const Chunk *chunk, Py_ssize_t n_topics, Py_ssize_t width, float alpha,
    const f8 *shares, float *scratch, int32_t *topics,
) noexcept nogil:
    """Any number of topics, in groups of four.

    The two counts that change are found by comparing if there are few topics, and else by index.
    """
    cdef bint compare = Shape is TwoRegisters or Shape is ThreeRegisters
    cdef int32_t *counts = <int32_t *>&scratch[TOPIC_COUNTS * BUNDLE * width]
    cdef float *cumulative = &scratch[CUMULATIVE * BUNDLE * width]
    cdef const float *weights = &scratch[WEIGHTS * BUNDLE * width]
    cdef Py_ssize_t n_groups = (n_topics + 3) // 4, position, group, index, cell
    cdef int32_t *now
    cdef f8 columns[4]
    cdef f8 total, part, target, count
    cdef w8 drawn = w8_splat(-1), old, topic, live
    cdef Product totals

    totals.mantissas, totals.exponents = f8_splat(1), f8_zero()
    for position in range(chunk.count):
        now, total = &topics[position * BUNDLE], f8_zero()
        old, topic = w8_load(now), w8_splat(0)
        if not compare:
            _add_to_counts(counts, now, chunk.size, -1)
        for group in range(n_groups):
            f8_four_columns(&weights[position * BUNDLE * width + 4 * group], width, columns)
            # Summing within the group first keeps the chain of additions short.
            part = f8_zero()
            for index in range(4):
                cell = (4 * group + index) * BUNDLE
                live = w8_load(&counts[cell])
                if compare:
                    live = w8_up_if_equal(w8_down_if_equal(live, old, topic), drawn, topic)
                    w8_store(&counts[cell], live)
                    topic = w8_up_if_equal(topic, topic, topic)
                count = f8_add(w8_to_f8(live), f8_splat(alpha))
                part = f8_fma(count, columns[index], part)
                f8_store(&cumulative[cell], f8_add(total, part))
            total = f8_add(total, part)
        _multiply(&totals, total)
        target, drawn = f8_mul(total, shares[position]), w8_splat(0)
        for group in range(n_groups):
            for index in range(4):
                cell = (4 * group + index) * BUNDLE
                drawn = w8_up_if_less(drawn, f8_load(&cumulative[cell]), target)
        w8_store(now, drawn)
        if not compare or position + 1 == chunk.count:
            _add_to_counts(counts, now, chunk.size, 1)
    return _log(&totals, chunk.count)


cdef inline void _add_to_counts(
    int32_t *counts, const int32_t *topics, Py_ssize_t size, int32_t change
) noexcept nogil:
    cdef Py_ssize_t member
    # With a constant bound the loop unrolls.
    for member in range(BUNDLE):
        if member < size:
            counts[<Py_ssize_t>topics[member] * BUNDLE + member] += change


cdef inline f8 uniforms(const Chunk *chunk, Py_ssize_t position, uint64_t key) noexcept nogil:
    """A phrase's number follows from its place alone, however the documents are bundled."""
    return f8_uniform(key, <uint32_t>(chunk.start + position), <uint32_t>chunk.length)


cdef inline w8 pick(
    const float *cumulative, Py_ssize_t n_states, Py_ssize_t step, f8 uniform
) noexcept nogil:
    """In each lane, the first state whose running sum reaches this share of the total."""
    cdef f8 target = f8_mul(uniform, f8_load(&cumulative[(n_states - 1) * step]))
    cdef w8 drawn = w8_splat(0)
    cdef Py_ssize_t state
    for state in range(n_states - 1):
        drawn = w8_up_if_less(drawn, f8_load(&cumulative[state * step]), target)
    return drawn
