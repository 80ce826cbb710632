"""Seconds for one Gibbs sweep: ARIM and ARID, and plain LDA on the same heads in two peers.

The peers draw from one factor fewer, and neither score nor average their sweeps. Ours do both.
`python -m bench.speed_gibbs` prints them side by side.
"""

import logging
import time
import warnings
from collections.abc import Callable
from itertools import pairwise
from statistics import median

import numpy as np

import fastaspect as fa
from bench.common import hotels, print_table
from fastaspect.arrays import row_of_each

Clock = Callable[[], float]

_SWEEPS = 20
# The first sweeps start from noise, and are slower than the rest for every sampler.
_WARM_UP = 10
_MIN_COUNT = 5


def seeds_for(corpus: fa.Corpus, n_topics: int) -> dict[str, list[str]]:
    """Seeds that make `n_topics` topics, with the background: rated aspects first, then others."""
    phrases = corpus._content.phrases()
    frequent = np.argsort(-np.bincount(phrases.heads), kind="stable")[: n_topics - 1]
    names = [*corpus.aspect_ratings, *(f"unrated_{index}" for index in range(n_topics))]
    return {name: [phrases.head_words[head]] for name, head in zip(names, frequent, strict=False)}


def our_sweep(
    model: type[fa.ARIM | fa.ARID],
    corpus: fa.Corpus,
    n_topics: int,
    threads: int = 1,
    sweep: str = "sharded",
    clock: Clock = time.perf_counter,
) -> float:
    """The time from one callback to the next, which takes in the trace and the averaging."""
    times: list[float] = []
    model(
        seeds_for(corpus, n_topics),
        n_background=1,
        max_iter=_WARM_UP + _SWEEPS,
        burn_in=0,
        sweep=sweep,
        n_jobs=threads,
        callback=lambda _: times.append(clock()),
    ).fit(corpus)
    return float(np.median(np.diff(times)[_WARM_UP:]))


def arim_sweep(corpus: fa.Corpus, n_topics: int, threads: int = 1) -> float:
    return our_sweep(fa.ARIM, corpus, n_topics, threads)


def arid_sweep(corpus: fa.Corpus, n_topics: int, threads: int = 1) -> float:
    return our_sweep(fa.ARID, corpus, n_topics, threads)


def tomotopy_sweep(
    corpus: fa.Corpus, n_topics: int, threads: int = 1, clock: Clock = time.perf_counter
) -> float:
    """With no tuning of α between sweeps, and with the faster of its parallel schemes."""
    import tomotopy

    phrases = corpus._content.phrases()
    words = np.array(phrases.head_words, object)[phrases.heads]
    schemes = tomotopy.ParallelScheme

    def timed(scheme: int) -> float:
        model = tomotopy.LDAModel(k=n_topics, min_cf=_MIN_COUNT, seed=1)
        model.optim_interval = 0
        for start, stop in pairwise(phrases.offsets.tolist()):
            if stop > start:
                model.add_doc(words[start:stop].tolist())
        with warnings.catch_warnings():
            # It warns that its results vary with more than one worker.
            warnings.simplefilter("ignore", RuntimeWarning)
            model.train(_WARM_UP, threads, scheme)
            return _median_time(lambda: model.train(_SWEEPS // 2, threads, scheme), clock) / (
                _SWEEPS // 2
            )

    return min(
        map(timed, [schemes.PARTITION, schemes.COPY_MERGE] if threads > 1 else [schemes.NONE])
    )


def lda_sweep(corpus: fa.Corpus, n_topics: int, clock: Clock = time.perf_counter) -> float:
    """Its compiled sweep alone. It has one thread."""
    import lda
    from scipy.sparse import csr_matrix

    phrases = corpus._content.phrases()
    ones = np.ones(len(phrases.heads), np.int64)
    counts = csr_matrix((ones, (row_of_each(phrases.offsets), phrases.heads)))
    counts = counts[:, np.bincount(phrases.heads) >= _MIN_COUNT]
    logging.getLogger("lda").setLevel(logging.ERROR)
    model = lda.LDA(n_topics, random_state=0)
    model._initialize(counts[counts.getnnz(axis=1) > 0])
    for _ in range(_WARM_UP):
        model._sample_topics(model._rands)
    return _median_time(lambda: model._sample_topics(model._rands), clock)


def _median_time(work: Callable[[], object], clock: Clock) -> float:
    times = []
    for _ in range(3):
        start = clock()
        work()
        times.append(clock() - start)
    return median(times)


def main() -> None:
    corpus = hotels("train")
    nanoseconds = 1e9 / corpus.phrase_counts.sum()
    rows = []
    for n_topics, threads in (3, 1), (8, 1), (8, 2), (16, 1), (50, 1):
        ours = [
            sweep(corpus, n_topics, threads) for sweep in (arim_sweep, arid_sweep, tomotopy_sweep)
        ]
        serial = our_sweep(fa.ARIM, corpus, n_topics, sweep="serial")
        times = [*ours, lda_sweep(corpus, n_topics), serial]
        rows.append([n_topics, threads, *(float(seconds * nanoseconds) for seconds in times)])
    header = ["Topics", "Threads", "ARIM", "ARID", "tomotopy", "lda", "ARIM, serial"]
    print_table("Nanoseconds a phrase", header, rows)


if __name__ == "__main__":
    main()
