"""The accurate network in plain NumPy: BERT's equations, one passage at a time."""

import numpy as np
from scipy.special import ndtr, softmax


def weights_in_order(network):
    """Each norm as (gains, shifts), and each product as (matrix, biases)."""
    matrices, vectors = network.matrices, network.vectors.astype(float)
    width = network.embeddings.shape[1]
    sizes = [(0, width)]
    for attention, _, inner in network.layers.tolist():
        sizes += [(width, 3 * attention), (attention, width), (0, width)]
        sizes += [(width, inner), (inner, width), (0, width)]
    for n_inputs, n_outputs in [*sizes, (width, 64 * ((2 * network.dimensions + 71) // 64))]:
        own, vectors = np.split(vectors, [(3 if n_inputs else 2) * n_outputs])
        if n_inputs:
            panels, matrices = np.split(matrices, [n_inputs * n_outputs])
            whole = panels.reshape(-1, n_inputs // 4, 16, 4).transpose(0, 2, 1, 3)
            steps, _, biases = own.reshape(3, -1)
            yield whole.reshape(n_outputs, n_inputs) * steps[:, None], biases
        else:
            yield own.reshape(2, -1)


def in_bytes(rows):
    """Each row rounded to 256 levels between its least and its greatest."""
    least = rows.min(axis=1, keepdims=True)
    step = np.maximum(np.ptp(rows, axis=1, keepdims=True), 1e-6) / 255
    return least + step * np.rint((rows - least) / step)


def read_passage(network, pieces, sections, bounds):
    """The tokens' unit topics, outputs and unit claims. `bounds` has the pieces of each."""
    weights = weights_in_order(network)

    def norm(rows):
        gains, shifts = next(weights)
        centred = rows - rows.mean(axis=1, keepdims=True)
        return centred / centred.std(axis=1, keepdims=True) * gains + shifts

    def product(rows):
        matrix, biases = next(weights)
        return in_bytes(rows) @ matrix.T + biases

    places = np.minimum(np.arange(len(pieces)), len(network.positions) - 1)
    states = network.embeddings[pieces] * network.steps[pieces, None].astype(float)
    states = norm(states + network.positions[places]) + network.sections[sections]
    for _, head, _ in network.layers.tolist():
        queries, keys, values = product(states).reshape(len(pieces), 3, -1, head).swapaxes(0, 1)
        shares = softmax(np.einsum("qhd,khd->hqk", queries, keys), axis=2)
        mixed = np.einsum("hqk,khd->qhd", shares, values).reshape(len(pieces), -1)
        states = norm(states + product(mixed))
        inner = product(states)
        states = norm(states + product(inner * ndtr(inner)))
    last = product(np.array([states[first:after].mean(axis=0) for first, after in bounds]))
    ends = np.cumsum([network.dimensions, 8, network.dimensions])
    topics, outputs, claims, _ = np.split(last, ends, axis=1)
    topics, claims = (own / np.linalg.norm(own, axis=1, keepdims=True) for own in (topics, claims))
    return topics, outputs, claims
