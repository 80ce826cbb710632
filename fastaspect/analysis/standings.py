"""How each rating stands against the average, and so each entity's strengths and weaknesses."""

from dataclasses import dataclass

import numpy as np

from fastaspect._utils.arrays import Floats, Ints, Mask, group_means
from fastaspect.corpus.access import entity_groups
from fastaspect.corpus.corpus import Corpus
from fastaspect.corpus.scale import Scale
from fastaspect.models.base.results import Ratings

# The gaps, in stars, from which a rating is "above" and "well above" the average.
STEPS = (0.2, 0.5)
_FEATURED = 3


@dataclass(frozen=True)
class Standings:
    """`averages` has one value an aspect. The other arrays are (entities, aspects).

    `known` is False for an aspect that no review mentions. `levels` run from -2 to 2.
    """

    averages: Floats
    known: Mask
    gaps: Floats
    levels: Ints

    @classmethod
    def of(cls, ratings: Ratings, scale: Scale) -> "Standings":
        # A model that ignores the text has no mentions at all, and its ratings still count.
        known = (ratings.mentions > 0) | (not ratings.mentions.any())
        averages = ratings.ratings.mean(axis=0)
        if len(ratings) == 1:
            # With nothing else to compare it with, an entity is compared with itself.
            averages[:] = ratings.ratings[known].mean()
        gaps = np.where(known, ratings.ratings - averages, 0) / scale.star
        levels = np.sign(gaps) * np.searchsorted(STEPS, np.abs(gaps), side="right")
        return cls(averages, known, gaps, levels.astype(np.int64))

    def featured(self, entity: int) -> tuple[list[int], list[int]]:
        """An entity's strongest and weakest aspects. If none stands out, the nearest one serves."""
        levels = self.levels[entity]
        order = np.argsort(-self.gaps[entity], kind="stable")
        best_first: list[int] = order[self.known[entity, order]].tolist()
        strengths = [aspect for aspect in best_first if levels[aspect] > 0][:_FEATURED]
        weaknesses = [aspect for aspect in best_first[::-1] if levels[aspect] < 0][:_FEATURED]
        others = [aspect for aspect in best_first if aspect not in strengths + weaknesses]
        if others and not strengths:
            strengths = [others.pop(0)]
        return strengths, weaknesses or others[-1:]


def mean_overall(corpus: Corpus) -> Floats:
    """Each entity's mean overall rating, NaN if it has none."""
    entities, groups = entity_groups(corpus)
    return group_means(corpus.overall[:, None], groups, len(entities))[:, 0]
