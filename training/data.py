"""The folder of public data, which is not part of the project."""

import csv
import lzma
import os
import sys
from pathlib import Path


def data_dir() -> Path:
    if not os.environ.get("FASTASPECT_DATA"):
        sys.exit("Set FASTASPECT_DATA to the folder of real data; docs/data.md lists it.")
    return Path(os.environ["FASTASPECT_DATA"])


def rows(name: str) -> list[dict[str, str]]:
    """The rows of NAME.csv.xz."""
    with lzma.open(data_dir() / f"{name}.csv.xz", "rt", encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))
