"""The general model's two networks: accuracy on seen and unseen domains, and speed.

    pip install --group peers
    python -m bench.general [--only accuracy|speed]

Run the speed with nothing else on the machine.
"""

import argparse
import csv
import warnings
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np

import fastaspect as fa
from bench.common import print_table
from training.data import rows
from training.labelled import DOMAINS
from training.scoring import Labelled, f1_of, general_rater, labelled, left_out

NETWORKS = "accurate", "fast"
NEW_DOMAINS = "bags", "boots", "flights", "neighbourhoods", "patients", "shoes", "televisions"
FIXTURES = Path(__file__).parents[1] / "tests" / "fixtures"
_SCORED_TEXTS, _CORRECTED = 500, 100


def new_domain(name: str) -> Labelled:
    whole = labelled(name, "test", "new-domains")
    return whole.take(range(min(len(whole.texts), _SCORED_TEXTS)))


def opinion_f1s(group: Iterable[Labelled], network: str, *, names: bool = False) -> list[float]:
    def model(data: Labelled) -> fa.GeneralRater:
        return fa.GeneralRater(
            list(data.seeds) if names else data.seeds, network=network, n_jobs=-1
        )

    return [data.measures(model(data))["opinion_f1"] for data in group]


def gain_from_corrections() -> list[float]:
    """In each of the seven domains, for a network of the accurate kind that saw none of them."""
    from training.general import curve

    gains = []
    for domain in DOMAINS:
        train, dev = labelled(domain, "train"), labelled(domain, "dev")
        model = general_rater(train.seeds, curve.point()[1])
        before = dev.measures(model)["opinion_f1"]
        gains.append(dev.measures(train.corrected(model, _CORRECTED))["opinion_f1"] - before)
    return gains


def gain_in_new_domains(network: str) -> list[float]:
    """Each half of a file is scored after corrections to the other half."""
    gains = []
    for data in map(new_domain, NEW_DOMAINS):
        halves = [data.take(range(start, len(data.texts), 2)) for start in (0, 1)]
        for train, scored in halves, halves[::-1]:
            model = fa.GeneralRater(data.seeds, network=network, n_jobs=-1)
            before = scored.measures(model)["opinion_f1"]
            gains.append(scored.measures(train.corrected(model, _CORRECTED))["opinion_f1"] - before)
    return gains


def _cases(name: str) -> list[dict[str, str]]:
    with (FIXTURES / name).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def _opinions(texts: list[str], seeds: object, network: str) -> dict[str, np.ndarray]:
    found = fa.analyse(fa.Corpus.from_texts(texts), seeds=seeds, network=network, n_jobs=-1)
    return found.opinions().to_dict()


def is_read_as_meant(case: dict[str, str], seeds: object, network: str) -> bool:
    found = _opinions([case["text"]], seeds, network)
    if case["meant"] == "request":
        return bool(found["request"].any())
    said = set(found["sentiment"][found["aspect"] == case["aspect"]]) - {"neutral"}
    return said == {case["meant"]} - {"none"}


def meanings_right(network: str) -> int:
    cases = _cases("meaning.csv")
    return sum(is_read_as_meant(case, [case["aspect"], "website"], network) for case in cases)


def hotel_sentences_right(network: str) -> int:
    return sum(is_read_as_meant(case, "hotels", network) for case in _cases("sentences.csv"))


def request_f1(network: str) -> float:
    reviews = rows("requests/health-apps")
    found = _opinions([row["text"] for row in reviews], ["features"], network)
    has_one = np.bincount(found["review"], found["request"], len(reviews)) > 0
    return f1_of(has_one, np.array([row["label"] in ("request", "both") for row in reviews]))


def accuracy() -> None:
    new, seven = list(map(new_domain, NEW_DOMAINS)), [labelled(name, "dev") for name in DOMAINS]
    groups = {
        "New domains": (NEW_DOMAINS, new),
        "Trades left out": ([t.name for t in left_out()], list(map(Labelled.of, left_out()))),
        "Protocol D": (DOMAINS, seven),
    }
    for title, (names, group) in groups.items():
        scores = {network: opinion_f1s(group, network) for network in NETWORKS}
        scores |= {f"{n}, names alone": opinion_f1s(group, n, names=True) for n in NETWORKS}
        table = ([name, float(np.mean(own)), *own] for name, own in scores.items())
        print_table(f"{title}: opinion F1", ["", "Mean", *names], table)
    others: dict[str, Callable[[str], object]] = {
        "Hard sentences, of 39": meanings_right,
        "Hard hotel sentences, of 72": hotel_sentences_right,
        "Reviews that hold a request, F1": request_f1,
        "Gain from 100 corrections, new domains": lambda n: float(np.mean(gain_in_new_domains(n))),
    }
    table = ([name, *map(measure, NETWORKS)] for name, measure in others.items())
    print_table("Further measures", ["", *NETWORKS], table)
    gains = gain_from_corrections()
    title = "Gain from 100 corrections, with the seven domains left out"
    print_table(title, ["Mean", *DOMAINS], [[float(np.mean(gains)), *gains]])


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--only", choices=["accuracy", "speed"])
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", fa.FastaspectWarning)
    if arguments.only != "speed":
        accuracy()
    if arguments.only != "accuracy":
        from bench.general_speed import speed

        speed()


if __name__ == "__main__":
    main()
