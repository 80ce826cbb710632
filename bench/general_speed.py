"""From raw text to each text's signs: the two networks beside their fastest peers."""

import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import torch

import fastaspect as fa
from bench import opinion_peers as peers
from bench.common import print_table
from bench.timing import seconds
from fastaspect.analysis.opinion_scores import found_signs
from fastaspect.models.general.weights import AUTO_WORDS
from fastaspect.text import vocabulary
from training.labelled import DOMAINS
from training.scoring import labelled

_ACCURATE, _TWO_THREADS, _FAST = "Accurate", "Accurate, two threads", "Fast"
_MINILM, _VADER = "Stock MiniLM, 8-bit, in ONNX Runtime", "VADER"
_ROUNDS = 5
_LOAD = """
import sys, time, fastaspect as fa
start = time.perf_counter()
fa.GeneralRater("hotels", network=sys.argv[1]).predict(fa.Corpus.from_texts(["A clean room."]))
print(time.perf_counter() - start)"""


def _ours(model: fa.GeneralRater, texts: Sequence[str]) -> object:
    # Or else a second run on the same texts would not look its words up.
    vocabulary._LAST_FOUND.clear()
    return found_signs(model, fa.Corpus.from_texts(texts))


def words_a_second() -> dict[str, float]:
    """The contestants take turns on the seven train files. The slow ones read the same eighth."""
    texts = [text for domain in DOMAINS for text in labelled(domain, "train").texts]
    seeds = fa.read_seeds("hotels")
    works: dict[str, tuple[int, Callable[[Sequence[str]], object]]] = {
        _FAST: (1, partial(_ours, fa.GeneralRater(seeds))),
        _VADER: (1, lambda part: peers.vader(part, seeds)),
        _ACCURATE: (8, partial(_ours, fa.GeneralRater(seeds, network="accurate"))),
        _TWO_THREADS: (8, partial(_ours, fa.GeneralRater(seeds, network="accurate", n_jobs=2))),
        # It only embeds each text, and finds no opinions.
        _MINILM: (8, lambda part: peers.in_batches(peers.MINILM, part, onnx=True)),
    }
    rates: dict[str, list[float]] = {name: [] for name in works}
    for _ in range(1 + _ROUNDS):
        for name, (step, work) in works.items():
            n_words = sum(len(text.split()) for text in texts[::step])
            rates[name].append(n_words / seconds(partial(work, texts[::step])))
    return {name: float(np.median(own[1:])) for name, own in rates.items()}


def microseconds_a_text() -> dict[str, float]:
    """One call for each text of the train files, which have 18 words on average.

    VADER only scores the whole text. The two take turns, and the time is the processor's.
    """
    texts = [text for domain in DOMAINS for text in labelled(domain, "train").texts]
    model, vader = fa.GeneralRater("hotels"), peers.vader_analyser()
    works = {_FAST: lambda text: model.explain([text]), _VADER: vader.polarity_scores}
    times: dict[str, list[float]] = {name: [] for name in works}
    for _ in range(1 + _ROUNDS):
        for name, work in works.items():
            start = time.process_time()
            for text in texts:
                work(text)
            times[name].append((time.process_time() - start) / len(texts))
    return {name: 1e6 * float(np.median(own[1:])) for name, own in times.items()}


def one_text() -> None:
    times = microseconds_a_text()
    row = [f"{times[_FAST]:.0f}", f"{times[_VADER]:.0f}", f"{times[_FAST] / times[_VADER]:.1f}×"]
    print_table("One short text to its evidence, in µs", [_FAST, _VADER, "Of its time"], [row])


def speed() -> None:
    torch.set_num_threads(1)
    rates, peer_of = words_a_second(), {_FAST: _VADER, _ACCURATE: _MINILM, _TWO_THREADS: _ACCURATE}
    rows = (
        [
            name,
            f"{rates[name]:,.0f}",
            peer,
            f"{rates[peer]:,.0f}",
            f"{rates[name] / rates[peer]:.2f}×",
        ]
        for name, peer in peer_of.items()
    )
    print_table("Raw text to opinions", ["", "Words a second", "Peer", "Its words", "Ratio"], rows)
    one_text()
    print(f"\nTwo threads read {AUTO_WORDS:,} words in {AUTO_WORDS / rates[_TWO_THREADS]:.0f} s.")
    for network in "fast", "accurate":
        command = [sys.executable, "-c", _LOAD, network]
        load = np.median([float(subprocess.check_output(command)) for _ in range(_ROUNDS)])
        print(f"After the import, loading the {network} network and rating a review: {load:.2f} s")
