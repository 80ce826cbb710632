"""What models return."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastaspect._utils.arrays import Floats, Ints
from fastaspect._utils.columns import Entity, arrow_stream
from fastaspect.errors import InputError, import_extra

if TYPE_CHECKING:
    import pandas
    import polars


@dataclass(frozen=True, eq=False)
class Ratings:
    """A table with a row for each entity (or review), and a column for each aspect.

    Attributes
    ----------
    entities : list
        The entities in order of appearance, or the row numbers of the reviews.
    aspects : list of str
    ratings : float array (rows, aspects)
        On the model's aspect scale.
    mentions : int array (rows, aspects)
        The phrases or clauses on each aspect. With none, the rating is only an expectation.
    reviews : int array (rows,)
        The number of reviews behind each row.
    lower, upper : float array (rows, aspects) or None
        A 90% interval, from the models that give one.
    """

    entities: list[Entity]
    aspects: list[str]
    ratings: Floats
    mentions: Ints
    reviews: Ints
    lower: Floats | None = None
    upper: Floats | None = None

    def __len__(self) -> int:
        return len(self.entities)

    def to_dict(self) -> dict[str, NDArray[Any]]:
        """Columns by name: `room`, ..., `room_mentions`, ..., `room_lower`, ..., `reviews`."""
        tables = {"": self.ratings, "_mentions": self.mentions}
        if self.lower is not None and self.upper is not None:
            tables |= {"_lower": self.lower, "_upper": self.upper}
        columns = {
            aspect + suffix: table[:, index]
            for suffix, table in tables.items()
            for index, aspect in enumerate(self.aspects)
        }
        columns["reviews"] = self.reviews
        if len(columns) <= len(tables) * len(self.aspects):
            raise InputError("an aspect has the name of another column of the table; rename it")
        return columns

    def to_pandas(self) -> "pandas.DataFrame":
        """The columns of `to_dict`, indexed by entity."""
        library = import_extra("pandas", "pandas")
        index = library.Index(self.entities, name="entity")
        frame: pandas.DataFrame = library.DataFrame(self.to_dict(), index=index)
        return frame

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        entities = np.fromiter(self.entities, object, len(self))
        return arrow_stream({"entity": entities} | self.to_dict(), requested_schema)

    def to_polars(self) -> "polars.DataFrame":
        """An `entity` column, then the columns of `to_dict`."""
        library = import_extra("polars", "polars")
        entities = library.Series("entity", self.entities, strict=False)
        frame: polars.DataFrame = library.DataFrame(self.to_dict()).insert_column(0, entities)
        return frame


class Evidence(NamedTuple):
    """A phrase or clause behind a rating.

    `span` is its (start, end) in the review's text, or None in a corpus built from phrases.
    `weight`, from 0 to 1, is how surely it is about `aspect`. `review` is its row in the corpus.
    """

    span: tuple[int, int] | None
    aspect: str
    rating: float
    text: str
    weight: float
    review: int


class Highlights(NamedTuple):
    """The strongest evidence on one aspect of one entity, in order."""

    praise: list[Evidence]
    complaints: list[Evidence]


class RatedPhrase(NamedTuple):
    """A phrase that is typical of an aspect, and the rating that it suggests."""

    head: str
    modifier: str
    rating: float


class Posterior(NamedTuple):
    """What a phrase model makes of one (head, modifier) pair.

    `probabilities` is p(aspect, rating level | pair) as (aspects, levels), and `ratings` is the
    rating that each of those cells stands for. With `background`, the probability that the pair
    is about no aspect, they sum to 1. `aspect` is the likeliest one, and `rating` its expectation.
    """

    aspect: str
    rating: float
    probabilities: Floats
    ratings: Floats
    background: float


class Step(NamedTuple):
    """What a `callback` gets after each EM iteration, sweep or epoch. `number` counts from 1."""

    number: int
    total: int
    objective: float


class EvidenceArrays(NamedTuple):
    """Evidence as models hand it over: flat arrays, in the order of the texts.

    `strength` ranks highlights: above 0 is praise, below 0 a complaint, and 0 neither.
    """

    reviews: Ints
    spans: NDArray[np.signedinteger[Any]]
    aspects: NDArray[np.integer[Any]]
    stars: NDArray[np.floating[Any]]
    weights: NDArray[np.floating[Any]]
    strength: NDArray[np.floating[Any]]


class EntityStars(NamedTuple):
    """Entities' ratings in stars, with the bounds of a 90% interval if the model has one."""

    stars: Floats
    lower: Floats | None = None
    upper: Floats | None = None
