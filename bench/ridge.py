"""The usual simple baseline: a ridge regression for each aspect, on TF-IDF of words and pairs."""

from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import Ridge

import fastaspect as fa
from fastaspect._utils.arrays import Floats
from fastaspect.corpus.access import ratings_table


class TextRidge:
    """Predicts what the lookup table leaves over, from `corpus.texts` and the overall rating.

    With `text_only`, it also fits regressions that use no overall rating, on the same features.
    """

    def __init__(self, *, text_only: bool = False) -> None:
        self._text_only = text_only

    def fit(self, corpus: fa.Corpus) -> Self:
        self._scale = corpus.aspect_scale
        self._lookup = fa.Lookup().fit(corpus)
        self._vectorizer = TfidfVectorizer(ngram_range=(1, 2), min_df=5, sublinear_tf=True)
        features = self._vectorizer.fit_transform(corpus.texts)
        truth = ratings_table(corpus, self._lookup.aspects_)
        left_over = truth - self._lookup.predict(corpus)
        self._residual = _regressions(_with_overall(features, corpus), left_over, alpha=3)
        if self._text_only:
            self._alone = _regressions(features, truth, alpha=2)
        return self

    def predict(self, corpus: fa.Corpus) -> Floats:
        features = _with_overall(self._vectorizer.transform(corpus.texts), corpus)
        ratings = self._lookup.predict(corpus) + _apply(self._residual, features)
        return np.clip(ratings, *self._scale)

    def predict_from_text(self, corpus: fa.Corpus) -> Floats:
        return np.clip(_apply(self._alone, self._vectorizer.transform(corpus.texts)), *self._scale)


def _with_overall(features: Any, corpus: fa.Corpus) -> Any:
    """A column for each star, without which the text's weights would repeat the overall rating."""
    stars = sparse.csr_matrix(corpus.overall[:, None] == np.arange(1, 6))
    return sparse.hstack([features, stars], format="csr")


def _apply(regressions: list[Ridge], features: Any) -> Floats:
    return np.column_stack([regression.predict(features) for regression in regressions])


def _regressions(features: Any, targets: Floats, alpha: float) -> list[Ridge]:
    return [
        Ridge(alpha).fit(features[present], column[present])
        for column, present in zip(targets.T, ~np.isnan(targets.T), strict=True)
    ]
