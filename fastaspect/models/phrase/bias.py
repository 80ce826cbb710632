"""A phrase model's own evidence on the rating bias, for text that is not English."""

import numpy as np

from fastaspect._utils.arrays import Floats, divide
from fastaspect.models.base.bias import Gaps
from fastaspect.models.phrase.data import PhraseData

# A modifier's rating starts from this many phrases at the corpus's mean.
_PRIOR_PHRASES = 5


def phrase_gaps(data: PhraseData, overall: Floats) -> Gaps:
    """How the modifiers of each aspect's seeds are rated, against all modifiers.

    A modifier's rating is the mean overall rating of its phrases, whatever their heads.
    """
    heads, modifiers = data.phrases.heads, data.phrases.modifiers
    stars = np.repeat(overall, np.diff(data.phrases.offsets))
    weights = ~np.isnan(stars) * (1.0 if data.weights is None else data.weights)
    stars = np.nan_to_num(stars)
    stars -= divide(weights @ stars, weights.sum(), 0)
    sums, counts = (np.bincount(modifiers, part) for part in (weights * stars, weights))
    gaps = (sums / (counts + _PRIOR_PHRASES))[modifiers]
    gaps -= divide(weights @ gaps, weights.sum(), 0)
    is_seed = data.seed_counts[:, : data.n_aspects] > 0
    by_head = (np.bincount(heads, part, len(is_seed)) for part in (weights * gaps, weights))
    return Gaps("phrase", *(np.asarray(part @ is_seed, np.float64) for part in by_head))
