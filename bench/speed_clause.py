"""Fitting ClauseRater and rating with it, from raw text, beside fastText and a ridge regression."""

from collections.abc import Iterable
from copy import copy
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Self

import numpy as np

import fastaspect as fa
from bench.ridge import TextRidge
from bench.timing import seconds
from fastaspect._utils.arrays import Floats
from fastaspect.metrics import rmse
from fastaspect.seeds.sets import SeedsLike

_LABEL = "__label__"


class FastText:
    """Classifies the overall rating, and predicts the mean of the classes by their probabilities.

    It has word pairs and 10 dimensions, as in its paper's sentiment tasks, and else its defaults.
    The default of 100 dimensions would be slower.
    """

    def fit(self, corpus: fa.Corpus) -> Self:
        import fasttext

        with TemporaryDirectory() as folder:
            path = Path(folder, "train.txt")
            with path.open("w", encoding="utf-8") as file:
                for stars, text in zip(corpus.overall, corpus.texts, strict=True):
                    file.write(f"{_LABEL}{stars:.0f} {_spaced(text)}\n")
            self._model = fasttext.train_supervised(
                str(path), wordNgrams=2, dim=10, thread=1, verbose=0
            )
        return self

    def predict(self, texts: Iterable[str]) -> Floats:
        labels, probabilities = self._model.predict(list(map(_spaced, texts)), k=-1)
        stars = {label: float(label.removeprefix(_LABEL)) for label in self._model.labels}
        return np.sum(np.multiply([list(map(stars.get, row)) for row in labels], probabilities), 1)


def _spaced(text: str) -> str:
    """One line in lower case, with its punctuation set apart, since fastText splits at spaces."""
    text = text.lower().replace("\n", " ")
    for mark in '.,!?()";:':
        text = text.replace(mark, f" {mark} ")
    return text


class Contest:
    """Each method returns seconds. The models that rate are fitted once, on first use."""

    def __init__(self, train: fa.Corpus, test: fa.Corpus, seeds: SeedsLike) -> None:
        self._train, self._test, self._seeds = train, test, seeds

    @cached_property
    def _ours(self) -> fa.ClauseRater:
        return fa.ClauseRater(self._seeds).fit(self._train)

    @cached_property
    def _fasttext(self) -> FastText:
        return FastText().fit(self._train)

    def errors(self) -> dict[str, float]:
        """The RMSE of the overall rating from the test file's text."""
        return {
            "ClauseRater": rmse(self._ours.predict_overall(self._test), self._test.overall),
            "fastText": rmse(self._fasttext.predict(self._test.texts), self._test.overall),
        }

    def fit(self, threads: int = 1) -> float:
        model, train = fa.ClauseRater(self._seeds, n_jobs=threads), self._train
        columns = train.texts, train.overall, train.entities, train.aspect_ratings
        return seconds(lambda: model.fit(fa.Corpus.from_texts(*columns, n_jobs=threads)))

    def rate(self, threads: int = 1) -> float:
        model = copy(self._ours).set_params(n_jobs=threads)
        columns = self._test.texts, self._test.overall
        return seconds(lambda: model.predict(fa.Corpus.from_texts(*columns, n_jobs=threads)))

    def fit_fasttext(self) -> float:
        return seconds(lambda: FastText().fit(self._train))

    def rate_fasttext(self) -> float:
        model = self._fasttext
        return seconds(lambda: model.predict(self._test.texts))

    def fit_and_rate_ridge(self) -> dict[str, float]:
        model = TextRidge()
        return {
            "fit": seconds(lambda: model.fit(self._train)),
            "rate": seconds(lambda: model.predict(self._test)),
        }
