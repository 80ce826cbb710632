"""The printing that the benchmarks share."""

from collections.abc import Iterable, Sequence
from typing import Any


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """A Markdown table. Floats get three decimals, and None is an empty cell."""
    cells = [
        [
            f"{cell:.3f}" if isinstance(cell, float) else "" if cell is None else str(cell)
            for cell in row
        ]
        for row in (header, ["---"] * len(header), *rows)
    ]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    print(f"\n### {title}\n")
    for row in cells:
        print("| " + " | ".join(map(str.ljust, row, widths)) + " |", flush=True)
