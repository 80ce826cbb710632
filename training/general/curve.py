"""Accuracy against the number of labelled sentences, and its chart.

    python -m training.general.curve

Each point is a small network that learns for one epoch from a share of the model-made labels, and
from no public ones. So the seven public domains are all left out of it.
"""

import random
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np
import torch

from fastaspect._utils.arrays import Floats32
from fastaspect.models.general.transformer import Transformer
from fastaspect.models.general.weights import Weights, bundled_weights
from training.general import build, calibration, export, teacher, transformer
from training.general.supervision import Supervision
from training.labelled import DOMAINS, first_labels, trades_in
from training.scoring import Labelled, general_rater, labelled, left_out
from training.stages import Stage

CHART = Path(__file__).parents[2] / "docs" / "images" / "general-labels.png"
SHARES = 1 / 9, 1 / 3, 1
_PLAN = teacher.Plan("minilm", frozen_layers=0, rate=1.5e-4, tokens_a_step=800)


@dataclass(frozen=True, eq=False)
class _Network(Transformer):
    """It was not taught to read phrases, so it takes them as a teacher does."""

    phrases: teacher.Teacher

    def phrase_vectors(self, phrases: list[str], read: object = None) -> Floats32:
        return self.phrases.vectors(phrases).numpy()


def _stage(share: float) -> Stage:
    def train(progress: Path) -> tuple[int, dict[str, torch.Tensor]]:
        trades = first_labels() + [trade for path in build.LABELS for trade in trades_in(path)]
        draw = random.Random(0)
        labels = Supervision(
            [replace(t, texts=[text for text in t.texts if draw.random() < share]) for t in trades]
        )
        n_sentences = int(labels.examples.clauses.table[:, 2].sum())
        return n_sentences, teacher.train_teacher(labels, _PLAN, progress)

    return Stage("curve", train, [*build.SHARED, transformer, teacher, *build.LABELS, _PLAN, share])


@cache
def point(share: float = 1) -> tuple[int, Weights]:
    """The number of sentences, and the weights that were learnt from them."""
    n_sentences, state = _stage(share).result
    model = teacher.Teacher(_PLAN)
    model.load_state_dict(state)
    network = export.accurate_weights(model.network, model.matcher)
    weights = bundled_weights()._replace(transformer=_Network(**vars(network), phrases=model))
    return n_sentences, calibration.calibrated(weights, [], left_out())


def main() -> None:
    from matplotlib.figure import Figure

    torch.set_flush_denormal(True)
    groups = {
        "Seven public domains": [labelled(name, "train").take(range(400)) for name in DOMAINS],
        "Four model-labelled trades": [Labelled.of(trade) for trade in left_out()],
    }
    figure = Figure(figsize=(6, 3.2), layout="constrained")
    axes, points = figure.subplots(), [point(share) for share in SHARES]
    sizes = [size for size, _ in points]
    for name, group in groups.items():
        scores = [
            np.mean([data.measures(general_rater(data.seeds, own))["opinion_f1"] for data in group])
            for _, own in points
        ]
        print(name, dict(zip(sizes, np.round(scores, 3).tolist(), strict=True)))
        axes.plot(sizes, scores, "o-", label=name)
    axes.set(xscale="log", xlabel="Model-labelled sentences", ylabel="Opinion F1, none trained on")
    axes.set_xticks(sizes, [f"{size:,}" for size in sizes])
    axes.minorticks_off()
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False)
    figure.savefig(CHART, dpi=110)


if __name__ == "__main__":
    main()
