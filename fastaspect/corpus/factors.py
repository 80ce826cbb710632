"""A column of few values as those values and a number for each row, to read each value once."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np

from fastaspect._kernels.files.columns import number_cells
from fastaspect._utils.arrays import Ints

_Value = TypeVar("_Value")


def factorised(values: Sequence[_Value]) -> tuple[list[_Value], Ints]:
    """The distinct values in order of appearance, and each row's index among them."""
    codes = np.empty(len(values), np.int64)
    return number_cells(values, codes), codes
