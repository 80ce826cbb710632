"""Saves a small model of every kind, a corpus of every source and findings, with what each gives.

    python -m scripts.make_fixtures

It only adds: a file of a released format, or a pinned line of the API, is never rewritten.
"""

import json
import warnings

import fastaspect as fa
from fastaspect._utils.storage import FORMAT_VERSION
from tests import surface
from tests.compatibility import FIXTURES, TEXTS, behaviour, detailed, probe
from tests.support import SAVED_MODELS, fitted, found_in_sample


def main() -> None:
    folder = FIXTURES / f"format-{FORMAT_VERSION}"
    folder.mkdir(parents=True, exist_ok=True)
    with warnings.catch_warnings(action="ignore", category=fa.FastaspectWarning):
        saved = {method: fitted(method, 40) for method in SAVED_MODELS}
    ratings = [9, None, 2.5], ["Inn", 7, None], {"room": [5, 1, None]}, "en", (1, 10), (1, 5)
    saved["corpus-texts"] = fa.Corpus.from_texts(TEXTS, *ratings)
    saved["corpus-tokens"] = fa.Corpus.from_texts(TEXTS, *ratings, keep_text=False)
    saved["corpus-phrases"] = probe("phrases")
    saved["corpus-details"] = detailed()
    saved["findings"] = found_in_sample()
    for name, item in saved.items():
        if not (folder / f"{name}.npz").exists():
            item.save(folder / f"{name}.npz")
            (folder / f"{name}.json").write_text(json.dumps(behaviour(item)) + "\n")

    pinned = FIXTURES / "api.txt"
    known = pinned.read_text().splitlines() if pinned.exists() else []
    pinned.write_text("".join(f"{line}\n" for line in dict.fromkeys([*known, *surface.lines()])))


if __name__ == "__main__":
    main()
