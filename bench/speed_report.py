"""The time from a CSV file to its report, beside the general model's reading, on one thread.

With --bertopic, also that of 5,000 reviews beside BERTopic's time to its topics, which is minutes.
With --million, also the time and peak memory for a million reviews, from a file of 1.1 GB.
"""

import argparse
import csv
import lzma
import os
import shutil
import statistics
import sys
import tempfile
import time
import warnings
from contextlib import redirect_stderr
from datetime import date, timedelta
from io import StringIO
from itertools import count, islice
from pathlib import Path
from typing import Any

import fastaspect as fa
from bench.common import print_table
from fastaspect import cli
from fastaspect.corpus.access import content_of
from training.data import data_dir

MILLION = 1_000_000
_FIRST_DAY, _DAYS = date(2020, 1, 1), 1826
_BESIDE_BERTOPIC = 5_000
# Its defaults, which embed English with all-MiniLM-L6-v2.
_BERTOPIC = """
import csv, sys
from bertopic import BERTopic
with open(sys.argv[1], encoding="utf-8", newline="") as file:
    BERTopic().fit_transform([row[sys.argv[2]] for row in csv.DictReader(file)])"""


def command(source: Path) -> list[str]:
    return ["report", str(source), "--jobs", "1", "-o", str(source.with_suffix(".html"))]


def report_seconds(source: Path, seeds: Path) -> float:
    seeds.unlink(missing_ok=True)
    start = time.process_time()
    with redirect_stderr(StringIO()) as messages:
        failed = cli.main([*command(source), "--save-seeds", str(seeds)])
    if failed:
        sys.exit(messages.getvalue())
    return time.process_time() - start


def reading_seconds(texts: list[str], seeds: Path) -> float:
    """Raw text to opinions, with the report's aspects and each review in its own language."""
    start = time.process_time()
    model, corpus = fa.GeneralRater(str(seeds)), fa.Corpus.from_texts(texts, language="auto")
    model._read(model._fitted.state, content_of(corpus))
    return time.process_time() - start


def rows_of(source: Path) -> list[dict[str, Any]]:
    with source.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def write_million(source: Path, path: Path) -> None:
    """Copies of the reviews, with dates, for twice the hotels. No text is a repeat of another."""
    rows = rows_of(source)
    copies = (
        row | {"hotel": f"{row['hotel']}-{copy % 2}", "text": f"{row['text']} Visit {copy}."}
        for copy in count()
        for row in rows
    )
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, [*rows[0], "date"])
        writer.writeheader()
        for number, row in enumerate(islice(copies, MILLION)):
            writer.writerow(row | {"date": _FIRST_DAY + timedelta(number * 7919 % _DAYS)})


def in_a_process(*arguments: str) -> tuple[float, float]:
    """The CPU seconds and the peak GB of a new Python."""
    child = os.posix_spawn(sys.executable, [sys.executable, *arguments], os.environ)
    _, status, usage = os.wait4(child, 0)
    if status:
        sys.exit(f"python {' '.join(arguments)} failed.")
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return usage.ru_utime + usage.ru_stime, peak / 1e9


def unpacked(name: str, folder: str) -> Path:
    path = Path(folder, Path(name).stem)
    with lzma.open(data_dir() / name) as packed, path.open("wb") as file:
        shutil.copyfileobj(packed, file)
    return path


def beside_bertopic(name: str, source: Path, column: str) -> list[str]:
    """Each starts Python and reads the same file: the first reviews of `source`."""
    rows, path = rows_of(source)[:_BESIDE_BERTOPIC], source.with_name("some.csv")
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    peer, _ = in_a_process("-c", _BERTOPIC, str(path), column)
    cells = [name, f"{peer:.0f}"]
    for network in "accurate", "fast":
        own, _ = in_a_process("-m", "fastaspect", *command(path), "--network", network)
        cells += [f"{own:.1f}", f"{peer / own:.1f}×"]
    return cells


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=3, help="0 leaves out the first table")
    parser.add_argument("--bertopic", action="store_true")
    parser.add_argument("--million", action="store_true")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", fa.FastaspectWarning)
    with tempfile.TemporaryDirectory() as folder:
        source, seeds = unpacked("tripadvisor/train.csv.xz", folder), Path(folder, "seeds.toml")
        if arguments.repeats:
            texts = [row["text"] for row in rows_of(source)]
            runs = [
                (report_seconds(source, seeds), reading_seconds(texts, seeds))
                for _ in range(arguments.repeats)
            ]
            report, reading = map(statistics.median, zip(*runs, strict=True))
            header = ["Raw text to opinions", "CSV file to report", "Ratio"]
            row = [f"{reading:.1f}", f"{report:.1f}", f"{report / reading:.2f}×"]
            print_table(f"{len(texts):,} reviews, CPU seconds", header, [row])
        if arguments.bertopic:
            apps = unpacked("exports/bank-apps.csv.xz", folder)
            files = ("Bank apps", apps, "review_text"), ("Hotels", source, "text")
            # A first run, which is not counted, leaves bytecode and Numba's cache.
            beside_bertopic(*files[0])
            header = ["", "BERTopic", "Accurate", "Ratio", "Fast", "Ratio"]
            title = f"{_BESIDE_BERTOPIC:,} reviews to topics or to a report, CPU seconds"
            print_table(title, header, [beside_bertopic(*file) for file in files])
        if arguments.million:
            write_million(source, million := Path(folder, "million.csv"))
            cpu, peak = in_a_process("-m", "fastaspect", *command(million))
            size = million.with_suffix(".html").stat().st_size
            header = ["CPU seconds", "Peak memory, GB", "Page, MB"]
            row = [f"{cpu:.0f}", f"{peak:.2f}", f"{size / 1e6:.1f}"]
            print_table("A million reviews, from file to report", header, [row])


if __name__ == "__main__":
    main()
