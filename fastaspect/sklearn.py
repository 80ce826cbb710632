"""A scikit-learn transformer from a text column to aspect ratings. Needs the `sklearn` extra."""

import os
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from fastaspect._utils.arrays import Floats
from fastaspect.corpus.corpus import Corpus
from fastaspect.errors import InputError, NotFittedError, import_extra
from fastaspect.models.base.estimator import Fittable
from fastaspect.models.base.rater import Rater, require_model
from fastaspect.models.catalogue import open_model
from fastaspect.text.languages import AUTO

__all__ = ["AspectFeatures"]

_base = import_extra("sklearn.base", "sklearn")
_exceptions = import_extra("sklearn.exceptions", "sklearn")
# The parameters that may change on a fitted model, since they play no part in what it learnt.
_NOT_LEARNT = ("n_jobs", "progress", "callback")


class _NotFittedError(NotFittedError, _exceptions.NotFittedError):  # type: ignore[misc, name-defined]
    """Both this library's error and scikit-learn's."""


class AspectFeatures(_base.TransformerMixin, _base.BaseEstimator):  # type: ignore[misc, name-defined]
    """Turns review texts into one feature for each aspect: its rating from the text alone.

    Parameters
    ----------
    model : str, path or estimator
        A `GeneralRater` with seeds needs no `fit`, here or of its own. A bundled model's name, a
        saved model or a fitted one is used as it is. Any other is fitted on the texts, with `y` as
        their overall ratings. The parameters of a fitted model cannot be searched over.
    mentions : bool
        Add the number of mentions of each aspect, as `room_mentions` and so on.
    language, scale
        The texts' language and the scale of `y`, for an unfitted model.

    Attributes
    ----------
    model_ : a fitted model
        The one that was opened, given or fitted.

    Examples
    --------
    >>> from sklearn.linear_model import LogisticRegression
    >>> from sklearn.pipeline import make_pipeline
    >>> pipeline = make_pipeline(AspectFeatures("hotels"), LogisticRegression())
    >>> pipeline = pipeline.fit(["Spotless room, kind staff.", "Filthy and rude."], [1, 0])
    >>> pipeline[0].get_feature_names_out()[:2].tolist()
    ['value', 'room']
    """

    def __init__(
        self,
        model: Any = "hotels",
        *,
        mentions: bool = False,
        language: str = AUTO,
        scale: tuple[float, float] = (1, 5),
    ) -> None:
        self.model = model
        self.mentions = mentions
        self.language = language
        self.scale = scale

    def __sklearn_clone__(self) -> Self:
        twin: Self = super().__sklearn_clone__()
        # A plain clone would forget what a fitted model has learnt.
        if _has_learnt(self.model):
            twin.model._result = self.model._result
        return twin

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        given = tags.input_tags
        given.one_d_array, given.two_d_array, given.string, given.allow_nan = (
            True,
            False,
            True,
            True,
        )
        tags.requires_fit = not self._is_ready()
        tags.transformer_tags.preserves_dtype = []
        return tags

    def set_params(self, **params: Any) -> Self:
        """Change parameters. Those of a model that is already fitted would change nothing."""
        model = params.get("model", self.model)
        if _has_learnt(model):
            for name, value in model.get_params().items():
                is_learnt = name.rpartition("__")[2] not in _NOT_LEARNT
                if is_learnt and repr(params.get(f"model__{name}", value)) != repr(value):
                    raise InputError(
                        f"model__{name} would have no effect, as the model is fitted and is used "
                        "as it is; to search over its parameters, give an unfitted one"
                    )
        changed: Self = super().set_params(**params)
        return changed

    def fit(self, X: Any, y: Any = None) -> Self:
        """Open the model, or fit it on the texts `X` and their overall ratings `y`."""
        if isinstance(self.model, str | os.PathLike):
            self.model_ = open_model(self.model)
        elif not isinstance(self.model, Rater):
            raise InputError(
                f"model must be a name, a path or an estimator; got {self.model!r:.40}"
            )
        elif not isinstance(self.model, Fittable) or self.model.__sklearn_is_fitted__():
            self.model_ = self.model
        else:
            corpus = Corpus.from_texts(_texts(X), y, language=self.language, scale=self.scale)
            self.model_ = self.model._unfitted().fit(corpus)
        return self

    def transform(self, X: Any) -> Floats:
        """The features of the texts `X`, as (texts, features)."""
        model = self._model()
        n_jobs = getattr(model, "n_jobs", None)
        table = model.rate_reviews(
            Corpus.from_texts(_texts(X), language=model._reading_language, n_jobs=n_jobs)
        )
        return np.hstack([table.ratings, table.mentions]) if self.mentions else table.ratings

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        aspects = self._model().aspects_
        counted = [f"{aspect}_mentions" for aspect in aspects] if self.mentions else []
        return np.array(aspects + counted, object)

    def _model(self) -> Rater[Any]:
        if hasattr(self, "model_"):
            return self.model_
        if not self._is_ready():
            raise _NotFittedError("this AspectFeatures is not fitted yet: call fit first")
        return require_model(self.model)

    def _is_ready(self) -> bool:
        """Whether the model is one that works without ever being fitted."""
        is_usable = isinstance(self.model, Fittable) and self.model.__sklearn_is_fitted__()
        return is_usable and not _has_learnt(self.model)


def _has_learnt(model: Any) -> bool:
    return isinstance(model, Fittable) and "_result" in vars(model)


def _texts(X: Any) -> Any:
    """A ColumnTransformer may hand over a table of one column."""
    return np.asarray(X, object)[:, 0] if getattr(X, "shape", ())[1:] == (1,) else X
