"""How well a model's evidence agrees with labelled opinions: the measures of protocol D."""

from collections.abc import Callable
from typing import Any

import numpy as np

from fastaspect._utils.arrays import Floats, Mask, divide
from fastaspect.corpus.corpus import Corpus, require_corpus
from fastaspect.corpus.labels import NAMES, Labels, Opinions
from fastaspect.models.base.rater import Rater, require_model
from fastaspect.models.base.results import EvidenceArrays


def evaluate_opinions(model: Rater[Any], corpus: Corpus, opinions: Opinions) -> dict[str, float]:
    """Compare the aspects and signs that a model finds with labelled ones.

    Parameters
    ----------
    model : a model that gives evidence
    corpus : Corpus
    opinions : mapping of str to column
        For some of the model's aspects, a cell for each review: "positive", "negative",
        "neutral", "" for not mentioned, or None for not labelled.

    Returns
    -------
    dict
        `aspect_f1`, `polarity`, `opinion_f1` and `complaint_f1`, each from 0 to 1, or NaN if
        there is nothing to measure it on.

    Examples
    --------
    >>> import fastaspect as fa
    >>> corpus = fa.Corpus.from_texts(["The battery is awful.", "I love the screen."])
    >>> opinions = {"battery": ["negative", ""], "screen": ["", "positive"]}
    >>> model = fa.GeneralRater(["battery", "screen"])
    >>> fa.analysis.evaluate_opinions(model, corpus, opinions)["opinion_f1"]
    1.0
    """
    labels = Labels.of(opinions, require_model(model).aspects_, len(require_corpus(corpus)))
    return measures(found_signs(model, corpus)[labels.labelled], labels.signs[labels.labelled])


def found_signs(model: Rater[Any], corpus: Corpus) -> Floats:
    """As (reviews, aspects): the sign of the summed evidence, or NaN where there is none."""
    sums, has_evidence = _summed_evidence(model, corpus, lambda f: f.weights * (f.stars - 3))
    return np.where(has_evidence, np.sign(sums), np.nan)


def found_labels(model: Rater[Any], corpus: Corpus) -> dict[str, list[str]]:
    """The model's guesses, in the form of `opinions`."""
    sums, has_evidence = _summed_evidence(model, corpus, lambda found: found.strength)
    signs = np.where(has_evidence, np.sign(sums), np.nan).T.tolist()
    columns = ([NAMES.get(sign, "") for sign in column] for column in signs)
    return dict(zip(model.aspects_, columns, strict=True))


def _summed_evidence(
    model: Rater[Any], corpus: Corpus, value: Callable[[EvidenceArrays], Any]
) -> tuple[Floats, Mask]:
    sums = np.zeros((len(corpus), len(model.aspects_)))
    has_evidence = np.zeros(sums.shape, np.bool_)
    for first, found in model._evidence_anywhere(corpus):
        cells = (first + found.reviews.astype(np.int64)) * sums.shape[1] + found.aspects
        np.add.at(sums.ravel(), cells, value(found))
        has_evidence.ravel()[cells] = True
    return sums, has_evidence


def measures(found: Floats, truth: Floats) -> dict[str, float]:
    """From the signs of the same cells, with NaN for an aspect that is not mentioned."""
    is_found, is_right, counts = ~np.isnan(found), found == truth, truth != 0
    by_sign = [is_right[is_found & (truth == sign)] for sign in (1, -1)]
    accuracies = [cells.mean() for cells in by_sign if len(cells)]
    return {
        "aspect_f1": _f1(is_found, ~np.isnan(truth), is_found),
        "polarity": float(np.mean(accuracies)) if accuracies else np.nan,
        "opinion_f1": _f1(is_found & counts, np.abs(truth) == 1, is_right),
        "complaint_f1": _f1((found == -1) & counts, truth == -1, is_right),
    }


def _f1(found: Mask, labelled: Mask, right: Mask) -> float:
    return float(divide(2 * np.sum(found & labelled & right), found.sum() + labelled.sum(), np.nan))
