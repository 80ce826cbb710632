"""How much of a corpus a model read, and how well that agrees with the reviewers' stars."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from fastaspect.analysis.analysed import Analysed
from fastaspect.models.base.opinions import NO_ASPECT
from fastaspect.text.languages import NAMES
from fastaspect.topics.themes import NO_THEME


class Coverage(NamedTuple):
    """Numbers of reviews. `covered` ones have praise or a complaint under an aspect or theme.

    The `unreadable` ones include the `empty` ones. `read_in` and `set_aside` name the languages of
    the counted reviews and, where they are known, of the unreadable ones, the commonest first.
    `checked` has those with low stars and those with high stars whose opinions lean one way, and
    `agreeing` those of each that lean as their stars do.
    """

    repeated: int
    unreadable: int
    empty: int
    read_in: list[tuple[str, int]]
    set_aside: list[tuple[str, int]]
    covered: int
    checked: list[int]
    agreeing: list[int]

    @classmethod
    def of(cls, analysed: Analysed) -> "Coverage":
        opinions, corpus, counted = analysed.opinions, analysed.corpus, analysed.counted
        is_listed = (opinions.aspects != NO_ASPECT) | (analysed.theme_of != NO_THEME)
        covered = np.zeros(len(corpus), np.bool_)
        covered[opinions.reviews[is_listed & (opinions.signs != 0)]] = True
        leans = analysed.leanings * counted
        stars = corpus.scale.to_stars(corpus.overall)
        # Other models see the stars as they read, so their agreement would show nothing.
        leans *= analysed.model._ignores_stars
        low, high = leans[stars <= 2], leans[stars >= 4]
        codes, readable = analysed.tokens.codes_of_languages(), analysed.read.readable
        is_empty, set_aside = np.diff(analysed.tokens.offsets) == 0, []
        if analysed.model._network:
            # A text that is unreadable in a language that the model has is really in some other.
            reads, unread = analysed.encoder.reads, codes[~readable & ~is_empty]
            set_aside = _named(code for code in unread.tolist() if not reads(code))
        return cls(
            int(np.sum(analysed.repeated & readable)),
            int(np.sum(~readable)),
            int(np.sum(is_empty)),
            _named(codes[counted].tolist()),
            set_aside,
            int(np.sum(counted & covered)),
            [int(np.count_nonzero(low)), int(np.count_nonzero(high))],
            [int(np.sum(low < 0)), int(np.sum(high > 0))],
        )


def _named(codes: Iterable[str]) -> list[tuple[str, int]]:
    return [(NAMES.get(code, code), count) for code, count in Counter(codes).most_common()]
