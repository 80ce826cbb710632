"""The labelled opinions of seven domains."""

import csv
import lzma
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import fastaspect as fa
from bench.common import data_dir
from fastaspect._utils.arrays import Floats
from fastaspect.corpus.labels import Labels
from fastaspect.models.general.network import Weights
from fastaspect.seeds.sets import SeedsLike

DOMAINS = ("courses", "groceries", "hotels", "laptops", "mixed", "restaurants", "shops")


class Labelled(NamedTuple):
    """`opinions` has a column of labels for each aspect of `seeds`."""

    texts: list[str]
    seeds: dict[str, list[str]]
    opinions: dict[str, list[str]]

    @property
    def signs(self) -> Floats:
        """As (texts, aspects): 1, 0 or -1, and NaN where the aspect is not mentioned."""
        return Labels.of(self.opinions, list(self.seeds), len(self.texts)).signs

    def take(self, rows: Sequence[int]) -> "Labelled":
        opinions = {name: [cells[row] for row in rows] for name, cells in self.opinions.items()}
        return Labelled([self.texts[row] for row in rows], self.seeds, opinions)


@cache
def labelled(domain: str, split: str) -> Labelled:
    folder = data_dir() / "opinions" / domain
    with lzma.open(folder / f"{split}.csv.xz", "rt", encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    seeds = fa.read_seeds(folder / "seeds.toml")
    opinions = {aspect: [row[aspect] for row in rows] for aspect in seeds}
    return Labelled([row["text"] for row in rows], seeds, opinions)


def general_rater(seeds: SeedsLike, weights: Weights | None) -> fa.GeneralRater:
    """The general model, with other weights than the bundled ones if they are given."""

    class Rater(fa.GeneralRater):
        def _weights(self) -> Weights:
            return weights or super()._weights()

    return Rater(seeds)
