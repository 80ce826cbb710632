"""The time of all five tables beside the general model's reading, and how time and memory grow."""

import argparse
import time
import tracemalloc
import warnings
from collections.abc import Callable
from functools import partial

import numpy as np

import fastaspect as fa
from bench.common import hotels, print_table
from fastaspect.corpus.access import assemble, content_of
from fastaspect.corpus.details import Details

TABLES = "opinions", "summary", "themes", "changes", "compare"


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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=3)
    repeats = parser.parse_args().repeats
    warnings.simplefilter("ignore", fa.FastaspectWarning)
    model, whole = fa.GeneralRater("hotels"), dated(hotels("train"))
    tenth, runs = whole[: len(whole) // 10], []
    stages(model, whole[::1000])
    for _ in range(repeats):
        reading = {
            "Corpus.from_texts": seconds(partial(fa.Corpus.from_texts, whole.texts)),
            "predict": seconds(partial(model.predict, whole)),
        }
        small = stages(model, tenth)["All five tables"]
        runs.append(reading | stages(model, whole) | {"The same, on a tenth": small})
    times = {name: float(np.median([run[name] for run in runs])) for name in runs[0]}
    rows = [[name, f"{t:.2f}", f"{t / times['predict']:.2f}"] for name, t in times.items()]
    print_table(f"{len(whole):,} reviews, one thread", ["", "CPU seconds", "× predict"], rows)
    peaks = megabytes(model, tenth), megabytes(model, whole)
    growth = times["All five tables"] / times["The same, on a tenth"], peaks[1] / peaks[0]
    row = [f"{growth[0]:.1f}×", f"{growth[1]:.1f}×", f"{peaks[1]:.0f}"]
    print_table("Ten times the reviews", ["Time", "Memory", "MB at the peak"], [row])


if __name__ == "__main__":
    main()
