"""Topic vectors: the teachers' word vectors, bent so that each concept's words lie together."""

import random

import torch
from torch import Tensor, nn
from torch.nn import functional

from fastaspect._kernels.general.matching import Size
from fastaspect._utils.arrays import Floats32
from fastaspect.seeds.concepts import concept_groups, concepts
from scripts.general.network import Optimiser
from scripts.general.terms import Terms

DIMENSIONS = int(Size.DIMENSIONS)
_STEPS, _BACKGROUND_WORDS = 1200, 400


class _Bend(nn.Module):
    def __init__(self, inputs: Tensor) -> None:
        super().__init__()
        self.inputs = inputs
        self.linear = nn.Linear(inputs.shape[1], DIMENSIONS, bias=False)
        self.layers = nn.Sequential(
            nn.Dropout(0.15), nn.Linear(inputs.shape[1], 512), nn.ReLU(), nn.Linear(512, DIMENSIONS)
        )
        self.own = nn.Embedding(len(inputs), DIMENSIONS, sparse=True)
        for weights in (
            self.linear.weight,
            self.layers[-1].weight,
            self.layers[-1].bias,
            self.own.weight,
        ):
            nn.init.zeros_(weights)

    def forward(self, rows: Tensor) -> Tensor:
        inputs = self.inputs[rows]
        bent = inputs[:, :DIMENSIONS] + (self.linear(inputs) + self.layers(4 * inputs)) / 8
        # Half of the time a listed word stands for the unlisted words that are like it.
        own = self.own(rows) * (torch.rand(len(rows), 1) < 0.5 if self.training else 1)
        return functional.normalize(bent + own)


def topic_vectors(terms: Terms, teacher: Floats32) -> Floats32:
    """A unit vector for each row of the vocabulary."""
    row_of = {term: row for row, term in enumerate(terms.words + terms.pairs, 1)}
    inputs = torch.from_numpy(teacher)
    names, members = (
        {name: [row_of[t] for t in chosen(c) if t in row_of] for name, c in concepts().items()}
        for chosen in (lambda c: c.names, lambda c: c.names + c.words)
    )
    torch.manual_seed(0)
    bend, draw = _Bend(inputs), random.Random(0)
    optimiser = Optimiser([bend], _STEPS, rate=2e-3, row_rate=0.02)
    frequent = torch.from_numpy(terms.shares**0.6)
    for _ in range(_STEPS):
        group = draw.choice(concept_groups())
        listed = sorted({row for name in group for row in members[name]})
        others = torch.multinomial(frequent, _BACKGROUND_WORDS) + 1
        rows = listed + sorted(set(others.tolist()) - set(listed))
        place = {row: index for index, row in enumerate(rows)}
        belongs, seeds = torch.zeros(len(rows), len(group)), torch.zeros(len(group), len(rows))
        for column, name in enumerate(group):
            belongs[[place[row] for row in members[name]], column] = 1
            chosen = [draw.choice(names[name]), *draw.sample(members[name], draw.choice([0, 0, 2]))]
            seeds[column, [place[row] for row in chosen]] = 1
        vectors = bend(torch.tensor(rows))
        cosines = vectors @ functional.normalize(seeds @ vectors).T
        loss = functional.binary_cross_entropy_with_logits(
            12 * (cosines - 0.42), belongs, pos_weight=torch.tensor(4.0), reduction="sum"
        )
        start = functional.normalize(inputs[rows, :DIMENSIONS])
        (loss + (vectors - start).square().sum()).backward()
        optimiser.step()
    with torch.no_grad():
        vectors = bend.eval()(torch.arange(len(inputs))).numpy()
    vectors[0] = 0
    return vectors
