"""Corpus: reviews, with their ratings and the entities that they are about."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from fastaspect._utils import storage
from fastaspect._utils.arrays import Floats, Ids, Ints, read_only
from fastaspect._utils.columns import (
    Column,
    Entity,
    as_entities,
    as_numbers,
    as_texts,
    column_names,
)
from fastaspect._utils.limits import MAX_ASPECTS, check_limit
from fastaspect._utils.threads import thread_count
from fastaspect.corpus.content import Content
from fastaspect.corpus.dates import Dates
from fastaspect.corpus.details import Details, Label
from fastaspect.corpus.factors import factorised
from fastaspect.corpus.index import RowIndex
from fastaspect.corpus.scale import Scale
from fastaspect.errors import InputError
from fastaspect.text import check_language
from fastaspect.text.languages import AUTO


class Corpus:
    """An immutable collection of reviews.

    Build one with `from_texts`, `from_phrases` or `fastaspect.read_reviews`. Index it with a
    slice, a mask or row numbers to get a smaller corpus.

    Examples
    --------
    >>> import fastaspect as fa
    >>> corpus = fa.Corpus.from_texts(["Clean room, rude staff.", None], overall=[3, 5])
    >>> len(corpus), corpus.phrase_counts.tolist()
    (2, [2, 0])
    >>> corpus[corpus.overall < 4].texts
    ('Clean room, rude staff.',)
    """

    _content: Content
    _overall: Floats
    _entities: Sequence[Entity] | None
    _aspect_ratings: dict[str, Floats]
    _scale: Scale
    _aspect_scale: Scale
    # A corpus that an earlier release pickled has none of its own.
    _details: Details = Details()

    def __init__(self, *_: object, **__: object) -> None:
        raise TypeError("build a Corpus with Corpus.from_texts or Corpus.from_phrases")

    @classmethod
    def from_texts(
        cls,
        texts: Column,
        overall: Column | None = None,
        entities: Column | None = None,
        aspect_ratings: Mapping[str, Column] | None = None,
        language: str = AUTO,
        scale: tuple[float, float] = (1, 5),
        aspect_scale: tuple[float, float] | None = None,
        n_jobs: int | None = None,
        *,
        keep_text: bool = True,
        dates: Column | None = None,
        columns: Mapping[str, Column] | None = None,
    ) -> "Corpus":
        """Build a corpus from review texts.

        Parameters
        ----------
        texts : column of str
            A list, or a NumPy, pandas, Polars or Arrow column. A missing text keeps its row.
        overall : column of numbers, optional
            Each review's overall rating. None or NaN is missing.
        entities : column of str or int, optional
            What each review is about, such as a hotel.
        aspect_ratings : mapping of str to column, or a data frame, optional
            The reviewers' own aspect ratings. Any cell may be missing.
        language : str
            "auto" tells each review's own. A code, such as "en", "zh" or "de", is a little faster.
        scale, aspect_scale : (worst, best)
            The scales of the overall and the aspect ratings. The second defaults to the first.
            Ratings on (5, 1) are turned round, so that 5 is best.
        n_jobs : int, optional
            Threads for reading the text. None is one, and -1 is one a core.
        keep_text : bool
            False saves memory, and gives up `explain` and `analyse`.
        dates : column of dates, optional
            When each review was written: dates, times, or texts such as "2024-05-31".
        columns : mapping of str to column, or a data frame, optional
            Further columns to group findings by, such as {"version": versions}.
        """
        thread_count(n_jobs)
        content = Content.of_texts(as_texts(texts), check_language(language), n_jobs, keep_text)
        details, index = Details.of(dates, columns), RowIndex.of(texts)
        details = details if index is None else replace(details, index=index)
        return cls._checked(
            content, overall, entities, aspect_ratings, scale, aspect_scale, details
        )

    @classmethod
    def from_phrases(
        cls,
        phrases: Iterable[Iterable[Any] | None],
        overall: Column | None = None,
        entities: Column | None = None,
        aspect_ratings: Mapping[str, Column] | None = None,
        language: str = "en",
        scale: tuple[float, float] = (1, 5),
        aspect_scale: tuple[float, float] | None = None,
        *,
        dates: Column | None = None,
        columns: Mapping[str, Column] | None = None,
    ) -> "Corpus":
        """Build a corpus from each review's (head, modifier) pairs, found by any parser.

        Write a negated modifier as "not clean". The other arguments are those of `from_texts`.
        """
        content = Content.of_phrases(phrases, check_language(language))
        details = Details.of(dates, columns)
        return cls._checked(
            content, overall, entities, aspect_ratings, scale, aspect_scale, details
        )

    @classmethod
    def concat(cls, corpora: Iterable["Corpus"]) -> "Corpus":
        """Join corpora end to end. A column that one of them lacks is missing in its rows."""
        parts = [require_corpus(part) for part in corpora]
        if not parts:
            raise InputError("concat needs at least one corpus")
        rated = [part for part in parts if part._aspect_ratings] or parts[:1]
        # Among reviews that each have their own language, there is room for those of any one.
        named = [] if any(part.language == AUTO for part in parts) else parts
        for name, among in ("language", named), ("scale", parts), ("aspect_scale", rated):
            if len(values := {str(getattr(part, name)) for part in among}) > 1:
                raise InputError(f"corpora to join differ in {name}: {', '.join(sorted(values))}")
        entities = None
        if any(part._entities is not None for part in parts):
            entities = [name for part in parts for name in part._entities or [None] * len(part)]
        aspects = list(dict.fromkeys(name for part in parts for name in part._aspect_ratings))
        table = np.concatenate([part._ratings_of(aspects) for part in parts])
        return cls._checked(
            Content.concat([part._content for part in parts]),
            np.concatenate([part._overall for part in parts]),
            entities,
            dict(zip(aspects, table.T, strict=True)),
            parts[0].scale,
            rated[0].aspect_scale,
            Details.concat([(part._details, len(part)) for part in parts]),
        )

    @classmethod
    def _checked(
        cls,
        content: Content,
        overall: Column | None,
        entities: Column | None,
        aspect_ratings: Any,
        scale: Any,
        aspect_scale: Any,
        details: Details,
    ) -> "Corpus":
        def sized(column: Any, name: str) -> Any:
            if len(column) != len(content):
                raise InputError(f"{name} has {len(column)} values for {len(content)} reviews")
            return column

        def ratings(column: Column, name: str, on: Scale) -> Floats:
            values: Floats = sized(as_numbers(column, name), name)
            on.upright.check(values, name)
            return on.turned(values)

        self = object.__new__(cls)
        self._content = content
        scale = Scale.stated(scale)
        aspect_scale = scale if aspect_scale is None else Scale.stated(aspect_scale, "aspect_scale")
        self._scale, self._aspect_scale = scale.upright, aspect_scale.upright
        self._overall = (
            np.full(len(content), np.nan) if overall is None else ratings(overall, "overall", scale)
        )
        self._entities = None if entities is None else sized(as_entities(entities), "entities")
        self._aspect_ratings = {
            name: ratings(aspect_ratings[name], f"aspect_ratings[{name!r}]", aspect_scale)
            for name in _aspect_names(aspect_ratings)
        }
        for name, column in details.named().items():
            sized(column, name)
        self._details = details
        return self

    def __len__(self) -> int:
        return len(self._overall)

    def __getitem__(self, key: Any) -> "Corpus":
        rows = self._rows(key)
        return self._checked(
            self._content.take(rows),
            self._overall[rows],
            None if self._entities is None else [self._entities[row] for row in rows.tolist()],
            {name: column[rows] for name, column in self._aspect_ratings.items()},
            self._scale,
            self._aspect_scale,
            self._details.take(rows),
        )

    def _rows(self, key: Any) -> Ints:
        if isinstance(key, tuple) and len(key) == 2 and key[1] is Ellipsis:
            key = key[0]  # How scikit-learn indexes.
        if isinstance(key, slice):
            return np.arange(*key.indices(len(self)), dtype=np.int64)
        chosen = np.atleast_1d(np.asarray(key))
        if chosen.ndim != 1 or (chosen.size and chosen.dtype.kind not in "biu"):
            raise IndexError("index a Corpus with a slice, a boolean mask or row numbers")
        return np.arange(len(self), dtype=np.int64)[chosen if chosen.size else slice(0)]

    def __repr__(self) -> str:
        rated = f", rated on {', '.join(self._aspect_ratings)}" if self._aspect_ratings else ""
        return f"<Corpus of {len(self):,} reviews in {self.language!r}{rated}>"

    @property
    def shape(self) -> tuple[int]:
        """(reviews,), which lets scikit-learn split a corpus."""
        return (len(self),)

    @property
    def texts(self) -> tuple[str, ...] | None:
        """The texts, if the corpus was built from texts and kept them."""
        return self._content.texts

    @property
    def overall(self) -> Floats:
        """Each review's overall rating, NaN where it is missing."""
        return read_only(self._overall).view()

    @property
    def entities(self) -> list[Entity] | None:
        """Each review's entity, if entities were given."""
        return None if self._entities is None else list(self._entities)

    @property
    def aspect_ratings(self) -> dict[str, Floats]:
        """The given aspect ratings, NaN where they are missing."""
        return {name: read_only(column).view() for name, column in self._aspect_ratings.items()}

    @property
    def dates(self) -> Dates | None:
        """Each review's day, NaT where it is missing, if dates were given."""
        dates = self._details.dates
        return None if dates is None else read_only(dates).view()

    @property
    def columns(self) -> dict[str, list[Label]]:
        """The further columns, with None where a value is missing."""
        return {name: list(column) for name, column in self._details.columns.items()}

    @property
    def language(self) -> str:
        return self._content.language

    @property
    def scale(self) -> Scale:
        return self._scale

    @property
    def aspect_scale(self) -> Scale:
        return self._aspect_scale

    @property
    def phrase_counts(self) -> Ints:
        """The number of (head, modifier) phrases in each review."""
        return read_only(np.diff(self._content.phrases().offsets))

    def _ratings_of(self, aspects: Sequence[str]) -> Floats:
        """The given ratings as (reviews, aspects), NaN for an aspect that the corpus lacks."""
        table = np.full((len(self), len(aspects)), np.nan)
        for column, name in enumerate(aspects):
            table[:, column] = self._aspect_ratings.get(name, np.nan)
        return table

    def _groups(self) -> tuple[list[Entity], Ids]:
        """The distinct entities in order of appearance, and each review's index among them."""
        if self._entities is None:
            raise InputError("this corpus has no entities: build it with entities=")
        entities, groups = factorised(self._entities)
        return entities, groups.astype(np.int32)

    def save(self, path: storage.FilePath) -> None:
        """Write the corpus to one .npz file, which `fastaspect.load` opens."""
        storage.write(path, "corpus", self._pack(), compress=False)

    def _pack(self) -> dict[str, Any]:
        fields = {
            "language": self.language,
            "scale": self._scale,
            "aspect_scale": self._aspect_scale,
            "overall": self._overall,
            "aspects": list(self._aspect_ratings),
            "aspect_ratings": self._ratings_of(list(self._aspect_ratings)),
            **self._content.pack(),
            **self._details.pack(),
        }
        if self._entities is not None:
            fields["entities"], fields["entity_of_review"] = self._groups()
        return fields

    @classmethod
    def _unpack(cls, record: storage.Record) -> "Corpus":
        content = Content.unpack(record, check_language(record.value("language", str)))
        aspects = as_texts(record.value("aspects", list))
        table = record.array("aspect_ratings", np.float64, None, len(aspects), within=None)
        entities = None
        if "entities" in record:
            names = record.value("entities", list)
            entities = [names[i] for i in record.ids("entity_of_review", len(names), None).tolist()]
        return cls._checked(
            content,
            record.array("overall", np.float64, None, within=None),
            entities,
            dict(zip(aspects, table.T, strict=True)),
            record.value("scale", list),
            record.value("aspect_scale", list),
            Details.unpack(record),
        )


def require_corpus(value: object) -> Corpus:
    if not isinstance(value, Corpus):
        raise InputError(
            f"expected a Corpus, got {type(value).__name__}; build one with Corpus.from_texts"
        )
    return value


def _aspect_names(aspect_ratings: Any) -> list[str]:
    if aspect_ratings is None:
        return []
    if (names := column_names(aspect_ratings)) is None:
        raise InputError('aspect_ratings must map names to columns, such as {"room": [4, 5]}')
    check_limit("the number of aspects", len(names), MAX_ASPECTS)
    return names
