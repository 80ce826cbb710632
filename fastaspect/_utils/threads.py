"""A thread pool for the length of one call. Nothing outlives the call, so fork is safe."""

import os
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from numbers import Integral
from typing import Self, TypeVar

from fastaspect.errors import InputError

_Shard = TypeVar("_Shard")
_Result = TypeVar("_Result")

_POLLING_SECONDS = 0.005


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
    """Runs a function over shards, and returns the results in the shards' order.

    The calling thread is one of the `count`. With `idle`, a waiting thread calls that for a while
    before it sleeps. That suits many short steps: a virtual machine's host moves a core that has
    slept, often next to the one that woke it, and both then run a quarter slower.
    """

    def __init__(self, n_jobs: int | None, idle: Callable[[], None] | None = None) -> None:
        self._idle = idle
        self.count = thread_count(n_jobs)
        self._pool = None
        if self.count > 1:
            # It brings in logging, which a run on one thread need not wait for.
            from concurrent.futures import ThreadPoolExecutor

            self._pool = ThreadPoolExecutor(self.count - 1)
            self._resumed = threading.Event()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._pool:
            self._resumed.set()
            self._pool.shutdown(cancel_futures=True)

    def map(self, function: Callable[[_Shard], _Result], shards: Iterable[_Shard]) -> list[_Result]:
        shards = list(shards)
        if not self._pool or len(shards) < 2:
            return list(map(function, shards))
        waiting = deque(range(len(shards)))
        results: dict[int, _Result] = {}
        failures: dict[int, Exception] = {}

        def work() -> None:
            while (index := _first(waiting)) is not None:
                try:
                    results[index] = function(shards[index])
                except Exception as failure:
                    failures[index] = failure
                    waiting.clear()

        try:
            others = [self._pool.submit(work) for _ in range(min(self.count, len(shards)) - 1)]
            self._resumed.set()
            self._resumed = threading.Event()
            for _ in others if self._idle else ():
                self._pool.submit(self._poll, self._resumed.is_set)
            work()
        finally:
            # After Ctrl-C, the other threads end with the shards that they have.
            waiting.clear()
        for other in others:
            if not other.cancel():
                self._poll(other.done)
                other.result()
        if failures:
            raise failures[min(failures)]
        return [results[index] for index in range(len(shards))]

    def _poll(self, is_done: Callable[[], bool]) -> None:
        end = time.monotonic() + _POLLING_SECONDS
        while self._idle and not is_done() and time.monotonic() < end:
            self._idle()

    def add_up(
        self,
        function: Callable[[_Shard], _Result],
        shards: Sequence[_Shard],
        add: Callable[[_Result], None],
    ) -> None:
        """Call `add` on each shard's result, one at a time and in order.

        No thread waits for its turn: it leaves its result to the one that ends the shard before.
        """
        if not self._pool:
            for shard in shards:
                add(function(shard))
            return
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


def _first(waiting: deque[int]) -> int | None:
    try:
        return waiting.popleft()
    except IndexError:
        return None


def map_shards(
    function: Callable[[_Shard], _Result], shards: Iterable[_Shard], n_jobs: int | None
) -> list[_Result]:
    """`Workers.map` for work that needs the pool only once."""
    with Workers(n_jobs) as workers:
        return workers.map(function, shards)
