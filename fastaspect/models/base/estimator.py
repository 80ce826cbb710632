"""Fitting: the parameters that every estimator takes, and the steps that every `fit` shares."""

from abc import abstractmethod
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import KW_ONLY, dataclass
from numbers import Integral
from typing import ClassVar, Self

import numpy as np

from fastaspect._utils.threads import thread_count
from fastaspect.corpus.corpus import Corpus, require_corpus
from fastaspect.errors import InputError
from fastaspect.models.base.rater import Fitted, Rater, State
from fastaspect.models.base.results import Step
from fastaspect.models.base.setting import Setting
from fastaspect.models.base.training import Aggregates, Training
from fastaspect.seeds.sets import SeedsLike


class Fittable(Rater[State]):
    """A model that gets its state from `fit`."""

    @abstractmethod
    def fit(self, corpus: Corpus, y: None = None) -> Self: ...


@dataclass(eq=False, repr=False)
class Estimator(Fittable[State]):
    """A model is a dataclass of its parameters that implements `_fit` and the hooks of `Rater`."""

    seeds: SeedsLike = None
    _: KW_ONLY
    max_iter: int = 100
    random_state: int | None = 0
    n_jobs: int | None = None
    progress: bool = False
    callback: Callable[[Step], object] | None = None

    # Whether `seeds` may be a mere number of aspects.
    _learns_unaided: ClassVar[bool] = False

    @abstractmethod
    def _fit(self, training: Training) -> State: ...

    def _check_parameters(self) -> None:
        self._check_number("max_iter", 1, 1e9, whole=True)
        if self.random_state is not None:
            self._check_number("random_state", 0, whole=True)
        thread_count(self.n_jobs)
        if self.callback is not None and not callable(self.callback):
            raise InputError(f"callback must be a function; got {self.callback!r:.40}")

    def fit(self, corpus: Corpus, y: None = None) -> Self:
        """Learn from a corpus, and return the model. `y` is ignored: the corpus has the ratings."""
        return self._run(self._training(corpus))

    def _fit_aggregates(self, corpus: Corpus, aggregates: Aggregates) -> Self:
        """Fit on a corpus that stands for the summed counts of a larger one."""
        return self._run(self._training(corpus, aggregates))

    def _setting(self, seeds: SeedsLike, corpus: Corpus) -> Setting:
        return Setting.of(seeds, corpus)

    def _training(
        self, corpus: Corpus, aggregates: Aggregates | None = None, seeds: SeedsLike = None
    ) -> Training:
        """`seeds` stand in for the model's own."""
        self._check_parameters()
        if not len(require_corpus(corpus)):
            raise InputError("cannot fit on a corpus with no reviews")
        if isinstance(self.seeds, Integral) and not self._learns_unaided:
            raise InputError(
                f"{type(self).__name__} needs seed words, not a number of aspects; "
                "RABI and propose_aspects find aspects unaided"
            )
        setting = self._setting(self.seeds if seeds is None else seeds, corpus)
        listeners = [self.callback] if self.callback else []
        entropy = np.random.SeedSequence(self.random_state)
        return Training(corpus, setting, self.seeds, entropy, self.max_iter, listeners, aggregates)

    def _run(self, training: Training) -> Self:
        with ExitStack() as stack:
            if self.progress:
                from tqdm import tqdm

                bar = tqdm(total=self.max_iter, desc=type(self).__name__, leave=False)
                stack.enter_context(bar)
                training.listeners.append(lambda _: bar.update())
            state = self._fit(training)
        if training.aggregates is None:
            self._report_unread(state, training.corpus)
        self._result = Fitted(training.setting, training.trace, state)
        return self
