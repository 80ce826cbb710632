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

import numpy as np

import fastaspect as fa
from fastaspect.corpus.access import assemble, content_of
from fastaspect.models.catalogue import METHODS, model_class

SAMPLE = Path(fa.__file__).parent / "data" / "sample.csv"
SEEDS = {"room": ["room", "bed"], "location": ["location", "walk"], "service": ["staff"]}
BASELINES = ["overall", "overall-bias", "lookup"]
TEXT_METHODS = [method for method in METHODS if method not in BASELINES]
ALL_METHODS = [*METHODS, "bias-corrected"]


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


@cache
def fitted(method):
    return make(method).fit(sample())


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
