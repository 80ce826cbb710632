"""Seconds for one Gibbs sweep: ARIM and ARID, and plain LDA on the same heads in two peers.

The peers draw from one factor fewer, and neither score nor average their sweeps. Ours do both.
"""

import logging
import time
import warnings
from collections.abc import Callable
from itertools import pairwise
from statistics import median

import numpy as np

import fastaspect as fa
from bench.timing import seconds
from fastaspect._utils.arrays import row_of_each
from fastaspect.corpus.access import content_of

_SWEEPS = 20
# The first sweeps start from noise, and are slower than the rest for every sampler.
_WARM_UP = 10
_MIN_COUNT = 5


def seeds_for(corpus: fa.Corpus, n_topics: int) -> dict[str, list[str]]:
    """Seeds that make `n_topics` topics, with the background: rated aspects first, then others."""
    phrases = content_of(corpus).phrases()
    frequent = np.argsort(-np.bincount(phrases.heads), kind="stable")[: n_topics - 1]
    names = [*corpus.aspect_ratings, *(f"unrated_{index}" for index in range(n_topics))]
    return {name: [phrases.head_words[head]] for name, head in zip(names, frequent, strict=False)}


def our_sweep(
    model: type[fa.ARIM | fa.ARID],
    corpus: fa.Corpus,
    n_topics: int,
    threads: int = 1,
    sweep: str = "sharded",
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
        callback=lambda _: times.append(time.perf_counter()),
    ).fit(corpus)
    return float(np.median(np.diff(times)[_WARM_UP:]))


def arim_sweep(corpus: fa.Corpus, n_topics: int, threads: int = 1) -> float:
    return our_sweep(fa.ARIM, corpus, n_topics, threads)


def arid_sweep(corpus: fa.Corpus, n_topics: int, threads: int = 1) -> float:
    return our_sweep(fa.ARID, corpus, n_topics, threads)


def tomotopy_sweep(corpus: fa.Corpus, n_topics: int, threads: int = 1) -> float:
    """With no tuning of α between sweeps, and with the faster of its parallel schemes."""
    import tomotopy

    phrases = content_of(corpus).phrases()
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
            return _median_time(lambda: model.train(_SWEEPS // 2, threads, scheme)) / (_SWEEPS // 2)

    return min(
        map(timed, [schemes.PARTITION, schemes.COPY_MERGE] if threads > 1 else [schemes.NONE])
    )


def lda_sweep(corpus: fa.Corpus, n_topics: int) -> float:
    """Its compiled sweep alone. It has one thread."""
    import lda
    from scipy.sparse import csr_matrix

    phrases = content_of(corpus).phrases()
    ones = np.ones(len(phrases.heads), np.int64)
    counts = csr_matrix((ones, (row_of_each(phrases.offsets), phrases.heads)))
    counts = counts[:, np.bincount(phrases.heads) >= _MIN_COUNT]
    logging.getLogger("lda").setLevel(logging.ERROR)
    model = lda.LDA(n_topics, random_state=0)
    model._initialize(counts[counts.getnnz(axis=1) > 0])
    for _ in range(_WARM_UP):
        model._sample_topics(model._rands)
    return _median_time(lambda: model._sample_topics(model._rands))


def _median_time(work: Callable[[], object]) -> float:
    return median(seconds(work) for _ in range(3))
