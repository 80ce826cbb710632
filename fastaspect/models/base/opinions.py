"""All that analysis takes from models: opinions, and the vectors of clauses and phrases."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

from fastaspect._utils.arrays import Floats, Floats32, Ints, Mask, Places, row_of_each
from fastaspect.corpus.corpus import Corpus
from fastaspect.models.base.claims import Claims
from fastaspect.models.base.evidence import Explainer
from fastaspect.text.flat import Tokens

_Result = TypeVar("_Result")

PRAISE, NEUTRAL, COMPLAINT = 1, 0, -1
SENTIMENTS = {COMPLAINT: "complaint", NEUTRAL: "neutral", PRAISE: "praise"}
NO_ASPECT = -1
# A score nearer to 0 is neither praise nor complaint. The general model is calibrated to it.
NEUTRAL_SCORE = 0.4


class Opinions(NamedTuple):
    """A row for each clause and aspect, and for each other clause that says something.

    The rows are in the order of the texts. `first` and `after` bound a row's tokens in the corpus.
    `weights` is how surely it is about its aspect, and is 1 if it has none.
    """

    reviews: Places
    first: Places
    after: Places
    aspects: Places
    scores: Floats32
    signs: NDArray[np.int8]
    weights: Floats32

    @classmethod
    def of(cls, *columns: NDArray[Any]) -> "Opinions":
        types = *[np.int64] * 3, np.int16, np.float32, np.int8, np.float32
        return cls._make(np.asarray(c, kind) for c, kind in zip(columns, types, strict=True))

    def before(self, reviews: Ints | Sequence[int]) -> Ints:
        """The number of rows before each of some reviews."""
        # With another type, the search would first convert the whole column.
        return np.searchsorted(self.reviews, np.asarray(reviews, self.reviews.dtype))

    def take(self, rows: Ints | Mask) -> "Opinions":
        return Opinions._make(column[rows] for column in self)


class EntityTerms(Protocol):
    """Each review's terms for `Rater._entity_stars`: an array, or what makes its rows on demand."""

    def __getitem__(self, rows: slice, /) -> Floats | Floats32: ...


class Read(NamedTuple):
    """`entity_terms` takes the corpus that was read, or the same with its ratings turned round."""

    opinions: Opinions
    readable: Mask
    entity_terms: Callable[[Corpus], EntityTerms]


class Meanings(NamedTuple):
    """Every clause of some readable reviews, whatever it is about, and what it means.

    The first four fields are as in `Opinions`. A clause with a `request` asks for a change, and a
    `vague` one is a mere verdict or background. Its unit vector is near those of the phrases that
    it is about, and its claims fit those of the phrases that it says.
    """

    reviews: Ints
    first: Ints
    after: Ints
    scores: Floats32
    requests: Mask
    vague: Mask
    vectors: Floats32
    claims: Claims

    def take(self, rows: Ints | Mask) -> "Meanings":
        return Meanings._make(column[rows] for column in self)


class PhraseMeanings(NamedTuple):
    """The first two are as in `Meanings`. A merit is the logit that a phrase is a good name for a
    theme, and is 0 if the encoder cannot tell."""

    vectors: Floats32
    claims: Claims
    merits: Floats

    @classmethod
    def of_vectors(cls, vectors: Floats32) -> "PhraseMeanings":
        return cls(vectors, Claims.of_vectors(vectors), np.zeros(len(vectors)))


class TextEncoder(Protocol):
    """Puts clauses and phrases into one space, where a cosine says how alike they are."""

    @property
    def network(self) -> str: ...

    def reads(self, language: str) -> bool: ...

    def in_english(self, tokens: Tokens) -> Tokens:
        """The tokens with each word of another language spelled as its English meaning."""

    def map_clauses(self, use: Callable[[Meanings], _Result], tokens: Tokens) -> list[_Result]:
        """What `use` makes of the clauses, a few reviews at a time, perhaps on threads."""

    def clauses(self, tokens: Tokens) -> Meanings:
        *arrays, claims = zip(*self.map_clauses(lambda part: part, tokens), strict=True)
        return Meanings._make([*map(np.concatenate, arrays), Claims.concat(claims)])

    def phrases(self, texts: Sequence[str], language: str) -> PhraseMeanings: ...


def signs_of(scores: Floats32) -> NDArray[np.int8]:
    return np.asarray(np.sign(scores) * (np.abs(scores) >= NEUTRAL_SCORE), np.int8)


def opinions_in_evidence(explainer: Explainer, tokens: Tokens) -> Opinions:
    """For a model that knows only its evidence."""
    parts = [Opinions.of(*np.zeros((len(Opinions._fields), 0)))]
    for start, content, found in explainer.blocks():
        located = content.tokens()
        assert located.spans is not None
        # A review's number above a place in its text sorts as the tokens do.
        starts = row_of_each(located.offsets) << 32 | located.spans[:, 0]
        keys = found.reviews.astype(np.int64)[:, None] << 32 | found.spans
        first, after = np.searchsorted(starts, keys).T + tokens.offsets[start]
        signs, scores = np.sign(found.strength), np.clip((found.stars - 3) / 2, -1, 1)
        # A model may set praise apart from complaints elsewhere than at three stars.
        scores = np.where(signs == 0, scores, signs * np.maximum(signs * scores, NEUTRAL_SCORE))
        said = found.aspects, scores, signs, found.weights
        parts.append(Opinions.of(start + found.reviews, first, after, *said).take(after > first))
    whole = Opinions._make(map(np.concatenate, zip(*parts, strict=True)))
    return whole.take(np.argsort(whole.first, kind="stable"))
