"""The fast network: a bidirectional LSTM that gives each token of a sentence its logits."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastaspect._kernels import fastest
from fastaspect._kernels.common.constants import LANES
from fastaspect._kernels.general import lstm
from fastaspect._kernels.general.segments import Limit, Section
from fastaspect._kernels.layout import aligned_zeros, vector_rows
from fastaspect._utils.arrays import Floats32, Ids, Ints
from fastaspect._utils.storage import Record
from fastaspect.errors import InputError
from fastaspect.models.general.matcher import WEIGHT_RANGE, Matcher

_ARRAYS = "inputs", "sections", "recurrent", "hidden", "output"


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


class _LaidOut(NamedTuple):
    """The LSTM's weights as lstm.pyx reads them."""

    inputs: Matrix
    sections: Floats32
    recurrent: Matrix
    hidden: Matrix
    hidden_bias: Floats32
    output: Floats32


@dataclass(frozen=True, eq=False)
class Lstm:
    """The first three end in (direction, gate, unit); the gates are input, forget, candidate and
    output. `sections` holds their biases for prose, pros and cons. A layer's last row is its bias.
    """

    inputs: Floats32
    sections: Floats32
    recurrent: Floats32
    hidden: Floats32
    output: Floats32
    matcher: Matcher

    @property
    def n_gates(self) -> int:
        """Of both directions together."""
        return int(self.sections[0].size)

    @cached_property
    def _laid_out(self) -> _LaidOut:
        def halved(weights: Floats32) -> Floats32:
            # The kernel has only tanh, and the logistic function of x is (1 + tanh(x / 2)) / 2.
            factors = np.array([0.5, 0.5, 1, 0.5], np.float32)[:, None]
            return (weights * factors).reshape(len(weights), 2, -1)

        one = int(lstm.Size.STATE_OF_ONE)
        return _LaidOut(
            # A word is the mean of two embeddings of 8 bits, which the kernel sums.
            Matrix.of(halved(self.inputs).reshape(len(self.inputs), -1), 256, 2),
            vector_rows(halved(self.sections).ravel()),
            Matrix.of(halved(self.recurrent).transpose(1, 0, 2), one, one),
            Matrix.of(self.hidden[:-1], one, one),
            vector_rows(self.hidden[-1]),
            vector_rows(self.output.ravel()),
        )

    def input_gates(self, embeddings: NDArray[np.int8], rows: Ids, gates: Floats32) -> None:
        """Fills `gates` with what each word adds to them. A word is the mean of two `rows`."""
        fastest(lstm).input_gates(embeddings, rows, *self._laid_out.inputs, gates)

    def read(
        self, words: Ids, clauses: Ints, gates: Floats32, outputs: Floats32 | None = None
    ) -> Floats32:
        """Each token's logits. `words` has its row of `gates`.

        Given `outputs`, it fills in the tokens of these clauses and leaves the rest.
        """
        outputs = np.zeros((len(words), LANES), np.float32) if outputs is None else outputs
        laid = self._laid_out
        if len(clauses):
            states = aligned_zeros((Limit.LONGEST_SENTENCE + 2) * len(self.recurrent))
            fastest(lstm).read_sentences(
                words, clauses, gates, laid.sections, *laid.recurrent, *laid.hidden,
                laid.hidden_bias, laid.output, states.view(np.int16), outputs,
            )  # fmt: skip
        return outputs

    def pack(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in _ARRAYS} | self.matcher.pack()

    @classmethod
    def unpack(cls, record: Record, embedding: int) -> "Lstm":
        """`embedding` is the width of the word table's."""

        def array(name: str, *shape: int | None) -> Floats32:
            return record.array(name, np.float32, *shape, within=WEIGHT_RANGE)

        sections, output = array("sections", len(Section), 2, 4, None), array("output", None, LANES)
        state, units = sections.shape[-1], len(output) - 1
        for width in state, units:
            if not lstm.Size.NARROWEST <= width <= lstm.Size.WIDEST or width.bit_count() > 1:
                raise InputError(f"the fast network has a layer of {width} units")
        return cls(
            array("inputs", embedding, 2, 4, state),
            sections,
            array("recurrent", state, 2, 4, state),
            array("hidden", 2 * state + 1, units),
            output,
            Matcher.unpack(record),
        )
