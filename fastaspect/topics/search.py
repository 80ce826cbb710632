"""Finds the clauses that say what a phrase says, by their words and by their meaning."""

from typing import NamedTuple

import numpy as np

from fastaspect._utils.arrays import Floats32, Ints, Mask
from fastaspect.models.base.opinions import Meanings, TextEncoder
from fastaspect.text.flat import Tokens
from fastaspect.text.languages import AUTO
from fastaspect.topics.constants import THEMES
from fastaspect.topics.wording import Wording


class Matches(NamedTuple):
    """The first four are as in `Meanings`. An `exact` clause holds the words themselves."""

    reviews: Ints
    first: Ints
    after: Ints
    scores: Floats32
    fits: Floats32
    exact: Mask


def search(tokens: Tokens, phrase: str, encoder: TextEncoder) -> Matches:
    language = tokens.main_language()
    claims, wording = encoder.phrases([phrase], AUTO).claims, Wording(tokens, phrase, language)
    least = THEMES[encoder.network].search

    def matches(clauses: Meanings) -> Matches:
        near, exact = clauses.claims.fits(claims)[:, 0], wording.is_in(clauses)
        rows = np.flatnonzero(exact | (near > least) & ~clauses.vague)
        return Matches._make(column[rows] for column in (*clauses[:4], near, exact))

    return Matches._make(
        map(np.concatenate, zip(*encoder.map_clauses(matches, tokens), strict=True))
    )
