"""The accurate network: a small transformer that gives each token its vectors and its logits."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastaspect._kernels import fastest
from fastaspect._kernels.common.constants import LANES
from fastaspect._kernels.general import transformer as kernel
from fastaspect._kernels.general.matching import Output
from fastaspect._kernels.general.transformer import Size
from fastaspect._kernels.layout import aligned_zeros
from fastaspect._utils.arrays import Floats32, Ids, offsets_of, row_of_each, shard_rows
from fastaspect._utils.storage import Record, pack_strings
from fastaspect._utils.threads import Workers
from fastaspect.errors import InputError
from fastaspect.models.base.claims import Claims
from fastaspect.models.base.opinions import PhraseMeanings
from fastaspect.models.general.matcher import WEIGHT_RANGE, Matcher, Topics
from fastaspect.models.general.passages import LONGEST_PASSAGE, N_SECTIONS, Passages, as_phrases
from fastaspect.text import tokenize
from fastaspect.text.flat import FLAG_BITS
from fastaspect.text.word_pieces import END, START, UNKNOWN, PieceVocabulary

# The pieces of one call of the kernel, whose rows then stay in the cache; and of a thread's turn.
_STEP_PIECES, _TURN_PIECES = 96, 768
_WIDEST, _MOST_LAYERS = 4096, 48


class TokenStates(NamedTuple):
    """Each token's topic vector, its logits in the lanes of `matching.Output`, and its claim.

    Topics tell what a clause is about, and claims what it says of that.
    """

    topics: NDArray[np.int8]
    outputs: Floats32
    claims: NDArray[np.int8]

    @classmethod
    def zeros(cls, n_tokens: int, dimensions: int) -> "TokenStates":
        topics = np.zeros((n_tokens, dimensions), np.int8)
        return cls(topics, np.zeros((n_tokens, LANES), np.float32), topics.copy())

    def part(self, first: int, after: int) -> "TokenStates":
        return TokenStates._make(column[first:after] for column in self)


@dataclass(frozen=True, eq=False)
class Transformer:
    """The weights as transformer.pyx takes them.

    `matrices` and `vectors` lie in the order of `parts`: a norm has its gains and shifts, and a
    product its matrix and its outputs' steps, summed weights and biases.
    """

    pieces: tuple[str, ...]
    embeddings: NDArray[np.int8]
    steps: Floats32
    positions: Floats32
    sections: Floats32
    layers: Ids
    matrices: NDArray[np.int8]
    vectors: Floats32
    dimensions: int
    matcher: Matcher

    @cached_property
    def vocabulary(self) -> PieceVocabulary:
        return PieceVocabulary(self.pieces)

    @cached_property
    def _aligned(self) -> tuple[NDArray[np.int8], Floats32]:
        matrices = aligned_zeros(len(self.matrices) // 4).view(np.int8)
        vectors = aligned_zeros(len(self.vectors))
        matrices[:], vectors[:] = self.matrices, self.vectors
        return matrices, vectors

    def read(
        self, passages: Passages, workers: Workers, advance: Callable[[int], object]
    ) -> TokenStates:
        """The states of the passages' tokens. `advance` is told of the tokens as they are done."""
        states = TokenStates.zeros(len(passages.bounds), self.dimensions)
        offsets, firsts, width = passages.offsets, passages.first_tokens, self.embeddings.shape[1]
        widest = max(n_outputs for _, n_outputs in parts(width, self.layers, self.dimensions))
        weights = self.embeddings, self.steps, self.positions, self.sections, self.layers
        aligned = self._aligned

        def read_turn(turn: tuple[int, int]) -> None:
            own = offsets[turn[0] : turn[1] + 1]
            steps = np.array(shard_rows(own - own[0], _STEP_PIECES)) + turn[0]
            n_rows = int(np.diff(offsets[steps]).max()) + Size.SPARE_ROWS
            scratch = (
                aligned_zeros(n_rows, width),
                aligned_zeros(n_rows, widest),
                aligned_zeros(n_rows, widest // 4).view(np.uint8),
                aligned_zeros(n_rows, 2),
                aligned_zeros(n_rows + int(self.layers[:, 1].max()), Size.PANEL),
            )
            for first, after in steps.tolist():
                tokens = slice(firsts[first], firsts[after])
                fastest(kernel).read_passages(
                    passages.pieces, passages.sections, offsets[first : after + 1],
                    passages.bounds[tokens], *weights, *aligned, *scratch,
                    *states.part(tokens.start, tokens.stop),
                )  # fmt: skip
            advance(int(firsts[turn[1]] - firsts[turn[0]]))

        workers.map(read_turn, shard_rows(offsets, _TURN_PIECES))
        return states

    def phrase_vectors(self, phrases: Sequence[str]) -> Floats32:
        return self.read_phrases(phrases).vectors

    def read_phrases(
        self, phrases: Sequence[str], read: Callable[[Passages], TokenStates] | None = None
    ) -> PhraseMeanings:
        """Of English words or phrases. One with no tokens gets 0.

        `read` may stand in for this network's own, to spare passages that were read before.
        """
        tokens = tokenize(phrases, "en")
        table, words = as_phrases(tokens.offsets), self.vocabulary.split(tokens.words)
        ids, owners = tokens.codes >> FLAG_BITS, np.arange(len(table))
        passages = Passages.of(self.vocabulary, words, ids, table, owners)
        states = read(passages) if read else self.read(passages, Workers(None), int)
        lengths = np.minimum(np.diff(tokens.offsets), LONGEST_PASSAGE)
        ends, is_read = offsets_of(lengths), lengths > 0
        table[:, 0], table[:, 1] = ends[:-1][is_read], ends[1:][is_read]
        vectors = np.zeros((len(phrases), self.dimensions), np.float32)
        vectors[is_read] = Topics.of_tokens(states.topics).of_clauses(
            np.arange(ends[-1], dtype=np.int32), table, states.outputs
        )
        # In a phrase, this lane has the logit that it is no good name for a theme.
        flaws = np.bincount(row_of_each(ends), states.outputs[:, Output.VAGUE], len(phrases))
        claims = Claims(states.claims, ends[:-1], ends[1:])
        return PhraseMeanings(vectors, claims, -flaws / lengths.clip(1))

    def pack(self) -> dict[str, Any]:
        names = "embeddings", "steps", "positions", "sections", "layers", "matrices", "vectors"
        own = {name: getattr(self, name) for name in (*names, "dimensions")}
        return own | pack_strings("pieces", self.pieces) | self.matcher.pack()

    @classmethod
    def unpack(cls, record: Record, dimensions: int) -> "Transformer":
        """`dimensions` are those of the word table, whose space it must share."""
        pieces = record.strings("pieces")
        embeddings = record.array("embeddings", np.int8, len(pieces), None, within=None)
        layers = record.array("layers", np.int32, None, 3, within=(1, _WIDEST))
        width, (attention, head, inner) = embeddings.shape[1], layers.T
        if (
            not {UNKNOWN, START, END} <= set(pieces)
            or record.value("dimensions", int) != dimensions
            or not (0 < len(layers) <= _MOST_LAYERS and 0 < width <= _WIDEST)
            or np.any(np.r_[width, attention, inner] % Size.COLUMNS)
            or np.any(np.r_[head % Size.HEAD_COLUMNS, attention % head])
        ):
            raise InputError("the accurate network's sizes do not fit together")
        sizes = list(parts(width, layers, dimensions))
        n_weights = sum(n_inputs * n_outputs for n_inputs, n_outputs in sizes)
        n_numbers = sum((3 if n_inputs else 2) * n_outputs for n_inputs, n_outputs in sizes)
        largest = int(Size.LARGEST_WEIGHT)

        def floats(name: str, *shape: int | None) -> Floats32:
            return record.array(name, np.float32, *shape, within=WEIGHT_RANGE)

        if not len(positions := floats("positions", None, width)):
            raise InputError("the accurate network has no positions")
        return cls(
            pieces,
            embeddings,
            floats("steps", len(pieces)),
            positions,
            floats("sections", N_SECTIONS, width),
            layers,
            record.array("matrices", np.int8, n_weights, within=(-largest, largest)),
            floats("vectors", n_numbers),
            dimensions,
            Matcher.unpack(record),
        )


def parts(width: int, layers: Ids, dimensions: int) -> Iterator[tuple[int, int]]:
    """Each product's numbers of inputs and outputs, in the order of use. A norm has no inputs."""
    yield 0, width
    for attention, _, inner in layers.tolist():
        yield from ((width, 3 * attention), (attention, width), (0, width))
        yield from (*pairwise((width, inner, width)), (0, width))
    yield width, -(-(2 * dimensions + LANES) // Size.COLUMNS) * Size.COLUMNS
