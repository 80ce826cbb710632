"""Gradient descent on one copy of ClauseRater's network: its start, its rates and its averaging."""

from functools import partial
from typing import NamedTuple

import numpy as np

from fastaspect._kernels import fastest
from fastaspect._kernels.clause import clause_learn
from fastaspect._kernels.clause.clause_constants import DIRECT, LEVELS
from fastaspect._kernels.common.cpu import idle
from fastaspect._kernels.layout import aligned_zeros
from fastaspect._utils.arrays import Floats, Floats32, Ids, Ints
from fastaspect._utils.threads import Workers
from fastaspect.corpus.scale import Levels
from fastaspect.models.base.priors import mean_given_overall
from fastaspect.models.clause.folds import Fold
from fastaspect.models.clause.network import (
    Inputs,
    Summed,
    Weights,
    dense_parts,
    run_in_steps,
    step_size,
    steps,
    work_until,
)
from fastaspect.models.clause.seeding import Seeding
from fastaspect.models.clause.vocabulary import Vocabulary

_SEED_LOGIT = 5.0
_HIDDEN_SPREAD = 0.15
# The first weights of the aspect's opinion and bag, and of the shared tone and bag.
_DIRECT_WITH_OVERALL = (2.0, 0.3, 0.12, 0.09)
_DIRECT_FROM_TEXT = (2.0, 0.3, 1.2, 0.6)

_WORD_RATE, _PAIR_RATE = 0.25, 0.15
# A row's learning rate starts to fall once it has been seen about this often.
_DECAY_COUNT = 200
_TOPIC_FACTOR, _UNNAMED_FACTOR = 8.0, 0.3
_DIRECT_RATE, _HIDDEN_RATE = 0.03, 0.06
# The rates fall, and the average is updated, this many times an epoch.
_PARTS_PER_EPOCH = 4
# The higher, the more the average leans toward the latest weights.
_RECENCY = 2.5
# scripts/replica_constants.py compares other values of the next four.
# Two replicas merge their rows, and more often their dense weights, after this much work in all.
_ROUND_WORK, _STEP_WORK = 3 << 20, 1 << 18
# The dense weights take this share of the replicas' summed changes.
_DENSE_SHARE = 0.7
# A row has gone most of its way when its steps, times their rate, add up to this.
_SETTLING = 30.0
_SHARD_ROWS = 1 << 15


class Loss(NamedTuple):
    """The share of tokens that is dropped, and each loss's weight beside that of the ratings."""

    dropout: float = 0.22
    seeded: float = 0.1
    unseeded: float = 0.007
    text_only: float = 0.5
    overall: float = 1.5


class Targets(NamedTuple):
    """`ratings` are to be predicted, with the overall rating in column 0. `overall` is an input."""

    overall: Floats
    ratings: Floats32
    seeds: Ids
    loss: Loss = Loss()


class Rates(NamedTuple):
    """Learning rates, and the state of AdaGrad for the dense weights."""

    rows: Floats32
    lanes: Floats32
    dense: Floats32
    dense_gradients: Floats32
    dense_squares: Floats32


class RowSchedule(NamedTuple):
    """Rates that fall as a row is seen, like AdaGrad's, but with no squared gradients to store."""

    vocabulary: Vocabulary
    first_rates: Floats32
    decay: Floats32

    @classmethod
    def of(cls, vocabulary: Vocabulary, counts: Floats) -> "RowSchedule":
        rates = np.full(len(vocabulary), _WORD_RATE, np.float32)
        rates[vocabulary.first_pair :] = _PAIR_RATE
        return cls(vocabulary, rates, (counts / _DECAY_COUNT).astype(np.float32))

    def after(self, epochs: float) -> Floats32:
        return np.asarray(self.first_rates / np.sqrt(1 + self.decay * np.float32(epochs)))

    def merging_shares(self, rates: Floats32, share_of_corpus: float) -> Floats32:
        """How much of two replicas' summed changes a row takes, when each has read this share.

        They move a rare row for different reviews, so it takes the sum. They both bring a frequent
        row to the same place, so it takes the mean.
        """
        way = rates * self.decay * np.float32(_DECAY_COUNT * share_of_corpus / _SETTLING)
        return np.asarray((1 + np.exp(-way)) / 2)


def starting_weights(
    vocabulary: Vocabulary, seeding: Seeding, n_aspects: int, random: np.random.Generator
) -> Weights:
    """Seeds point to their aspects, and sentiment passes straight to the ratings."""
    weights = Weights.zeros(len(vocabulary), n_aspects)
    for words, lane in seeding.runs:
        rows = np.array([vocabulary.row_of[word] for word in words], np.int32)
        weights.rows[vocabulary.pair_rows(rows[None]) if len(rows) > 1 else rows, lane] = (
            _SEED_LOGIT
        )
    topic_bias, direct, level_bias, first, _ = dense_parts(weights.dense, weights.width)
    topic_bias[0, 0] = 1
    by_level = direct.reshape(LEVELS, DIRECT, -1)
    by_level[:-1, 1:] = np.array(_DIRECT_WITH_OVERALL)[:, None]
    by_level[-1, 1:] = np.array(_DIRECT_FROM_TEXT)[:, None]
    for layer in level_bias, first:
        layer[:] = random.normal(0, _HIDDEN_SPREAD, layer.shape)
    return weights


class Replica(NamedTuple):
    weights: Weights
    rates: Rates


class Trainer:
    """One copy of the network, trained on one fold's reviews and validated on the rest.

    If `replicated`, two replicas share the reviews and are merged often, so that two threads can
    work at once. There are two on any number of threads, so the result is the same.
    """

    def __init__(
        self,
        inputs: Inputs,
        targets: Targets,
        start: Weights,
        schedule: RowSchedule,
        fold: Fold,
        random: np.random.Generator,
        *,
        replicated: bool,
    ) -> None:
        self._inputs, self._targets, self._schedule = inputs, targets, schedule
        self._fold, self._random = fold, random
        self._parts_done = 0
        overall, truth = targets.overall[fold.train], targets.ratings[fold.train]
        # Before it has read anything, the network gives the lookup table.
        self._weights = start.copy()
        lookup = mean_given_overall(overall, truth.astype(np.float64), Levels(LEVELS - 1))
        direct, reach = dense_parts(self._weights.dense, start.width)[1], inputs.constants.reach
        direct[::DIRECT, : truth.shape[1]] = reach * np.arctanh((lookup - 3) / reach)
        self.average = self._weights.copy()
        copies = [self._weights.copy(), self._weights.copy()] if replicated else [self._weights]
        self._replicas = [Replica(weights, _rates(start, truth)) for weights in copies]

    def run_epoch(self, n_jobs: int | None = None) -> None:
        """One epoch. Recent weights are averaged, which takes most of the noise out of them."""
        order = self._random.permutation(self._fold.train)
        with Workers(n_jobs, idle) as workers:
            for part in np.array_split(order, _PARTS_PER_EPOCH):
                self._parts_done += 1
                row_rates = self._schedule.after(self._parts_done / _PARTS_PER_EPOCH)
                if len(self._replicas) == 1:
                    for reviews in steps(part, self._inputs.offsets, self._weights.width):
                        self._learn(row_rates, (self._replicas[0], reviews, self._seed()))
                else:
                    self._learn_in_rounds(row_rates, part, workers)
                workers.map(self._update_average, self._row_shards())
                _move_toward(self.average.dense, self._weights.dense, self._parts_done)

    def validate(self, n_jobs: int | None = None) -> Floats32:
        """The averaged network's outputs for the held-out reviews."""
        overall, lanes = self._targets.overall, self._targets.ratings.shape[1]
        summed = Summed.of(self.average, self._schedule.vocabulary, self.average.finest_step())
        return run_in_steps(self._inputs, summed, self._fold.held_out, overall, lanes, n_jobs)

    def _seed(self) -> int:
        return int(self._random.integers(1 << 63))

    def _row_shards(self) -> list[slice]:
        starts = range(0, len(self._weights.rows), _SHARD_ROWS)
        return [slice(start, start + _SHARD_ROWS) for start in starts]

    def _learn(self, row_rates: Floats32, task: tuple[Replica, Ints, int]) -> None:
        (weights, rates), reviews, seed = task
        rates = rates._replace(rows=row_rates)
        fastest(clause_learn).learn(self._inputs, weights, self._targets, rates, reviews, seed)

    def _learn_in_rounds(self, row_rates: Floats32, part: Ints, workers: Workers) -> None:
        offsets, dense_share = self._inputs.offsets, np.full(1, _DENSE_SHARE, np.float32)
        dense = [self._weights.dense[None], *(one.weights.dense[None] for one in self._replicas)]
        work = work_until(part, offsets)
        total = work.max(initial=0)
        n_rounds = 1 + total // _ROUND_WORK
        n_steps = 1 + total // n_rounds // min(_STEP_WORK, 2 * step_size(self._weights.width))
        # Equal work keeps one thread from waiting for the other.
        cuts = np.searchsorted(work, np.linspace(0, total, 2 * n_steps * n_rounds + 1)[1:-1])
        pieces = iter(np.split(part, cuts))
        shares = self._schedule.merging_shares(row_rates, len(part) / len(offsets) / n_rounds / 2)
        for _ in range(n_rounds):
            for _ in range(n_steps):
                tasks = [(replica, next(pieces), self._seed()) for replica in self._replicas]
                workers.map(partial(self._learn, row_rates), tasks)
                fastest(clause_learn).merge(*dense, dense_share)
            workers.map(partial(self._merge_rows, shares), self._row_shards())

    def _merge_rows(self, shares: Floats32, rows: slice) -> None:
        first, second = (replica.weights.rows[rows] for replica in self._replicas)
        fastest(clause_learn).merge(self._weights.rows[rows], first, second, shares[rows])

    def _update_average(self, rows: slice) -> None:
        _move_toward(self.average.rows[rows], self._weights.rows[rows], self._parts_done)


def _move_toward(average: Floats32, latest: Floats32, parts_done: int) -> None:
    average -= latest
    average *= np.float32(1 - _RECENCY / (parts_done + _RECENCY - 1))
    average += latest


def _rates(start: Weights, truth: Floats32) -> Rates:
    lanes = np.full((2, start.width), _UNNAMED_FACTOR, np.float32)
    lanes[0] = _TOPIC_FACTOR
    # An aspect that nobody rated has no sentiment of its own to learn.
    lanes[1, : truth.shape[1]] = ~np.isnan(truth).all(axis=0)
    dense, gradients, squares = aligned_zeros(3, len(start.dense))
    dense[:], squares[:] = _HIDDEN_RATE, 1
    for part in dense_parts(dense, start.width)[:2]:
        part[:] = _DIRECT_RATE
    unset = np.zeros(0, np.float32)
    return Rates(unset, lanes.ravel(), dense, gradients, squares)
