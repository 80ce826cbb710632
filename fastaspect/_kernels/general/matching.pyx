"""Which aspects each clause is about, and what it says of each. Aspects lie along the lanes.

The lanes past the last aspect repeat the first, so they never change a maximum.
docs/general-model.md has the equations.
"""

from libc.math cimport expf, logf, sqrtf
from libc.stdint cimport int8_t, int16_t, int32_t, int64_t

from fastaspect._kernels.common.simd cimport (
    LANES, f8, f8_add, f8_div, f8_exp, f8_fma, f8_load, f8_log, f8_max, f8_min, f8_mul, f8_splat,
    f8_splat_max, f8_store, f8_sub, f8_where_less, f8_zero, prefetch,
)

cpdef enum Output:  # the lanes of the network's output for a token, all logits
    ATTENTION = 0
    POLARITY
    OPINION
    IMPORTANCE
    REQUEST
    PEAK_GATE
    MEAN_GATE
    VAGUE  # that the clause is a mere verdict or background, and so about no aspect

cpdef enum Size:
    # A topic vector's dimensions are a multiple of LANES, up to this.
    MOST_DIMENSIONS = 512
    TERM_FEATURES = 6
    CLAUSE_FEATURES = 7

cdef enum:  # a term's rows in its table, and a clause's
    MATCH = 0
    FOCUS = 1
    CENTRAL = 2
    SAYS_ABOUT = 0
    SAYS_OPINION = 1
    SAYS_POLARITY = 2

# Logits are held within this, so that sums of their exponentials stay finite.
cdef float LARGEST_LOGIT = 20


cdef inline f8 clipped(f8 x, float limit) noexcept nogil:
    return f8_min(f8_max(x, f8_splat(-limit)), f8_splat(limit))


cdef inline f8 logistic(f8 x) noexcept nogil:
    return f8_div(f8_splat(1), f8_add(f8_splat(1), f8_exp(f8_sub(f8_zero(), x))))


cdef inline f8 perceptron(
    const f8 *features, int count, const float *layers, int n_units
) noexcept nogil:
    """`layers` has each unit's weights, bias and output weight, and last the output's bias."""
    cdef f8 unit_sum, total = f8_splat(layers[n_units * (count + 2)])
    cdef int _, feature
    for _ in range(n_units):
        unit_sum = f8_splat(layers[count])
        for feature in range(count):
            unit_sum = f8_fma(features[feature], f8_splat(layers[feature]), unit_sum)
        total = f8_fma(f8_max(unit_sum, f8_zero()), f8_splat(layers[count + 1]), total)
        layers += count + 2
    return total


cdef inline f8 dot(const float *vector, const float *seeds, int dimensions) noexcept nogil:
    cdef f8 sums[8]
    cdef int at, part
    for part in range(8):
        sums[part] = f8_zero()
    for at in range(0, dimensions, 8):
        for part in range(8):
            sums[part] = f8_fma(
                f8_splat(vector[at + part]), f8_load(seeds + (at + part) * LANES), sums[part]
            )
    for part in range(4):
        sums[part] = f8_add(sums[part], sums[4 + part])
    return f8_add(f8_add(sums[0], sums[1]), f8_add(sums[2], sums[3]))


def match_terms(
    const int8_t[:, ::1] topics,
    const int32_t[:, ::1] rows,         # two for each term
    const float[::1] rarity,            # of each term
    const float[:, :, :, ::1] seeds,    # (registers, 1 + seeds, dimensions, LANES): centre first
    const float[::1] layers,
    float focus,
    float[:, :, ::1] table,             # OUT (terms, 3, width): exp(match), attention, cosine
):
    cdef float vector[MOST_DIMENSIONS]
    cdef f8 features[TERM_FEATURES]
    cdef f8 nearest, central, best_nearest, best_central, match, scale
    cdef int64_t term
    cdef int at, register, seed, square, value, dimensions = topics.shape[1]
    cdef int n_units = layers.shape[0] // (TERM_FEATURES + 2)
    with nogil:
        for term in range(rows.shape[0]):
            for at in range(0, dimensions, 64):
                prefetch(&topics[rows[min(term + 4, rows.shape[0] - 1), 0], at])
            square = 0
            for at in range(dimensions):
                value = topics[rows[term, 0], at] + topics[rows[term, 1], at]
                vector[at] = value
                square += value * value
            scale = f8_splat(1 / sqrtf(max(square, 1)))
            best_nearest = best_central = f8_splat(-1)
            for register in range(seeds.shape[0]):
                central = f8_mul(dot(vector, &seeds[register, 0, 0, 0], dimensions), scale)
                nearest = f8_splat(-1)
                for seed in range(1, seeds.shape[1]):
                    match = dot(vector, &seeds[register, seed, 0, 0], dimensions)
                    nearest = f8_max(nearest, f8_mul(match, scale))
                f8_store(&table[term, MATCH, register * LANES], nearest)
                f8_store(&table[term, CENTRAL, register * LANES], central)
                best_nearest = f8_max(best_nearest, f8_splat_max(nearest))
                best_central = f8_max(best_central, f8_splat_max(central))
            for register in range(seeds.shape[0]):
                at = register * LANES
                features[0] = f8_load(&table[term, MATCH, at])
                features[1] = f8_load(&table[term, CENTRAL, at])
                features[2] = f8_sub(features[0], best_nearest)
                features[3] = f8_sub(features[1], best_central)
                features[4] = f8_splat(rarity[term])
                features[5] = f8_where_less(f8_splat(0.97), features[0], f8_splat(1))
                match = perceptron(features, TERM_FEATURES, &layers[0], n_units)
                match = f8_fma(features[1], f8_splat(10), match)
                f8_store(&table[term, MATCH, at], f8_exp(clipped(match, LARGEST_LOGIT)))
                match = f8_mul(clipped(match, 4), f8_splat(focus))
                f8_store(&table[term, FOCUS, at], f8_exp(clipped(match, LARGEST_LOGIT)))


def match_clauses(
    const int32_t[::1] terms,           # each token's row of `table`
    const int64_t[:, ::1] clauses,      # as cut_clauses gives them
    const float[:, ::1] outputs,        # of each token
    const float[:, :, ::1] table,
    const float[::1] layers,
    float[:, ::1] scratch,              # (the longest clause + 2, the larger of width and LANES)
    float[:, ::1] pooled,               # OUT (clauses, LANES): the outputs' mean under attention
    float[:, :, ::1] said,              # OUT (clauses, 3, width): about, opinion and polarity
):
    cdef f8 features[CLAUSE_FEATURES]
    cdef f8 sums, peak, mean, total, opinion, polarity, weight, best_peak, best_mean
    cdef float attention, gates
    cdef float *own
    cdef float *means = &scratch[0, 0]
    cdef float *before = &scratch[1, 0]
    cdef const float *row
    cdef int64_t clause, token, start, stop
    cdef int at, register, width = table.shape[2]
    cdef int n_units = layers.shape[0] // (CLAUSE_FEATURES + 2)
    with nogil:
        for clause in range(clauses.shape[0]):
            start, stop = clauses[clause, 0], clauses[clause, 1]
            sums, attention, gates = f8_zero(), 0, 1
            for token in range(start, stop):
                own = &scratch[2 + token - start, 0]
                f8_store(own, f8_exp(clipped(f8_load(&outputs[token, 0]), LARGEST_LOGIT)))
                own[<int>MEAN_GATE] /= 1 + own[<int>MEAN_GATE]
                sums = f8_fma(f8_splat(own[<int>ATTENTION]), f8_load(&outputs[token, 0]), sums)
                attention += own[<int>ATTENTION]
                gates += own[<int>MEAN_GATE]
            f8_store(&pooled[clause, 0], f8_div(sums, f8_splat(attention)))

            best_peak = best_mean = f8_splat(-100)
            for register in range(width // LANES):
                at = register * LANES
                peak = mean = total = opinion = polarity = f8_zero()
                for token in range(start, stop):
                    own, row = &scratch[2 + token - start, 0], &table[terms[token], 0, at]
                    peak = f8_fma(f8_splat(own[<int>PEAK_GATE]), f8_load(row), peak)
                    weight = f8_splat(own[<int>MEAN_GATE])
                    mean = f8_fma(weight, f8_load(row + CENTRAL * width), mean)
                    weight = f8_mul(f8_splat(own[<int>ATTENTION]), f8_load(row + FOCUS * width))
                    total = f8_add(total, weight)
                    opinion = f8_fma(weight, f8_splat(outputs[token, <int>OPINION]), opinion)
                    polarity = f8_fma(weight, f8_splat(outputs[token, <int>POLARITY]), polarity)
                peak, mean = f8_log(peak), f8_div(mean, f8_splat(gates))
                f8_store(&said[clause, SAYS_ABOUT, at], peak)
                f8_store(&said[clause, SAYS_OPINION, at], f8_div(opinion, total))
                f8_store(&said[clause, SAYS_POLARITY, at], f8_div(polarity, total))
                f8_store(means + at, mean)
                best_peak = f8_max(best_peak, f8_splat_max(peak))
                best_mean = f8_max(best_mean, f8_splat_max(mean))

            features[5] = f8_splat(logf(stop - start))
            for register in range(width // LANES):
                at = register * LANES
                features[0] = peak = f8_load(&said[clause, SAYS_ABOUT, at])
                features[1] = f8_load(means + at)
                features[2] = f8_sub(peak, best_peak)
                features[3] = f8_sub(features[1], best_mean)
                features[4] = logistic(f8_load(&said[clause, SAYS_OPINION, at]))
                features[6] = f8_zero() if clauses[clause, 2] else f8_load(before + at)
                f8_store(before + at, logistic(peak))
                peak = f8_add(peak, perceptron(features, CLAUSE_FEATURES, &layers[0], n_units))
                f8_store(&said[clause, SAYS_ABOUT, at], peak)


def clause_vectors(
    const int8_t[:, ::1] topics,        # (rows, dimensions)
    const int32_t[:, ::1] rows,         # (terms, 2): the two rows whose sum is a term's direction
    const int32_t[::1] terms,           # (tokens)
    const int64_t[:, ::1] clauses,      # as cut_clauses gives them
    const float[:, ::1] outputs,        # (tokens, LANES)
    float[:, ::1] vectors,              # OUT (clauses, dimensions): of no particular length
):
    """Sums each clause's unit topic vectors, as far as their gates let them in."""
    cdef int16_t vector[MOST_DIMENSIONS]
    cdef const int8_t *first
    cdef const int8_t *second
    cdef float *sums
    cdef float weight
    cdef int64_t clause, token
    cdef int at, square, dimensions = topics.shape[1]
    with nogil:
        for clause in range(clauses.shape[0]):
            sums = &vectors[clause, 0]
            for at in range(dimensions):
                sums[at] = 0
            for token in range(clauses[clause, 0], clauses[clause, 1]):
                first, second = &topics[rows[terms[token], 0], 0], &topics[rows[terms[token], 1], 0]
                square = 0
                for at in range(dimensions):
                    vector[at] = first[at] + second[at]
                    square += vector[at] * vector[at]
                weight = expf(min(-outputs[token, <int>MEAN_GATE], LARGEST_LOGIT))
                weight = 1 / ((1 + weight) * sqrtf(max(square, 1)))
                for at in range(dimensions):
                    sums[at] += weight * vector[at]
