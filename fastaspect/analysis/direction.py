"""Notices a scale on which the lowest rating is the best, and turns it round."""

from typing import NamedTuple

import numpy as np

from fastaspect._utils.arrays import Floats, Mask
from fastaspect.corpus.access import assemble, content_of, details_of
from fastaspect.corpus.corpus import Corpus
from fastaspect.corpus.scale import Scale

# A scale is reversed if its correlation with the texts' leaning is below this, and is so many
# standard errors below 0.
_CORRELATION, _DEVIATIONS = -0.25, 3.5


class Agreement(NamedTuple):
    """The sums of products of 1, the stars and the text's leaning. They add up across machines."""

    products: Floats

    @classmethod
    def of(cls, leanings: Floats, overall: Floats, counted: Mask) -> "Agreement":
        return cls.between(overall, np.where(counted & (leanings != 0), leanings, np.nan))

    @classmethod
    def between(cls, one: Floats, other: Floats) -> "Agreement":
        table = np.stack([np.ones(len(one)), one, other])[:, ~np.isnan(one + other)]
        return cls(table @ table.T)

    @property
    def is_reversed(self) -> bool:
        count, sums = self.products[0, 0], self.products[0, 1:]
        spreads = count * self.products[1:, 1:] - np.outer(sums, sums)
        if min(spreads.diagonal()) <= 1e-9 * count**2:
            return False
        correlation = spreads[0, 1] / np.sqrt(spreads[0, 0] * spreads[1, 1])
        return bool(correlation < min(_CORRELATION, -_DEVIATIONS / np.sqrt(count)))


def turned_round(corpus: Corpus) -> Corpus:
    """With its overall ratings reversed, and the aspect ratings that ran the same way."""
    overall = _reversed(corpus.overall, corpus.scale)
    aspects = {
        name: _reversed(own, corpus.aspect_scale)
        if Agreement.between(own, overall).is_reversed
        else own
        for name, own in corpus.aspect_ratings.items()
    }
    parts = content_of(corpus), overall, corpus.entities, aspects
    return assemble(*parts, corpus.scale, corpus.aspect_scale, details_of(corpus))


def _reversed(ratings: Floats, scale: Scale) -> Floats:
    return np.clip(scale.low + scale.high - ratings, *scale)
