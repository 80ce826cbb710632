"""A bidirectional LSTM over each sentence, and the two layers that give each token's outputs.

States and weights are 16-bit integers, which are multiplied two at a time. A matrix comes as
(inputs / 2, outputs, 2), with the step by which its products become floats again.
"""

from libc.stdint cimport int8_t, int16_t, int32_t, int64_t

from fastaspect._kernels.common.simd cimport (
    LANES, f8, f8_add, f8_fma, f8_load, f8_splat, f8_store, f8_zero, prefetch_far,
)
from fastaspect._kernels.common.wide cimport (
    WIDTH, fw, fw_add, fw_div, fw_fma, fw_load, fw_max, fw_min, fw_mul, fw_splat, fw_store,
    fw_store_rounded, iw, iw_add, iw_add_products, iw_to_floats, iw_zero,
)

cpdef enum Size:
    # The widths of a state and of the hidden layer are powers of two from the first to the second.
    NARROWEST = 32
    WIDEST = 128
    WIDEST_EMBEDDING = 256
    STATE_OF_ONE = 8192  # the integer that stands for a state of 1

cdef enum:
    SUMS = 8  # the registers of sums that keep the multipliers busy
    AHEAD = 32  # tokens: more than most sentences, which are also read from their ends


cdef struct Lstm:
    # A direction has 4 * state gates: input, forget, candidate and output.
    const float *inputs       # (words, 2, gates): what a word adds to each direction's gates
    const float *sections     # (3, 2, gates): the same for a section, with the biases
    const int16_t *recurrent  # a matrix for each direction, from the state to the gates
    float recurrent_step
    const int16_t *hidden     # a matrix from both states to the hidden units
    float hidden_step
    const float *hidden_bias
    const float *output       # (units + 1, LANES): the last row is the bias


cdef struct Ratio:
    fw above
    fw below


cdef inline void multiply(
    const int16_t *inputs, int n_inputs, const int16_t *matrix, int n_outputs, float step,
    float *outputs,
) noexcept nogil:
    """Where the outputs fill fewer than SUMS registers, the others take the next pairs."""
    cdef iw sums[SUMS]
    cdef Py_ssize_t block, turn, part
    cdef int filled = min(<int>SUMS, n_outputs // WIDTH), pairs = SUMS // filled
    cdef const int16_t *row
    for block in range(n_outputs // (filled * WIDTH)):
        for part in range(<int>SUMS):
            sums[part] = iw_zero()
        for turn in range(n_inputs // (2 * pairs)):
            row = matrix + 2 * (turn * pairs * n_outputs + block * filled * WIDTH)
            for part in range(<int>SUMS):
                sums[part] = iw_add_products(
                    sums[part], inputs + 2 * (turn * pairs + part // filled), row + 2 * part * WIDTH
                )
        for part in range(filled, <int>SUMS):
            sums[part % filled] = iw_add(sums[part % filled], sums[part])
        for part in range(filled):
            fw_store(outputs, fw_mul(iw_to_floats(sums[part]), fw_splat(step)))
            outputs += WIDTH


cdef inline Ratio squash(fw x) noexcept nogil:
    """tanh by its Padé approximant, which is within 0.0014 of it and a third of the work."""
    x = fw_min(fw_max(x, fw_splat(-3.646)), fw_splat(3.646))
    cdef fw square = fw_mul(x, x)
    cdef Ratio tanh
    tanh.above = fw_mul(x, fw_fma(fw_add(square, fw_splat(105)), square, fw_splat(945)))
    tanh.below = fw_fma(fw_fma(square, fw_splat(15), fw_splat(420)), square, fw_splat(945))
    return tanh


cdef inline Ratio twice_gate(fw half) noexcept nogil:
    """Twice the logistic function of twice the argument. The gates' weights come halved."""
    cdef Ratio ratio = squash(half)
    ratio.above = fw_add(ratio.above, ratio.below)
    return ratio


cdef inline fw gate_sum(
    const float *word, const float *section, const float *recurrent, Py_ssize_t at
) noexcept nogil:
    return fw_add(fw_add(fw_load(word + at), fw_load(section + at)), fw_load(recurrent + at))


cdef inline void update_cells(
    const float *word, const float *section, const float *recurrent, float *cells, int width
) noexcept nogil:
    """Dividing is slow, so the gates stay fractions until they are combined."""
    cdef fw cell, below
    cdef Ratio enter, forget, candidate
    cdef Py_ssize_t block, at
    for block in range(width // WIDTH):
        at = block * WIDTH
        enter = twice_gate(gate_sum(word, section, recurrent, at))
        forget = twice_gate(gate_sum(word, section, recurrent, width + at))
        candidate = squash(gate_sum(word, section, recurrent, 2 * width + at))
        below = fw_mul(enter.below, candidate.below)
        cell = fw_mul(fw_mul(enter.above, candidate.above), forget.below)
        cell = fw_fma(fw_mul(forget.above, fw_load(cells + at)), below, cell)
        fw_store(cells + at, fw_div(cell, fw_mul(below, fw_add(forget.below, forget.below))))


cdef inline void update_state(
    const float *word, const float *section, const float *recurrent, const float *cells,
    int16_t *state, int width,
) noexcept nogil:
    cdef fw above
    cdef Ratio leave, cell
    cdef Py_ssize_t block, at
    for block in range(width // WIDTH):
        at = block * WIDTH
        leave = twice_gate(gate_sum(word, section, recurrent, 3 * width + at))
        cell = squash(fw_load(cells + at))
        above = fw_mul(fw_mul(leave.above, fw_splat(STATE_OF_ONE // 2)), cell.above)
        fw_store_rounded(state + at, fw_div(above, fw_mul(leave.below, cell.below)))


cdef inline void read_sentence(
    const Lstm *lstm, const int32_t *words, Py_ssize_t n_left, int size, int section,
    int16_t *states, float *outputs, int width, int n_units,
) noexcept nogil:
    """`states` is scratch for (size + 2, 2, width), and `outputs` gets (size, LANES).

    `words` goes on past the sentence, to `n_left` in all, and later ones' gates are fetched early.
    The two directions take turns, so that one can work while the other waits for a result.
    """
    cdef float cells[2 * WIDEST]
    cdef float recurrent[8 * WIDEST]
    cdef Py_ssize_t direction, index, token, at, gates = 4 * width
    cdef const float *biases = lstm.sections + 2 * section * gates
    cdef const float *own[2]
    cdef const float *word
    states += 2 * width
    for at in range(width):
        cells[at] = cells[width + at] = 0
        states[at - 2 * width] = states[(2 * size + 1) * width + at] = 0
    for index in range(size):
        word = lstm.inputs + 2 * <size_t>words[min(index + AHEAD, n_left - 1)] * gates
        for at in range(0, 2 * gates, 16):
            prefetch_far(word + at)
        for direction in range(2):
            token = size - 1 - index if direction else index
            multiply(
                states + (2 * token + (3 if direction else -2)) * width, width,
                lstm.recurrent + direction * width * gates, gates, lstm.recurrent_step,
                recurrent + direction * gates,
            )
        for direction in range(2):
            token = size - 1 - index if direction else index
            own[direction] = lstm.inputs + (2 * <size_t>words[token] + direction) * gates
            update_cells(
                own[direction], biases + direction * gates, recurrent + direction * gates,
                cells + direction * width, width,
            )
        for direction in range(2):
            token = size - 1 - index if direction else index
            update_state(
                own[direction], biases + direction * gates, recurrent + direction * gates,
                cells + direction * width, states + (2 * token + direction) * width, width,
            )
    for token in range(size):
        token_outputs(lstm, states + 2 * token * width, outputs + token * LANES, width, n_units)


cdef inline void token_outputs(
    const Lstm *lstm, const int16_t *states, float *outputs, int width, int n_units
) noexcept nogil:
    cdef f8 sums[4]
    cdef fw value
    cdef float units[WIDEST]
    cdef Py_ssize_t unit, part
    multiply(states, 2 * width, lstm.hidden, n_units, lstm.hidden_step, units)
    for part in range(n_units // WIDTH):
        value = fw_add(fw_load(units + part * WIDTH), fw_load(lstm.hidden_bias + part * WIDTH))
        fw_store(units + part * WIDTH, fw_max(value, fw_splat(0)))
    sums[0] = f8_load(lstm.output + n_units * LANES)
    sums[1] = sums[2] = sums[3] = f8_zero()
    for unit in range(0, n_units, 4):
        for part in range(4):
            sums[part] = f8_fma(
                f8_splat(units[unit + part]), f8_load(lstm.output + (unit + part) * LANES),
                sums[part],
            )
    f8_store(outputs, f8_add(f8_add(sums[0], sums[1]), f8_add(sums[2], sums[3])))


def input_gates(
    const int8_t[:, ::1] embeddings,    # (rows, an even width)
    const int32_t[:, ::1] rows,         # (words, 2)
    const int16_t[::1] matrix,          # from an embedding to both directions' gates
    float step,
    float[:, ::1] gates,                # OUT (words, 8 * state)
):
    """What each word adds to the gates. It depends on the word alone, so it is computed once."""
    cdef int16_t sums[WIDEST_EMBEDDING]
    cdef const int8_t *first
    cdef const int8_t *second
    cdef int64_t word
    cdef int unit, width = embeddings.shape[1], n_gates = gates.shape[1]
    with nogil:
        for word in range(rows.shape[0]):
            first, second = &embeddings[rows[word, 0], 0], &embeddings[rows[word, 1], 0]
            for unit in range(width):
                sums[unit] = first[unit] + second[unit]
            if n_gates == 8 * NARROWEST:
                multiply(sums, width, &matrix[0], 8 * NARROWEST, step, &gates[word, 0])
            else:
                multiply(sums, width, &matrix[0], n_gates, step, &gates[word, 0])


def read_sentences(
    const int32_t[::1] words,           # (tokens): rows of `gates`
    const int64_t[:, ::1] clauses,      # as cut_clauses gives them
    const float[:, ::1] gates,          # (words, 8 * state)
    const float[::1] sections,          # these six are as in `Lstm`
    const int16_t[::1] recurrent,
    float recurrent_step,
    const int16_t[::1] hidden,
    float hidden_step,
    const float[::1] hidden_bias,       # (units)
    const float[::1] output,            # (units + 1, LANES)
    int16_t[::1] states,                # scratch (the longest sentence + 2, 2, state)
    float[:, ::1] outputs,              # OUT (tokens, LANES)
):
    cdef Lstm lstm = Lstm(
        &gates[0, 0], &sections[0], &recurrent[0], recurrent_step, &hidden[0], hidden_step,
        &hidden_bias[0], &output[0],
    )
    cdef int64_t first = 0, last, start
    cdef int size, section, width = gates.shape[1] // 8, n_units = hidden_bias.shape[0]
    with nogil:
        while first < clauses.shape[0]:
            last, start = first, clauses[first, 0]
            while last + 1 < clauses.shape[0] and not clauses[last + 1, 2]:
                last += 1
            size, section = clauses[last, 1] - start, clauses[first, 3]
            # With constant widths, the compiler unrolls the loops and keeps the sums in registers.
            if width == n_units == NARROWEST:
                read_sentence(
                    &lstm, &words[start], words.shape[0] - start, size, section, &states[0],
                    &outputs[start, 0], NARROWEST, NARROWEST,
                )
            else:
                read_sentence(
                    &lstm, &words[start], words.shape[0] - start, size, section, &states[0],
                    &outputs[start, 0], width, n_units,
                )
            first = last + 1
