"""Rebuilds fastaspect/data/general.

    pip install --group train
    python -m training [fast] [accurate] [names] [identifier] [LANGUAGE...]

With no argument it rebuilds everything, which takes about three hours on two cores. Each stage is
kept in FASTASPECT_CACHE (by default ~/.cache/fastaspect), so a build that was stopped goes on.
"""

import argparse
from dataclasses import replace

import torch

from fastaspect._utils import storage
from fastaspect.text.dictionary import Dictionary
from fastaspect.text.languages import FOLDER, check_language
from training.general import build, export, names
from training.labelled import first_labels, trades_in
from training.languages import dictionary, identifier
from training.languages.adaptation import adapted_embeddings
from training.reviews import native_reviews


def build_dictionary(language: str) -> Dictionary:
    weights = build.fast_weights()
    found = dictionary.untrained_dictionary(language, weights.table)
    if reviews := native_reviews(language):
        embeddings = adapted_embeddings(weights, found, language, reviews)
        found = replace(found, embeddings=export.whole(embeddings))
    return found


def write(part: str) -> None:
    def save(name: str, kind: str, fields: dict[str, object]) -> None:
        # Unpacking would take longer than most corpora do.
        storage.write(FOLDER / f"{name}.npz", kind, fields, compress=False)

    if part == "fast":
        table, lstm, _ = build.fast_weights()
        save("en", "word-table", table.pack())
        save("network", "network", storage.prefixed("network_", lstm.pack()))
    elif part == "accurate":
        save("transformer", "transformer", build.accurate_weights().transformer.pack())
    elif part == "names":
        trades = first_labels() + [trade for path in build.LABELS for trade in trades_in(path)]
        save("names", "names", names.name_lists(trades))
    elif part == "identifier":
        save("identifier", "identifier", identifier.build_identifier().pack())
    else:
        save(f"languages/{check_language(part)}", "dictionary", build_dictionary(part).pack())


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("parts", nargs="*")
    # Numbers that decay toward 0 would slow training down threefold.
    torch.set_flush_denormal(True)
    # A dictionary points into the English table, so each is built again after it.
    languages = sorted(path.stem for path in dictionary.LISTS.glob("*.toml"))
    for part in parser.parse_args().parts or [
        "fast",
        "accurate",
        "names",
        "identifier",
        *languages,
    ]:
        write(part)


if __name__ == "__main__":
    main()
