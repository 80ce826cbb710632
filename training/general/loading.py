"""From the arrays that the package reads back to PyTorch modules: the inverse of export.py."""

import numpy as np
import torch
from torch import Tensor

from fastaspect._kernels.common.constants import LANES
from fastaspect._kernels.general.transformer import Size
from fastaspect._utils.arrays import Floats32
from fastaspect.models.general.lstm import Lstm
from fastaspect.models.general.matcher import Matcher
from fastaspect.models.general.transformer import Transformer, parts
from fastaspect.text.word_table import EMBEDDING_SPREAD
from training.general import lstm, matcher, transformer


@torch.no_grad()
def matcher_of(given: Matcher) -> matcher.Matcher:
    found = matcher.Matcher()
    _fill_perceptron(found.term, given.term_layers)
    _fill_perceptron(found.clause, given.clause_layers)
    found.focus[:], found.to_stars[:] = torch.tensor(given.focus), torch.tensor(given.to_stars)
    return found


def _fill_perceptron(found: matcher.Perceptron, layers: Floats32) -> None:
    units = torch.tensor(layers[:-1]).view(matcher.UNITS, -1)
    found.first.weight[:] = units[:, :-2] / found.scales
    found.first.bias[:] = units[:, -2] - found.first.weight @ found.shifts
    found.second.weight[0], found.second.bias[:] = units[:, -1] / 2, float(layers[-1]) / 2


@torch.no_grad()
def sentences_of(given: Lstm) -> lstm.Sentences:
    """It takes the table's embeddings in units of their spread."""
    found = lstm.Sentences()
    inputs = EMBEDDING_SPREAD * torch.tensor(given.inputs)
    for direction, end in enumerate(("l0", "l0_reverse")):
        own = {name.removesuffix(f"_{end}"): value for name, value in found.lstm.named_parameters()}
        own["weight_ih"][:, : lstm.EMBEDDING] = inputs[:, direction].flatten(1).T
        own["weight_hh"][:] = torch.tensor(given.recurrent[:, direction]).flatten(1).T
        own["bias_ih"][:] = torch.tensor(given.sections[0, direction]).flatten()
        own["bias_hh"].zero_()
    # A section's biases came from a shift of the embeddings, so this solution is exact.
    shifts = torch.tensor(given.sections - given.sections[0]).flatten(1)
    found.sections[:] = torch.linalg.lstsq(inputs.flatten(1).T, shifts.T).solution.T
    for layer, weights in (found.hidden, given.hidden), (found.output, given.output):
        layer.weight[:], layer.bias[:] = torch.tensor(weights[:-1].T), torch.tensor(weights[-1])
    return found


@torch.no_grad()
def transformer_of(given: Transformer) -> transformer.Transformer:
    """The embeddings are the pretrained ones, which training never changes."""
    found = transformer.Transformer("minilm")
    stored = iter(_dequantised(given))

    def fill(*layers: torch.nn.Module) -> None:
        for layer in layers:
            layer.weight[:], layer.bias[:] = next(stored)

    fill(found.norm)
    for layer in found.layers:
        fill(layer.project, layer.mix, layer.first_norm)
        fill(layer.widen, layer.narrow, layer.second_norm)
        for values in layer.project.weight, layer.project.bias:
            values[: layer.mix.in_features] *= found.head_width**0.5
    sizes = [given.dimensions, LANES, given.dimensions]
    heads = (part[: sum(sizes)].split(sizes) for part in next(stored))
    stored = zip(*heads, strict=True)
    fill(found.topics, found.outputs, found.claims)
    found.sections[:] = torch.tensor(given.sections)
    return found


def _dequantised(given: Transformer) -> list[tuple[Tensor, Tensor]]:
    """Each norm's or product's weights and biases, in the order of use."""
    matrices, vectors, found = given.matrices, given.vectors, []
    for n_inputs, n_outputs in parts(given.embeddings.shape[1], given.layers, given.dimensions):
        own, vectors = np.split(vectors, [(3 if n_inputs else 2) * n_outputs])
        weights, *_, biases = torch.tensor(own).view(-1, n_outputs)
        if n_inputs:
            panels, matrices = np.split(matrices, [n_inputs * n_outputs])
            whole = torch.tensor(panels).view(-1, n_inputs // 4, Size.PANEL, 4).transpose(1, 2)
            weights = weights[:, None] * whole.reshape(n_outputs, n_inputs)
        found.append((weights, biases))
    return found
