"""Fits the rating constants to the four domains that have aspect ratings.

    FASTASPECT_DATA=/path/to/data python -m scripts.rating_constants [--cache FILE]

It writes the bundled constants and, for bench.ratings, those fitted without each domain. It reads
no test file. Run it after retraining the general model or changing ClauseRater.
"""

import argparse
import pickle
import warnings
from pathlib import Path
from typing import Any

import numpy as np

import fastaspect as fa
from bench.common import print_table
from bench.domains import HELD_OUT_CONSTANTS, NAMES
from fastaspect.metrics import rmse
from fastaspect.models.base.constants import PATH, Constants
from scripts.rating_constants.cases import Case, Cases, read_cases
from scripts.rating_constants.stages import fit_constants

_HEADER = (
    "# Written by scripts/rating_constants. fastaspect/models/base/constants.py explains them.\n"
)
# Round numbers of the right sign and size, from which the search starts. Four are not searched:
# the bounds of the correction are a promise to users, and the drifts make up for any `deviations`.
_START = Constants(
    usual_stars=4,
    usual_variance=1,
    usual_text_variance=1,
    usual_share=0.5,
    general_bias_slope=1,
    clause_bias_slope=1,
    phrase_bias_slope=1,
    attention_for_half_bias=3,
    overall=-0.2,
    overall_squared=0.03,
    clause_contrast=2,
    clause_text_gap=0.2,
    general_contrast=1,
    general_text_gap=0.2,
    clause_text_overall=-0.2,
    general_text_overall=-0.2,
    largest_correction=0.5,
    clause_reach=0.25,
    general_reach=0.15,
    clause_lift=5,
    general_lift=3,
    lift_text_gap=-0.2,
    mention_lift=0.5,
    attention_for_half_lift=0.05,
    deviations=1.75,
    noise=0.2,
    text_noise=0.3,
    low_margin=1,
    high_margin=0.1,
    usual_response=0.75,
    unrated_drift=0.08,
    text_unrated_drift=0.2,
    starless_drift=0.25,
    clause_drift_factor=1,
    unread_drift=0.3,
    offset_drift=0.7,
    labels_for_half_trust=400,
    labels_for_half_trained=2000,
    ratings_for_half_weight=100,
    term_spread=0.04,
    lift_term_spread=0.02,
    bias_spread=0.15,
    trust_spread=0.2,
    lift_spread=0.3,
    trained_lift_contrast=1.5,
    trained_lift_text_gap=-0.2,
    trained_lift_model_gap=0.4,
    drift=0.1,
    text_drift=0.1,
    unpaired_stars_weight=0.5,
)


def as_toml(constants: Constants) -> str:
    return "".join(f"{name} = {float(f'{x:.3g}')}\n" for name, x in constants._asdict().items())


def scores(case: Case, constants: Constants) -> list[Any]:
    """The RMSE per review and per entity, and the share of entities' ratings that are covered."""
    calibrator, scored = case.calibrator(constants), next(iter(case.scored.values()))
    (stars, lower, upper), truth = scored.entity_stars(calibrator), scored.entity_truth()
    reviews = calibrator.review_stars(scored.signals, scored.overall)
    covered = ((lower <= truth) & (truth <= upper))[~np.isnan(truth)].mean()
    return [rmse(reviews, scored.truth), rmse(stars, truth), f"{covered:.0%}"]


def print_scores(name: str, cases: Cases, constants: Constants) -> None:
    rows = [
        [case.reader, kind, case.n_rated, *scores(case, constants)]
        for kind in Cases._fields[:-1]
        for case in getattr(cases, kind)
    ]
    header = ["Reader", "Fitted on", "Rated reviews", "Per review", "Per entity", "Covered"]
    print_table(f"{name.capitalize()}, with constants fitted without them", header, rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cache", type=Path, help="keep what the models read here, or reuse it")
    cache = parser.parse_args().cache
    warnings.simplefilter("ignore", fa.FastaspectWarning)
    if cache and cache.exists():
        found = pickle.loads(cache.read_bytes())
    else:
        found = {name: read_cases(name) for name in NAMES}
        if cache:
            cache.write_bytes(pickle.dumps(found))

    tables = []
    for name in NAMES:
        constants = fit_constants(_START, Cases.joined(found[n] for n in NAMES if n != name))
        print_scores(name, found[name], constants)
        tables.append(f"\n[{name}]\n{as_toml(constants)}")
    HELD_OUT_CONSTANTS.write_text(_HEADER + "".join(tables))
    PATH.write_text(_HEADER + as_toml(fit_constants(_START, Cases.joined(found.values()))))


if __name__ == "__main__":
    main()
