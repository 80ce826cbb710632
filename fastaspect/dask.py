"""Rating, findings and fitting over the partitions of a Dask DataFrame. Needs the `dask` extra."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

import numpy as np

from fastaspect._utils.arrays import Floats, Ints, distinct, divide, offsets_of
from fastaspect._utils.storage import FilePath
from fastaspect.analysis.direction import turned_round
from fastaspect.analysis.findings.groups import By, names_of
from fastaspect.analysis.findings.partitions import Part, themes_of
from fastaspect.analysis.findings.remarks import on_reversal
from fastaspect.analysis.findings.summary import Tally
from fastaspect.analysis.repeats.outline import Outline
from fastaspect.analysis.table import Columns, Table
from fastaspect.corpus.access import assemble, content_of, ratings_table
from fastaspect.corpus.content import Content
from fastaspect.corpus.corpus import Corpus
from fastaspect.corpus.dates import PERIODS
from fastaspect.corpus.scale import Scale
from fastaspect.errors import InputError, import_extra
from fastaspect.models.base.rater import Rater, Totals
from fastaspect.models.base.results import Ratings
from fastaspect.models.base.training import Aggregates, sampled
from fastaspect.models.phrase.rabi import RA, RABI
from fastaspect.text.flat import Phrases, Tokens
from fastaspect.topics.saved import SavedThemes, read_themes

__all__ = ["fit", "opinions", "rate_entities", "rate_reviews", "summary"]

_dask = import_extra("dask", "dask")
_Model = TypeVar("_Model", RABI, RA)
_Part = TypeVar("_Part")
_MERGED_AT_ONCE = 8


@dataclass(frozen=True)
class _Columns:
    """How a partition becomes a Corpus."""

    text: str
    overall: str | None
    entity: str | None
    aspects: Mapping[str, str]
    language: str
    scale: tuple[float, float]
    aspect_scale: tuple[float, float] | None = None
    date: str | None = None
    further: tuple[str, ...] = ()
    keep_text: bool = False

    def of(self, frame: Any) -> Any:
        named = [self.text, self.overall, self.entity, self.date, *self.further]
        named += self.aspects.values()
        names = list(dict.fromkeys(name for name in named if name is not None))
        if missing := [name for name in names if name not in frame.columns]:
            raise InputError(f"no column {missing[0]!r}; the table has {list(frame.columns)}")
        return frame[names]

    def corpus(self, partition: Any) -> Corpus:
        return Corpus.from_texts(
            # As a list, since the tables that come out have the index already.
            partition[self.text].tolist(),
            None if self.overall is None else partition[self.overall],
            None if self.entity is None else partition[self.entity],
            {aspect: partition[column] for aspect, column in self.aspects.items()},
            self.language,
            self.scale,
            self.aspect_scale,
            keep_text=self.keep_text,
            dates=None if self.date is None else partition[self.date],
            columns={name: partition[name] for name in self.further},
        )

    def corpora(self, frame: Any) -> list[Any]:
        return list(map(_dask.delayed(self.corpus), self.of(frame).to_delayed()))

    def reduce(
        self,
        frame: Any,
        summarise: Callable[[Corpus], _Part],
        merge: Callable[[list[_Part]], _Part],
    ) -> _Part:
        """Summarise each partition, and merge the summaries in a tree that keeps their order."""
        return _merged(list(map(_dask.delayed(summarise), self.corpora(frame))), merge)


def _merged(parts: list[Any], merge: Callable[[list[_Part]], _Part]) -> _Part:
    while len(parts) > 1:
        starts = range(0, len(parts), _MERGED_AT_ONCE)
        parts = [_dask.delayed(merge)(parts[at : at + _MERGED_AT_ONCE]) for at in starts]
    merged: _Part = parts[0].compute()
    return merged


def rate_reviews(
    model: Rater[Any],
    frame: Any,
    *,
    text: str = "text",
    overall: str | None = None,
    entity: str | None = None,
) -> Any:
    """A lazy Dask DataFrame with the index of `frame`, and the columns of `model.rate_reviews`."""
    columns = _Columns(text, overall, entity, {}, model.language_, model.scale_)
    frame = columns.of(frame)
    meta = _rated(frame._meta, model, columns)
    shared = [_dask.delayed(value, traverse=False) for value in (model, columns)]
    return frame.map_partitions(_rated, *shared, meta=meta)


def _rated(partition: Any, model: Rater[Any], columns: _Columns) -> Any:
    table = model.rate_reviews(columns.corpus(partition)).to_pandas()
    return table.drop(columns="reviews").set_axis(partition.index)


def rate_entities(
    model: Rater[Any], frame: Any, *, entity: str, text: str = "text", overall: str | None = None
) -> Ratings:
    """What `model.rate_entities` gives on the whole table. An entity may span partitions."""
    columns = _Columns(text, overall, entity, {}, model.language_, model.scale_)
    return model._entity_ratings(columns.reduce(frame, model._totals, Totals.merged))


def opinions(
    model: Rater[Any],
    frame: Any,
    *,
    text: str = "text",
    overall: str | None = None,
    entity: str | None = None,
    date: str | None = None,
    scale: tuple[float, float] | None = None,
    language: str | None = None,
    themes: FilePath | None = None,
    save_themes: FilePath | None = None,
) -> Any:
    """A Dask DataFrame of what `analyse(corpus, model=model).opinions()` gives on the whole table.

    Repeats and themes are found at once, and the rest is lazy. `review` counts the table's rows.
    `themes` is a themes file to follow, and `save_themes` one to write.
    """
    saved = None if themes is None else read_themes(themes)
    scale, language = scale or model.scale_, language or model.language_
    columns = _Columns(text, overall, entity, {}, language, scale, date=date, keep_text=True)
    parts, shared = _parts(columns.corpora(frame)), _dask.delayed(model, traverse=False)
    samples = [part.sample(corpus) for part, corpus in parts]
    found = _dask.delayed(themes_of)(
        shared, samples, _dask.delayed(saved, traverse=False)
    ).compute()
    if save_themes is not None:
        SavedThemes.of(found, model._fitted.setting.seeds).write(save_themes)
    empty = columns.corpus(frame._meta)
    meta = _frame(Part.all_of([Outline.of(empty)])[0].opinions(model, empty, found))
    known = _dask.delayed(found, traverse=False)
    frames = [_dask.delayed(_frame)(part.opinions(shared, corpus, known)) for part, corpus in parts]
    return import_extra("dask.dataframe", "dask").from_delayed(frames, meta)


def _frame(columns: Columns) -> Any:
    texts = [name for name, column in columns.items() if column.dtype == object]
    return Table(columns).to_pandas().astype(dict.fromkeys(texts, "string"))


def summary(
    model: Rater[Any],
    frame: Any,
    *,
    by: By = None,
    text: str = "text",
    overall: str | None = None,
    entity: str | None = None,
    date: str | None = None,
    scale: tuple[float, float] | None = None,
    language: str | None = None,
) -> Table:
    """What `analyse(corpus, model=model).summary(by)` gives on the whole table."""
    names, scale, language = names_of(by), scale or model.scale_, language or model.language_
    periods = [name in PERIODS and name not in frame.columns for name in names]
    further = [name for name, is_period in zip(names, periods, strict=True) if not is_period]
    if any(periods) and date is None:
        raise InputError("a summary by period needs date=, the name of the column of dates")
    if entity is not None and "entity" in further:
        further.remove("entity")
    columns = _Columns(text, overall, entity, {}, language, scale, None, date, (*further,), True)
    shared, corpora = _dask.delayed(model, traverse=False), columns.corpora(frame)

    def tally_of(corpora: list[Any]) -> Tally:
        tallies = [part.tally(shared, corpus, names) for part, corpus in _parts(corpora)]
        return _merged(tallies, Tally.merged)

    tally, remarks = tally_of(corpora), []
    if tally.agreement.is_reversed:
        tally = tally_of(list(map(_dask.delayed(turned_round), corpora)))
        remarks = [on_reversal(Scale.of(scale))]
    return tally.table(model, names, periods, remarks)


def _parts(corpora: list[Any]) -> list[tuple[Any, Any]]:
    """Each partition's delayed `Part` and corpus. Finding the repeats takes a pass of its own."""
    parts = Part.all_of(list(_dask.compute(*map(_dask.delayed(Outline.of), corpora))))
    return [(_dask.delayed(p, traverse=False), c) for p, c in zip(parts, corpora, strict=True)]


def fit(
    model: _Model,
    frame: Any,
    *,
    text: str = "text",
    overall: str = "overall",
    aspects: Mapping[str, str] | None = None,
    language: str = "en",
    scale: tuple[float, float] = (1, 5),
    aspect_scale: tuple[float, float] | None = None,
) -> _Model:
    """Fit a RABI or an RA as `model.fit` would on the whole table, and return it.

    The workers find the phrases and count them. EM runs here, on the summed counts. `aspects` maps
    aspects to their rating columns, from which the bias is estimated unless the model has one.
    Without either, it is estimated from a sample of the text, which depends on the partitions.
    """
    if not isinstance(model, RABI | RA):
        raise InputError(f"only RABI and RA are fitted over partitions; got {model!r:.40}")
    columns = _Columns(text, overall, None, dict(aspects or {}), language, scale, aspect_scale)
    counts = columns.reduce(frame, _Counts.of, _Counts.merged)
    content = Content.of_numbered_phrases(counts.phrases, language)
    unrated = {aspect: np.full(len(content), np.nan) for aspect in columns.aspects}
    # The workers have turned a reversed scale round already.
    corpus = assemble(
        content, counts.overall, None, unrated, Scale.stated(scale).upright, aspect_scale
    )
    bias = dict(zip(columns.aspects, divide(counts.gaps, counts.rated, np.nan), strict=True))
    return model._fit_aggregates(corpus, Aggregates(counts.weights, bias, counts.sample))


class _Counts(NamedTuple):
    """All that RABI needs of some reviews: one stand-in review for each distinct overall rating,
    which holds each distinct phrase once with its count, and the sums and text for the bias."""

    overall: Floats
    phrases: Phrases
    weights: Ints
    gaps: Floats
    rated: Floats
    sample: Tokens

    @staticmethod
    def of(corpus: Corpus) -> "_Counts":
        truth = corpus.aspect_scale.to_stars(ratings_table(corpus, list(corpus.aspect_ratings)))
        gaps = corpus.scale.to_stars(corpus.overall)[:, None] - truth
        counted = _distinct_triples(corpus.overall, content_of(corpus).phrases(), None)
        sums = np.nansum(gaps, axis=0), np.sum(~np.isnan(gaps), axis=0)
        return _Counts(*counted, *sums, sampled(content_of(corpus).tokens()))

    @staticmethod
    def merged(parts: list["_Counts"]) -> "_Counts":
        overall, phrases, weights, gaps, rated, samples = zip(*parts, strict=True)
        joined = np.concatenate(overall), Phrases.concat(phrases), np.concatenate(weights)
        sums = np.sum(gaps, axis=0), np.sum(rated, axis=0)
        return _Counts(*_distinct_triples(*joined), *sums, sampled(Tokens.concat(samples)))


def _distinct_triples(
    overall: Floats, phrases: Phrases, weights: Ints | None
) -> tuple[Floats, Phrases, Ints]:
    ratings, groups = np.unique(overall, return_inverse=True)
    shape = tuple(
        max(len(part), 1) for part in (ratings, phrases.head_words, phrases.modifier_words)
    )
    triples = np.repeat(groups, np.diff(phrases.offsets)), phrases.heads, phrases.modifiers
    keys, counts = distinct(np.asarray(np.ravel_multi_index(triples, shape), np.int64), weights)
    rows, heads, modifiers = (part.astype(np.int32) for part in np.unravel_index(keys, shape))
    offsets = offsets_of(np.bincount(rows, minlength=len(ratings)))
    return (
        ratings,
        Phrases(phrases.head_words, phrases.modifier_words, heads, modifiers, offsets),
        counts,
    )
