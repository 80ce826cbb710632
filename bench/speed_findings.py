"""The time of all five tables beside the general model's reading, and how they grow.

With --million, also the peak memory of the commands on a million reviews, from a file of 1.1 GB.
"""

import argparse
import csv
import lzma
import os
import sys
import tempfile
import time
import tracemalloc
import warnings
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np

import fastaspect as fa
from bench.common import print_table
from bench.speed_report import write_million
from fastaspect.corpus.access import assemble, content_of
from fastaspect.corpus.details import Details
from training.data import data_dir
from training.rated import hotels

TABLES = "opinions", "summary", "themes", "changes", "compare"
TENTH = "The same, on a tenth"


def dated(corpus: fa.Corpus) -> fa.Corpus:
    """The hotels have no dates, so each review gets a random day of five years."""
    days = np.datetime64("2020-01-01") + np.random.default_rng(0).integers(1826, size=len(corpus))
    parts = content_of(corpus), corpus.overall, corpus.entities, None, corpus.scale, None
    return assemble(*parts, Details(days))


def seconds(call: Callable[[], object]) -> float:
    start = time.process_time()
    call()
    return time.process_time() - start


def stages(model: fa.GeneralRater, corpus: fa.Corpus) -> dict[str, float]:
    found: list[fa.Findings] = []
    times = {"analyse": seconds(lambda: found.append(fa.analyse(corpus, model=model)))}
    times |= {name: seconds(getattr(found[0], name)) for name in TABLES}
    return times | {"All five tables": sum(times.values())}


def megabytes(model: fa.GeneralRater, corpus: fa.Corpus) -> float:
    tracemalloc.start()
    stages(model, corpus)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def in_a_process(*arguments: object, jobs: int = 1) -> tuple[float, float, float]:
    """Wall seconds, CPU seconds and peak GB of a command, whose output goes to a terminal."""
    command = [sys.executable, "-m", "fastaspect", *map(str, arguments), "--jobs", str(jobs)]
    screen, terminal = os.openpty()
    streams = [(os.POSIX_SPAWN_DUP2, terminal, stream) for stream in (1, 2)]
    start = time.perf_counter()
    child = os.posix_spawn(sys.executable, command, os.environ, file_actions=streams)
    os.close(terminal)
    with suppress(OSError), open(screen, "rb") as shown:
        shown.read()
    _, status, usage = os.wait4(child, 0)
    if status:
        sys.exit(f"fastaspect {arguments[0]} failed.")
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, peak / 1e9


def from_the_start(corpora: dict[str, fa.Corpus], folder: Path) -> None:
    """The first run, which is not counted, leaves bytecode as an installation would."""
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    os.environ["PYTHONPYCACHEPREFIX"] = str(folder)
    rows = []
    for name, corpus in corpora.items():
        some = corpus[:: len(corpus) // 1000][:1000]
        with (path := folder / "thousand.csv").open("w", encoding="utf-8", newline="") as file:
            cells = zip(some.texts, some.overall, strict=True)
            csv.writer(file).writerows([("text", "stars"), *cells])
        for jobs in 1, 2:
            runs = [in_a_process("summary", path, jobs=jobs) for _ in range(4)]
            wall, cpu, _ = np.median(runs[1:], axis=0)
            rows.append([name, str(jobs), f"{wall:.2f}", f"{cpu:.2f}"])
    title = "Starting Python to the digest of 1,000 reviews"
    print_table(title, ["", "Threads", "Seconds", "CPU seconds"], rows)


def at_a_million(folder: Path, commands: list[str]) -> None:
    source, million = folder / "train.csv", folder / "million.csv"
    source.write_bytes(lzma.decompress((data_dir() / "tripadvisor/train.csv.xz").read_bytes()))
    write_million(source, million)
    rows = []
    for name in commands:
        _, cpu, peak = in_a_process(name, million, "-o", folder / "out.csv")
        rows.append([name, f"{cpu:.0f}", f"{peak:.2f}"])
    print_table("A million reviews", ["Command", "CPU seconds", "Peak GB"], rows)


def beside_reading(whole: fa.Corpus, repeats: int, *, memory: bool) -> None:
    model = fa.GeneralRater("hotels")
    tenth, runs = whole[: len(whole) // 10], []
    stages(model, whole[::1000])
    for _ in range(repeats):
        reading = {"Reading": seconds(partial(model._read, model._fitted.state, content_of(whole)))}
        small = stages(model, tenth)["All five tables"]
        runs.append(reading | stages(model, whole) | {TENTH: small})
    times = {name: float(np.median([run[name] for run in runs])) for name in runs[0]}
    rows = [[name, f"{t:.2f}", f"{t / times['Reading']:.2f}"] for name, t in times.items()]
    print_table(f"{len(whole):,} reviews, one thread", ["", "CPU seconds", "× reading"], rows)
    print(f"Ten times the reviews: {times['All five tables'] / times[TENTH]:.1f}× the time")
    if memory:
        small, large = megabytes(model, tenth), megabytes(model, whole)
        print(f"Ten times the reviews: {large / small:.1f}× the memory, which is {large:.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=3, help="0 leaves out the five tables")
    parser.add_argument("--memory", action="store_true", help="trace their memory too")
    parser.add_argument("--million", nargs="*", choices=TABLES, help="commands (all five)")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", fa.FastaspectWarning)
    whole = dated(hotels("train"))
    if arguments.repeats:
        beside_reading(whole, arguments.repeats, memory=arguments.memory)
    with tempfile.TemporaryDirectory() as folder:
        apps = fa.read_reviews(data_dir() / "exports/bank-apps.csv.xz")
        from_the_start({"Bank apps": apps, "Hotels": whole}, Path(folder))
        if arguments.million is not None:
            at_a_million(Path(folder), arguments.million or list(TABLES))


if __name__ == "__main__":
    main()
