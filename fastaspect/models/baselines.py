"""Baselines that never read the text. What a model gains over them is what the text adds."""

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from fastaspect._utils.arrays import Floats, Ints, present_mean
from fastaspect._utils.storage import Record
from fastaspect.corpus.content import Content
from fastaspect.corpus.corpus import Corpus
from fastaspect.corpus.scale import Levels
from fastaspect.errors import InputError
from fastaspect.models.base.estimator import Estimator
from fastaspect.models.base.priors import mean_given_overall
from fastaspect.models.base.results import EvidenceArrays, RatedPhrase
from fastaspect.models.base.setting import Setting
from fastaspect.models.base.training import Training


@dataclass(eq=False, repr=False, kw_only=True)
class _Baseline(Estimator[Floats]):
    """The state has a row of ratings for each overall level, and a last one for no rating."""

    max_iter: int = 1

    @abstractmethod
    def _table(self, training: Training) -> Floats: ...

    def _fit(self, training: Training) -> Floats:
        table = self._table(training)
        training.step(0.0)
        return table

    def _rate(self, state: Floats, corpus: Corpus, overall: Floats) -> tuple[Floats, Ints]:
        levels = Levels(len(state) - 1).stars
        stars = np.stack([np.interp(overall, levels, column[:-1]) for column in state.T], axis=1)
        stars[np.isnan(overall)] = state[-1]
        return stars, np.zeros(stars.shape, np.int64)

    def _find_evidence(self, state: Floats, content: Content, overall: Floats) -> EvidenceArrays:
        indices, numbers = np.zeros(0, np.int64), np.zeros(0)
        return EvidenceArrays(
            indices, np.zeros((0, 2), np.int32), indices, numbers, numbers, numbers
        )

    def _top_phrases(self, state: Floats, aspect: int, n: int) -> list[RatedPhrase]:
        return []

    def _top_words(self, state: Floats, aspect: int, n: int, role: str) -> list[str]:
        return []

    def _pack(self, state: Floats) -> dict[str, Any]:
        return {"table": state}

    def _unpack(self, record: Record, setting: Setting) -> Floats:
        table = record.array("table", np.float64, None, len(setting.aspects), within=(-3, 9))
        Levels.saved(len(table) - 1)
        return table


@dataclass(eq=False, repr=False, kw_only=True)
class Overall(_Baseline):
    """Repeats the overall rating for every aspect. `seeds` only names the aspects.

    Attributes
    ----------
    aspects_ : list of str
        The aspects, in the order of the columns of every result.
    language_ : str
    scale_, aspect_scale_ : (lowest, highest)
        The scale of the overall ratings in training, and that of the ratings that it gives.
    n_iter_ : int
    trace_ : float array (n_iter_,)
        A single 0, as there is nothing to iterate.

    Examples
    --------
    >>> import fastaspect as fa
    >>> corpus = fa.Corpus.from_texts(["", ""], overall=[2, 5])
    >>> fa.Overall({"room": []}).fit(corpus).predict(corpus).tolist()
    [[2.0], [5.0]]
    """

    _method = "overall"

    def _table(self, training: Training) -> Floats:
        training.require_overall(type(self).__name__)
        stars = np.append(Levels(2).stars, present_mean(training.overall))
        return np.repeat(stars[:, None], len(training.setting.aspects), axis=1)


@dataclass(eq=False, repr=False, kw_only=True)
class OverallMinusBias(Overall):
    """The overall rating minus each aspect's rating bias, which is given or else estimated.

    Attributes
    ----------
    aspects_ : list of str
        The aspects, in the order of the columns of every result.
    language_ : str
    scale_, aspect_scale_ : (lowest, highest)
        The scale of the overall ratings in training, and that of the ratings that it gives.
    n_iter_ : int
    trace_ : float array (n_iter_,)
        A single 0, as there is nothing to iterate.
    """

    bias: Mapping[str, float] | None = None

    _method = "overall-bias"

    def _table(self, training: Training) -> Floats:
        return super()._table(training) - training.bias(self.bias)


@dataclass(eq=False, repr=False, kw_only=True)
class Lookup(_Baseline):
    """The training mean of each aspect for each overall rating.

    Attributes
    ----------
    aspects_ : list of str
        The aspects, in the order of the columns of every result.
    language_ : str
    scale_, aspect_scale_ : (lowest, highest)
        The scale of the overall ratings in training, and that of the ratings that it gives.
    n_iter_ : int
    trace_ : float array (n_iter_,)
        A single 0, as there is nothing to iterate.
    """

    _method = "lookup"

    def _table(self, training: Training) -> Floats:
        if np.isnan(training.truth).all():
            raise InputError("Lookup learns from aspect ratings, and this corpus has none")
        levels = Levels.covering(training.overall, training.setting.scale)
        return mean_given_overall(training.overall, training.truth, levels)
