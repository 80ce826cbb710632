"""Compares the ways to merge ClauseRater's two replicas, and the corpus sizes that can bear them.

    python -m scripts.replica_constants

It prints the validation error on the held-out part of the TripAdvisor training file, as a ratio to
that of a single network. Each is a mean over three seeds.
"""

from contextlib import ExitStack
from unittest.mock import patch

import numpy as np

import fastaspect as fa
from bench.common import print_table
from fastaspect.models.clause import fitting, trainer
from training.rated import hotels

SIZES = 12_000, 40_000, 80_000
OTHER_VALUES = {
    "_DENSE_SHARE": (0.5, 0.9),
    "_STEP_WORK": (1 << 17, 1 << 20),
    "_ROUND_WORK": (1 << 20, 1 << 23),
    "_SETTLING": (3, 300),
}


def errors(corpus: fa.Corpus, *, replicated: bool = True, **constants: float) -> np.ndarray:
    with ExitStack() as stack:
        stack.enter_context(patch.object(fitting, "_LARGE", 0 if replicated else np.inf))
        for name, value in constants.items():
            stack.enter_context(patch.object(trainer, name, value))
        models = (fa.ClauseRater("hotels", random_state=seed).fit(corpus) for seed in range(3))
        return np.array([-model.trace_.max() for model in models])


def main() -> None:
    train = hotels("train")
    single = errors(train, replicated=False)
    rows = [["As they are", np.mean(errors(train) / single)]]
    for name, values in OTHER_VALUES.items():
        for value in values:
            rows.append([f"{name} = {value}", np.mean(errors(train, **{name: value}) / single)])
    for size in SIZES:
        ratios = errors(train[:size]) / errors(train[:size], replicated=False)
        rows.append([f"On {size:,} reviews", np.mean(ratios)])
    print_table("Squared error, two replicas over one network", ["Constants", "Ratio"], rows)


if __name__ == "__main__":
    main()
