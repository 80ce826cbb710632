"""The fit of a clause to a phrase in plain NumPy."""

import numpy as np


def fit(clause, phrase):
    """Each is an array of vectors, of any lengths."""
    if not len(clause) or not len(phrase):
        return 0
    clause, phrase = (
        own / np.linalg.norm(own.astype(float), axis=1, keepdims=True).clip(1)
        for own in (clause, phrase)
    )
    return np.average((phrase @ clause.T).max(axis=1), weights=np.exp(6 * phrase[:, 0]))
