"""The general model's weights apart from its words: the sentiment network and the matcher."""

from dataclasses import dataclass, fields
from functools import cache, cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastaspect._kernels.common.constants import LANES
from fastaspect._kernels.general import lstm, matching
from fastaspect._kernels.layout import aligned_zeros, vector_rows
from fastaspect._utils import storage
from fastaspect._utils.arrays import Floats32
from fastaspect.text.word_table import EMBEDDING, FOLDER, WordTable, english_table

_STATE, _HIDDEN = int(lstm.Size.STATE), int(lstm.Size.HIDDEN)
_UNITS = int(matching.Size.UNITS)
# The LSTM's arrays end in (direction, gate, unit); the gates are input, forget, candidate, output.
_SHAPES = {
    "inputs": (EMBEDDING, 2, 4, _STATE),
    "sections": (3, 2, 4, _STATE),
    "recurrent": (_STATE, 2, 4, _STATE),
    "hidden": (2 * _STATE + 1, _HIDDEN),
    "output": (_HIDDEN + 1, LANES),
    "term_layers": (_UNITS * (matching.Size.TERM_FEATURES + 2) + 1,),
    "clause_layers": (_UNITS * (matching.Size.CLAUSE_FEATURES + 2) + 1,),
    "focus": (1,),
    "to_stars": (2,),
}


class Matrix(NamedTuple):
    """Weights as the 16-bit integers that lstm.pyx multiplies, and the worth of 1 in a product."""

    pairs: NDArray[np.int16]
    step: float

    @classmethod
    def of(cls, weights: Floats32, largest_input: int, input_of_one: int) -> "Matrix":
        """`weights` end in (inputs, outputs). No sum of products can overflow 32 bits."""
        sizes = np.abs(weights, dtype=np.float64)
        step = max(sizes.max() / 32_767, sizes.sum(axis=-2).max() * largest_input / 2**30, 1e-12)
        whole = np.rint(weights / step).reshape(-1, 2, weights.shape[-1]).transpose(0, 2, 1)
        pairs = aligned_zeros(whole.size // 2).view(np.int16)
        pairs[:] = whole.ravel()
        return cls(pairs, step / input_of_one)


class LaidOut(NamedTuple):
    """The LSTM's weights as lstm.pyx reads them."""

    inputs: Matrix
    sections: Floats32
    recurrent: Matrix
    hidden: Matrix
    hidden_bias: Floats32
    output: Floats32


@dataclass(frozen=True, eq=False)
class Network:
    """`sections` holds the gates' biases for prose, pros and cons; a layer's last row is its bias.

    `focus` is how far an aspect's words draw attention, and `to_stars` the slope and intercept
    from a review's sentiment to the logit of its stars.
    """

    inputs: Floats32
    sections: Floats32
    recurrent: Floats32
    hidden: Floats32
    output: Floats32
    term_layers: Floats32
    clause_layers: Floats32
    focus: Floats32
    to_stars: Floats32

    @cached_property
    def laid_out(self) -> LaidOut:
        def halved(weights: Floats32) -> Floats32:
            # The kernel has only tanh, and the logistic function of x is (1 + tanh(x / 2)) / 2.
            factors = np.array([0.5, 0.5, 1, 0.5], np.float32)[:, None]
            return (weights * factors).reshape(len(weights), 2, -1)

        one = int(lstm.Size.STATE_OF_ONE)
        return LaidOut(
            # A word is the mean of two embeddings of 8 bits, which the kernel sums.
            Matrix.of(halved(self.inputs).reshape(EMBEDDING, -1), 256, 2),
            vector_rows(halved(self.sections).ravel()),
            Matrix.of(halved(self.recurrent).transpose(1, 0, 2), one, one),
            Matrix.of(self.hidden[:-1], one, one),
            vector_rows(self.hidden[-1]),
            vector_rows(self.output.ravel()),
        )

    def pack(self) -> dict[str, Any]:
        return {f"network_{field.name}": getattr(self, field.name) for field in fields(self)}

    @classmethod
    def unpack(cls, record: storage.Record) -> "Network":
        return cls(
            **{
                name: record.array(f"network_{name}", np.float32, *shape, within=(-1e3, 1e3))
                for name, shape in _SHAPES.items()
            }
        )


class Weights(NamedTuple):
    """All that the general model was trained to know."""

    table: WordTable
    network: Network

    def pack(self) -> dict[str, Any]:
        return self.table.pack() | self.network.pack()

    @classmethod
    def unpack(cls, record: storage.Record) -> "Weights":
        return cls(WordTable.unpack(record), Network.unpack(record))


@cache
def bundled_weights() -> Weights:
    with storage.reading(FOLDER / "network.npz") as record:
        return Weights(english_table(), Network.unpack(record))
