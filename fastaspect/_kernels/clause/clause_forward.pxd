# ClauseRater's network from tokens to stars, which the kernels that rate and learn both run.
# docs/clause-rater.md has the equations. Lane 0 is "general", then come the aspects, and the
# lanes that fill the last register are unnamed topics. A feature's row has its topic logits and
# then its sentiments. Row 0 holds zeros, and stands for no feature.
#
# A branch on the text could not be predicted. So a list is made by writing every candidate to its
# end, and moving the end past only those that belong.
from libc.math cimport isnan, sqrtf
from libc.stdint cimport int8_t, int32_t, int64_t, uint32_t, uint64_t
from libc.stdlib cimport calloc
from libc.string cimport memset

from fastaspect._kernels.clause.clause_features cimport WINDOW, Features, Word
from fastaspect._kernels.common.codes cimport CLAUSE_START, FLAG_BITS
from fastaspect._kernels.common.simd cimport (
    LANES, f8, f8_add, f8_div, f8_exp, f8_first, f8_fma, f8_load, f8_max, f8_mul, f8_splat,
    f8_splat_max, f8_splat_sum, f8_store, f8_sub, f8_tanh, f8_zero, prefetch
)


cdef enum:
    HIDDEN = 32
    HIDDEN_REGISTERS = 4
    LEVELS = 6  # 1 to 5 stars, then no overall rating
    DIRECT = 5  # terms that bypass the hidden layer

cdef enum:  # a word's flags
    NEGATOR = 1
    ENDS_NEGATION = 2
    COMMA = 4
    ROLE_SHIFT = 3  # above this many bits, three hold the word's role in finding headings
    SEED_SHIFT = 8  # a word's flags hold its first row in the table of seeds above this many bits

cdef enum:  # what a review's clauses are pooled into: one value a lane each, then the length
    OPINION
    STRENGTH
    ATTENTION
    TONE
    OPENING
    TOPIC_BAG
    SENTIMENT_BAG
    POOLS

# Described in models/clause/network.py.
cdef struct Constants:
    float damping, carry, reach, flip, clause_padding, review_padding, topic_bag, sentiment_bag
    float mention, negation_scope, shortest_clause

# What a negation adds to a clause: a row, with a factor on each of its halves.
cdef struct Negation:
    int32_t row, clause
    float topic, sentiment

cdef struct Dense:
    float *topic_bias  # [width]
    float *direct  # [LEVELS, DIRECT, width]
    float *level_bias  # [LEVELS, HIDDEN]
    float *first  # [POOLS * width + 1, HIDDEN]
    float *second  # [HIDDEN, width]

cdef struct Network:
    Constants constants
    float heading_shift
    int width
    const Word *words
    const uint64_t *slots
    uint64_t slot_mask
    Dense dense
    # One window of one review.
    const int8_t *sides  # of each token, from models/clause/headings.py; NULL if all are 0
    int n_clauses, n_marked, n_negations
    Features features
    uint32_t listed[3 * WINDOW]  # the rows that the tokens add, in their order
    uint32_t marked[WINDOW]  # the tokens that start a clause, or whose word needs a second look
    int32_t marked_clauses[WINDOW]
    Negation negations[3 * WINDOW]
    int32_t first_token[WINDOW + 2]
    float scales[WINDOW]
    float *topics  # [clauses, width]
    float *sentiments  # [clauses, width]
    # The whole review.
    int64_t all_clauses, all_tokens
    float *sums  # [POOLS, width]
    float *pooled  # [POOLS * width + 1]
    float from_text[HIDDEN]
    float hidden[HIDDEN]
    int level
    float upper_share  # of the level above, for a rating between whole stars
    float *stars  # [width]
    float *spare

# Tags that have a function compiled twice. With a constant width, the loops over lanes vanish.
ctypedef char *OneRegister
ctypedef short *AnyWidth
ctypedef fused Shape:
    OneRegister
    AnyWidth


cdef inline int64_t width_of(Shape shape, const Network *net) noexcept nogil:
    if Shape is OneRegister:
        return LANES
    else:
        return net.width


cdef inline Dense dense_parts(float *flat, int width) noexcept nogil:
    cdef Dense parts
    parts.topic_bias = flat
    parts.direct = parts.topic_bias + width
    parts.level_bias = parts.direct + LEVELS * DIRECT * width
    parts.first = parts.level_bias + LEVELS * HIDDEN
    parts.second = parts.first + (POOLS * width + 1) * HIDDEN
    return parts


cdef inline Network *new_network(
    Constants constants, const int32_t *words, const uint64_t *slots, int64_t n_slots,
    const float *dense, int width, int spare_rows
) except NULL:
    """A network and its working memory in one block, which the caller frees."""
    cdef size_t floats = (2 * WINDOW + 2 * POOLS + 2 + spare_rows) * <size_t>width
    cdef Network *net = <Network *>calloc(sizeof(Network) + 64 + floats * sizeof(float), 1)
    if net == NULL:
        raise MemoryError
    net.constants, net.width, net.words = constants, width, <const Word *>words
    net.slots, net.slot_mask = slots, n_slots - 1
    net.dense = dense_parts(<float *>dense, width)
    net.topics = <float *>((<size_t>(net + 1) + 63) & ~<size_t>63)
    net.sentiments = net.topics + WINDOW * width
    net.sums = net.sentiments + WINDOW * width
    net.pooled = net.sums + POOLS * width
    net.stars = net.pooled + (POOLS + 1) * width
    net.spare = net.stars + width
    return net


cdef inline void add_to(float *target, f8 amount) noexcept nogil:
    f8_store(target, f8_add(f8_load(target), amount))


cdef inline void add_scaled(float *target, f8 factor, f8 amount) noexcept nogil:
    f8_store(target, f8_fma(factor, amount, f8_load(target)))


cdef inline void start_review(Network *net) noexcept nogil:
    memset(net.sums, 0, POOLS * net.width * sizeof(float))
    net.all_clauses = net.all_tokens = net.n_clauses = net.n_marked = net.n_negations = 0


cdef inline void ask_for_review(
    const uint32_t[::1] codes, const int8_t[::1] sides, const int64_t[::1] offsets, int64_t review
) noexcept nogil:
    cdef int64_t token, start = offsets[review], stop = min(offsets[review + 1], start + 512)
    for token in range(start, stop, 16):
        prefetch(&codes[token])
    for token in range(start, stop if sides.shape[0] else start, 64):
        prefetch(&sides[token])


cdef inline void cut_clauses(Network *net, const uint32_t *codes, int n_tokens) noexcept nogil:
    """A clause starts where the tokenizer says, and after a comma unless it is too short."""
    cdef int64_t index, token, start = 0, count = 1, cut
    cdef int shortest = <int>net.constants.shortest_clause
    net.first_token[0] = 0
    for index in range(net.n_marked):
        token = net.first_token[count] = net.marked[index]
        cut = codes[token] & CLAUSE_START & (token != start)
        count, start = count + cut, max(start, token & -cut)
        net.marked_clauses[index], net.first_token[count] = count - 1, token + 1
        cut = (net.features.flags[token] & COMMA) != 0
        cut &= (token >= start + shortest) & (token + 1 < n_tokens)
        count, start = count + cut, max(start, token + 1 & -cut)
    net.first_token[count], net.n_clauses = n_tokens, count


cdef inline void list_negations(
    Network *net, const uint32_t *codes, const uint32_t *kept
) noexcept nogil:
    """A negated word gains a row, and its own and its stem's sentiments are flipped."""
    cdef int index, token, clause, stop, count = 0, scope = <int>net.constants.negation_scope
    cdef float change = net.constants.flip - 1
    cdef Word word
    for index in range(net.n_marked):
        if not net.features.flags[net.marked[index]] & NEGATOR:
            continue
        clause = net.marked_clauses[index]
        stop = min(<int>net.marked[index] + 1 + scope, net.first_token[clause + 1])
        for token in range(net.marked[index] + 1, stop):
            word = net.words[codes[token] >> FLAG_BITS]
            if word.flags & ENDS_NEGATION:
                break
            if kept == NULL or kept[token]:
                net.negations[count] = Negation(word.negated_row, clause, 1, 1)
                net.negations[count + 1] = Negation(word.row, clause, 0, change)
                net.negations[count + 2] = Negation(word.stem_row, clause, 0, change)
                count += 3
            # The next negator takes over.
            if word.flags & NEGATOR:
                break
    net.n_negations = count


cdef inline void add_headings(Network *net) noexcept nogil:
    """Move the shared sentiment of each clause that lies under a heading of pros or cons."""
    cdef int clause
    cdef float shift
    for clause in range(net.n_clauses):
        shift = net.heading_shift * net.sides[net.first_token[clause + 1] - 1]
        if shift:
            net.sentiments[clause * net.width] += shift
            net.sums[SENTIMENT_BAG * net.width] += shift / net.scales[clause]


cdef inline void scale_clauses(Shape shape, Network *net, float gain) noexcept nogil:
    """Each clause's topic logits and raw sentiments. `gain` makes up for dropped tokens."""
    cdef int64_t width = width_of(shape, net), clause, lane, length
    cdef f8 topic, sentiment, before, topic_bag, sentiment_bag, scale, bias
    cdef f8 carry = f8_splat(net.constants.carry)
    for clause in range(net.n_clauses):
        length = net.first_token[clause + 1] - net.first_token[clause]
        net.scales[clause] = 1 / sqrtf(length + net.constants.clause_padding)
    for lane in range(0, width, 8):
        before = topic_bag = sentiment_bag = f8_zero()
        bias = f8_load(net.dense.topic_bias + lane)
        for clause in range(net.n_clauses):
            topic = f8_load(net.topics + clause * width + lane)
            sentiment = f8_load(net.sentiments + clause * width + lane)
            topic_bag, sentiment_bag = f8_add(topic_bag, topic), f8_add(sentiment_bag, sentiment)
            scale = f8_splat(gain * net.scales[clause])
            topic = f8_mul(topic, scale)
            f8_store(net.topics + clause * width + lane, f8_add(f8_fma(carry, before, topic), bias))
            f8_store(net.sentiments + clause * width + lane, f8_mul(sentiment, scale))
            before = topic
        add_scaled(net.sums + TOPIC_BAG * width + lane, f8_splat(gain), topic_bag)
        add_scaled(net.sums + SENTIMENT_BAG * width + lane, f8_splat(gain), sentiment_bag)


cdef inline f8 except_first_lane() noexcept nogil:
    cdef float[8] lanes = [0, 1, 1, 1, 1, 1, 1, 1]
    return f8_load(lanes)


cdef inline void activate(Shape shape, Network *net) noexcept nogil:
    """The softmax over each clause's topics, and tanh of the shared plus the own sentiment."""
    cdef int64_t width = width_of(shape, net), clause, lane
    cdef float *values
    cdef f8 top, total, shared, part
    for clause in range(net.n_clauses):
        values = net.topics + clause * width
        top = f8_load(values)
        for lane in range(LANES, width, 8):
            top = f8_max(top, f8_load(values + lane))
        top, total = f8_splat_max(top), f8_zero()
        for lane in range(0, width, 8):
            # The floor keeps denormal numbers out of the products that follow.
            part = f8_exp(f8_max(f8_sub(f8_load(values + lane), top), f8_splat(-20)))
            f8_store(values + lane, part)
            total = f8_add(total, part)
        total = f8_splat_sum(total)
        for lane in range(0, width, 8):
            f8_store(values + lane, f8_div(f8_load(values + lane), total))
    for clause in range(net.n_clauses):
        values = net.sentiments + clause * width
        part = f8_load(values)
        shared = f8_splat(f8_first(part))
        f8_store(values, f8_tanh(f8_fma(part, except_first_lane(), shared)))
        for lane in range(LANES, width, 8):
            f8_store(values + lane, f8_tanh(f8_add(f8_load(values + lane), shared)))


cdef inline void read_clauses(Shape shape, Network *net, float gain) noexcept nogil:
    """Turn each clause's summed rows into topics and sentiments, and add those to the review's."""
    cdef int64_t width = width_of(shape, net), clause, lane
    cdef f8 topic, sentiment, weighted, opinion, strength, attention, tone
    scale_clauses(shape, net, gain)
    if net.sides != NULL:
        add_headings(net)
    activate(shape, net)
    for lane in range(0, width, 8):
        opinion = strength = attention = tone = f8_zero()
        for clause in range(net.n_clauses):
            topic = f8_load(net.topics + clause * width + lane)
            sentiment = f8_load(net.sentiments + clause * width + lane)
            weighted = f8_mul(topic, sentiment)
            opinion, strength = f8_add(opinion, weighted), f8_fma(weighted, sentiment, strength)
            attention, tone = f8_add(attention, topic), f8_add(tone, sentiment)
        add_to(net.sums + OPINION * width + lane, opinion)
        add_to(net.sums + STRENGTH * width + lane, strength)
        add_to(net.sums + ATTENTION * width + lane, attention)
        add_to(net.sums + TONE * width + lane, tone)
        if net.all_clauses == 0:
            add_to(net.sums + OPENING * width + lane, f8_load(net.sentiments + lane))
    net.all_clauses += net.n_clauses
    net.all_tokens += net.first_token[net.n_clauses]


cdef inline float brevity(Network *net) noexcept nogil:
    return sqrtf(net.constants.review_padding / (net.all_tokens + net.constants.review_padding))


cdef inline void normalise(Network *net, const float *source, float *target) noexcept nogil:
    """Scale each pool's sums to means. Gradients go back through the same factors."""
    cdef int width = net.width, lane, pool
    cdef f8 factors[POOLS]
    factors[TONE] = f8_splat(1 / (net.all_clauses + net.constants.damping))
    factors[OPENING] = f8_splat(0.5)
    factors[TOPIC_BAG] = f8_splat(net.constants.topic_bag * brevity(net))
    factors[SENTIMENT_BAG] = f8_splat(net.constants.sentiment_bag * brevity(net))
    for lane in range(0, width, 8):
        factors[OPINION] = factors[STRENGTH] = factors[ATTENTION] = f8_div(
            f8_splat(1),
            f8_add(f8_load(net.sums + ATTENTION * width + lane), f8_splat(net.constants.damping)),
        )
        for pool in range(<int>POOLS):
            f8_store(
                target + pool * width + lane,
                f8_mul(f8_load(source + pool * width + lane), factors[pool]),
            )


cdef inline void pool_review(Shape shape, Network *net) noexcept nogil:
    """The pooled values, and what they give the hidden layer."""
    cdef int64_t index, part
    cdef f8 totals[HIDDEN_REGISTERS]
    normalise(net, net.sums, net.pooled)
    net.pooled[POOLS * net.width] = brevity(net)
    for part in range(HIDDEN_REGISTERS):
        totals[part] = f8_zero()
    for index in range(POOLS * width_of(shape, net) + 1):
        for part in range(HIDDEN_REGISTERS):
            totals[part] = f8_fma(
                f8_splat(net.pooled[index]),
                f8_load(net.dense.first + index * HIDDEN + part * LANES),
                totals[part],
            )
    for part in range(HIDDEN_REGISTERS):
        f8_store(net.from_text + part * LANES, totals[part])


cdef inline f8 at_level(Network *net, const float *table, int stride) noexcept nogil:
    """Eight weights at the review's overall rating, from a table with a row for each level."""
    cdef f8 lower = f8_load(table + net.level * stride)
    if net.upper_share == 0:
        return lower
    cdef f8 upper = f8_load(table + (net.level + 1) * stride)
    return f8_fma(f8_sub(upper, lower), f8_splat(net.upper_share), lower)


cdef inline void direct_terms(Network *net, int lane, f8 *terms) noexcept nogil:
    terms[0] = f8_splat(1)
    terms[1] = f8_load(net.pooled + OPINION * net.width + lane)
    terms[2] = f8_load(net.pooled + SENTIMENT_BAG * net.width + lane)
    terms[3] = f8_splat(net.pooled[TONE * net.width])
    terms[4] = f8_splat(net.pooled[SENTIMENT_BAG * net.width])


cdef inline void rate_review(Shape shape, Network *net, float overall) noexcept nogil:
    """The stars of every lane, given the overall rating in stars, or NaN."""
    cdef int64_t width = width_of(shape, net), lane, unit, term, part
    cdef f8 total, weight, reach = f8_splat(net.constants.reach)
    cdef f8 terms[DIRECT]
    cdef f8 parts[4]
    if isnan(overall):
        net.level, net.upper_share = LEVELS - 1, 0
    else:
        overall = min(max(overall, <float>1), <float>5)
        net.level, net.upper_share = <int>overall - 1, overall - <int>overall
    for unit in range(0, HIDDEN, 8):
        total = at_level(net, net.dense.level_bias + unit, HIDDEN)
        total = f8_add(total, f8_load(net.from_text + unit))
        f8_store(net.hidden + unit, f8_max(total, f8_zero()))
    for lane in range(0, width, 8):
        total = f8_zero()
        direct_terms(net, lane, terms)
        for term in range(DIRECT):
            weight = at_level(net, net.dense.direct + term * width + lane, DIRECT * width)
            total = f8_fma(weight, terms[term], total)
        # Four sums do not wait for each other.
        parts[0], parts[1], parts[2], parts[3] = total, f8_zero(), f8_zero(), f8_zero()
        for unit in range(0, HIDDEN, 4):
            for part in range(4):
                weight = f8_load(net.dense.second + (unit + part) * width + lane)
                parts[part] = f8_fma(weight, f8_splat(net.hidden[unit + part]), parts[part])
        total = f8_add(f8_add(parts[0], parts[1]), f8_add(parts[2], parts[3]))
        f8_store(net.stars + lane, f8_fma(f8_tanh(f8_div(total, reach)), reach, f8_splat(3)))
