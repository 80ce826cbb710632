"""The seeds that the accurate network adds to an aspect that has only its name."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from fastaspect.models.general.transformer import Transformer
from fastaspect.seeds.sets import format_seeds
from training.labelled import Trade

_HEADER = "# Written by `python -m training seeds`. docs/general-model.md explains them.\n"
# From two seeds to five, the opinion F1 on the public train files is much the same.
_LEAST_TRADES, _MOST_SEEDS = 2, 3
# This lets "power" in for "battery", and keeps "hours" out.
_LEAST_COSINE = 0.45


def usual_seeds(trades: Iterable[Trade], network: Transformer) -> str:
    """The text of the file: for each name, the seeds that the most trades give it.

    A seed must also be near the name in meaning, as "hours" is not to "battery": in other
    reviews it would bring in other subjects.
    """
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for trade in trades:
        for name, aspect in trade.aspects.items():
            counts[name].update(set(aspect.seeds) - {name})
    found = {}
    for name, own in sorted(counts.items()):
        ranked = sorted(own, key=lambda seed: (-own[seed], seed))
        shared = [seed for seed in ranked if own[seed] >= _LEAST_TRADES]
        vectors = network.phrase_vectors([name, *shared])
        cosines = zip(shared, vectors[1:] @ vectors[0], strict=True)
        if near := [seed for seed, cosine in cosines if cosine >= _LEAST_COSINE]:
            found[name] = near[:_MOST_SEEDS]
    return _HEADER + format_seeds(found)
