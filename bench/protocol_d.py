"""Protocol D: opinions on named aspects in seven domains, beside the peers, and their speed.

    pip install --group peers
    python -m bench.protocol_d [--only accuracy|speed]

The first run trains the folds that leave a domain out and fine-tunes MiniLM, which takes one to
two hours; FASTASPECT_CACHE keeps both. Run it with nothing else on the machine.
"""

import argparse
import csv
import warnings
from collections.abc import Callable
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
import torch

import fastaspect as fa
from bench import opinion_peers
from bench.common import print_table
from bench.opinion_speed import CLAUSE, FINE_TUNED, GENERAL, LEFT_OUT, TWO, VADER, speed
from bench.opinions import DOMAINS, Labelled, general_rater, labelled
from fastaspect._utils.arrays import Floats
from fastaspect.analysis.opinion_scores import found_signs, measures
from scripts.general import build
from scripts.general.stages import keep, stage

CASES = Path(__file__).parents[1] / "tests" / "fixtures" / "sentences.csv"
N_CORRECTED = 100


def _signs(model: fa.GeneralRater | fa.ClauseRater, data: Labelled) -> Floats:
    return found_signs(model, fa.Corpus.from_texts(data.texts))


def general(domain: str, *, left_out: bool = False, names: bool = False) -> Floats:
    dev = labelled(domain, "dev")
    weights = build.without(domain) if left_out else None
    return _signs(general_rater(list(dev.seeds) if names else dev.seeds, weights), dev)


def without_concepts(domain: str) -> Floats:
    dev = labelled(domain, "dev")
    return _signs(general_rater(dev.seeds, build.without(domain, concepts=False)), dev)


def corrected(domain: str, count: int = N_CORRECTED) -> Floats:
    """The label command picks the reviews from the train file, and its labels correct them."""
    train = labelled(domain, "train")
    model = general_rater(train.seeds, build.without(domain))
    chosen = train.take(model._most_informative(fa.Corpus.from_texts(train.texts), count).tolist())
    model.fit(fa.Corpus.from_texts(chosen.texts), chosen.opinions)
    return _signs(model, labelled(domain, "dev"))


def clause_rater(domain: str) -> Floats:
    train = labelled(domain, "train")
    model = fa.ClauseRater(train.seeds).fit(fa.Corpus.from_texts(train.texts))
    return _signs(model, labelled(domain, "dev"))


def two_transformers() -> dict[str, Floats]:
    """With the two thresholds that are best on the dev files themselves, which favours them."""
    devs = {domain: labelled(domain, "dev") for domain in DOMAINS}
    read = {name: opinion_peers.TwoTransformers(*dev[:2]) for name, dev in devs.items()}
    tried = [
        {domain: each.signs(least, margin) for domain, each in read.items()}
        for least, margin in product(np.arange(0.1, 0.4, 0.025), (0.02, 0.05, 0.1, 0.2))
    ]
    return max(tried, key=lambda signs: _scores(signs.__getitem__)[:, 2].mean())


def fine_tuned(domain: str) -> Floats:
    train, dev = labelled(domain, "train"), labelled(domain, "dev")
    return stage(f"fine-tuned-{domain}", lambda: opinion_peers.fine_tuned(train, dev.texts))


def _scores(signs: Callable[[str], Floats]) -> Floats:
    """As (domains, measures)."""
    return np.array([[*measures(signs(d), labelled(d, "dev").signs).values()] for d in DOMAINS])


def accuracy() -> dict[str, float]:
    """Prints every measure, and returns each method's opinion F1."""
    methods: dict[str, Callable[[str], Floats]] = {
        GENERAL: general,
        "  names alone": partial(general, names=True),
        LEFT_OUT: partial(general, left_out=True),
        "  domain left out, names alone": partial(general, left_out=True, names=True),
        "  domain left out, no concepts": without_concepts,
        f"  domain left out, {N_CORRECTED} corrected": corrected,
        "  domain left out, all corrected": partial(corrected, count=10_000),
        CLAUSE: clause_rater,
        VADER: lambda domain: opinion_peers.vader(*labelled(domain, "dev")[:2]),
        TWO: stage("two-transformers", two_transformers).__getitem__,
        FINE_TUNED: fine_tuned,
    }
    scores = {name: _scores(signs) for name, signs in methods.items()}
    header = ["", "Aspect F1", "Polarity", "Opinion F1", "Complaint F1"]
    print_table("Protocol D", header, ([name, *s.mean(axis=0)] for name, s in scores.items()))
    print_table("Opinion F1", ["", *DOMAINS], ([name, *s[:, 2]] for name, s in scores.items()))
    return {name: float(s[:, 2].mean()) for name, s in scores.items()}


def cases() -> None:
    with CASES.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    corpus, right = fa.Corpus.from_texts([row["text"] for row in rows]), []
    for model in fa.GeneralRater("hotels"), fa.load_pretrained("hotels"):
        pairs = zip(rows, found_signs(model, corpus), strict=True)
        signs = [(signs[model.aspects_.index(row["aspect"])], row["meant"]) for row, signs in pairs]
        right.append(sum(sign == (1 if meant == "praise" else -1) for sign, meant in signs))
    print_table(f"Right, of {len(rows)} hard sentences", ["General model", "Hotel model"], [right])


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--only", choices=["accuracy", "speed"])
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", fa.FastaspectWarning)
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    if arguments.only != "speed":
        keep("opinion-f1", accuracy())
        cases()
    if arguments.only != "accuracy":
        speed(stage("opinion-f1", accuracy))


if __name__ == "__main__":
    main()
