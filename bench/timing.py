"""Times a piece of work in a process of its own, so that its peak memory is its own too."""

import multiprocessing
import platform
import resource
import statistics
import sys
import time
import warnings
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from importlib import metadata
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from threadpoolctl import threadpool_limits

# One run of some work, which returns the seconds that each of its stages took.
Work = Callable[[], dict[str, float]]

_MOST_ROUNDS = 15

_pending: dict[str, Work] = {}


class Timing(NamedTuple):
    """Seconds over the repeats, and the memory that the process gained at its peak."""

    median: float
    fastest: float
    slowest: float
    runs: int
    peak_megabytes: float


def seconds(call: Callable[[], object]) -> float:
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def seconds_a_step(model: Any, corpus: Any) -> float:
    """The mean time from one callback of `fit` to the next, so with all that a step entails."""
    ticks: list[float] = []
    model.set_params(callback=lambda _: ticks.append(time.perf_counter())).fit(corpus)
    return statistics.fmean(after - before for before, after in pairwise(ticks))


def measure(
    works: dict[str, Work], repeats: int, least_seconds: float
) -> dict[str, dict[str, Timing]]:
    """Each work's stages, over at least `repeats` runs.

    The works take turns, so a slow spell of the machine hits them all. Quick ones go on for
    `least_seconds`, since a few short runs may all fall in one such spell.
    """
    # A forked child inherits the work and its data, which need not be picklable.
    _pending.update(works)
    fork = multiprocessing.get_context("fork")
    with ExitStack() as stack:
        children = {name: stack.enter_context(ProcessPoolExecutor(1, fork)) for name in works}
        at_rest = {name: child.submit(_peak_megabytes).result() for name, child in children.items()}
        rounds: list[dict[str, dict[str, float]]] = []
        end = time.monotonic() + least_seconds
        while len(rounds) < repeats or (len(rounds) < _MOST_ROUNDS and time.monotonic() < end):
            turns = children.items()
            rounds.append({name: one.submit(_run_pending, name).result() for name, one in turns})
        peaks = {name: child.submit(_peak_megabytes).result() for name, child in children.items()}

    def timing(name: str, stage: str) -> Timing:
        times = [runs[name][stage] for runs in rounds]
        peak = peaks[name] - at_rest[name]
        return Timing(statistics.median(times), min(times), max(times), len(times), peak)

    return {name: {stage: timing(name, stage) for stage in rounds[0][name]} for name in works}


def _run_pending(name: str) -> dict[str, float]:
    with threadpool_limits(1, "blas"), warnings.catch_warnings(action="ignore"):
        return _pending[name]()


def _peak_megabytes() -> float:
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6


def machine() -> dict[str, str]:
    """The processor, and the versions of what is measured."""
    cpuinfo = Path("/proc/cpuinfo")
    lines = cpuinfo.read_text().splitlines() if cpuinfo.exists() else []
    names = [line.partition(": ")[2] for line in lines if line.startswith("model name")]
    described = {
        "cpu": f"{len(names)} × {names[0]}" if names else platform.processor(),
        "python": platform.python_version(),
    }
    installed = {package.name.lower(): package.version for package in metadata.distributions()}
    measured = "numpy", "scipy", "scikit-learn", "fasttext", "tomotopy", "lda", "spacy"
    return described | {name: installed[name] for name in measured if name in installed}
