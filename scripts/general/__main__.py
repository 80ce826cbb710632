"""Rebuilds fastaspect/data/general.

    pip install --group train
    python -m scripts.general

It takes one to two hours on two cores. Each stage is kept in FASTASPECT_CACHE (by default
~/.cache/fastaspect), so a build that was stopped goes on where it was.
"""

import torch

from fastaspect._utils import storage
from fastaspect.text.word_table import FOLDER
from scripts.general import build, identifier, language


def main() -> None:
    # Numbers that decay toward 0 would slow training down threefold.
    torch.set_flush_denormal(True)
    weights = build.without(None)
    # Every run reads it, and unpacking would take longer than most corpora do.
    storage.write(FOLDER / "en.npz", "word-table", weights.table.pack(), compress=False)
    storage.write(FOLDER / "network.npz", "network", weights.network.pack(), compress=True)
    identifier.main()
    # A dictionary points into the English table, so each is built again.
    for path in sorted(language.LISTS.glob("*.toml")):
        language.write(path.stem)


if __name__ == "__main__":
    main()
