"""The accurate network: a small pretrained transformer that learns from the teacher."""

import random
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from training.general.descent import descend
from training.general.examples import Batch, Examples, schedule
from training.general.lessons import Imitation, Lesson, distance, star_loss, token_loss
from training.general.matcher import Matcher
from training.general.supervision import PhraseEncoder, Supervision
from training.general.teacher import Teacher
from training.general.transformer import Transformer

_PATTERN_WEIGHT = 0.6


class Course(NamedTuple):
    """All that a student learns from. `words` are the terms of the fast network's table.

    The last round has `patterns` too, and goes on from the state `start`.
    """

    teacher: Teacher
    labels: Supervision
    on_labelled: Lesson
    unlabelled: Examples
    on_unlabelled: Lesson
    words: list[str]
    patterns: Supervision | None = None
    start: dict[str, Tensor] | None = None

    def pattern_loss(
        self, n_tokens: int, n_steps: int, student: nn.Module, encode: PhraseEncoder
    ) -> Callable[[int], dict[str, Tensor]]:
        if (patterns := self.patterns) is None:
            return lambda _: {}
        texts = schedule(patterns.examples, 1, n_tokens, n_steps)

        def loss(step: int) -> dict[str, Tensor]:
            batch = Batch.of(patterns.examples, texts[step])
            read, draw = student.network(batch), random.Random(step)
            parts = patterns.loss(batch, read, student.matcher, encode, draw)
            return {"patterns": _PATTERN_WEIGHT * sum(parts.values())}

        return loss


class Plan(NamedTuple):
    steps: int = 2150
    rate: float = 2.5e-4
    # Tokens in a step.
    labelled: int = 650
    unlabelled: int = 650
    phrases: int = 150
    patterns: int = 250
    # The share of each learning rate.
    pace: float = 1
    # The weights of the labels' own loss, and of a phrase's distance from the teacher's vector.
    label_weight: float = 0.5
    phrase_weight: float = 10
    # The commonest words are learnt as phrases too.
    n_words: int = 20_000


class Student(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.network, self.matcher = Transformer("minilm"), Matcher()

    def phrase_vectors(self, batch: Batch) -> Tensor:
        return self.network(batch).vectors(batch.clause_of_token, len(batch.clauses))


def train_accurate(course: Course, plan: Plan, progress: Path) -> dict[str, Tensor]:
    torch.manual_seed(0)
    student, labels = Student(), course.labels
    student.matcher.load_state_dict(course.teacher.matcher.state_dict())
    student.load_state_dict(course.start or student.state_dict())
    imitation = Imitation(course.teacher, labels)
    of_patterns = course.teacher.vectors((course.patterns or labels).phrases)
    on_patterns = course.pattern_loss(plan.patterns, plan.steps, student, of_patterns.__getitem__)
    words = [word for word in course.words[: plan.n_words] if word.isalpha()]
    words += [pair for pair in course.words if " " in pair]
    phrases = Examples.of_phrases(labels.phrases + words)
    vectors = torch.cat([imitation.vectors, course.teacher.vectors(words)])
    # Names and seeds are what users give, and themes are far more numerous.
    rates = np.r_[np.full(len(labels.phrases), 4.0), np.ones(len(words))]
    rates[labels.themes] = 0.5
    labelled = schedule(labels.examples, labels.rates, plan.labelled, plan.steps)
    unlabelled = schedule(course.unlabelled, 1, plan.unlabelled, plan.steps)
    named = schedule(phrases, rates, plan.phrases, plan.steps)

    def losses(step: int) -> dict[str, Tensor]:
        torch.manual_seed(step)
        found: dict[str, Tensor] = {}
        for lesson, batch in (
            (course.on_labelled, Batch.of(labels.examples, labelled[step])),
            (course.on_unlabelled, Batch.of(course.unlabelled, unlabelled[step])),
        ):
            read, taught, matcher = student.network(batch), lesson.read(batch), student.matcher
            own = imitation.loss(batch, read, taught, matcher, imitation.encode)
            own |= token_loss(read, taught)
            if lesson is course.on_labelled:
                parts = labels.loss(batch, read, matcher, imitation.encode, random.Random(step))
                own["labels"] = plan.label_weight * sum(parts.values())
            else:
                own["stars"] = star_loss(batch, read, matcher)
            found |= {name: found.get(name, 0) + loss for name, loss in own.items()}
        batch = Batch.of(phrases, named[step])
        apart = distance(student.phrase_vectors(batch), vectors[batch.texts])
        return found | {"phrases": plan.phrase_weight * apart.sum()} | on_patterns(step)

    rates_of = {"network.layers": plan.rate, "network.norm": plan.rate, "": 1.5e-3}
    rates_of = {name: plan.pace * rate for name, rate in rates_of.items()}
    return descend(student, rates_of, losses, plan.steps, progress)
