"""How much of a corpus a model read, and how well that agrees with the reviewers' stars."""

from typing import NamedTuple

import numpy as np

from fastaspect.analysis.analysed import Analysed
from fastaspect.analysis.opinions import NO_ASPECT, NO_THEME
from fastaspect.models.general.rater import GeneralRater


class Coverage(NamedTuple):
    """Numbers of reviews. `covered` ones have praise or a complaint under an aspect or theme.

    `checked` has those with low stars and those with high stars whose opinions lean one way, and
    `agreeing` those of each that lean as their stars do.
    """

    repeated: int
    unreadable: int
    covered: int
    checked: list[int]
    agreeing: list[int]

    @classmethod
    def of(cls, analysed: Analysed) -> "Coverage":
        opinions, corpus, counted = analysed.opinions, analysed.corpus, analysed.counted
        is_listed = (opinions.aspects != NO_ASPECT) | (analysed.theme_of != NO_THEME)
        covered = analysed.reviews_of(np.flatnonzero(is_listed & (opinions.signs != 0)))
        leans = np.sign(np.bincount(opinions.reviews, opinions.signs, len(corpus))) * counted
        stars = corpus.scale.to_stars(corpus.overall)
        # Other models see the stars as they read, so their agreement would show nothing.
        leans *= isinstance(analysed.model, GeneralRater)
        low, high = leans[stars <= 2], leans[stars >= 4]
        return cls(
            int(np.sum(analysed.repeated & analysed.read.readable)),
            int(np.sum(~analysed.read.readable)),
            int(np.sum(counted[covered])),
            [int(np.count_nonzero(low)), int(np.count_nonzero(high))],
            [int(np.sum(low < 0)), int(np.sum(high > 0))],
        )
