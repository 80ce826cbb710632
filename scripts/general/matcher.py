"""The matcher in PyTorch: which aspects a clause is about, and what it says of each."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from fastaspect._kernels.general.matching import Size
from fastaspect._utils.arrays import Floats32, Ids
from fastaspect.text.word_table import WordTable, rarity
from scripts.general.network import (
    ATTENTION,
    MEAN_GATE,
    OPINION,
    PEAK_GATE,
    POLARITY,
    Batch,
    sum_by,
)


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
        self.first, self.second = nn.Linear(len(scales), Size.UNITS), nn.Linear(Size.UNITS, 1)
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
    """It sees how alike words and seeds are, never which they are, so it suits any aspect."""

    def __init__(self) -> None:
        super().__init__()
        self.term = Perceptron([3.0, 3, 3, 3, 3, 1], [0.0] * 6, start=-6)
        self.clause = Perceptron([1 / 3, 5, 1 / 3, 5, 1, 1, 1], [0.0, 0, 0, 0, 0, -2, 0], start=0)
        self.focus = nn.Parameter(torch.tensor([0.4]))

    def forward(
        self, batch: Batch, outputs: Tensor, table: WordTable, terms: Ids, seeds: list[Floats32]
    ) -> Said:
        """`terms` has two rows of the table for each token, and `seeds` each aspect's vectors."""
        rows, places = np.unique(terms, axis=0, return_inverse=True)
        vectors, units = torch.from_numpy(table.vectors(rows)), list(map(torch.from_numpy, seeds))
        nearest = torch.stack([(vectors @ own.T).amax(1) for own in units], 1)
        central = vectors @ functional.normalize(torch.stack([own.sum(0) for own in units])).T
        rare = torch.from_numpy(rarity(rows)).mean(1, keepdim=True).expand_as(central)
        features = [nearest, central, _behind(nearest), _behind(central), rare, nearest > 0.97]
        match = 10 * central + self.term([feature.float() for feature in features])

        places, owners, count = torch.from_numpy(places), batch.clause_of_token, len(batch.clauses)
        match, central = match.index_select(0, places), central.index_select(0, places)
        peak = sum_by(_exp(match) * _exp(outputs[:, PEAK_GATE, None]), owners, count).log()
        gates = outputs[:, MEAN_GATE, None].sigmoid()
        mean = sum_by(gates * central, owners, count) / (sum_by(gates, owners, count) + 1)
        attention = _exp(outputs[:, ATTENTION, None]) * _exp(self.focus * match.clamp(-4, 4))
        total = sum_by(attention, owners, count)
        opinion, polarity = (
            sum_by(attention * outputs[:, kind, None], owners, count) / total
            for kind in (OPINION, POLARITY)
        )
        size = torch.bincount(owners).float().log()[:, None].expand_as(peak)
        opens = torch.from_numpy(batch.examples.clauses.table[batch.clauses, 2:3])
        before = peak.sigmoid().roll(1, 0) * (1 - opens)
        features = [peak, mean, _behind(peak), _behind(mean), opinion.sigmoid(), size, before]
        return Said(peak + self.clause(features), opinion, polarity)


def _behind(scores: Tensor) -> Tensor:
    return scores - scores.amax(1, keepdim=True)


def _exp(logits: Tensor) -> Tensor:
    return logits.clamp(-20, 20).exp()
