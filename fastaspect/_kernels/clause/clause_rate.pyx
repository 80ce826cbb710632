"""Runs ClauseRater's network over reviews, for their ratings or for their clauses."""

from libc.math cimport NAN
from libc.stdint cimport int8_t, int32_t, int64_t, uint32_t, uint64_t
from libc.stdlib cimport free
from libc.string cimport memset

from fastaspect._kernels.clause.clause_forward cimport (
    ATTENTION, COMMA, NEGATOR, OPINION, TONE, WINDOW, AnyWidth, Network, OneRegister, Shape, Word,
    add_to, ask_for_words, cut_clauses, list_negations, new_network, pool_review, rate_review,
    read_clauses, start_review, width_of
)
from fastaspect._kernels.clause.clause_table cimport find_row, home_slot, pair_key
from fastaspect._kernels.common.codes cimport CLAUSE_START, FLAG_BITS
from fastaspect._kernels.common.simd cimport (
    LANES, f8_load, f8_splat, f8_where_less, prefetch
)


cdef Network *open_network(inputs, weights) except NULL:
    cdef const int32_t[:, ::1] words = inputs.words
    cdef const uint64_t[::1] slots = inputs.slots
    cdef const float[:, ::1] rows = weights.rows
    cdef const float[::1] dense = weights.dense
    return new_network(
        inputs.constants._asdict(), &words[0, 0], &slots[0], slots.shape[0], &rows[0, 0],
        &dense[0], rows.shape[1] // 2, 1
    )


cdef void list_rows(
    Shape shape, Network *net, const uint32_t *codes, int64_t n_tokens, uint32_t first_sum
) noexcept nogil:
    """One row of `network.Summed` for each token: its pair's, or else its word's or its stem's."""
    cdef int64_t token, n_marked = 0, stride = 2 * width_of(shape, net)
    cdef uint64_t previous = 0, starts, key, mask = net.slot_mask
    cdef uint32_t row
    cdef const uint64_t *slots = net.slots
    cdef const float *rows = net.rows
    cdef const Word *words = net.words
    cdef const Word *word
    ask_for_words(net, codes, n_tokens)
    for token in range(n_tokens):
        word, starts = words + (codes[token] >> FLAG_BITS), codes[token] & CLAUSE_START
        # No pair spans the tokenizer's clauses. Key 0 has no row.
        key = pair_key(previous, word.row) & (starts - 1)
        previous, row = word.row, word.stem_row
        prefetch(slots + home_slot(key, mask))
        net.marked[n_marked] = token
        n_marked += (word.flags & (NEGATOR | COMMA) | starts) != 0
        net.keys[token], net.listed[token] = key, previous + first_sum if previous else row
    net.n_marked = n_marked
    for token in range(n_tokens):
        row = find_row(slots, mask, net.keys[token])
        row |= net.listed[token] & -<uint32_t>(row == 0)
        net.listed[token] = row
        prefetch(rows + row * stride)


cdef void read_window(
    Network *net, const uint32_t *codes, int n_tokens, uint32_t first_sum
) noexcept nogil:
    if net.width == LANES:
        list_rows(<OneRegister>NULL, net, codes, n_tokens, first_sum)
    else:
        list_rows(<AnyWidth>NULL, net, codes, n_tokens, first_sum)
    cut_clauses(net, codes, n_tokens)
    list_negations(net, codes, NULL)
    if net.width == LANES:
        read_clauses(<OneRegister>NULL, net, net.first_token, 1)
    else:
        read_clauses(<AnyWidth>NULL, net, net.first_token, 1)


def rate(
    inputs, weights, const int64_t[::1] reviews, const double[::1] overall, float[:, :, ::1] out
):
    """Fill `out`, as (5, reviews, lanes wanted), with the fields of `network.Outputs`."""
    cdef const uint32_t[::1] codes = inputs.codes
    cdef const int64_t[::1] offsets = inputs.offsets
    cdef const int8_t[::1] sides = inputs.sides
    cdef float heading_shift = inputs.heading_shift
    cdef uint32_t first_sum = weights.first_sum
    cdef Network *net = open_network(inputs, weights)
    cdef float *mentions = net.spare
    cdef int64_t index, start, stop
    cdef int width = net.width, lane, clause
    net.heading_shift = heading_shift
    with nogil:
        for index in range(reviews.shape[0]):
            start, stop = offsets[reviews[index]], offsets[reviews[index] + 1]
            start_review(net)
            memset(mentions, 0, width * sizeof(float))
            while start < stop:
                net.sides = &sides[start] if sides.shape[0] else NULL
                read_window(net, &codes[start], min(stop - start, <int64_t>WINDOW), first_sum)
                for clause in range(net.n_clauses):
                    for lane in range(0, width, 8):
                        add_to(mentions + lane, f8_where_less(
                            f8_splat(net.constants.mention),
                            f8_load(net.topics + clause * width + lane),
                            f8_splat(1),
                        ))
                start += WINDOW
            pool_review(net)
            rate_review(net, overall[reviews[index]])
            for lane in range(out.shape[2]):
                out[0, index, lane] = net.stars[lane]
            rate_review(net, NAN)
            for lane in range(out.shape[2]):
                out[1, index, lane] = net.stars[lane]
                out[2, index, lane] = (
                    net.pooled[OPINION * width + lane]
                    - net.pooled[TONE * width] * net.pooled[ATTENTION * width + lane]
                )
                out[3, index, lane] = net.pooled[ATTENTION * width + lane]
                out[4, index, lane] = mentions[lane]
    free(net)


def find_mentions(
    inputs, weights, int64_t first, int64_t last, int n_aspects, int64_t[:, ::1] places,
    float[:, ::1] values
):
    """List each clause and aspect whose weight passes `mention`, and return how many there are.

    A row of `places` is (review, first token, token after the last, aspect), and one of `values`
    is (weight, sentiment). What does not fit into them is only counted.
    """
    cdef const uint32_t[::1] codes = inputs.codes
    cdef const int64_t[::1] offsets = inputs.offsets
    cdef const int8_t[::1] sides = inputs.sides
    cdef float heading_shift = inputs.heading_shift
    cdef uint32_t first_sum = weights.first_sum
    cdef Network *net = open_network(inputs, weights)
    cdef int64_t review, start, stop, count = 0
    cdef int clause, aspect, cell
    net.heading_shift = heading_shift
    with nogil:
        for review in range(first, last):
            start, stop = offsets[review], offsets[review + 1]
            start_review(net)
            while start < stop:
                net.sides = &sides[start] if sides.shape[0] else NULL
                read_window(net, &codes[start], min(stop - start, <int64_t>WINDOW), first_sum)
                for clause in range(net.n_clauses):
                    for aspect in range(n_aspects):
                        cell = clause * net.width + 1 + aspect
                        if not net.topics[cell] > net.constants.mention:
                            continue
                        if count < places.shape[0]:
                            places[count, 0], places[count, 3] = review, aspect
                            places[count, 1] = start + net.first_token[clause]
                            places[count, 2] = start + net.first_token[clause + 1]
                            values[count, 0] = net.topics[cell]
                            values[count, 1] = net.sentiments[cell]
                        count += 1
                start += WINDOW
    free(net)
    return count
