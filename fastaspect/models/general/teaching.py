"""What ClauseRater takes from the general model: the words' aspects, and stars for texts."""

from collections.abc import Sequence

import numpy as np

from fastaspect._utils.arrays import Floats, Floats32
from fastaspect._utils.limits import MAX_SEEDS
from fastaspect._utils.threads import Workers
from fastaspect.models.general.aspects import Aspects
from fastaspect.models.general.encoder import Encoder
from fastaspect.models.general.logits import Logits, word_tables
from fastaspect.models.general.reading import Reading
from fastaspect.models.general.weights import bundled_weights
from fastaspect.seeds.sets import Seeds
from fastaspect.text.flat import Tokens


def word_matches(seeds: Seeds, words: Sequence[str]) -> Floats32:
    """How surely each word names each aspect, as (words, aspects); 0 for an unlisted word."""
    weights, no_text = bundled_weights(), (np.zeros(0, np.uint32), np.zeros(1, np.int64))
    aspects = Aspects.of(weights, {name: own[:MAX_SEEDS] for name, own in seeds.items()})
    tables = word_tables(weights, aspects, Tokens(tuple(words), *no_text), Workers(None))
    odds = tables.matches[tables.terms.of_word, 0, : len(aspects)]
    return np.asarray(odds / (1 + odds) * tables.words.found[:, 2:], np.float32)


def general_stars(tokens: Tokens, n_jobs: int | None) -> Floats:
    """Each review's overall rating from its text, or NaN if it cannot be read."""
    weights = bundled_weights()
    slope, intercept = weights.matcher.to_stars

    def stars(logits: Logits) -> Floats:
        reading = Reading.of(logits, np.zeros(logits.about.shape, np.bool_))
        from_text = 3 + 2 * np.tanh((slope * reading.sentiment + intercept) / 2)
        return np.where(reading.readable, from_text, np.nan)

    parts = Encoder(weights, n_jobs).map_logits(stars, Aspects.any_one(weights), tokens)
    return np.concatenate(parts)
