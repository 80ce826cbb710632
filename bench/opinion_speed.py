"""From raw text to each text's signs on one thread, and the chart of accuracy against speed."""

import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

import fastaspect as fa
from bench import opinion_peers as peers
from bench.common import print_table
from bench.opinions import DOMAINS, labelled
from bench.timing import seconds
from fastaspect.analysis.opinion_scores import found_signs
from fastaspect.text import vocabulary

CHART = Path(__file__).parents[1] / "docs" / "images" / "opinions.png"
GENERAL, CLAUSE, VADER = "General model", "ClauseRater, fitted on the texts", "VADER, seeds matched"
TWO, FINE_TUNED = "MiniLM and DistilBERT", "MiniLM, fine-tuned on each domain"
LEFT_OUT = "  domain left out"
_ROUNDS = 5
_LOAD = """
import time, fastaspect as fa
start = time.perf_counter()
fa.GeneralRater("hotels").predict(fa.Corpus.from_texts(["A clean room."]))
print(time.perf_counter() - start)"""


def _ours(model: Any, texts: Sequence[str]) -> object:
    # Or else a second run on the same texts would not look its words up.
    vocabulary._LAST_FOUND.clear()
    return found_signs(model, fa.Corpus.from_texts(texts))


def words_a_second() -> dict[str, float]:
    """The contestants take turns on the seven train files. A slow one reads a share of them."""
    texts = [text for domain in DOMAINS for text in labelled(domain, "train").texts]
    seeds = fa.read_seeds("hotels")
    clause = fa.ClauseRater(seeds).fit(fa.Corpus.from_texts(texts))
    works: dict[str, tuple[int, Callable[[Sequence[str]], object]]] = {
        GENERAL: (1, partial(_ours, fa.GeneralRater(seeds))),
        CLAUSE: (1, partial(_ours, clause)),
        VADER: (1, lambda part: peers.vader(part, seeds)),
        TWO: (40, lambda part: peers.TwoTransformers(part, seeds, onnx=True).signs()),
        f"{TWO}, in PyTorch": (80, lambda part: peers.TwoTransformers(part, seeds).signs()),
        # Fine-tuning does not change the cost of reading a text.
        FINE_TUNED: (20, lambda part: peers.in_batches(peers.MINILM, part, onnx=True)),
    }
    rates: dict[str, list[float]] = {name: [] for name in works}
    for _ in range(1 + _ROUNDS):
        for name, (step, work) in works.items():
            n_words = sum(len(text.split()) for text in texts[::step])
            rates[name].append(n_words / seconds(partial(work, texts[::step])))
    return {name: float(np.median(own[1:])) for name, own in rates.items()}


def chart(rates: Mapping[str, float], f1: Mapping[str, float]) -> None:
    figure = Figure(figsize=(7.5, 3.4), layout="constrained")
    axes = figure.subplots()
    labels = {
        GENERAL: "fastaspect's general model",
        LEFT_OUT: "the same, on a domain left out of its training",
        CLAUSE: "fastaspect's ClauseRater",
        VADER: "VADER",
        TWO: TWO,
        FINE_TUNED: f"{FINE_TUNED}'s labels",
    }
    for name, label in labels.items():
        point, is_ours = (rates.get(name, rates[GENERAL]), f1[name]), name in (GENERAL, LEFT_OUT)
        axes.plot(*point, "o", color="#1f5fa8" if is_ours or name == CLAUSE else "#8a8f98")
        shift = {LEFT_OUT: (-8, -6), GENERAL: (-8, 0)}.get(name, (0, 7))
        side = "right" if is_ours else "center"
        axes.annotate(label, point, shift, textcoords="offset points", ha=side, fontsize=8.5)
    axes.set(xscale="log", xlabel="Words a second, on one thread", ylabel="Opinion F1")
    axes.margins(0.15, 0.15)
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(CHART, dpi=110)


def speed(f1: Mapping[str, float]) -> None:
    """`f1` has each method's opinion F1."""
    rates = words_a_second()
    rows = (
        [name, f"{rate:,.0f}", f"{rates[GENERAL] / rate:,.1f}×"] for name, rate in rates.items()
    )
    print_table("Raw text to opinions", ["", "Words a second", "The general model is"], rows)
    loads = [float(subprocess.check_output([sys.executable, "-c", _LOAD])) for _ in range(_ROUNDS)]
    print(f"\nAfter the import, loading and rating one review: {np.median(loads):.2f} s")
    chart(rates, f1)
