"""The general model's reading of a sample, from which other models estimate the rating bias."""

import numpy as np

from fastaspect._utils.limits import MAX_SEEDS
from fastaspect.models.base.bias import Gaps
from fastaspect.models.base.training import Training
from fastaspect.models.general.aspects import Aspects
from fastaspect.models.general.encoder import Encoder
from fastaspect.models.general.fitting import unfitted_state
from fastaspect.models.general.signals import gaps_of
from fastaspect.models.general.weights import bundled_weights


def english_gaps(training: Training, n_jobs: int | None) -> Gaps | None:
    """None unless most of the text is English, and the aspects have names."""
    if training.setting.language != "en" or training.unaided:
        return None
    weights, tokens = bundled_weights(), training.sample(n_jobs)
    seeds = {name: words[:MAX_SEEDS] for name, words in training.setting.seeds.items()}
    state = unfitted_state(weights, Aspects.of(weights, seeds), np.full(len(seeds), np.nan))
    reading = state.read(tokens, Encoder(weights, n_jobs))
    if 2 * reading.readable.sum() <= np.count_nonzero(np.diff(tokens.offsets)):
        return None
    return gaps_of(reading, len(seeds))
