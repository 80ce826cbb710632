"""RABI's equations as the paper writes them, over every (head, modifier, rating, review)."""

import numpy as np


def iterate(phrases, head, modifier, level, topic, tau, smoothing=0.0):
    """One EM iteration on `phrases`, a list of (h, m, r, d).

    head[h, z] is p(h | z), modifier[m, z, s] is p(m | r_b) with r_b = (z, s), level[r, z, s] is
    p(r_b | r, z), and topic[r, z] is p(z | r). Returns those four, and the old log-likelihood.
    """
    n_reviews = 1 + max(d for *_, d in phrases)
    review = np.zeros((len(topic), n_reviews))
    for _, _, r, d in phrases:
        review[r, d] += 1
    rating = review.sum(axis=1) / review.sum()  # Eq. 17
    review /= np.maximum(review.sum(axis=1, keepdims=True), 1)  # Eq. 16

    counts = np.zeros((len(head), len(modifier), *level.shape))
    log_likelihood = 0.0
    for h, m, r, d in phrases:
        given_rating = modifier[m] * level[r] * (head[h] * topic[r])[:, None]
        joint = given_rating * review[r, d] * rating[r]  # Eq. 8
        counts[h, m, r] += joint / joint.sum()  # Eq. 7
        log_likelihood += np.log(given_rating.sum())

    def share(table, axis):
        return table / table.sum(axis, keepdims=True)

    return (
        share(counts.sum((1, 2, 4)) + tau + smoothing, 0),  # Eqs. 14 and 18
        share(counts.sum((0, 2)) + smoothing, 0),  # Eq. 12
        share(counts.sum((0, 1)), 2),  # Eq. 13
        share(counts.sum((0, 1, 4)) + 1, 1),  # Eq. 15, with the library's one pseudo-count
        log_likelihood,
    )


def posterior(joint, h, m, context):
    """Eq. 19, as (levels, topics). An unknown modifier says nothing."""
    modifier = joint.modifiers[m] if m < len(joint.modifiers) else 1.0
    weights = joint.heads[h].astype(float) * modifier * joint.priors[context]
    return weights / weights.sum(), weights.sum()


def read(joint, phrases, contexts, hard):
    """The sums of Eq. 21 for each review, its mentions (Eq. 20) and its log-likelihood."""
    mass, weighted, mentions = np.zeros((3, len(contexts), joint.heads.shape[1]))
    log_likelihood = np.zeros(len(contexts))
    for d, context in enumerate(contexts):
        for i in range(phrases.offsets[d], phrases.offsets[d + 1]):
            shares, total = posterior(joint, phrases.heads[i], phrases.modifiers[i], context)
            best = shares.sum(axis=0).argmax()
            if hard:
                shares = shares * (np.arange(shares.shape[1]) == best) / shares[:, best].sum()
            mass[d] += shares.sum(axis=0)
            weighted[d] += (shares * joint.stars).sum(axis=0)
            mentions[d, best] += 1
            log_likelihood[d] += np.log(total)
    return mass, weighted, mentions, log_likelihood
