"""One EM iteration of RABI, and its peers on the same counts."""

import numpy as np
from scipy import sparse
from sklearn.decomposition import NMF

import fastaspect as fa
from bench.timing import seconds, seconds_a_step
from fastaspect._kernels.common.constants import LANES
from fastaspect.models.phrase.em_solver import Triples
from fastaspect.seeds.sets import SeedsLike


def count_matrix(corpus: fa.Corpus, seeds: SeedsLike) -> sparse.csr_array:
    """The counts that RABI works on: a row for each (modifier, rating), and a column a head."""
    model = fa.RABI(seeds)
    data = model._data(model._training(corpus))
    triples = Triples.of(data, data.overall_level, data.overall_levels.count + 1)
    used = triples.counts > 0
    rows = np.repeat(triples.block_rows, LANES)[used]
    return sparse.csr_array((triples.counts[used], (rows, triples.heads[used])))


def rabi_iteration(corpus: fa.Corpus, seeds: SeedsLike) -> float:
    return seconds_a_step(fa.RABI(seeds, max_iter=100, tol=0), corpus)


def nmf_iteration(counts: sparse.csr_array, n_topics: int) -> float:
    """KL-NMF is PLSA. It gets float32 and no convergence checks, and its set-up is not counted."""

    def fit(iterations: int) -> float:
        options = {"solver": "mu", "beta_loss": "kullback-leibler", "init": "random", "tol": 0}
        return seconds(lambda: NMF(n_topics, max_iter=iterations, **options).fit(counts))

    return (fit(22) - fit(2)) / 20


def scipy_e_step(counts: sparse.csr_array, n_topics: int) -> float:
    """The factored E-step alone: no tables, M-step or likelihood."""
    random = np.random.default_rng(0)
    mixed, heads = (random.random((size, n_topics), np.float32) for size in counts.shape)
    sizes, weights = np.diff(counts.indptr), counts.copy()

    def step() -> tuple[object, object]:
        totals = np.einsum("ik,ik->i", mixed.repeat(sizes, axis=0), heads.take(counts.indices, 0))
        np.divide(counts.data, totals, out=weights.data)
        return weights @ heads, weights.T @ mixed

    return seconds(lambda: [step() for _ in range(10)]) / 10
