"""Threads that work side by side, then take turns to add their results in order."""

import threading
from collections.abc import Callable, Sequence
from typing import TypeVar

from fastaspect.threads import Workers

_Shard = TypeVar("_Shard")
_Result = TypeVar("_Result")


def take_turns(
    workers: Workers,
    shards: Sequence[_Shard],
    work: Callable[[_Shard], _Result],
    add: Callable[[_Result], None],
) -> None:
    """Call `add(work(shard))` on one thread, for each shard; the `add` calls run in order.

    One thread's turn, which needs the GIL, overlaps the other threads' kernels, and only one
    result a thread is alive at a time.
    """
    added = [threading.Event() for _ in shards]
    failed = threading.Event()

    def run(index: int) -> None:
        try:
            result = work(shards[index])
            if index:
                added[index - 1].wait()
            if not failed.is_set():
                add(result)
        except BaseException:
            failed.set()
            raise
        finally:
            added[index].set()

    try:
        workers.map(run, range(len(shards)))
    finally:
        # Ctrl-C can cancel a shard that a running one waits for.
        failed.set()
        for event in added:
            event.set()
