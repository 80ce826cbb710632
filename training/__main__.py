"""Rebuilds fastaspect/data/general.

    pip install --group train
    python -m training [fast] [accurate] [refine] [opposites] [seeds] [languages] [names]
                       [identifier]

`refine` trains the bundled accurate network further, and is the last step of `accurate`. With no
argument it rebuilds everything, which takes about five hours on two cores. Each stage is kept in
FASTASPECT_CACHE (by default ~/.cache/fastaspect), so a build that was stopped goes on.
"""

import argparse
import subprocess
import sys

import torch

from fastaspect._utils import storage
from fastaspect.models.general.weights import USUAL_SEEDS, bundled_weights
from fastaspect.text.languages import FOLDER
from training.general import build, names, refinement
from training.general.usual_seeds import usual_seeds
from training.labelled import CODEBOOKS, first_labels, trades_in
from training.languages import identifier
from training.languages.build import with_languages
from training.languages.texts import LANGUAGES

# Each is built on the files of those before it.
_PARTS = "fast", "accurate", "opposites", "seeds", "languages", "names", "identifier"


def save(name: str, kind: str, fields: dict[str, object]) -> None:
    # Unpacking would take longer than most corpora do.
    storage.write(FOLDER / f"{name}.npz", kind, fields, compress=False)


def write(part: str, steps: int, only: list[str]) -> None:
    if part == "fast":
        weights = build.fast_weights()
        save("en", "word-table", weights.table.pack())
        save("network", "network", storage.prefixed("network_", weights.lstm.pack()))
    elif part == "languages":
        weights = with_languages(bundled_weights("accurate"), only)
        save("foreign", "network", storage.prefixed("network_", weights.foreign.pack()))
        for language, dictionary in weights.table.dictionaries.items():
            save(f"languages/{language}", "dictionary", dictionary.pack())
    elif part == "accurate":
        save("transformer", "transformer", build.accurate_weights().transformer.pack())
    elif part == "refine":
        weights = build.refined(bundled_weights("accurate"), refinement.Plan(steps))
        save("transformer", "transformer", weights.transformer.pack())
    elif part == "opposites":
        weights = build.with_opposites(bundled_weights("accurate"))
        save("transformer", "transformer", weights.transformer.pack())
    elif part == "seeds":
        trades = [trade for path in build.ALL_LABELS for trade in trades_in(path)]
        text = usual_seeds(trades, bundled_weights("accurate").transformer)
        USUAL_SEEDS.write_text(text, "utf-8")
    elif part == "names":
        trades = first_labels() + [
            trade for path in (*build.ALL_LABELS, *CODEBOOKS) for trade in trades_in(path)
        ]
        save("names", "names", names.name_lists(trades))
    else:
        save("identifier", "identifier", identifier.build_identifier().pack())


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("parts", nargs="*")
    parser.add_argument(
        "--steps",
        type=int,
        default=refinement.Plan().steps,
        help="the length of `refine`, if it runs alone",
    )
    parser.add_argument(
        "--only",
        nargs="+",
        default=[],
        choices=LANGUAGES,
        help="the dictionaries that `languages` rebuilds, for the bundled LSTM, if it runs alone",
    )
    arguments = parser.parse_args()
    parts = arguments.parts or _PARTS
    if unknown := set(parts) - {*_PARTS, "refine"}:
        parser.error(f"no such part: {', '.join(sorted(unknown))}")
    if len(parts) > 1:
        # The package keeps the files that it has loaded, so each part needs a new process.
        for part in parts:
            subprocess.run([sys.executable, "-m", "training", part], check=True)
        return
    # Numbers that decay toward 0 would slow training down threefold.
    torch.set_flush_denormal(True)
    write(parts[0], arguments.steps, arguments.only)


if __name__ == "__main__":
    main()
