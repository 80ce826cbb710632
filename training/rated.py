"""The reviews that have ratings for each aspect."""

import csv
import lzma
from functools import cache

import fastaspect as fa
from fastaspect.corpus.access import assemble, content_of
from training.data import data_dir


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
