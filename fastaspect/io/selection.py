"""Which reviews of a file to read: by the values of columns, and by date."""

import numpy as np

from fastaspect._utils.arrays import Ints
from fastaspect.corpus.dates import Dates
from fastaspect.io.cells import as_labels
from fastaspect.io.chunks import Chunk
from fastaspect.io.options import Options
from fastaspect.io.roles.layout import Layout


def select(chunk: Chunk, layout: Layout, dates: Dates | None, options: Options) -> Ints:
    """The rows to read. Letter case and stray spaces make no difference."""
    chosen = np.ones(len(chunk), np.bool_)
    wanted: dict[int, set[str]] = {}
    for name, values in options.where.items():
        index = layout.entity if name == "entity" and chunk.find(name) is None else None
        index = chunk.require(name) if index is None else index
        wanted.setdefault(index, set()).update(map(_key, as_labels(values)))
    for index, keys in wanted.items():
        labels = as_labels(chunk.column(index))
        fits = {label: _key(label) in keys for label in set(labels)}
        chosen &= np.array([fits[label] for label in labels], np.bool_)
    if dates is not None and options.since:
        chosen &= dates >= np.datetime64(options.since)
    if dates is not None and options.until:
        chosen &= dates <= np.datetime64(options.until)
    return np.flatnonzero(chosen)


def _key(label: str | None) -> str:
    # A whole number is often exported as "4.0".
    text = (label or "").casefold()
    return text[:-2] if text.endswith(".0") and text[:-2].isdecimal() else text


def describe_selection(options: Options) -> str:
    """What the selected reviews have, or nothing if all are read."""
    parts = [f"{name} = {' or '.join(map(repr, values))}" for name, values in options.where.items()]
    bounds = {"from": options.since, "up to": options.until}
    if span := " ".join(f"{word} {day}" for word, day in bounds.items() if day):
        parts.append(f"a date {span}")
    return " and ".join(parts)
