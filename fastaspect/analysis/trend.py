"""Ratings period by period."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from fastaspect._utils.arrays import Floats, Ids, Ints
from fastaspect._utils.columns import Column, as_list, is_missing
from fastaspect.corpus.access import entity_groups, with_entities
from fastaspect.corpus.corpus import Corpus
from fastaspect.errors import InputError
from fastaspect.models.base.rater import Rater


@dataclass(frozen=True)
class Periods:
    """The periods' names in order, and each review's index among them (-1 if it has no date)."""

    names: list[str]
    of_review: Ints

    @classmethod
    def of(cls, column: Column | None, reviews: int) -> "Periods":
        labels: list[Any] = [None] * reviews if column is None else as_list(column, "periods")
        if len(labels) != reviews:
            raise InputError(f"periods has {len(labels)} values for {reviews} reviews")
        try:
            distinct = sorted({label for label in labels if not is_missing(label)} - {""})
        except TypeError:
            raise InputError(
                'periods must be labels of one kind that sort by time, such as "2024-Q1"'
            ) from None
        index = {label: place for place, label in enumerate(distinct)}
        # One gap turns a pandas column of years into floats.
        names = [f"{x:.15g}" if isinstance(x, float) else str(x) for x in distinct]
        return cls(names, np.array([index.get(label, -1) for label in labels], np.int64))


class Line(NamedTuple):
    """The steps that have reviews, in order, and their numbers of reviews.

    `ratings` is (steps, aspects), with NaN where no review mentions the aspect.
    """

    steps: Ints
    reviews: Ints
    ratings: Floats


class Trends(NamedTuple):
    """`steps` has the first and the last period of each step, which is `stride` periods long."""

    steps: list[tuple[str, str]]
    stride: int
    undated: int
    all_reviews: Line
    entities: list[Line]


def trends(
    model: Rater[Any],
    corpus: Corpus,
    periods: Periods,
    most_steps: int = 60,
    most_points: int | None = None,
) -> Trends | None:
    """A line for all reviews and one for each entity, or None with fewer than two periods.

    A step is one period, or a run of them where that is needed to stay within `most_steps`, and
    within `most_points` over all entities' lines.
    """
    count = len(periods.names)
    if count < 2:
        return None
    groups, dated = entity_groups(corpus)[1], periods.of_review >= 0

    def cells(owners: Ids, stride: int) -> Ints:
        steps = periods.of_review // stride
        return np.where(dated, owners.astype(np.int64) * count + steps, -1)

    stride = -(-count // most_steps)
    while (
        most_points is not None
        and 2 * stride < count
        and len(np.unique(cells(groups, stride))) > most_points
    ):
        stride += 1

    def lines(owners: Ids) -> list[Line]:
        ratings = model.rate_entities(with_entities(corpus, cells(owners, stride).tolist()))
        unmentioned = (ratings.mentions == 0) & ratings.mentions.any()
        values, keys = np.where(unmentioned, np.nan, ratings.ratings), np.array(ratings.entities)
        order = np.argsort(keys)
        # The undated reviews' key of -1 sorts before the first owner's.
        starts = np.searchsorted(keys[order], np.arange(owners.max() + 1, dtype=np.int64) * count)
        parts = np.split(order, starts)[1:]
        return [Line(keys[rows] % count, ratings.reviews[rows], values[rows]) for rows in parts]

    runs = [periods.names[first : first + stride] for first in range(0, count, stride)]
    steps = [(run[0], run[-1]) for run in runs]
    return Trends(
        steps, stride, int((~dated).sum()), lines(np.zeros_like(groups))[0], lines(groups)
    )
