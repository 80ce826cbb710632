"""The stages of the general model's training. Each is kept, so a build can be resumed."""

from collections.abc import Mapping
from functools import cache

import torch

from bench.opinions import Labelled
from fastaspect._utils.arrays import Floats32
from fastaspect.models.general.network import Weights
from fastaspect.text.word_table import WordTable
from scripts.general import export, pretraining, tuning, vectors
from scripts.general.network import Network
from scripts.general.stages import stage
from scripts.general.terms import Terms, choose_terms, teacher_vectors, vocabulary_of

_EPOCHS = 5


@cache
def terms() -> Terms:
    return stage("terms", choose_terms)


@cache
def teacher() -> Floats32:
    return stage("teacher-vectors", lambda: teacher_vectors(terms()))


@cache
def mixture() -> pretraining.Mixture:
    return stage("mixture", lambda: pretraining.Mixture(vocabulary_of(terms())))


def topic_table() -> WordTable:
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


def tuned(table: WordTable, labelled: Mapping[str, Labelled], *, related: bool = True) -> Weights:
    network = pretrained()
    matcher = tuning.tune(network, mixture(), table, labelled, related=related)
    return export.weights(table, network, matcher)
