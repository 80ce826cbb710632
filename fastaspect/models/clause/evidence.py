"""The clauses behind the ratings, from the network's own topics and sentiments."""

import numpy as np

from fastaspect._kernels import fastest
from fastaspect._kernels.clause import clause_rate
from fastaspect._utils.arrays import Floats, Floats32, Ints, shard_rows
from fastaspect._utils.threads import map_shards
from fastaspect.models.base.results import EvidenceArrays
from fastaspect.models.clause.network import Network, step_size
from fastaspect.text.flat import Tokens

# Milder clauses are neither praise nor complaint.
_PRAISE_FROM = 3.7
_COMPLAINT_TO = 2.5


def clause_stars(sentiment: Floats32, centre: float) -> Floats:
    """Sentiments from -1 to 1 as stars. A sentiment of 0 leans toward the usual rating."""
    lean, values = (centre - 3) / 4, sentiment.astype(np.float64)
    return 3 + 2 * (values + lean) / (1 + lean * values)


def find_evidence(
    network: Network, tokens: Tokens, n_aspects: int, centre: float, n_jobs: int | None
) -> EvidenceArrays:
    inputs, summed = network.inputs(tokens), network.summed

    def find(rows: tuple[int, int]) -> tuple[Ints, Floats32]:
        # Start with a capacity that suits prose. If that is too small, retry with the count found.
        capacity, found = 0, int(tokens.offsets[rows[1]] - tokens.offsets[rows[0]]) // 4 + 1
        while capacity < found:
            capacity = found
            places, values = np.empty((capacity, 4), np.int64), np.empty((capacity, 2), np.float32)
            found = fastest(clause_rate).find_mentions(
                inputs, summed, *rows, n_aspects, places, values
            )
        return places[:found], values[:found]

    shards = shard_rows(tokens.offsets, step_size(network.weights.width)) or [(0, 0)]
    places, values = map(np.concatenate, zip(*map_shards(find, shards, n_jobs), strict=True))
    reviews, first, after, aspects = places.T
    weights, sentiment = values.T
    assert tokens.spans is not None
    spans = np.column_stack([tokens.spans[first, 0], tokens.spans[after - 1, 1]])
    stars = clause_stars(sentiment, centre)
    clear = (stars >= _PRAISE_FROM) | (stars <= _COMPLAINT_TO)
    return EvidenceArrays(reviews, spans, aspects, stars, weights, weights * (stars - 3) * clear)
