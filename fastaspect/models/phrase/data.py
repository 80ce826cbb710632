"""From a training corpus to the phrases, seed counts and levels that a phrase model learns from."""

from dataclasses import dataclass

import numpy as np

from fastaspect._kernels.layout import padded
from fastaspect._utils.arrays import Floats, Ids, Ints, divide
from fastaspect._utils.limits import MAX_TABLE_CELLS, check_limit
from fastaspect.corpus.scale import Levels
from fastaspect.errors import warn
from fastaspect.models.base.training import Training
from fastaspect.models.phrase.vocabulary import Indexed, PhraseVocabulary
from fastaspect.text.flat import Phrases

# A small corpus needs its rare words, so `min_count` is at most about its phrases over this.
_PHRASES_A_COUNT = 10_000


@dataclass(frozen=True, eq=False)
class PhraseData:
    """The training corpus as a phrase model sees it.

    `seed_counts`, as (heads, topics), are the seeds' pseudo-counts. `overall_level` has each
    review's level, which is `overall_levels.count` where the rating is missing.
    """

    vocabulary: PhraseVocabulary
    phrases: Indexed
    weights: Ints | None
    head_counts: Floats
    seed_counts: Floats
    overall_levels: Levels
    overall_level: Ids
    n_aspects: int

    @property
    def n_topics(self) -> int:
        return int(self.seed_counts.shape[1])


def phrase_data(
    training: Training,
    phrases: Phrases,
    min_count: int,
    n_background: int,
    seed_weight: float,
    *,
    learns_from_labels: bool,
) -> PhraseData:
    weights = training.phrase_weights
    total = len(phrases.heads) if weights is None else int(weights.sum())
    min_count = min(min_count, 1 + total // _PHRASES_A_COUNT)
    vocabulary, is_seed, found = PhraseVocabulary.of(phrases, weights, training.setting, min_count)
    # With no phrase at all there is nothing to match seeds with, and the priors still serve.
    if total:
        training.report_seeds(found, learns_from_labels=learns_from_labels, among="phrases")
    else:
        warn("the corpus has no phrases, so the model rates from overall ratings alone")
    indexed = vocabulary.index(phrases)
    weights = None if weights is None else weights[indexed.origins]
    head_counts = np.bincount(indexed.heads, weights, len(vocabulary.heads)).astype(np.float64)
    # A pseudo-count of 1 is negligible in a large corpus, so it grows with the seed's frequency.
    frequencies = is_seed * head_counts[:, None]
    # An aspect with rare seeds would be outweighed, and fill up with what fits nowhere else.
    sizes = frequencies.sum(axis=0)
    frequencies *= np.maximum(divide(sizes.mean() / 2, sizes, 1), 1)
    seed_counts = is_seed + seed_weight * frequencies
    # With no seeds to tell them apart, a background topic would hide an aspect.
    n_background = 0 if training.unaided else n_background
    words = len(vocabulary.heads) + 11 * len(vocabulary.modifiers)
    cells = words * padded(is_seed.shape[1] + n_background)
    check_limit("the size of the model's tables (raise min_count)", cells, MAX_TABLE_CELLS)
    levels = Levels.covering(training.overall, training.setting.scale)
    return PhraseData(
        vocabulary,
        indexed,
        weights,
        head_counts,
        np.pad(seed_counts, ((0, 0), (0, n_background))),
        levels,
        levels.index(training.overall),
        is_seed.shape[1],
    )
