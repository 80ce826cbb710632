"""From the network's outputs to ratings: a small Bayesian regression on held-out reviews.

Its prior is the formula that needs no aspect ratings, so labels move it smoothly from there.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from fastaspect._utils.arrays import Floats, Ints, Mask
from fastaspect._utils.storage import Record
from fastaspect.models.clause.network import Outputs

# The terms: a constant, the overall rating less its mean, the square of that, the aspect's
# contrast, its attention, the text's overall rating less the given one, and the network's rating
# less the given one.
N_TERMS = 7
_CONSTANT, _SLOPE, ATTENTION, _NETWORK = 0, 1, 4, 6
# With no aspect ratings: for a review with an overall rating, and for one without.
_FORMULA = np.array([[0, -0.23, 0, 2.3, 0, 0.21, 0], [0, -0.08, 0, 2.3, 0, 0, 0]])
_RATINGS_FOR_HALF_WEIGHT = 100
_LABELS_FOR_HALF_TRUST = 400
_LABELS_FOR_HALF_DOUBT = 2000
# Prior standard deviations: of what all aspects share, and of each aspect's own departure.
_SHARED_SPREAD = np.array([0.05, 0.06, 0.01, 0.3, 0.05, 0.1, 0.05])
_OWN_SPREAD = np.array([0.05, 0.08, 0.015, 0.25, 0.15, 0.06, 0.05])
_UNKNOWN_BIAS_SPREAD = 0.15
_SHARED_TRUST_SPREAD, _OWN_TRUST_SPREAD = 0.25, 0.1
# Twice a rating's usual squared error, as a review's errors go together.
_NOISE = 1.0


class Terms(NamedTuple):
    """`anchor` is the overall rating, or where that is `missing`, the one from the text."""

    anchor: Floats
    missing: Mask
    values: list[Floats]

    @classmethod
    def of(cls, outputs: Outputs, overall: Floats, centre: float) -> "Terms":
        from_text = np.clip(outputs.stars_from_text[:, :1].astype(np.float64), 1, 5)
        missing = np.isnan(overall)[:, None]
        anchor = np.where(missing, from_text, overall[:, None])
        stars = np.where(missing, outputs.stars_from_text, outputs.stars)[:, 1:]
        offset = anchor - centre
        values: list[Any] = [np.ones_like(anchor), offset, offset**2, outputs.contrast[:, 1:]]
        values += [outputs.attention[:, 1:], from_text - anchor, stars - anchor]
        return cls(anchor, missing, values)

    def weighted(self, coefficients: Floats) -> Floats:
        """The sum under coefficients (2, terms, aspects): with an overall rating, then without."""
        total = np.zeros((len(self.anchor), coefficients.shape[2]))
        for term, values in enumerate(self.values):
            total += self.by_mode(coefficients[:, term]) * values
        return total

    def by_mode(self, pair: Floats) -> Floats:
        """For each review, the first row if it has an overall rating and the second if not."""
        return pair[self.missing[:, 0].astype(np.intp)] if self.missing.any() else pair[0]

    def table(self) -> Floats:
        """As (reviews, aspects, terms)."""
        return np.stack(np.broadcast_arrays(*self.values), axis=-1)


@dataclass(frozen=True, eq=False)
class Calibration:
    """`centre` is the usual overall rating. `coefficients` are those of `Terms.weighted`."""

    centre: float
    coefficients: Floats

    @classmethod
    def fit(
        cls,
        outputs: Outputs,
        overall: Floats,
        truth: Floats,
        centre: float,
        bias: Floats,
        labels: Floats,
    ) -> "Calibration":
        """`bias` is NaN where none was given. `labels` counts what the network learnt from."""
        trust = labels**2 / (labels**2 + _LABELS_FOR_HALF_TRUST**2)
        modes = []
        for mode, given in enumerate((overall, np.full_like(overall, np.nan))):
            terms = Terms.of(outputs, given, centre)
            table = terms.table()
            usable = ~np.isnan(truth) & (terms.missing == mode)
            usual = table.sum(axis=0) / max(len(table), 1)
            usual[:, _SLOPE] = 0
            formula = np.tile(_FORMULA[mode], (len(bias), 1))
            formula[:, _CONSTANT] = -np.nan_to_num(bias) - (formula * usual).sum(axis=1)
            toward = (np.eye(N_TERMS)[_NETWORK] - formula) * (labels > 0)[:, None]
            prior = formula + trust[:, None] * toward
            covariance = _covariance(toward, usable.sum(axis=0), labels, np.isnan(bias))
            target, weights = truth - terms.anchor, usable / _NOISE
            modes.append(posterior_mean(table, target, weights, prior, covariance).T)
        return cls(centre, np.array(modes))

    def terms(self, outputs: Outputs, overall: Floats) -> Terms:
        return Terms.of(outputs, overall, self.centre)

    def stars(self, terms: Terms) -> Floats:
        return np.clip(terms.anchor + terms.weighted(self.coefficients), 1, 5)

    def pack(self) -> dict[str, Any]:
        return {"centre": self.centre, "coefficients": self.coefficients}

    @classmethod
    def unpack(cls, record: Record, n_aspects: int) -> "Calibration":
        centre = min(max(record.value("centre", float), 1.0), 5.0)
        return cls(centre, record.array("coefficients", np.float64, 2, N_TERMS, n_aspects))


def prior_covariance(shared: Floats, own: Floats, rated: Ints) -> Floats:
    """Of coefficients (aspects, terms) that vary together, and each on its own.

    A handful of ratings may hold an outlier, so they count for less than their number.
    """
    spreads = np.kron(np.ones((len(rated), len(rated))), np.diag(shared**2))
    spreads += np.diag(np.tile(own**2, len(rated)))
    caution = np.repeat(rated / (rated + _RATINGS_FOR_HALF_WEIGHT), len(own))
    return np.asarray(spreads * np.outer(caution, caution))


def _covariance(toward: Floats, rated: Ints, labels: Floats, bias_unknown: Mask) -> Floats:
    """The prior's covariance. `toward` leads from the formula to the network's own rating."""
    covariance = prior_covariance(_SHARED_SPREAD, _OWN_SPREAD, rated)
    # A given bias may be wrong, and enough ratings make it count as little as none.
    open_to_doubt = np.where(bias_unknown, 1, rated / (rated + _RATINGS_FOR_HALF_WEIGHT))
    constants = np.arange(len(rated)) * N_TERMS + _CONSTANT
    covariance[constants, constants] += (open_to_doubt * _UNKNOWN_BIAS_SPREAD) ** 2
    trust = _SHARED_TRUST_SPREAD**2 + _OWN_TRUST_SPREAD**2 * np.eye(len(rated))
    covariance += np.kron(trust, np.ones((N_TERMS, N_TERMS))) * np.outer(toward, toward)
    # A network that saw many labels is better calibrated than its held-out reviews can show.
    doubt = np.repeat((1 + labels / _LABELS_FOR_HALF_DOUBT) ** -0.5, N_TERMS)
    return np.asarray(covariance * np.outer(doubt, doubt))


def posterior_mean(
    table: Floats, target: Floats, weights: Floats, prior: Floats, covariance: Floats
) -> Floats:
    """A regression for each aspect, joined by their prior. `weights` are inverse variances."""
    n_aspects, n_terms = prior.shape
    residuals = np.nan_to_num(target - np.einsum("rat,at->ra", table, prior))
    weighted = table * weights[:, :, None]
    gram = np.zeros((n_aspects, n_terms, n_aspects, n_terms))
    each = np.arange(n_aspects)
    gram[each, :, each, :] = np.einsum("ras,rat->ast", weighted, table)
    moments = np.einsum("rat,ra->at", weighted, residuals).ravel()
    system = np.eye(prior.size) + covariance @ gram.reshape(prior.size, prior.size)
    return np.asarray(prior + np.linalg.solve(system, covariance @ moments).reshape(prior.shape))
