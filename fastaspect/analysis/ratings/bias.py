"""Aspect ratings beside overall ratings, in the order of the latter (the RABI paper's Fig. 1)."""

from itertools import compress
from typing import NamedTuple

import numpy as np

from fastaspect._utils.arrays import Floats, Ints, Mask, group_means
from fastaspect.corpus.access import ratings_table
from fastaspect.corpus.corpus import Corpus
from fastaspect.corpus.scale import Levels, Scale
from fastaspect.models.base.priors import paired_bias
from fastaspect.models.base.results import Ratings

_MOST_POINTS = 40
_FEWEST_ENTITIES = 3


class BiasFigure(NamedTuple):
    """Points in order of overall rating: `overall` is (points,), and `aspects` (aspects, points).

    A point is a run of entities if `by_entity`, and else a level of overall rating. For each
    aspect, `estimated` says that its line is the model's, and `gaps` is its mean height above the
    overall line.
    """

    by_entity: bool
    estimated: Mask
    gaps: Floats
    overall: Floats
    aspects: Floats


def bias_figure(
    corpus: Corpus, entities: Ints, ratings: Ratings, scale: Scale
) -> BiasFigure | None:
    """The lines of the figure on a model's aspect scale, or None if there is nothing to draw.

    `entities` has each review's row of `ratings`, which stand in for an aspect that the reviewers
    did not rate. Too few entities make no line, so then the reviewers' own ratings are lined up.
    """
    groups = entities.astype(np.int32)
    stars = corpus.scale.to_stars(corpus.overall)
    rated = ~np.isnan(stars)
    if not rated.any():
        return None
    overall = scale.from_stars(stars)
    # Only the aspects that reviewers rated, as a large corpus's table of all would be large too.
    is_given = np.array([aspect in corpus.aspect_ratings for aspect in ratings.aspects])
    names = list(compress(ratings.aspects, is_given))
    given = scale.from_stars(corpus.aspect_scale.to_stars(ratings_table(corpus, names)))

    def widened(table: Floats) -> Floats:
        whole = np.full((len(table), len(is_given)), np.nan)
        whole[:, is_given] = table
        return whole

    estimated = ~is_given
    estimated[is_given] = np.isnan(given)[rated].all(axis=0)
    by_entity = len(np.unique(groups[rated])) >= _FEWEST_ENTITIES
    if by_entity:
        means = group_means(np.column_stack([overall, given]), groups, len(ratings))
        lines = np.where(estimated, ratings.ratings, widened(means[:, 1:]))
        table = np.column_stack([means[:, 0], lines])
        order = np.argsort(table[:, 0], kind="stable")[: np.isfinite(table[:, 0]).sum()]
        table = table[order]
        bins = np.arange(len(table)) * min(len(table), _MOST_POINTS) // len(table)
    elif estimated.all():
        return None
    else:
        table = np.column_stack([overall[rated], widened(given[rated])])
        levels = Levels.covering(stars, corpus.scale).index(stars[rated])
        bins = np.unique(levels, return_inverse=True)[1]
    points = group_means(table, bins.astype(np.int32), bins.max() + 1)
    gaps = -paired_bias(table[:, 0], table[:, 1:])
    return BiasFigure(by_entity, estimated, gaps, points[:, 0], points[:, 1:].T)
