"""From a model's signals to reviews' ratings: a small Bayesian regression on held-out reviews.

Its prior is a formula that needs no aspect ratings, so labels move it smoothly from there.
docs/clause-rater.md has the equations.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastaspect._utils.arrays import Floats, Ints, Mask
from fastaspect._utils.storage import Record


class Signals(NamedTuple):
    """What a model reads in each review. All but the first are (reviews, aspects)."""

    # The overall rating that the text alone suggests, in stars, as (reviews,).
    overall_from_text: NDArray[np.floating[Any]]
    # The model's own aspect ratings in stars: given the overall rating, and from the text alone.
    stars: NDArray[np.floating[Any]]
    stars_from_text: NDArray[np.floating[Any]]
    # The sentiment on the aspect less that of the whole review (each -1 to 1), times `attention`.
    contrast: NDArray[np.floating[Any]]
    # How much the review says of the aspect: m / (m + 1) for m mentions.
    attention: NDArray[np.floating[Any]]


class PerTerm(NamedTuple):
    """A number for each term of the regression, in the order that saved files have."""

    constant: float = 0.0
    # The overall rating less the usual one, and the square of that.
    overall: float = 0.0
    overall_squared: float = 0.0
    contrast: float = 0.0
    attention: float = 0.0
    # The text's overall rating, and the model's own aspect rating, each less the overall rating.
    text_gap: float = 0.0
    model_gap: float = 0.0


N_TERMS = len(PerTerm._fields)
ATTENTION = PerTerm._fields.index("attention")
_CONSTANT, _OVERALL = PerTerm._fields.index("constant"), PerTerm._fields.index("overall")

# The coefficients with no aspect ratings: for a review with an overall rating, and for one without.
_FORMULA = (
    PerTerm(overall=-0.23, contrast=2.3, text_gap=0.21),
    PerTerm(overall=-0.08, contrast=2.3),
)
# The coefficients that return the model's own rating, and the labels that move the prior half way
# from the formula to them.
_MODEL_ALONE = PerTerm(model_gap=1.0)
_LABELS_FOR_HALF_TRUST = 400
# An aspect with this many held-out ratings gets half of the prior's standard deviations.
_RATINGS_FOR_HALF_WEIGHT = 100
# A model that learnt from this many labels gets half of the prior's variance.
_LABELS_FOR_HALF_VARIANCE = 2000

# Prior standard deviations: of what all aspects share, and of each aspect's own departure.
_SHARED_SPREAD = PerTerm(
    constant=0.05,
    overall=0.06,
    overall_squared=0.01,
    contrast=0.3,
    attention=0.05,
    text_gap=0.1,
    model_gap=0.05,
)
_OWN_SPREAD = PerTerm(
    constant=0.05,
    overall=0.08,
    overall_squared=0.015,
    contrast=0.25,
    attention=0.15,
    text_gap=0.06,
    model_gap=0.05,
)
_UNKNOWN_BIAS_SPREAD = 0.15
_SHARED_TRUST_SPREAD, _OWN_TRUST_SPREAD = 0.25, 0.1
# The variance of a rating: twice the usual squared error, as one review's errors are correlated.
_NOISE = 1.0


class Terms(NamedTuple):
    """The regression's inputs. `values` has an array for each field of `PerTerm`.

    They explain an aspect's rating less `anchor`: the overall rating or, where that is `missing`,
    the one from the text.
    """

    anchor: Floats
    missing: Mask
    values: list[Floats]

    @classmethod
    def of(cls, signals: Signals, overall: Floats, centre: float) -> "Terms":
        from_text = np.clip(signals.overall_from_text[:, None].astype(np.float64), 1, 5)
        missing = np.isnan(overall)[:, None]
        anchor = np.where(missing, from_text, overall[:, None])
        stars = np.where(missing, signals.stars_from_text, signals.stars)
        offset = anchor - centre
        values: list[Any] = [np.ones_like(anchor), offset, offset**2, signals.contrast]
        values += [signals.attention, from_text - anchor, stars - anchor]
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
        signals: Signals,
        overall: Floats,
        truth: Floats,
        centre: float,
        bias: Floats,
        labels: Floats,
    ) -> "Calibration":
        """`bias` is NaN where none was given. `labels` counts what the model learnt from."""
        trust = labels**2 / (labels**2 + _LABELS_FOR_HALF_TRUST**2)
        modes = []
        for mode, given in enumerate((overall, np.full_like(overall, np.nan))):
            terms = Terms.of(signals, given, centre)
            table = terms.table()
            usable = ~np.isnan(truth) & (terms.missing == mode)
            usual = table.sum(axis=0) / max(len(table), 1)
            usual[:, _OVERALL] = 0
            formula = np.tile(_FORMULA[mode], (len(bias), 1))
            formula[:, _CONSTANT] = -np.nan_to_num(bias) - (formula * usual).sum(axis=1)
            to_model = (np.array(_MODEL_ALONE) - formula) * (labels > 0)[:, None]
            prior = formula + trust[:, None] * to_model
            covariance = _covariance(to_model, usable.sum(axis=0), labels, np.isnan(bias))
            target, weights = truth - terms.anchor, usable / _NOISE
            modes.append(posterior_mean(table, target, weights, prior, covariance).T)
        return cls(centre, np.array(modes))

    def terms(self, signals: Signals, overall: Floats) -> Terms:
        return Terms.of(signals, overall, self.centre)

    def stars(self, terms: Terms) -> Floats:
        return np.clip(terms.anchor + terms.weighted(self.coefficients), 1, 5)

    def pack(self) -> dict[str, Any]:
        return {"centre": self.centre, "coefficients": self.coefficients}

    @classmethod
    def unpack(cls, record: Record, n_aspects: int) -> "Calibration":
        centre = min(max(record.value("centre", float), 1.0), 5.0)
        return cls(centre, record.array("coefficients", np.float64, 2, N_TERMS, n_aspects))


def prior_covariance(shared: PerTerm, own: PerTerm, rated: Ints) -> Floats:
    """The covariance of coefficients (aspects, terms), each a shared part plus its own part.

    A handful of ratings may hold an outlier, so they count for less than their number.
    """
    spreads = np.kron(np.ones((len(rated), len(rated))), np.diag(np.square(shared)))
    spreads += np.diag(np.tile(np.square(own), len(rated)))
    shrinkage = np.repeat(rated / (rated + _RATINGS_FOR_HALF_WEIGHT), len(own))
    return np.asarray(spreads * np.outer(shrinkage, shrinkage))


def _covariance(to_model: Floats, rated: Ints, labels: Floats, bias_unknown: Mask) -> Floats:
    """The prior's covariance. `to_model` leads from the formula to the model's own rating."""
    covariance = prior_covariance(_SHARED_SPREAD, _OWN_SPREAD, rated)
    # A given bias may be wrong: with enough ratings, the constant is as free as with no bias.
    bias_freedom = np.where(bias_unknown, 1, rated / (rated + _RATINGS_FOR_HALF_WEIGHT))
    constants = np.arange(len(rated)) * N_TERMS + _CONSTANT
    covariance[constants, constants] += (bias_freedom * _UNKNOWN_BIAS_SPREAD) ** 2
    trust = _SHARED_TRUST_SPREAD**2 + _OWN_TRUST_SPREAD**2 * np.eye(len(rated))
    covariance += np.kron(trust, np.ones((N_TERMS, N_TERMS))) * np.outer(to_model, to_model)
    # A model that saw many labels is better calibrated than its held-out reviews can show.
    narrowing = np.repeat((1 + labels / _LABELS_FOR_HALF_VARIANCE) ** -0.5, N_TERMS)
    return np.asarray(covariance * np.outer(narrowing, narrowing))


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
