"""Texts cut into tokens and clauses as the package cuts them, with their labels on the clauses."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from fastaspect._utils.arrays import Floats32, Ints, offsets_of, row_of_each, runs
from fastaspect.models.general.clauses import ENGLISH_ROLES, Clauses
from fastaspect.models.general.passages import as_phrases
from fastaspect.text import tokenize
from fastaspect.text.flat import FLAG_BITS, Tokens
from training.labelled import Label, Text

# A label's span reaches a clause if they share this much of the shorter of the two.
_OVERLAP = 0.4


@dataclass(eq=False)
class Examples:
    """A unit is a run of clauses whose labels cannot be told apart; most are one clause.

    `units` has each clause's unit, counted within its text, and `labels` each text's units' labels.
    """

    words: tuple[str, ...]
    ids: Ints
    clauses: Clauses
    stars: Floats32
    units: Ints
    labels: list[list[tuple[Label, ...]]]

    def __len__(self) -> int:
        return len(self.stars)

    @property
    def lengths(self) -> Ints:
        """Each text's number of tokens."""
        table, offsets = self.clauses
        return np.bincount(row_of_each(offsets), table[:, 1] - table[:, 0], len(self)).astype(int)

    @classmethod
    def of(cls, texts: Sequence[Text]) -> "Examples":
        tokens = tokenize([text.text for text in texts], "en", spans=True)
        roles = np.array([ENGLISH_ROLES.get(word, 0) for word in tokens.words], np.uint8)
        return cls.of_tokens(texts, tokens, roles)

    @classmethod
    def of_tokens(cls, texts: Sequence[Text], tokens: Tokens, roles: np.ndarray) -> "Examples":
        table, offsets = Clauses.of(tokens, roles, (0, len(texts)))
        units, labels = np.zeros(len(table), np.int64), []
        for text, first, after in zip(texts, offsets[:-1], offsets[1:], strict=True):
            labels.append([])
            if text.spans and after > first:
                own = table[first:after]
                bounds = tokens.spans[own[:, 0], 0], tokens.spans[own[:, 1] - 1, 1]
                units[first:after], labels[-1] = _units(text, *bounds)
        stars = np.array([text.stars or np.nan for text in texts], np.float32)
        ids = (tokens.codes >> FLAG_BITS).astype(np.int64)
        return cls(tokens.words, ids, Clauses(table.copy(), offsets), stars, units, labels)

    @classmethod
    def of_phrases(cls, phrases: Sequence[str]) -> "Examples":
        """Each is a single clause."""
        tokens = tokenize(phrases, "en")
        clauses = Clauses(as_phrases(tokens.offsets), offsets_of(np.diff(tokens.offsets) > 0))
        ids, stars = (tokens.codes >> FLAG_BITS).astype(np.int64), np.full(len(phrases), np.nan)
        return cls(tokens.words, ids, clauses, stars, np.zeros(len(clauses.table), int), [])


def _units(text: Text, starts: Ints, ends: Ints) -> tuple[Ints, list[tuple[Label, ...]]]:
    opens, placed = np.ones(len(starts), np.bool_), []
    for span in text.spans:
        shared = np.minimum(ends, span.end) - np.maximum(starts, span.start)
        reached = np.flatnonzero(
            shared > _OVERLAP * np.minimum(ends - starts, span.end - span.start)
        )
        if span.labels and len(reached):
            opens[reached[0] + 1 : reached[-1] + 1] = False
            placed.append((reached[0], span.labels))
    units = np.cumsum(opens) - 1
    labels: list[tuple[Label, ...]] = [()] * (units[-1] + 1)
    for clause, own in placed:
        labels[units[clause]] += own
    return units, labels


class Batch(NamedTuple):
    """Some texts' clauses and tokens. `texts`, `clauses` and `tokens` count in the examples."""

    examples: Examples
    texts: Ints
    clauses: Ints
    tokens: Ints
    table: Ints
    text_of_clause: Tensor
    clause_of_token: Tensor

    @classmethod
    def of(cls, examples: Examples, texts: Ints) -> "Batch":
        table, offsets = examples.clauses
        clauses, text_of_clause = runs(offsets[texts], offsets[texts + 1])
        tokens, clause_of_token = runs(table[clauses, 0], table[clauses, 1])
        owners = map(torch.from_numpy, (text_of_clause, clause_of_token))
        return cls(examples, texts, clauses, tokens, table[clauses], *owners)

    def units(self) -> tuple[Tensor, list[tuple[Label, ...]]]:
        """Each clause's unit, and each unit's labels."""
        own = [self.examples.labels[text] for text in self.texts.tolist()]
        firsts = offsets_of(list(map(len, own)))
        units = firsts[self.text_of_clause] + self.examples.units[self.clauses]
        return torch.from_numpy(units), [labels for text in own for labels in text]


def batches_of(texts: Ints, lengths: Ints, n_tokens: int) -> list[Ints]:
    """The texts in their order, in runs of about `n_tokens`. Empty ones are left out."""
    texts = texts[lengths[texts] > 0]
    ends = np.cumsum(lengths[texts]) // n_tokens
    return np.split(texts, np.flatnonzero(np.diff(ends)) + 1)


def schedule(
    examples: Examples, rates: np.ndarray | float, n_tokens: int, n_steps: int
) -> list[Ints]:
    """The texts of each step: about `n_tokens`, going through them all as often as it takes."""
    random, lengths = np.random.default_rng(0), examples.lengths
    steps: list[Ints] = []
    while len(steps) < n_steps:
        steps += batches_of(drawn(np.broadcast_to(rates, len(lengths)), random), lengths, n_tokens)
    return steps[:n_steps]


def drawn(rates: np.ndarray, random: np.random.Generator) -> Ints:
    """The texts in a random order, each as often as its rate says on average."""
    counts = (rates + random.random(len(rates))).astype(int)
    return random.permutation(np.repeat(np.arange(len(counts)), counts))
