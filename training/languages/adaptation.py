"""Trains a language's embeddings on its own rated reviews, under the English network."""

from dataclasses import replace

import numpy as np
import torch
from torch import nn

from fastaspect._utils.arrays import Floats32
from fastaspect.models.general.weights import Weights
from fastaspect.text import tokenize
from fastaspect.text.dictionary import Dictionary
from fastaspect.text.word_table import EMBEDDING_SPREAD
from fastaspect.text.words import Words
from training.general.examples import Batch, Examples
from training.general.lessons import star_loss
from training.general.lstm import EMBEDDING, Sentences, mean_of
from training.general.matcher import Matcher, Read
from training.labelled import Text

_LONGEST_REVIEW = 700
_LSTM_PARTS = "weight_ih", "weight_hh", "bias_ih", "bias_hh"
# Chosen on held-out reviews. A higher rate fits the reviews' own kind of product and no other.
_TEXTS_A_BATCH, _RATE = 96, 0.15
# The steps, and the share of a word's move that is kept. Most languages' reviews are of games, and
# keeping more costs accuracy on hotels. The Chinese ones are of ten kinds of product.
_USUAL, _BY_LANGUAGE = (500, 0.35), {"zh": (1500, 1.0)}


def _frozen(weights: Weights) -> tuple[Sentences, Matcher]:
    """The fast network in PyTorch again, for embeddings in units of their spread."""
    sentences, matcher = Sentences().requires_grad_(False), Matcher().requires_grad_(False)
    given = {name: torch.tensor(array) for name, array in weights.lstm.pack().items()}
    for direction, end in enumerate(("l0", "l0_reverse")):
        own = {name: getattr(sentences.lstm, f"{name}_{end}") for name in _LSTM_PARTS}
        inputs = EMBEDDING_SPREAD * given["inputs"][:, direction].flatten(1)
        own["weight_ih"][:, :EMBEDDING] = inputs.T
        own["weight_hh"][:] = given["recurrent"][:, direction].flatten(1).T
        own["bias_ih"][:] = given["sections"][0, direction].flatten()
        own["bias_hh"].zero_()
    for name in "hidden", "output":
        layer = getattr(sentences, name)
        layer.weight[:], layer.bias[:] = given[name][:-1].T, given[name][-1]
    matcher.to_stars[:] = given["to_stars"]
    return sentences, matcher


def adapted_embeddings(
    weights: Weights, dictionary: Dictionary, language: str, reviews: list[Text]
) -> Floats32:
    table, first = weights.table, len(weights.table.embeddings)
    reviews = [review for review in reviews if len(review.text) <= _LONGEST_REVIEW]
    tokens = tokenize([review.text for review in reviews], language)
    words = Words.of(tokens, replace(table, dictionaries={language: dictionary}))
    found = Examples.of_tokens(reviews, words.tokens, words.roles)
    sentences, matcher = _frozen(weights)
    start = torch.from_numpy(words.embeddings / np.float32(EMBEDDING_SPREAD))
    moves = nn.Embedding.from_pretrained(torch.zeros_like(start), freeze=False, sparse=True)
    own, squares = moves.weight, torch.full((len(start), 1), 1e-2)
    # Praise is far the more common, and would rub off on every word.
    is_praise, random = found.stars > 3, np.random.default_rng(0)
    chances = np.where(is_praise, is_praise.mean(), 1 - is_praise.mean()) ** -0.7
    chances *= found.lengths > 0
    n_steps, kept = _BY_LANGUAGE.get(language, _USUAL)
    for step in range(n_steps):
        drawn = random.choice(len(found), _TEXTS_A_BATCH, False, chances / chances.sum())
        batch = Batch.of(found, drawn)
        rows = words.embedding_rows[found.ids[batch.tokens]]
        outputs = sentences(batch, mean_of(lambda used: start[used] + moves(used), rows))
        (2 * star_loss(batch, Read(outputs[:, :0], outputs), matcher)).backward()
        with torch.no_grad():
            gradient, own.grad = own.grad.coalesce(), None
            is_own = gradient.indices()[0] > first
            rows = gradient.indices()[0][is_own]
            values = gradient.values()[is_own]
            squares[rows] += values.square().mean(1, keepdim=True)
            own[rows] -= _RATE * (1 - step / n_steps) * values / squares[rows].sqrt()
    return EMBEDDING_SPREAD * (start + kept * own).detach().numpy()[first:]
