"""Other ways to group complaints. Each gives every clause a group, or -1 for none."""

from collections.abc import Sequence

import numpy as np

from bench.opinion_peers import MINILM, in_batches
from fastaspect._utils.arrays import Ints


def nmf(clauses: Sequence[str], count: int) -> Ints:
    """TF-IDF of words and pairs, factorised. A clause takes its strongest factor."""
    from sklearn.decomposition import NMF
    from sklearn.feature_extraction.text import TfidfVectorizer

    vectoriser = TfidfVectorizer(ngram_range=(1, 2), min_df=2, stop_words="english")
    factors = NMF(count, init="nndsvda", max_iter=500, random_state=0)
    weights = factors.fit_transform(vectoriser.fit_transform(clauses))
    return np.where(weights.max(axis=1) > 0, weights.argmax(axis=1), -1)


def k_means(clauses: Sequence[str], count: int) -> Ints:
    """Clusters of all-MiniLM-L6-v2's unit vectors."""
    from sklearn.cluster import KMeans

    vectors = in_batches(MINILM, clauses)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    return np.asarray(KMeans(count, n_init=5, random_state=0).fit_predict(vectors))
