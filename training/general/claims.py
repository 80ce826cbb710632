"""Teaches the accurate network claims: vectors by which a clause fits the names that it says.

Its topics say what a clause is about, so that "too small" and "too big" are close. As claims, "the
zip broke" fits "poor quality", but "poor quality" does not fit "broken zip".
"""

import random
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from fastaspect._utils.arrays import Ints
from fastaspect.models.base.claims import WEIGHT_SCALE
from fastaspect.text import tokenize
from fastaspect.topics.names import own_phrases
from training import pretrained
from training.general.examples import Batch, Examples, batches_of
from training.general.lessons import distance
from training.general.matcher import DIMENSIONS, VAGUE, Read, mean_by, sum_by
from training.general.supervision import cross_entropy
from training.general.transformer import Transformer
from training.labelled import is_bad_name, judged_names

# The fit at which a clause is as likely to say a name as not, and how fast the logit rises with it.
_EVEN_FIT, _FIT_SCALE = 0.65, 18
# Two names count as one from this plain cosine on.
_SAME_NAME = 0.7
# The weights of the losses on own themes, plain vectors and names, against that on a codebook.
_OWN_WEIGHT, _PLAIN_WEIGHT, NAME_WEIGHT = 0.4, 0.4, 0.25
# The endings of clauses that a step shows as bad names, and the names that a model has judged.
_SCRAPS, _JUDGED_NAMES = 14, 20
_TEXTS_TO_START = 3000


def clause_texts(examples: Examples) -> list[str]:
    words = np.array(examples.words, object)[examples.ids]
    return [" ".join(words[first:after]) for first, after in examples.clauses.table[:, :2].tolist()]


class ReadNames(NamedTuple):
    """Some names' tokens, with each one's claim and name; and the logits that the names are bad."""

    claims: Tensor
    owners: Tensor
    flaws: Tensor

    def means(self) -> Tensor:
        return functional.normalize(sum_by(self.claims, self.owners, len(self.flaws)))

    def fits(self, claims: Tensor, units: Tensor, count: int) -> Tensor:
        """As (units, names), and as `Claims.fits` finds them. `units` has each token's."""
        cosines = claims @ self.claims.T
        best = cosines.new_full((count, len(self.claims)), -1).scatter_reduce(
            0, units[:, None].expand_as(cosines), cosines, "amax"
        )
        weights = (WEIGHT_SCALE * self.claims[:, :1]).exp()
        return mean_by(best.T, weights, self.owners, len(self.flaws)).T


class Names:
    """Phrases as a network reads them when they name a theme."""

    def __init__(self, phrases: Sequence[str]) -> None:
        self.phrases = sorted(set(phrases))
        self.row_of = {phrase: row for row, phrase in enumerate(self.phrases)}
        self._examples = Examples.of_phrases(self.phrases)

    def read(self, network: Transformer, rows: Ints) -> ReadNames:
        batch = Batch.of(self._examples, rows)
        read, owners = network(batch), batch.clause_of_token
        flaws = mean_by(read.outputs[:, VAGUE], torch.ones(len(owners)), owners, len(rows))
        return ReadNames(read.claims, owners, flaws)


def fit_losses(fits: Tensor, targets: Tensor) -> Tensor:
    return cross_entropy(_FIT_SCALE * (fits - _EVEN_FIT), targets)


def _name_losses(names: Names, rows: Ints, read: ReadNames) -> Tensor:
    is_bad = torch.tensor([is_bad_name(names.phrases[row]) for row in rows])
    return cross_entropy(read.flaws, is_bad.float())


class OwnThemes:
    """Texts whose labellers gave each clause a theme in their own words.

    Claims are also drawn to plain vectors: those of a large pretrained model, on their principal
    axes. That model knows the many trades that the labels lack.
    """

    def __init__(self, examples: Examples) -> None:
        self._examples = examples
        labels = [own for text in examples.labels for unit in text for own in unit]
        self._names = Names([label.theme for label in labels if label.theme])
        is_themed = [any(own.theme for unit in text for own in unit) for text in examples.labels]
        self._themed = np.flatnonzero(is_themed)
        clauses = Batch.of(examples, self._themed).clauses
        texts = np.array(clause_texts(examples), object)[clauses].tolist()
        plain = pretrained.encode("mpnet", self._names.phrases + texts)
        plain -= plain.mean(axis=0)
        plain = plain @ np.linalg.eigh(plain.T @ plain)[1][:, -DIMENSIONS:]
        # The first number of a claim is for its token's weight.
        plain[:, 0] = 0
        self._of_names, of_clauses = functional.normalize(torch.from_numpy(plain)).split(
            [len(self._names.phrases), len(texts)]
        )
        self._of_clauses = torch.zeros(len(examples.clauses.table), DIMENSIONS)
        self._of_clauses[clauses] = of_clauses
        tokens = tokenize(texts, "en")
        endings = own_phrases(tokens, tokens.offsets[:-1], tokens.offsets[1:], "en")
        self._judged = Names([*judged_names(), *self._names.phrases])
        self._scraps = Names(list(endings.keys() - set(self._judged.phrases)))

    @torch.no_grad()
    def start(self, network: Transformer) -> None:
        """Sets the head to the least-squares map from clauses' states to their plain vectors."""
        states, targets = [], []
        texts = np.random.default_rng(0).permutation(self._themed)[:_TEXTS_TO_START]
        for own in batches_of(texts, self._examples.lengths, 1500):
            batch = Batch.of(self._examples, own)
            tokens = functional.pad(network.states(batch), (0, 1), value=1)
            weights = torch.ones(len(tokens), 1)
            states.append(mean_by(tokens, weights, batch.clause_of_token, len(batch.clauses)))
            targets.append(self._of_clauses[batch.clauses])
        inputs = torch.cat(states)
        squares = inputs.T @ inputs + 10 * torch.eye(inputs.shape[1])
        weights = torch.linalg.solve(squares, inputs.T @ torch.cat(targets)).T
        # With weights of this size, the usual learning rate suits the head.
        weights *= 0.03 / weights[:, :-1].std()
        network.claims.weight[:], network.claims.bias[:] = weights[:, :-1], weights[:, -1]

    def loss(self, batch: Batch, read: Read, network: Transformer) -> Tensor:
        """A unit says the themes of its labels, and not the other units' unless they are alike.

        The batch may be of translations too, which have no plain vectors.
        """
        (units, labels), row_of = batch.units(), self._names.row_of
        pairs = [
            (u, row_of[a.theme]) for u, own in enumerate(labels) for a in own if a.theme in row_of
        ]
        if not pairs:
            return torch.zeros(())
        owners, rows = np.array(pairs).T
        names, plain = self._names.read(network, rows), self._of_names[rows]
        fits = names.fits(read.claims, units[batch.clause_of_token], len(labels))[owners]
        is_own = torch.from_numpy(np.equal.outer(owners, owners))
        counts = is_own | (plain @ plain.T < _SAME_NAME)
        on_pairs = fit_losses(fits, is_own.float())[counts].sum()
        apart = distance(names.means(), plain).sum()
        if batch.examples is self._examples:
            plain = self._of_clauses[batch.clauses]
            own = functional.normalize(sum_by(read.claims, batch.clause_of_token, len(plain)))
            apart = apart + distance(own, plain)[plain.any(1)].sum()
        on_names = _name_losses(self._names, rows, names).sum()
        return _OWN_WEIGHT * on_pairs + _PLAIN_WEIGHT * apart + NAME_WEIGHT * on_names

    def name_loss(self, network: Transformer, draw: random.Random) -> Tensor:
        """Most endings of clauses are bad names, so they are all taught as such."""
        scraps = np.array(draw.sample(range(len(self._scraps.phrases)), _SCRAPS))
        rows = np.array(draw.sample(range(len(self._judged.phrases)), _JUDGED_NAMES))
        on_scraps = functional.softplus(-self._scraps.read(network, scraps).flaws)
        on_judged = _name_losses(self._judged, rows, self._judged.read(network, rows))
        return 2 * NAME_WEIGHT * (on_scraps.sum() + on_judged.sum())
