"""The public reviews that training reads, with their writers' ratings."""

from functools import cache
from pathlib import Path

from training.data import data_dir, rows
from training.labelled import Text

# The reviews of clothing, firms, food delivery and professors are left out, to measure on.
ENGLISH = (
    "apps",
    "doctors",
    "games-en",
    "hospitals",
    "insurance",
    "products",
    "products-binary",
    "pros-and-cons",
    "restaurant-edits",
)


def files() -> list[Path]:
    """All that training may read of the data folder, as the inputs of a stage."""
    patterns = "general/*/*.csv.xz", "opinions/*/train.csv.xz", "opinions/*/seeds.toml"
    found = [path for pattern in patterns for path in sorted(data_dir().glob(pattern))]
    return [*found, data_dir() / "tripadvisor" / "train.csv.xz"]


@cache
def reviews_in(name: str) -> list[Text]:
    """`name` is a file of general/reviews, or "hotels"."""
    source = "tripadvisor/train" if name == "hotels" else f"general/reviews/{name}"
    return [Text(row["text"], stars=_stars(row)) for row in rows(source)]


def english_reviews() -> list[Text]:
    return [review for name in ENGLISH for review in reviews_in(name)]


def native_reviews(language: str) -> list[Text]:
    """Those of general/reviews/*-LANGUAGE.csv.xz."""
    paths = sorted(data_dir().glob(f"general/reviews/*-{language}.csv.xz"))
    return [review for path in paths for review in reviews_in(path.name.removesuffix(".csv.xz"))]


def _stars(row: dict[str, str]) -> float | None:
    """A thumb counts as 1.4 or 4.7 stars."""
    if stars := row.get("stars") or row.get("overall"):
        return float(stars)
    return 1.4 + 3.3 * int(row["liked"]) if row.get("liked") else None
