"""More seeds, from what the aspect ratings show.

"Great location" and "great value" share their modifiers, so a topic model readily lumps them
together. But only the first goes with a location rating above the reviewer's other ratings.
"""

import numpy as np

from fastaspect._utils.arrays import Floats, divide, group_means, present_mean
from fastaspect.models.phrase.data import PhraseData
from fastaspect.models.phrase.gibbs.polarity import mean_above_usual

# A head must be this many standard errors from no effect, which chance gives one in 2,000.
_SIGNIFICANT = 3.3
# Stars of the aspect for a star of praise. Words for the whole ("hotel") stay below it.
_STEEP = 0.15


def seeds_from_labels(data: PhraseData, truth: Floats) -> Floats:
    """New seeds, as (heads, topics): their praise goes with one aspect, or clearly with none."""
    from scipy.sparse import csr_matrix

    heads, modifiers, offsets, _ = data.phrases
    lengths, rated = np.diff(offsets), ~np.isnan(truth)
    praise = mean_above_usual(data, present_mean(truth.T))[modifiers]
    # Neither the overall rating nor a head's usual tone says which aspect it belongs to.
    for groups in np.repeat(data.overall_level, lengths), heads:
        praise -= divide(np.bincount(groups, praise), np.bincount(groups), 0)[groups]

    usual = group_means(truth, data.overall_level, data.overall_levels.count + 1)
    surprise = np.nan_to_num(truth - usual[data.overall_level])
    surprise -= rated * divide(surprise.sum(axis=1), rated.sum(axis=1), 0)[:, None]

    by_head = csr_matrix((praise, heads, offsets), (len(truth), len(data.head_counts)), copy=True)
    by_head.sum_duplicates()
    effect, squares = by_head.T @ surprise, by_head.power(2).T
    score = divide(effect, np.sqrt(np.asarray(squares @ surprise**2)), 0)
    slope = divide(effect, squares @ rated, 0)
    best = (score == score.max(axis=1, keepdims=True)) & (score > _SIGNIFICANT) & (slope > _STEEP)
    standard_error = divide(np.abs(slope), np.abs(score), np.inf)
    general = (slope + 2 * standard_error < _STEEP).all(axis=1, keepdims=True)
    n_background = data.n_topics - data.n_aspects
    found = np.hstack([best, np.repeat(general, n_background, axis=1) / max(n_background, 1)])
    return np.asarray(found * ~data.seed_counts.any(axis=1, keepdims=True))
