"""The exact collapsed Gibbs sweep of ARID and SATM: every draw sees every draw before it."""

from libc.math cimport log
from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t, uint64_t

from fastaspect._kernels.common.rng cimport draw_index, random_bits_at
from fastaspect._kernels.common.sizes cimport MAX_LEVELS, MAX_WIDTH


def sweep(
    const int32_t[::1] heads,                   # IN
    const int32_t[::1] modifiers,               # IN
    const int64_t[::1] offsets,                 # IN
    const int32_t[::1] contexts,                # IN  one for each document
    const int32_t[::1] polarities,              # IN  one for each modifier; all 0 in ARID
    const float[:, ::1] head_prior,             # IN  (heads, width)
    const double[::1] head_prior_totals,        # IN  (width,)
    double smoothing,                           # IN  the prior of every modifier
    const float[:, :, ::1] level_prior,         # IN  (levels, contexts, width)  λ β
    const double[:, ::1] level_prior_totals,    # IN  (contexts, width)
    const float[:, :, ::1] polarity_prior,      # IN  (polarities, levels, width)
    const double[:, ::1] polarity_prior_totals,  # IN  (levels, width)
    Py_ssize_t n_topics,
    double alpha,
    uint64_t key,
    Py_ssize_t first_document,
    Py_ssize_t stop_document,
    uint16_t[::1] topics,                       # INOUT (phrases,)
    uint8_t[::1] levels,                        # INOUT (phrases,)
    int32_t[:, ::1] head_counts,                # INOUT each table, then its sums on axis 0
    int32_t[::1] head_totals,
    int32_t[:, :, ::1] modifier_counts,         # (modifiers, levels, width); in ARID it is
    int32_t[:, ::1] modifier_totals,            # (modifiers, 1, level width)
    int32_t[:, :, ::1] level_counts,
    int32_t[:, ::1] level_totals,
    int32_t[:, :, ::1] polarity_counts,
    int32_t[:, ::1] polarity_totals,
):
    """Returns the sum of the logs of the phrases' total weights."""
    cdef double score = 0
    cdef Py_ssize_t n_levels = level_prior.shape[0]
    cdef Py_ssize_t document, context, phrase, topic, level, head, modifier, polarity, row, column
    cdef Py_ssize_t step
    cdef bint by_level = modifier_counts.shape[1] == 1
    cdef double smoothing_total = smoothing * modifier_counts.shape[0], total, of_topic, weight
    cdef double cumulative[MAX_WIDTH * MAX_LEVELS]
    cdef int64_t topic_counts[MAX_WIDTH]
    cdef int32_t change

    if n_topics > MAX_WIDTH or n_levels > MAX_LEVELS:
        raise ValueError("too many topics or levels")
    with nogil:
        for document in range(first_document, stop_document):
            context = contexts[document]
            for topic in range(n_topics):
                topic_counts[topic] = 0
            for phrase in range(offsets[document], offsets[document + 1]):
                topic_counts[topics[phrase]] += 1

            # A phrase takes two steps: the first removes it and draws, the second adds it.
            for step in range(2 * offsets[document], 2 * offsets[document + 1]):
                phrase, change = step // 2, 1 if step % 2 else -1
                head, modifier = heads[phrase], modifiers[phrase]
                topic, level, polarity = topics[phrase], levels[phrase], polarities[modifier]
                row, column = 0 if by_level else level, level if by_level else topic
                topic_counts[topic] += change
                head_counts[head, topic] += change
                head_totals[topic] += change
                modifier_counts[modifier, row, column] += change
                modifier_totals[row, column] += change
                level_counts[level, context, topic] += change
                level_totals[context, topic] += change
                polarity_counts[polarity, level, topic] += change
                polarity_totals[level, topic] += change
                if change > 0:
                    continue

                total = 0
                for topic in range(n_topics):
                    of_topic = (
                        (topic_counts[topic] + alpha)
                        * (head_counts[head, topic] + <double>head_prior[head, topic])
                        / (head_totals[topic] + head_prior_totals[topic])
                        / (level_totals[context, topic] + level_prior_totals[context, topic])
                    )
                    for level in range(n_levels):
                        row, column = 0 if by_level else level, level if by_level else topic
                        weight = of_topic * (
                            level_counts[level, context, topic]
                            + <double>level_prior[level, context, topic]
                        )
                        weight *= modifier_counts[modifier, row, column] + smoothing
                        weight /= modifier_totals[row, column] + smoothing_total
                        if not by_level:
                            weight *= (
                                polarity_counts[polarity, level, topic]
                                + <double>polarity_prior[polarity, level, topic]
                            )
                            weight /= (
                                polarity_totals[level, topic] + polarity_prior_totals[level, topic]
                            )
                        total += weight
                        cumulative[topic * n_levels + level] = total
                score += log(total)
                column = draw_index(cumulative, n_topics * n_levels, random_bits_at(key, phrase))
                topics[phrase] = <uint16_t>(column // n_levels)
                levels[phrase] = <uint8_t>(column % n_levels)
    return score
