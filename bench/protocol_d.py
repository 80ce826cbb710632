"""Protocol D: opinions on named aspects, beside the peers.

    pip install --group peers
    python -m bench.protocol_d [--quick]

Without --quick, the first run also fine-tunes MiniLM on each domain; FASTASPECT_CACHE keeps that.
"""

import argparse
import warnings
from collections.abc import Callable
from functools import partial
from itertools import product

import numpy as np
import torch

import fastaspect as fa
from bench import opinion_peers
from bench.common import print_table
from bench.general import NETWORKS, NEW_DOMAINS, new_domain
from fastaspect._utils.arrays import Floats
from fastaspect.analysis.opinion_scores import found_signs, measures
from training.labelled import DOMAINS
from training.scoring import Labelled, labelled
from training.stages import Stage

_Method = Callable[[str, Labelled], Floats]


def general(network: str, _: str, data: Labelled) -> Floats:
    return found_signs(fa.GeneralRater(data.seeds, network=network), data.corpus)


def clause_rater(domain: str, data: Labelled) -> Floats:
    return found_signs(
        fa.ClauseRater(data.seeds).fit(labelled(domain, "train").corpus), data.corpus
    )


def two_transformers(group: dict[str, Labelled]) -> _Method:
    """With the two thresholds that are best on the scored files themselves, which favours them."""
    read = {name: opinion_peers.TwoTransformers(*data[:2]) for name, data in group.items()}
    tried = [
        {domain: each.signs(least, margin) for domain, each in read.items()}
        for least, margin in product(np.arange(0.1, 0.4, 0.025), (0.02, 0.05, 0.1, 0.2))
    ]
    methods = [partial(lambda signs, domain, _: signs[domain], signs) for signs in tried]
    return max(methods, key=lambda method: _scores(method, group)[:, 2].mean())


def fine_tuned(domain: str, data: Labelled) -> Floats:
    train = labelled(domain, "train")
    inputs = opinion_peers, train, data.texts
    return Stage("fine-tuned", lambda _: opinion_peers.fine_tuned(train, data.texts), inputs).result


def _scores(method: _Method, group: dict[str, Labelled]) -> Floats:
    """As (domains, measures)."""
    found = (measures(method(name, data), data.signs) for name, data in group.items())
    return np.array([list(own.values()) for own in found])


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--quick", action="store_true", help="leave out the transformer peers")
    is_quick = parser.parse_args().quick
    warnings.simplefilter("ignore", fa.FastaspectWarning)
    torch.set_flush_denormal(True)
    seven = {name: labelled(name, "dev") for name in DOMAINS}
    for title, group in ("Seven domains", seven), ("New", {n: new_domain(n) for n in NEW_DOMAINS}):
        methods: dict[str, _Method] = {network: partial(general, network) for network in NETWORKS}
        methods["VADER, seeds matched"] = lambda _, data: opinion_peers.vader(*data[:2])
        if group is seven:
            methods["ClauseRater, fitted on the texts"] = clause_rater
        if not is_quick:
            methods["MiniLM and DistilBERT"] = two_transformers(group)
        if group is seven and not is_quick:
            methods["MiniLM, fine-tuned on each domain"] = fine_tuned
        header = ["", "Aspect F1", "Polarity", "Opinion F1", "Complaint F1"]
        rows = ([name, *_scores(method, group).mean(axis=0)] for name, method in methods.items())
        print_table(title, header, rows)


if __name__ == "__main__":
    main()
