"""Every stage beside its peers, each in turn, on the same input and threads.

    python -m bench.speed [--repeats N] [--only WORD] [--json FILE] [--chart FILE]

It reads the TripAdvisor corpus if FASTASPECT_DATA is set, and a generated one if not.
Run it with nothing else on the machine.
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
from typing import NamedTuple
from unittest.mock import patch

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer

import fastaspect as fa
from bench import charts, speed_em, speed_gibbs
from bench.common import hotels, print_table
from bench.ridge import TextRidge
from bench.timing import Timing, Work, machine, measure, seconds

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
    """`ours` and `peer` name a contestant, and after a slash one of its stages."""

    work: str
    ours: str
    peer: str
    headline: bool = False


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


def rating(model: fa.ClauseRater, data: Data) -> float:
    texts, overall = data.test.texts, data.test.overall
    return seconds(lambda: model.predict(fa.Corpus.from_texts(texts, overall, n_jobs=model.n_jobs)))


def clause_rater(data: Data) -> dict[str, float]:
    model, train = fa.ClauseRater(data.seeds), data.train
    labels = train.overall, train.entities, train.aspect_ratings
    fit = seconds(lambda: model.fit(fa.Corpus.from_texts(train.texts, *labels)))
    return {"fit": fit, "rate": rating(model, data)}


def threaded(data: Data, threads: int) -> Work:
    """The stages that threads share out, with the bundled model."""
    model = fa.load_pretrained("hotels").set_params(n_jobs=threads)
    return lambda: {
        "phrases": to_phrases(data, threads),
        "rate": rating(model, data),
        "predict": seconds(lambda: model.predict(data.both)),
    }


def ridge(data: Data) -> dict[str, float]:
    model = TextRidge()
    return {
        "fit": seconds(lambda: model.fit(data.train)),
        "rate": seconds(lambda: model.predict(data.test)),
    }


def contestants(data: Data) -> dict[str, Work]:
    corpus = data.both
    corpus.phrase_counts  # noqa: B018 - found once here, not in each child

    def nmf(n_topics: int, peer: Callable[..., float]) -> float:
        return peer(speed_em.count_matrix(corpus, data.seeds), n_topics)

    simple: dict[str, Callable[[], float]] = {
        "phrases": partial(to_phrases, data),
        "CountVectorizer": lambda: seconds(lambda: CountVectorizer().fit_transform(corpus.texts)),
        "spaCy": partial(spacy_parse, data),
        "SciPy E-step": partial(nmf, 7, speed_em.scipy_e_step),
        "ARIM, 2 threads": partial(speed_gibbs.arim_sweep, corpus, 8, 2),
        "ARIM, serial": partial(speed_gibbs.our_sweep, fa.ARIM, corpus, 8, sweep="serial"),
        "tomotopy, 2 threads": partial(speed_gibbs.tomotopy_sweep, corpus, 7, 2),
        "lda": partial(speed_gibbs.lda_sweep, corpus, 7),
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
    works["ClauseRater"] = partial(clause_rater, data)
    works["one thread"], works["two threads"] = threaded(data, 1), threaded(data, 2)
    works["TF-IDF and ridge"] = partial(ridge, data)
    for name in "phrases", "RABI, K=7", "ARIM, K=7", "ARID, K=7", "ClauseRater":
        works[f"{name}, portable"] = patch.dict(os.environ, FASTASPECT_SIMD="baseline")(works[name])
    return works


def races() -> Iterator[Race]:
    yield Race("Raw text to phrases", "phrases", "CountVectorizer", True)
    yield Race("A RABI iteration", "RABI, K=7", "KL-NMF, K=7", True)
    yield Race("An ARIM sweep", "ARIM, K=7", "tomotopy, K=7", True)
    yield Race("An ARIM sweep, two threads", "ARIM, 2 threads", "tomotopy, 2 threads", True)
    yield Race("An ARID sweep", "ARID, K=7", "tomotopy, K=7", True)
    yield Race("Raw text to a ClauseRater", "ClauseRater/fit", "TF-IDF and ridge/fit", True)
    yield Race("Raw text to ratings", "ClauseRater/rate", "TF-IDF and ridge/rate", True)
    if find_spec("en_core_web_sm"):
        yield Race("Raw text to phrases", "phrases", "spaCy")
    yield Race("A RABI iteration", "RABI, K=7", "SciPy E-step")
    yield Race("An ARIM sweep", "ARIM, K=7", "lda")
    yield Race("An exact serial ARIM sweep", "ARIM, serial", "tomotopy, K=7")
    for k in 3, 16, 50:
        yield Race(f"A RABI iteration, K={k}", f"RABI, K={k}", f"KL-NMF, K={k}")
        yield Race(f"An ARIM sweep, K={k}", f"ARIM, K={k}", f"tomotopy, K={k}")
        yield Race(f"An ARID sweep, K={k}", f"ARID, K={k}", f"tomotopy, K={k}")
    yield Race("Two threads: text to phrases", "two threads/phrases", "one thread/phrases")
    yield Race("Two threads: text to ratings", "two threads/rate", "one thread/rate")
    yield Race("Two threads: predict", "two threads/predict", "one thread/predict")
    for name in "phrases", "RABI, K=7", "ARIM, K=7", "ARID, K=7":
        yield Race(f"Vector build: {name}", name, f"{name}, portable")
    for stage in "fit", "rate":
        ours, portable = f"ClauseRater/{stage}", f"ClauseRater, portable/{stage}"
        yield Race(f"Vector build: ClauseRater, {stage}", ours, portable)
    yield Race("Starting Python to one rating", "cold start", "import numpy")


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


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--repeats", type=int, default=3, help="the fewest runs of each")
    parser.add_argument("--only", default="", help="only the work whose name has this word")
    parser.add_argument("--json", type=Path, default=Path("build/speed.json"))
    parser.add_argument("--chart", type=Path, default=Path("build/speed.png"))
    arguments = parser.parse_args()
    data = load_data()
    # As pip does on installing, or the cold start would compile every module.
    compileall.compile_dir(Path(fa.__file__).parent, quiet=1)
    chosen = [race for race in races() if arguments.only in race.work]
    works, measured = contestants(data), {}
    for heat in heats(chosen):
        measured |= measure({name: works[name] for name in sorted(heat)}, arguments.repeats)
        for name in sorted(heat):
            print(name, *map(shown, measured[name].values()), file=sys.stderr)

    def timing(name: str) -> Timing:
        contestant, _, stage = name.partition("/")
        return measured[contestant][stage]

    results = [(race, timing(race.ours), timing(race.peer)) for race in chosen]
    rows = [
        (
            race.work,
            shown(ours),
            race.peer.partition("/")[0],
            shown(peer),
            f"{peer.median / ours.median:,.1f}×",
            f"{ours.peak_megabytes:,.0f} / {peer.peak_megabytes:,.0f}",
        )
        for race, ours, peer in results
    ]
    words = sum(len(text.split()) for text in data.both.texts)
    facts = {"data": f"{data.name}, {len(data.both):,} reviews, {words:,} words", **machine()}
    header = ["Work", "fastaspect", "Beside", "Its time", "Ratio", "Peak MB, ours / its"]
    print_table(f"Medians of at least {arguments.repeats} runs", header, rows)
    print("\n" + "; ".join(f"{name} {value}" for name, value in facts.items()))
    records = [
        {"work": race.work, "peer": race.peer, "ours": ours._asdict(), "theirs": peer._asdict()}
        for race, ours, peer in results
    ]
    for path in arguments.json, arguments.chart:
        path.parent.mkdir(parents=True, exist_ok=True)
    arguments.json.write_text(json.dumps({**facts, "seconds": records}, indent=1))
    ratios = [
        (race.work, race.peer.partition("/")[0].partition(",")[0], peer.median / ours.median)
        for race, ours, peer in results
        if race.headline
    ]
    charts.speed(ratios, arguments.chart)


if __name__ == "__main__":
    main()
