"""What the teacher makes of many texts, and the losses by which a student learns it."""

import random
import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from fastaspect._utils.arrays import Ints
from training.data import rows
from training.general.examples import Batch, Examples, batches_of
from training.general.matcher import (
    DIMENSIONS,
    IMPORTANCE,
    MEAN_GATE,
    OPINION,
    POLARITY,
    REQUEST,
    VAGUE,
    Matcher,
    Read,
)
from training.general.supervision import (
    MOST_SEEDS,
    PhraseEncoder,
    Supervision,
    asked_of,
    cross_entropy,
    sign_loss,
)
from training.general.teacher import Teacher
from training.labelled import Text
from training.reviews import reviews_in

# Each file's share of the unlabelled text.
_SHARES = {
    "products-binary": 0.36,
    "products": 0.2,
    "apps": 0.12,
    "hotels": 0.1,
    "pros-and-cons": 0.05,
    "games-en": 0.04,
    "insurance": 0.03,
    "restaurant-edits": 0.03,
    "doctors": 0.015,
    "hospitals": 0.005,
}
_HARD_SENTENCES_SHARE = 0.05
_PASSAGE_WORDS = 50
# A text is asked about some aspects that its clauses are near, and some others.
_NEAR_ASPECTS, _OTHER_ASPECTS, _NEARNESS = 4, 6, 18


def unlabelled_texts(n_words: int, seed: int = 0) -> list[Text]:
    """Short reviews with their stars, and passages of longer ones. Half have low ratings."""
    draw, texts = random.Random(seed), []
    sentences = [Text(row["text"]) for row in rows("general/sentences/hard")]
    sources = [(reviews_in(name), share, name) for name, share in _SHARES.items()]
    for reviews, share, name in [*sources, (sentences, _HARD_SENTENCES_SHARE, "")]:
        left = n_words * share
        for review in balanced(reviews, draw):
            text = _passage(review, draw)
            if name == "pros-and-cons" and draw.random() < 0.5:
                text = Text(("Pros: " if review.stars > 3 else "Cons: ") + text.text)
            texts.append(text)
            if (left := left - len(text.text.split())) < 0:
                break
    return texts


def balanced(reviews: Sequence[Text], draw: random.Random) -> list[Text]:
    """In a random order, with high and low ratings in turn while both last."""
    sides: tuple[list[Text], list[Text]] = [], []
    for review in draw.sample(reviews, len(reviews)):
        sides[(review.stars or 0) > 3].append(review)
    both = min(map(len, sides))
    alternating = [review for pair in zip(*sides, strict=False) for review in pair]
    return alternating + sides[0][both:] + sides[1][both:]


def _passage(review: Text, draw: random.Random) -> Text:
    if len(review.text.split()) <= _PASSAGE_WORDS:
        return review
    sentences = re.split(r"(?<=[.!?])\s+", review.text)
    first, words = draw.randrange(len(sentences)), []
    for sentence in sentences[first : first + draw.randint(1, 4)]:
        if not words or len(words) + len(sentence.split()) <= _PASSAGE_WORDS:
            words += sentence.split()
    return Text(" ".join(words[: 2 * _PASSAGE_WORDS]))


class Lesson(NamedTuple):
    """The teacher's topics and outputs for each token of some examples."""

    topics: NDArray[np.float16]
    outputs: NDArray[np.float16]

    @classmethod
    @torch.inference_mode()
    def of(cls, teacher: Teacher, examples: Examples) -> "Lesson":
        topics, outputs = (np.zeros((len(examples.ids), n), np.float16) for n in (DIMENSIONS, 8))
        for texts in batches_of(np.arange(len(examples)), examples.lengths, 1500):
            batch = Batch.of(examples, texts)
            topics[batch.tokens], outputs[batch.tokens], *_ = teacher.network(batch)
        return cls(topics, outputs)

    def read(self, batch: Batch) -> Read:
        return Read(*(torch.from_numpy(part[batch.tokens]).float() for part in self))


class Imitation:
    """`vectors` are the teacher's, for the phrases of the labels."""

    def __init__(self, teacher: Teacher, labels: Supervision) -> None:
        self.matcher, self.vectors = teacher.matcher, teacher.vectors(labels.phrases)
        draw = random.Random(0)
        aspects = [(name, aspect) for name, own in labels.listed.items() for aspect in own]
        aspects += [(name, None) for name, count in labels.names.items() if count > 1]
        self._seeds = np.zeros((len(aspects), MOST_SEEDS), np.int64)
        for row, aspect in zip(self._seeds, aspects, strict=True):
            seeds = labels.seeds_for(*aspect, draw)
            row[: len(seeds)] = [labels.row_of[seed] for seed in seeds]
        self._centres = functional.normalize(asked_of(self._seeds, self.encode).seeds.sum(1))

    def encode(self, rows: Ints) -> Tensor:
        return self.vectors[rows]

    def _aspects(self, batch: Batch, taught: Read) -> Ints:
        """Each text's seeds, as `asked_of` takes them."""
        size = len(batch.texts)
        vectors = taught.vectors(batch.clause_of_token, len(batch.clauses))
        counts = torch.bincount(batch.text_of_clause, minlength=size)[:, None]
        clauses = counts.cumsum(0) - counts + torch.randint(1 << 30, (size, _NEAR_ASPECTS)) % counts
        offered = torch.randint(len(self._seeds), (1500,))
        chances = (_NEARNESS * vectors[clauses.flatten()] @ self._centres[offered].T).softmax(1)
        near = torch.searchsorted(chances.cumsum(1), torch.rand(len(chances), 1) * 0.999)
        others = torch.randint(len(self._seeds), (size, _OTHER_ASPECTS))
        return self._seeds[torch.cat([offered[near.view(size, -1)], others], 1).numpy()]

    def loss(
        self, batch: Batch, read: Read, taught: Read, matcher: Matcher, encode: PhraseEncoder
    ) -> dict[str, Tensor]:
        """How far a student's answers are from the teacher's."""
        with torch.no_grad():
            seeds = self._aspects(batch, taught)
            meant = self.matcher(batch, taught, asked_of(seeds, self.encode))
            about, opinion, praise = (logits.sigmoid() for logits in meant)
            whole = taught.pooled(batch).sigmoid()
        said, pooled = matcher(batch, read, asked_of(seeds, encode)), read.pooled(batch)
        on_signs = about * sign_loss(said.polarity, said.opinion, opinion, praise)
        on_clause = sign_loss(
            pooled[:, POLARITY], pooled[:, OPINION], whole[:, OPINION], whole[:, POLARITY]
        )
        lanes = [REQUEST, VAGUE]
        on_clause = on_clause + cross_entropy(pooled[:, lanes], whole[:, lanes]).sum(1)
        vectors = [each.vectors(batch.clause_of_token, len(pooled)) for each in (read, taught)]
        return {
            "taught about": 0.7 * cross_entropy(said.about, about).sum(),
            "taught sign": 0.4 * on_signs.sum() + on_clause.sum(),
            "taught vector": 4 * (0.3 + whole[:, OPINION]) @ distance(*vectors),
        }


def token_loss(read: Read, taught: Read) -> dict[str, Tensor]:
    """For a student that reads each token in context, as the teacher does."""
    weights = 0.5 + taught.outputs[:, MEAN_GATE].sigmoid()
    lanes = [lane for lane in range(8) if lane != IMPORTANCE]
    errors = functional.huber_loss(read.outputs, taught.outputs, reduction="none")[:, lanes]
    return {"token": weights @ distance(read.topics, taught.topics) + 0.03 * errors.sum()}


def star_loss(batch: Batch, read: Read, matcher: Matcher) -> Tensor:
    """This alone teaches how much each clause weighs in a review's rating."""
    stars = torch.from_numpy(batch.examples.stars[batch.texts])
    logits, is_rated = matcher.overall(batch, read.pooled(batch)), ~stars.isnan()
    return cross_entropy(logits[is_rated], 0.02 + 0.96 * (stars[is_rated] - 1) / 4).sum()


def distance(first: Tensor, second: Tensor) -> Tensor:
    """Of unit vectors."""
    return 1 - (first * second).sum(-1)
