"""From the trained PyTorch modules to the arrays that the package reads."""

from dataclasses import replace

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from fastaspect._kernels.general.transformer import Size
from fastaspect._utils.arrays import Floats32
from fastaspect.models.general.lstm import Lstm
from fastaspect.models.general.matcher import Matcher
from fastaspect.models.general.transformer import Transformer
from fastaspect.models.general.weights import Weights
from fastaspect.text.word_table import EMBEDDING_SPREAD, TOPIC_LENGTH
from training.general import lstm, matcher, transformer

# The steps in a standard deviation of a piece's embedding. A number then compresses to five bits.
_PIECE_SPREAD = 9


@torch.no_grad()
def matcher_of(trained: matcher.Matcher) -> Matcher:
    parts = trained.term.layers(), trained.clause.layers(), trained.focus, trained.to_stars
    return Matcher(*map(_floats, parts))


@torch.no_grad()
def fast_weights(network: lstm.FastNetwork, trained: matcher.Matcher) -> Weights:
    table = network.table
    embeddings = network.embeddings(torch.arange(table.vocabulary.first_pair)).numpy()
    # The mean goes into the biases, and each column gets its own step.
    mean, steps = embeddings.mean(axis=0), embeddings.std(axis=0) / EMBEDDING_SPREAD
    topics = whole(TOPIC_LENGTH * network.topics(torch.arange(len(table.topics))).numpy())
    table = replace(table, topics=topics, embeddings=whole((embeddings - mean) / steps))
    return Weights(table, lstm_of(network.sentences, mean, steps, matcher_of(trained)))


@torch.no_grad()
def lstm_of(sentences: lstm.Sentences, mean: Floats32, steps: Floats32, own: Matcher) -> Lstm:
    """For embeddings that are stored less their `mean`, in whole `steps`."""

    def gates(name: str) -> Floats32:
        both = [getattr(sentences.lstm, f"{name}_l0{end}").numpy() for end in ("", "_reverse")]
        return np.moveaxis(np.reshape(both, (2, 4, lstm.STATE, -1)), -1, 0)

    def with_bias(layer: nn.Linear) -> Floats32:
        return np.vstack([layer.weight.T, layer.bias])

    inputs = gates("weight_ih")[: lstm.EMBEDDING]
    sections = np.tensordot(sentences.sections.numpy() + mean, inputs, 1)
    arrays = (
        inputs * steps[:, None, None, None],
        sections + gates("bias_ih") + gates("bias_hh"),
        gates("weight_hh"),
        with_bias(sentences.hidden),
        with_bias(sentences.output),
    )
    return Lstm(*map(_floats, arrays), own)


@torch.no_grad()
def accurate_weights(network: transformer.Transformer, trained: matcher.Matcher) -> Transformer:
    matrices, vectors, sizes = [], [], []

    def add_norm(norm: nn.LayerNorm) -> None:
        vectors.extend([norm.weight, norm.bias])

    def add_product(weight: Tensor, bias: Tensor) -> None:
        steps = weight.abs().amax(1).clamp(min=1e-9) / Size.LARGEST_WEIGHT
        rounded = (weight / steps[:, None]).round()
        panels = rounded.reshape(-1, Size.PANEL, weight.shape[1] // 4, 4).transpose(1, 2)
        matrices.append(whole(panels.flatten().numpy()))
        vectors.extend([steps, steps * rounded.sum(1), bias])

    add_norm(network.norm)
    for layer in network.layers:
        attention = layer.mix.in_features
        scales = torch.where(torch.arange(3 * attention) < attention, network.head_width**-0.5, 1)
        add_product(layer.project.weight * scales[:, None], layer.project.bias * scales)
        add_product(layer.mix.weight, layer.mix.bias)
        add_norm(layer.first_norm)
        add_product(layer.widen.weight, layer.widen.bias)
        add_product(layer.narrow.weight, layer.narrow.bias)
        add_norm(layer.second_norm)
        sizes.append((attention, network.head_width, layer.widen.out_features))
    heads = network.topics, network.outputs, network.claims
    weight = torch.cat([torch.column_stack([head.weight, head.bias]) for head in heads])
    weight = nn.functional.pad(weight, (0, 0, 0, -len(weight) % Size.COLUMNS))
    add_product(weight[:, :-1], weight[:, -1])

    spellings = network.vocabulary.spellings
    used = [row for row, piece in enumerate(spellings) if not piece.startswith("[unused")]
    embeddings = network.embeddings[used].numpy()
    steps = np.maximum(embeddings.std(axis=1) / _PIECE_SPREAD, np.abs(embeddings).max(axis=1) / 127)
    return Transformer(
        tuple(spellings[row] for row in used),
        whole(embeddings / steps[:, None]),
        *map(_floats, (steps, network.positions, network.sections)),
        np.array(sizes, np.int32),
        np.concatenate(matrices),
        _floats(torch.cat(vectors)),
        matcher.DIMENSIONS,
        matcher_of(trained),
    )


def whole(values: NDArray[np.floating]) -> NDArray[np.int8]:
    return np.rint(values).clip(-127, 127).astype(np.int8)


def _floats(values: Tensor | np.ndarray) -> Floats32:
    return np.array(
        values.detach().numpy() if isinstance(values, Tensor) else values, np.float32, order="C"
    )
