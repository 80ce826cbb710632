"""Learns corrections from labelled reviews, and picks the reviews that are most worth labelling.

It is a logistic regression with normal priors, on top of the model's own logits.
"""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from fastaspect._utils.arrays import Floats, Floats32, Ints, Mask, offsets_of, row_of_each
from fastaspect.corpus.labels import Labels
from fastaspect.models.general.aspects import Aspects
from fastaspect.models.general.corrections import (
    Corrections,
    Shares,
    clause_inputs,
    features,
)
from fastaspect.models.general.encoder import Encoder
from fastaspect.models.general.logits import Logits
from fastaspect.models.general.reading import MENTION_THRESHOLD, logistic
from fastaspect.models.general.weights import Weights
from fastaspect.text.flat import Tokens


class Priors(NamedTuple):
    """training.general.constants derives these. The first five are standard deviations."""

    # For polarity, the peak and the bag: of a direction among the words, of one among the tokens in
    # context, and of a word's own weight.
    directions: tuple[float, float, float] = (2.0, 1.1, 0.9)
    in_context: tuple[float, float, float] = (1.0, 1.5, 0.3)
    own: tuple[float, float, float] = (1.2, 0.7, 0.8)
    # For the lines of `Corrections.offsets`: of an aspect's own, and of what all share.
    offsets: tuple[float, ...] = (0.7, 0.2, 0.4, 0.4, 0.4, 0.4, 0.4, 0.6)
    shared: tuple[float, ...] = (0.5, 0.15, 0.3, 0.3, 0.3, 0.3, 0.3, 0.6)
    # People disagree on whether a mention with no opinion counts.
    neutral_weight: float = 0.3
    # The threshold that suits a well calibrated model, and the labels that get half way there.
    threshold: float = 0.28
    labels_for_half: float = 20


# A review is about an aspect by a soft maximum over its clauses, with this sharpness.
_SHARPNESS = 2
# A longer review takes long to check, and its labels say little of any one clause.
_LONGEST_TO_LABEL = 1500


class _Clauses(NamedTuple):
    """Those of the labelled reviews."""

    reviews: Ints
    about: Floats32
    opinion: Floats32
    polarity: Floats32
    inputs: Floats32


def learn(
    encoder: Encoder,
    aspects: Aspects,
    tokens: Tokens,
    labels: Labels,
    *,
    max_iter: int,
    step: Callable[[float], None],
    priors: Priors = Priors(),  # noqa: B008
) -> Corrections:
    """`tokens` and `labels` are those of the labelled reviews alone."""
    from scipy.optimize import minimize

    def parts(logits: Logits) -> tuple[_Clauses, Shares]:
        reviews = logits.rows[0] + row_of_each(logits.clauses.offsets)
        said = logits.about, logits.opinion, logits.polarity
        return _Clauses(reviews, *said, clause_inputs(logits).swapaxes(0, 1)), Shares.of(logits)

    weights = encoder.weights
    clauses, shares = zip(*encoder.map_logits(parts, aspects, tokens), strict=True)
    loss = _Loss(
        weights,
        aspects,
        _Clauses(*map(np.concatenate, zip(*clauses, strict=True))),
        Shares(*map(np.concatenate, zip(*shares, strict=True))),
        labels,
        priors,
    )
    best = minimize(
        loss,
        np.zeros(loss.bounds[-1]),
        jac=True,
        method="L-BFGS-B",
        callback=lambda _: step(-loss.last),
        options={"maxiter": max_iter, "ftol": 1e-5, "maxcor": 5},
    )
    found = (part.astype(np.float32) for part in loss.parts(best.x))
    directions, in_context, own, offsets, shared = found
    counts = labels.labelled.sum(axis=0)
    trust = (counts / (counts + priors.labels_for_half)).astype(np.float32)
    thresholds = MENTION_THRESHOLD + trust * np.float32(priors.threshold - MENTION_THRESHOLD)
    offsets += shared * (counts > 0)
    return Corrections(
        weights.table, aspects, directions, in_context, loss.rows, own, offsets, thresholds, trust
    )


class _Loss:
    """Minus the log posterior and its gradient, of parameters in units of their priors."""

    def __init__(
        self,
        weights: Weights,
        aspects: Aspects,
        clauses: _Clauses,
        shares: Shares,
        labels: Labels,
        priors: Priors,
    ) -> None:
        from scipy import sparse

        self.rows, places = np.unique(shares.rows, return_inverse=True)
        self._shares = shares._replace(rows=places.reshape(-1, 2).astype(np.int32))
        self._features = features(weights.table, aspects, self.rows).astype(np.float64)
        self._owners = row_of_each(offsets_of(shares.lengths))
        halves = np.full(places.size, 0.5), (places.ravel(), np.arange(places.size) // 2)
        self._to_rows = sparse.csr_array(halves, (len(self.rows), len(self._owners)))

        self._clauses = clauses
        present, self._starts, self._reviews = np.unique(
            clauses.reviews, return_index=True, return_inverse=True
        )
        self._signs = labels.signs[present]
        self._weights = labels.labelled[present] * np.where(
            self._signs == 0, priors.neutral_weight, 1
        )
        # With no example of an absent aspect, the labels would teach that it is everywhere.
        self._weights *= (labels.labelled & np.isnan(labels.signs)).any()
        votes = logistic(clauses.about) ** 2 * logistic(clauses.opinion) + 1e-4
        self._votes = votes / self._by_review(votes)[self._reviews]

        widths = [1, len(aspects), len(aspects)]
        self._spreads = [
            np.tile(np.repeat(priors.directions, widths), (self._features.shape[1], 1)),
            np.tile(np.repeat(priors.in_context, widths), (shares.in_context.shape[1], 1)),
            np.tile(np.repeat(priors.own, widths), (len(self.rows), 1)),
            np.outer(priors.offsets, np.ones(len(aspects))),
            np.reshape(priors.shared, (-1, 1)),
        ]
        self.bounds = offsets_of([spreads.size for spreads in self._spreads])
        self.last = 0.0

    def _by_review(self, values: Floats | Floats32) -> Floats:
        return np.asarray(np.add.reduceat(values, self._starts), np.float64)

    def parts(self, parameters: Floats) -> list[Floats]:
        return [
            parameters[start:stop].reshape(spreads.shape) * spreads
            for (start, stop), spreads in zip(pairwise(self.bounds), self._spreads, strict=True)
        ]

    def __call__(self, parameters: Floats) -> tuple[float, Floats]:
        directions, in_context, own, offsets, shared = self.parts(parameters)
        offsets, clauses, shares = offsets + shared, self._clauses, self._shares
        about, polarity = shares.sums(self._features @ directions + own, in_context)  # type: ignore[arg-type]
        about = clauses.about + about + np.einsum("cia,ia->ca", clauses.inputs, offsets[:-1])
        polarity = clauses.polarity + polarity + offsets[-1]

        powers = np.exp(_SHARPNESS * about.clip(-40, 40))
        totals = self._by_review(powers)
        on_about, by_about = _cross_entropy(
            np.log(totals) / _SHARPNESS, ~np.isnan(self._signs), self._weights
        )
        on_sign, by_sign = _cross_entropy(
            self._by_review(self._votes * polarity), self._signs > 0, np.abs(self._signs) == 1
        )
        by_about = (by_about / totals)[self._reviews] * powers
        by_sign = by_sign[self._reviews] * self._votes

        of_token = by_about[self._owners]
        by_attention = shares.attention * by_sign.sum(axis=1, keepdims=True)[self._owners]
        by_token = np.hstack([by_attention, shares.peak * of_token, shares.bag * of_token])
        by_row = self._to_rows @ by_token
        by_offset = np.vstack([np.einsum("cia,ca->ia", clauses.inputs, by_about), by_sign.sum(0)])
        by_directions = self._features.T @ by_row, shares.in_context.T @ by_token
        gradients = *by_directions, by_row, by_offset, by_offset.sum(1, keepdims=True)
        scaled = [(a * b).ravel() for a, b in zip(gradients, self._spreads, strict=True)]
        self.last = on_about + on_sign + float(parameters @ parameters) / 2
        return self.last, np.concatenate(scaled) + parameters


def _cross_entropy(logits: Floats, truth: Mask, weights: Floats | Mask) -> tuple[float, Floats]:
    """The weighted sum, and its gradient."""
    losses = np.logaddexp(0, np.where(truth, -logits, logits))
    return float(np.sum(weights * losses)), weights * (0.5 + 0.5 * np.tanh(logits / 2) - truth)


def uncertainty(logits: Logits) -> Floats:
    """For each review, the summed variances of its mentions and their signs; -1 if unreadable."""

    def greatest(values: Floats32) -> Floats:
        found = np.zeros((len(logits.readable), values.shape[1]))
        np.maximum.at(found, row_of_each(logits.clauses.offsets), values)
        return found

    about, praise = logistic(logits.about), logistic(logits.polarity)
    surest, of_sign = greatest(about), greatest(about**2 * praise * (1 - praise))
    return np.where(logits.readable, (surest * (1 - surest) + of_sign).sum(axis=1), -1)


def most_informative(uncertainties: Floats, texts: Sequence[str], n: int) -> Ints:
    """Up to `n` readable reviews with different texts, in their order. Long ones come last."""
    is_long = np.array([len(text) > _LONGEST_TO_LABEL for text in texts], np.bool_)
    order = np.lexsort((-uncertainties, is_long))
    chosen: dict[str, int] = {}
    for row in order[uncertainties[order] >= 0].tolist():
        chosen.setdefault(texts[row].casefold(), row)
        if len(chosen) == n:
            break
    return np.array(sorted(chosen.values()), np.int64)
