"""Stochastic gradient descent, over some reviews, on ClauseRater's network."""

from libc.math cimport NAN, isnan
from libc.stdint cimport int8_t, int32_t, int64_t, uint16_t, uint32_t, uint64_t
from libc.stdlib cimport free
from libc.string cimport memset

from fastaspect._kernels.clause.clause_features cimport (
    WINDOW, Features, find_pairs, find_words, word_rows
)
from fastaspect._kernels.clause.clause_forward cimport (
    ATTENTION, COMMA, DIRECT, HIDDEN, HIDDEN_REGISTERS, NEGATOR, OPENING, OPINION, POOLS,
    SEED_SHIFT, SENTIMENT_BAG, STRENGTH, TONE, TOPIC_BAG, AnyWidth, Dense, Negation, Network,
    OneRegister, Shape, add_scaled, add_to, ask_for_review, at_level, cut_clauses, dense_parts,
    direct_terms, except_first_lane, list_negations, new_network, normalise, pool_review,
    rate_review, read_clauses, start_review, width_of
)
from fastaspect._kernels.common.codes cimport FLAG_BITS
from fastaspect._kernels.common.integers cimport GROUP, groups_for
from fastaspect._kernels.common.rng cimport random_bits
from fastaspect._kernels.common.simd cimport (
    LANES, f8, f8_add, f8_div, f8_fma, f8_load, f8_mul, f8_splat, f8_splat_sum, f8_sqrt, f8_store,
    f8_sub, f8_sum, f8_sums, f8_where_less, f8_zero, prefetch
)


cdef enum:
    BATCH = 8  # reviews between two steps of the dense weights
    DRAW_WORDS = WINDOW >> 2

cdef struct Loss:
    float dropout, seeded, unseeded, text_only, overall

cdef struct Seed:
    int32_t word, word_before, lane  # -1 is any word before

cdef union Draws:
    uint64_t words[DRAW_WORDS]
    uint16_t quarters[WINDOW]

cdef struct Learner:
    Loss loss
    int n_aspects
    const Seed *seeds
    const float *truth  # of this review, like the next
    float overall
    float *rows  # [features, 2, width]
    const float *row_rates
    const float *lane_rates
    int32_t first_listed[WINDOW + 1]  # of each clause
    Dense dense  # gradients, like everything below
    float hidden[HIDDEN]
    float *pooled  # [POOLS, width]
    float *stars  # [width]
    float *topics  # [clauses + 1, width]
    float *sentiments  # [clauses, width]
    float *background  # [width]: 1 in the lanes that are no aspect


cdef void drop_tokens(uint32_t *kept, float dropout, int n_tokens, uint64_t *random) noexcept nogil:
    cdef uint16_t dropped_below = <uint16_t>(dropout * 65536)
    cdef Draws draws
    cdef int index
    for index in range((n_tokens + 3) // 4):
        draws.words[index] = random_bits(random)
    for index in range(n_tokens):
        kept[index] = -<uint32_t>(draws.quarters[index] >= dropped_below)
    memset(kept + n_tokens, 0, GROUP * sizeof(uint32_t))


cdef void sum_rows(Shape shape, Network *net, const Learner *learner) noexcept nogil:
    """The sum of each clause's rows."""
    cdef int64_t width = width_of(shape, net), clause, lane, index
    cdef const float *rows
    cdef const float *row
    cdef float *topics
    cdef float *sentiments
    cdef Negation negation
    cdef f8 topic, sentiment
    for lane in range(0, width, 8):
        rows, topics, sentiments = learner.rows + lane, net.topics + lane, net.sentiments + lane
        for clause in range(net.n_clauses):
            topic = sentiment = f8_zero()
            for index in range(learner.first_listed[clause], learner.first_listed[clause + 1]):
                row = rows + net.listed[index] * (2 * width)
                topic = f8_add(topic, f8_load(row))
                sentiment = f8_add(sentiment, f8_load(row + width))
            f8_store(topics + clause * width, topic)
            f8_store(sentiments + clause * width, sentiment)
        for index in range(net.n_negations):
            negation = net.negations[index]
            row, clause = rows + negation.row * 2 * width, negation.clause
            topic, sentiment = f8_load(row), f8_load(row + width)
            add_scaled(topics + clause * width, f8_splat(negation.topic), topic)
            add_scaled(sentiments + clause * width, f8_splat(negation.sentiment), sentiment)


cdef void read_window(
    Shape shape, Network *net, Learner *learner, const uint32_t *codes, int64_t n_tokens
) noexcept nogil:
    """Read the words, stems and pairs that are kept."""
    cdef int64_t group, token, clause, count = 0, stride = 2 * width_of(shape, net)
    cdef int32_t listed_before[WINDOW + 1]
    cdef Features *features = &net.features
    cdef const float *rows = learner.rows
    cdef uint32_t word, stem, pair
    net.n_marked = find_words(
        features, net.words, net.slots, net.slot_mask, codes, n_tokens, True,
        NEGATOR | COMMA | ~0U << SEED_SHIFT, net.marked
    )
    for group in range(groups_for(n_tokens)):
        find_pairs(features, net.slots, net.slot_mask, group)
        for token in range(group * GROUP, (group + 1) * GROUP):
            word, stem = word_rows(features)[token], features.stems[token]
            pair = features.pairs[token]
            prefetch(rows + word * stride)
            prefetch(rows + stem * stride)
            prefetch(rows + pair * stride)
            listed_before[token], net.listed[count] = count, word
            count += word != 0
            net.listed[count] = stem
            count += stem != 0
            net.listed[count] = pair
            count += pair != 0
    listed_before[n_tokens] = count
    cut_clauses(net, codes, n_tokens)
    list_negations(net, codes, features.kept)
    for clause in range(net.n_clauses + 1):
        learner.first_listed[clause] = listed_before[net.first_token[clause]]
    for token in range(count):
        prefetch(learner.row_rates + net.listed[token])
    sum_rows(shape, net, learner)
    read_clauses(shape, net, 1 / (1 - learner.loss.dropout))


cdef inline void add_at_level(Network *net, float *table, int stride, f8 amount) noexcept nogil:
    add_scaled(table + net.level * stride, f8_splat(1 - net.upper_share), amount)
    if net.upper_share != 0:
        add_scaled(table + (net.level + 1) * stride, f8_splat(net.upper_share), amount)


cdef void back_from_stars(
    Shape shape, Network *net, Learner *learner, float overall, float aspect_weight,
    float overall_weight
) noexcept nogil:
    """Rate the review, and take half the squared error back to the hidden layer and the pools."""
    cdef int64_t width = width_of(shape, net), lane, term, unit, index
    cdef const float *truth = learner.truth
    cdef float reached
    cdef f8 error, active
    cdef f8 terms[DIRECT]
    cdef f8 products[HIDDEN]
    rate_review(shape, net, overall)
    for lane in range(learner.n_aspects + 1):
        reached = (net.stars[lane] - 3) / net.constants.reach
        learner.stars[lane] = 0 if isnan(truth[lane]) else (
            (net.stars[lane] - truth[lane])
            * (1 - reached * reached)
            * (aspect_weight if lane else overall_weight)
        )
    for unit in range(HIDDEN):
        products[unit] = f8_zero()
    for lane in range(0, width, 8):
        error = f8_load(learner.stars + lane)
        direct_terms(net, lane, terms)
        for term in range(DIRECT):
            index = term * width + lane
            add_at_level(
                net, learner.dense.direct + index, DIRECT * width, f8_mul(error, terms[term])
            )
            terms[term] = f8_mul(error, at_level(net, net.dense.direct + index, DIRECT * width))
        add_to(learner.pooled + OPINION * width + lane, terms[1])
        add_to(learner.pooled + SENTIMENT_BAG * width + lane, terms[2])
        learner.pooled[TONE * width] += f8_sum(terms[3])
        learner.pooled[SENTIMENT_BAG * width] += f8_sum(terms[4])
        for unit in range(HIDDEN):
            index = unit * width + lane
            add_scaled(learner.dense.second + index, f8_splat(net.hidden[unit]), error)
            products[unit] = f8_fma(f8_load(net.dense.second + index), error, products[unit])
    for unit in range(0, HIDDEN, 8):
        active = f8_where_less(f8_zero(), f8_load(net.hidden + unit), f8_sums(products + unit))
        add_to(learner.hidden + unit, active)
        add_at_level(net, learner.dense.level_bias + unit, HIDDEN, active)


cdef void back_from_hidden(Shape shape, Network *net, Learner *learner) noexcept nogil:
    """Leaves the gradient of the review's sums in `learner.pooled`."""
    cdef int64_t width = width_of(shape, net), start, index, part, cell
    cdef f8 products[8]
    cdef f8 hidden[HIDDEN_REGISTERS]
    cdef f8 value, product
    cdef float *gradient = learner.pooled
    cdef float *first_gradient = learner.dense.first
    cdef const float *first = net.dense.first
    cdef const float *pooled = net.pooled
    for part in range(HIDDEN_REGISTERS):
        hidden[part] = f8_load(learner.hidden + part * LANES)
    for index in range(POOLS * width + 1):
        value, product = f8_splat(pooled[index]), f8_zero()
        for part in range(HIDDEN_REGISTERS):
            cell = index * HIDDEN + part * LANES
            add_scaled(first_gradient + cell, value, hidden[part])
            product = f8_fma(f8_load(first + cell), hidden[part], product)
        products[index & 7] = product
        if index & 7 == 7:
            add_to(gradient + index - 7, f8_sums(products))
    # The attention is also the divisor of the first three pools.
    for start in range(0, width, 8):
        product = f8_zero()
        for part in range(<int>ATTENTION + 1):
            cell = part * width + start
            product = f8_fma(f8_load(gradient + cell), f8_load(pooled + cell), product)
        add_scaled(gradient + ATTENTION * width + start, f8_splat(-1), product)
    normalise(net, gradient, gradient)


cdef void find_seeds(Network *net, Learner *learner, const uint32_t *codes) noexcept nogil:
    """Count each clause's seeds by lane, into `learner.topics`."""
    cdef int index, token
    cdef int32_t word, before
    cdef const Seed *seed
    memset(learner.topics, 0, (net.n_clauses + 1) * net.width * sizeof(float))
    for index in range(net.n_marked):
        token = net.marked[index]
        word = codes[token] >> FLAG_BITS
        if net.features.flags[token] >> SEED_SHIFT:
            before = <int32_t>(codes[token - 1] >> FLAG_BITS) if token else -1
            seed = learner.seeds + (net.features.flags[token] >> SEED_SHIFT) - 1
            while seed.word == word:
                if seed.word_before == -1 or seed.word_before == before:
                    learner.topics[net.marked_clauses[index] * net.width + seed.lane] += 1
                seed += 1


cdef void back_to_clauses(Shape shape, Network *net, Learner *learner) noexcept nogil:
    """Turn the seed counts into gradients of the logits, and find those of the sentiments."""
    cdef int64_t width = width_of(shape, net), clause, lane, cell
    cdef const float *sums = learner.pooled
    cdef f8 topic, sentiment, strength, opinion, by_topic, by_sentiment, target
    cdef f8 mean, shared, seeds, background, unseeded, pull, one = f8_splat(1)
    for clause in range(net.n_clauses):
        mean = shared = seeds = background = f8_zero()
        for lane in range(0, width, 8):
            cell = clause * width + lane
            topic, sentiment = f8_load(net.topics + cell), f8_load(net.sentiments + cell)
            strength = f8_mul(f8_load(sums + STRENGTH * width + lane), sentiment)
            opinion = f8_add(f8_load(sums + OPINION * width + lane), strength)
            by_topic = f8_fma(opinion, sentiment, f8_load(sums + ATTENTION * width + lane))
            by_sentiment = f8_fma(
                f8_add(opinion, strength), topic, f8_load(sums + TONE * width + lane)
            )
            if clause == 0:
                by_sentiment = f8_add(by_sentiment, f8_load(sums + OPENING * width + lane))
            by_sentiment = f8_mul(by_sentiment, f8_sub(one, f8_mul(sentiment, sentiment)))
            f8_store(learner.sentiments + cell, by_sentiment)
            f8_store(net.stars + lane, by_topic)
            mean, shared = f8_fma(topic, by_topic, mean), f8_add(shared, by_sentiment)
            seeds = f8_add(seeds, f8_load(learner.topics + cell))
            background = f8_fma(topic, f8_load(learner.background + lane), background)
        # Lane 0 holds the sentiment that every lane shares.
        cell = clause * width
        f8_store(learner.sentiments + cell, f8_fma(
            f8_sub(one, except_first_lane()),
            f8_splat_sum(shared),
            f8_mul(except_first_lane(), f8_load(learner.sentiments + cell)),
        ))
        # Cross-entropy pulls a clause to its seeds' lanes or, with none, to the background.
        mean, seeds = f8_splat_sum(mean), f8_splat_sum(seeds)
        unseeded = f8_where_less(seeds, f8_splat(0.5), one)
        pull = f8_fma(
            unseeded,
            f8_splat(learner.loss.unseeded - learner.loss.seeded),
            f8_splat(learner.loss.seeded),
        )
        seeds = f8_div(pull, f8_fma(unseeded, f8_splat_sum(background), seeds))
        for lane in range(0, width, 8):
            cell = clause * width + lane
            topic = f8_load(net.topics + cell)
            background = f8_mul(topic, f8_load(learner.background + lane))
            target = f8_fma(unseeded, background, f8_load(learner.topics + cell))
            by_topic = f8_mul(topic, f8_add(f8_sub(f8_load(net.stars + lane), mean), pull))
            by_topic = f8_sub(by_topic, f8_mul(seeds, target))
            f8_store(learner.topics + cell, by_topic)
            add_to(learner.dense.topic_bias + lane, by_topic)


cdef void step_rows(Shape shape, Network *net, Learner *learner) noexcept nogil:
    cdef int64_t width = width_of(shape, net), clause, lane, cell, index
    cdef Negation negation
    cdef const float *row_rates = learner.row_rates
    cdef float *rows
    cdef float *row
    cdef float rate
    cdef f8 topic, sentiment, scale, carry = f8_splat(net.constants.carry)
    for lane in range(0, width, 8):
        rows = learner.rows + lane
        for clause in range(net.n_clauses):
            cell, scale = clause * width + lane, f8_splat(net.scales[clause])
            topic = f8_load(learner.topics + cell)
            topic = f8_fma(carry, f8_load(learner.topics + cell + width), topic)
            topic = f8_fma(topic, scale, f8_load(learner.pooled + TOPIC_BAG * width + lane))
            topic = f8_mul(topic, f8_load(learner.lane_rates + lane))
            sentiment = f8_load(learner.pooled + SENTIMENT_BAG * width + lane)
            sentiment = f8_fma(f8_load(learner.sentiments + cell), scale, sentiment)
            sentiment = f8_mul(sentiment, f8_load(learner.lane_rates + width + lane))
            f8_store(learner.topics + cell, topic)
            f8_store(learner.sentiments + cell, sentiment)
            for index in range(learner.first_listed[clause], learner.first_listed[clause + 1]):
                row, rate = rows + net.listed[index] * (2 * width), -row_rates[net.listed[index]]
                add_scaled(row + width, f8_splat(rate), sentiment)
                add_scaled(row, f8_splat(rate), topic)
        for index in range(net.n_negations):
            negation = net.negations[index]
            if not negation.row:
                continue
            row, rate = rows + negation.row * 2 * width, -row_rates[negation.row]
            cell = negation.clause * width + lane
            sentiment = f8_load(learner.sentiments + cell)
            add_scaled(row + width, f8_splat(rate * negation.sentiment), sentiment)
            add_scaled(row, f8_splat(rate * negation.topic), f8_load(learner.topics + cell))


cdef void learn_review(
    Shape shape, Network *net, Learner *learner, const uint32_t *codes, int64_t n_tokens
) noexcept nogil:
    """Step the review's rows, and add to the gradients of the dense weights."""
    start_review(net)
    if n_tokens:
        read_window(shape, net, learner, codes, n_tokens)
        find_seeds(net, learner, codes)
    pool_review(shape, net)
    memset(learner.pooled, 0, POOLS * width_of(shape, net) * sizeof(float))
    memset(learner.hidden, 0, sizeof(learner.hidden))
    if isnan(learner.overall):
        back_from_stars(shape, net, learner, NAN, 1, learner.loss.overall)
    else:
        back_from_stars(shape, net, learner, learner.overall, 1, 0)
        back_from_stars(shape, net, learner, NAN, learner.loss.text_only, learner.loss.overall)
    back_from_hidden(shape, net, learner)
    back_to_clauses(shape, net, learner)
    step_rows(shape, net, learner)


cdef void step_dense(
    float *weights, float *gradients, float *squares, const float *rates, int64_t size
) noexcept nogil:
    """AdaGrad."""
    cdef int64_t index
    cdef f8 gradient, square, change
    for index in range(0, size, 8):
        gradient = f8_load(gradients + index)
        square = f8_fma(gradient, gradient, f8_load(squares + index))
        change = f8_div(f8_mul(gradient, f8_load(rates + index)), f8_sqrt(square))
        f8_store(weights + index, f8_sub(f8_load(weights + index), change))
        f8_store(squares + index, square)
        f8_store(gradients + index, f8_zero())


def learn(inputs, weights, targets, rates, const int64_t[::1] reviews, uint64_t random):
    """Take a step for each of the reviews, on its first window. The weights change in place."""
    cdef const uint32_t[::1] codes = inputs.codes
    cdef const int64_t[::1] offsets = inputs.offsets
    cdef const int8_t[::1] sides = inputs.sides
    cdef float heading_shift = inputs.heading_shift
    cdef const int32_t[:, ::1] words = inputs.words
    cdef const uint64_t[::1] slots = inputs.slots
    cdef float[:, ::1] rows = weights.rows
    cdef float[::1] dense = weights.dense
    cdef const double[::1] overall = targets.overall
    cdef const float[:, ::1] truth = targets.ratings
    cdef const int32_t[:, ::1] seeds = targets.seeds
    cdef const float[::1] row_rates = rates.rows, lane_rates = rates.lanes
    cdef const float[::1] dense_rates = rates.dense
    cdef float[::1] gradients = rates.dense_gradients, squares = rates.dense_squares
    cdef int width = rows.shape[1] // 2, lane, n_tokens
    cdef int64_t index, review, coming, start
    cdef const uint32_t *window
    cdef Learner learner
    learner.loss, learner.n_aspects = targets.loss._asdict(), truth.shape[1] - 1
    learner.rows, learner.seeds = &rows[0, 0], <const Seed *>&seeds[0, 0]
    learner.row_rates, learner.lane_rates = &row_rates[0], &lane_rates[0]
    learner.dense = dense_parts(&gradients[0], width)
    cdef Network *net = new_network(
        inputs.constants._asdict(), &words[0, 0], &slots[0], slots.shape[0], &dense[0], width,
        2 * WINDOW + POOLS + 3
    )
    learner.pooled = net.spare
    learner.stars = learner.pooled + POOLS * width
    learner.background = learner.stars + width
    learner.sentiments = learner.background + width
    learner.topics = learner.sentiments + WINDOW * width
    net.heading_shift = heading_shift
    with nogil:
        for lane in range(width):
            learner.background[lane] = lane == 0 or lane > learner.n_aspects
        for index in range(reviews.shape[0]):
            if index + 2 < reviews.shape[0]:
                prefetch(&offsets[reviews[index + 2]])
                coming = reviews[index + 1]
                prefetch(&truth[coming, 0])
                prefetch(&overall[coming])
                ask_for_review(codes, sides, offsets, coming)
            review = reviews[index]
            start = offsets[review]
            n_tokens = min(offsets[review + 1] - start, <int64_t>WINDOW)
            window = &codes[start] if n_tokens else NULL
            net.sides = &sides[start] if n_tokens and sides.shape[0] else NULL
            drop_tokens(net.features.kept, learner.loss.dropout, n_tokens, &random)
            learner.truth, learner.overall = &truth[review, 0], overall[review]
            if width == LANES:
                learn_review(<OneRegister>NULL, net, &learner, window, n_tokens)
            else:
                learn_review(<AnyWidth>NULL, net, &learner, window, n_tokens)
            if (index + 1) % BATCH == 0 or index + 1 == reviews.shape[0]:
                step_dense(&dense[0], &gradients[0], &squares[0], &dense_rates[0], dense.shape[0])
    free(net)


def merge(float[:, ::1] rows, float[:, ::1] first, float[:, ::1] second, const float[::1] shares):
    """Move each row by its share of both replicas' changes, and start them again from there."""
    cdef int64_t row, lane
    cdef f8 before, change
    with nogil:
        for row in range(rows.shape[0]):
            for lane in range(0, rows.shape[1], 8):
                before = f8_load(&rows[row, lane])
                change = f8_add(
                    f8_sub(f8_load(&first[row, lane]), before),
                    f8_sub(f8_load(&second[row, lane]), before),
                )
                before = f8_fma(f8_splat(shares[row]), change, before)
                f8_store(&rows[row, lane], before)
                f8_store(&first[row, lane], before)
                f8_store(&second[row, lane], before)
