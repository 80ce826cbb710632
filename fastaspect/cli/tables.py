"""What a model makes of batches of reviews, as tables that stream."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from fastaspect._utils.arrays import offsets_of, row_of_each
from fastaspect.analysis.ratings.mismatch import find_mismatches
from fastaspect.cli.groups import Groups
from fastaspect.corpus.access import ratings_table
from fastaspect.corpus.scale import Scale, rescaled
from fastaspect.errors import InputError, import_extra, warn
from fastaspect.io.batches import Batch
from fastaspect.io.chunks import TypedCells
from fastaspect.io.tables import Cells, Table, pick
from fastaspect.models.base.rater import Rater
from fastaspect.models.base.results import Ratings
from fastaspect.models.base.unread import is_warning_due
from fastaspect.text import extract_phrases

_Columns = list[tuple[str, Cells]]
_MOST_REVIEWS_A_MENTION = 10


def rate_reviews(
    model: Rater[Any], batches: Iterable[Batch], keep: Sequence[str]
) -> Iterator[Table]:
    for batch in batches:
        ratings = model.rate_reviews(corpus := batch.corpus(keep_text=False))
        _check_mentions(model, ratings)
        columns = _on_scale(ratings, model, corpus.aspect_scale).to_dict()
        del columns["reviews"]
        yield joined(_identity(batch, keep), columns)


def rate_groups(model: Rater[Any], batches: Iterable[Batch], groups: Groups, scale: Scale) -> Table:
    corpora = (batch.corpus(groups.numbers(batch), keep_text=False) for batch in batches)
    ratings = model.rate_entities(corpora)
    _check_mentions(model, ratings)
    columns = _on_scale(ratings, model, scale).to_dict()
    order, labels = groups.listing()
    return joined(labels, {name: column[order] for name, column in columns.items()})


def rate_whole(model: Rater[Any], batches: Iterable[Batch], scale: Scale) -> Table:
    ratings = model.rate_entities(
        batch.corpus([0] * len(batch), keep_text=False) for batch in batches
    )
    _check_mentions(model, ratings)
    return joined([], _on_scale(ratings, model, scale).to_dict())


def impute(model: Rater[Any], batches: Iterable[Batch]) -> Iterator[Table]:
    """Every column of the files, with the gaps in the aspects filled and marked."""
    first: list[str] = []
    for batch in batches:
        corpus, chunk, layout = batch.corpus(keep_text=False), batch.chunk, batch.layout
        given = ratings_table(corpus, model.aspects_)
        gaps = np.isnan(given)
        filled = np.where(
            gaps, rescaled(model.predict(corpus), model.aspect_scale_, corpus.aspect_scale), given
        )
        # The file keeps its own direction, also where 1 is best.
        filled = batch.ratings.settle()[1].turned(filled)
        columns: _Columns = [(name, chunk.column(i)) for i, name in enumerate(chunk.header)]
        added, marks = {}, {}
        for place, aspect in enumerate(model.aspects_):
            if (index := layout.aspects.get(aspect)) is None:
                added[aspect] = filled[:, place]
            else:
                aspect = chunk.header[index]
                columns[index] = aspect, filled[:, place]
            marks[f"{aspect}_predicted"] = gaps[:, place]
        table = joined(columns, added | marks)
        first = first or list(table)
        if new := [name for name in table if name not in first]:
            raise InputError(
                f"{chunk.source} has a column {new[0]!r} that the rows before {chunk.unit} "
                f"{chunk.numbers[0]} lack; give every row the same columns"
            )
        yield {name: table.get(name, [None] * len(batch)) for name in first}


def mismatches(
    model: Rater[Any], batches: Iterable[Batch], keep: Sequence[str], gap: float | None
) -> Table:
    """The reviews whose overall rating is `gap` or more from their text's, the furthest first."""
    parts = []
    for batch in batches:
        if batch.layout.overall is None:
            raise InputError(
                f"cannot tell which column of {batch.chunk.source} holds the overall rating; "
                f"name it with {batch.options.spelled('overall')}: {batch.chunk.listing}"
            )
        found = find_mismatches(model, batch.corpus(keep_text=False), gap)
        own: Table = {
            "overall": found.overall,
            "overall_from_text": found.overall_from_text,
            "gap": found.gap,
            "text": [batch.texts[row] for row in found.reviews.tolist()],
        }
        identity = [(name, pick(cells, found.reviews)) for name, cells in _identity(batch, keep)]
        parts.append(joined(identity, own))
    whole = _concatenated(parts)
    return _take(whole, np.argsort(-np.abs(np.asarray(whole["gap"])), kind="stable"))


def phrases(batches: Iterable[Batch], keep: Sequence[str]) -> Iterator[Table]:
    for batch in batches:
        by_review = extract_phrases(batch.texts, batch.options.language, batch.options.n_jobs)
        found = [phrase for review in by_review for phrase in review]
        reviews = row_of_each(offsets_of(list(map(len, by_review))))
        columns: Table = {
            "head": [phrase.head for phrase in found],
            "modifier": [phrase.modifier for phrase in found],
            "negated": np.array([phrase.negated for phrase in found], np.bool_),
        }
        identity = _take(joined(_identity(batch, keep), {}), reviews)
        yield joined(list(identity.items()), columns)


def about_reviews(batch: Batch, keep: Sequence[str]) -> Table:
    return joined(_identity(batch, keep), {})


def opinions(about: Table, first: int, found: Table) -> Table:
    """`about` is from `about_reviews`, for the reviews from `first` on."""
    rows = np.asarray(found["review"]) - first
    own = found | {"review": np.asarray(about["review_number"])[rows] - 1}
    return joined(list(_take(about, rows).items()), own)


def _check_mentions(model: Rater[Any], ratings: Ratings) -> None:
    is_silent = ratings.reviews.sum() > _MOST_REVIEWS_A_MENTION * (ratings.mentions.sum() + 1)
    # A baseline has no words, and never finds a mention.
    if (
        is_silent
        and not is_warning_due()
        and any(model.top_words(aspect, 1) for aspect in model.aspects_)
    ):
        warn(
            "hardly any review mentions an aspect, so the ratings say little: is this the text "
            "column, and is the model made for this language and subject?"
        )


def _on_scale(ratings: Ratings, model: Rater[Any], scale: Scale) -> Ratings:
    tables = {name: getattr(ratings, name) for name in ("ratings", "lower", "upper")}
    moved: dict[str, Any] = {
        name: rescaled(table, model.aspect_scale_, scale)
        for name, table in tables.items()
        if table is not None
    }
    return replace(ratings, **moved)


def _identity(batch: Batch, keep: Sequence[str]) -> _Columns:
    """The columns that say which review a row is about."""
    chunk, entity = batch.chunk, batch.layout.entity
    columns: _Columns = [("review_number", batch.places + 1)]
    kept = [chunk.require(name) for name in dict.fromkeys(keep)]
    if entity is not None and batch.entities is not None and entity not in kept:
        columns.append((chunk.header[entity], batch.entities))
    return columns + [(chunk.header[index], chunk.column(index)) for index in kept]


def joined(carried: Sequence[tuple[str, Cells]], results: dict[str, Any]) -> Table:
    """Input columns, then results. An input column gives way where the names are the same."""
    table: Table = {}
    for place, (name, cells) in enumerate(carried, 1):
        name = name or f"column_{place}"
        if name in results or name in table:
            name += "_input"
        while name in results or name in table:
            name += f"_{place}"
        table[name] = cells
    return table | results


def _take(table: Table, rows: Any) -> Table:
    return {name: pick(cells, rows) for name, cells in table.items()}


def _concatenated(parts: list[Table]) -> Table:
    whole: Table = {}
    for name in dict.fromkeys(name for part in parts for name in part):
        columns = [part.get(name, [None] * len(part["gap"])) for part in parts]
        whole[name] = _end_to_end(columns)
    return whole


def _end_to_end(parts: Sequence[Cells]) -> Cells:
    """Parts of a column end to end, with the type that they share."""
    if all(isinstance(part, np.ndarray) for part in parts):
        return np.concatenate([np.asarray(part) for part in parts])
    cells = [cell for part in parts for cell in part]
    arrays = [part.array for part in parts if isinstance(part, TypedCells)]
    if len(arrays) < len(parts):
        return cells
    if any(array is None or array.type != arrays[0].type for array in arrays):
        return TypedCells(cells)
    pieces = [piece for array in arrays for piece in array.chunks]
    return TypedCells(
        cells, import_extra("pyarrow", "parquet").chunked_array(pieces, arrays[0].type)
    )
