"""The general model's state: as it comes, or adapted to a corpus."""

import numpy as np

from fastaspect._utils.arrays import Floats, Floats32
from fastaspect.corpus.access import content_of, entity_groups, has_entities
from fastaspect.errors import warn
from fastaspect.models.base import constants
from fastaspect.models.base.bias import Estimate
from fastaspect.models.base.calibration import Prior
from fastaspect.models.base.calibrator import Calibrator
from fastaspect.models.base.training import Training
from fastaspect.models.general.aspects import Aspects
from fastaspect.models.general.encoder import Encoder
from fastaspect.models.general.reading import Reading
from fastaspect.models.general.signals import Mentions, gaps_of, overall_from_text, signals_of
from fastaspect.models.general.state import GeneralState
from fastaspect.models.general.unread import nothing_to_read
from fastaspect.models.general.weights import Weights
from fastaspect.seeds.sets import Seeds
from fastaspect.text.flat import FLAG_BITS, Tokens
from fastaspect.text.words import Words

# The bundled link from sentiment to stars weighs as much as about this many reviews.
_PRIOR_REVIEWS = 20
_NEWTON_STEPS = 10
TYPICAL_WORDS = 6000


def starting_state(weights: Weights, seeds: Seeds, bias: Floats) -> GeneralState:
    """`bias` is NaN for an aspect that has none."""
    aspects = Aspects.of(weights, seeds)
    # The accurate network reads any word by its pieces.
    if aspects.unknown and weights.transformer is None:
        warn(f"the general model does not know the seeds {', '.join(aspects.unknown)}")
    return unfitted_state(weights, aspects, bias)


def unfitted_state(weights: Weights, aspects: Aspects, bias: Floats) -> GeneralState:
    zeros = np.zeros(len(aspects))
    prior = Prior(constants.current(), "general", bias, Estimate(zeros, zeros), zeros)
    calibrator = Calibrator.unfitted(prior)
    return GeneralState(weights, aspects, weights.matcher.to_stars, calibrator)


def adapted(
    state: GeneralState, training: Training, bias: Floats, encoder: Encoder
) -> GeneralState:
    """The state with the corpus's own words, link to the stars, and calibration."""
    corpus, overall = training.corpus, training.overall
    tokens = content_of(corpus).tokens(encoder.n_jobs)
    reading = state.read(tokens, encoder)
    if not reading.readable.any():
        raise nothing_to_read(tokens, corpus.language, state.weights.table)
    training.warn_of_uniform_stars()
    words = _common_words(Words.of(tokens, state.weights.table).in_english(state.weights.table))
    # Reviews that were picked by their stars show neither the usual rating nor the bias.
    if not training.stars_vary and np.isnan(training.truth).all():
        return state._replace(words=words)
    to_stars = (
        stars_link(reading, overall, state.to_stars) if training.stars_vary else state.to_stars
    )
    from_text = overall_from_text(reading, to_stars, state.calibrator.centre)
    signals, _ = signals_of(Mentions.of(reading), from_text, overall, len(bias))
    tuned = constants.current()
    estimate = Estimate.of(gaps_of(reading, len(bias)), tuned)
    # The network learns nothing from the ratings, so every review counts as held out.
    calibrator = Calibrator.fit(
        signals,
        np.arange(len(corpus), dtype=np.int64),
        overall,
        training.truth,
        entity_groups(corpus)[1] if has_entities(corpus) else None,
        Prior(tuned, "general", bias, estimate, np.zeros(len(bias))),
    )
    return state._replace(to_stars=to_stars, calibrator=calibrator, words=words)


def stars_link(reading: Reading, overall: Floats, prior: Floats32) -> Floats32:
    """A logistic regression of the stars on the sentiment, by Newton's method."""
    rated = reading.readable & ~np.isnan(overall)
    imagined = np.linspace(-1, 1, _PRIOR_REVIEWS)
    inputs = np.r_[reading.sentiment[rated], imagined]
    inputs = np.column_stack([inputs, np.ones(len(inputs))])
    targets = np.r_[(overall[rated] - 3) / 2, np.tanh((prior[0] * imagined + prior[1]) / 2)]
    link = np.zeros(2)
    for _ in range(_NEWTON_STEPS):
        means = np.tanh(inputs @ link / 2)
        curvature = inputs.T @ (inputs * (1 - means**2)[:, None] / 2)
        link += np.linalg.solve(curvature, inputs.T @ (targets - means))
    return link.astype(np.float32)


def _common_words(tokens: Tokens) -> tuple[str, ...]:
    counts = np.bincount(tokens.codes >> FLAG_BITS, minlength=len(tokens.words)).tolist()
    ranked = sorted(
        (-count, word) for count, word in zip(counts, tokens.words, strict=True) if count
    )
    return tuple(dict.fromkeys(word for _, word in ranked[:TYPICAL_WORDS]))
