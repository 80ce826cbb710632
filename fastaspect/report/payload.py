"""Text and numbers in the form in which the page carries them."""

import base64
import gzip
import html
import json
import math
import re
from typing import Any

import numpy as np

from fastaspect.corpus.scale import Scale

_LONGEST_NAME = 120
# Controls other than white space, the characters that reorder the text after them, and surrogates.
_UNSHOWABLE = re.compile(r"[\x00-\x08\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
# Shops export quotation marks as HTML writes them.
_ESCAPED_QUOTE = re.compile("&(?:#34|#0?39|quot|apos);")
# Higher levels take twice the time to save a twentieth.
_COMPRESSION = 5
_ENCODER = json.JSONEncoder(ensure_ascii=False, allow_nan=False, separators=(",", ":"))


def showable(text: str) -> str:
    return _UNSHOWABLE.sub("\N{REPLACEMENT CHARACTER}", text)


def shown_text(text: str) -> str:
    """A review's text, or a part of it."""
    if "&" in text:
        text = _ESCAPED_QUOTE.sub(lambda match: html.unescape(match[0]), text)
    return text if text.isprintable() else showable(text)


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


def packed(value: Any) -> str:
    """As JSON, then gzip, then base64, so that nothing in it can end its element."""
    return base64.b64encode(
        gzip.compress(_ENCODER.encode(value).encode(), _COMPRESSION, mtime=0)
    ).decode()
