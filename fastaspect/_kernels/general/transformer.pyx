"""A BERT encoder with 8-bit products, over passages that lie end to end with no padding.

A row is one word piece. Each row is rounded to bytes on a scale of its own, and nothing but
attention within a passage joins rows, so a passage gives the same result in any batch.
"""

from libc.math cimport lrintf, sqrtf
from libc.stdint cimport int8_t, int32_t, int64_t, uint8_t
from libc.string cimport memcpy

from fastaspect._kernels.common.simd cimport LANES, prefetch_far
from fastaspect._kernels.common.wide cimport (
    WIDTH, fw, fw_add, fw_div, fw_fma, fw_load, fw_max, fw_min, fw_mul, fw_splat, fw_store, iw,
    iw_to_floats, iw_zero,
)
from fastaspect._kernels.general.byte_products cimport (
    BYTE_ZERO, TILE_ROWS, TILE_VECTORS, fw_least, fw_most, fw_store_bytes, iw_add_byte_products,
)

cpdef enum Size:
    # A matrix lies as (outputs / PANEL, inputs / 4, PANEL, 4).
    PANEL = 16
    LARGEST_WEIGHT = 63
    # Every width of a layer is a multiple of this, and a head's of the next.
    COLUMNS = 64
    HEAD_COLUMNS = 32
    # The rows past the last that the scratch arrays need, which tiles read and write unused.
    SPARE_ROWS = 16

cdef enum:
    KEYS = 8     # scored at once
    QUERIES = 4  # mixed at once


cdef struct Shape:
    int width       # of a state
    int attention   # of all heads together
    int head        # of one head
    int inner       # of the feed-forward layer


cdef struct Cursor:
    # The weights that are yet to be used. They lie in the order of their use.
    const int8_t *matrices
    const float *vectors


cdef struct Rows:
    int count
    float *states   # (rows, width)
    float *wide     # (rows, the widest output): what a product gives
    uint8_t *bytes  # (rows, the widest input): what a product takes
    float *ranges   # (rows, 2): the worth of a byte's step, and of a stored 0


cdef inline float summed(const fw *parts) noexcept nogil:
    """Of PANEL lanes, in the same order in every build."""
    cdef float lanes[PANEL]
    cdef int at
    for at in range(PANEL // WIDTH):
        fw_store(lanes + at * WIDTH, parts[at])
    for at in range(8):
        lanes[at] += lanes[at + 8]
    for at in range(4):
        lanes[at] += lanes[at + 4]
    return (lanes[0] + lanes[2]) + (lanes[1] + lanes[3])


cdef inline void round_row(const float *row, int size, Rows *rows, int number) noexcept nogil:
    """Spread the row's range over 0 to 255, as the input of the next product."""
    cdef fw least = fw_load(row), most = least, scale, shift
    cdef float low, step
    cdef Py_ssize_t at
    cdef uint8_t *target = rows.bytes + <size_t>number * size
    for at in range(size // (2 * WIDTH)):
        scale, shift = fw_load(row + 2 * at * WIDTH), fw_load(row + (2 * at + 1) * WIDTH)
        least, most = fw_min(least, fw_min(scale, shift)), fw_max(most, fw_max(scale, shift))
    low = fw_least(least)
    step = max(fw_most(most) - low, <float>1e-6) / 255
    rows.ranges[2 * number], rows.ranges[2 * number + 1] = step, low + BYTE_ZERO * step
    scale, shift = fw_splat(1 / step), fw_splat(-low)
    for at in range(size // WIDTH):
        fw_store_bytes(target + at * WIDTH, fw_mul(fw_add(fw_load(row + at * WIDTH), shift), scale))


cdef inline fw gelu(fw x) noexcept nogil:
    """With a polynomial for the normal distribution, which puts it within 0.0006."""
    cdef fw near = fw_min(fw_max(x, fw_splat(-3.75)), fw_splat(3.75)), square = fw_mul(near, near)
    cdef fw sums = fw_fma(square, fw_splat(-4.6689501e-07), fw_splat(2.6011843e-05))
    sums = fw_fma(fw_fma(sums, square, fw_splat(-6.0526026e-04)), square, fw_splat(7.7723421e-03))
    sums = fw_fma(fw_fma(sums, square, fw_splat(-6.2384119e-02)), square, fw_splat(0.39630366))
    return fw_mul(x, fw_fma(sums, near, fw_splat(0.5)))


cdef inline fw exp_of_negative(fw x) noexcept nogil:
    """The 64th power of the series of exp(x / 64), which needs no integer arithmetic."""
    x = fw_mul(fw_max(x, fw_splat(-30)), fw_splat(1.0 / 64))
    cdef fw power = fw_fma(fw_fma(x, fw_splat(1.0 / 6), fw_splat(0.5)), x, fw_splat(1))
    cdef int _
    power = fw_fma(power, x, fw_splat(1))
    for _ in range(6):
        power = fw_mul(power, power)
    return power


cdef inline void multiply_tile(
    const uint8_t *inputs, const float *ranges, Py_ssize_t n_inputs, const int8_t *panels,
    const int8_t *later, const float *vectors, Py_ssize_t n_outputs, float *outputs, bint activate,
) noexcept nogil:
    """`later` are weights to fetch meanwhile, as a layer's do not fit in the nearer caches."""
    cdef iw sums[TILE_ROWS * TILE_VECTORS]
    cdef fw value, steps, totals, biases
    cdef int row, vector
    cdef Py_ssize_t four
    for row in range(TILE_ROWS * TILE_VECTORS):
        sums[row] = iw_zero()
    for four in range(n_inputs // 4):
        prefetch_far(later + four * PANEL)
        for row in range(TILE_ROWS):
            for vector in range(TILE_VECTORS):
                sums[row * TILE_VECTORS + vector] = iw_add_byte_products(
                    sums[row * TILE_VECTORS + vector],
                    inputs + row * n_inputs + 4 * four,
                    panels + vector * WIDTH // PANEL * PANEL * n_inputs
                    + 4 * (four * PANEL + vector * WIDTH % PANEL),
                )
    for vector in range(TILE_VECTORS):
        steps = fw_load(vectors + vector * WIDTH)
        totals = fw_load(vectors + n_outputs + vector * WIDTH)
        biases = fw_load(vectors + 2 * n_outputs + vector * WIDTH)
        for row in range(TILE_ROWS):
            value = iw_to_floats(sums[row * TILE_VECTORS + vector])
            value = fw_fma(
                fw_mul(value, fw_splat(ranges[2 * row])), steps,
                fw_fma(fw_splat(ranges[2 * row + 1]), totals, biases),
            )
            fw_store(outputs + row * n_outputs + vector * WIDTH, gelu(value) if activate else value)


cdef void multiply(
    Cursor *weights, Rows *rows, int n_inputs, int n_outputs, bint activate
) noexcept nogil:
    """From `rows.bytes` to `rows.wide`. The vectors are the outputs' steps, sums and biases."""
    cdef const int8_t *panels
    cdef int block, group
    cdef Py_ssize_t column, first, size = TILE_VECTORS * WIDTH * <Py_ssize_t>n_inputs
    for block in range(n_outputs // (TILE_VECTORS * WIDTH)):
        column = block * TILE_VECTORS * WIDTH
        panels = weights.matrices + column // PANEL * PANEL * n_inputs + 4 * (column % PANEL)
        for group in range((rows.count + TILE_ROWS - 1) // TILE_ROWS):
            first = group * TILE_ROWS
            multiply_tile(
                rows.bytes + first * n_inputs, rows.ranges + 2 * first, n_inputs, panels,
                panels + size + min(4 * group * <Py_ssize_t>n_inputs, size),
                weights.vectors + column, n_outputs, rows.wide + first * n_outputs + column,
                activate,
            )
    weights.matrices += <size_t>n_inputs * n_outputs
    weights.vectors += 3 * n_outputs


cdef void add_and_normalise(Cursor *weights, Rows *rows, int width) noexcept nogil:
    """Add `rows.wide` to the states, take the layer norm, and round the result."""
    cdef fw sums[PANEL]
    cdef fw squares[PANEL]
    cdef fw value, scale, shift
    cdef float mean
    cdef float *state
    cdef Py_ssize_t row, panel, part, at
    for row in range(rows.count):
        state = rows.states + <size_t>row * width
        for part in range(PANEL // WIDTH):
            sums[part] = squares[part] = fw_splat(0)
        for panel in range(width // PANEL):
            for part in range(PANEL // WIDTH):
                at = panel * PANEL + part * WIDTH
                value = fw_add(fw_load(state + at), fw_load(rows.wide + <size_t>row * width + at))
                fw_store(state + at, value)
                sums[part] = fw_add(sums[part], value)
                squares[part] = fw_fma(value, value, squares[part])
        mean = summed(sums) / width
        scale = fw_splat(1 / sqrtf(max(summed(squares) / width - mean * mean, <float>1e-12)))
        shift = fw_splat(-mean)
        for panel in range(width // WIDTH):
            at = panel * WIDTH
            value = fw_mul(fw_add(fw_load(state + at), shift), scale)
            value = fw_fma(
                value, fw_load(weights.vectors + at), fw_load(weights.vectors + width + at)
            )
            fw_store(state + at, value)
        round_row(state, width, rows, row)
    weights.vectors += 2 * width


cdef inline void weigh_keys(
    const float *queries, const float *keys, int n_keys, Py_ssize_t stride, int head, float *weights
) noexcept nogil:
    """The softmax for WIDTH queries, which lie along the lanes: `weights` is (keys, WIDTH)."""
    cdef fw sums[KEYS]
    cdef fw query, most, total = fw_splat(0)
    cdef Py_ssize_t group, key, at
    for group in range((n_keys + KEYS - 1) // KEYS):
        for key in range(<int>KEYS):
            sums[key] = fw_splat(0)
        for at in range(head):
            query = fw_load(queries + at * WIDTH)
            for key in range(<int>KEYS):
                sums[key] = fw_fma(
                    fw_splat(keys[(group * KEYS + key) * stride + at]), query, sums[key]
                )
        for key in range(<int>KEYS):
            fw_store(weights + (group * KEYS + key) * WIDTH, sums[key])
    most = fw_load(weights)
    for key in range(n_keys):
        most = fw_max(most, fw_load(weights + key * WIDTH))
    most = fw_mul(most, fw_splat(-1))
    for key in range(n_keys):
        query = exp_of_negative(fw_add(fw_load(weights + key * WIDTH), most))
        fw_store(weights + key * WIDTH, query)
        total = fw_add(total, query)
    total = fw_div(fw_splat(1), total)
    for key in range(n_keys):
        fw_store(weights + key * WIDTH, fw_mul(fw_load(weights + key * WIDTH), total))


cdef inline void mix_values(
    const float *weights, const float *values, int n_keys, Py_ssize_t stride, float *mixed,
    int count,
) noexcept nogil:
    """Two registers of the first `count` of QUERIES rows."""
    cdef fw sums[2 * QUERIES]
    cdef Py_ssize_t key, part
    for part in range(2 * QUERIES):
        sums[part] = fw_splat(0)
    for key in range(n_keys):
        for part in range(2 * QUERIES):
            sums[part] = fw_fma(
                fw_splat(weights[key * WIDTH + part // 2]),
                fw_load(values + key * stride + part % 2 * WIDTH),
                sums[part],
            )
    for part in range(2 * QUERIES):
        if part // 2 < count:
            fw_store(mixed + part // 2 * stride + part % 2 * WIDTH, sums[part])


cdef void attend(const Shape *shape, float *rows, int size, float *scratch) noexcept nogil:
    """A passage's rows hold queries, keys and values. What a head finds replaces its query."""
    cdef Py_ssize_t stride = 3 * shape.attention
    cdef float *weights = scratch + shape.head * WIDTH
    cdef float *own
    cdef Py_ssize_t head, block, count, query, at
    for head in range(shape.attention // shape.head):
        own = rows + head * shape.head
        for block in range((size + WIDTH - 1) // WIDTH):
            count = min(<int>WIDTH, size - block * WIDTH)
            for at in range(shape.head):
                for query in range(count):
                    scratch[at * WIDTH + query] = own[(block * WIDTH + query) * stride + at]
            weigh_keys(scratch, own + shape.attention, size, stride, shape.head, weights)
            for query in range((count + QUERIES - 1) // QUERIES):
                for at in range(shape.head // (2 * WIDTH)):
                    mix_values(
                        weights + query * QUERIES, own + 2 * (shape.attention + at * WIDTH), size,
                        stride, own + (block * WIDTH + query * QUERIES) * stride + 2 * at * WIDTH,
                        count - query * QUERIES,
                    )


cdef void run_layer(
    const Shape *shape, Cursor *weights, Rows *rows, const int64_t *offsets, int n_passages,
    float *scratch,
) noexcept nogil:
    cdef int passage, row
    cdef Py_ssize_t stride = 3 * shape.attention
    multiply(weights, rows, shape.width, 3 * shape.attention, False)
    for passage in range(n_passages):
        attend(
            shape, rows.wide + (offsets[passage] - offsets[0]) * stride,
            offsets[passage + 1] - offsets[passage], scratch,
        )
    for row in range(rows.count):
        round_row(rows.wide + row * stride, shape.attention, rows, row)
    multiply(weights, rows, shape.attention, shape.width, False)
    add_and_normalise(weights, rows, shape.width)
    multiply(weights, rows, shape.width, shape.inner, True)
    for row in range(rows.count):
        round_row(rows.wide + <size_t>row * shape.inner, shape.inner, rows, row)
    multiply(weights, rows, shape.inner, shape.width, False)
    add_and_normalise(weights, rows, shape.width)


cdef inline void store_direction(const float *vector, int size, int8_t *direction) noexcept nogil:
    """Only its direction counts, so its largest number becomes 127."""
    cdef float largest = 1e-9
    cdef int at
    for at in range(size):
        largest = max(largest, max(vector[at], -vector[at]))
    for at in range(size):
        direction[at] = <int8_t>lrintf(vector[at] * (127 / largest))


def read_passages(
    const int32_t[::1] pieces,          # (all pieces): rows of `embeddings`
    const int32_t[::1] sections,        # (all pieces): rows of `of_sections`
    const int64_t[::1] offsets,         # (passages + 1): the first piece of each passage to read
    const int64_t[:, ::1] bounds,       # (tokens, 2): the pieces of each token of those passages
    const int8_t[:, ::1] embeddings,    # (vocabulary, width)
    const float[::1] steps,             # (vocabulary): the worth of 1 in an embedding
    const float[:, ::1] of_positions,   # (positions, width): later pieces share the last
    const float[:, ::1] of_sections,    # (sections, width): added after the first norm
    const int32_t[:, ::1] layers,       # (layers, 3): the widths of attention, a head and inner
    const int8_t[::1] matrices,         # in the order of use
    const float[::1] vectors,           # in the order of use
    float[:, ::1] states,               # scratch (pieces + SPARE_ROWS, width)
    float[:, ::1] wide,                 # scratch (pieces + SPARE_ROWS, the widest layer)
    uint8_t[:, ::1] rounded,            # scratch, of the same shape
    float[:, ::1] ranges,               # scratch (pieces + SPARE_ROWS, 2)
    float[:, ::1] scratch,              # scratch (the widest head + pieces + SPARE_ROWS, PANEL)
    int8_t[:, ::1] topics,              # OUT (tokens, dimensions)
    float[:, ::1] outputs,              # OUT (tokens, LANES)
    int8_t[:, ::1] claims,              # OUT (tokens, dimensions)
):
    cdef int n_passages = offsets.shape[0] - 1, width = states.shape[1]
    cdef int dimensions = topics.shape[1], row, at, layer, passage, token
    cdef int n_outputs = (2 * dimensions + LANES + COLUMNS - 1) // COLUMNS * COLUMNS
    cdef int64_t piece, first = offsets[0]
    cdef Cursor weights = Cursor(&matrices[0], &vectors[0])
    cdef Rows rows = Rows(
        offsets[n_passages] - first, &states[0, 0], &wide[0, 0], &rounded[0, 0], &ranges[0, 0]
    )
    cdef Shape shape
    cdef float step
    cdef float *own
    cdef const int8_t *embedding
    with nogil:
        for passage in range(n_passages):
            for piece in range(offsets[passage], offsets[passage + 1]):
                at = min(piece - offsets[passage], of_positions.shape[0] - 1)
                memcpy(&states[piece - first, 0], &of_positions[at, 0], width * sizeof(float))
                own, step = rows.wide + (piece - first) * width, steps[pieces[piece]]
                embedding = &embeddings[pieces[piece], 0]
                for at in range(width):
                    own[at] = embedding[at] * step
        add_and_normalise(&weights, &rows, width)
        for row in range(rows.count):
            for at in range(width):
                states[row, at] += of_sections[sections[first + row], at]
            round_row(&states[row, 0], width, &rows, row)

        for layer in range(layers.shape[0]):
            shape = Shape(width, layers[layer, 0], layers[layer, 1], layers[layer, 2])
            run_layer(&shape, &weights, &rows, &offsets[0], n_passages, &scratch[0, 0])

        # A token's state is the mean of its pieces'.
        rows.count, own = bounds.shape[0], rows.wide
        for token in range(rows.count):
            step = <float>1 / (bounds[token, 1] - bounds[token, 0])
            for at in range(width):
                own[at] = 0
            for row in range(bounds[token, 0] - first, bounds[token, 1] - first):
                for at in range(width):
                    own[at] += states[row, at] * step
            round_row(own, width, &rows, token)
        multiply(&weights, &rows, width, n_outputs, False)
        for token in range(rows.count):
            own = rows.wide + <size_t>token * n_outputs
            store_direction(own, dimensions, &topics[token, 0])
            memcpy(&outputs[token, 0], own + dimensions, LANES * sizeof(float))
            store_direction(own + dimensions + LANES, dimensions, &claims[token, 0])
