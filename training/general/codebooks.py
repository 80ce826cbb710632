"""The loss on codebooks: texts whose every clause was held against a list of aspects and themes.

Other labels give one theme in the labeller's own words. These also show which names a clause does
not say, though they are on its subject, and which broader ones it does.
"""

import random
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from fastaspect._utils.arrays import Floats32, Ints, offsets_of
from training.general.claims import NAME_WEIGHT, Names, fit_losses
from training.general.examples import Batch, Examples
from training.general.matcher import Matcher, Read
from training.general.supervision import PhraseEncoder, asked_of, cross_entropy
from training.general.transformer import Transformer
from training.labelled import OTHER, Label, Trade, is_bad_name

# Complaints and praise never say each other's names, so those pairs are easy and count for less.
_OPPOSITE_WEIGHT = 0.1
# The names of a codebook that a step asks about, beside those that its clauses say.
_OTHER_NAMES = 25
# The target for an aspect that a labeller gave after the best one.
_SECOND_ASPECT = 0.7
# The weight of the loss on aspects, against that on themes.
_ASPECT_WEIGHT = 0.35


class Codebooks:
    def __init__(self, trades: Sequence[Trade]) -> None:
        self.trades = trades
        self.examples = Examples.of([text for trade in trades for text in trade.texts])
        self.names = Names([theme.theme for trade in trades for theme in trade.themes])
        self.aspects = ["", *sorted({name for trade in trades for name in trade.aspects})]
        self._firsts = offsets_of([len(trade.texts) for trade in trades])

    def schedule(self, n_tokens: int, n_steps: int) -> list[Ints]:
        """The texts of each step, which are all of one codebook."""
        generator, lengths, steps = np.random.default_rng(0), self.examples.lengths, []
        while len(steps) < n_steps:
            found = []
            for texts in np.split(np.arange(len(lengths)), self._firsts[1:-1]):
                count = max(round(lengths[texts].sum() / n_tokens), 1)
                found += np.array_split(generator.permutation(texts[lengths[texts] > 0]), count)
            steps += [found[row] for row in generator.permutation(len(found))]
        return steps[:n_steps]

    def trade_of(self, batch: Batch) -> Trade:
        return self.trades[np.searchsorted(self._firsts, batch.texts[0], "right") - 1]

    def theme_loss(
        self, batch: Batch, read: Read, network: Transformer, draw: random.Random
    ) -> dict[str, Tensor]:
        trade, (units, labels) = self.trade_of(batch), batch.units()
        others = draw.sample(list(trade.themes), min(_OTHER_NAMES, len(trade.themes)))
        said = {theme for own in labels for theme in themes_in(own)}
        themes = [theme for theme in trade.themes if theme in said or theme in others]
        rows = np.array([self.names.row_of[theme.theme] for theme in themes])
        names = self.names.read(network, rows)
        fits = names.fits(read.claims, units[batch.clause_of_token], len(labels))
        targets, weights = map(torch.from_numpy, theme_targets(trade, labels, themes))
        is_bad = torch.tensor([not trade.themes[t] or is_bad_name(t.theme) for t in themes]).float()
        return {
            "codebook": (weights * fit_losses(fits, targets)).sum(),
            "judged name": NAME_WEIGHT * (1 + is_bad) @ cross_entropy(names.flaws, is_bad),
        }

    def aspect_loss(
        self, batch: Batch, read: Read, matcher: Matcher, encode: PhraseEncoder
    ) -> dict[str, Tensor]:
        """`encode` takes rows of `aspects`."""
        if not (aspects := list(self.trade_of(batch).aspects)):
            return {}
        units, labels = batch.units()
        seeds = np.tile([[self.aspects.index(name)] for name in aspects], (len(batch.texts), 1, 1))
        targets = torch.zeros(len(labels), len(aspects))
        for unit, own in enumerate(labels):
            for label in own:
                for rank, name in enumerate(name for name in label.aspects if name != OTHER):
                    targets[unit, aspects.index(name)] = _SECOND_ASPECT if rank else 1
        is_labelled = torch.tensor(list(map(bool, labels)))[units]
        about = matcher(batch, read, asked_of(seeds, encode)).about
        losses = cross_entropy(about, targets[units])[is_labelled]
        return {"listed aspects": _ASPECT_WEIGHT * losses.sum()}


def themes_in(labels: tuple[Label, ...]) -> set[Label]:
    """As `Trade.themes` lists them."""
    return {Label(own.sign, (), name) for own in labels for name in own.theme.split("/") if name}


def theme_targets(
    trade: Trade, labels: list[tuple[Label, ...]], themes: list[Label]
) -> tuple[Floats32, Floats32]:
    """Whether each unit says each theme, and how much that counts.

    A review's clause was held against the themes of its own sign, and a ticket against all.
    """
    targets, weights = np.zeros((2, len(labels), len(themes)), np.float32)
    signs = np.array([theme.sign for theme in themes])
    for unit, own in enumerate(labels):
        if own:
            said, sign = themes_in(own), own[0].sign
            targets[unit] = [theme in said for theme in themes]
            is_opposite = (signs == "+") != (sign == "+")
            is_judged = (signs == sign) | (not trade.aspects)
            weights[unit] = np.where(is_judged, 1, _OPPOSITE_WEIGHT * is_opposite)
    return targets, weights
