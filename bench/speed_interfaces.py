"""What scikit-learn, frames and Dask add to the plain Python call, with the fast network.

    python -m bench.speed_interfaces [TEXTS ...]

Times are the processor's, and the least of several runs in turn. Dask runs in this thread, on four
partitions. It needs FASTASPECT_DATA.
"""

import sys
import warnings
from collections.abc import Callable

import dask
import dask.dataframe
import numpy as np
import pandas as pd
import polars as pl

import fastaspect as fa
import fastaspect.dask
from bench.common import print_table
from bench.speed_files import TABLES, processor_seconds
from fastaspect.sklearn import AspectFeatures
from training.data import data_dir

_PLAIN = "Python"
_SEEDS = ["price", "claim", "service", "coverage"]
_RUNS = 5


def races(frame: pd.DataFrame) -> dict[str, dict[str, Callable[[], object]]]:
    """For each work, its call through each interface."""
    model = fa.GeneralRater(_SEEDS, network="fast")
    texts, stars, companies, days = (frame[name].tolist() for name in frame)
    features = AspectFeatures(model).fit(texts)
    polars, parts = pl.from_pandas(frame), dask.dataframe.from_pandas(frame, npartitions=4)
    names = {"overall": "stars", "entity": "company", "date": "date"}

    def findings(reviews: object = None) -> fa.Findings:
        if reviews is None:
            reviews = fa.Corpus.from_texts(texts, stars, companies, dates=days)
        return fa.analyse(reviews, model=model, progress=False)

    return {
        "Ratings": {
            _PLAIN: lambda: model.rate_reviews(fa.Corpus.from_texts(texts)),
            "scikit-learn": lambda: features.transform(frame["text"]),
            "Dask": lambda: fastaspect.dask.rate_reviews(model, parts).compute(),
        },
        "A summary": {
            _PLAIN: lambda: findings().summary(),
            "pandas": lambda: findings(frame).summary().to_pandas(),
            "Polars": lambda: pl.DataFrame(findings(polars).summary()),
            "Dask": lambda: fastaspect.dask.summary(model, parts, **names),
        },
        "Opinions": {
            _PLAIN: lambda: findings().opinions(),
            "pandas": lambda: findings(frame).opinions().to_pandas(),
            "Polars": lambda: pl.DataFrame(findings(polars).opinions()),
            "Dask": lambda: fastaspect.dask.opinions(model, parts, **names).compute(),
        },
    }


def main() -> None:
    warnings.simplefilter("ignore", fa.FastaspectWarning)
    dask.config.set(scheduler="synchronous")
    rows = []
    for count in map(int, sys.argv[1:] or [1, 1_000, 20_000]):
        frame = pd.read_csv(data_dir() / TABLES["insurers"].path, nrows=count)
        for work, calls in races(frame).items():
            runs = [list(map(processor_seconds, calls.values())) for _ in range(_RUNS)]
            times = dict(zip(calls, np.min(runs, axis=0) * 1000, strict=True))
            for name, own in times.items():
                rows.append((count, work, name, f"{own:.1f}", f"{own / times[_PLAIN]:.2f}×"))
    print_table("Each interface", ["Texts", "Work", "Through", "ms", "Of Python's"], rows)


if __name__ == "__main__":
    main()
