"""Trains the matcher, and the network with it, on texts whose aspects are labelled."""

import random
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import torch
from scipy import sparse
from torch import Tensor
from torch.nn import functional

from bench.opinions import Labelled
from fastaspect._utils.arrays import Floats, Floats32, Ids, row_of_each
from fastaspect.models.general.aspects import Aspects
from fastaspect.models.general.terms import Terms
from fastaspect.text import tokenize
from fastaspect.text.flat import FLAG_BITS
from fastaspect.text.word_table import WordTable
from fastaspect.text.words import Words
from scripts.general import examples, sources
from scripts.general.examples import Examples, Text
from scripts.general.matcher import Matcher, Said
from scripts.general.network import (
    PEAK_GATE,
    Batch,
    Network,
    Optimiser,
    sign_loss,
    sum_by,
)
from scripts.general.pretraining import Mixture

_STEPS, _TEXTS_A_DOMAIN = 600, 24
# In restaurant-edits a blank cell was not labelled, unlike one that says "unknown".
_EDIT_SIGNS = {"positive": 1.0, "negative": -1.0, "unknown": np.nan, "": np.inf}


@dataclass
class Domain:
    """`signs` is as in `Labelled`, and infinite where nobody labelled.

    `terms` has two rows of the table for each token. `seeds` has the vectors of each aspect's own
    seeds, and `further` those of other words that a user might have chosen.
    """

    examples: Examples
    terms: Ids
    signs: Floats
    seeds: list[Floats32]
    further: list[Floats32]

    @classmethod
    def of(cls, data: Labelled, table: WordTable, signs: Floats) -> "Domain":
        found = Examples.of(map(Text, data.texts), table)
        aspects, words = Aspects.of(table, data.seeds), Words.of(tokenize(data.texts, "en"), table)
        terms = Terms.of(words, aspects)
        of_token = terms.of_word[words.tokens.codes >> FLAG_BITS]
        rows = terms.topic_rows[terms.with_pairs(of_token, found.clauses.table)]

        cells = np.ones(len(rows)), (rows[:, 0], row_of_each(found.offsets))
        occurs = sparse.csr_array(cells, (len(table.topics), len(signs))).sign()
        hits, trials = occurs @ np.isfinite(signs), occurs @ (~np.isinf(signs))
        further = []
        for own, precision in zip(aspects.seeds, (hits / (trials + 3)).T, strict=True):
            best = np.argsort(-precision, kind="stable")[:40]
            vectors = table.vectors(best[precision[best] > 0.55, None])
            likeness = (vectors @ own.T).max(axis=1)
            further.append(vectors[(likeness > 0.3) & (likeness < 0.97)])
        return cls(found, rows, signs, aspects.seeds, further)

    def draw_seeds(self, aspect: int, draw: random.Random) -> Floats32:
        """Users give a name alone, or a few words, or many."""
        own, further = self.seeds[aspect], self.further[aspect]
        n_own, n_further = draw.choice([(1, 0), (1, 0), (2, 0), (4, 0), (4, 0), (1, 2), (4, 5)])
        chosen = draw.sample(range(len(further)), min(n_further, len(further)))
        return np.vstack([own[:n_own], further[chosen]])


def restaurant_edits(data: Labelled, table: WordTable) -> Domain:
    rows = sources.rows("general/reviews/restaurant-edits")
    columns = "food", "service", "ambiance", "noise"
    signs = np.array([[_EDIT_SIGNS.get(row[name], np.inf) for name in columns] for row in rows])
    return Domain.of(data._replace(texts=[row["text"] for row in rows]), table, signs)


def _by_text(batch: Batch, said: Said) -> Said:
    """A text is about an aspect as surely as its surest clause, and says what those clauses say."""

    def total(values: Tensor) -> Tensor:
        return sum_by(values, batch.text_of_clause, len(batch.texts))

    about = (total((3 * said.about.clamp(-12, 12)).exp()) + 1e-17).log() / 3
    weights = said.about.sigmoid().detach() ** 2 + 1e-6
    opinion = total(weights * said.opinion) / (total(weights) + 1e-9)
    weights = weights * said.opinion.sigmoid().detach()
    return Said(about, opinion, total(weights * said.polarity) / (total(weights) + 1e-9))


def _loss(
    network: Network, matcher: Matcher, table: WordTable, domain: Domain, draw: random.Random
) -> Tensor:
    texts = draw.sample(range(len(domain.signs)), _TEXTS_A_DOMAIN)
    batch, n_aspects = Batch.of(domain.examples, np.array(texts)), len(domain.seeds)
    # Users name few aspects or many.
    count = n_aspects if draw.random() < 0.6 else draw.randint(1, n_aspects)
    aspects = draw.sample(range(n_aspects), count)
    seeds = [domain.draw_seeds(aspect, draw) for aspect in aspects]
    said = _by_text(batch, matcher(batch, network(batch), table, domain.terms[batch.tokens], seeds))
    signs = torch.from_numpy(domain.signs[batch.texts][:, aspects]).float()
    found = signs.isfinite()
    # Annotators disagree on whether a bare mention counts.
    weights = ~signs.isinf() * torch.where(signs == 0, 0.3, 1.0)
    loss = functional.binary_cross_entropy_with_logits(
        said.about, found.float(), weights, reduction="sum"
    )
    # Praise is the more common, and complaints matter as much.
    weights = torch.where(signs[found] < 0, 1.4, 1.0)
    return loss + weights @ sign_loss(said.polarity[found], said.opinion[found], signs[found])


def tune(
    network: Network,
    mixture: Mixture,
    table: WordTable,
    labelled: Mapping[str, Labelled],
) -> Matcher:
    """Train a new matcher, and the network in place.

    The files in general/ that hold these domains' texts are used too.
    """
    domains = {name: Domain.of(data, table, data.signs) for name, data in labelled.items()}
    if "restaurants" in labelled:
        domains["restaurants"] = restaurant_edits(labelled["restaurants"], table)
    spans = (text for name in labelled for text in examples.marked_opinions(name))
    marked = Examples.of(spans, table)
    sizes = [len(domain.signs) ** 0.5 for domain in domains.values()]
    draw, general = random.Random(0), mixture.batches(np.random.default_rng(1), 96)
    torch.manual_seed(0)
    matcher = Matcher()
    network.output.weight.data[PEAK_GATE:] = network.output.bias.data[PEAK_GATE:] = 0
    optimisers = Optimiser([network], _STEPS, 1.5e-3, 0.02), Optimiser([matcher], _STEPS, 1e-2, 0)
    network.train()
    for _ in range(_STEPS):
        # Each step repeats some general text, so that the network does not forget it.
        loss = network.loss(next(general))
        for domain in draw.choices(list(domains.values()), sizes, k=3):
            loss += _loss(network, matcher, table, domain, draw)
        if len(marked):
            loss += network.loss(Batch.of(marked, np.array(draw.sample(range(len(marked)), 10))))
        loss.backward()
        for optimiser in optimisers:
            optimiser.step()
    network.eval()
    return matcher
