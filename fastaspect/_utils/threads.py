"""A thread pool for the length of one call. Nothing outlives the call, so fork is safe."""

import os
import threading
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from numbers import Integral
from typing import Self, TypeVar

from fastaspect.errors import InputError

_Shard = TypeVar("_Shard")
_Result = TypeVar("_Result")


def thread_count(n_jobs: int | None) -> int:
    """Read `n_jobs` as scikit-learn does: None is one thread, -1 is one a core."""
    if n_jobs is None:
        return 1
    if not isinstance(n_jobs, Integral) or n_jobs == 0:
        raise InputError(f"n_jobs must be None, a number of threads or -1 for all; got {n_jobs!r}")
    affinity = getattr(os, "sched_getaffinity", None)
    cores = len(affinity(0)) if affinity else os.cpu_count() or 1
    return min(int(n_jobs), 4 * cores) if n_jobs > 0 else max(cores + 1 + int(n_jobs), 1)


class Workers:
    """Runs a function over shards, and returns the results in the shards' order."""

    def __init__(self, n_jobs: int | None) -> None:
        self.count = thread_count(n_jobs)
        self._pool = ThreadPoolExecutor(self.count) if self.count > 1 else None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._pool:
            self._pool.shutdown(cancel_futures=True)

    def map(self, function: Callable[[_Shard], _Result], shards: Iterable[_Shard]) -> list[_Result]:
        shards = list(shards)
        run = self._pool.map if self._pool and len(shards) > 1 else map
        return list(run(function, shards))

    def add_up(
        self,
        function: Callable[[_Shard], _Result],
        shards: Sequence[_Shard],
        add: Callable[[_Result], None],
    ) -> None:
        """Call `add` on each shard's result, one at a time and in order.

        No thread waits for its turn: it leaves its result to the one that ends the shard before.
        """
        ready: dict[int, _Result] = {}
        adding, due = threading.Lock(), 0

        def run(index: int) -> None:
            nonlocal due
            ready[index] = function(shards[index])
            while due in ready and adding.acquire(blocking=False):
                try:
                    if due in ready:
                        add(ready.pop(due))
                        due += 1
                finally:
                    adding.release()

        self.map(run, range(len(shards)))


def map_shards(
    function: Callable[[_Shard], _Result], shards: Iterable[_Shard], n_jobs: int | None
) -> list[_Result]:
    """`Workers.map` for work that needs the pool only once."""
    with Workers(n_jobs) as workers:
        return workers.map(function, shards)
