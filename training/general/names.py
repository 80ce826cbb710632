"""The names of aspects and themes in the labels, as the package lists them."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np

from fastaspect.topics.names import usual_shapes
from training.labelled import OTHER, OVERALL, Trade, is_bad_name

_SENTIMENTS = {"-": "complaint", "+": "praise", ">": "request", "0": "neutral"}
_LEAST_ASPECT_USES = 3


def name_lists(trades: Sequence[Trade]) -> dict[str, Any]:
    """The fields of names.npz."""
    labels = [label for trade in trades if not trade.themes for label in trade.labels]
    # A heading that many trades have is likely to suit one more, however often a few use another.
    of_trades = [_aspects_in(trade) for trade in trades]
    uses, aspects = Counter(chain(*of_trades)), Counter(chain(*map(set, of_trades)))
    lists = {"aspects": {name: aspects[name] for name in uses if uses[name] >= _LEAST_ASPECT_USES}}
    for sign, sentiment in _SENTIMENTS.items():
        own = [label.theme for label in labels if label.sign == sign]
        # A codebook's labellers chose each name once, however many clauses say it.
        own += [
            t.theme
            for trade in trades
            for t, is_good in trade.themes.items()
            if is_good and t.sign == sign
        ]
        lists[sentiment] = Counter(name for name in own if _is_name(name))
    fields: dict[str, Any] = {"sentiments": list(_SENTIMENTS.values())}
    for kind, counts in lists.items():
        names = sorted(counts)
        fields |= {kind: _lines(names), f"{kind}_counts": np.array([counts[n] for n in names])}

    themes = [name for kind in _SENTIMENTS.values() for name in lists[kind]]
    return fields | {"shapes": _lines(usual_shapes(themes, "en"))}


def _aspects_in(trade: Trade) -> list[str]:
    names = (name for label in trade.labels for name in label.aspects)
    return [name for name in names if _is_plain(name) and name not in (OVERALL, OTHER)]


def _is_name(theme: str) -> bool:
    return " " in theme and _is_plain(theme) and not is_bad_name(theme)


def _is_plain(name: str) -> bool:
    return name.isascii() and name.replace(" ", "").replace("-", "").replace("'", "").isalpha()


def _lines(lines: list[str]) -> np.ndarray:
    return np.frombuffer("\n".join(lines).encode(), np.uint8)
