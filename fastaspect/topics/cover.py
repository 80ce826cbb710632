"""Chooses the few phrases that say most of what many clauses say."""

import heapq
from collections.abc import Callable, Iterator

import numpy as np

from fastaspect._utils.arrays import Floats, Floats32


def cover(
    cosines: Floats32,
    floor: float,
    worths: Floats,
    accept: Callable[[int, float], bool] = lambda *_: True,
) -> Iterator[tuple[int, float]]:
    """Greedy facility location. `cosines` is (phrases, clauses).

    Yields the phrase that most raises the sum of the clauses' best cosines above `floor`, with that
    rise, again and again. In choosing, a rise counts by the phrase's worth. `accept` sees the pair
    first, and may pass it over.
    """
    best = np.full(cosines.shape[1], floor, np.float32)
    rises = np.maximum(cosines - best, 0).sum(axis=1) * worths
    queue = [(-rise, phrase) for phrase, rise in enumerate(rises.tolist()) if rise > 0]
    heapq.heapify(queue)
    while queue:
        _, phrase = heapq.heappop(queue)
        rise = float(np.maximum(cosines[phrase] - best, 0).sum())
        # A rise can only fall as others are chosen, so most need not be computed again.
        if queue and rise * worths[phrase] < -queue[0][0]:
            heapq.heappush(queue, (-rise * worths[phrase], phrase))
        elif rise > 0 and accept(phrase, rise):
            np.maximum(best, cosines[phrase], out=best)
            yield phrase, rise
