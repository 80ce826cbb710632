"""The kernel call that infers reviews' topics and weights from LARAM's parameters."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastaspect._kernels import fastest
from fastaspect._kernels.laram import laram
from fastaspect._kernels.layout import aligned_zeros, padded
from fastaspect._utils.arrays import Floats, Floats32, Ids, Ints, shard_rows
from fastaspect._utils.limits import MAX_TABLE_CELLS, check_limit
from fastaspect.text.flat import Tokens

_SHARD_TOKENS = 1 << 19
_PADDING_CONCENTRATION = 1e-12


class Posteriors(NamedTuple):
    """As (reviews, topics): the segments on each topic, the stars that they add to the overall
    rating, and the mean and variance of the review's weight, as a multiple of the usual one."""

    mass: Floats
    totals: Floats
    means: Floats
    variances: Floats


class Clauses(NamedTuple):
    """The clauses with a word that tells a topic, as runs of tokens.

    A clause's `sentiment` is the stars that it would add to the overall rating as a whole review.
    """

    reviews: Ints
    starts: Ints
    stops: Ints
    topics: Ints
    shares: Floats32
    sentiments: Floats32


class Outcome(NamedTuple):
    posteriors: Posteriors
    clauses: Clauses
    word_bound: float
    squared_error: float


class Tally(NamedTuple):
    """One shard's statistics, and the words that it met.

    float32 loses what is added to a large count, so each shard counts afresh. It meets few of a
    large corpus's words, and only their rows are cleared.
    """

    statistics: Floats32
    met: NDArray[np.uint8]

    @classmethod
    def like(cls, table: Floats32) -> "Tally":
        return cls(aligned_zeros(*table.shape), np.zeros(len(table), np.uint8))

    def move_to(self, totals: Floats) -> None:
        fastest(laram).drain(self.statistics, self.met, totals)


@dataclass(frozen=True, eq=False)
class Inference:
    """Inference on one corpus. `ratings` are the overall ratings less their mean in training."""

    tokens: Tokens
    word_ids: Ids
    ratings: Floats32
    n_common: int
    n_topics: int
    by_word: bool
    concentration: float
    weight_variance: float

    def shards(self) -> list[tuple[int, int]]:
        # A review counts as some tokens too, so that a shard of empty ones is bounded.
        offsets = self.tokens.offsets
        return shard_rows(offsets + 8 * np.arange(len(offsets)), _SHARD_TOKENS)

    def run(
        self,
        table: Floats32,
        noise: float,
        rows: tuple[int, int],
        tally: Tally | None = None,
    ) -> Outcome:
        """Infer some reviews. Given a `tally`, add their words to it and list no clause."""
        first, stop = rows
        offsets, width = self.tokens.offsets[first : stop + 1], padded(self.n_topics)
        longest = int(np.diff(offsets).max(initial=0)) + 1
        check_limit("a review's words times the topics", longest * width, MAX_TABLE_CELLS)
        concentration = np.full(width, _PADDING_CONCENTRATION, np.float32)
        concentration[: self.n_topics] = self.concentration
        posteriors = aligned_zeros(stop - first, 4, width)
        capacity = offsets[-1] - offsets[0] if tally is None else 0
        clauses, readings = np.empty((capacity, 3), np.int64), np.empty((capacity, 2), np.float32)
        word_bound, squared_error, n_clauses = fastest(laram).infer(
            self.tokens.codes,
            offsets,
            self.word_ids,
            self.ratings[first:stop],
            table,
            concentration,
            self.n_common,
            self.by_word,
            noise,
            self.weight_variance,
            aligned_zeros(longest, 4, width),
            np.empty((2, longest), np.int32),
            posteriors,
            tally.statistics if tally else None,
            tally.met if tally else None,
            clauses,
            readings,
        )
        by_kind = posteriors[..., : self.n_topics].transpose(1, 0, 2)
        starts, stops, topics = clauses[:n_clauses].T.copy()
        reviews = first + np.searchsorted(offsets, starts, side="right") - 1
        return Outcome(
            Posteriors(*by_kind.astype(np.float64, order="C")),
            Clauses(reviews, starts, stops, topics, *readings[:n_clauses].T.copy()),
            word_bound,
            squared_error,
        )


def word_table(log_topics: Floats32 | Floats, *others: Floats32 | Floats) -> Floats32:
    """The kernel's table: log ε, β and any search direction. One more word keeps it non-empty."""
    n_words, n_topics = log_topics.shape
    table = aligned_zeros(n_words + 1, 3, padded(n_topics))
    for row, values in enumerate((log_topics, *others)):
        table[:-1, row, :n_topics] = values
    return table
