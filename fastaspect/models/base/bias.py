"""The rating bias as the text suggests it: praised aspects are rated above the overall rating."""

from typing import NamedTuple

from fastaspect._utils.arrays import Floats
from fastaspect.models.base.constants import Constants


class Gaps(NamedTuple):
    """How much more favourable a corpus is on each aspect than on the whole.

    `sums` adds that up over the reviews, each weighted by its attention, whose sum is `attention`.
    `reader` names the model that read them, as in `Constants`.
    """

    reader: str
    sums: Floats
    attention: Floats


class Estimate(NamedTuple):
    """Each aspect's bias in stars, and how far the text supports it, from 0 to 1."""

    bias: Floats
    support: Floats

    @classmethod
    def of(cls, gaps: Gaps, constants: Constants) -> "Estimate":
        slope = getattr(constants, f"{gaps.reader}_bias_slope")
        total = gaps.attention + constants.attention_for_half_bias
        return cls(-slope * gaps.sums / total, gaps.attention / total)
