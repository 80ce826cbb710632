"""The weights of ClauseRater's network, and running it over a corpus."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastaspect._kernels import fastest
from fastaspect._kernels.clause import clause_rate
from fastaspect._kernels.clause.clause_constants import DIRECT, HIDDEN, LEVELS, POOLS
from fastaspect._kernels.layout import aligned_zeros, padded
from fastaspect._utils.arrays import Floats, Floats32, Ids, Ints
from fastaspect._utils.storage import Record
from fastaspect._utils.threads import map_shards
from fastaspect.errors import InputError
from fastaspect.models.base.calibration import Signals
from fastaspect.models.clause.headings import HEADING_SHIFT, SIDE_PARTS, find_sides
from fastaspect.models.clause.vocabulary import Slots, Vocabulary
from fastaspect.text.flat import Tokens

_FINEST_STEP = 2.0**-9
_LARGEST_STEP_COUNT = 4095
_LARGEST_WEIGHT = 1e4


class Constants(NamedTuple):
    """The numbers in the network's equations that are not learnt. A model saves them."""

    # Added to the divisor of each mean over clauses.
    damping: float = 1.0
    # The share of a clause's topic logits that passes to the next clause.
    carry: float = 0.3
    # How many stars a rating can lie from 3.
    reach: float = 2.3
    # The factor on the sentiment of a negated word.
    flip: float = -0.7
    # Added to the number of tokens of a clause, and of a review, before scaling by its root.
    clause_padding: float = 2.0
    review_padding: float = 20.0
    # Factors on the whole review's summed topic logits and sentiments.
    topic_bag: float = 0.02
    sentiment_bag: float = 0.067
    # The topic weight above which a clause mentions an aspect.
    mention: float = 0.33
    # In tokens: how far a negation reaches, and the shortest clause that a comma can end.
    negation_scope: float = 3.0
    shortest_clause: float = 3.0

    @classmethod
    def unpack(cls, record: Record) -> "Constants":
        values = record.array("constants", np.float64, len(cls._fields), within=(-1e3, 1e3))
        self = cls(*values.tolist())
        divisors = self.damping, self.reach, self.clause_padding, self.review_padding, self.mention
        if min(divisors) < 1e-3:
            raise InputError("constants holds a value that must be positive and is not")
        return self


class Weights(NamedTuple):
    """A row of topic logits and sentiments for each feature, and all other weights end to end."""

    rows: Floats32
    dense: Floats32

    @classmethod
    def zeros(cls, n_features: int, n_aspects: int) -> "Weights":
        width = padded(n_aspects + 1)
        size = sum(rows * columns for rows, columns in _dense_shapes(width))
        return cls(aligned_zeros(n_features, 2 * width), aligned_zeros(size))

    @property
    def width(self) -> int:
        return int(self.rows.shape[1]) // 2

    def finest_step(self) -> float:
        """The step to round the rows to. The sum of three then fits into 16 bits."""
        largest = max(-float(self.rows.min()), float(self.rows.max()))
        return float(np.float32(max(largest / _LARGEST_STEP_COUNT, _FINEST_STEP)))

    def in_steps(self, step: float) -> NDArray[np.int16]:
        steps = self.rows / np.float32(step)
        return np.asarray(np.rint(steps, out=steps), np.int16)

    def copy(self) -> "Weights":
        copy = Weights(*(aligned_zeros(*part.shape) for part in self))
        copy.rows[:], copy.dense[:] = self
        return copy

    @staticmethod
    def mean(copies: list["Weights"]) -> "Weights":
        totals = Weights(*(aligned_zeros(*part.shape) for part in copies[0]))
        for total, *parts in zip(totals, *copies, strict=True):
            for part in parts:
                total += part
            total /= len(parts)
        return totals


class Summed(NamedTuple):
    """Weights for rating, in which one row holds all that a token adds.

    A pair's row includes its second word's and that word's stem's. A word's own row is as it was,
    for negations, and its sum with its stem's lies `first_sum` rows further on. Rows are counted
    in steps, so that twice as many fit into a cache.
    """

    rows: NDArray[np.int16]
    step: float
    first_sum: int
    dense: Floats32

    @classmethod
    def of(cls, weights: Weights, vocabulary: Vocabulary, step: float) -> "Summed":
        size, first_pair, stems = len(vocabulary), vocabulary.first_pair, vocabulary.stem_rows
        rows = aligned_zeros(size + len(stems), weights.width).view(np.int16)
        rows[:size] = weights.in_steps(step)
        rows[size:] = rows[: len(stems)] + rows.take(stems, axis=0)
        rows[first_pair:size] += rows[size:].take(vocabulary.pairs[:, 1], axis=0)
        return cls(rows, step, size, weights.dense)

    @property
    def width(self) -> int:
        return int(self.rows.shape[1]) // 2


def dense_parts(dense: Floats32, width: int) -> list[Floats32]:
    """Views of the topic bias, the direct weights, the level bias and the two layers."""
    shapes = _dense_shapes(width)
    parts = np.split(dense, np.cumsum([rows * columns for rows, columns in shapes])[:-1])
    return [part.reshape(shape) for part, shape in zip(parts, shapes, strict=True)]


def _dense_shapes(width: int) -> list[tuple[int, int]]:
    inputs = POOLS * width + 1
    return [
        (1, width),
        (LEVELS * DIRECT, width),
        (LEVELS, HIDDEN),
        (inputs, HIDDEN),
        (HIDDEN, width),
    ]


class Inputs(NamedTuple):
    """A corpus's tokens with what the kernels need to find their features."""

    codes: NDArray[np.uint32]
    offsets: Ints
    words: Ids
    slots: Slots
    constants: Constants
    sides: NDArray[np.int8]
    heading_shift: float = HEADING_SHIFT / SIDE_PARTS

    @classmethod
    def of(
        cls, tokens: Tokens, vocabulary: Vocabulary, constants: Constants, n_jobs: int | None = None
    ) -> "Inputs":
        words = vocabulary.describe(tokens.lines, n_jobs)
        sides = find_sides(tokens, words[:, 3], n_jobs)
        return cls(tokens.codes, tokens.offsets, words, vocabulary.slots, constants, sides)


class Outputs(NamedTuple):
    """Each is (reviews, 1 + aspects), where column 0 is the overall rating or "general"."""

    stars: Floats32
    stars_from_text: Floats32
    contrast: Floats32
    attention: Floats32
    mentions: Floats32

    def signals(self) -> Signals:
        aspects = self.stars, self.stars_from_text, self.contrast, self.attention
        return Signals(self.stars_from_text[:, 0], *(table[:, 1:] for table in aspects))


def run(inputs: Inputs, weights: Summed, reviews: Ints, overall: Floats, lanes: int) -> Floats32:
    """The fields of `Outputs` as one array. `overall` has a value for each review of the corpus."""
    out = np.empty((len(Outputs._fields), len(reviews), lanes), np.float32)
    fastest(clause_rate).rate(inputs, weights, reviews, overall, out)
    return out


def run_in_steps(
    inputs: Inputs,
    weights: Summed,
    reviews: Ints,
    overall: Floats,
    lanes: int,
    n_jobs: int | None = None,
) -> Floats32:
    """As `run`, in calls that are short enough for Ctrl-C to get through."""
    parts = steps(reviews, inputs.offsets, weights.width)
    outputs = map_shards(lambda part: run(inputs, weights, part, overall, lanes), parts, n_jobs)
    return np.concatenate(outputs, axis=1)


def step_size(width: int) -> int:
    """The number of tokens that one call of a kernel gets through quickly."""
    return (1 << 23) // width


def work_until(reviews: Ints, offsets: Ints) -> Ints:
    """The running total of the reviews' cost, in tokens."""
    # The dense layers cost about as much as 50 tokens.
    return np.cumsum(offsets[reviews + 1] - offsets[reviews] + 50)


def steps(reviews: Ints, offsets: Ints, width: int) -> list[Ints]:
    """The reviews in runs of about `step_size` tokens."""
    cuts = np.flatnonzero(np.diff(work_until(reviews, offsets) // step_size(width))) + 1
    return np.split(reviews, cuts)


@dataclass(frozen=True, eq=False)
class Network:
    """A trained network. Its rows are whole multiples of `step`, which makes its file small."""

    vocabulary: Vocabulary
    constants: Constants
    weights: Weights
    step: float

    @classmethod
    def rounded(cls, vocabulary: Vocabulary, constants: Constants, weights: Weights) -> "Network":
        """Round the rows in place, so that saving them loses nothing."""
        step = weights.finest_step()
        np.multiply(weights.in_steps(step), np.float32(step), out=weights.rows)
        return cls(vocabulary, constants, weights, step)

    @cached_property
    def summed(self) -> Summed:
        return Summed.of(self.weights, self.vocabulary, self.step)

    def inputs(self, tokens: Tokens, n_jobs: int | None = None) -> Inputs:
        return Inputs.of(tokens, self.vocabulary, self.constants, n_jobs)

    def pack(self) -> dict[str, Any]:
        return {
            **self.vocabulary.pack(),
            "constants": np.array(self.constants, np.float64),
            "rows": self.weights.in_steps(self.step),
            "row_step": self.step,
            "dense": self.weights.dense,
        }

    @classmethod
    def unpack(cls, record: Record, n_aspects: int) -> "Network":
        vocabulary = Vocabulary.unpack(record)
        columns = 2 * padded(n_aspects + 1)
        whole = record.array("rows", np.int16, len(vocabulary), columns, within=None)
        step = record.value("row_step", float)
        if not 1e-9 <= step <= _LARGEST_WEIGHT:
            raise InputError("row_step is out of range")
        weights = Weights.zeros(len(vocabulary), n_aspects)
        # Row 0 stands for no feature, and must stay 0.
        np.multiply(whole[1:], np.float32(step), out=weights.rows[1:])
        bounds = -_LARGEST_WEIGHT, _LARGEST_WEIGHT
        weights.dense[:] = record.array("dense", np.float32, len(weights.dense), within=bounds)
        return cls(vocabulary, Constants.unpack(record), weights, step)
