"""ARIM's exact collapsed Gibbs sweep: every draw sees every draw before it."""

from libc.math cimport log
from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t, uint64_t

from fastaspect._kernels.common.rng cimport draw_index, random_bits_at
from fastaspect._kernels.common.sizes cimport MAX_LEVELS, MAX_WIDTH


def sweep(
    const int32_t[::1] heads,                   # IN
    const int32_t[::1] modifiers,               # IN
    const int64_t[::1] offsets,                 # IN
    const int32_t[::1] contexts,                # IN  a row of level_priors for each review
    const uint8_t[:, ::1] missing,              # IN  (reviews, width)  1 where a rating is latent
    const float[:, :, ::1] level_priors,        # IN  (contexts, levels, width)  β
    const float[:, ::1] head_prior,             # IN  (heads, width)
    const double[::1] head_prior_totals,        # IN  (width,)
    double smoothing,                           # IN  the prior of every modifier
    Py_ssize_t n_topics,
    double alpha,
    uint64_t key,
    Py_ssize_t first_review,
    Py_ssize_t stop_review,
    uint16_t[::1] topics,                       # INOUT (phrases,)
    uint8_t[:, ::1] levels,                     # INOUT (reviews, width)
    int32_t[:, ::1] head_counts,                # INOUT (heads, width)
    int32_t[::1] head_totals,                   # INOUT (width,)
    int32_t[:, :, ::1] modifier_counts,         # INOUT (modifiers, levels, width)
    int32_t[:, ::1] modifier_totals,            # INOUT (levels, width)
):
    """Returns the sum of the logs of the phrases' total weights."""
    cdef double score = 0
    cdef Py_ssize_t n_levels = level_priors.shape[1], width = level_priors.shape[2]
    cdef Py_ssize_t review, phrase, topic, level, head, modifier
    cdef double smoothing_total = smoothing * modifier_counts.shape[0], total
    cdef double weights[MAX_WIDTH]
    cdef int64_t topic_counts[MAX_WIDTH]

    if width > MAX_WIDTH or n_levels > MAX_LEVELS:
        raise ValueError("too many topics or levels")
    with nogil:
        for review in range(first_review, stop_review):
            for topic in range(n_topics):
                topic_counts[topic] = 0
                if not missing[review, topic]:
                    continue
                for level in range(n_levels):
                    weights[level] = level_priors[contexts[review], level, topic]
                _draw_level(
                    modifiers, topics, offsets[review], offsets[review + 1], topic, smoothing,
                    random_bits_at(~key, review * width + topic), weights, &levels[review, topic],
                    modifier_counts, modifier_totals,
                )
            for phrase in range(offsets[review], offsets[review + 1]):
                topic_counts[topics[phrase]] += 1

            for phrase in range(offsets[review], offsets[review + 1]):
                head, modifier, topic = heads[phrase], modifiers[phrase], topics[phrase]
                level = levels[review, topic]
                topic_counts[topic] -= 1
                head_counts[head, topic] -= 1
                head_totals[topic] -= 1
                modifier_counts[modifier, level, topic] -= 1
                modifier_totals[level, topic] -= 1

                total = 0
                for topic in range(n_topics):
                    level = levels[review, topic]
                    total += (
                        (topic_counts[topic] + alpha)
                        * (head_counts[head, topic] + <double>head_prior[head, topic])
                        * (modifier_counts[modifier, level, topic] + smoothing)
                        / (
                            (head_totals[topic] + head_prior_totals[topic])
                            * (modifier_totals[level, topic] + smoothing_total)
                        )
                    )
                    weights[topic] = total
                score += log(total)
                topic = draw_index(weights, n_topics, random_bits_at(key, phrase))

                level = levels[review, topic]
                topics[phrase] = <uint16_t>topic
                topic_counts[topic] += 1
                head_counts[head, topic] += 1
                head_totals[topic] += 1
                modifier_counts[modifier, level, topic] += 1
                modifier_totals[level, topic] += 1
    return score


cdef void _draw_level(
    const int32_t[::1] modifiers,
    const uint16_t[::1] topics,
    Py_ssize_t start,
    Py_ssize_t stop,
    Py_ssize_t topic,
    double smoothing,
    uint64_t bits,
    double *weights,
    uint8_t *rating,
    int32_t[:, :, ::1] counts,
    int32_t[:, ::1] totals,
) noexcept nogil:
    """Draw one missing rating, from the prior in `weights` and the review's phrases on the topic.

    Those phrases share ψ, so each must see the ones before it. They are counted at every level in
    turn for that, and then taken out again at all levels but the one that is drawn.
    """
    cdef Py_ssize_t n_levels = totals.shape[0], phrase, level, drawn
    cdef double smoothing_total = smoothing * counts.shape[0], total

    for phrase in range(start, stop):
        if topics[phrase] == topic:
            counts[modifiers[phrase], rating[0], topic] -= 1
            totals[rating[0], topic] -= 1
    for phrase in range(start, stop):
        if topics[phrase] != topic:
            continue
        total = 0
        for level in range(n_levels):
            weights[level] *= counts[modifiers[phrase], level, topic] + smoothing
            weights[level] /= totals[level, topic] + smoothing_total
            total += weights[level]
            counts[modifiers[phrase], level, topic] += 1
            totals[level, topic] += 1
        for level in range(n_levels):
            weights[level] /= total

    for level in range(1, n_levels):
        weights[level] += weights[level - 1]
    drawn = draw_index(weights, n_levels, bits)
    rating[0] = <uint8_t>drawn
    for phrase in range(start, stop):
        if topics[phrase] == topic:
            for level in range(n_levels):
                counts[modifiers[phrase], level, topic] -= level != drawn
                totals[level, topic] -= level != drawn
