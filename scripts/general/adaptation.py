"""Trains a language's embeddings on its own rated reviews, under the English network."""

from dataclasses import replace

import numpy as np
import torch
from torch import Tensor, nn

from fastaspect._utils.arrays import Floats32
from fastaspect.models.general.network import Weights
from fastaspect.text.dictionary import Dictionary
from fastaspect.text.word_table import EMBEDDING, EMBEDDING_SPREAD
from scripts.general import examples
from scripts.general.examples import Examples
from scripts.general.network import Batch, Network

# Chosen on held-out reviews. A higher rate fits the reviews' own kind of product and no other.
_TEXTS_A_BATCH, _STEPS, _RATE = 96, 500, 0.15
# The share of a word's move that is kept. Most languages' reviews are of games, and keeping more
# costs accuracy on hotels. The Chinese ones are of ten kinds of product.
_KEPT, _KEPT_BY_LANGUAGE = 0.35, {"zh": 0.7}


class _Frozen(Network):
    """The bundled network, over the English embeddings and then those of a dictionary."""

    def __init__(self, weights: Weights, start: Floats32) -> None:
        super().__init__(np.zeros((1, 1), np.float32))
        given = {name: torch.from_numpy(array) for name, array in vars(weights.network).items()
                 if isinstance(array, np.ndarray)}  # fmt: skip
        self.requires_grad_(False)
        for direction, end in enumerate(("l0", "l0_reverse")):
            inputs = EMBEDDING_SPREAD * given["inputs"][:, direction].flatten(1)
            getattr(self.lstm, f"weight_ih_{end}")[:, :EMBEDDING] = inputs.T
            getattr(self.lstm, f"weight_hh_{end}")[:] = (
                given["recurrent"][:, direction].flatten(1).T
            )
            getattr(self.lstm, f"bias_ih_{end}")[:] = given["sections"][0, direction].flatten()
            getattr(self.lstm, f"bias_hh_{end}").zero_()
        for name in "hidden", "output":
            layer = getattr(self, name)
            layer.weight[:], layer.bias[:] = given[name][:-1].T, given[name][-1]
        self.to_stars[:] = given["to_stars"]
        self.start = torch.from_numpy(start / EMBEDDING_SPREAD)
        self.own = nn.Embedding(len(start), EMBEDDING, sparse=True)
        nn.init.zeros_(self.own.weight)

    def embed(self, rows: Tensor) -> Tensor:
        return self.start[rows] + self.own(rows)


def adapted_embeddings(
    weights: Weights, dictionary: Dictionary, language: str, reviews: list[tuple[str, float]]
) -> Floats32:
    table, first = (
        replace(weights.table, dictionaries={language: dictionary}),
        len(weights.table.odds),
    )
    found = Examples.of(examples.rated_reviews(reviews), table, language)
    torch.manual_seed(0)
    network = _Frozen(
        weights, np.vstack([table.embeddings, dictionary.embeddings], dtype=np.float32)
    )
    own, squares = network.own.weight, torch.full((len(network.start), 1), 1e-2)
    # Praise is far the more common, and would rub off on every word.
    is_praise, random = found.stars > 3, np.random.default_rng(0)
    chances = np.where(is_praise, is_praise.mean(), 1 - is_praise.mean()) ** -0.7
    for step in range(_STEPS):
        drawn = random.choice(len(found), _TEXTS_A_BATCH, False, chances / chances.sum())
        network.loss(Batch.of(found, drawn)).backward()
        with torch.no_grad():
            gradient, own.grad = own.grad.coalesce(), None
            is_own = gradient.indices()[0] > first
            rows = gradient.indices()[0][is_own]
            values = gradient.values()[is_own]
            squares[rows] += values.square().mean(1, keepdim=True)
            own[rows] -= _RATE * (1 - step / _STEPS) * values / squares[rows].sqrt()
    kept = _KEPT_BY_LANGUAGE.get(language, _KEPT)
    return EMBEDDING_SPREAD * (network.start + kept * own).detach().numpy()[first:]
