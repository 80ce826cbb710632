"""A model's errors on rated reviews, beside those of the baselines that ignore the text."""

from typing import Any

import numpy as np

from fastaspect import metrics
from fastaspect.corpus.corpus import Corpus
from fastaspect.errors import InputError
from fastaspect.io.tables import on_scale
from fastaspect.io.writers import Table
from fastaspect.models.base.rater import Rater
from fastaspect.models.catalogue import model_class

# Contrast regresses on the rating levels, so it needs entities to spare beyond those.
_SPARE_ENTITIES = 10


def scores(model: Rater[Any], corpus: Corpus, training: Corpus) -> Table:
    """A row for the model, and one for each baseline that `training` can fit."""
    aspects = _rated(model, corpus)
    if not aspects:
        raise InputError(
            f"there is no rating of {', '.join(model.aspects_)} to compare with; "
            "name the columns that hold them with --aspect NAME=COLUMN"
        )
    if lacking := [aspect for aspect in aspects if aspect not in _rated(model, training)]:
        raise InputError(f"the file after --train has no rating of {', '.join(lacking)}")
    has_overall = not np.isnan(training.overall).all()
    baselines = {
        method: model_class(method)({aspect: [] for aspect in aspects}).fit(training)
        for method in (["overall", "overall-bias"] if has_overall else []) + ["lookup"]
    }
    rows = [_errors(each, corpus, aspects) for each in (model, *baselines.values())]
    table: Table = {"method": ["model", *baselines]}
    return table | {name: np.array([row[name] for row in rows]) for name in rows[0]}


def _rated(model: Rater[Any], corpus: Corpus) -> list[str]:
    return [name for name in model.aspects_ if not np.isnan(corpus._ratings_of([name])).all()]


def _errors(model: Rater[Any], corpus: Corpus, aspects: list[str]) -> dict[str, float]:
    places = [model.aspects_.index(aspect) for aspect in aspects]
    predicted = on_scale(model.predict(corpus), model, corpus.aspect_scale)[:, places]
    truth = corpus._ratings_of(aspects)
    errors = {"rmse": metrics.rmse(predicted, truth), "rho": metrics.rho(predicted, truth)}
    if corpus.entities is not None:
        pooled = on_scale(model.rate_entities(corpus).ratings, model, corpus.aspect_scale)
        means = metrics.entity_means(corpus, aspects)
        errors["entity_rmse"] = metrics.rmse(pooled[:, places], means)
        errors["entity_rho"] = metrics.rho(pooled[:, places], means)
        spare = np.sum(~np.isnan(means).any(axis=1)) - len(np.unique(corpus.overall))
        if len(aspects) > 1 and spare >= _SPARE_ENTITIES:
            errors["contrast"] = metrics.contrast(pooled[:, places], means, corpus)
    for place, aspect in enumerate(aspects):
        name = f"{aspect}_rmse" if aspect in errors or aspect == "method" else aspect
        errors[name] = metrics.rmse(predicted[:, place], truth[:, place])
    return errors
