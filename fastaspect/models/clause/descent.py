"""Trains ClauseRater's network: folds, learning rates, weight averaging and early stopping."""

from typing import NamedTuple

import numpy as np

from fastaspect._kernels import clause_learn, fastest
from fastaspect.arrays import Floats, Floats32, Ids, Ints
from fastaspect.models.clause.network import (
    DIRECT,
    LEVELS,
    Reader,
    Weights,
    dense_parts,
    run,
    steps,
)
from fastaspect.models.clause.seeding import Seeding
from fastaspect.models.clause.vocabulary import Vocabulary
from fastaspect.priors import mean_given_overall
from fastaspect.scale import Levels

T = dict(rate=.2, f0=200, pair=.6, la=9, own=1.0, lat=.3, dense=.03, mlp=.06, dropout=.18, seeded=.05, unseeded=.01, text=.5, overall=1.5, seed_init=4, snaps=4, mem=2.5, u=2,
  gamma=1.5, delta=.1, slope=-.2, att=0, lam=300, e=[0,0,0,0,0,0,0], n0=5, folds=5, tol=1e-3, fpow=.5,init=.15)


class Loss(NamedTuple):
    """The share of tokens that is dropped, and each loss's weight beside that of the ratings."""

    dropout: float
    seeded: float
    unseeded: float
    text_only: float
    overall: float


class Lesson(NamedTuple):
    """What there is to learn from. Column 0 of `truth` is the overall rating to predict."""

    overall: Floats
    truth: Floats32
    seeds: Ids
    loss: Loss


class Rates(NamedTuple):
    """Learning rates, and the state of AdaGrad for the dense weights."""

    rows: Floats32
    lanes: Floats32
    dense: Floats32
    dense_gradients: Floats32
    dense_squares: Floats32


def starting_weights(
    vocabulary: Vocabulary, seeding: Seeding, n_aspects: int, random: np.random.Generator
) -> Weights:
    """Seeds point to their aspects, and sentiment passes straight to the ratings."""
    weights = Weights.zeros(len(vocabulary), n_aspects)
    for words, lane in seeding.runs:
        rows = [vocabulary.row_of[word] for word in words]
        if len(rows) > 1:
            rows = vocabulary.first_pair + np.flatnonzero((vocabulary.pairs == rows).all(axis=1))
        weights.rows[rows, lane] = T["seed_init"]
    topic_bias, direct, level_bias, first, _ = dense_parts(weights.dense, weights.width)
    topic_bias[0, 0] = 1
    by_level = direct.reshape(LEVELS, DIRECT, -1)
    by_level[:-1, 1:] = np.array([T["u"], 0.3, 0.12, 0.09])[:, None]
    by_level[-1, 1:] = np.array([T["u"], 0.3, 1.2, 0.6])[:, None]
    for layer in level_bias, first:
        layer[:] = random.normal(0, T["init"], layer.shape)
    return weights


class Student:
    """One copy of the network, which learns from some reviews and is examined on others."""

    def __init__(
        self,
        reader: Reader,
        lesson: Lesson,
        start: Weights,
        row_counts: Floats,
        first_pair: int,
        fold: tuple[Ints, Ints],
        random: np.random.Generator,
    ) -> None:
        self._reader, self._lesson, self._random = reader, lesson, random
        self._studied, self.held_out = fold
        self._weights = start.copy()
        width, lanes = start.width, lesson.truth.shape[1]

        overall, truth = lesson.overall[self._studied], lesson.truth[self._studied]
        lookup = mean_given_overall(overall, truth.astype(np.float64), Levels(LEVELS - 1))
        reach = reader.constants.reach
        direct = dense_parts(self._weights.dense, width)[1]
        direct[::DIRECT, :lanes] = reach * np.arctanh((lookup - 3) / reach)
        self.average = self._weights.copy()

        self._counts = (row_counts / T["f0"]).astype(np.float32)
        self._first_pair = first_pair
        lane_rates = np.full((2, width), T["lat"], np.float32)
        lane_rates[0], lane_rates[1, 0] = T["la"], 1
        # An aspect that nobody rated has no sentiment of its own to learn.
        lane_rates[1, 1:lanes] = T["own"] * ~np.isnan(truth[:, 1:]).all(axis=0)
        dense_rates = np.full_like(start.dense, T["mlp"])
        for part in dense_parts(dense_rates, width)[:2]:
            part[:] = T["dense"]
        gradients, squares = np.zeros_like(start.dense), np.ones_like(start.dense)
        self._rates = Rates(self._counts, lane_rates.ravel(), dense_rates, gradients, squares)
        self._stretches = 0

    def study(self) -> None:
        """One epoch. Recent weights are averaged, which takes most of the noise out of them."""
        order = self._random.permutation(self._studied)
        for stretch in np.array_split(order, T["snaps"]):
            self._stretches += 1
            # What AdaGrad would arrive at, without a second cache line for each feature.
            seen = self._counts * np.float32(self._stretches / T["snaps"])
            row_rates = np.float32(T["rate"]) / np.sqrt(1 + seen)
            row_rates[self._first_pair :] *= T["pair"]
            rates = self._rates._replace(rows=row_rates)
            for reviews in steps(stretch, self._reader.offsets, self._weights.width):
                seed = int(self._random.integers(1 << 63))
                fastest(clause_learn).learn(
                    self._reader, self._weights, self._lesson, rates, reviews, seed
                )
            share = np.float32(T["mem"] / (self._stretches + T["mem"] - 1))
            for average, latest in zip(self.average, self._weights, strict=True):
                average -= latest
                average *= 1 - share
                average += latest

    def sit_exam(self) -> Floats32:
        """The averaged network's outputs for the held-out reviews."""
        reader, lesson = self._reader, self._lesson
        return np.concatenate(
            [
                run(reader, self.average, reviews, lesson.overall, lesson.truth.shape[1])
                for reviews in steps(self.held_out, reader.offsets, self.average.width)
            ],
            axis=1,
        )
