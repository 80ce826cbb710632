"""The matcher in PyTorch: which aspects a clause is about, and what it says of each."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from fastaspect._kernels.general.matching import Output
from fastaspect._utils.arrays import Floats32
from fastaspect.models.general.reading import LEAST_IMPORTANCE, MOST_IMPORTANCE, PRIOR_IMPORTANCE
from training.general.examples import Batch

ATTENTION, POLARITY, OPINION, IMPORTANCE, REQUEST, PEAK_GATE, MEAN_GATE, VAGUE = range(8)
assert (Output.IMPORTANCE, Output.MEAN_GATE) == (IMPORTANCE, MEAN_GATE)
DIMENSIONS, UNITS = 128, 12


class Read(NamedTuple):
    """What a network makes of each token: a unit vector and eight logits.

    The fast network adds its word's rarity, and the accurate one a second unit vector.
    """

    topics: Tensor
    outputs: Tensor
    rarity: Tensor | None = None
    claims: Tensor | None = None

    def vectors(self, owners: Tensor, count: int) -> Tensor:
        """The unit vector of each run of tokens."""
        gates = self.outputs[:, MEAN_GATE, None].sigmoid()
        return functional.normalize(sum_by(gates * self.topics, owners, count))

    def pooled(self, batch: Batch) -> Tensor:
        """Each clause's outputs."""
        weights = _exp(self.outputs[:, ATTENTION, None])
        return mean_by(self.outputs, weights, batch.clause_of_token, len(batch.clauses))


class Asked(NamedTuple):
    """Each text's aspects. `seeds` is (texts, aspects, seeds, dimensions), and 0 where none is."""

    seeds: Tensor

    @property
    def is_asked(self) -> Tensor:
        return self.seeds[:, :, 0].any(-1)


class Said(NamedTuple):
    """Logits, as (clauses, aspects): it is about the aspect, has an opinion on it, praises it."""

    about: Tensor
    opinion: Tensor
    polarity: Tensor


class Perceptron(nn.Module):
    """One hidden layer. The features are first scaled and shifted to like ranges."""

    def __init__(self, scales: list[float], shifts: list[float], start: float) -> None:
        super().__init__()
        self.scales, self.shifts = torch.tensor(scales), torch.tensor(shifts)
        self.first, self.second = nn.Linear(len(scales), UNITS), nn.Linear(UNITS, 1)
        nn.init.zeros_(self.second.weight)
        nn.init.constant_(self.second.bias, start / 2)

    def forward(self, features: list[Tensor]) -> Tensor:
        inputs = torch.stack(features, -1) * self.scales + self.shifts
        return 2 * self.second(self.first(inputs).relu())[..., 0]

    @torch.no_grad()
    def layers(self) -> Floats32:
        """As matching.pyx takes them."""
        weights, bias = self.first.weight * self.scales, self.first(self.shifts)
        units = torch.column_stack([weights, bias, 2 * self.second.weight[0]])
        return torch.cat([units.flatten(), 2 * self.second.bias]).numpy()


class Matcher(nn.Module):
    """It sees how alike tokens and seeds are, never which they are, so it suits any aspect."""

    def __init__(self) -> None:
        super().__init__()
        self.term = Perceptron([3.0, 3, 3, 3, 3, 1], [0.0] * 6, start=-6)
        self.clause = Perceptron([1 / 3, 5, 1 / 3, 5, 1, 1, 1], [0.0, 0, 0, 0, 0, -2, 0], start=0)
        self.focus = nn.Parameter(torch.tensor([0.4]))
        self.to_stars = nn.Parameter(torch.tensor([3.0, 0.0]))

    def forward(self, batch: Batch, read: Read, asked: Asked) -> Said:
        owners, count, outputs = batch.clause_of_token, len(batch.clauses), read.outputs
        texts = batch.text_of_clause[owners]
        nearest, central = _cosines(read.topics, texts, asked.seeds)
        absent = -100 * ~asked.is_asked

        def behind(scores: Tensor, rows: Tensor) -> Tensor:
            return scores - (scores + absent[rows]).amax(1, keepdim=True)

        rarity = torch.zeros(1, 1) if read.rarity is None else read.rarity[:, None]
        features = [nearest, central, behind(nearest, texts), behind(central, texts)]
        features += [rarity.expand_as(central), (nearest > 0.97).float()]
        match = 10 * central + self.term(features)

        peak = sum_by(_exp(match) * _exp(outputs[:, PEAK_GATE, None]), owners, count).log()
        gates = outputs[:, MEAN_GATE, None].sigmoid()
        mean = sum_by(gates * central, owners, count) / (sum_by(gates, owners, count) + 1)
        attention = _exp(outputs[:, ATTENTION, None]) * _exp(self.focus * match.clamp(-4, 4))
        opinion, polarity = (
            mean_by(outputs[:, lane, None], attention, owners, count)
            for lane in (OPINION, POLARITY)
        )
        size = torch.bincount(owners).float().log()[:, None].expand_as(peak)
        before = peak.sigmoid().roll(1, 0) * torch.from_numpy(1 - batch.table[:, 2:3])
        lags = [behind(scores, batch.text_of_clause) for scores in (peak, mean)]
        features = [peak, mean, *lags, opinion.sigmoid(), size, before]
        return Said(peak + self.clause(features), opinion, polarity)

    def overall(self, batch: Batch, pooled: Tensor) -> Tensor:
        """Each text's stars as a logit: from the weighted mean of its clauses' polarities."""
        weights = pooled[:, IMPORTANCE].clamp(LEAST_IMPORTANCE, MOST_IMPORTANCE).exp()
        parts = torch.stack([weights * (pooled[:, POLARITY] / 2).tanh(), weights], 1)
        sums = sum_by(parts, batch.text_of_clause, len(batch.texts))
        return self.to_stars[0] * sums[:, 0] / (sums[:, 1] + PRIOR_IMPORTANCE) + self.to_stars[1]


def _cosines(topics: Tensor, texts: Tensor, seeds: Tensor) -> tuple[Tensor, Tensor]:
    """Each token's cosines to its text's aspects: to the nearest seed, and to the seeds' mean."""
    places = torch.arange(len(texts)) - torch.searchsorted(texts, texts)
    length = int(places.max()) + 1
    cells = texts * length + places
    grid = topics.new_zeros(len(seeds) * length, DIMENSIONS).index_copy(0, cells, topics)
    each = grid.view(len(seeds), length, -1) @ seeds.flatten(1, 2).mT
    each = each.flatten(0, 1).index_select(0, cells).unflatten(1, seeds.shape[1:3])
    lengths = seeds.sum(2).norm(dim=-1).clamp(min=1e-6)
    gaps = -2.0 * ~seeds.any(-1) * (torch.arange(seeds.shape[2]) > 0)
    return (each + gaps[texts]).amax(2), each.sum(2) / lengths.index_select(0, texts)


def sum_by(values: Tensor, owners: Tensor | np.ndarray, count: int) -> Tensor:
    return values.new_zeros(count, *values.shape[1:]).index_add(0, torch.as_tensor(owners), values)


def mean_by(values: Tensor, weights: Tensor, owners: Tensor, count: int) -> Tensor:
    return sum_by(weights * values, owners, count) / sum_by(weights, owners, count)


def _exp(logits: Tensor) -> Tensor:
    return logits.clamp(-20, 20).exp()
