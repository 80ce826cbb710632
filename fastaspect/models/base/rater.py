"""What every model can do: rate, explain, score and save."""

import os
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from numbers import Integral
from typing import Any, ClassVar, Generic, Literal, NamedTuple, Self, TypeVar

import numpy as np

from fastaspect._utils import storage
from fastaspect._utils.arrays import Floats, Ints, sum_by_group
from fastaspect._utils.columns import Column, Entity
from fastaspect.corpus.access import content_of, entities_or_whole, ratings_table
from fastaspect.corpus.content import Content
from fastaspect.corpus.corpus import Corpus, require_corpus
from fastaspect.corpus.scale import Scale
from fastaspect.errors import InputError, NotFittedError, import_extra, warn
from fastaspect.metrics import rmse
from fastaspect.models.base.evidence import Explainer
from fastaspect.models.base.opinions import Read, TextEncoder, opinions_in_evidence
from fastaspect.models.base.parameters import Parameters
from fastaspect.models.base.results import (
    EntityStars,
    Evidence,
    EvidenceArrays,
    Highlights,
    RatedPhrase,
    Ratings,
)
from fastaspect.models.base.setting import Setting
from fastaspect.models.base.unread import NO_PHRASES, Unread, one_warning, report, unwarned
from fastaspect.text.languages import AUTO

State = TypeVar("State")


class Totals(NamedTuple):
    """Sums over each entity's reviews. They add up across batches and machines."""

    entities: list[Entity]
    terms: Floats
    mentions: Floats
    reviews: Floats

    @staticmethod
    def merged(parts: list["Totals"]) -> "Totals":
        index: dict[Entity, int] = {}
        names = (entity for part in parts for entity in part.entities)
        groups = np.array([index.setdefault(entity, len(index)) for entity in names], np.int64)
        columns = zip(*(part[1:] for part in parts), strict=True)
        sums = (sum_by_group(np.concatenate(column), groups, len(index)) for column in columns)
        return Totals(list(index), *sums)


@dataclass(frozen=True, eq=False)
class Fitted(Generic[State]):
    """All that a model knows. `trace` is its objective after each step of fitting, if any."""

    setting: Setting
    trace: list[float]
    state: State


class Rater(Parameters, ABC, Generic[State]):
    """The public methods of a model, built on a few abstract ones.

    Those work in stars (1 to 5), and read all that the model knows from one immutable `State`,
    which `_fitted` supplies. Fitting or loading sets it in one step at the very end, so an
    interrupted fit changes nothing, and threads can share a model.
    """

    # The model's name in saved files and after --method.
    _method: ClassVar[str]
    # Whether its opinions come from the text alone, so that the stars can check them.
    _ignores_stars: ClassVar[bool] = False
    _result: Fitted[State]

    @abstractmethod
    def _rate(self, state: State, corpus: Corpus, overall: Floats) -> tuple[Floats, Ints]:
        """Stars and mentions, each (reviews, aspects)."""

    def _entity_terms(self, state: State, corpus: Corpus, overall: Floats) -> tuple[Floats, Ints]:
        """For each review, terms of any shape to sum for `_entity_stars`, and the mentions."""
        stars, mentions = self._rate(state, corpus, overall)
        return np.clip(stars, 1, 5), mentions

    def _entity_stars(self, state: State, sums: Floats, reviews: Floats) -> EntityStars:
        """Entities' ratings from their summed terms and their numbers of reviews."""
        return EntityStars(sums / reviews[:, None])

    def _unread(self, state: State, content: Content) -> Unread | None:
        """The reviews whose text tells the model nothing, or None if it reads no text at all."""
        return None

    @abstractmethod
    def _find_evidence(self, state: State, content: Content, overall: Floats) -> EvidenceArrays:
        """The evidence in content whose tokens and phrases have spans."""

    @abstractmethod
    def _top_phrases(self, state: State, aspect: int, n: int) -> list[RatedPhrase]: ...

    @abstractmethod
    def _top_words(self, state: State, aspect: int, n: int, role: str) -> list[str]: ...

    @abstractmethod
    def _pack(self, state: State) -> dict[str, Any]:
        """Arrays and JSON values by name."""

    @abstractmethod
    def _unpack(self, record: storage.Record, setting: Setting) -> State:
        """The inverse of `_pack`. It checks every shape and id that a kernel relies on."""

    @abstractmethod
    def _check_parameters(self) -> None: ...

    @property
    def _fitted(self) -> Fitted[State]:
        """The setting and the state. A model that needs no fitting overrides this."""
        if "_result" not in vars(self):
            raise NotFittedError(f"this {type(self).__name__} is not fitted yet: call fit first")
        return self._result

    @property
    def aspects_(self) -> list[str]:
        """The aspects, in the order of the columns of every result."""
        return self._fitted.setting.aspects

    @property
    def n_iter_(self) -> int:
        """The number of EM iterations, sweeps or epochs that were run."""
        return len(self._fitted.trace)

    @property
    def trace_(self) -> Floats:
        """The objective after each of them. Higher is better; a flat end means it has settled."""
        return np.array(self._fitted.trace, np.float64)

    @property
    def language_(self) -> str:
        return self._fitted.setting.language

    @property
    def scale_(self) -> Scale:
        """The scale of the overall ratings in training."""
        return self._fitted.setting.scale

    @property
    def aspect_scale_(self) -> Scale:
        """The scale of every rating that the model gives."""
        return self._fitted.setting.aspect_scale

    def _prepare(self, corpus: Corpus) -> tuple[Fitted[State], Floats]:
        """Check a call, and return what was fitted and the corpus's overall ratings in stars."""
        fitted = self._fitted
        self._check_parameters()
        self._check_language(fitted.setting, require_corpus(corpus))
        self._report_unread(fitted.state, corpus)
        return fitted, corpus.scale.to_stars(corpus.overall)

    def _report_unread(self, state: State, corpus: Corpus) -> None:
        if unread := self._unread(state, content_of(corpus)):
            report(content_of(corpus), unread)

    def _check_language(self, setting: Setting, corpus: Corpus) -> None:
        if corpus.language not in (setting.language, AUTO):
            warn(
                f"the model was fitted on {setting.language!r}, but the corpus was built "
                f"with language={corpus.language!r}"
            )

    def _corpus_of(self, reviews: Corpus | Column) -> Corpus:
        if isinstance(reviews, Corpus):
            return reviews
        n_jobs = getattr(self, "n_jobs", None)
        return Corpus.from_texts(reviews, language=self._reading_language, n_jobs=n_jobs)

    def predict(self, corpus: Corpus | Column) -> Floats:
        """The aspect ratings of a corpus or a list of texts, as (reviews, aspects).

        A corpus's own aspect ratings are ignored.
        """
        fitted, overall = self._prepare(corpus := self._corpus_of(corpus))
        return fitted.setting.aspect_scale.from_stars(self._rate(fitted.state, corpus, overall)[0])

    def rate_reviews(self, corpus: Corpus) -> Ratings:
        """The ratings of `predict` as a table, with the mentions of each aspect."""
        fitted, overall = self._prepare(corpus)
        stars, mentions = self._rate(fitted.state, corpus, overall)
        ratings = fitted.setting.aspect_scale.from_stars(stars)
        ones = np.ones(len(corpus), np.int64)
        return Ratings(list(range(len(corpus))), fitted.setting.aspects, ratings, mentions, ones)

    def rate_entities(self, corpus: Corpus | Iterable[Corpus]) -> Ratings:
        """Each entity's aspect ratings, from a corpus or from batches that are read one by one.

        A corpus without entities is rated as a whole, in one row named None.
        """
        batches = corpus if isinstance(corpus, Iterable) else [corpus]
        pending: list[Totals] = []
        with one_warning():
            for batch in batches:
                pending.append(self._totals(batch))
                # Merging only once the new rows outnumber the merged ones keeps the work linear.
                if sum(len(part.entities) for part in pending[1:]) >= len(pending[0].entities):
                    pending = [Totals.merged(pending)]
        if not pending:
            raise InputError("rate_entities needs at least one corpus")
        return self._entity_ratings(Totals.merged(pending))

    def _totals(self, corpus: Corpus) -> Totals:
        fitted, overall = self._prepare(corpus)
        entities, groups = entities_or_whole(corpus)
        per_review = (*self._entity_terms(fitted.state, corpus, overall), np.ones(len(corpus)))
        return Totals(entities, *(sum_by_group(part, groups, len(entities)) for part in per_review))

    def _entity_ratings(self, totals: Totals) -> Ratings:
        fitted = self._fitted
        stars, lower, upper = self._entity_stars(fitted.state, totals.terms, totals.reviews)
        rescale = fitted.setting.aspect_scale.from_stars
        return Ratings(
            totals.entities,
            fitted.setting.aspects,
            rescale(stars),
            totals.mentions.astype(np.int64),
            totals.reviews.astype(np.int64),
            None if lower is None else rescale(lower),
            None if upper is None else rescale(upper),
        )

    def impute(self, corpus: Corpus) -> Floats:
        """The corpus's own aspect ratings, as (reviews, aspects), with the gaps predicted."""
        predicted, given = self.predict(require_corpus(corpus)), self._given(corpus)
        return np.where(np.isnan(given), predicted, given)

    def score(self, corpus: Corpus, y: None = None) -> float:
        """Minus the RMSE on the aspect ratings that the corpus has."""
        predicted, given = self.predict(require_corpus(corpus)), self._given(corpus)
        if np.isnan(given).all():
            raise InputError(f"the corpus has no rating of {', '.join(self.aspects_)} to score on")
        return -rmse(predicted, given)

    def _given(self, corpus: Corpus) -> Floats:
        given = ratings_table(corpus, self.aspects_)
        if corpus.aspect_scale != self.aspect_scale_ and not np.isnan(given).all():
            raise InputError(
                f"the corpus's aspect ratings run from {corpus.aspect_scale}, "
                f"and the model's from {self.aspect_scale_}"
            )
        return given

    def explain(self, corpus: Corpus | Column) -> list[list[Evidence]]:
        """For each review or text, its phrases or clauses on an aspect, with their ratings."""
        return self._explainer(self._corpus_of(corpus)).by_review()

    def explain_entities(self, corpus: Corpus, n: int = 3) -> dict[Entity, dict[str, Highlights]]:
        """For each entity and aspect, its `n` strongest praises and complaints."""
        return self._explainer(corpus).by_entity(_count(n))

    def _explainer(self, corpus: Corpus) -> Explainer:
        fitted, overall = self._prepare(corpus)
        find, n_jobs = partial(self._find_evidence, fitted.state), getattr(self, "n_jobs", None)
        return Explainer(find, fitted.setting, corpus, overall, n_jobs)

    def _evidence_anywhere(self, corpus: Corpus) -> Iterator[tuple[int, EvidenceArrays]]:
        """Each block's first review and its evidence, for a caller that ignores the spans."""
        return ((first, found) for first, _, found in self._explainer(corpus).blocks())

    def _opinions(self, corpus: Corpus, encoder: TextEncoder | None = None) -> Read:
        """The corpus as analysis takes it. A model may use what `encoder` has already read."""
        tokens = content_of(corpus).tokens()
        opinions = opinions_in_evidence(self._explainer(corpus), tokens)
        readable = np.diff(tokens.offsets) > 0
        unread = self._unread(self._fitted.state, content_of(corpus))
        # A review with no phrase was read all the same, and has no opinion.
        if unread and unread.cause != NO_PHRASES:
            readable &= ~unread.reviews
        return Read(opinions, readable, self._entity_terms_again)

    def _entity_terms_again(self, corpus: Corpus) -> Floats:
        # Reading the opinions has warned of any unread text already.
        with unwarned():
            fitted, overall = self._prepare(corpus)
        return self._entity_terms(fitted.state, corpus, overall)[0]

    @property
    def _network(self) -> Literal["fast", "accurate"] | None:
        """The general model's network, if the model is one."""
        return None

    @property
    def _reading_language(self) -> str:
        """The language that a file should be read in for this model."""
        return self.language_

    def top_phrases(self, aspect: str, n: int = 10) -> list[RatedPhrase]:
        """Up to `n` of the most typical (head, modifier, rating) of an aspect."""
        phrases = self._top_phrases(self._fitted.state, self._aspect_index(aspect), _count(n))
        rescale = self.aspect_scale_.from_stars
        return [phrase._replace(rating=float(rescale(phrase.rating))) for phrase in phrases]

    def top_words(self, aspect: str, n: int = 10, role: str = "head") -> list[str]:
        """An aspect's most typical words: what is rated ("head"), or how ("modifier")."""
        if role not in ("head", "modifier"):
            raise InputError(f"role must be 'head' or 'modifier'; got {role!r}")
        return self._top_words(self._fitted.state, self._aspect_index(aspect), _count(n), role)

    def _aspect_index(self, aspect: str) -> int:
        if aspect not in self.aspects_:
            raise InputError(f"no aspect {aspect!r}; the model has {', '.join(self.aspects_)}")
        return self.aspects_.index(aspect)

    def save(self, path: storage.FilePath) -> None:
        """Write the model, all but its `callback`, to a .npz file that `fastaspect.load` opens."""
        storage.write(path, self._method, self._saved_fields(), compress=True)

    def _saved_fields(self, *, reads: bool = True) -> dict[str, Any]:
        """Unless it `reads` again, a model may leave out all that `_entity_stars` does not need."""
        fitted = self._fitted
        return {
            "parameters": _plain(self)["parameters"],
            "trace": self.trace_,
            **fitted.setting.pack(),
            **(self._pack if reads else self._pack_for_entities)(fitted.state),
        }

    def _pack_for_entities(self, state: State) -> dict[str, Any]:
        return self._pack(state)

    def _unpack_for_entities(self, record: storage.Record, setting: Setting) -> State:
        return self._unpack(record, setting)

    def _restore(self, record: storage.Record, *, reads: bool = True) -> Self:
        self._check_parameters()
        setting = Setting.unpack(record)
        trace = record.array("trace", np.float64, None, within=None).tolist()
        state = (self._unpack if reads else self._unpack_for_entities)(record, setting)
        self._result = Fitted(setting, trace, state)
        return self

    def __sklearn_is_fitted__(self) -> bool:
        # NotFittedError is an AttributeError.
        return hasattr(self, "_fitted")

    def __sklearn_tags__(self) -> Any:
        # Only scikit-learn calls this, so it is already imported.
        utils = import_extra("sklearn.utils", "sklearn")
        return utils.Tags(estimator_type=None, target_tags=utils.TargetTags(required=False))


def require_model(value: object) -> Rater[Any]:
    if not isinstance(value, Rater):
        raise InputError(f"model must be a fitted model; got {type(value).__name__}")
    return value


def _count(n: int) -> int:
    if not isinstance(n, Integral) or n < 0:
        raise InputError(f"n must be a whole number, at least 0; got {n!r:.40}")
    return int(n)


def _plain(value: Any) -> Any:
    """A parameter's value in the types that JSON has."""
    if isinstance(value, Rater):
        params = value.get_params(deep=False)
        params.pop("callback", None)
        return {"method": value._method, "parameters": _plain(params)}
    if isinstance(value, Mapping):
        return {key: _plain(inner) for key, inner in value.items()}
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Iterable) and not isinstance(value, str):
        return [_plain(inner) for inner in value]
    return value.item() if isinstance(value, np.generic) else value
