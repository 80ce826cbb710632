# What the sharded sweeps share. They read word counts that are frozen for the sweep, so documents
# are independent. Eight of one length form a bundle, and are drawn side by side, one a lane.
#
# A bundle is taken a chunk of positions at a time, in three short loops that each keep the
# processor full: weigh every phrase's topics by its words, draw, and count.
from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t

from fastaspect._kernels.simd cimport (
    LANES, f8, f8_add, f8_fma, f8_from_ints, f8_load, f8_mul, f8_splat, f8_store, f8_sub,
    f8_where_less, f8_zero,
)

cdef enum:
    BUNDLE = 8
    MAX_WIDTH = 512
    USUAL_LEVELS = 5
    MAX_LEVELS = 11
    MAX_CHUNK = 32

# Scratch is rows of BUNDLE * width floats; the sweep's own rows follow these.
cdef enum:
    TOPIC_COUNTS = 0
    CUMULATIVE = 1
    WEIGHTS = 2
    SHARED_ROWS = WEIGHTS + 2 * MAX_CHUNK


cdef extern from "gibbs_draw.h" nogil:
    const float *only_at(Py_ssize_t index)  # MAX_WIDTH zeros, with a 1 at the index
    f8 f8_where_equal(f8 a, f8 b, f8 then)  # for whole numbers; 0 in the other lanes
    f8 f8_from_bytes(const uint8_t *source)
    void f8_store_ints(int32_t *target, f8 whole)
    void f8_four_columns(const float *rows, Py_ssize_t step, f8 *columns)  # of eight rows
    f8 f8_uniform(uint64_t key, uint32_t place, uint32_t step)

# Tags that have a function compiled for each shape, so that loops with constant bounds unroll:
# five levels and one register of topics, five levels and more topics, and anything else.
ctypedef char *Usual
ctypedef short *Wide
ctypedef long *General
ctypedef fused Shape:
    Usual
    Wide
    General

# Part of a bundle: `count` phrases from `start` on in its first document, and the same positions
# in the others, each `length` further on.
cdef struct Chunk:
    Py_ssize_t first, size, length, start, count


cdef inline Chunk open_bundle(
    const int64_t *offsets, const uint16_t *topics, Py_ssize_t first, Py_ssize_t stop,
    Py_ssize_t width, float *scratch,
) noexcept nogil:
    """Take the documents from `first` on that are as long as it, and count their topics."""
    cdef Py_ssize_t start = offsets[first], length = offsets[first + 1] - start
    cdef Py_ssize_t size = 1, topic, phrase, member
    cdef float *counts = &scratch[TOPIC_COUNTS * BUNDLE * width]
    while size < min(<Py_ssize_t>BUNDLE, stop - first):
        if offsets[first + size + 1] - offsets[first + size] != length:
            break
        size += 1
    for topic in range(width):
        f8_store(&counts[topic * BUNDLE], f8_zero())
    for phrase in range(start, start + length):
        for member in range(size):
            counts[topics[phrase + member * length] * BUNDLE + member] += 1
    return Chunk(first, size, length, start, 0)


cdef inline bint next_chunk(Chunk *chunk, const int64_t *offsets, Py_ssize_t width) noexcept nogil:
    """Move on to as many positions as keep their weights in the first-level cache."""
    cdef Py_ssize_t most = MAX_CHUNK if width == LANES else MAX_CHUNK // 4
    chunk.start += chunk.count
    chunk.count = min(most, offsets[chunk.first + 1] - chunk.start)
    return chunk.count > 0


cdef inline void draw_topics(
    Shape shape, const Chunk *chunk, Py_ssize_t n_topics, Py_ssize_t width, float alpha,
    uint64_t key, float *scratch, int32_t *topics,
) noexcept nogil:
    """Redraw `topics`, as (positions, members), by the weights and the documents' live counts."""
    cdef Py_ssize_t position, group, index, topic
    cdef f8 columns[4]
    cdef f8 old, drawn, count, total, number, one = f8_splat(1)
    if Shape is Usual:
        width = LANES
    cdef float *counts = &scratch[TOPIC_COUNTS * BUNDLE * width]
    cdef float *cumulative = &scratch[CUMULATIVE * BUNDLE * width]
    cdef const float *weights = &scratch[WEIGHTS * BUNDLE * width]

    # The last draw is added to the counts in the same pass that takes the next phrase out.
    drawn = f8_splat(-1)
    for position in range(chunk.count):
        old, total, number = f8_from_ints(&topics[position * BUNDLE]), f8_zero(), f8_zero()
        for group in range((n_topics + 3) // 4):
            f8_four_columns(&weights[position * BUNDLE * width + 4 * group], width, columns)
            for index in range(4):
                topic = 4 * group + index
                if topic == n_topics:
                    break
                count = f8_sub(f8_load(&counts[topic * BUNDLE]), f8_where_equal(old, number, one))
                count = f8_add(count, f8_where_equal(drawn, number, one))
                f8_store(&counts[topic * BUNDLE], count)
                total = f8_fma(f8_add(count, f8_splat(alpha)), columns[index], total)
                f8_store(&cumulative[topic * BUNDLE], total)
                number = f8_add(number, one)
        drawn = pick(cumulative, n_topics, BUNDLE, uniforms(chunk, position, key))
        f8_store_ints(&topics[position * BUNDLE], drawn)
    for topic in range(n_topics):
        count = f8_where_equal(drawn, f8_splat(topic), one)
        f8_store(&counts[topic * BUNDLE], f8_add(f8_load(&counts[topic * BUNDLE]), count))


cdef inline f8 uniforms(const Chunk *chunk, Py_ssize_t position, uint64_t key) noexcept nogil:
    """A phrase's number follows from its place alone, however the documents are bundled."""
    return f8_uniform(key, <uint32_t>(chunk.start + position), <uint32_t>chunk.length)


cdef inline f8 pick(
    const float *cumulative, Py_ssize_t n_states, Py_ssize_t step, f8 uniform
) noexcept nogil:
    """In each lane, the first state whose running sum reaches this share of the total."""
    cdef f8 target = f8_mul(uniform, f8_load(&cumulative[(n_states - 1) * step]))
    cdef f8 drawn = f8_zero()
    cdef Py_ssize_t state
    for state in range(n_states - 1):
        drawn = f8_add(
            drawn, f8_where_less(f8_load(&cumulative[state * step]), target, f8_splat(1))
        )
    return drawn
