"""Trains the further languages' entries, and from the English LSTM the one that they share."""

import random
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from fastaspect._utils.arrays import Floats, Ints, joined
from fastaspect.models.general.weights import Weights
from fastaspect.text.seed_terms import terms_of
from fastaspect.text.word_table import EMBEDDING_SPREAD, rarity, unit
from fastaspect.text.words import Words
from training.general import loading
from training.general.descent import descend
from training.general.examples import Batch, Examples, schedule
from training.general.lessons import Imitation, Lesson, balanced, star_loss, unlabelled_texts
from training.general.lstm import EMBEDDING, mean_of
from training.general.matcher import DIMENSIONS, Read
from training.general.refinement import AsTeacher
from training.general.supervision import Supervision
from training.labelled import Trade
from training.languages.dictionary import Untrained
from training.languages.lessons import LONGEST_REVIEW, taught_trades
from training.languages.texts import all_trades, examples_of
from training.reviews import native_reviews

_ENGLISH_WORDS = 500_000
# A trade of whole, ordinary reviews has a name that ends so.
_WHOLE_REVIEWS = ", whole reviews"
_UNITS = 128
# A unit vector's numbers are small, so they are scaled up to the size of an embedding's.
_TOPIC_SCALE = 8
# `Student.blend` learns this many times as fast as the shared layers.
_BLEND_SPEED = 5


class Plan(NamedTuple):
    """Chosen on written trades that were left out. With more steps, it learns texts by heart."""

    steps_a_language: int = 240
    # The entries alone learn, under `Weights.foreign` as it is.
    keeps_lstm: bool = False
    # Tokens in a step: of labelled texts, rated reviews, the teacher's lesson and English text.
    labelled: int = 1200
    rated: int = 2000
    taught: int = 2400
    english: int = 800
    star_weight: float = 0.7
    english_weight: float = 0.04
    # Most written texts are short, hard and complaints, so that plain description comes to be read
    # as a complaint. Whole, ordinary reviews mend that, and are drawn this many times as often.
    whole_rate: float = 3
    # The spread, in tokens, of the moves that put English words out of order.
    disorder: float = 0.6
    # Dropout of whole words, of single numbers of embeddings, and of entries' own rows.
    word_dropout: float = 0.08
    dropout: float = 0.15
    row_dropout: float = 0.3
    # Learning rates.
    rate: float = 2e-3
    shared_rate: float = 1e-3
    embedding_rate: float = 0.1
    topic_rate: float = 0.01


class Course(NamedTuple):
    """What one language is learnt from. `lesson` is the teacher's, of its `taught_trades`."""

    untrained: Untrained
    labelled: list[Trade]
    lesson: Lesson


class _Source(NamedTuple):
    """Some examples, their words, and the texts that each step takes of them."""

    examples: Examples
    words: Words
    steps: list[Ints]

    def batch(self, step: int) -> Batch:
        return Batch.of(self.examples, self.steps[step])


class Student(nn.Module):
    """The LSTM, and the entries of all the dictionaries.

    An entry starts with the embedding and the topic of its English meanings. Layers that all
    languages share correct the embedding, and the entry's own rows correct both. Rows are numbered
    as in `Words.embeddings`: the English words, which stay as they are, and then each language's.
    """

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
        self.sentences = loading.sentences_of(weights.foreign if plan.keeps_lstm else weights.lstm)
        self.sentences.requires_grad_(not plan.keeps_lstm)
        self.matcher = loading.matcher_of(weights.lstm.matcher).requires_grad_(False)

    def entries(self, rows: Tensor) -> Tensor:
        """Each row's embedding, and after it its topic vector."""
        start, topics, hints = self.start[rows], self.start_topics[rows], self.hints[rows]
        suggested, doubts = hints.split(EMBEDDING, 1)
        is_entry = self.is_entry[rows]
        has_own = is_entry & (torch.rand(len(rows), 1) >= self.plan.row_dropout * self.training)
        moves = self.shared(torch.cat([start, _TOPIC_SCALE * topics, hints], 1))
        moves = moves + _BLEND_SPEED * self.blend * doubts * (suggested - start)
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
    short = [own for own in native_reviews(language) if len(own.text) <= LONGEST_REVIEW]
    # Praise is far the more common, and would rub off on every word.
    count = 3 * sum(review.stars <= 3 for review in short)
    return Trade("rated", balanced(short, random.Random(0))[:count])


def _rates(trades: dict[str, list[Trade]], plan: Plan) -> Floats:
    """How often each text is drawn in an epoch."""
    names = [trade.name for trade in all_trades(trades) for _ in trade.texts]
    return np.where([name.endswith(_WHOLE_REVIEWS) for name in names], plan.whole_rate, 1)


def train(weights: Weights, courses: dict[str, Course], plan: Plan, progress: Path) -> Student:
    """`courses` are by language, in the order of the codes."""
    torch.manual_seed(0)
    student = Student(weights, [course.untrained for course in courses.values()], plan)
    dictionaries = {code: course.untrained.dictionary for code, course in courses.items()}
    table = replace(weights.table, dictionaries=dictionaries)
    n_steps = plan.steps_a_language * len(courses)

    def source(trades: dict[str, list[Trade]], n_tokens: int) -> _Source:
        examples, words = examples_of(trades, table)
        steps = schedule(examples, _rates(trades, plan), n_tokens, n_steps)
        return _Source(examples, words, steps)

    trades = {code: course.labelled for code, course in courses.items()}
    labelled = source(trades, plan.labelled)
    rated = source({code: [_rated_reviews(code)] for code in courses}, plan.rated)
    taught = source({code: taught_trades(code, own) for code, own in trades.items()}, plan.taught)
    english = source({"en": [Trade("plain", unlabelled_texts(_ENGLISH_WORDS))]}, plan.english)

    labels, matcher = Supervision(all_trades(trades), labelled.examples), student.matcher
    seeds = torch.from_numpy(np.array([t.vector for t in terms_of(table, labels.phrases, "en")]))
    imitation = Imitation(AsTeacher(weights.transformer), labels)
    lesson = Lesson(*joined([course.lesson for course in courses.values()]))
    english_network = loading.sentences_of(weights.lstm).requires_grad_(False)

    def read(source: _Source, step: int) -> tuple[Batch, Read]:
        batch = source.batch(step)
        return batch, student(batch, source.words)

    def taught_loss(batch: Batch, read: Read) -> Tensor:
        parts = imitation.loss(batch, read, lesson.read(batch), matcher, seeds.__getitem__)
        return sum(parts.values())

    def english_loss(batch: Batch) -> Tensor:
        """It keeps what the English network knows by reading English, in no fixed word order."""
        rows = english.words.embedding_rows[english.examples.ids[batch.tokens]]
        inputs, order = student.start[rows].mean(1), _out_of_order(batch, plan.disorder)
        said, meant = student.sentences(batch, inputs[order]), english_network(batch, inputs)
        return functional.huber_loss(said, meant[order], reduction="sum")

    def losses(step: int) -> dict[str, Tensor]:
        torch.manual_seed(step)
        found = labels.loss(*read(labelled, step), matcher, seeds.__getitem__, random.Random(step))
        # A language that is trained alone may have no reviews.
        if len(rated.examples):
            found["stars"] = plan.star_weight * star_loss(*read(rated, step), matcher)
        found["taught"] = taught_loss(*read(taught, step))
        if not plan.keeps_lstm:
            found["english"] = plan.english_weight * english_loss(english.batch(step))
        return found

    rates = {"own_embedding": plan.embedding_rate, "own_topic": plan.topic_rate}
    rates |= {"sentences": plan.rate, "": plan.shared_rate}
    descend(student, rates, losses, n_steps, progress)
    return student
