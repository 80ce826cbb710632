"""LARAM's inference on one review, from the equations, with dense matrices."""

import numpy as np
from scipy.special import digamma, softmax

TOPIC_SWEEPS, RATING_SWEEPS, LENGTH_OFFSET = 2, 2, 20


def sentiments_of(segments, table):
    """u, as (segments, topics): each segment's summed weights, scaled by the review's length."""
    return sums_of(segments, table) / np.sqrt(sum(map(len, segments)) + LENGTH_OFFSET)


def sums_of(segments, table):
    return np.array([table[words].sum(axis=0) for words in segments]).reshape(-1, table.shape[1])


def moments(shares, sentiments):
    """E[t] and E[t tᵀ]."""
    parts = shares * sentiments
    totals = parts.sum(axis=0)
    covariance = np.diag((parts * sentiments).sum(axis=0)) - parts.T @ parts
    return totals, np.outer(totals, totals) + covariance


def squared_error(rating, shares, sentiments, means, variances):
    """E[(rating - a · t)²]."""
    totals, second = moments(shares, sentiments)
    quadratic = (second * (np.outer(means, means) + np.diag(variances))).sum()
    return rating**2 - 2 * rating * means @ totals + quadratic


def infer(segments, rating, log_topics, table, alpha, noise, weight_variance):
    """The segments' shares, and the weights' means and variances."""
    n_topics = table.shape[1]
    logs, sentiments = sums_of(segments, log_topics), sentiments_of(segments, table)
    shares, one_hot = np.zeros(logs.shape), np.eye(n_topics)
    means, variances = np.ones(n_topics), np.full(n_topics, weight_variance)
    for sweep in range(TOPIC_SWEEPS + RATING_SWEEPS):
        log_proportions = digamma(alpha + shares.sum(axis=0))
        for segment in range(len(segments)):
            logits = logs[segment] + log_proportions
            for topic in range(n_topics if sweep >= TOPIC_SWEEPS and not np.isnan(rating) else 0):
                shares[segment] = one_hot[topic]
                error = squared_error(rating, shares, sentiments, means, variances)
                logits[topic] -= error / (2 * noise)
            shares[segment] = softmax(logits)
        if sweep >= TOPIC_SWEEPS - 1 and not np.isnan(rating):
            totals, second = moments(shares, sentiments)
            # The part of the covariance that is not diagonal acts on the old means.
            lagged = (shares * sentiments).T @ (shares * sentiments)
            prior = noise / weight_variance
            means = np.linalg.solve(
                prior * one_hot + second + lagged, prior + rating * totals + lagged @ means
            )
            variances = noise / (prior + np.diag(second))
    return shares, means, variances


def slopes(segments, rating, shares, table, means, variances):
    """The gradient of minus half the squared error in the table. Central differences are exact."""

    def error(changed):
        return squared_error(rating, shares, sentiments_of(segments, changed), means, variances)

    gradient = np.zeros(table.shape)
    for word in {word for words in segments for word in words}:
        for topic in range(table.shape[1]):
            step = np.zeros(table.shape)
            step[word, topic] = 1
            gradient[word, topic] = (error(table - step) - error(table + step)) / 4
    return gradient
