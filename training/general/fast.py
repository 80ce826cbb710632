"""The fast network's training: from the teacher, the labels and reviews' stars at once."""

import random
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from fastaspect._utils.arrays import Ints
from fastaspect.text.seed_terms import terms_of
from fastaspect.text.word_pieces import spelled_out
from fastaspect.text.word_table import WordTable
from training import pretrained
from training.general.accurate import Course
from training.general.descent import descend
from training.general.examples import Batch, Examples, schedule
from training.general.lessons import Imitation, balanced, distance, star_loss
from training.general.lstm import FastNetwork
from training.general.matcher import Matcher
from training.general.teacher import Teacher
from training.reviews import english_reviews, reviews_in

_COMPONENTS, _WORDS_FOR_COMPONENTS = 256, 15_000
_LONGEST_REVIEW, _HOTEL_REVIEWS = 700, 20_000
_MOST_WORDS_A_PHRASE = 8


class Plan(NamedTuple):
    steps: int = 5000
    rate: float = 5e-3
    # Tokens in a step.
    labelled: int = 1500
    unlabelled: int = 2500
    rated: int = 4000
    patterns: int = 900
    # The share of each learning rate.
    pace: float = 1
    # The weights of the labels' own loss, of the stars', and of a phrase's distance from the
    # teacher's vector; and the phrases in a step.
    label_weight: float = 0.5
    star_weight: float = 1.5
    phrase_weight: float = 1.0
    phrases: int = 200


class Student(nn.Module):
    """`table` has the vocabulary, and no vectors yet."""

    def __init__(self, teacher: Teacher, table: WordTable) -> None:
        super().__init__()
        terms = [spelled_out(table.vocabulary.spelling(row)) for row in range(len(table.topics))]
        plain = torch.from_numpy(pretrained.encode("mpnet", terms))
        plain -= plain.mean(0)
        # Rare words are mostly names, and would claim the first components.
        common = plain[:_WORDS_FOR_COMPONENTS]
        plain = functional.normalize(
            plain @ torch.linalg.eigh(common.T @ common)[1][:, -_COMPONENTS:]
        )
        known = (torch.arange(len(terms)) > 0)[:, None]
        self.network = FastNetwork(table, plain * known, teacher.vectors(terms) * known)
        self.matcher = Matcher()


class PhraseMeans:
    """Phrases' vectors as the package finds them for seeds: weighted means of the table's rows."""

    def __init__(self, network: FastNetwork, phrases: list[str]) -> None:
        self._network = network
        self._rows = np.zeros((len(phrases), _MOST_WORDS_A_PHRASE), np.int64)
        self._weights = np.zeros(self._rows.shape, np.float32)
        for row, term in enumerate(terms_of(network.table, phrases)):
            size = min(len(term.weights), _MOST_WORDS_A_PHRASE)
            self._rows[row, :size] = term.rows[:size, 0]
            self._weights[row, :size] = term.weights[:size]

    def __call__(self, rows: Ints) -> Tensor:
        distinct, places = np.unique(self._rows[rows], return_inverse=True)
        sums = functional.embedding_bag(
            torch.from_numpy(places.reshape(len(rows), -1)),
            self._network.topics(torch.from_numpy(distinct)),
            mode="sum",
            per_sample_weights=torch.from_numpy(self._weights[rows]),
        )
        return functional.normalize(sums, eps=1e-3)


def _rated_reviews() -> tuple[Examples, np.ndarray]:
    reviews = english_reviews() + balanced(reviews_in("hotels"), random.Random(0))[:_HOTEL_REVIEWS]
    rated = Examples.of([r for r in reviews if r.stars and len(r.text) <= _LONGEST_REVIEW])
    # Most reviews are five stars, and they would teach that anything is praise.
    return rated, np.where(rated.stars > 4.5, 0.55, 1.0)


def train_fast(course: Course, table: WordTable, plan: Plan, progress: Path) -> dict[str, Tensor]:
    torch.manual_seed(0)
    student, labels = Student(course.teacher, table), course.labels
    network, matcher = student.network, student.matcher
    imitation, encode = Imitation(course.teacher, labels), PhraseMeans(network, labels.phrases)
    student.load_state_dict(course.start or student.state_dict())
    of_patterns = PhraseMeans(network, course.patterns.phrases) if course.patterns else encode
    on_patterns = course.pattern_loss(plan.patterns, plan.steps, student, of_patterns)
    rated, rates = _rated_reviews()
    labelled = schedule(labels.examples, labels.rates, plan.labelled, plan.steps)
    unlabelled = schedule(course.unlabelled, 1, plan.unlabelled, plan.steps)
    starred = schedule(rated, rates, plan.rated, plan.steps)

    def losses(step: int) -> dict[str, Tensor]:
        torch.manual_seed(step)
        found: dict[str, Tensor] = {}
        for lesson, batch in (
            (course.on_labelled, Batch.of(labels.examples, labelled[step])),
            (course.on_unlabelled, Batch.of(course.unlabelled, unlabelled[step])),
        ):
            read = network(batch)
            own = imitation.loss(batch, read, lesson.read(batch), matcher, encode)
            if lesson is course.on_labelled:
                parts = labels.loss(batch, read, matcher, encode, random.Random(step))
                own["labels"] = plan.label_weight * sum(parts.values())
            found |= {name: found.get(name, 0) + loss for name, loss in own.items()}
        batch = Batch.of(rated, starred[step])
        found["stars"] = plan.star_weight * star_loss(batch, network(batch, topics=False), matcher)
        rows = torch.randint(len(labels.phrases), (plan.phrases,)).numpy()
        apart = distance(encode(rows), imitation.encode(rows))
        return found | {"phrases": plan.phrase_weight * apart.sum()} | on_patterns(step)

    rates_of = {"network.own_embedding": 0.1, "network.own_topic": 0.012, "matcher": 1e-2}
    rates_of |= {"network.shared": plan.rate / 3, "": plan.rate}
    rates_of = {name: plan.pace * rate for name, rate in rates_of.items()}
    return descend(student, rates_of, losses, plan.steps, progress)
