"""Which reviews each copy of the network learns from, and which are held out from it."""

from typing import NamedTuple

import numpy as np

from fastaspect._utils.arrays import Floats, Ids, Ints

_FOLDS = 5
_FEWEST_ENTITIES_TO_HOLD_OUT = 100
_ONE_IN = 14
# A few labels do more for the calibration than for the network, so these go to it first.
_LABELS_FIRST = 200
_MOST_LABELLED = 20_000
_MOST_UNLABELLED = 5000


class Fold(NamedTuple):
    """The rows to train on, and those to validate and calibrate on."""

    train: Ints
    held_out: Ints


def make_folds(
    truth: Floats,
    groups: Ids | None,
    originals: Ints,
    random: np.random.Generator,
    *,
    several: bool,
) -> list[Fold]:
    """Several folds that hold out every review once, or a single one that holds out a few.

    `originals` has the first copy of each review's text. The other copies go where that one goes.
    """
    everything = np.arange(len(truth), dtype=np.int64)
    is_original = originals == everything
    if np.sum(is_original) < 2 * _FOLDS:
        return [Fold(everything, everything[:0])]
    if groups is not None and groups.max() + 1 >= _FEWEST_ENTITIES_TO_HOLD_OUT:
        # An entity's reviews stay together, so that the errors are those on an unseen entity.
        order = np.argsort(random.permutation(groups.max() + 1)[groups], kind="stable")
    else:
        order = random.permutation(everything)
    order = order[is_original[order]]
    has_label = np.isin(order, originals[~np.isnan(truth).all(axis=1)])
    labelled, others = order[has_label], order[~has_label]
    if several:
        parts = list(
            zip(*(np.array_split(kind, _FOLDS) for kind in (labelled, others)), strict=True)
        )
    else:
        n_labelled = min(_LABELS_FIRST + len(labelled) // _ONE_IN, _MOST_LABELLED, len(order) // 4)
        parts = [(labelled[:n_labelled], others[: min(len(others) // _ONE_IN, _MOST_UNLABELLED)])]
    held_out = [np.flatnonzero(np.isin(originals, np.concatenate(part))) for part in parts]
    return [Fold(np.delete(everything, rows), rows) for rows in held_out]
