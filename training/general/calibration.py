"""Shifts a trained network's logit of a mention, so that the package's threshold suits it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fastaspect._utils.arrays import Floats
from fastaspect.analysis.opinion_scores import measures
from fastaspect.models.general.aspects import Aspects
from fastaspect.models.general.encoder import Encoder
from fastaspect.models.general.logits import Logits
from fastaspect.models.general.reading import Reading
from fastaspect.models.general.weights import Weights
from fastaspect.text import tokenize
from training.labelled import Trade
from training.scoring import Labelled

SHIFTS = np.arange(-1.5, 1.51, 0.25)
# The scores are noisy, so the peak is taken from a parabola through those near the best.
_NEIGHBOURS = 3


def logits_of(weights: Weights, data: Labelled, language: str = "en") -> list[Logits]:
    aspects = Aspects.of(weights, data.seeds)
    tokens = tokenize(data.texts, language)
    return Encoder(weights, -1).map_logits(lambda own: own, aspects, tokens)


def text_signs(reading: Reading, n_aspects: int, neutral: float = 0) -> Floats:
    """As protocol D takes them. Scores under `neutral` count as 0."""
    sums, counts = np.zeros((2, len(reading.readable), n_aspects))
    cells, scores = (reading.reviews[reading.clauses], reading.aspects), reading.aspect_scores
    np.add.at(sums, cells, reading.weights * scores * (np.abs(scores) >= neutral))
    np.add.at(counts, cells, 1)
    return np.where(counts > 0, np.sign(sums), np.nan)


def opinion_f1s(weights: Weights, data: Labelled) -> Floats:
    """For each of `SHIFTS` in the logit of a mention."""
    shards, found = logits_of(weights, data), []
    for shift in SHIFTS:
        reading = Reading.concat([Reading.of(own, own.about + shift > 0) for own in shards])
        found.append(measures(text_signs(reading, len(data.seeds)), data.signs)["opinion_f1"])
    return np.array(found)


def _best(scores: Floats) -> float:
    near = slice(max(scores.argmax() - _NEIGHBOURS, 0), scores.argmax() + _NEIGHBOURS + 1)
    fitted = np.polyval(np.polyfit(SHIFTS[near], scores[near], 2), SHIFTS[near])
    print("shift", SHIFTS[near][fitted.argmax()], scores.round(3), flush=True)
    return float(SHIFTS[near][fitted.argmax()])


def calibrated(weights: Weights, public: Sequence[Labelled], trades: Sequence[Trade]) -> Weights:
    """The accurate network is shifted if there is one.

    None of these texts may have been trained on.
    """
    groups = public, [Labelled.of(trade) for trade in trades]
    scores = [np.mean([opinion_f1s(weights, data) for data in own], 0) for own in groups if own]
    layers = weights.matcher.clause_layers.copy()
    layers[-1] += _best(np.mean(scores, axis=0))
    matcher = replace(weights.matcher, clause_layers=layers)
    if weights.transformer is None:
        return weights._replace(lstm=replace(weights.lstm, matcher=matcher))
    return weights._replace(transformer=replace(weights.transformer, matcher=matcher))
