"""Trains the sentiment network on text that belongs to none of the labelled domains."""

from collections.abc import Iterator

import numpy as np
import torch

from fastaspect.text.word_table import WordTable
from scripts.general import examples, sources
from scripts.general.examples import Examples
from scripts.general.network import Batch, Network, Optimiser

_N_GENERATED = 150_000
_TEXTS_A_BATCH = 256


class Mixture:
    """All the general text, and how often each text is drawn in an epoch."""

    def __init__(self, table: WordTable) -> None:
        reviews = list(examples.rated_reviews(review[:2] for review in sources.reviews()))
        sentences = list(examples.labelled_sentences())
        real = examples.short_sentences(sentences) * 3 + examples.short_sentences(reviews[::10])
        stars = np.array([review.stars for review in reviews])
        parts = [
            # Most reviews are five stars, and they would teach that anything is praise.
            (reviews, np.where(stars > 4.5, 0.55, 1.0)),
            (sentences, 1.3),
            (list(examples.marked_opinions(None)), 1.5),
            (list(examples.pros_and_cons()), 1.0),
            (list(examples.generated_texts(_N_GENERATED, real)), 0.35),
            (list(examples.mined_sentences()), 1.0),
        ]
        self.examples = Examples.of((text for texts, _ in parts for text in texts), table)
        self.rates = np.concatenate([np.broadcast_to(rate, len(texts)) for texts, rate in parts])

    def batches(self, random: np.random.Generator, size: int = _TEXTS_A_BATCH) -> Iterator[Batch]:
        """Without end."""
        while True:
            counts = (self.rates + random.random(len(self.rates))).astype(int)
            drawn = random.permutation(np.repeat(np.arange(len(counts)), counts))
            for start in range(0, len(drawn) - size, size):
                yield Batch.of(self.examples, np.unique(drawn[start : start + size]))


def pretrain(network: Network, mixture: Mixture, epochs: float) -> dict[str, torch.Tensor]:
    n_steps = int(epochs * mixture.rates.sum() / _TEXTS_A_BATCH)
    optimiser, losses = Optimiser([network], n_steps, rate=6e-3, row_rate=0.05), []
    network.train()
    for step, batch in zip(range(n_steps), mixture.batches(np.random.default_rng(0)), strict=False):
        loss = network.loss(batch)
        loss.backward()
        optimiser.step()
        losses.append(loss.item() / _TEXTS_A_BATCH)
        if step % 250 == 249:
            print(f"step {step + 1} of {n_steps}: loss {np.mean(losses[-250:]):.4f}", flush=True)
    return network.state_dict()
