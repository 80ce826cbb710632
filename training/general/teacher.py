"""The teacher: a large pretrained transformer, fine-tuned on the labels."""

import random
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from training import pretrained
from training.general.descent import descend
from training.general.examples import Batch, batches_of, drawn
from training.general.matcher import DIMENSIONS, Matcher
from training.general.supervision import Supervision
from training.general.transformer import Transformer


class Plan(NamedTuple):
    model: str = "mpnet"
    frozen_layers: int = 3
    epochs: float = 1
    rate: float = 8e-5
    tokens_a_step: int = 1000


class Teacher(nn.Module):
    """A phrase's vector is a learnt function of the one that the pretrained model gives it."""

    def __init__(self, plan: Plan) -> None:
        super().__init__()
        self.model = plan.model
        self.network, self.matcher = Transformer(plan.model, plan.frozen_layers), Matcher()
        width = self.network.topics.in_features
        self.linear = nn.Linear(width, DIMENSIONS)
        self.bend = nn.Sequential(nn.Linear(width, 512), nn.GELU(), nn.Linear(512, DIMENSIONS))
        nn.init.zeros_(self.bend[-1].weight)
        nn.init.zeros_(self.bend[-1].bias)

    def of_plain(self, plain: Tensor) -> Tensor:
        plain = plain * plain.shape[1] ** 0.5 / 4
        return functional.normalize(self.linear(plain) + self.bend(plain))

    @torch.no_grad()
    def vectors(self, phrases: list[str]) -> Tensor:
        return self.of_plain(torch.from_numpy(pretrained.encode(self.model, phrases)))

    @torch.no_grad()
    def start_from(self, plain: Tensor, states: Tensor) -> None:
        """Tokens and phrases begin on the same axes: the principal components of the phrases."""
        centred = plain - plain.mean(0)
        axes = torch.linalg.eigh(centred.T @ centred)[1][:, -DIMENSIONS:].T
        scaled = plain * plain.shape[1] ** 0.5 / 4
        for layer, inputs in (self.linear, scaled), (self.network.topics, states):
            layer.weight[:], layer.bias[:] = axes, -axes @ inputs.mean(0)


def train_teacher(
    labels: Supervision, plan: Plan, progress: Path, start: dict[str, Tensor] | None = None
) -> dict[str, Tensor]:
    """`start` is the state that an earlier round ended in."""
    torch.manual_seed(0)
    teacher, examples = Teacher(plan), labels.examples
    plain = torch.from_numpy(pretrained.encode(plan.model, labels.phrases))
    generator, lengths = np.random.default_rng(0), examples.lengths
    texts = np.concatenate([drawn(labels.rates, generator) for _ in range(int(plan.epochs) + 1)])
    steps = batches_of(texts[: int(plan.epochs * labels.rates.sum())], lengths, plan.tokens_a_step)
    if start:
        teacher.load_state_dict(start)
    else:
        with torch.no_grad():
            teacher.start_from(plain, teacher.network.states(Batch.of(examples, steps[0])))

    def losses(step: int) -> dict[str, Tensor]:
        batch = Batch.of(examples, steps[step])
        return labels.loss(
            batch,
            teacher.network(batch),
            teacher.matcher,
            lambda rows: teacher.of_plain(plain[rows]),
            random.Random(step),
        )

    rates = {"network.layers": plan.rate, "network.norm": plan.rate, "matcher": 6e-3}
    rates |= {"network.sections": 2e-3, "network.outputs": 2e-3, "": 5e-4}
    return descend(teacher, rates, losses, len(steps), progress)
