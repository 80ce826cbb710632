"""SATM's lexicon: whether each modifier is negative, neutral or positive."""

import math
from collections.abc import Mapping
from numbers import Real

import numpy as np

from fastaspect._utils.arrays import Floats, normalised, present_mean
from fastaspect.errors import InputError, warn
from fastaspect.models.base.training import Training
from fastaspect.models.phrase.data import PhraseData
from fastaspect.models.phrase.gibbs.phrase_levels import Polarities
from fastaspect.text import normalise_modifier
from fastaspect.text.flat import NEGATION

# A modifier's mean rating is drawn toward the corpus's by this many phrases.
_PRIOR_PHRASES = 5
# A modifier is neutral if the reviews that use it lie within this many stars of the mean.
_NEUTRAL = 0.2


def check_lexicon(lexicon: object) -> None:
    if lexicon is None:
        return
    if not isinstance(lexicon, Mapping) or not all(
        isinstance(word, str) and isinstance(score, Real) and -math.inf < float(score) < math.inf
        for word, score in lexicon.items()
    ):
        raise InputError(
            f"lexicon must map words to numbers, such as {{'clean': 1, 'rude': -1}}; "
            f"got {lexicon!r:.60}"
        )


def polarities_of(
    lexicon: Mapping[str, float] | None, training: Training, data: PhraseData
) -> Polarities:
    """Each modifier's class, and a prior that ties low levels to class 0 and high ones to 2."""
    if lexicon is None:
        leans = mean_above_usual(data, training.overall)
        signs = np.sign(leans) * (np.abs(leans) > _NEUTRAL)
    else:
        signs = _looked_up(lexicon, data.vocabulary.modifiers, training.setting.language)
    stars = data.overall_levels.stars
    shape = normalised(np.exp(np.outer([-1, 0, 1], stars - 3)), axis=0)
    # A prior that did not grow with the corpus would be outweighed by the counts.
    weight = 1 + len(data.phrases.heads) / (data.n_topics * len(stars))
    return Polarities((signs + 1).astype(np.int32), weight * shape)


def mean_above_usual(data: PhraseData, stars: Floats) -> Floats:
    """For each modifier, how far above the mean the reviews that use it are rated."""
    modifiers, n_modifiers = data.phrases.modifiers, len(data.vocabulary.modifiers)
    of_phrase = np.repeat(stars, np.diff(data.phrases.offsets))
    above = np.nan_to_num(of_phrase - present_mean(of_phrase))
    counts = np.bincount(modifiers, ~np.isnan(of_phrase), n_modifiers)
    return np.bincount(modifiers, above, n_modifiers) / (counts + _PRIOR_PHRASES)


def _looked_up(lexicon: Mapping[str, float], modifiers: tuple[str, ...], language: str) -> Floats:
    scores = {normalise_modifier(word, language): float(score) for word, score in lexicon.items()}
    opposites = {NEGATION + word: -score for word, score in scores.items()}
    scores = opposites | scores
    signs = np.sign([scores.get(modifier, 0.0) for modifier in modifiers])
    if modifiers and not signs.any():
        warn("no word of the lexicon is among the corpus's modifiers, so all are taken as neutral")
    return np.asarray(signs)
