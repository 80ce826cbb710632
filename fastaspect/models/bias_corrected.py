"""The starred methods of the RABI paper: any model, with the rating bias subtracted afterwards."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from fastaspect._utils.arrays import Floats, Ints
from fastaspect._utils.storage import Record
from fastaspect.corpus.content import Content
from fastaspect.corpus.corpus import Corpus
from fastaspect.errors import InputError
from fastaspect.models.base.estimator import Estimator, Fittable
from fastaspect.models.base.rater import Fitted
from fastaspect.models.base.results import EntityStars, EvidenceArrays, RatedPhrase
from fastaspect.models.base.setting import Setting
from fastaspect.models.base.unread import Unread


class Corrected(NamedTuple):
    model: Estimator[Any]
    bias: Floats

    @property
    def inner(self) -> Any:
        return self.model._fitted.state


@dataclass(eq=False, repr=False)
class BiasCorrected(Fittable[Corrected]):
    """Fits a copy of `model`, and subtracts each aspect's bias from its ratings.

    It suits models that know no bias, such as RA and the comparison models.

    Parameters
    ----------
    model : estimator
        It holds the seeds and every other setting.
    bias : mapping of str to float, optional
        Mean overall rating minus mean aspect rating. For an aspect that it leaves out, the bias
        is estimated from the corpus's aspect ratings, or else is 0.

    Attributes
    ----------
    aspects_ : list of str
        The aspects, in the order of the columns of every result.
    language_ : str
    scale_, aspect_scale_ : (lowest, highest)
        The scale of the overall ratings in training, and that of the ratings that it gives.
    n_iter_ : int
    trace_ : float array (n_iter_,)
        That of the fitted copy of `model`.

    Examples
    --------
    >>> import fastaspect as fa
    >>> corpus = fa.Corpus.from_texts([""], overall=[3])
    >>> starred = fa.BiasCorrected(fa.Overall({"location": []}), bias={"location": -0.5})
    >>> starred.fit(corpus).predict(corpus).tolist()
    [[3.5]]
    """

    model: Estimator[Any]
    bias: Mapping[str, float] | None = None

    _method = "bias-corrected"

    def _check_parameters(self) -> None:
        if not isinstance(self.model, Estimator):
            raise InputError(f"model must be a fastaspect estimator; got {self.model!r:.40}")

    def fit(self, corpus: Corpus, y: None = None) -> Self:
        """Fit a copy of the model, and return the wrapper."""
        self._check_parameters()
        model = self.model._unfitted()
        bias = model._training(corpus).bias(self.bias)
        fitted = model.fit(corpus)._fitted
        self._result = Fitted(fitted.setting, fitted.trace, Corrected(model, bias))
        return self

    def _rate(self, state: Corrected, corpus: Corpus, overall: Floats) -> tuple[Floats, Ints]:
        stars, mentions = state.model._rate(state.inner, corpus, overall)
        return np.clip(stars, 1, 5) - state.bias, mentions

    def _entity_terms(
        self, state: Corrected, corpus: Corpus, overall: Floats
    ) -> tuple[Floats, Ints]:
        return state.model._entity_terms(state.inner, corpus, overall)

    def _entity_stars(self, state: Corrected, sums: Floats, reviews: Floats) -> EntityStars:
        stars, *bounds = state.model._entity_stars(state.inner, sums, reviews)
        return EntityStars(
            stars - state.bias, *(b if b is None else b - state.bias for b in bounds)
        )

    def _unread(self, state: Corrected, content: Content) -> Unread | None:
        return state.model._unread(state.inner, content)

    def _find_evidence(self, state: Corrected, content: Content, overall: Floats) -> EvidenceArrays:
        evidence = state.model._find_evidence(state.inner, content, overall)
        return evidence._replace(stars=evidence.stars - state.bias[evidence.aspects])

    def _top_phrases(self, state: Corrected, aspect: int, n: int) -> list[RatedPhrase]:
        phrases = state.model._top_phrases(state.inner, aspect, n)
        return [phrase._replace(rating=phrase.rating - state.bias[aspect]) for phrase in phrases]

    def _top_words(self, state: Corrected, aspect: int, n: int, role: str) -> list[str]:
        return state.model._top_words(state.inner, aspect, n, role)

    def _pack(self, state: Corrected) -> dict[str, Any]:
        return {**state.model._pack(state.inner), "subtracted_bias": state.bias}

    def _unpack(self, record: Record, setting: Setting) -> Corrected:
        bias = record.array("subtracted_bias", np.float64, len(setting.aspects), within=(-4, 4))
        return Corrected(self.model._unfitted()._restore(record), bias)
