"""From a network's tokens to aspects: which each clause is about, and what it says of them."""

from dataclasses import dataclass, fields
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastaspect._kernels import fastest
from fastaspect._kernels.common.constants import LANES
from fastaspect._kernels.general import matching
from fastaspect._kernels.general.segments import Limit
from fastaspect._kernels.layout import aligned_zeros, padded, vector_rows
from fastaspect._utils.arrays import Floats32, Ids, Ints
from fastaspect._utils.storage import Record
from fastaspect.errors import InputError
from fastaspect.text.word_table import unit

WEIGHT_RANGE = (-1e3, 1e3)


class Topics(NamedTuple):
    """The topic vectors of some terms: each is the sum of two `rows` of `table`."""

    table: NDArray[np.int8]
    rows: Ids

    @classmethod
    def of_tokens(cls, table: NDArray[np.int8]) -> "Topics":
        """Each token is a term of its own."""
        return cls(table, np.arange(len(table), dtype=np.int32).repeat(2).reshape(-1, 2))

    def of_clauses(self, terms: Ids, clauses: Ints, outputs: Floats32) -> Floats32:
        """Each clause's unit vector. `terms` and `outputs` are those of the tokens."""
        vectors = np.empty((len(clauses), self.table.shape[1]), np.float32)
        fastest(matching).clause_vectors(*self, terms, clauses, outputs, vectors)
        return unit(vectors)


@dataclass(frozen=True, eq=False)
class Matcher:
    """The two perceptrons of docs/general-model.md, as matching.pyx takes them.

    `focus` is how far an aspect's words draw attention, and `to_stars` the slope and intercept
    from a review's sentiment to the logit of its stars.
    """

    term_layers: Floats32
    clause_layers: Floats32
    focus: Floats32
    to_stars: Floats32

    def match_terms(
        self, topics: Topics, rarities: Floats32, seeds: Floats32, matches: Floats32
    ) -> None:
        """Fills `matches`, which is (terms, 3, padded aspects). `seeds` is from `seed_lanes`."""
        kernel = fastest(matching)
        kernel.match_terms(*topics, rarities, seeds, self.term_layers, self.focus[0], matches)

    def match_clauses(
        self, terms: Ids, clauses: Ints, outputs: Floats32, matches: Floats32
    ) -> tuple[Floats32, Floats32]:
        """The clauses' pooled outputs, and their three logits for each aspect."""
        width = matches.shape[2]
        pooled = np.empty((len(clauses), LANES), np.float32)
        said = np.empty((len(clauses), 3, width), np.float32)
        if len(clauses):
            scratch = aligned_zeros(Limit.LONGEST_CLAUSE + 2, width)
            fastest(matching).match_clauses(
                terms, clauses, outputs, matches, self.clause_layers, scratch, pooled, said
            )
        return pooled, said

    def pack(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @classmethod
    def unpack(cls, record: Record) -> "Matcher":
        def perceptron(name: str, n_features: int) -> Floats32:
            layers = record.array(name, np.float32, None, within=WEIGHT_RANGE)
            if len(layers) % (n_features + 2) != 1:
                raise InputError(f"{name} has the wrong length")
            return layers

        return cls(
            perceptron("term_layers", matching.Size.TERM_FEATURES),
            perceptron("clause_layers", matching.Size.CLAUSE_FEATURES),
            record.array("focus", np.float32, 1, within=WEIGHT_RANGE),
            record.array("to_stars", np.float32, 2, within=WEIGHT_RANGE),
        )


def seed_lanes(seeds: list[Floats32]) -> Floats32:
    """Each aspect's unit vectors, laid along the lanes. Repeats fill gaps and change no maximum."""
    most = max(map(len, seeds))
    full = [np.vstack([unit(own.sum(axis=0)), own[np.arange(most) % len(own)]]) for own in seeds]
    full += full[:1] * (padded(len(full)) - len(full))
    blocks = np.reshape(full, (-1, LANES, *full[0].shape))
    return vector_rows(blocks.transpose(0, 2, 3, 1))
