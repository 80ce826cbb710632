"""The stages of the general model's training. Each is kept, so a build can be resumed."""

from functools import cache

import torch

from bench.opinions import DOMAINS, labelled
from fastaspect._utils.arrays import Floats32
from fastaspect.models.general.network import Weights
from fastaspect.text.word_table import WordTable, unit
from scripts.general import export, pretraining, tuning, vectors
from scripts.general.network import Network
from scripts.general.stages import stage
from scripts.general.terms import Terms, choose_terms, teacher_vectors

_EPOCHS = 6


@cache
def terms() -> Terms:
    return stage("terms", choose_terms)


@cache
def teacher() -> Floats32:
    return stage("teacher-vectors", lambda: teacher_vectors(terms()))


@cache
def mixture() -> pretraining.Mixture:
    return stage("mixture", lambda: pretraining.Mixture(topic_table()))


@cache
def topic_table(*, concepts: bool = True) -> WordTable:
    """Without `concepts`, the teachers' vectors are not bent toward any."""
    if not concepts:
        return export.word_table(terms(), unit(teacher()[:, : vectors.DIMENSIONS]))
    topics = stage("topics", lambda: vectors.topic_vectors(terms(), teacher()))
    return export.word_table(terms(), topics)


def pretrained() -> Network:
    """The network as it is before it sees any text of the labelled domains."""
    torch.manual_seed(0)
    network = Network(teacher()[: 1 + len(terms().words)])
    network.load_state_dict(
        stage("pretrained", lambda: pretraining.pretrain(network, mixture(), _EPOCHS))
    )
    return network


def without(domain: str | None, *, concepts: bool = True) -> Weights:
    """Weights that saw nothing of one domain or, given None, those that are bundled."""

    def tuned() -> Weights:
        network, table = pretrained(), topic_table(concepts=concepts)
        others = {name: labelled(name, "train") for name in DOMAINS if name != domain}
        return export.weights(table, network, tuning.tune(network, mixture(), table, others))

    name = "weights" + f"-without-{domain}" * bool(domain) + "-no-concepts" * (not concepts)
    return stage(name, tuned)
