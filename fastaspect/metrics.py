"""The papers' measures, and contrast. Tables are (rows, aspects); NaN in the truth is missing."""

from typing import Any

import numpy as np

from fastaspect._utils.arrays import Floats, group_means, normalised
from fastaspect.corpus.access import entity_groups, ratings_table
from fastaspect.corpus.corpus import Corpus
from fastaspect.errors import InputError

__all__ = ["contrast", "entity_means", "rho", "rho_aspect", "rho_entity", "rmse"]


def rmse(predicted: Any, truth: Any) -> float:
    """The root mean squared error over the ratings that are present.

    >>> rmse([[4.0, 3.0]], [[5.0, float("nan")]])
    1.0
    """
    predicted, truth = _tables(predicted, truth)
    return float(np.sqrt(np.mean((predicted - truth)[~np.isnan(truth)] ** 2)))


def rho(predicted: Any, truth: Any) -> float:
    """Pearson's correlation over all cells (Eq. 23 of the RABI paper)."""
    return _correlation(*_tables(predicted, truth))


def rho_aspect(predicted: Any, truth: Any) -> float:
    """The mean correlation within a row: are its aspects in order? (ARIM paper, Eq. 15).

    A constant row counts as 0, and a row with no true rating does not count.
    """
    rows = zip(*_tables(predicted, truth), strict=True)
    return float(
        np.mean([_correlation(ours, true) for ours, true in rows if not np.isnan(true).all()])
    )


def rho_entity(predicted: Any, truth: Any) -> float:
    """The mean correlation within an aspect: are the entities in order? (ρ_hotel, Eq. 16)."""
    predicted, truth = _tables(predicted, truth)
    return rho_aspect(predicted.T, truth.T)


def contrast(predicted: Any, truth: Any, corpus: Corpus) -> float:
    """Can the model tell what this entity in particular is good at? 0 if it ignores the text.

    Over the entities whose truth is complete, each aspect's prediction and truth are regressed on
    the entity's share of reviews at each overall rating. The result is the correlation of the
    residuals, once each entity's mean is taken out. Rows follow `rate_entities(corpus)`.
    """
    predicted, truth = _tables(predicted, truth)
    entities, groups = entity_groups(corpus)
    if len(entities) != len(truth):
        raise InputError(f"the tables have {len(truth)} rows for {len(entities)} entities")
    levels, level_of_review = np.unique(corpus.overall, return_inverse=True)
    counts = np.zeros((len(entities), len(levels)))
    np.add.at(counts, (groups, level_of_review), 1)
    complete = ~np.isnan(truth).any(axis=1)
    shares = normalised(counts[complete])

    def particular(table: Floats) -> Floats:
        residuals = table - shares @ np.linalg.lstsq(shares, table, rcond=None)[0]
        return np.asarray(residuals - residuals.mean(axis=1, keepdims=True))

    return _correlation(particular(predicted[complete]), particular(truth[complete]))


def entity_means(corpus: Corpus, aspects: list[str], ratings: Any = None) -> Floats:
    """Each entity's mean over its reviews, in the order of `rate_entities(corpus)`.

    By default these are the true ratings: the means of the aspect ratings that the reviews have.
    Give `ratings`, as (reviews, aspects), to average those instead.
    """
    table = ratings_table(corpus, aspects) if ratings is None else np.asarray(ratings, np.float64)
    if table.shape != (len(corpus), len(aspects)):
        raise InputError(f"ratings must be {len(corpus)} by {len(aspects)}; got {table.shape}")
    entities, groups = entity_groups(corpus)
    return group_means(table, groups, len(entities))


def _tables(predicted: Any, truth: Any) -> tuple[Floats, Floats]:
    predicted, truth = (np.atleast_2d(np.asarray(t, np.float64)) for t in (predicted, truth))
    if predicted.shape != truth.shape:
        raise InputError(f"predicted has the shape {predicted.shape}, and truth {truth.shape}")
    if np.isnan(truth).all():
        raise InputError("there is no true rating to compare with")
    return predicted, truth


def _correlation(predicted: Floats, truth: Floats) -> float:
    present = ~np.isnan(truth)
    first, second = predicted[present], truth[present]
    # A spread of rounding noise is a constant, not a signal.
    if not first.size or min(np.ptp(first), np.ptp(second)) < 1e-5:
        return 0.0
    return float(np.corrcoef(first, second)[0, 1])
