"""Labelled texts in the form that protocol D scores, and models with weights not yet bundled."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

import fastaspect as fa
from fastaspect._utils.arrays import Floats, Mask
from fastaspect.analysis.opinion_scores import found_signs, measures
from fastaspect.corpus.labels import NAMES, Labels
from fastaspect.models.general.weights import Weights
from fastaspect.seeds.sets import SeedsLike
from training.labelled import FOLDER, Trade, public_trade, trades_in

LEFT_OUT = FOLDER / "real" / "left-out.txt"
_VALUES = {"+": 1, "0": 0, "-": -1, ">": -1}


class Labelled(NamedTuple):
    """`opinions` has a column of labels for each aspect of `seeds`."""

    texts: list[str]
    seeds: dict[str, list[str]]
    opinions: dict[str, list[str]]

    @classmethod
    def of(cls, trade: Trade) -> "Labelled":
        """A text's label for an aspect is the sign of the sum of its clauses'."""
        opinions: dict[str, list[str]] = {name: [] for name in trade.aspects}
        for text in trade.texts:
            labels = [label for span in text.spans for label in span.labels]
            for name, cells in opinions.items():
                values = [_VALUES[label.sign] for label in labels if name in label.aspects]
                cells.append(NAMES[np.sign(sum(values))] if values else "")
        seeds = {name: list(aspect.seeds) for name, aspect in trade.aspects.items()}
        return cls([text.text for text in trade.texts], seeds, opinions)

    @property
    def signs(self) -> Floats:
        """As (texts, aspects): 1, 0 or -1, and NaN where the aspect is not mentioned."""
        return Labels.of(self.opinions, list(self.seeds), len(self.texts)).signs

    @property
    def corpus(self) -> fa.Corpus:
        return fa.Corpus.from_texts(self.texts)

    def take(self, rows: Sequence[int]) -> "Labelled":
        opinions = {name: [cells[row] for row in rows] for name, cells in self.opinions.items()}
        return Labelled([self.texts[row] for row in rows], self.seeds, opinions)

    def measures(self, model: fa.GeneralRater | fa.ClauseRater) -> dict[str, float]:
        return measures(found_signs(model, self.corpus), self.signs)

    def corrected(self, model: fa.GeneralRater, count: int) -> fa.GeneralRater:
        """The model, fitted to the labels of the texts that the label command would pick."""
        chosen = self.take(model._most_informative(self.corpus, count).tolist())
        return model.fit(chosen.corpus, chosen.opinions)


@cache
def labelled(domain: str, split: str, folder: str = "opinions") -> Labelled:
    return Labelled.of(public_trade(f"{folder}/{domain}", split))


@cache
def left_out() -> list[Trade]:
    """Four trades of real, model-labelled reviews that no training reads."""
    return trades_in(LEFT_OUT)


def f1_of(found: Mask, truth: Mask) -> float:
    return float(2 * np.sum(found & truth) / (found.sum() + truth.sum()))


def general_rater(seeds: SeedsLike, weights: Weights) -> fa.GeneralRater:
    class Rater(fa.GeneralRater):
        def _weights(self) -> Weights:
            return weights

    return Rater(seeds)
