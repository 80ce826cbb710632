"""Goes on training the accurate network, on labels that its teacher never read.

Those teach it its claims. Some are of other languages, which it learns to read as their words'
English, in their own order. The network as it was takes the teacher's place on unlabelled text, so
that it forgets nothing.
"""

import random
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from fastaspect.models.general.transformer import Transformer
from training.general import claims, export, loading
from training.general.accurate import Student
from training.general.codebooks import Codebooks
from training.general.descent import descend
from training.general.examples import Batch, Examples, schedule
from training.general.lessons import Imitation, distance, star_loss, token_loss
from training.general.matcher import REQUEST
from training.general.supervision import Supervision


class Plan(NamedTuple):
    steps: int = 4000
    rate: float = 1.3e-4
    # Tokens in a step.
    labelled: int = 500
    coded: int = 1500
    patterns: int = 100
    glossed: int = 500
    unlabelled: int = 200
    phrases: int = 100
    # The weights of the losses on labels and patterns, and of a phrase's move.
    label_weight: float = 0.7
    phrase_weight: float = 10
    # The share of the way from the starting weights to the last ones that is kept. The whole way
    # learns the codebooks partly by heart, and forgets some of what the other labels taught.
    way: float = 0.4
    # Whether the network has not learnt any claims yet.
    starts_claims: bool = False


class AsTeacher:
    """An accurate network with what `Lesson` and `Imitation` ask of a teacher."""

    def __init__(self, weights: Transformer) -> None:
        self._weights = weights
        self.network = loading.transformer_of(weights).requires_grad_(False)
        self.matcher = loading.matcher_of(weights.matcher).requires_grad_(False)

    def vectors(self, phrases: list[str]) -> Tensor:
        return torch.from_numpy(self._weights.phrase_vectors(phrases))


class Course(NamedTuple):
    labels: Supervision
    patterns: Supervision
    glossed: Supervision
    unlabelled: Examples
    codebooks: Codebooks


def refine(weights: Transformer, course: Course, plan: Plan, progress: Path) -> Transformer:
    labels, patterns, glossed, unlabelled, codebooks = course
    before, student = AsTeacher(weights), Student()
    student.network.load_state_dict(before.network.state_dict())
    student.matcher.load_state_dict(before.matcher.state_dict())
    network, matcher, imitation = student.network, student.matcher, Imitation(before, labels)
    supervised = [
        (own, vectors.__getitem__, schedule(own.examples, own.rates, n_tokens, plan.steps))
        for own, vectors, n_tokens in (
            (labels, imitation.vectors, plan.labelled),
            (patterns, before.vectors(patterns.phrases), plan.patterns),
            (glossed, before.vectors(glossed.phrases), plan.glossed),
        )
    ]
    phrases, rates = Examples.of_phrases(labels.phrases), np.ones(len(labels.phrases))
    rates[labels.themes] = 0.2
    named = schedule(phrases, rates, plan.phrases, plan.steps)
    plain = schedule(unlabelled, 1, plan.unlabelled, plan.steps)
    coded = codebooks.schedule(plan.coded, plan.steps)
    of_aspects, themes = before.vectors(codebooks.aspects), claims.OwnThemes(labels.examples)
    if plan.starts_claims:
        themes.start(network)

    def losses(step: int) -> dict[str, Tensor]:
        torch.manual_seed(step)
        found, draw = {}, random.Random(step)
        for name, (own, encode, texts) in zip(Course._fields, supervised, strict=False):
            batch = Batch.of(own.examples, texts[step])
            read = network(batch)
            parts = own.loss(batch, read, matcher, encode, draw)
            found[name] = plan.label_weight * sum(parts.values())
            if own is not patterns:
                found[f"{name}' claims"] = themes.loss(batch, read, network)
        found["names"] = themes.name_loss(network, draw)
        batch = Batch.of(codebooks.examples, coded[step])
        read = network(batch)
        found |= codebooks.theme_loss(batch, read, network, draw)
        found |= codebooks.aspect_loss(batch, read, matcher, of_aspects.__getitem__)
        batch = Batch.of(unlabelled, plain[step])
        read = network(batch)
        taught = before.network(batch)
        # What counts as a request is left to the labels.
        taught.outputs[:, REQUEST] = read.outputs[:, REQUEST].detach()
        found |= imitation.loss(batch, read, taught, matcher, imitation.encode)
        found |= token_loss(read, taught) | {"stars": star_loss(batch, read, matcher)}
        batch = Batch.of(phrases, named[step])
        apart = distance(student.phrase_vectors(batch), imitation.vectors[batch.texts])
        return found | {"phrases": plan.phrase_weight * apart.sum()}

    rates_of = {"network.layers": plan.rate, "network.norm": plan.rate, "": 4 * plan.rate}
    start = [value.detach().clone() for value in student.parameters()]
    descend(student, rates_of, losses, plan.steps, progress)
    for value, first in zip(student.parameters(), start, strict=True):
        value.data = first.lerp(value.data, plan.way)
    return export.accurate_weights(network, matcher)
