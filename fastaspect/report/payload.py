"""Text and numbers in the form in which the page carries them."""

import json
import math
import re
from typing import Any

import numpy as np

from fastaspect.corpus.scale import Scale

_LONGEST_NAME = 120
# Controls other than white space, the characters that reorder the text after them, and surrogates.
_UNSHOWABLE = re.compile(r"[\x00-\x08\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_ENCODER = json.JSONEncoder(ensure_ascii=False, allow_nan=False, separators=(",", ":"))


def showable(text: str) -> str:
    return _UNSHOWABLE.sub("\N{REPLACEMENT CHARACTER}", text)


def name_of(value: object) -> str:
    """A name that fits a heading. A long one keeps both ends, as either may tell it apart."""
    name = showable(str(value))
    if len(name) <= _LONGEST_NAME:
        return name
    return f"{name[: _LONGEST_NAME // 2]}…{name[1 - _LONGEST_NAME // 2 :]}"


def decimals(scale: Scale) -> int:
    """The decimal places that show at least 40 steps on a scale."""
    return max(0, math.ceil(math.log10(40 / (scale.high - scale.low))))


def rounded(values: Any, places: int) -> Any:
    """Numbers as nested lists, with None for NaN."""
    cells = np.round(values, places).astype(object)
    cells[np.isnan(values)] = None
    return cells.tolist()


def encoded(value: Any) -> str:
    """JSON with no "<", so that nothing in it can end its script element or start a comment."""
    return _ENCODER.encode(value).replace("<", r"\u003c")


def size_of(value: Any) -> int:
    return len(encoded(value).encode())
