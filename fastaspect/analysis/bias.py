"""Aspect ratings beside overall ratings, in the order of the latter (the RABI paper's Fig. 1)."""

from typing import Any, NamedTuple

import numpy as np

from fastaspect._utils.arrays import Floats, Mask, group_means
from fastaspect.corpus.access import entity_groups, ratings_table
from fastaspect.corpus.corpus import Corpus
from fastaspect.corpus.scale import Levels
from fastaspect.models.base.priors import paired_bias
from fastaspect.models.base.rater import Rater
from fastaspect.models.base.results import Ratings

_MOST_POINTS = 40
_FEWEST_ENTITIES = 3


class BiasFigure(NamedTuple):
    """Points in order of overall rating: `overall` is (points,), and `aspects` (aspects, points).

    A point is a run of entities if `by_entity`, and else a level of overall rating. `entities` has
    each point's entity number, if each is just one. For each aspect, `estimated` says that its line
    is the model's, and `gaps` is its mean height above the overall line.
    """

    by_entity: bool
    entities: list[int] | None
    estimated: Mask
    gaps: Floats
    overall: Floats
    aspects: Floats


def bias_figure(model: Rater[Any], corpus: Corpus, ratings: Ratings) -> BiasFigure | None:
    """The lines of the figure, on the model's aspect scale, or None with no overall ratings.

    An aspect that the reviewers did not rate is drawn from the model's ratings. Too few entities
    make no line, so then the reviews are lined up instead. `ratings` are the entities'.
    """
    scale, groups = model.aspect_scale_, entity_groups(corpus)[1]
    stars = corpus.scale.to_stars(corpus.overall)
    rated = ~np.isnan(stars)
    if not rated.any():
        return None
    overall = scale.from_stars(stars)
    given = scale.from_stars(corpus.aspect_scale.to_stars(ratings_table(corpus, ratings.aspects)))
    estimated = np.asarray(np.isnan(given[rated]).all(axis=0))
    by_entity = len(np.unique(groups[rated])) >= _FEWEST_ENTITIES
    if by_entity:
        means = group_means(np.column_stack([overall, given]), groups, len(ratings))
        table = np.column_stack([means[:, 0], np.where(estimated, ratings.ratings, means[:, 1:])])
        order = np.argsort(table[:, 0], kind="stable")[: np.isfinite(table[:, 0]).sum()]
        table = table[order]
        bins = np.arange(len(table)) * min(len(table), _MOST_POINTS) // len(table)
    else:
        table = np.column_stack([overall, np.where(estimated, model.predict(corpus), given)])[rated]
        levels = Levels.covering(stars, corpus.scale).index(stars[rated])
        bins = np.unique(levels, return_inverse=True)[1]
    points = group_means(table, bins.astype(np.int32), bins.max() + 1)
    entities = order.tolist() if by_entity and len(table) == len(points) else None
    gaps = -paired_bias(table[:, 0], table[:, 1:])
    return BiasFigure(by_entity, entities, estimated, gaps, points[:, 0], points[:, 1:].T)
