"""The base of the phrase models that are fitted by EM: their start, and when they stop."""

from dataclasses import dataclass

import numpy as np

from fastaspect._utils.arrays import Floats, Ids, normalised
from fastaspect.models.base.training import Training
from fastaspect.models.phrase.base import PhraseModel
from fastaspect.models.phrase.data import PhraseData
from fastaspect.models.phrase.em_solver import PriorStep, Solver, Triples
from fastaspect.models.phrase.joint import Joint


@dataclass(eq=False, repr=False, kw_only=True)
class EMModel(PhraseModel):
    """A phrase model fitted by EM, until the objective gains less than `tol` of itself."""

    max_iter: int = 200
    tol: float = 1e-6
    smoothing: float = 0.01

    _learns_unaided = True

    def _check_parameters(self) -> None:
        super()._check_parameters()
        self._check_number("tol", 0)
        self._check_number("smoothing", 0, 1e6)

    def _solve(
        self,
        training: Training,
        data: PhraseData,
        context_of_review: Ids,
        priors: Floats,
        update_priors: PriorStep,
        stars: Floats,
    ) -> Joint:
        triples = Triples.of(data, context_of_review, len(priors))
        heads, modifiers = starting_tables(data, priors.shape[1], training)
        solver = Solver(
            triples, (heads, modifiers, priors), data.seed_counts, self.smoothing, update_priors
        )
        # From a random start the first gains are small, and grow as the topics part.
        previous, previous_gain = -np.inf, 0.0
        for _ in range(self.max_iter):
            objective = solver.iterate()
            training.step(objective)
            gain = objective - previous
            if self.tol and gain <= min(self.tol * abs(objective), previous_gain):
                break
            previous, previous_gain = objective, gain
        tables = solver.tables()
        return Joint(data.vocabulary, data.overall_levels, *tables, stars.astype(np.float32))


def starting_tables(data: PhraseData, n_levels: int, training: Training) -> tuple[Floats, Floats]:
    """Aspects start from their seeds, and modifiers alike at every level and in every topic."""
    seeded = data.seed_counts.any(axis=0)
    noise = training.generator().gamma(1 if training.unaided else 20, size=data.seed_counts.shape)
    # Another topic that began with a seed would keep a share of it for good.
    unclaimed = data.head_counts * np.where(data.seed_counts.any(axis=1), 0.01, 1)
    anything = normalised(unclaimed[:, None] * noise + 1e-3, axis=0)
    heads = normalised(data.seed_counts, axis=0) * seeded + anything * np.where(seeded, 0.05, 1)
    counts = np.bincount(data.phrases.modifiers, data.weights, len(data.vocabulary.modifiers))
    modifiers = np.tile(normalised(counts)[:, None, None], (1, n_levels, data.n_topics))
    return normalised(heads, axis=0), modifiers
