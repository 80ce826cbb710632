"""Labelled opinions: what a person says that each review thinks of each aspect."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from fastaspect._utils.arrays import Floats, Mask
from fastaspect._utils.columns import Column, as_list, is_missing
from fastaspect.errors import InputError, warn

Opinions: TypeAlias = Mapping[str, Column]

NAMES = {1.0: "positive", 0.0: "neutral", -1.0: "negative"}
_SIGNS = {
    spelling: sign
    for sign, spellings in {
        1.0: "positive pos praise",
        0.0: "neutral neu mixed",
        -1.0: "negative neg complaint",
    }.items()
    for spelling in spellings.split()
} | {"": np.nan}


class Labels(NamedTuple):
    """Both are (reviews, aspects). A sign is 1, 0 or -1, or NaN where there is no mention."""

    labelled: Mask
    signs: Floats

    @classmethod
    def of(cls, opinions: Opinions, aspects: Sequence[str], n_reviews: int) -> "Labels":
        if not hasattr(opinions, "keys"):
            raise InputError(f"opinions must map aspects to columns; got {opinions!r:.60}")
        labelled = np.zeros((n_reviews, len(aspects)), np.bool_)
        signs = np.full(labelled.shape, np.nan)
        for aspect in opinions:
            if aspect not in aspects:
                raise InputError(
                    f"opinions names {aspect!r:.40}; the aspects are {', '.join(aspects)}"
                )
            cells = as_list(opinions[aspect], f"opinions[{aspect!r}]")
            if len(cells) != n_reviews:
                raise InputError(
                    f"opinions[{aspect!r}] has {len(cells):,} cells for {n_reviews:,} reviews"
                )
            column = aspects.index(aspect)
            for row, cell in enumerate(cells):
                if not is_missing(cell):
                    signs[row, column] = sign_of(cell, f"opinions[{aspect!r}][{row}]")
                    labelled[row, column] = True
        if not labelled.any():
            raise InputError("opinions has no label: every cell is None")
        if not np.isnan(signs[labelled]).any() and not labelled[labelled.any(axis=1)].all():
            warn(
                'no cell of opinions is "" (not mentioned), and None and NaN mean not labelled; '
                'a table read from a file may need fillna("")'
            )
        return cls(labelled, signs)


def is_label(cell: str) -> bool:
    return cell.strip().lower() in _SIGNS


def sign_of(cell: object, place: str) -> float:
    sign = _SIGNS.get(cell.strip().lower()) if isinstance(cell, str) else None
    if sign is None:
        raise InputError(
            f"{place} is {cell!r:.40}; a label is positive, negative, neutral, or empty for an "
            "aspect that is not mentioned"
        )
    return sign
