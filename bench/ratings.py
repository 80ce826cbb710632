"""Ratings with no aspect ratings and no bias given, on four domains, against their floors.

    python -m bench.ratings

Each domain is scored with constants that were fitted without it. The exit status is 1 if
ClauseRater or the fitted general model misses a floor.
"""

import csv
import lzma
import sys
import tomllib
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple
from unittest import mock

import numpy as np

import fastaspect as fa
from bench.common import print_table
from bench.domains import HELD_OUT_CONSTANTS, NAMES, domain, with_texts
from fastaspect._utils.arrays import Floats
from fastaspect.corpus.access import ratings_table, with_entities
from fastaspect.metrics import entity_means, rmse
from fastaspect.models.base import constants
from fastaspect.models.base.priors import paired_bias
from fastaspect.seeds.sets import check_seeds
from training.data import data_dir
from training.rated import without_ratings

UNFITTED = "General, no fit"
MODELS = {"ClauseRater": fa.ClauseRater, "General": fa.GeneralRater, UNFITTED: fa.GeneralRater}
MODELS |= {"RABI": fa.RABI, "RABI, bias 0": fa.RABI, "Overall": fa.Overall}
CONDITIONS = ["As given", "Texts blanked", "No stars", "Foreign text", "Foreign, no stars"]
FIVE_STARS, NEVER_STARS = "Fitted on five stars", "No stars, in fitting either"
# The RMSE per review and per entity of the first release's ClauseRater, which took each bias as 0.
BEFORE = {
    "hotels": (0.7455, 0.3504),
    "restaurants": (0.5363, 0.2578),
    "employers": (0.9210, 0.3042),
    "seats": (0.9440, 0.7274),
}
LEAST_CORRELATION, MOST_ERROR_SHARE, MOST_LOSS, COVERAGE = 0.6, 0.85, 0.005, (0.85, 0.97)


class Result(NamedTuple):
    """`offsets` are centred, as (2, aspects): the model's and the real ones."""

    offsets: Floats
    errors: tuple[float, float]
    # The share of entities' ratings covered, and the mean half-width, under each condition.
    intervals: dict[str, tuple[float, float]]


@contextmanager
def constants_without(name: str) -> Iterator[None]:
    held_out = constants.Constants(**tomllib.loads(HELD_OUT_CONSTANTS.read_text("utf-8"))[name])
    with mock.patch.object(constants, "current", return_value=held_out):
        yield


def foreign_texts() -> list[str]:
    """Hotel sentences in four languages, three to a text."""
    texts = []
    for language in "de", "es", "fr", "nl":
        path = data_dir() / f"opinions/languages/hotels-{language}.csv.xz"
        with lzma.open(path, "rt", encoding="utf-8", newline="") as file:
            sentences = [row["text"] for row in csv.DictReader(file)]
        texts += [" ".join(sentences[at : at + 3]) for at in range(0, len(sentences), 3)]
    return texts


def fitted(label: str, name: str, corpus: fa.Corpus) -> Any:
    model = MODELS[label](domain(name).seeds)
    if label.endswith("bias 0"):
        model.set_params(bias=dict.fromkeys(check_seeds(model.seeds), 0))
    return model if label == UNFITTED else model.fit(without_ratings(corpus))


def coverage(ratings: fa.Ratings, truth: Floats) -> tuple[float, float]:
    lower, upper, truth = (t[~np.isnan(truth)] for t in (ratings.lower, ratings.upper, truth))
    return float(np.mean((lower <= truth) & (truth <= upper))), float(np.mean(upper - lower) / 2)


def measure(label: str, name: str) -> Result:
    _, train, test = domain(name)
    with constants_without(name):
        model = fitted(label, name, train)
        truth, means = ratings_table(test, model.aspects_), entity_means(test, model.aspects_)
        whole = model.rate_entities(with_entities(test, None)).ratings[0]
        offsets = np.array([whole, -paired_bias(test.scale.to_stars(test.overall), truth)])
        entities = model.rate_entities(test)
        errors = rmse(model.predict(test), truth), rmse(entities.ratings, means)
        rated = {}
        if entities.lower is not None:
            foreign = with_texts(test, foreign_texts())
            corpora = with_texts(test, [""]), without_ratings(test, overall=True), foreign
            corpora += (without_ratings(foreign, overall=True),)
            rated = dict(
                zip(CONDITIONS, [entities, *map(model.rate_entities, corpora)], strict=True)
            )
            if label != UNFITTED:
                best = train[train.scale.to_stars(train.overall) > 4.5]
                rated[FIVE_STARS] = fitted(label, name, best).rate_entities(test)
                starless = fitted(label, name, without_ratings(train, overall=True))
                rated[NEVER_STARS] = starless.rate_entities(without_ratings(test, overall=True))
    intervals = {condition: coverage(ratings, means) for condition, ratings in rated.items()}
    return Result(offsets - offsets.mean(axis=1, keepdims=True), errors, intervals)


def offset_scores(results: dict[str, Result]) -> tuple[float, float]:
    """The correlation with the real offsets, and the RMSE as a share of a flat guess's."""
    ours, real = np.hstack([result.offsets for result in results.values()])
    correlation = np.corrcoef(ours, real)[0, 1] if np.ptp(ours) > 1e-9 else 0
    return float(correlation), rmse(ours, real) / rmse(0 * real, real)


def missed_floors(results: dict[str, Result]) -> list[str]:
    correlation, share = offset_scores(results)
    losses = np.array(
        [np.subtract(result.errors, BEFORE[name]) for name, result in results.items()]
    )
    met = {
        "the offsets": correlation >= LEAST_CORRELATION and share <= MOST_ERROR_SHARE,
        "the mean RMSE": (losses.mean(axis=0) < 0).all(),
    }
    for (name, result), loss in zip(results.items(), losses, strict=True):
        met[f"the RMSE on {name}"] = loss.max() <= MOST_LOSS
        for condition, (covered, _) in result.intervals.items():
            highest = COVERAGE[1] if condition == CONDITIONS[0] else 1
            met[f"the coverage on {name}, {condition.lower()}"] = COVERAGE[0] <= covered <= highest
    return [floor for floor, is_met in met.items() if not is_met]


def main() -> int:
    warnings.simplefilter("ignore", fa.FastaspectWarning)
    results = {label: {name: measure(label, name) for name in NAMES} for label in MODELS}
    rows = [(label, *offset_scores(by_domain)) for label, by_domain in results.items()]
    print_table("The aspects' offsets from the stars", ["", "Correlation", "Share of RMSE"], rows)
    for place, unit in enumerate(["review", "entity"]):
        errors = {"Before": [BEFORE[name][place] for name in NAMES]}
        errors |= {label: [r.errors[place] for r in rs.values()] for label, rs in results.items()}
        rows = [(label, *row, float(np.mean(row))) for label, row in errors.items()]
        print_table(f"RMSE per {unit}", ["", *NAMES, "Mean"], rows)
    rows = [
        (
            label,
            condition,
            *("{:.0%}, ±{:.2f}".format(*r.intervals[condition]) for r in rs.values()),
        )
        for label, rs in results.items()
        for condition in rs[NAMES[0]].intervals
    ]
    print_table("Coverage and half-width of the 90% intervals", ["", "", *NAMES], rows)
    missed = {label: missed_floors(results[label]) for label in list(MODELS)[:3]}
    for label, floors in missed.items():
        print(f"\n{label} " + (f"misses {'; '.join(floors)}" if floors else "meets every floor"))
    return int(bool(missed["ClauseRater"] or missed["General"]))


if __name__ == "__main__":
    sys.exit(main())
