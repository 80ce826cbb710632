"""The loss on labelled texts, with aspects and seeds drawn as users might give them."""

import random
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple, Protocol

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from fastaspect._utils.arrays import Floats32, Ints
from training import pretrained
from training.general.examples import Batch, Examples
from training.general.matcher import (
    OPINION,
    POLARITY,
    REQUEST,
    VAGUE,
    Asked,
    Matcher,
    Read,
    Said,
    mean_by,
    sum_by,
)
from training.labelled import OTHER, OVERALL, Aspect, Label, Trade

MOST_ASPECTS, MOST_SEEDS = 12, 4
# An aspect that a labeller was not asked about may apply all the same, so its absence does not
# count if its name is this near one that does apply.
_SYNONYM = 0.6
# Labellers disagree on whether a mention with no opinion counts.
_NEUTRAL_WEIGHT = 0.5
# For each sign: that there is an opinion, and that it is praise. A request is a mild complaint.
_MEANT = {"+": (1.0, 0.99), "-": (1.0, 0.01), ">": (0.85, 0.05), "0": (0.0, 0.5)}
# A unit is about an aspect by a soft maximum over its clauses, with this sharpness.
_SHARPNESS = 3
_THEME_WEIGHT, _THEME_SCALE, _OTHER_THEMES, _SAME_THEME = 0.3, 14, 200, 0.75


class PhraseEncoder(Protocol):
    def __call__(self, rows: Ints) -> Tensor:
        """The unit vectors of these rows of `Supervision.phrases`."""


class _Question(NamedTuple):
    """An aspect as it is put to the model. `is_listed` if the labeller had it in view."""

    name: str
    seeds: list[str]
    is_listed: bool


class Supervision:
    """`phrases` has every name, seed, description and theme, and `likeness` their plain vectors.

    `examples` are the trades' texts, and are needed only if those are not English.
    """

    def __init__(self, trades: Sequence[Trade], examples: Examples | None = None) -> None:
        self.examples = examples or Examples.of([text for trade in trades for text in trade.texts])
        self._trades = [trade for trade in trades for _ in trade.texts]
        self.rates = np.array([trade.rate for trade in self._trades])
        self.listed: dict[str, list[Aspect]] = {}
        self._frequent: dict[int, tuple[list[str], list[float]]] = {}
        self.names: Counter[str] = Counter()
        themes = set()
        for trade in trades:
            labels = trade.labels
            counts = Counter(name for label in labels for name in _names(label))
            weights = accumulate(count**0.75 for count in counts.values())
            self._frequent[id(trade)] = list(counts), list(weights)
            self.names += counts
            themes |= {_theme(label) for label in labels if label.theme}
            for name, aspect in trade.aspects.items():
                self.listed.setdefault(name, []).append(aspect)
        aspects = [aspect for own in self.listed.values() for aspect in own]
        seeds = {seed for aspect in aspects for seed in (*aspect.seeds, aspect.description)}
        self.phrases = ["", *sorted(({*self.names, *self.listed, *seeds} | themes) - {""})]
        self.row_of = {phrase: row for row, phrase in enumerate(self.phrases)}
        self.themes = [self.row_of[theme] for theme in sorted(themes)]
        self.likeness: Floats32 = pretrained.encode("mpnet", self.phrases)
        self._common = [name for name, count in self.names.items() if count > 2]

    def seeds_for(self, name: str, aspect: Aspect | None, draw: random.Random) -> list[str]:
        """Users give a name alone, a few words with it, or a description."""
        kind = draw.random()
        if aspect is None or kind < 0.3:
            return [name]
        if kind < 0.42 and aspect.description:
            return [aspect.description] if kind < 0.38 else [name, aspect.description]
        seeds = list(dict.fromkeys([name, *filter(None, aspect.seeds)]))[:MOST_SEEDS]
        return seeds if kind > 0.6 else [name, *draw.sample(seeds, min(2, len(seeds)))]

    def _questions(self, text: int, draw: random.Random) -> list[_Question]:
        trade = self._trades[text]
        own = [name for unit in self.examples.labels[text] for a in unit for name in _names(a)]
        count = MOST_ASPECTS if draw.random() < 0.6 else draw.randint(1, MOST_ASPECTS)
        if trade.aspects:
            names = draw.sample(list(trade.aspects), min(count, len(trade.aspects)))
        else:
            # Users' aspects often lack the one that a clause is about.
            names = [name for name in own if draw.random() < 0.85][: max(count - 2, 1)]
            frequent, weights = self._frequent[id(trade)]
            names += draw.choices(frequent, cum_weights=weights, k=count)
            names = list(dict.fromkeys(names))[: max(count - 1, 1)]
        if len(names) < count:
            names = list(dict.fromkeys([*names, draw.choice(self._common)]))
        questions = []
        for name in names:
            aspect = trade.aspects.get(name)
            if aspect is None and len(self.listed.get(name, ())) > 3:
                # Another trade's seeds for a common name may be particular to it, so one is enough.
                aspect = Aspect((draw.choice(draw.choice(self.listed[name]).seeds),))
            seeds = self.seeds_for(name, aspect, draw)
            questions.append(_Question(name, seeds, name in trade.aspects))
        return questions

    def loss(
        self, batch: Batch, read: Read, matcher: Matcher, encode: PhraseEncoder, draw: random.Random
    ) -> dict[str, Tensor]:
        """The summed losses of a batch of `examples`."""
        texts = batch.texts.tolist()
        units, labels = batch.units()
        questions = [self._questions(text, draw) for text in texts]
        seeds = np.zeros((len(texts), MOST_ASPECTS, MOST_SEEDS), np.int64)
        for own, rows in zip(questions, seeds, strict=True):
            for question, row in zip(own, rows, strict=False):
                row[: len(question.seeds)] = [self.row_of[seed] for seed in question.seeds]
        said = matcher(batch, read, asked_of(seeds, encode))
        owners = np.repeat(np.arange(len(texts)), [len(self.examples.labels[t]) for t in texts])
        targets = np.array(
            [self._targets(own, questions[at]) for own, at in zip(labels, owners, strict=True)]
        )
        is_public = torch.tensor([self._trades[texts[at]].is_public for at in owners])
        return {
            **_aspect_losses(said, units, torch.from_numpy(targets).float()),
            "clause": _clause_loss(read.pooled(batch), units, labels, is_public),
            "theme": self._theme_loss(
                read.vectors(units[batch.clause_of_token], len(labels)), labels, encode, draw
            ),
        }

    def _targets(self, labels: tuple[Label, ...], questions: list[_Question]) -> np.ndarray:
        """For each aspect: its weight, whether it applies, and the two numbers of `_MEANT`."""
        targets = np.zeros((MOST_ASPECTS, 4))
        signs: dict[str, list[str]] = {}
        for label in labels:
            for name in _names(label):
                signs.setdefault(name, []).append(label.sign)
        nearest = np.zeros(len(questions))
        if signs:
            asked = self.likeness[[self.row_of[question.name] for question in questions]]
            nearest = (asked @ self.likeness[[self.row_of[name] for name in signs]].T).max(axis=1)
        for row, question, near in zip(targets, questions, nearest, strict=False):
            if own := signs.get(question.name):
                row[:] = _NEUTRAL_WEIGHT if set(own) == {"0"} else 1, 1, *_meant(own)
            elif question.is_listed or not signs:
                row[0] = 1
            else:
                row[0] = near < _SYNONYM
        return targets

    def _theme_loss(
        self,
        vectors: Tensor,
        labels: list[tuple[Label, ...]],
        encode: PhraseEncoder,
        draw: random.Random,
    ) -> Tensor:
        """Draws a unit's vector to its themes, and away from others that mean something else."""
        pairs = [
            (unit, self.row_of[_theme(label)], 1 / len(own))
            for unit, own in enumerate(labels)
            for label in own
            if label.theme
        ]
        if not pairs:
            return vectors.sum() * 0
        units, rows, weights = map(list, zip(*pairs, strict=True))
        offered = np.array(rows + draw.sample(self.themes, _OTHER_THEMES))
        is_same = self.likeness[rows] @ self.likeness[offered].T > _SAME_THEME
        is_same[:, : len(units)] |= np.equal.outer(units, units)
        np.fill_diagonal(is_same, False)
        logits = _THEME_SCALE * vectors[units] @ encode(offered).T - 100 * torch.from_numpy(is_same)
        losses = functional.cross_entropy(logits, torch.arange(len(rows)), reduction="none")
        return _THEME_WEIGHT * losses @ torch.tensor(weights)


def asked_of(seeds: Ints, encode: PhraseEncoder) -> Asked:
    """`seeds` has rows of the phrases, and 0 for none."""
    rows, places = np.unique(seeds, return_inverse=True)
    vectors = encode(rows) * torch.from_numpy(rows > 0)[:, None]
    return Asked(functional.embedding(torch.from_numpy(places.reshape(seeds.shape)), vectors))


def _names(label: Label) -> list[str]:
    return [name for name in label.aspects if name and name not in (OVERALL, OTHER)]


def _theme(label: Label) -> str:
    return f"{label.aspects[0]}: {label.theme}"


def _meant(signs: list[str]) -> tuple[float, float]:
    opinions = [_MEANT[sign] for sign in signs if sign != "0"] or [_MEANT["0"]]
    return max(opinion for opinion, _ in opinions), sum(p for _, p in opinions) / len(opinions)


def _soft_maximum(logits: Tensor, units: Tensor, count: int) -> Tensor:
    return sum_by((_SHARPNESS * logits.clamp(-15, 15)).exp(), units, count).log() / _SHARPNESS


def _aspect_losses(said: Said, units: Tensor, targets: Tensor) -> dict[str, Tensor]:
    """A unit says of an aspect what its clauses say that are about it."""
    weights, applies, opinion, praise = targets.unbind(-1)
    votes = said.about.sigmoid().detach() ** 2 + 1e-6
    opinions = mean_by(said.opinion, votes, units, len(targets))
    votes = votes * (said.opinion.sigmoid().detach() + 1e-3)
    signs = sign_loss(mean_by(said.polarity, votes, units, len(targets)), opinions, opinion, praise)
    about = cross_entropy(_soft_maximum(said.about, units, len(targets)), applies)
    return {"about": (weights * about).sum(), "sign": 0.7 * (applies * signs).sum()}


def _clause_loss(
    pooled: Tensor, units: Tensor, labels: list[tuple[Label, ...]], is_public: Tensor
) -> Tensor:
    """On what a unit says whatever it is about. Public labels do not show that."""
    meant = [
        (
            *_meant([label.sign for label in own]),
            any(label.sign == ">" for label in own),
            all(label.aspects == (OVERALL,) for label in own),
        )
        for own in labels
    ]
    opinion, praise, request, vague = torch.tensor(meant).unbind(1)
    most = _soft_maximum(pooled, units, len(labels))
    mean = mean_by(pooled, pooled[:, OPINION, None].sigmoid().detach() + 1e-3, units, len(labels))
    losses = 0.7 * sign_loss(mean[:, POLARITY], most[:, OPINION], opinion, praise)
    losses = losses + cross_entropy(most[:, REQUEST], request)
    losses = losses + 0.7 * cross_entropy(
        -_soft_maximum(-pooled, units, len(labels))[:, VAGUE], vague
    )
    return (losses * ~is_public).sum()


def sign_loss(polarities: Tensor, opinions: Tensor, opinion: Tensor, praise: Tensor) -> Tensor:
    """Of the chance that there is an opinion and, where there is, that it is praise."""
    on_polarity = (0.1 + 0.9 * opinion) * cross_entropy(polarities, praise)
    return 0.7 * cross_entropy(opinions, opinion) + on_polarity


def cross_entropy(logits: Tensor, targets: Tensor) -> Tensor:
    return functional.binary_cross_entropy_with_logits(logits, targets, reduction="none")
