"""Every stage beside its peers, each in turn, on the same input and threads.

    python -m bench.speed [--stages STAGE ...] [--brief] [--repeats N] [--seconds S]

It reads the TripAdvisor corpus if FASTASPECT_DATA is set, and a generated one if not.
Run it with nothing else on the machine. New rows replace their like in the JSON file, and the
table and the chart show all of that file. `--stages` with no stage only shows them again.
"""

import argparse
import compileall
import json
import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple
from unittest.mock import patch

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer

import fastaspect as fa
from bench import charts, speed_clause, speed_em, speed_gibbs
from bench.common import print_table
from bench.timing import Timing, Work, machine, measure, seconds
from training.rated import hotels

STAGES = "phrases", "em", "gibbs", "fit", "rate", "start"

_SPACY_SHARE = 500
_COLD_START = (
    "import fastaspect as fa;"
    "fa.load_pretrained('hotels').predict(fa.Corpus.from_texts(['A clean room, but rude staff.']))"
)


class Data(NamedTuple):
    name: str
    train: fa.Corpus
    test: fa.Corpus
    both: fa.Corpus
    seeds: dict[str, list[str]]


class Race(NamedTuple):
    """`ours` and `peer` name a contestant, and after a slash one of the times that it returns.

    `floor` is the ratio that we aim to hold. A `charted` race is in the README's chart,
    and its peer is the fastest at that work.
    """

    stage: str
    work: str
    ours: str
    peer: str
    floor: float | None = None
    charted: bool = False

    @property
    def key(self) -> str:
        return f"{self.work}, beside {self.peer}"


def load_data() -> Data:
    if os.environ.get("FASTASPECT_DATA"):
        corpora = hotels("train"), hotels("test"), hotels("all")
        return Data("TripAdvisor", *corpora, fa.read_seeds("hotels"))
    planted = fa.sample_corpus(50_000, 7, n_entities=500, rated=0.7, as_text=True)
    return Data(
        "generated", planted.corpus[:40_000], planted.corpus[40_000:], planted.corpus, planted.seeds
    )


def to_phrases(data: Data, threads: int = 1) -> float:
    return seconds(lambda: fa.Corpus.from_texts(data.both.texts, n_jobs=threads).phrase_counts)


def spacy_parse(data: Data) -> float:
    """Tagger and parser on one review in 500, scaled up by characters."""
    import spacy

    parser = spacy.load("en_core_web_sm", disable=["ner", "lemmatizer"])
    texts = data.both.texts[::_SPACY_SHARE]
    share = sum(map(len, texts)) / sum(map(len, data.both.texts))
    return seconds(lambda: list(parser.pipe(texts))) / share


def contestants(data: Data, clause: speed_clause.Contest) -> dict[str, Work]:
    corpus = data.both
    corpus.phrase_counts  # noqa: B018 - found once here, not in each child

    def nmf(n_topics: int, peer: Callable[..., float]) -> float:
        return peer(speed_em.count_matrix(corpus, data.seeds), n_topics)

    simple: dict[str, Callable[[], float]] = {
        "phrases": partial(to_phrases, data),
        "phrases, 2 threads": partial(to_phrases, data, 2),
        "CountVectorizer": lambda: seconds(lambda: CountVectorizer().fit_transform(corpus.texts)),
        "spaCy": partial(spacy_parse, data),
        "SciPy E-step": partial(nmf, 7, speed_em.scipy_e_step),
        "ARIM, 2 threads": partial(speed_gibbs.arim_sweep, corpus, 8, 2),
        "ARIM, serial": partial(speed_gibbs.our_sweep, fa.ARIM, corpus, 8, sweep="serial"),
        "ARID, serial": partial(speed_gibbs.our_sweep, fa.ARID, corpus, 8, sweep="serial"),
        "tomotopy, 2 threads": partial(speed_gibbs.tomotopy_sweep, corpus, 7, 2),
        "lda": partial(speed_gibbs.lda_sweep, corpus, 7),
        "fit": clause.fit,
        "fit, 2 threads": partial(clause.fit, 2),
        "fastText, fit": clause.fit_fasttext,
        "rate": clause.rate,
        "rate, 2 threads": partial(clause.rate, 2),
        "fastText, rate": clause.rate_fasttext,
        "cold start": lambda: seconds(
            partial(subprocess.run, [sys.executable, "-c", _COLD_START], check=True)
        ),
        "import numpy": lambda: seconds(
            partial(subprocess.run, [sys.executable, "-c", "import numpy"], check=True)
        ),
    }
    # We carry a background topic beside the K aspects; the peers get K topics.
    for k in 3, 7, 16, 50:
        seeds = data.seeds if k == 7 else speed_gibbs.seeds_for(corpus, k + 1)
        simple[f"RABI, K={k}"] = partial(speed_em.rabi_iteration, corpus, seeds)
        simple[f"KL-NMF, K={k}"] = partial(nmf, k, speed_em.nmf_iteration)
        simple[f"ARIM, K={k}"] = partial(speed_gibbs.arim_sweep, corpus, k + 1)
        simple[f"ARID, K={k}"] = partial(speed_gibbs.arid_sweep, corpus, k + 1)
        simple[f"tomotopy, K={k}"] = partial(speed_gibbs.tomotopy_sweep, corpus, k)
    works: dict[str, Work] = {name: lambda run=run: {"": run()} for name, run in simple.items()}
    works["TF-IDF and ridge"] = clause.fit_and_rate_ridge
    for name in "phrases", "RABI, K=7", "ARIM, K=7", "ARID, K=7", "fit", "rate":
        works[f"{name}, portable"] = patch.dict(os.environ, FASTASPECT_SIMD="baseline")(works[name])
    return works


def races() -> Iterator[Race]:
    phrases = partial(Race, "phrases", "Raw text to phrases", "phrases")
    yield phrases("CountVectorizer", charted=True)
    if find_spec("en_core_web_sm"):
        yield phrases("spaCy")
    yield Race("phrases", "Two threads: text to phrases", "phrases, 2 threads", "phrases")
    yield Race("phrases", "Vector build: text to phrases", "phrases", "phrases, portable")

    em = partial(Race, "em")
    yield em("A RABI iteration", "RABI, K=7", "SciPy E-step", charted=True)
    yield em("A RABI iteration", "RABI, K=7", "KL-NMF, K=7", 30)
    for k, floor in (3, None), (16, None), (50, 15):
        yield em(f"A RABI iteration, K={k}", f"RABI, K={k}", f"KL-NMF, K={k}", floor)
    yield em("Vector build: a RABI iteration", "RABI, K=7", "RABI, K=7, portable")

    gibbs = partial(Race, "gibbs")
    for name, exact_floor, floors in ("ARIM", 1.6, {16: 2.5, 50: 2}), ("ARID", 1, {}):
        sweep, ours = f"An approximate {name} sweep", f"{name}, K=7"
        yield gibbs(f"An exact {name} sweep", f"{name}, serial", "tomotopy, K=7", exact_floor, True)
        yield gibbs(sweep, ours, "tomotopy, K=7", charted=True)
        for k in 3, 16, 50:
            yield gibbs(f"{sweep}, K={k}", f"{name}, K={k}", f"tomotopy, K={k}", floors.get(k))
        yield gibbs(f"Vector build: an {name} sweep", ours, f"{ours}, portable")
    yield gibbs("An exact ARIM sweep", "ARIM, serial", "lda")
    yield gibbs("An approximate ARIM sweep, two threads", "ARIM, 2 threads", "tomotopy, 2 threads")
    yield gibbs("Two threads: an ARIM sweep", "ARIM, 2 threads", "ARIM, K=7")

    for stage, result, gain in ("fit", "a fitted ClauseRater", 1.5), ("rate", "ratings", None):
        yield Race(stage, f"Raw text to {result}", stage, f"fastText, {stage}", 5, True)
        yield Race(stage, f"Raw text to {result}", stage, f"TF-IDF and ridge/{stage}")
        yield Race(stage, f"Two threads: text to {result}", f"{stage}, 2 threads", stage, gain)
        yield Race(stage, f"Vector build: text to {result}", stage, f"{stage}, portable", 1)
    yield Race("start", "Starting Python to one rating", "cold start", "import numpy")


def heats(chosen: list[Race]) -> list[set[str]]:
    """The contestants in groups, such that any two that race each other are timed together."""
    groups: list[set[str]] = []
    for race in chosen:
        pair = {name.partition("/")[0] for name in (race.ours, race.peer)}
        joined = pair.union(*(group for group in groups if group & pair))
        groups = [*(group for group in groups if not group & pair), joined]
    return groups


def shown(timing: Timing) -> str:
    unit, scale = ("s", 1) if timing.median >= 1 else ("ms", 1000)
    spread = (timing.slowest - timing.fastest) / 2 / timing.median
    value = np.format_float_positional(timing.median * scale, 3, fractional=False, trim="-")
    return f"{value} {unit} ±{spread:.0%}"


def run(chosen: list[Race], repeats: int, least_seconds: float) -> dict[str, Any]:
    """What was measured on what, and each race's timings."""
    data = load_data()
    # As pip does on installing, or the cold start would compile every module.
    compileall.compile_dir(Path(fa.__file__).parent, quiet=1)
    clause = speed_clause.Contest(data.train, data.test, data.seeds)
    # This also fits the models that rate, which the children then inherit.
    errors = clause.errors() if any(race.stage == "rate" for race in chosen) else {}
    works, measured = contestants(data, clause), {}
    for heat in map(sorted, heats(chosen)):
        measured |= measure({name: works[name] for name in heat}, repeats, least_seconds)
        for name in heat:
            print(name, *map(shown, measured[name].values()), file=sys.stderr)

    def timing(name: str) -> dict[str, float]:
        contestant, _, stage = name.partition("/")
        return measured[contestant][stage]._asdict()

    words = sum(len(text.split()) for text in data.both.texts)
    return {
        "facts": {"data": f"{data.name}, {len(data.both):,} reviews, {words:,} words", **machine()},
        "errors": errors,
        "seconds": {race.key: [timing(race.ours), timing(race.peer)] for race in chosen},
    }


def merged(old: dict[str, Any], new: dict[str, Any]) -> dict[str, Any]:
    """Earlier rows stay, unless they come from other data or another processor."""
    if any(old.get("facts", {}).get(fact) != new["facts"][fact] for fact in ("data", "cpu")):
        return new
    return {part: old[part] | new[part] for part in new}


def show(results: dict[str, Any], chart: Path) -> None:
    rows, bars = [], []
    for race in races():
        if race.key not in results["seconds"]:
            continue
        ours, peer = (Timing(**timing) for timing in results["seconds"][race.key])
        ratio, name = peer.median / ours.median, race.peer.partition("/")[0]
        floor = race.floor and f"{race.floor:g}×" + ", missed" * (ratio < race.floor)
        peaks = f"{ours.peak_megabytes:,.0f} / {peer.peak_megabytes:,.0f}"
        rows.append((race.work, shown(ours), name, shown(peer), f"{ratio:,.2f}×", floor, peaks))
        if race.charted:
            bars.append((race.work, name.partition(",")[0], ratio))
    header = ["Work", "fastaspect", "Beside", "Its time", "Ratio", "Floor", "Peak MB, ours / its"]
    print_table("Median times", header, rows)
    if results["errors"]:
        print_table(
            "The overall rating from the text", ["Model", "RMSE"], results["errors"].items()
        )
    print("\n" + "; ".join(f"{name} {value}" for name, value in results["facts"].items()))
    charts.speed(bars, chart)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--stages", nargs="*", choices=STAGES, default=STAGES)
    parser.add_argument("--brief", action="store_true", help="only the floors and the chart")
    parser.add_argument("--repeats", type=int, default=3, help="the fewest runs of each")
    parser.add_argument("--seconds", type=float, default=90, help="repeat quick races this long")
    parser.add_argument("--json", type=Path, default=Path("build/speed.json"))
    parser.add_argument("--chart", type=Path, default=Path("build/speed.png"))
    arguments = parser.parse_args()
    for path in arguments.json, arguments.chart:
        path.parent.mkdir(parents=True, exist_ok=True)
    results = json.loads(arguments.json.read_text()) if arguments.json.exists() else {}
    chosen = [race for race in races() if race.stage in arguments.stages]
    chosen = [race for race in chosen if race.floor or race.charted or not arguments.brief]
    if chosen:
        results = merged(results, run(chosen, arguments.repeats, arguments.seconds))
        arguments.json.write_text(json.dumps(results, indent=1))
    elif "facts" not in results:
        parser.error(f"there is nothing to measure, and {arguments.json} has nothing to show")
    show(results, arguments.chart)


if __name__ == "__main__":
    main()
