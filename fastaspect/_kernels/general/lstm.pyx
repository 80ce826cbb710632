"""A bidirectional LSTM over each sentence, and the two layers that give each token's outputs."""

from libc.stdint cimport int8_t, int32_t, int64_t

from fastaspect._kernels.common.simd cimport (
    LANES, f8, f8_add, f8_div, f8_fma, f8_load, f8_max, f8_min, f8_mul, f8_splat, f8_store, f8_zero,
    prefetch,
)

cpdef enum Size:
    STATE = 32
    HIDDEN = 32
    GATES = 4 * STATE
    # The gates of this many units fill eight registers: input, forget, candidate, output.
    BLOCK = 16


cdef struct Lstm:
    const float *inputs     # (words, 2, GATES): what a word adds to each direction's gates
    const float *sections   # (3, 2, GATES): the same for a section, with the biases
    const float *recurrent  # (2, STATE / BLOCK, STATE, 4 * BLOCK)
    const float *hidden     # (2 * STATE + 1, HIDDEN): the last row is the bias
    const float *output     # (HIDDEN + 1, LANES)


cdef inline f8 squash(f8 x) noexcept nogil:
    """tanh by its Padé approximant, which is within 0.0014 of it and a third of the work."""
    x = f8_min(f8_max(x, f8_splat(-3.646)), f8_splat(3.646))
    cdef f8 square = f8_mul(x, x)
    cdef f8 above = f8_fma(f8_add(square, f8_splat(105)), square, f8_splat(945))
    cdef f8 below = f8_fma(f8_fma(square, f8_splat(15), f8_splat(420)), square, f8_splat(945))
    return f8_div(f8_mul(x, above), below)


cdef inline f8 gate(f8 half) noexcept nogil:
    """The logistic function of twice the argument. The gates' weights come halved."""
    return f8_fma(squash(half), f8_splat(0.5), f8_splat(0.5))


cdef inline void step(
    const float *word, const float *section, const float *recurrent, const float *before,
    float *cells, float *after,
) noexcept nogil:
    cdef f8 sums[8]
    cdef f8 value
    cdef int block, unit, part, at
    for block in range(STATE // BLOCK):
        for part in range(8):
            at = (8 * block + part) * LANES
            sums[part] = f8_add(f8_load(word + at), f8_load(section + at))
        for unit in range(<int>STATE):
            value = f8_splat(before[unit])
            for part in range(8):
                sums[part] = f8_fma(value, f8_load(recurrent + part * LANES), sums[part])
            recurrent += 4 * BLOCK
        for part in range(2):
            at = block * BLOCK + part * LANES
            value = f8_mul(gate(sums[part]), squash(sums[4 + part]))
            value = f8_fma(gate(sums[2 + part]), f8_load(cells + at), value)
            f8_store(cells + at, value)
            f8_store(after + at, f8_mul(gate(sums[6 + part]), squash(value)))


cdef inline void read_sentence(
    const Lstm *lstm, const int32_t *words, int size, int section, float *states, float *outputs
) noexcept nogil:
    """`states` is scratch for (size + 2, 2, STATE), and `outputs` gets (size + 1, LANES)."""
    cdef float cells[STATE]
    cdef int direction, index, token, at
    cdef const float *ahead
    states += 2 * STATE
    for direction in range(2):
        for at in range(<int>STATE):
            cells[at] = states[(2 * size + 1 if direction else -2) * STATE + at] = 0
        for index in range(size):
            token = size - 1 - index if direction else index
            if not direction:
                ahead = lstm.inputs + <size_t>words[min(token + 1, size - 1)] * 2 * GATES
                for at in range(0, 2 * GATES, 16):
                    prefetch(ahead + at)
            step(
                lstm.inputs + (2 * <size_t>words[token] + direction) * GATES,
                lstm.sections + (2 * section + direction) * GATES,
                lstm.recurrent + direction * STATE * GATES,
                states + (2 * token + (3 if direction else -2)) * STATE,
                cells,
                states + (2 * token + direction) * STATE,
            )
    for token in range(0, size, 2):
        two_outputs(lstm, states + 2 * token * STATE, outputs + token * LANES)


cdef inline void two_outputs(const Lstm *lstm, const float *states, float *outputs) noexcept nogil:
    """Two tokens at once keep enough sums in flight. The second may lie past the sentence."""
    cdef f8 sums[8]
    cdef f8 first, second, weights
    cdef float units[2 * HIDDEN]
    cdef int unit, part
    for part in range(4):
        sums[part] = sums[4 + part] = f8_load(lstm.hidden + 2 * STATE * HIDDEN + part * LANES)
    for unit in range(2 * STATE):
        first, second = f8_splat(states[unit]), f8_splat(states[2 * STATE + unit])
        for part in range(4):
            weights = f8_load(lstm.hidden + unit * HIDDEN + part * LANES)
            sums[part] = f8_fma(first, weights, sums[part])
            sums[4 + part] = f8_fma(second, weights, sums[4 + part])
    for part in range(8):
        f8_store(units + part * LANES, f8_max(sums[part], f8_zero()))
        sums[part] = f8_zero()
    for unit in range(0, <int>HIDDEN, 4):
        for part in range(4):
            weights = f8_load(lstm.output + (unit + part) * LANES)
            sums[part] = f8_fma(f8_splat(units[unit + part]), weights, sums[part])
            sums[4 + part] = f8_fma(f8_splat(units[HIDDEN + unit + part]), weights, sums[4 + part])
    weights = f8_load(lstm.output + HIDDEN * LANES)
    for part in range(0, 8, 4):
        first = f8_add(f8_add(sums[part], sums[part + 1]), f8_add(sums[part + 2], sums[part + 3]))
        f8_store(outputs + part // 4 * LANES, f8_add(first, weights))


def input_gates(
    const int8_t[:, ::1] embeddings,
    const int32_t[:, ::1] rows,         # two for each word
    const float[:, ::1] weights,        # (embedding, 2 * GATES)
    float[:, ::1] gates,                # OUT (words, 2 * GATES)
):
    """What each word adds to the gates. It depends on the word alone, so it is computed once."""
    cdef f8 sums[8]
    cdef f8 value
    cdef int64_t word
    cdef int start, unit, part
    with nogil:
        for word in range(rows.shape[0]):
            for start in range(2 * GATES // (8 * LANES)):
                for part in range(8):
                    sums[part] = f8_zero()
                for unit in range(embeddings.shape[1]):
                    value = f8_splat(
                        embeddings[rows[word, 0], unit] + embeddings[rows[word, 1], unit]
                    )
                    for part in range(8):
                        sums[part] = f8_fma(
                            value, f8_load(&weights[unit, (8 * start + part) * LANES]), sums[part]
                        )
                for part in range(8):
                    f8_store(&gates[word, (8 * start + part) * LANES], sums[part])


def read_sentences(
    const int32_t[::1] words,           # each token's row of `gates`
    const int64_t[:, ::1] clauses,      # as cut_clauses gives them
    const float[:, ::1] gates,
    const float[::1] sections,
    const float[::1] recurrent,
    const float[::1] hidden,
    const float[::1] output,
    float[::1] states,                  # scratch: (the longest sentence + 2, 2, STATE)
    float[:, ::1] outputs,              # OUT (tokens + 1, LANES)
):
    cdef Lstm lstm = Lstm(&gates[0, 0], &sections[0], &recurrent[0], &hidden[0], &output[0])
    cdef int64_t first = 0, last, start
    with nogil:
        while first < clauses.shape[0]:
            last, start = first, clauses[first, 0]
            while last + 1 < clauses.shape[0] and not clauses[last + 1, 2]:
                last += 1
            read_sentence(
                &lstm, &words[start], clauses[last, 1] - start, clauses[first, 3], &states[0],
                &outputs[start, 0],
            )
            first = last + 1
