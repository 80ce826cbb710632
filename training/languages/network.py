"""Trains the fast network for the further languages, all at once, from the English one."""

import random
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from fastaspect.models.general.weights import Weights
from fastaspect.text.seed_terms import terms_of
from fastaspect.text.word_table import EMBEDDING_SPREAD, rarity, unit
from fastaspect.text.words import Words
from training.general import loading
from training.general.descent import descend
from training.general.examples import Batch, schedule
from training.general.lessons import Imitation, Lesson, balanced, star_loss, unlabelled_texts
from training.general.lstm import EMBEDDING, mean_of
from training.general.matcher import DIMENSIONS, Read
from training.general.refinement import AsTeacher
from training.general.supervision import Supervision
from training.labelled import Text, Trade
from training.languages.dictionary import Untrained
from training.languages.texts import examples_of, texts_of
from training.reviews import native_reviews

_LONGEST_REVIEW, _ENGLISH_WORDS = 400, 500_000
# The teacher reads so many bytes of each language's reviews.
_TAUGHT_BYTES = 900_000
_UNITS = 128


class Plan(NamedTuple):
    """Chosen on written trades that were left out. With more steps, it learns texts by heart."""

    steps: int = 2400
    # Tokens in a step.
    labelled: int = 1200
    rated: int = 2000
    taught: int = 2400
    english: int = 800
    star_weight: float = 0.7
    english_weight: float = 0.04
    # The spread, in tokens, of the moves that put English words out of order.
    disorder: float = 0.6
    # The shares of tokens, of their numbers and of entries' own rows that a step goes without.
    word_dropout: float = 0.08
    dropout: float = 0.15
    row_dropout: float = 0.3
    # Learning rates.
    rate: float = 2e-3
    shared_rate: float = 1e-3
    embedding_rate: float = 0.1
    topic_rate: float = 0.01


class Student(nn.Module):
    """An entry starts with the numbers of its English meanings. A function that all languages
    share corrects them, and so does a row of its own. Its rows are those of `Words.embeddings`."""

    def __init__(self, weights: Weights, languages: list[Untrained], plan: Plan) -> None:
        super().__init__()
        table, self.plan = weights.table, plan
        n_english = len(table.embeddings)
        embeddings = [table.embeddings, *(own.dictionary.embeddings for own in languages)]
        topics = [unit(table.topics[:n_english]), *(own.topics for own in languages)]
        hints = np.vstack([own.hints for own in languages])
        self.start = torch.from_numpy(np.vstack(embeddings) / np.float32(EMBEDDING_SPREAD))
        self.start_topics = torch.from_numpy(np.vstack(topics))
        self.hints = torch.from_numpy(np.pad(hints, ((n_english, 0), (0, 0))))
        self.is_entry = self.hints.any(1, keepdim=True)
        hidden = nn.Linear(EMBEDDING + DIMENSIONS + hints.shape[1], _UNITS)
        self.shared = nn.Sequential(hidden, nn.GELU(), nn.Linear(_UNITS, EMBEDDING))
        # How far a doubtful entry moves toward the embedding that its hints suggest.
        self.blend = nn.Parameter(torch.zeros(1))
        self.own_embedding = nn.Embedding(len(self.start), EMBEDDING, sparse=True)
        self.own_topic = nn.Embedding(len(self.start), DIMENSIONS, sparse=True)
        for layer in self.own_embedding, self.own_topic, self.shared[-1]:
            for value in layer.parameters():
                nn.init.zeros_(value)
        self.sentences = loading.sentences_of(weights.lstm)
        self.matcher = loading.matcher_of(weights.lstm.matcher).requires_grad_(False)

    def entries(self, rows: Tensor) -> Tensor:
        """Each row's embedding, and after it its topic vector."""
        start, topics, hints = self.start[rows], self.start_topics[rows], self.hints[rows]
        suggested, doubts = hints.split(EMBEDDING, 1)
        is_entry = self.is_entry[rows]
        has_own = is_entry & (torch.rand(len(rows), 1) >= self.plan.row_dropout * self.training)
        moves = self.shared(torch.cat([start, 8 * topics, hints], 1))
        moves = moves + 5 * self.blend * doubts * (suggested - start)
        embeddings = start + is_entry * moves + has_own * self.own_embedding(rows)
        topics = functional.normalize(topics + has_own * self.own_topic(rows))
        return torch.cat([embeddings, topics], 1)

    def forward(self, batch: Batch, words: Words) -> Read:
        ids = batch.examples.ids[batch.tokens]
        found = mean_of(self.entries, words.embedding_rows[ids])
        inputs, topics = found[:, :EMBEDDING], functional.normalize(found[:, EMBEDDING:])
        if self.training:
            is_kept = torch.rand(len(ids), 1) > self.plan.word_dropout
            inputs = torch.where(is_kept, inputs, self.start[0])
            inputs = functional.dropout(inputs, self.plan.dropout)
        rarities = torch.from_numpy(rarity(words.found[ids, :2]).mean(axis=1))
        return Read(topics, self.sentences(batch, inputs), rarities)


def _out_of_order(batch: Batch, spread: float) -> Tensor:
    """An order of the tokens in which each stays near its place, and in its clause."""
    places = torch.arange(len(batch.tokens)) + spread * torch.randn(len(batch.tokens))
    return (places.double() + 1e4 * batch.clause_of_token).argsort()


def _rated_reviews(language: str) -> Trade:
    short = [own for own in native_reviews(language) if len(own.text) <= _LONGEST_REVIEW]
    # Praise is far the more common, and would rub off on every word.
    count = 3 * sum(review.stars <= 3 for review in short)
    return Trade("rated", balanced(short, random.Random(0))[:count])


def _unlabelled(language: str, labelled: list[Trade]) -> Trade:
    """What the teacher reads: the labelled texts too, as it says more of them than labels do."""
    reviews = balanced(native_reviews(language), random.Random(1))
    reviews = [Text(review.text[:_LONGEST_REVIEW]) for review in reviews]
    count = np.searchsorted(np.cumsum([len(own.text.encode()) for own in reviews]), _TAUGHT_BYTES)
    return Trade("unlabelled", [text for own in labelled for text in own.texts] + reviews[:count])


def train(
    weights: Weights,
    untrained: dict[str, Untrained],
    trades: dict[str, list[Trade]],
    plan: Plan,
    progress: Path,
) -> Student:
    """Both mappings are by language, in the order of the codes."""
    torch.manual_seed(0)
    student = Student(weights, list(untrained.values()), plan)
    dictionaries = {language: own.dictionary for language, own in untrained.items()}
    table = replace(weights.table, dictionaries=dictionaries)
    parts = [
        texts_of(trades),
        texts_of({language: [_rated_reviews(language)] for language in untrained}),
        texts_of({"en": [Trade("plain", unlabelled_texts(_ENGLISH_WORDS))]}),
    ]
    texts, languages = (list(chain(*own)) for own in zip(*parts, strict=True))
    examples, words = examples_of(texts, languages, table)
    labels = Supervision([trade for own in trades.values() for trade in own], examples)
    seeds = torch.from_numpy(np.array([t.vector for t in terms_of(table, labels.phrases, "en")]))
    part_of = np.repeat(np.arange(len(parts)), [len(own) for own, _ in parts])
    sizes = plan.labelled, plan.rated, plan.english
    steps = [schedule(examples, part_of == n, size, plan.steps) for n, size in enumerate(sizes)]
    teacher = AsTeacher(weights.transformer)
    unlabelled = {language: [_unlabelled(language, own)] for language, own in trades.items()}
    native, native_words = examples_of(*texts_of(unlabelled), table)
    lesson = Lesson.of(teacher, replace(native, words=native_words.glosses(table)))
    imitation, taught = Imitation(teacher, labels), schedule(native, 1, plan.taught, plan.steps)
    english = loading.sentences_of(weights.lstm).requires_grad_(False)

    def losses(step: int) -> dict[str, Tensor]:
        torch.manual_seed(step)
        batch, rated, plain = (Batch.of(examples, own[step]) for own in steps)
        read, matcher = student(batch, words), student.matcher
        found = labels.loss(batch, read, matcher, seeds.__getitem__, random.Random(step))
        found["stars"] = plan.star_weight * star_loss(rated, student(rated, words), matcher)
        batch = Batch.of(native, taught[step])
        read, meant = student(batch, native_words), lesson.read(batch)
        apart = imitation.loss(batch, read, meant, matcher, seeds.__getitem__)
        found["taught"] = sum(apart.values())
        # It keeps what the English network knows by reading English, in no fixed word order.
        inputs = student.start[words.embedding_rows[examples.ids[plain.tokens]]].mean(1)
        order = _out_of_order(plain, plan.disorder)
        said, meant = student.sentences(plain, inputs[order]), english(plain, inputs)[order]
        errors = functional.huber_loss(said, meant, reduction="sum")
        return found | {"english": plan.english_weight * errors}

    rates = {"own_embedding": plan.embedding_rate, "own_topic": plan.topic_rate}
    rates |= {"sentences": plan.rate, "": plan.shared_rate}
    descend(student, rates, losses, plan.steps, progress)
    return student
