"""Turns a review's reading into ratings, with weights that are learnt from the aspect ratings.

A rating is its prior plus a weighted sum of two numbers for every topic: how far the topic's
phrases lean from the prior, and how much is said of it. The weights vary linearly with the overall
rating, and reviews without one have their own.
"""

import numpy as np

from fastaspect._kernels import fastest
from fastaspect._kernels.gibbs import context_product
from fastaspect._kernels.layout import vector_rows
from fastaspect._utils.arrays import Floats, Floats32, Ids
from fastaspect.models.phrase.gibbs.chain import Documents
from fastaspect.models.phrase.joint import Joint, Reading
from fastaspect.models.phrase.vocabulary import Indexed

# In a topic's lean, the prior weighs as much as this many phrases.
_PRIOR_PHRASES = 2
# Puts how much is said on the scale of the leans, so that one penalty suits both.
_TALK_SCALE = 0.4
# A ridge penalty, centred on the weights by which each aspect follows only its own lean.
_PENALTY = 5.0
# The weights settle long before a large corpus ends, so the fit takes an even sample.
_MOST_REVIEWS = 100_000
_FEWEST_REVIEWS = 1_000
_MOST_PRODUCTS = 2e10
_BLOCK_PRODUCTS = 1 << 26


def fit_weights(
    joint: Joint, phrases: Indexed, overall: Floats, truth: Floats, n_jobs: int | None
) -> Floats32:
    """The weights, as (contexts, 2 × topics, aspects)."""
    levels, n_aspects, n_features = joint.overall_levels, truth.shape[1], 2 * joint.heads.shape[1]
    affordable = _MOST_PRODUCTS / (n_aspects * (2 * n_features) ** 2)
    most = int(np.clip(affordable, _FEWEST_REVIEWS, _MOST_REVIEWS))
    reviews = np.flatnonzero(~np.isnan(truth).all(axis=1))
    if len(reviews) > most:
        reviews = reviews[np.arange(most) * len(reviews) // most]
    heads, modifiers, offsets, contexts = Documents.of(
        phrases, levels.index(overall[reviews]), reviews
    )
    sample = Indexed(heads, modifiers, offsets, offsets)

    def read(contexts: Ids) -> tuple[Floats, Floats]:
        """The features, and what the ratings have beyond the prior and their own lean."""
        reading = joint.read(sample, contexts, hard=False, n_jobs=n_jobs)
        features = _features(joint, reading, contexts).astype(np.float64)
        simple = joint.expected_stars[contexts] + features[:, : n_features // 2]
        return features, truth[reviews] - simple[:, :n_aspects]

    features, errors = read(contexts)
    rated, tilts = contexts < levels.count, (levels.stars - 4) / 2
    tilted = features[rated] * tilts[contexts[rated], None]
    shared, slopes = np.split(_ridge(np.hstack([features[rated], tilted]), errors[rated]), 2)
    unrated = _ridge(*read(np.full_like(contexts, levels.count)))
    weights = np.concatenate([shared + tilts[:, None, None] * slopes, unrated[None]])
    return np.asarray(weights + np.eye(n_features, n_aspects), np.float32)


def combine(joint: Joint, reading: Reading, contexts: Ids, weights: Floats32) -> Floats:
    """Each review's ratings in stars, as (reviews, aspects)."""
    features, matrices = _features(joint, reading, contexts), vector_rows(weights)
    shifts = np.empty((len(contexts), matrices.shape[2]), np.float32)
    step = _BLOCK_PRODUCTS // matrices[0].size
    for start in range(0, len(contexts), step):
        rows = slice(start, start + step)
        fastest(context_product).multiply(features[rows], contexts[rows], matrices, shifts[rows])
    aspects = slice(weights.shape[2])
    return np.asarray(joint.expected_stars[contexts, aspects] + shifts[:, aspects], np.float64)


def _features(joint: Joint, reading: Reading, contexts: Ids) -> Floats32:
    leans = (
        reading.weighted_stars - reading.mass * joint.expected_stars.astype(np.float32)[contexts]
    )
    features = np.stack([leans, reading.mass * np.float32(_TALK_SCALE)], axis=1)
    features /= reading.mass[:, None] + np.float32(_PRIOR_PHRASES)
    return np.ascontiguousarray(features.reshape(len(contexts), 2 * leans.shape[1]))


def _ridge(features: Floats, targets: Floats) -> Floats:
    """A ridge regression for each column of targets, over the rows where it is present."""
    weights = np.zeros((features.shape[1], targets.shape[1]))
    penalty = _PENALTY * np.eye(features.shape[1])
    for column, target in enumerate(targets.T):
        present = ~np.isnan(target)
        if present.any():
            rows = features[present]
            weights[:, column] = np.linalg.solve(rows.T @ rows + penalty, rows.T @ target[present])
    return weights
