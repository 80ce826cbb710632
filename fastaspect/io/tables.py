"""The tables that commands write: named columns of our own numbers or of the user's cells."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from fastaspect.io.chunks import Cell, pick_cells

# An array holds our own numbers, and any other sequence holds the user's cells.
Cells: TypeAlias = NDArray[Any] | Sequence[Cell]
Table: TypeAlias = dict[str, Cells]

_DECIMALS = 4


def values(cells: Cells) -> Sequence[Any]:
    """Python values, with our own numbers rounded and NaN as None."""
    if not isinstance(cells, np.ndarray):
        return cells
    if cells.dtype.kind != "f":
        return list(cells.tolist())
    # Adding zero turns -0.0 into 0.0.
    rounded = cells.astype(np.float64).round(_DECIMALS) + 0.0
    return list(np.where(np.isnan(rounded), np.array(None), rounded).tolist())


def pick(cells: Cells, rows: NDArray[Any]) -> Cells:
    """Some rows of a column, with its type."""
    if isinstance(cells, np.ndarray):
        return np.asarray(cells[rows])
    return pick_cells(cells, rows.tolist())
