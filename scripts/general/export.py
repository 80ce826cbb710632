"""From the trained PyTorch modules to the arrays that the package reads."""

import math
from dataclasses import replace

import numpy as np
import torch
import wordfreq
from numpy.typing import NDArray
from torch import nn

from fastaspect._utils.arrays import Floats32
from fastaspect.models.general import network as runtime
from fastaspect.text.word_table import (
    EMBEDDING,
    EMBEDDING_SPREAD,
    ODDS_STEPS,
    TOPIC_LENGTH,
    WordTable,
)
from scripts.general.matcher import Matcher
from scripts.general.network import STATE, Network
from scripts.general.terms import Terms, vocabulary_of

# The languages in Latin letters that English is told from.
_OTHERS = "ca cs da de es fi fr hu id it nb nl pl pt ro sv tr vi".split()  # noqa: SIM905
# The other languages are told from these too.
_MORE = ["en", "bg", "mk", "uk"]
_LEAST_ODDS, _MOST_ODDS, _RAREST = -4.0, 2.5, 3e-7


def word_table(terms: Terms, topics: Floats32) -> WordTable:
    """A table whose embeddings are still to come."""
    odds = language_odds(terms.words, terms.shares.tolist(), "en")
    embeddings = np.zeros((len(odds), EMBEDDING), np.int8)
    return WordTable(vocabulary_of(terms), whole(TOPIC_LENGTH * topics), embeddings, odds)


def language_odds(words: list[str], shares: list[float], language: str) -> NDArray[np.int8]:
    """With a first row for no word."""
    others = [code for code in _OTHERS + _MORE * (language != "en") if code != language]
    tables = [wordfreq.get_frequency_dict(code, "small") for code in others]
    odds = np.zeros(1 + len(words))
    for row, (word, share) in enumerate(zip(words, shares, strict=True), 1):
        if word[0].isalpha():
            # The mean of the three likeliest, as one language may have a word by chance.
            other = sum(sorted(table.get(word, 0) for table in tables)[-3:]) / 3
            odds[row] = math.log((share + _RAREST) / (other + _RAREST))
    return whole(ODDS_STEPS * odds.clip(_LEAST_ODDS, _MOST_ODDS))


@torch.no_grad()
def weights(table: WordTable, network: Network, matcher: Matcher) -> runtime.Weights:
    def gates(name: str) -> Floats32:
        both = [getattr(network.lstm, f"{name}_l0{end}").numpy() for end in ("", "_reverse")]
        return np.moveaxis(np.reshape(both, (2, 4, STATE, -1)), -1, 0)

    def with_bias(layer: nn.Linear) -> Floats32:
        return np.vstack([layer.weight.T, layer.bias])

    embeddings = network.embed(torch.arange(table.vocabulary.first_pair)).numpy()
    # The mean goes into the biases, and each column gets its own step.
    mean, steps = embeddings.mean(axis=0), embeddings.std(axis=0) / EMBEDDING_SPREAD
    inputs = gates("weight_ih")[:EMBEDDING]
    sections = np.tensordot(network.sections.weight.numpy() + mean, inputs, 1)
    arrays = (
        inputs * steps[:, None, None, None],
        sections + gates("bias_ih") + gates("bias_hh"),
        gates("weight_hh"),
        with_bias(network.hidden),
        with_bias(network.output),
        matcher.term.layers(),
        matcher.clause.layers(),
        matcher.focus.numpy(),
        network.to_stars.numpy(),
    )
    return runtime.Weights(
        replace(table, embeddings=whole((embeddings - mean) / steps)),
        runtime.Network(*(np.array(array, np.float32, order="C") for array in arrays)),
    )


def whole(values: NDArray[np.floating]) -> NDArray[np.int8]:
    return np.rint(values).clip(-127, 127).astype(np.int8)
