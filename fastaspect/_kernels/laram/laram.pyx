"""LARAM's E-step: infers each review, then tallies its words or describes its clauses."""

from libc.math cimport sqrtf
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t
from libc.string cimport memset

from fastaspect._kernels.common.codes cimport CLAUSE_START, FLAG_BITS
from fastaspect._kernels.laram.laram_review cimport (
    DIRECTION, LENGTH_OFFSET, LOG_TOPIC, MEAN, SEGMENT_ROWS, SENTIMENT, SHARE, TOTAL,
    WORD_ROWS, Review, add_share, add_to, expected, find_pull, gather, settle,
)
from fastaspect._kernels.common.simd cimport (
    LANES, f8, f8_fma, f8_load, f8_log, f8_mul, f8_splat, f8_store, f8_sub, f8_sum, f8_zero,
    prefetch,
)
from fastaspect._kernels.common.sizes cimport MAX_WIDTH

cdef enum:
    DRAINED_WORDS = 256


cdef inline void _tally(
    Review *review, float *statistics, double *sums, Py_ssize_t width
) noexcept nogil:
    """Add to each word's count, gradient, and curvature along the direction."""
    cdef float others[MAX_WIDTH]
    cdef float moved[MAX_WIDTH]
    cdef float slopes[MAX_WIDTH]
    cdef float bends[MAX_WIDTH]
    cdef float *totals = review.posterior + TOTAL * width
    cdef float *segment
    cdef float *target
    cdef Py_ssize_t index, block, lane, word, start = 0
    cdef bint rated = review.rating == review.rating
    cdef float rating = review.rating if rated else 0, predicted = 0
    cdef f8 share, scaled, slope, bend, bound = f8_zero(), explained = f8_zero()

    memset(moved, 0, width * sizeof(float))
    for index in range(review.n_segments):
        add_share(moved, review.segments + index * SEGMENT_ROWS * width, DIRECTION, 1, width)
    for index in range(review.n_segments):
        segment = review.segments + index * SEGMENT_ROWS * width
        _without(totals, segment, SENTIMENT, others, width)
        find_pull(review.posterior, others, segment + SENTIMENT * width, rating, 1, slopes, width)
        _without(moved, segment, DIRECTION, others, width)
        find_pull(review.posterior, others, segment + DIRECTION * width, 0, 1, bends, width)
        for block in range(width // LANES):
            lane = block * LANES
            share = f8_load(segment + SHARE * width + lane)
            bound = f8_fma(
                share, f8_sub(f8_load(segment + LOG_TOPIC * width + lane), f8_log(share)), bound
            )
            explained = f8_fma(expected(segment + lane, width), f8_load(slopes + lane), explained)
            scaled = f8_mul(share, f8_splat(review.scale * rated))
            slope = f8_mul(scaled, f8_load(slopes + lane))
            bend = f8_mul(scaled, f8_load(bends + lane))
            for word in range(start, review.ends[index]):
                target = statistics + review.words[word] * WORD_ROWS * width + lane
                add_to(target + LOG_TOPIC * width, share)
                add_to(target + SENTIMENT * width, slope)
                add_to(target + DIRECTION * width, bend)
        start = review.ends[index]
    sums[0] += f8_sum(bound)
    if rated:
        for index in range(width):
            predicted += review.posterior[MEAN * width + index] * totals[index]
        # The squared error is quadratic in the sentiments, so its slopes give its value.
        sums[1] += rating * (rating - predicted) - f8_sum(explained)


cdef inline void _without(
    const float *totals, const float *segment, int row, float *others, Py_ssize_t width
) noexcept nogil:
    cdef Py_ssize_t block
    for block in range(width // LANES):
        f8_store(others + block * LANES, f8_load(totals + block * LANES))
    add_share(others, segment, row, -1, width)


cdef inline void _process(
    Review *review, float *statistics, uint8_t *met, double *sums, Py_ssize_t width
) noexcept nogil:
    cdef Py_ssize_t index
    cdef const float *row
    gather(review, width)
    if statistics and review.n_segments:
        for index in range(review.ends[review.n_segments - 1]):
            met[review.words[index]] = 1
            row = statistics + review.words[index] * WORD_ROWS * width
            prefetch(row)
            prefetch(row + WORD_ROWS * width - 1)
    settle(review, width)
    if statistics:
        _tally(review, statistics, sums, width)


cdef inline Py_ssize_t _describe(
    Review *review, Py_ssize_t n_common, int64_t first_token, int64_t *clauses, float *readings,
    Py_ssize_t width,
) noexcept nogil:
    """List the clauses with a word that tells a topic, and return their number."""
    cdef float mass[MAX_WIDTH]
    cdef float said[MAX_WIDTH]
    cdef float *segment
    cdef Py_ssize_t token = 0, n_words = 0, index = 0, n_clauses = 0
    cdef Py_ssize_t start, words_before, first_index, block, topic, best
    cdef int32_t word, rarest
    while token < review.n_tokens:
        start, words_before, first_index, rarest = token, n_words, index, -1
        while token < review.n_tokens:
            if token > start and review.codes[token] & CLAUSE_START:
                break
            word = review.word_ids[review.codes[token] >> FLAG_BITS]
            rarest = max(rarest, word)
            n_words += word >= 0
            token += 1
        memset(mass, 0, width * sizeof(float))
        memset(said, 0, width * sizeof(float))
        while index < review.n_segments and review.ends[index] <= n_words:
            segment = review.segments + index * SEGMENT_ROWS * width
            add_share(said, segment, SENTIMENT, 1, width)
            for block in range(width // LANES):
                add_to(mass + block * LANES, f8_load(segment + SHARE * width + block * LANES))
            index += 1
        if rarest < n_common:
            continue
        best = 0
        for topic in range(1, width):
            best = topic if mass[topic] > mass[best] else best
        clauses[3 * n_clauses] = first_token + start
        clauses[3 * n_clauses + 1] = first_token + token
        clauses[3 * n_clauses + 2] = best
        readings[2 * n_clauses] = mass[best] / (index - first_index)
        readings[2 * n_clauses + 1] = said[best] / (
            review.scale * sqrtf(n_words - words_before + LENGTH_OFFSET)
        )
        n_clauses += 1
    return n_clauses


def infer(
    const uint32_t[::1] codes,                  # IN
    const int64_t[::1] offsets,                 # IN  of a run of reviews
    const int32_t[::1] word_ids,                # IN  the model's id of each word, or -1
    const float[::1] ratings,                   # IN  less the mean; NaN if missing
    const float[:, :, ::1] table,               # IN  (words, 3, width)
    const float[::1] concentration,             # IN  (width,), next to 0 in the padding
    Py_ssize_t n_common,                        # IN  words below this id tell no topic
    bint by_word,                               # IN  each word is a segment
    float noise,                                # IN  the variance of the overall rating
    float weight_variance,                      # IN
    float[:, :, ::1] segments,                  # OUT (longest review + 1, 4, width), scratch
    int32_t[:, ::1] places,                     # OUT (2, longest review + 1), scratch
    float[:, :, ::1] posteriors,                # OUT (reviews, 4, width)
    float[:, :, ::1] statistics,                # INOUT (words, 3, width), or None
    uint8_t[::1] met,                           # INOUT 1 for each word added to, or None
    int64_t[:, ::1] clauses,                    # OUT (tokens, 3): start, stop, likeliest topic
    float[:, ::1] readings,                     # OUT (tokens, 2): its share and its sentiment
):
    """Infer the reviews' posteriors, then add to `statistics` or, with none, list the clauses.

    Returns the words' part of the bound, the expected squared error, and the number of clauses.
    """
    cdef Py_ssize_t width = table.shape[2], index, n_clauses = 0
    cdef float *counted = NULL if statistics is None else &statistics[0, 0, 0]
    cdef uint8_t *marks = NULL if statistics is None else &met[0]
    cdef double sums[2]
    cdef Review review

    if width > MAX_WIDTH:
        raise ValueError("too many topics")
    sums[0] = sums[1] = 0
    review.segments, review.concentration = &segments[0, 0, 0], &concentration[0]
    review.words, review.ends = &places[0, 0], &places[1, 0]
    review.noise, review.weight_variance = noise, weight_variance
    review.table, review.by_word = &table[0, 0, 0], by_word
    review.word_ids = &word_ids[0] if word_ids.shape[0] else NULL
    with nogil:
        for index in range(ratings.shape[0]):
            review.posterior, review.rating = &posteriors[index, 0, 0], ratings[index]
            review.n_tokens = offsets[index + 1] - offsets[index]
            review.codes = &codes[offsets[index]] if review.n_tokens else NULL
            # With a constant width, the compiler drops the loops over registers.
            if width == LANES:
                _process(&review, counted, marks, sums, LANES)
            else:
                _process(&review, counted, marks, sums, width)
            if review.n_tokens and not counted:
                n_clauses += _describe(
                    &review, n_common, offsets[index], &clauses[n_clauses, 0],
                    &readings[n_clauses, 0], width,
                )
    return sums[0], sums[1], n_clauses


def drain(float[:, :, ::1] statistics, uint8_t[::1] met, double[:, :, ::1] totals):
    """Move the statistics of the words that were met into `totals`, and leave zeros."""
    cdef Py_ssize_t size = statistics.shape[1] * statistics.shape[2]
    cdef Py_ssize_t first = 0, word, index, n_listed, cell
    cdef Py_ssize_t listed[DRAINED_WORDS]
    cdef float *source
    cdef double *target
    with nogil:
        while first < met.shape[0]:
            # Rare words' rows are out of cache, so they are prefetched a few at a time.
            n_listed = 0
            for word in range(first, min(first + DRAINED_WORDS, met.shape[0])):
                listed[n_listed] = word
                n_listed += met[word]
                met[word] = 0
            for index in range(n_listed):
                for cell in range(size // LANES):
                    prefetch(&statistics[listed[index], 0, 0] + cell * LANES)
                    prefetch(&totals[listed[index], 0, 0] + cell * LANES)
            for index in range(n_listed):
                source, target = &statistics[listed[index], 0, 0], &totals[listed[index], 0, 0]
                for cell in range(size):
                    target[cell] += source[cell]
                    source[cell] = 0
            first += DRAINED_WORDS
