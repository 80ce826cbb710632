"""Runs ClauseRater's network over reviews, for their ratings or for their clauses."""

from libc.math cimport NAN, isnan
from libc.stdint cimport int8_t, int16_t, int32_t, int64_t, uint32_t, uint64_t
from libc.stdlib cimport free
from libc.string cimport memcpy, memset

from fastaspect._kernels.clause.clause_features cimport (
    WINDOW, Features, find_pairs, find_words, word_rows
)
from fastaspect._kernels.clause.clause_forward cimport (
    ATTENTION, COMMA, NEGATOR, OPINION, TONE, AnyWidth, Negation, Network, OneRegister, Shape,
    add_scaled, ask_for_review, cut_clauses, list_negations, new_network, pool_review, rate_review,
    read_clauses, start_review, width_of
)
from fastaspect._kernels.common.integers cimport (
    GROUP, INTEGERS, ask_for_group, groups_for, uw, uw_is_zero, uw_load, uw_store
)
from fastaspect._kernels.common.simd cimport (
    LANES, f8, f8_add, f8_load, f8_mul, f8_splat, f8_store, f8_where_less, prefetch
)


cdef extern from "whole_lanes.h" nogil:
    ctypedef struct i16:
        pass

    i16 i16_zero()
    i16 i16_add_shorts(i16 sums, const int16_t *first, Py_ssize_t gap)
    void i16_store(int32_t *target, i16 sums)
    f8 f8_from_difference(const int32_t *later, const int32_t *earlier)
    f8 f8_from_shorts(const int16_t *source)

# Described in models/clause/network.py.
cdef struct Summed:
    const int16_t *rows
    float step
    uint32_t first_sum


cdef Network *open_network(inputs, weights, Summed *summed) except NULL:
    """Its spare memory has room for `sum_rows`, and after that for one row."""
    cdef const int32_t[:, ::1] words = inputs.words
    cdef const uint64_t[::1] slots = inputs.slots
    cdef const int16_t[:, ::1] rows = weights.rows
    cdef const float[::1] dense = weights.dense
    summed[0] = Summed(&rows[0, 0], weights.step, weights.first_sum)
    return new_network(
        inputs.constants._asdict(), &words[0, 0], &slots[0], slots.shape[0], &dense[0],
        rows.shape[1] // 2, 2 * (WINDOW + 1) + 1
    )


cdef void list_rows(Shape shape, Network *net, Summed summed, int64_t n_tokens) noexcept nogil:
    """One summed row for each token: its pair's, or else its word's or its stem's.

    It is listed by where it starts, in units of eight bytes.
    """
    cdef Features *features = &net.features
    cdef int64_t group, part, token
    cdef uint32_t stride = width_of(shape, net) // 2
    cdef uw word, pair, row
    for group in range(groups_for(n_tokens)):
        find_pairs(features, net.slots, net.slot_mask, group)
        for part in range(GROUP // INTEGERS):
            token = group * GROUP + part * INTEGERS
            word, pair = uw_load(word_rows(features) + token), uw_load(features.pairs + token)
            row = uw_load(features.stems + token) & uw_is_zero(word)
            row |= word + summed.first_sum & ~uw_is_zero(word)
            uw_store(net.listed + token, (pair | row & uw_is_zero(pair)) * stride)
        ask_for_group(summed.rows, net.listed + group * GROUP)


cdef void sum_rows(Shape shape, Network *net, Summed summed, int64_t n_tokens) noexcept nogil:
    """The sum of each clause's rows: a difference of running totals, which are exact."""
    cdef int64_t width = width_of(shape, net), clause, group, token, lane, index, cell
    cdef int32_t *totals = <int32_t *>net.spare  # before each token; the first stay 0
    cdef const int32_t *start
    cdef const int32_t *end
    cdef const int16_t *row
    cdef Negation negation
    cdef i16 sums
    cdef f8 step = f8_splat(summed.step)
    for lane in range(0, width, 8):
        sums = i16_zero()
        for group in range(groups_for(n_tokens)):
            for index in range(GROUP):
                token = group * GROUP + index
                row = summed.rows + 4 * <int64_t>net.listed[token] + lane
                sums = i16_add_shorts(sums, row, width)
                i16_store(totals + (2 * token + 2) * LANES, sums)
        for clause in range(net.n_clauses):
            start = totals + 2 * LANES * net.first_token[clause]
            end, cell = totals + 2 * LANES * net.first_token[clause + 1], clause * width + lane
            f8_store(net.topics + cell, f8_mul(f8_from_difference(end, start), step))
            f8_store(
                net.sentiments + cell, f8_mul(f8_from_difference(end + LANES, start + LANES), step)
            )
        for index in range(net.n_negations):
            negation = net.negations[index]
            row = summed.rows + negation.row * (2 * width) + lane
            cell = negation.clause * width + lane
            add_scaled(
                net.topics + cell, f8_splat(negation.topic * summed.step), f8_from_shorts(row)
            )
            add_scaled(
                net.sentiments + cell,
                f8_splat(negation.sentiment * summed.step),
                f8_from_shorts(row + width),
            )


cdef void read_shaped(
    Shape shape, Network *net, Summed summed, const uint32_t *codes, int n_tokens
) noexcept nogil:
    cdef int64_t index
    net.n_marked = find_words(
        &net.features, net.words, net.slots, net.slot_mask, codes, n_tokens, False,
        NEGATOR | COMMA, net.marked
    )
    cut_clauses(net, codes, n_tokens)
    list_negations(net, codes, NULL)
    for index in range(net.n_negations):
        prefetch(summed.rows + net.negations[index].row * 2 * width_of(shape, net))
    list_rows(shape, net, summed, n_tokens)
    sum_rows(shape, net, summed, n_tokens)
    read_clauses(shape, net, 1)


cdef void read_window(
    Network *net, Summed summed, const uint32_t *codes, int n_tokens
) noexcept nogil:
    if net.width == LANES:
        read_shaped(<OneRegister>NULL, net, summed, codes, n_tokens)
    else:
        read_shaped(<AnyWidth>NULL, net, summed, codes, n_tokens)


cdef void count_mentions(const Network *net, float *mentions) noexcept nogil:
    cdef int64_t lane, clause
    cdef f8 count, topic, least = f8_splat(net.constants.mention)
    for lane in range(0, net.width, 8):
        count = f8_load(mentions + lane)
        for clause in range(net.n_clauses):
            topic = f8_load(net.topics + clause * net.width + lane)
            count = f8_add(count, f8_where_less(least, topic, f8_splat(1)))
        f8_store(mentions + lane, count)


cdef inline void write_outputs(
    Shape shape, Network *net, float overall, const float *mentions, float[:, :, ::1] out,
    int64_t index
) noexcept nogil:
    cdef int64_t width = width_of(shape, net), lane
    cdef const float *attention = net.pooled + ATTENTION * width
    cdef size_t size = out.shape[2] * sizeof(float)
    pool_review(shape, net)
    rate_review(shape, net, overall)
    memcpy(&out[0, index, 0], net.stars, size)
    if not isnan(overall):
        rate_review(shape, net, NAN)
    memcpy(&out[1, index, 0], net.stars, size)
    for lane in range(out.shape[2]):
        out[2, index, lane] = (
            net.pooled[OPINION * width + lane] - net.pooled[TONE * width] * attention[lane]
        )
    memcpy(&out[3, index, 0], attention, size)
    memcpy(&out[4, index, 0], mentions, size)


def rate(
    inputs, weights, const int64_t[::1] reviews, const double[::1] overall, float[:, :, ::1] out
):
    """Fill `out`, as (5, reviews, lanes wanted), with the fields of `network.Outputs`."""
    cdef const uint32_t[::1] codes = inputs.codes
    cdef const int64_t[::1] offsets = inputs.offsets
    cdef const int8_t[::1] sides = inputs.sides
    cdef float heading_shift = inputs.heading_shift
    cdef Summed summed
    cdef Network *net = open_network(inputs, weights, &summed)
    cdef float *mentions = net.spare + 2 * (WINDOW + 1) * net.width
    cdef int64_t index, start, stop
    cdef int width = net.width
    net.heading_shift = heading_shift
    with nogil:
        for index in range(reviews.shape[0]):
            if index + 1 < reviews.shape[0]:
                ask_for_review(codes, sides, offsets, reviews[index + 1])
            start, stop = offsets[reviews[index]], offsets[reviews[index] + 1]
            start_review(net)
            memset(mentions, 0, width * sizeof(float))
            while start < stop:
                net.sides = &sides[start] if sides.shape[0] else NULL
                read_window(net, summed, &codes[start], min(stop - start, <int64_t>WINDOW))
                count_mentions(net, mentions)
                start += WINDOW
            if width == LANES:
                write_outputs(<OneRegister>NULL, net, overall[reviews[index]], mentions, out, index)
            else:
                write_outputs(<AnyWidth>NULL, net, overall[reviews[index]], mentions, out, index)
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
    cdef Summed summed
    cdef Network *net = open_network(inputs, weights, &summed)
    cdef int64_t review, start, stop, count = 0
    cdef int clause, aspect, cell
    net.heading_shift = heading_shift
    with nogil:
        for review in range(first, last):
            start, stop = offsets[review], offsets[review + 1]
            start_review(net)
            while start < stop:
                net.sides = &sides[start] if sides.shape[0] else NULL
                read_window(net, summed, &codes[start], min(stop - start, <int64_t>WINDOW))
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
