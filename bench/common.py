"""The data, and the printing, that the benchmarks share."""

import csv
import lzma
import os
import sys
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import fastaspect as fa
from fastaspect.corpus.access import assemble, content_of


def data_dir() -> Path:
    if not os.environ.get("FASTASPECT_DATA"):
        sys.exit("Set FASTASPECT_DATA to the folder of real data; docs/benchmarks.md lists it.")
    return Path(os.environ["FASTASPECT_DATA"])


def _reviews(name: str) -> fa.Corpus:
    with lzma.open(data_dir() / name, "rt", encoding="utf-8", newline="") as file:
        header, *rows = csv.reader(file)
    entities, texts, *columns = zip(*rows, strict=True)
    overall, *aspects = ([float(cell) if cell else None for cell in column] for column in columns)
    return fa.Corpus.from_texts(
        texts, overall, entities, dict(zip(header[3:], aspects, strict=True))
    )


@cache
def hotels(split: str) -> fa.Corpus:
    """The TripAdvisor reviews: "train", "test" or "all"."""
    if split == "all":
        return fa.Corpus.concat([hotels("train"), hotels("test")])
    return _reviews(f"tripadvisor/{split}.csv.xz")


@cache
def restaurants(split: str) -> fa.Corpus:
    """The OpenTable reviews: "train" or "test"."""
    return _reviews(f"opentable/{split}.csv.xz")


def without_ratings(corpus: fa.Corpus, *, overall: bool = False) -> fa.Corpus:
    """The corpus without its aspect ratings and, if asked, without its overall ratings too."""
    stars = None if overall else corpus.overall
    return assemble(
        content_of(corpus), stars, corpus.entities, None, corpus.scale, corpus.aspect_scale
    )


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """A Markdown table. Floats get three decimals, and None is an empty cell."""
    cells = [
        [
            f"{cell:.3f}" if isinstance(cell, float) else "" if cell is None else str(cell)
            for cell in row
        ]
        for row in (header, ["---"] * len(header), *rows)
    ]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    print(f"\n### {title}\n")
    for row in cells:
        print("| " + " | ".join(map(str.ljust, row, widths)) + " |", flush=True)
