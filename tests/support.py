"""Corpora and helpers that several test files use."""

import io
import json
import os
import subprocess
import sys
import textwrap
import zipfile
from functools import cache
from pathlib import Path
from unittest.mock import patch

import numpy as np

import fastaspect as fa
from fastaspect.corpus.access import assemble, content_of
from fastaspect.models.catalogue import METHODS, model_class
from fastaspect.models.general.transformer import Transformer, parts
from fastaspect.models.general.weights import Weights, bundled_weights
from fastaspect.text.dictionary import Dictionary
from fastaspect.text.vocabulary import Vocabulary
from fastaspect.text.word_index import Lines
from fastaspect.text.word_table import WordTable

SAMPLE = Path(fa.__file__).parent / "data" / "sample.csv"
SEEDS = {"room": ["room", "bed"], "location": ["location", "walk"], "service": ["staff"]}
BASELINES = ["overall", "overall-bias", "lookup"]
# The models that learn their words from the corpus.
TEXT_METHODS = [method for method in METHODS if method not in [*BASELINES, "general"]]
ALL_METHODS = [*METHODS, "bias-corrected"]
ACCURATE = "general-accurate"
SAVED_MODELS = [*ALL_METHODS, ACCURATE]


@cache
def sample():
    return fa.read_reviews(SAMPLE)


@cache
def read_hotels(data_dir, split):
    return fa.read_reviews(data_dir / "tripadvisor" / f"{split}.csv.xz", n_jobs=-1)


def make(method, seeds=SEEDS, **parameters):
    """An unfitted model that fits quickly."""
    if method == "bias-corrected":
        return fa.BiasCorrected(make("ra", seeds, **parameters))
    return model_class(method)(seeds, **{"max_iter": 8} | parameters)


def small_weights(n_words=2500):
    """The general model with only its commonest words, which saves to a small file."""
    table, lstm, _, foreign, _ = bundled_weights()
    known = table.vocabulary
    pairs = np.flatnonzero(known.pairs.max(axis=1) <= n_words)[::10]
    words = Vocabulary(Lines.of(known.words[1 : 1 + n_words]), known.pairs[pairs], known.roles)
    topics = table.topics[np.r_[: 1 + n_words, known.first_pair + pairs]]
    arrays = topics, table.embeddings[: 1 + n_words], table.odds[: 1 + n_words]
    small = WordTable(words, *arrays, {"de": small_german(table, n_words)})
    return Weights(small, lstm, foreign=foreign)


@cache
def small_transformer():
    """Random weights, in sizes that the bundled network does not have."""
    random, width, dimensions = np.random.default_rng(0), 64, bundled_weights().table.dimensions
    layers = np.array([(128, 64, 192), (64, 32, 64)], np.int32)
    pieces = ("[UNK]", "[CLS]", "[SEP]", *"the room was not clean , . q ##z ##x ##v ##q".split())  # noqa: SIM905
    matrices, vectors = [], []
    for n_inputs, n_outputs in parts(width, layers, dimensions):
        shifts = random.normal(0, 0.1, n_outputs)
        if n_inputs:
            whole = random.integers(-63, 64, (n_outputs // 16, n_inputs // 4, 16, 4), np.int8)
            steps = random.uniform(0.01, 0.03, n_outputs) / n_inputs**0.5
            matrices.append(whole.ravel())
            vectors += [steps, steps * whole.sum(axis=(1, 3)).ravel(), shifts]
        else:
            vectors += [random.uniform(0.7, 1.3, n_outputs), shifts]
    return Transformer(
        pieces,
        random.integers(-99, 99, (len(pieces), width), np.int8),
        np.full(len(pieces), 0.02, np.float32),
        *(random.normal(0, 0.5, (count, width)).astype(np.float32) for count in (40, 4)),
        layers,
        np.concatenate(matrices),
        np.concatenate(vectors, dtype=np.float32),
        dimensions,
        bundled_weights().lstm.matcher,
    )


def small_german(table, n_words, n_forms=400):
    whole = table.dictionaries["de"]
    known, entries = whole.vocabulary, whole.entries[: 1 + n_forms]
    words = Vocabulary(Lines.of(known.words[1 : 1 + n_forms]), known.pairs, known.roles)
    used, entries = np.unique(entries, return_inverse=True)
    rows = (own[used] * (own[used] <= n_words) for own in (whole.meanings, whole.modifiers))
    odds = whole.odds[: 1 + n_forms]
    return Dictionary(words, entries.astype(np.uint16), odds, *rows, whole.embeddings[used])


@cache
def fitted(method, n_reviews=None):
    """`method` may also be `ACCURATE`."""
    corpus = sample()[:n_reviews]
    if method not in ("general", ACCURATE):
        return make(method).fit(corpus)
    weights = small_weights()._replace(
        transformer=small_transformer() if method == ACCURATE else None
    )
    labels = np.where(corpus.overall > 3, "positive", "negative")
    opinions = {"room": np.where(["room" in text for text in corpus.texts], labels, "")}
    with patch.object(fa.GeneralRater, "_weights", lambda _: weights):
        return make("general", network=weights.network).fit(corpus, opinions)


def rebuilt(corpus, **changes):
    """The same reviews with other ratings, entities or scales."""
    names = "overall", "entities", "aspect_ratings", "scale", "aspect_scale"
    return assemble(content_of(corpus), *(changes.get(n, getattr(corpus, n)) for n in names))


def run_python(code, **environment):
    """Run a program in a new interpreter that imports this same fastaspect, and return it."""
    roots = [Path(fa.__file__).parent.parent, Path(__file__).parent.parent]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, roots))} | environment
    command = [sys.executable, "-P", "-c", textwrap.dedent(code)]
    return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=300)


def read_members(path):
    with np.load(path) as archive:
        members = dict(archive)
    return json.loads(members.pop("header").tobytes()), members


def write_members(path, header, members):
    """A well-formed archive with whatever content. A member may be an array or raw bytes."""
    members = members | {"header": np.frombuffer(json.dumps(header).encode(), np.uint8)}
    with zipfile.ZipFile(path, "w") as archive:
        for name, member in members.items():
            if not isinstance(member, bytes):
                np.save(buffer := io.BytesIO(), member)
                member = buffer.getvalue()
            archive.writestr(f"{name}.npy", member)


@cache
def found_in_sample():
    return fa.analyse(sample()[:40], seeds=SEEDS, network="fast")
