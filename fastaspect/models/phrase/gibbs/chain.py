"""What every chain has: documents, the phrases' topics, and the loop over sweeps."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fastaspect._kernels.common.constants import LANES
from fastaspect._kernels.gibbs.arim_sharded import SCRATCH_ROWS
from fastaspect._kernels.layout import aligned_zeros, padded
from fastaspect._utils.arrays import Floats, Ids, Ints, offsets_of, shard_rows
from fastaspect._utils.threads import Workers
from fastaspect.models.phrase.gibbs.counts import CountTable
from fastaspect.models.phrase.vocabulary import Indexed

# A shard has this many phrases times lanes. Ctrl-C lands between rounds of shards.
_SHARD_CELLS = 1 << 18
_SHARDS_A_ROUND = 256


class Documents(NamedTuple):
    """Phrases grouped into the units that share topic proportions: reviews, or entities."""

    heads: Ids
    modifiers: Ids
    offsets: Ints
    contexts: Ids

    @classmethod
    def of(
        cls, phrases: Indexed, contexts: Ids, reviews: Ints, sizes: Ints | None = None
    ) -> "Documents":
        """The reviews in this order, each a document or else joined into documents of `sizes`."""
        lengths = np.diff(phrases.offsets)[reviews]
        offsets = offsets_of(lengths)
        places = np.repeat(phrases.offsets[reviews] - offsets[:-1], lengths)
        places += np.arange(len(places))
        offsets = offsets if sizes is None else offsets_of(sizes)
        return cls(phrases.heads[places], phrases.modifiers[places], offsets, contexts)


def by_length(lengths: Ints, kinds: Ints | int = 0) -> Ints:
    """The documents that have phrases, with like ones together so that they can take turns."""
    order = np.argsort(2 * lengths + kinds, kind="stable")
    return order[lengths[order] > 0]


@dataclass(frozen=True)
class Sampling:
    """`head_prior` is (heads, topics), and `smoothing` is the prior of every modifier."""

    head_prior: Floats
    n_modifiers: int
    smoothing: float
    alpha: float
    serial: bool
    n_threads: int


class Chain(ABC):
    """A subclass adds the levels and their tables, counts the start, and calls the kernels."""

    def __init__(self, documents: Documents, sampling: Sampling, topics: Ints | Ids) -> None:
        self.documents = documents
        self.sampling = sampling
        self.topics = topics.astype(np.uint16)
        self.n_topics = sampling.head_prior.shape[1]
        self.width = padded(self.n_topics)
        self._shards = shard_rows(documents.offsets, _SHARD_CELLS // self.width)
        # Each worker has tables of its own to merge, which is not worth it for a few phrases.
        n_words = len(sampling.head_prior) + 5 * sampling.n_modifiers
        useful = min(len(self._shards), 1 + len(topics) // max(n_words, 1))
        self.n_workers = 1 if sampling.serial else max(min(sampling.n_threads, useful), 1)
        self._scratch = [
            aligned_zeros(SCRATCH_ROWS, LANES, self.width) for _ in range(self.n_workers)
        ]
        self.heads = self._table(len(sampling.head_prior), sampling.head_prior)
        self.heads.add(documents.heads, self.topics)
        # The draws leave θ's denominator out, as it is the same for every topic.
        lengths = np.diff(documents.offsets)
        sums = lengths - 1 + self.n_topics * sampling.alpha
        self._log_denominators = float((lengths * np.log(sums)).sum())

    def _table(self, n_outcomes: int, prior: Floats) -> CountTable:
        return CountTable(n_outcomes, prior, self.n_workers)

    @abstractmethod
    def _refresh(self, rate: float) -> None:
        """Refresh every table, and what the sharded kernel takes from them."""

    @abstractmethod
    def _draw_serial(self, key: int, first: int, stop: int) -> float: ...

    @abstractmethod
    def _draw_sharded(self, key: int, first: int, stop: int, worker: int) -> float: ...

    def _count_sharded(self, first: int, stop: int, worker: int) -> None:  # noqa: B027
        """Count a round's draws, if drawing did not. Apart, each step has the cache to itself."""

    def run(
        self,
        n_sweeps: int,
        n_burnt: int,
        random: np.random.Generator,
        step: Callable[[float], None],
    ) -> None:
        """Sweep, and average the counts of all sweeps but the first `n_burnt`."""
        self._refresh(0)
        with Workers(self.n_workers) as workers:
            for sweep in range(n_sweeps):
                log_likelihood = self._sweep(int(random.integers(2**64, dtype=np.uint64)), workers)
                self._refresh(0 if sweep < n_burnt else 1 / (sweep - n_burnt + 1))
                step(log_likelihood)

    def _sweep(self, key: int, workers: Workers) -> float:
        """Redraw everything, and return Σ log p(phrase | the state of all the others)."""

        # A draw's random number follows from the key and its place, and neither counts nor `fsum`
        # depend on order, so it does not matter which worker takes which shard.
        def drain(job: tuple[int, Iterator[tuple[int, int]]]) -> list[float]:
            worker, queue = job
            if self.sampling.serial:
                return [self._draw_serial(key, *shard) for shard in queue]
            drawn = {shard: self._draw_sharded(key, *shard, worker) for shard in queue}
            for shard in drawn:
                self._count_sharded(*shard, worker)
            return list(drawn.values())

        scores, size = [-self._log_denominators], _SHARDS_A_ROUND * self.n_workers
        for start in range(0, len(self._shards), size):
            queue = iter(self._shards[start : start + size])
            for part in workers.map(drain, [(worker, queue) for worker in range(self.n_workers)]):
                scores += part
        return math.fsum(scores)
