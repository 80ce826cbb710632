"""What is known before reading any text: the rating bias, and aspect ratings given the overall."""

from typing import Literal

import numpy as np

from fastaspect._utils.arrays import (
    Floats,
    Ids,
    divide,
    group_means,
    normalised,
    present_mean,
    sum_by_group,
)
from fastaspect.corpus.access import entity_groups, ratings_table
from fastaspect.corpus.corpus import Corpus, require_corpus
from fastaspect.corpus.scale import Levels
from fastaspect.errors import InputError

# How much less likely an aspect rating is for each star that it lies from the overall rating.
DIAGONAL_DECAY = 0.25
# Ratings rarer than this, at either end, are too few to learn from.
_RARE_SHARE = 0.005


def rating_bias(
    corpus: Corpus, over: Literal["reviews", "entities"] = "reviews"
) -> dict[str, float]:
    """The mean overall rating minus the mean rating of each aspect, on the aspect scale.

    Parameters
    ----------
    corpus : Corpus
        Reviews with overall and aspect ratings. An aspect that nobody rated is left out.
    over : {"reviews", "entities"}
        Average over reviews (Eq. 1 of the RABI paper), or over entities' means (its Table 2).

    Examples
    --------
    >>> import fastaspect as fa
    >>> corpus = fa.Corpus.from_texts(["", ""], overall=[3, 4], aspect_ratings={"room": [4, 4]})
    >>> fa.rating_bias(corpus)
    {'room': -0.5}
    """
    if over not in ("reviews", "entities"):
        raise InputError(f"over must be 'reviews' or 'entities'; got {over!r}")
    aspects = list(require_corpus(corpus).aspect_ratings)
    overall = corpus.aspect_scale.from_stars(corpus.scale.to_stars(corpus.overall))
    table = np.column_stack([overall, ratings_table(corpus, aspects)])
    if over == "entities":
        entities, groups = entity_groups(corpus)
        table = group_means(table, groups, len(entities))
    means = present_mean(table)
    biases = zip(aspects, (means[0] - means[1:]).tolist(), strict=True)
    return {aspect: bias for aspect, bias in biases if not np.isnan(bias)}


def seen_range(stars: Floats) -> Floats | None:
    """The lowest and the highest rating, strays aside, or None if all are missing."""
    present = stars[~np.isnan(stars)]
    shares = [_RARE_SHARE, 1 - _RARE_SHARE]
    return np.quantile(present, shares, method="nearest") if len(present) else None


def near_diagonal(overall_levels: Levels, aspect_levels: Levels) -> Floats:
    """p(aspect level | overall level) for an aspect that nobody rated, as (overall, aspect)."""
    return normalised(DIAGONAL_DECAY ** np.abs(overall_levels.stars[:, None] - aspect_levels.stars))


def level_frequencies(level_of_review: Ids, levels: Levels) -> Floats:
    """p(overall level), with one review's worth of smoothing."""
    counts = np.bincount(level_of_review, minlength=levels.count + 1)[: levels.count]
    return normalised(counts + 1 / levels.count)


def aspect_given_overall(
    overall: Floats, truth: Floats, overall_levels: Levels, aspect_levels: Levels
) -> Floats:
    """β of the ARIM paper's Eq. 6, as (overall levels + 1, aspects, aspect levels).

    Ratings are in stars. Two reviews' worth of `near_diagonal` smooths each row. The last row
    serves reviews with no overall rating: the other rows summed over their frequencies.
    """
    rows = overall_levels.index(overall)
    counts = np.zeros((overall_levels.count + 1, truth.shape[1], aspect_levels.count + 1))
    np.add.at(counts, (rows[:, None], np.arange(truth.shape[1]), aspect_levels.index(truth)), 1)
    prior = near_diagonal(overall_levels, aspect_levels)[:, None]
    known = normalised(counts[:-1, :, :-1] + 2 * prior)
    summed = np.tensordot(level_frequencies(rows, overall_levels), known, 1)
    # Reviews with no overall rating count too: a corpus may have no other kind.
    weight = 2 + counts[:-1, :, :-1].sum((0, 2))[:, None]
    return np.concatenate([known, normalised(counts[-1, :, :-1] + weight * summed)[None]])


def mean_given_overall(overall: Floats, truth: Floats, levels: Levels) -> Floats:
    """The lookup table: each aspect's mean for each overall level, as (levels + 1, aspects).

    Ratings are in stars. An empty cell is its overall rating minus the bias. The last row, for
    reviews with no overall rating, is the mean over all reviews.
    """
    rows, present = levels.index(overall), ~np.isnan(truth)
    sums = sum_by_group(np.where(present, truth, 0), rows, levels.count + 1)
    counts = sum_by_group(present, rows, levels.count + 1)
    sums[-1], counts[-1] = sums.sum(0), counts.sum(0)
    stars = np.append(levels.stars, level_frequencies(rows, levels) @ levels.stars)
    bias = np.nan_to_num(paired_bias(overall, truth))
    return divide(sums, counts, np.clip(stars[:, None] - bias, 1, 5))


def paired_bias(overall: Floats, truth: Floats) -> Floats:
    """The bias over the reviews that have both ratings, which a few labels already pin down."""
    return present_mean(overall[:, None] - truth)
