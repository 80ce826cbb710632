"""Protocol B, from the ARID and ARIM paper: four aspects, long reviews, scored per hotel.

python -m bench.protocol_b
"""

import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np

import fastaspect as fa
from bench.common import print_table
from fastaspect import metrics
from fastaspect.corpus.access import ratings_table
from training.rated import hotels

SEEDS = "arim-hotels"
ASPECTS = ["value", "room", "location", "service"]
MEASURES = ["RMSE", "ρ_aspect", "ρ_hotel"]
Scores = tuple[float, float, float]

PUBLISHED: dict[str, Scores] = {
    "Overall": (0.702, 0.0, 0.755),
    "LARAM": (0.632, 0.217, 0.755),
    "ARID": (0.588, 0.176, 0.723),
    "ARIM": (0.510, 0.248, 0.758),
}
PAPER_SETTING: dict[str, Any] = {
    "combine": "mean",
    "learn_seeds": False,
    "seed_weight": 0,
    "n_background": 0,
    "sweep": "serial",
}
# The paper has 17 reviews a hotel. More would lower every RMSE, so the cut keeps about as many.
_N_REVIEWS = 25_000


def longest_rated(corpus: fa.Corpus, n_reviews: int = _N_REVIEWS) -> fa.Corpus:
    """Of the reviews that rate all four aspects, those with the most phrases."""
    complete = np.flatnonzero(~np.isnan(ratings_table(corpus, ASPECTS)).any(axis=1))
    longest = np.argsort(-corpus.phrase_counts[complete], kind="stable")[:n_reviews]
    return corpus[np.sort(complete[longest])]


def score(
    models: Mapping[str, Any], corpus: fa.Corpus | None = None, n_splits: int = 5
) -> dict[str, Scores]:
    """Each unfitted model's measures, as the mean of random 80/20 splits.

    `corpus` is by default `longest_rated` of all the hotels. Give the models `SEEDS`.
    """
    corpus = longest_rated(hotels("all")) if corpus is None else corpus
    measures = metrics.rmse, metrics.rho_aspect, metrics.rho_entity
    sums = {name: np.zeros(len(measures)) for name in models}
    for split in range(n_splits):
        order = np.random.default_rng(split).permutation(len(corpus))
        train, test = (corpus[rows] for rows in np.split(order, [len(corpus) * 4 // 5]))
        for name, unfitted in models.items():
            model = unfitted._unfitted().fit(train)
            predicted = metrics.entity_means(test, model.aspects_, model.predict(test))
            truth = metrics.entity_means(test, model.aspects_)
            sums[name] += [measure(predicted, truth) for measure in measures]
    return {name: tuple((total / n_splits).tolist()) for name, total in sums.items()}


def main() -> None:
    warnings.simplefilter("ignore", fa.FastaspectWarning)
    models: dict[str, Any] = {"Overall": fa.Overall(SEEDS), "Lookup": fa.Lookup(SEEDS)}
    for model, paper_extras in (fa.ARID, {}), (fa.ARIM, {"pooling": 0}):
        models |= {
            model.__name__: model(SEEDS),
            f"{model.__name__}, serial sweep": model(SEEDS, sweep="serial"),
            f"{model.__name__}, mean of phrases": model(SEEDS, combine="mean"),
            f"{model.__name__}, the paper's setting": model(SEEDS, **PAPER_SETTING, **paper_extras),
        }
    rows = [
        [name, *ours, *PUBLISHED.get(name, [None] * len(MEASURES))]
        for name, ours in score(models).items()
    ]
    header = ["", *MEASURES, *(f"{measure}, published" for measure in MEASURES)]
    print_table("Protocol B: the mean of five splits", header, rows)


if __name__ == "__main__":
    main()
