"""From a model's signals to reviews' ratings: a small Bayesian regression on held-out reviews.

Its prior is a formula that needs no aspect ratings, so labels move it smoothly from there.
docs/ratings.md has the equations.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastaspect._utils.arrays import Floats, Ints, Mask
from fastaspect._utils.storage import Record
from fastaspect.models.base.bias import Estimate
from fastaspect.models.base.constants import Constants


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

    def overall_on_scale(self) -> Floats:
        """`overall_from_text`, kept within 1 to 5."""
        return np.clip(self.overall_from_text.astype(np.float64), 1, 5)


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
CONSTANT, OVERALL, SQUARED, _, ATTENTION, _, _ = range(N_TERMS)
# The coefficients that return the model's own rating.
_MODEL_ALONE = PerTerm(model_gap=1.0)
# A term that hardly varies must not get a huge coefficient.
_LEAST_DEVIATION = 0.05


class Prior(NamedTuple):
    """What is known before any held-out rating is seen. The arrays have a value for each aspect.

    `reader` is "clause" or "general". `given` is the user's bias in stars, or NaN. `labels` counts
    the ratings that the model learnt from.
    """

    constants: Constants
    reader: str
    given: Floats
    estimate: Estimate
    labels: Floats

    @property
    def support(self) -> Floats:
        """How far the bias is known, and so replaces the corpus's mean of the text's terms."""
        return np.where(np.isnan(self.given), self.estimate.support, 1)

    def formula(self, mode: int) -> PerTerm:
        """The coefficients around the usual stars. Mode 1 is for a review without stars."""
        c = self.constants
        if self.reader == "clause":
            return (
                PerTerm(0, c.overall, c.overall_squared, c.clause_contrast, 0, c.clause_text_gap),
                PerTerm(overall=c.clause_text_overall, contrast=c.clause_contrast),
            )[mode]
        return (
            PerTerm(0, c.overall, c.overall_squared, c.general_contrast, 0, c.general_text_gap),
            _MODEL_ALONE._replace(overall=c.general_text_overall),
        )[mode]

    def coefficients(self, mode: int, centre: float, means: Floats) -> Floats:
        """The formula around `centre`, as (aspects, terms). `means` are `Terms.means`."""
        formula, shift = self.formula(mode), centre - self.constants.usual_stars
        table = np.tile(np.array(formula, np.float64), (len(means), 1))
        table[:, OVERALL] += 2 * formula.overall_squared * shift
        # Aspects regress to a rating between this corpus's centre and the usual one.
        level = formula.overall * shift * self.constants.usual_share
        level += formula.overall_squared * shift**2
        estimated = level - self.estimate.bias
        given = -self.given - formula.overall_squared * means[:, SQUARED]
        from_text = (table * means)[:, SQUARED + 1 :].sum(axis=1)
        table[:, CONSTANT] = np.where(np.isnan(given), estimated, given) - self.support * from_text
        return table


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
        from_text = signals.overall_on_scale()[:, None]
        missing = np.isnan(overall)[:, None]
        anchor = np.where(missing, from_text, overall[:, None])
        stars = np.where(missing, signals.stars_from_text, signals.stars)
        offset = anchor - centre
        values: list[Any] = [np.ones_like(anchor), offset, offset**2, signals.contrast]
        values += [signals.attention, from_text - anchor, stars - anchor]
        return cls(anchor, missing, values)

    def weighted(self, coefficients: Floats) -> Floats:
        """The sum under coefficients (2, terms, aspects): with an overall rating, then without."""
        # By columns, since NumPy is slow on short rows.
        total = np.zeros((len(self.anchor), coefficients.shape[2]), order="F")
        for term, values in enumerate(self.values):
            total += np.multiply(self.by_mode(coefficients[:, term]), values, order="F")
        return np.ascontiguousarray(total)

    def by_mode(self, pair: Floats) -> Floats:
        """For each review, the first row if it has an overall rating and the second if not."""
        return pair[self.missing[:, 0].astype(np.intp)] if self.missing.any() else pair[0]

    def table(self) -> Floats:
        """As (reviews, aspects, terms)."""
        return np.stack(np.broadcast_arrays(*self.values), axis=-1)

    def means(self) -> Floats:
        """As (aspects, terms), and 0 if there is no review."""
        sums = np.broadcast_arrays(*(part.sum(axis=0, dtype=np.float64) for part in self.values))
        return np.asarray(np.column_stack(sums) / max(len(self.anchor), 1))


@dataclass(frozen=True, eq=False)
class Calibration:
    """`centre` is the usual overall rating. `coefficients` are those of `Terms.weighted`.

    A model that learnt aspect ratings with no stars beside them has a `stars_weight`: it rates
    from the text alone, and then moves by that share of the stars' distance from its mean rating.
    """

    centre: float
    coefficients: Floats
    stars_weight: float | None = None

    @classmethod
    def fit(
        cls, signals: Signals, overall: Floats, truth: Floats, centre: float, prior: Prior
    ) -> "Calibration":
        labels = prior.labels
        trust = labels**2 / (labels**2 + prior.constants.labels_for_half_trust**2)
        modes = []
        for mode, given in enumerate((overall, np.full_like(overall, np.nan))):
            terms = Terms.of(signals, given, centre)
            usable = ~np.isnan(truth) & (terms.missing == mode)
            formula = prior.coefficients(mode, centre, terms.means())
            to_model = (np.array(_MODEL_ALONE) - formula) * (labels > 0)[:, None]
            coefficients = formula + trust[:, None] * to_model
            if usable.any():
                table, target = terms.table(), truth - terms.anchor
                covariance = _covariance(table, to_model, usable.sum(axis=0), prior)
                coefficients = posterior_mean(table, target, usable * 1.0, coefficients, covariance)
            modes.append(coefficients.T)
        return cls(centre, np.array(modes))

    def terms(self, signals: Signals, overall: Floats) -> Terms:
        if self.stars_weight is None:
            return Terms.of(signals, overall, self.centre)
        terms = Terms.of(signals, np.full_like(overall, np.nan), self.centre)
        gaps = np.nan_to_num(overall - self.stars(terms).mean(axis=1))[:, None]
        return terms._replace(anchor=terms.anchor + self.stars_weight * gaps)

    def stars(self, terms: Terms) -> Floats:
        return np.clip(terms.anchor + terms.weighted(self.coefficients), 1, 5)

    def pack(self) -> dict[str, Any]:
        return dict(vars(self))

    @classmethod
    def unpack(cls, record: Record, n_aspects: int) -> "Calibration":
        return cls(
            min(max(record.value("centre", float), 1.0), 5.0),
            record.array("coefficients", np.float64, 2, N_TERMS, n_aspects),
            min(abs(record.value("stars_weight", float)), 1) if "stars_weight" in record else None,
        )


def term_covariance(table: Floats, spread: float) -> Floats:
    """The covariance of coefficients (aspects, terms), each a shared part plus its own part.

    Each part moves a rating by about `spread`, whatever the size of its term in `table`.
    """
    deviations = np.maximum(np.sqrt(table.var(axis=0).mean(axis=0)), _LEAST_DEVIATION)
    deviations[CONSTANT] = 1
    return np.kron(1 + np.eye(table.shape[1]), np.diag(np.square(spread / deviations)))


def scale_covariance(coefficients: Floats, spread: float) -> Floats:
    """The covariance from doubting the size of each aspect's coefficients, but not their ratios."""
    shares = np.kron(1 + np.eye(len(coefficients)), np.ones((N_TERMS, N_TERMS)))
    return np.asarray(shares * spread**2 * np.outer(coefficients, coefficients))


def narrowed(covariance: Floats, factors: Floats) -> Floats:
    """With each aspect's standard deviations multiplied by its factor."""
    repeated = np.repeat(factors, N_TERMS)
    return np.asarray(covariance * np.outer(repeated, repeated))


def _covariance(table: Floats, to_model: Floats, rated: Ints, prior: Prior) -> Floats:
    """The prior's covariance. `to_model` leads from the formula to the model's own rating."""
    constants = prior.constants
    # A handful of ratings may hold an outlier, so they count for less than their number.
    weight = rated / (rated + constants.ratings_for_half_weight)
    covariance = narrowed(term_covariance(table, constants.term_spread), weight)
    # A given bias may be wrong: with enough ratings, the constant is as free as with no bias.
    freedom = np.where(np.isnan(prior.given), 1, weight)
    places = np.arange(len(rated)) * N_TERMS + CONSTANT
    covariance[places, places] += (freedom * constants.bias_spread) ** 2
    covariance += scale_covariance(to_model, constants.trust_spread)
    # A model that saw many labels is better calibrated than its held-out reviews can show.
    return narrowed(covariance, (1 + prior.labels / constants.labels_for_half_trained) ** -0.5)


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
