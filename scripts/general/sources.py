"""The training text: reviews with ratings, labelled sentences, and the seven labelled domains."""

import csv
import json
import lzma
from functools import cache

from bench.common import data_dir

REVIEWS = "apps products products-binary insurance clothing firms games-en".split()  # noqa: SIM905
# The rows of opinion-spans that come from each labelled domain. The rest are about other products.
_SPAN_ROWS = {"groceries": (7500, 9005), "courses": (9005, 10417), "hotels": (10417, 11859)}


def rows(name: str) -> list[dict[str, str]]:
    with lzma.open(data_dir() / f"{name}.csv.xz", "rt", encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


@cache
def reviews() -> list[tuple[str, float, str]]:
    """Each English review's text, its stars and its file."""
    return [
        (row["text"], _stars(row), name)
        for name in REVIEWS
        for row in rows(f"general/reviews/{name}")
        if row.get("stars") or row.get("liked")
    ]


def opinion_spans(domain: str | None) -> list[tuple[str, list[list[str]]]]:
    """Texts with their (target, opinion, polarity), of one labelled domain or of none."""
    start, stop = _SPAN_ROWS.get(domain, (0, 0)) if domain else (0, _SPAN_ROWS["groceries"][0])
    chosen = rows("general/sentences/opinion-spans")[start:stop]
    return [(row["text"], json.loads(row["opinions"])) for row in chosen]


@cache
def native_reviews(language: str) -> list[tuple[str, float]]:
    """The texts and stars of general/reviews/*-LANGUAGE.csv.xz."""
    paths = sorted(data_dir().glob(f"general/reviews/*-{language}.csv.xz"))
    names = [path.name.removesuffix(".csv.xz") for path in paths]
    return [(row["text"], _stars(row)) for name in names for row in rows(f"general/reviews/{name}")]


def _stars(row: dict[str, str]) -> float:
    """A thumb counts as 1.4 or 4.7 stars."""
    return float(row["stars"]) if "stars" in row else 1.4 + 3.3 * int(row["liked"])
