"""The fit of a clause to a phrase."""

import numpy as np
import pytest

from fastaspect.models.general.encoder import BundledEncoder
from fastaspect.text import tokenize
from fastaspect.topics.constants import THEMES
from fastaspect.topics.fits import cosines, fitter

ENCODER, LIMITS = BundledEncoder("accurate"), THEMES["accurate"]


def read(texts, phrases):
    """The texts' clauses, all sure complaints, and the function that gives their fits."""
    tokens = tokenize(texts, "en")
    clauses = ENCODER.clauses(tokens)
    clauses = clauses._replace(
        scores=-np.ones_like(clauses.scores), requests=np.zeros_like(clauses.requests)
    )
    return clauses, fitter(tokens, phrases, ENCODER.phrases(phrases, "en"), ENCODER, "en")


@pytest.mark.parametrize("phrase", ["battery drains", "qzxv drains"])
def test_a_clause_gains_by_the_words_that_it_holds(phrase):
    texts = [f"The old {phrase} overnight", "The sink drains slowly", "The seat is hard"]
    clauses, fits = read(texts, [phrase])
    near = cosines(clauses.vectors, ENCODER.phrases([phrase], "en"))
    whole, half, none = ((fits(clauses) - (1 - LIMITS.words) * near) / LIMITS.words)[:, 0]
    assert whole == pytest.approx(1, abs=0.02)
    assert whole - 0.2 > half > none + 0.2


def test_a_doubtful_sentiment_fits_less():
    clauses, fits = read(["The battery drains"], ["battery drains"])
    lost = fits(clauses) - fits(clauses._replace(scores=clauses.scores / 2))
    assert lost.item() == pytest.approx(LIMITS.doubt / 2, abs=1e-6)


def test_a_fit_does_not_depend_on_the_other_clauses():
    texts = ["Slow", "The battery drains " + "very " * 80 + "fast", "It costs too much", "Bad"]
    clauses, fits = read(texts, ["too slow", "battery drains", "!"])
    alone = [fits(clauses.take(np.array([row]))) for row in range(len(clauses.first))]
    assert np.array_equal(fits(clauses), np.vstack(alone))
    assert fits(clauses.take(np.zeros(0, np.int64))).shape == (0, 3)
