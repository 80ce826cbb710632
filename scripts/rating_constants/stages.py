"""Fits the constants a few at a time, each group to the errors that it governs."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.optimize import least_squares, minimize_scalar

from fastaspect._utils.arrays import Floats
from fastaspect.models.base.bias import Estimate
from fastaspect.models.base.calibrator import Calibrator
from fastaspect.models.base.constants import Constants
from fastaspect.models.base.intervals import relative_variance
from scripts.rating_constants.cases import BiasCase, Case, Cases, Scored

# A constant that moves by a factor of e must lower the squared error by this share.
_PULL_TO_START = 1e-3
_STEP, _BANDS = 0.05, 10
# The share of entities that an interval should miss. Without stars or text it errs wide.
_MISSED = {"stars": 0.07, "text": 0.04, "blank": 0.02}

Errors = Callable[[Constants], list[Floats]]


def fit_constants(start: Constants, cases: Cases) -> Constants:
    found = _fit_ratings(start, cases)
    return _fit_all_intervals(_fit_priors(found, cases), cases)


def _fit_ratings(start: Constants, cases: Cases) -> Constants:
    """The ratings of a model that has no aspect ratings to learn from."""
    both, domains = cases.stars + cases.nothing, [case.scored["stars"] for case in cases.nothing]
    found = start._replace(
        usual_stars=_mean(np.nanmean(scored.overall) for scored in domains),
        usual_variance=_mean(np.nanvar(scored.overall) for scored in domains),
        usual_text_variance=_mean(
            case.scored["text"].signals.overall_on_scale().var() for case in cases.texts
        ),
        usual_response=_mean(np.mean(~np.isnan(scored.truth)) for scored in domains),
    )
    names = "general_bias_slope clause_bias_slope phrase_bias_slope attention_for_half_bias"
    found = _fit(found, names, _bias_errors(cases.biases))
    names = "overall overall_squared clause_contrast clause_text_gap general_contrast"
    names += " general_text_gap usual_share"
    found = _fit(found, names, _each(_review_errors, both, "stars"))
    names = "clause_text_overall general_text_overall"
    found = _fit(found, names, _each(_review_errors, both, "text"))
    names = "clause_lift general_lift lift_text_gap"
    found = _fit(found, names, _each(_entity_errors, both, "stars"), by_size=True)
    entities = _each(_entity_errors, cases.nothing, "stars", "short")
    wholes = _each(_whole_errors, cases.nothing, "stars", "short")
    names = "mention_lift attention_for_half_lift"
    return _fit(found, names, lambda c: entities(c) + [np.hstack(wholes(c))] * len(cases.nothing))


def _fit_priors(start: Constants, cases: Cases) -> Constants:
    """How far aspect ratings move a model."""
    names = "labels_for_half_trust labels_for_half_trained ratings_for_half_weight term_spread"
    reviews = _each(_review_errors, cases.labels, "stars")
    found = _fit(start, f"{names} bias_spread trust_spread", reviews)
    names = "trained_lift_contrast trained_lift_text_gap trained_lift_model_gap"
    entities = _each(_entity_errors, cases.labels, "stars")
    found = _fit(found, f"{names} lift_term_spread lift_spread", entities, by_size=True)
    return _fit(found, "unpaired_stars_weight", _each(_entity_errors, cases.unpaired, "stars"))


def _fit_all_intervals(start: Constants, cases: Cases) -> Constants:
    both = cases.stars + cases.nothing
    found = _fit(start, "noise low_margin high_margin", _noise_errors(start, both, "stars"))
    found = _fit(found, "text_noise", _noise_errors(found, both, "text"))
    for name, chosen, condition in (
        ("unrated_drift", [case for case in both if case.reader == "general"], "stars"),
        ("offset_drift", cases.nothing, "stars"),
        ("clause_drift_factor", [case for case in both if case.reader == "clause"], "stars"),
        ("text_unrated_drift", cases.stars, "text"),
        ("starless_drift", cases.texts + cases.nothing, "text"),
        ("unread_drift", both, "blank"),
        ("drift", cases.labels, "stars"),
        ("text_drift", cases.labels, "text"),
    ):
        found = _fit_interval(found, name, chosen, condition)
    return found


def _mean(values: Iterable[Any]) -> float:
    return float(np.mean(list(values)))


def _scaled(constants: Constants, names: str, logs: Floats) -> Constants:
    pairs = zip(names.split(), np.exp(logs).tolist(), strict=True)
    return constants._replace(**{name: getattr(constants, name) * by for name, by in pairs})


def _fit(start: Constants, names: str, errors: Errors, *, by_size: bool = False) -> Constants:
    """Least squares, in which each array of errors counts alike. No constant changes its sign.

    `by_size` weighs each by the root of its length: five entities tell less than hundreds.
    """
    first = errors(start)
    weights = np.sqrt([len(part) if by_size else 1 for part in first])
    norms = [np.linalg.norm(part) for part in first] / np.sqrt(weights / weights.sum())

    def residuals(logs: Floats) -> Floats:
        parts = map(np.divide, errors(_scaled(start, names, logs)), norms)
        return np.concatenate([*parts, np.sqrt(_PULL_TO_START) * logs])

    # Errors are nearly linear in the constants, so the first Jacobian serves for every step.
    logs = np.zeros(len(names.split()))
    here = residuals(logs)
    jacobian = np.column_stack([(residuals(x) - here) / _STEP for x in _STEP * np.eye(len(logs))])
    found = least_squares(residuals, logs, lambda _: jacobian, ftol=1e-4, max_nfev=6)
    return _scaled(start, names, found.x)


def _fit_interval(start: Constants, name: str, cases: list[Case], condition: str) -> Constants:
    """Lowers the interval score of Gneiting and Raftery (2007): the width, and more for a miss."""

    def loss(log: float) -> float:
        constants, scores = _scaled(start, name, np.array([log])), []
        for case in cases:
            scored = case.scored[condition]
            _, lower, upper = scored.entity_stars(case.calibrator(constants))
            truth = scored.entity_truth()
            outside = np.abs(truth - np.clip(truth, lower, upper))
            scores.append(np.nanmean(upper - lower + 2 / _MISSED[condition] * outside))
        return float(np.mean(np.log(scores)))

    best = minimize_scalar(loss, bounds=(-1, 1), options={"xatol": 0.01})
    return _scaled(start, name, np.array([best.x]))


def _each(errors: Callable[..., Floats], cases: list[Case], *conditions: str) -> Errors:
    def of(constants: Constants) -> list[Floats]:
        pairs = [(case, case.calibrator(constants)) for case in cases]
        tables = [errors(case.scored[c], fitted) for case, fitted in pairs for c in conditions]
        return [table[~np.isnan(table)] for table in tables]

    return of


def _bias_errors(cases: list[BiasCase]) -> Errors:
    """An array for each domain and reader, or the one with the widest gaps would set the slope."""
    groups: dict[tuple[str, str], list[BiasCase]] = {}
    for case in cases:
        groups.setdefault((case.domain, case.gaps.reader), []).append(case)
    return lambda c: [np.hstack([_offset_errors(b, c) for b in own]) for own in groups.values()]


def _offset_errors(case: BiasCase, constants: Constants) -> Floats:
    errors = Estimate.of(case.gaps, constants).bias - case.bias
    return (errors - errors.mean()) / np.sqrt(len(errors))


def _review_errors(scored: Scored, calibrator: Calibrator) -> Floats:
    return calibrator.review_stars(scored.signals, scored.overall) - scored.truth


def _entity_errors(scored: Scored, calibrator: Calibrator) -> Floats:
    return scored.entity_stars(calibrator).stars - scored.entity_truth()


def _whole_errors(scored: Scored, calibrator: Calibrator) -> Floats:
    """Of the corpus as one entity, in how its aspects differ."""
    whole = replace(scored, groups=np.zeros_like(scored.groups))
    stars = whole.entity_stars(calibrator).stars[0]
    errors = stars - np.nanmean(scored.truth - scored.overall[:, None], axis=0)
    return (errors - errors.mean()) / np.sqrt(len(errors))


def _noise_errors(fixed: Constants, cases: list[Case], condition: str) -> Errors:
    """How far reviewers' squared errors are from their variance, in bands of the rating."""
    parts = []
    for case in cases:
        scored = case.scored[condition]
        calibrator = case.calibrator(fixed)
        stars = calibrator.review_stars(scored.signals, scored.overall)
        scale = calibrator.intervals.noise[0, 0] / fixed.noise
        rated = ~np.isnan(scored.truth)
        stars, attention, truth = stars[rated], scored.signals.attention[rated], scored.truth[rated]
        bands = np.argsort(np.argsort(stars)) * _BANDS // len(stars)
        parts.append((stars, attention, bands, np.bincount(bands, (stars - truth) ** 2) / scale))

    def of(c: Constants) -> list[Floats]:
        noise = c.noise if condition == "stars" else c.text_noise
        ratios = [
            np.bincount(bands, noise * relative_variance(stars, attention, c.margins)) / squares
            for stars, attention, bands, squares in parts
        ]
        return [np.log(np.hstack(ratios))]

    return of
