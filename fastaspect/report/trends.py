"""Ratings period by period."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from fastaspect._utils.arrays import Ids, Ints
from fastaspect._utils.columns import Column, as_list, is_missing
from fastaspect.corpus.corpus import Corpus
from fastaspect.errors import InputError
from fastaspect.models.base.rater import Rater
from fastaspect.report.payload import decimals, name_of, rounded

_MOST_POINTS = 60
# A rating takes about five bytes, so this keeps the trends near 3 MB.
_MOST_NUMBERS = 600_000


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
        names = [name_of(f"{x:.15g}" if isinstance(x, float) else x) for x in distinct]
        return cls(names, np.array([index.get(label, -1) for label in labels], np.int64))


def trends(
    model: Rater[Any], corpus: Corpus, groups: Ids, periods: Periods
) -> dict[str, Any] | None:
    """Points for all reviews and for each entity, each as [step, reviews, rating, rating, ...].

    A step is one period, or a run of them if there are too many to draw or to store.
    """
    count = len(periods.names)
    if count < 2:
        return None
    dated = periods.of_review >= 0

    def cells(owners: Ids, stride: int) -> Ints:
        steps = periods.of_review // stride
        return np.where(dated, owners.astype(np.int64) * count + steps, -1)

    stride = -(-count // _MOST_POINTS)
    most_points = _MOST_NUMBERS // (len(model.aspects_) + 2)
    while 2 * stride < count and len(np.unique(cells(groups, stride))) > most_points:
        stride += 1

    def lines(owners: Ids) -> list[list[list[float | None]]]:
        ratings = model.rate_entities(corpus._relabelled(cells(owners, stride).tolist()))
        unmentioned = (ratings.mentions == 0) & ratings.mentions.any()
        places = decimals(model.aspect_scale_) + 1
        rows = rounded(np.where(unmentioned, np.nan, ratings.ratings), places)
        points: list[list[list[float | None]]] = [[] for _ in range(owners.max() + 1)]
        keys = np.array(ratings.entities).tolist()
        for cell, reviews, row in sorted(zip(keys, ratings.reviews.tolist(), rows, strict=True)):
            if cell >= 0:
                points[cell // count].append([cell % count, reviews, *row])
        return points

    runs = [periods.names[first : first + stride] for first in range(0, count, stride)]
    return {
        "steps": [[run[0], run[-1]] for run in runs],
        "stride": stride,
        "undated": int((~dated).sum()),
        "all": lines(np.zeros_like(groups))[0],
        "entities": lines(groups),
    }
