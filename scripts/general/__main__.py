"""Rebuilds fastaspect/data/general, and the folds that bench/protocol_d.py scores.

    pip install --group train
    python -m scripts.general

It takes about 25 minutes on two cores. Each stage is kept in FASTASPECT_CACHE (by default
~/.cache/fastaspect), so a build that was stopped goes on where it was.
"""

import torch

from bench.opinions import DOMAINS, labelled
from fastaspect._utils import storage
from fastaspect.text.word_table import FOLDER
from scripts.general import build
from scripts.general.stages import stage


def main() -> None:
    # Numbers that decay toward 0 would slow training down threefold.
    torch.set_flush_denormal(True)
    table = build.topic_table()
    training = {name: labelled(name, "train") for name in DOMAINS}
    weights = stage("weights", lambda: build.tuned(table, training))
    storage.write(FOLDER / "en.npz", "word-table", weights.table.pack(), compress=True)
    storage.write(FOLDER / "network.npz", "network", weights.network.pack(), compress=True)
    for domain in DOMAINS:
        others = {name: data for name, data in training.items() if name != domain}
        stage(f"weights-without-{domain}", lambda others=others: build.tuned(table, others))


if __name__ == "__main__":
    main()
