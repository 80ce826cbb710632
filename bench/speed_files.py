"""A CSV, Parquet or xlsx file to a Corpus, beside pandas followed by `Corpus.from_texts`.

    python -m bench.speed_files [--tables NAME ...] [--formats SUFFIX ...] [--rows N ...]

`read_reviews` has to find the columns, and the peer is told them. Each table is cut, or repeated,
to the number of rows. Times are the processor's, with those of child processes, and the least of
several runs in turn. It needs FASTASPECT_DATA.
"""

import argparse
import resource
import tempfile
import time
import warnings
from collections.abc import Callable
from functools import partial
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

import fastaspect as fa
from bench.common import print_table
from training.data import data_dir


class Table(NamedTuple):
    """A file of the data folder, and its columns."""

    path: str
    text: str
    overall: str
    entity: str | None = None
    date: str | None = None
    aspects: tuple[str, ...] = ()


_HOTEL = "value", "room", "location", "cleanliness", "front_desk", "service", "business"
_MEAL = "food", "service", "ambience"
TABLES = {
    "hotels": Table("tripadvisor/train.csv.xz", "text", "overall", "hotel", aspects=_HOTEL),
    "insurers": Table("general/reviews/insurance.csv.xz", "text", "stars", "company", "date"),
    "apps": Table("general/reviews/apps.csv.xz", "text", "stars", "app"),
    # The readers were not tuned on these.
    "banks": Table("exports/bank-apps.csv.xz", "review_text", "rating", "bank_name", "review_date"),
    "clothing": Table("general/reviews/clothing.csv.xz", "text", "stars"),
    "meals": Table("opentable/train.csv.xz", "text", "overall", "restaurant", aspects=_MEAL),
}
READERS: dict[str, Callable[[Path], pd.DataFrame]] = {
    "csv": pd.read_csv,
    "parquet": pd.read_parquet,
    "xlsx": partial(pd.read_excel, engine="calamine"),
}


def write(table: Table, rows: int, path: Path) -> None:
    frame = pd.read_csv(data_dir() / table.path, nrows=rows)
    frame = frame.iloc[np.arange(rows) % len(frame)]
    if path.suffix == ".csv":
        frame.to_csv(path, index=False)
        return
    if table.date:
        frame[table.date] = pd.to_datetime(frame[table.date], utc=True).dt.tz_localize(None)
    if path.suffix == ".parquet":
        frame.to_parquet(path, index=False)
    else:
        # A sheet holds no control characters, and takes a text that starts with = for a formula.
        frame[table.text] = frame[table.text].str.replace(
            r"^=+|[\x00-\x08\x0b-\x1f]", "", regex=True
        )
        frame.to_excel(path, index=False)


def by_pandas(table: Table, path: Path) -> fa.Corpus:
    frame = READERS[path.suffix[1:]](path)
    return fa.Corpus.from_texts(
        frame[table.text],
        frame[table.overall],
        frame[table.entity] if table.entity else None,
        frame[list(table.aspects)],
        dates=frame[table.date] if table.date else None,
    )


def processor_seconds(call: Callable[[], object]) -> float:
    def used() -> float:
        children = resource.getrusage(resource.RUSAGE_CHILDREN)
        return time.process_time() + children.ru_utime + children.ru_stime

    start = used()
    call()
    return used() - start


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--tables", nargs="+", choices=TABLES, default=list(TABLES))
    parser.add_argument("--formats", nargs="+", choices=READERS, default=list(READERS))
    parser.add_argument("--rows", nargs="+", type=int, default=[1_000, 100_000])
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--folder", type=Path, help="keep the files here, for the next run")
    arguments = parser.parse_args()
    results = []
    with tempfile.TemporaryDirectory() as scratch, warnings.catch_warnings(action="ignore"):
        for suffix, rows, name in product(arguments.formats, arguments.rows, arguments.tables):
            path = Path(arguments.folder or scratch, f"{name}-{rows}.{suffix}")
            if not path.exists():
                write(TABLES[name], rows, path)
            works = partial(fa.read_reviews, path), partial(by_pandas, TABLES[name], path)
            runs = [list(map(processor_seconds, works)) for _ in range(arguments.repeats)]
            ours, peer = np.min(runs, axis=0) * 1000
            results.append(
                (suffix, rows, name, f"{ours:.1f}", f"{peer:.1f}", f"{ours / peer:.2f}×")
            )
    header = ["Format", "Rows", "Table", "read_reviews, ms", "pandas and from_texts, ms", "Ratio"]
    print_table("A file to a Corpus", header, results)


if __name__ == "__main__":
    main()
