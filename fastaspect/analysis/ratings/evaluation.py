"""A model's errors on rated reviews, beside those of the baselines that ignore the text."""

from typing import Any

import numpy as np

from fastaspect import metrics
from fastaspect.corpus.access import ratings_table
from fastaspect.corpus.corpus import Corpus, require_corpus
from fastaspect.corpus.scale import rescaled
from fastaspect.errors import InputError
from fastaspect.models.base.rater import Rater, require_model
from fastaspect.models.catalogue import model_class

# Contrast regresses on the rating levels, so it needs entities to spare beyond those.
_SPARE_ENTITIES = 10


def evaluate(
    model: Rater[Any], corpus: Corpus, training: Corpus | None = None
) -> dict[str, dict[str, float]]:
    """Compare a model, and the baselines, with the reviewers' own aspect ratings.

    Parameters
    ----------
    model : a fitted model
    corpus : Corpus
        Reviews with ratings of some of the model's aspects.
    training : Corpus, optional
        What to fit the baselines on. By default it is `corpus`, which favours them.

    Returns
    -------
    dict
        The measures by name, for "model", for "overall" and "overall-bias" if `training` has
        overall ratings, and for "lookup". They are the columns of `fastaspect evaluate`.

    Examples
    --------
    >>> import fastaspect as fa
    >>> corpus = fa.Corpus.from_texts(["Nice bed.", "Bad bed."], [4, 3], None, {"room": [5, 2]})
    >>> fa.analysis.evaluate(fa.load_pretrained("hotels"), corpus)["overall"]["rmse"]
    1.0
    """
    aspects = rated_aspects(require_model(model), require_corpus(corpus))
    training = corpus if training is None else require_corpus(training)
    if not aspects:
        raise InputError(f"the corpus has no rating of {', '.join(model.aspects_)} to compare with")
    if lacking := [aspect for aspect in aspects if aspect not in rated_aspects(model, training)]:
        raise InputError(f"the training corpus has no rating of {', '.join(lacking)}")
    has_overall = not np.isnan(training.overall).all()
    baselines = {
        method: model_class(method)({aspect: [] for aspect in aspects}).fit(training)
        for method in (["overall", "overall-bias"] if has_overall else []) + ["lookup"]
    }
    models = {"model": model, **baselines}
    return {method: _errors(each, corpus, aspects) for method, each in models.items()}


def rated_aspects(model: Rater[Any], corpus: Corpus) -> list[str]:
    """The model's aspects that the corpus has any rating of."""
    return [name for name in model.aspects_ if not np.isnan(ratings_table(corpus, [name])).all()]


def _errors(model: Rater[Any], corpus: Corpus, aspects: list[str]) -> dict[str, float]:
    places = [model.aspects_.index(aspect) for aspect in aspects]
    predicted = rescaled(model.predict(corpus), model.aspect_scale_, corpus.aspect_scale)[:, places]
    truth = ratings_table(corpus, aspects)
    errors = {"rmse": metrics.rmse(predicted, truth), "rho": metrics.rho(predicted, truth)}
    if corpus.entities is not None:
        by_entity = rescaled(
            model.rate_entities(corpus).ratings, model.aspect_scale_, corpus.aspect_scale
        )
        means = metrics.entity_means(corpus, aspects)
        errors["entity_rmse"] = metrics.rmse(by_entity[:, places], means)
        errors["entity_rho"] = metrics.rho(by_entity[:, places], means)
        spare = np.sum(~np.isnan(means).any(axis=1)) - len(np.unique(corpus.overall))
        if len(aspects) > 1 and spare >= _SPARE_ENTITIES:
            errors["contrast"] = metrics.contrast(by_entity[:, places], means, corpus)
    for place, aspect in enumerate(aspects):
        name = f"{aspect}_rmse" if aspect in errors or aspect == "method" else aspect
        errors[name] = metrics.rmse(predicted[:, place], truth[:, place])
    return errors
