"""The four domains that have aspect ratings, as the rating constants and their bench use them."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import fastaspect as fa
from training.data import data_dir
from training.rated import hotels, restaurants

NAMES = ["hotels", "restaurants", "employers", "seats"]
HELD_OUT_CONSTANTS = Path(__file__).with_name("held-out-constants.toml")
_SEAT_SEEDS = {
    "seat_legroom": ["legroom", "leg room", "pitch", "knees"],
    "seat_recline": ["recline", "reclining"],
    "seat_width": ["width", "wide", "narrow"],
    "aisle_space": ["aisle"],
    "viewing_tv": ["tv", "screen", "entertainment"],
    "power_supply": ["power", "socket", "usb"],
    "seat_storage": ["storage", "locker", "overhead bin"],
}


class Domain(NamedTuple):
    """An export is a single file, which is both `train` and `test`."""

    seeds: str | dict[str, list[str]]
    train: fa.Corpus
    test: fa.Corpus


@cache
def domain(name: str) -> Domain:
    if name in ("hotels", "restaurants"):
        read = hotels if name == "hotels" else restaurants
        return Domain(name, read("train"), read("test"))
    if name == "employers":
        corpus = fa.read_reviews(data_dir() / "exports/employers.csv.xz")
        return Domain(name, corpus, corpus)
    path = data_dir() / "exports/airline-seats.csv"
    corpus = fa.read_reviews(path, text="content", scale=(1, 10), aspect_scale=(1, 5))
    return Domain(_SEAT_SEEDS, corpus, corpus)


def with_texts(corpus: fa.Corpus, texts: list[str]) -> fa.Corpus:
    """The same ratings and entities, with these texts in turn."""
    repeated = [texts[row % len(texts)] for row in range(len(corpus))]
    columns = corpus.overall, corpus.entities, corpus.aspect_ratings
    return fa.Corpus.from_texts(repeated, *columns, "en", corpus.scale, corpus.aspect_scale)
