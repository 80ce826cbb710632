"""The general model's weights apart from its words: the sentiment network and the matcher."""

from dataclasses import dataclass, fields
from functools import cache, cached_property
from typing import Any, NamedTuple

import numpy as np

from fastaspect._kernels.common.constants import LANES
from fastaspect._kernels.general import lstm, matching
from fastaspect._kernels.layout import vector_rows
from fastaspect._utils import storage
from fastaspect._utils.arrays import Floats32
from fastaspect.text.word_table import EMBEDDING, FOLDER, WordTable, english_table

_STATE, _HIDDEN, _BLOCK = int(lstm.Size.STATE), int(lstm.Size.HIDDEN), int(lstm.Size.BLOCK)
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


class LaidOut(NamedTuple):
    """The LSTM's weights in the order that lstm.pyx reads them."""

    inputs: Floats32
    sections: Floats32
    recurrent: Floats32
    hidden: Floats32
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
        def in_blocks(weights: Floats32) -> Floats32:
            # The kernel has only tanh, and the logistic function of x is (1 + tanh(x / 2)) / 2.
            halved = weights * np.array([0.5, 0.5, 1, 0.5], np.float32)[:, None]
            return halved.reshape(len(weights), 2, 4, -1, _BLOCK).transpose(0, 1, 3, 2, 4)

        # A word is the mean of two embeddings, which the kernel sums.
        inputs = in_blocks(self.inputs / 2).reshape(EMBEDDING, -1)
        recurrent = in_blocks(self.recurrent).transpose(1, 2, 0, 3, 4)
        flat = in_blocks(self.sections), recurrent, self.hidden, self.output
        return LaidOut(vector_rows(inputs), *(vector_rows(part.ravel()) for part in flat))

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
