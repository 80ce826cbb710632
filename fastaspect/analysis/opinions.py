"""One reading of a corpus by any model, kept as flat arrays."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastaspect._utils.arrays import Floats, Floats32, Ids, Ints, Mask, row_of_each, shard_rows
from fastaspect.corpus.access import content_of
from fastaspect.corpus.corpus import Corpus
from fastaspect.models.base.rater import Rater
from fastaspect.models.base.unread import NO_PHRASES, unwarned
from fastaspect.models.general.rater import GeneralRater
from fastaspect.models.general.reading import NEUTRAL_SCORE, Reading
from fastaspect.text.flat import Tokens

PRAISE, NEUTRAL, COMPLAINT = 1, 0, -1
SENTIMENTS = {COMPLAINT: "complaint", NEUTRAL: "neutral", PRAISE: "praise"}
NO_ASPECT = NO_THEME = -1
# A reading takes several times the memory of its tokens, but each block looks all words up again.
_BLOCK_TOKENS = 1 << 25


class Opinions(NamedTuple):
    """A row for each clause and aspect, and for each praise or complaint with no aspect.

    The rows are in the order of the texts. `first` and `after` bound a row's tokens in the corpus.
    `weights` is how surely it is about its aspect, and is 1 if it has none.
    """

    reviews: Ints
    first: Ints
    after: Ints
    aspects: Ids
    scores: Floats32
    signs: NDArray[np.int8]
    weights: Floats32

    def take(self, rows: Ints | Mask) -> "Opinions":
        return Opinions._make(column[rows] for column in self)


class Read(NamedTuple):
    """`entity_terms` gives each review's terms for `Rater._entity_stars`."""

    opinions: Opinions
    readable: Mask
    entity_terms: Callable[[], Floats | Floats32]


def read(model: Rater[Any], corpus: Corpus) -> Read:
    if isinstance(model, GeneralRater):
        return _read_generally(model, corpus)
    tokens = content_of(corpus).tokens()
    none, no_numbers = np.zeros(0, np.int64), np.zeros(0)
    parts = [_opinions(none, none, none, none, no_numbers, no_numbers, no_numbers)]
    for start, content, found in model._explainer(corpus).blocks():
        located = content.tokens()
        assert located.spans is not None
        # A review's number above a place in its text sorts as the tokens do.
        starts = row_of_each(located.offsets) << 32 | located.spans[:, 0]
        keys = found.reviews.astype(np.int64)[:, None] << 32 | found.spans
        first, after = np.searchsorted(starts, keys).T + tokens.offsets[start]
        signs, scores = np.sign(found.strength), np.clip((found.stars - 3) / 2, -1, 1)
        # A model may set praise apart from complaints elsewhere than at three stars.
        scores = np.where(signs == 0, scores, signs * np.maximum(signs * scores, NEUTRAL_SCORE))
        part = _opinions(
            start + found.reviews, first, after, found.aspects, scores, signs, found.weights
        )
        parts.append(part.take(after > first))
    whole = Opinions._make(map(np.concatenate, zip(*parts, strict=True)))
    whole = whole.take(np.argsort(whole.first, kind="stable"))
    readable = np.diff(tokens.offsets) > 0
    unread = model._unread(model._fitted.state, content_of(corpus))
    # A review with no phrase was read all the same, and has no opinion.
    if unread and unread.cause != NO_PHRASES:
        readable &= ~unread.reviews
    return Read(whole, readable, partial(_entity_terms, model, corpus))


def _entity_terms(model: Rater[Any], corpus: Corpus) -> Floats:
    # Reading the opinions has warned of any unread text already.
    with unwarned():
        fitted, overall = model._prepare(corpus)
    return model._entity_terms(fitted.state, corpus, overall)[0]


def _read_generally(model: GeneralRater, corpus: Corpus) -> Read:
    fitted, overall = model._prepare(corpus)
    tokens = content_of(corpus).tokens()
    parts: list[list[NDArray[Any]]] = []
    for start, stop in shard_rows(tokens.offsets, _BLOCK_TOKENS) or [(0, 0)]:
        reading = fitted.state.read(_rows_of(tokens, start, stop), model.n_jobs)
        terms, _ = model._entity_terms_of(fitted.state, reading, overall[start:stop])
        found = _opinions_in(reading)
        found.reviews[:] += start
        found.first[:] += tokens.offsets[start]
        found.after[:] += tokens.offsets[start]
        parts.append([*found, reading.readable, terms])
        del reading, found
    # Each column's parts are let go as soon as it is joined.
    *columns, readable, terms = (
        np.concatenate([part.pop(0) for part in parts]) for _ in range(len(parts[0]))
    )
    return Read(Opinions._make(columns), readable, partial(np.asarray, terms))


def _rows_of(tokens: Tokens, start: int, stop: int) -> Tokens:
    """Unlike `take`, it copies no codes."""
    offsets = tokens.offsets[start : stop + 1]
    languages = None if tokens.languages is None else tokens.languages[start:stop]
    return Tokens(
        tokens.words, tokens.codes[offsets[0] : offsets[-1]], offsets - offsets[0], None, languages
    )


def _opinions_in(reading: Reading) -> Opinions:
    is_unmatched = np.abs(reading.scores) >= NEUTRAL_SCORE
    is_unmatched[reading.clauses] = False
    unmatched = np.flatnonzero(is_unmatched)
    clauses = np.r_[reading.clauses, unmatched]
    order = np.argsort(clauses, kind="stable")
    clauses, scores = clauses[order], np.r_[reading.aspect_scores, reading.scores[unmatched]][order]
    return _opinions(
        reading.reviews[clauses],
        reading.tokens[clauses, 0],
        reading.tokens[clauses, 1],
        np.r_[reading.aspects, np.full(len(unmatched), NO_ASPECT)][order],
        scores,
        np.sign(scores) * (np.abs(scores) >= NEUTRAL_SCORE),
        np.r_[reading.weights, np.ones(len(unmatched), np.float32)][order],
    )


def _opinions(*columns: NDArray[Any]) -> Opinions:
    types = np.int64, np.int64, np.int64, np.int32, np.float32, np.int8, np.float32
    return Opinions._make(np.asarray(c, kind) for c, kind in zip(columns, types, strict=True))
