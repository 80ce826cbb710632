# LARAM's variational inference on one review.
#
# A segment is a run of words with one topic: a clause, or a single word. Segment c has the shares
# φ[c, k], and the sentiment u[c, k] if its topic is k. The review's rating, less the mean, is
# Gaussian around Σ a[k] t[k], where t[k] sums u over the segments on k, and a[k] ~ N(1, variance).
from libc.math cimport sqrtf
from libc.stdint cimport int32_t, uint32_t

from fastaspect._kernels.common.codes cimport CLAUSE_START, FLAG_BITS
from fastaspect._kernels.common.simd cimport (
    LANES, f8, f8_add, f8_div, f8_exp, f8_fma, f8_load, f8_log, f8_max, f8_mul, f8_splat,
    f8_splat_max, f8_splat_sum, f8_store, f8_sub, f8_zero, prefetch,
)
from fastaspect._kernels.common.sizes cimport MAX_WIDTH

cdef enum:
    # The rows of a word's table and of a segment's. Only a segment has the last.
    LOG_TOPIC = 0
    SENTIMENT = 1
    DIRECTION = 2
    SHARE = 3
    WORD_ROWS = 3
    SEGMENT_ROWS = 4
    # The rows of a review's posterior: Σ φ, E[t], E[a] and Var[a].
    MASS = 0
    TOTAL = 1
    MEAN = 2
    VARIANCE = 3

    TOPIC_SWEEPS = 2
    RATING_SWEEPS = 2
    LENGTH_OFFSET = 20


cdef struct Review:
    const uint32_t *codes
    const int32_t *word_ids
    const float *table
    Py_ssize_t n_tokens
    bint by_word
    float *segments
    int32_t *words
    int32_t *ends
    float *posterior
    const float *concentration
    Py_ssize_t n_segments
    float scale
    float rating
    float noise
    float weight_variance


cdef inline void add_to(float *target, f8 amount) noexcept nogil:
    f8_store(target, f8_add(f8_load(target), amount))


cdef inline f8 _digamma(f8 x) noexcept nogil:
    cdef f8 one = f8_splat(1), steps = f8_zero(), inverse, square, series
    cdef int _step
    for _step in range(4):
        steps = f8_add(steps, f8_div(one, x))
        x = f8_add(x, one)
    inverse = f8_div(one, x)
    square = f8_mul(inverse, inverse)
    series = f8_mul(square, f8_fma(square, f8_splat(-1.0 / 120), f8_splat(1.0 / 12)))
    return f8_sub(f8_log(x), f8_add(steps, f8_fma(inverse, f8_splat(0.5), series)))


cdef inline void gather(Review *review, Py_ssize_t width) noexcept nogil:
    """List the known words, cut them into segments, and sum their rows of the table."""
    cdef const uint32_t *codes = review.codes
    cdef Py_ssize_t token, segment, block, index, start = 0, n_words = 0, n_segments = 0
    cdef Py_ssize_t last_end = 0
    # Copied to locals, or the compiler would reload them after each store to `words`.
    cdef const int32_t *word_ids = review.word_ids
    cdef const float *table = review.table
    cdef int32_t *words = review.words
    cdef int32_t *ends = review.ends
    cdef Py_ssize_t n_tokens = review.n_tokens, stride = WORD_ROWS * width, word
    cdef uint32_t code, by_word = CLAUSE_START * review.by_word
    cdef const float *row
    cdef float *target
    cdef f8 log_topic, sentiment, direction
    for token in range(n_tokens):
        code = codes[token]
        ends[n_segments] = <int32_t>n_words
        n_segments += ((code | by_word) & CLAUSE_START) & (n_words > last_end)
        last_end = n_words if (code | by_word) & CLAUSE_START else last_end
        words[n_words] = word = word_ids[code >> FLAG_BITS]
        prefetch(table + word * stride)
        prefetch(table + word * stride + stride - 1)
        n_words += word >= 0
    if n_words > last_end:
        review.ends[n_segments] = <int32_t>n_words
        n_segments += 1
    review.n_segments = n_segments
    review.scale = 1 / sqrtf(n_words + LENGTH_OFFSET)

    for segment in range(n_segments):
        for block in range(width // LANES):
            log_topic = sentiment = direction = f8_zero()
            for index in range(start, review.ends[segment]):
                row = table + words[index] * stride + block * LANES
                log_topic = f8_add(log_topic, f8_load(row + LOG_TOPIC * width))
                sentiment = f8_add(sentiment, f8_load(row + SENTIMENT * width))
                direction = f8_add(direction, f8_load(row + DIRECTION * width))
            target = review.segments + segment * SEGMENT_ROWS * width + block * LANES
            f8_store(target + LOG_TOPIC * width, log_topic)
            f8_store(target + SENTIMENT * width, f8_mul(sentiment, f8_splat(review.scale)))
            f8_store(target + DIRECTION * width, f8_mul(direction, f8_splat(review.scale)))
        start = review.ends[segment]


cdef inline void _softmax(float *row, Py_ssize_t width) noexcept nogil:
    cdef f8 top = f8_load(row), total = f8_zero(), value
    cdef Py_ssize_t block
    for block in range(1, width // LANES):
        top = f8_max(top, f8_load(row + block * LANES))
    top = f8_splat_max(top)
    for block in range(width // LANES):
        # The floor keeps products of shares clear of denormals.
        value = f8_exp(f8_max(f8_sub(f8_load(row + block * LANES), top), f8_splat(-20)))
        f8_store(row + block * LANES, value)
        total = f8_add(total, value)
    total = f8_splat_sum(total)
    for block in range(width // LANES):
        f8_store(row + block * LANES, f8_div(f8_load(row + block * LANES), total))


cdef inline void add_share(
    float *totals, const float *segment, int row, float sign, Py_ssize_t width
) noexcept nogil:
    cdef Py_ssize_t block, lane
    cdef f8 share
    for block in range(width // LANES):
        lane = block * LANES
        share = f8_mul(f8_load(segment + SHARE * width + lane), f8_splat(sign))
        add_to(totals + lane, f8_mul(share, f8_load(segment + row * width + lane)))


cdef inline void find_pull(
    const float *posterior, const float *others, const float *own, float rating, float curvature,
    float *pull, Py_ssize_t width,
) noexcept nogil:
    """E[a (rating - a · others)] - curvature E[a²] own, for each topic.

    With a curvature of 1 it is the slope of minus half the squared error in the segment's own
    sentiment. With ½, and times that sentiment, it is the gain from the segment.
    """
    cdef Py_ssize_t block, lane
    cdef f8 residual = f8_zero(), mean, variance, second, loss
    for block in range(width // LANES):
        lane = block * LANES
        mean = f8_load(posterior + MEAN * width + lane)
        residual = f8_fma(mean, f8_load(others + lane), residual)
    residual = f8_sub(f8_splat(rating), f8_splat_sum(residual))
    for block in range(width // LANES):
        lane = block * LANES
        mean = f8_load(posterior + MEAN * width + lane)
        variance = f8_load(posterior + VARIANCE * width + lane)
        second = f8_mul(f8_fma(mean, mean, variance), f8_splat(curvature))
        loss = f8_fma(second, f8_load(own + lane), f8_mul(variance, f8_load(others + lane)))
        f8_store(pull + lane, f8_sub(f8_mul(mean, residual), loss))


cdef inline void _sweep(Review *review, bint rated, Py_ssize_t width) noexcept nogil:
    """Update each segment's shares in turn; if `rated`, the overall rating has a say."""
    cdef float log_proportions[MAX_WIDTH]
    cdef float pull[MAX_WIDTH]
    cdef float *mass = review.posterior + MASS * width
    cdef float *totals = review.posterior + TOTAL * width
    cdef float *segment
    cdef Py_ssize_t index, block, lane
    cdef f8 logit, gain, precision = f8_splat(1 / review.noise)
    for block in range(width // LANES):
        lane = block * LANES
        logit = _digamma(f8_add(f8_load(mass + lane), f8_load(review.concentration + lane)))
        f8_store(log_proportions + lane, logit)
        f8_store(mass + lane, f8_zero())
        if not rated:
            f8_store(totals + lane, f8_zero())
    for index in range(review.n_segments):
        segment = review.segments + index * SEGMENT_ROWS * width
        if rated:
            add_share(totals, segment, SENTIMENT, -1, width)
            find_pull(
                review.posterior, totals, segment + SENTIMENT * width, review.rating, 0.5, pull,
                width,
            )
        for block in range(width // LANES):
            lane = block * LANES
            logit = f8_load(segment + LOG_TOPIC * width + lane)
            logit = f8_add(logit, f8_load(log_proportions + lane))
            if rated:
                gain = f8_mul(f8_load(segment + SENTIMENT * width + lane), precision)
                logit = f8_fma(gain, f8_load(pull + lane), logit)
            f8_store(segment + SHARE * width + lane, logit)
        _softmax(segment + SHARE * width, width)
        add_share(totals, segment, SENTIMENT, 1, width)
        for block in range(width // LANES):
            add_to(mass + block * LANES, f8_load(segment + SHARE * width + block * LANES))


cdef inline void _weigh(Review *review, Py_ssize_t width) noexcept nogil:
    """Update the weights. The covariance between topics is bounded at the old means, which leaves
    a system that is diagonal but for one outer product."""
    cdef float squares[MAX_WIDTH]
    cdef float squared_means[MAX_WIDTH]
    cdef float crossed[MAX_WIDTH]
    cdef float *totals = review.posterior + TOTAL * width
    cdef float *means = review.posterior + MEAN * width
    cdef float *segment
    cdef Py_ssize_t index, block, lane, topic
    cdef f8 part, whole
    cdef float prior = review.noise / review.weight_variance, along = 0, reach = 1
    for block in range(width // LANES):
        f8_store(squares + block * LANES, f8_splat(prior))
        f8_store(crossed + block * LANES, f8_splat(prior))
        f8_store(squared_means + block * LANES, f8_zero())
    for index in range(review.n_segments):
        segment = review.segments + index * SEGMENT_ROWS * width
        whole = f8_zero()
        for block in range(width // LANES):
            lane = block * LANES
            whole = f8_fma(expected(segment + lane, width), f8_load(means + lane), whole)
        whole = f8_splat_sum(whole)
        for block in range(width // LANES):
            lane = block * LANES
            part = expected(segment + lane, width)
            add_to(squares + lane, f8_mul(part, f8_load(segment + SENTIMENT * width + lane)))
            add_to(squared_means + lane, f8_mul(part, part))
            add_to(crossed + lane, f8_mul(part, whole))
    for topic in range(width):
        along += totals[topic] * crossed[topic] / squares[topic]
        reach += totals[topic] * totals[topic] / squares[topic]
    for topic in range(width):
        means[topic] = (
            (crossed[topic] + totals[topic] * (review.rating - along) / reach) / squares[topic]
        )
        review.posterior[VARIANCE * width + topic] = review.noise / (
            max(squares[topic] - squared_means[topic], prior) + totals[topic] * totals[topic]
        )


cdef inline f8 expected(const float *segment, Py_ssize_t width) noexcept nogil:
    return f8_mul(f8_load(segment + SHARE * width), f8_load(segment + SENTIMENT * width))


cdef inline void settle(Review *review, Py_ssize_t width) noexcept nogil:
    cdef Py_ssize_t topic, sweep
    cdef bint rated = review.rating == review.rating
    for topic in range(width):
        review.posterior[MASS * width + topic] = 0
        review.posterior[MEAN * width + topic] = 1
        review.posterior[VARIANCE * width + topic] = review.weight_variance
    for sweep in range(TOPIC_SWEEPS + RATING_SWEEPS):
        _sweep(review, rated and sweep >= TOPIC_SWEEPS, width)
        if rated and sweep >= TOPIC_SWEEPS - 1:
            _weigh(review, width)
