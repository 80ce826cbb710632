"""The two promises: programs keep working, and saved files keep opening."""

import json

import numpy as np
import pytest

import fastaspect as fa
from fastaspect._utils.storage import FORMAT_VERSION
from tests import surface
from tests.compatibility import FIXTURES, behaviour
from tests.support import SAVED_MODELS

SAVED = sorted(FIXTURES.glob("format-*/*.npz"))


@pytest.mark.usefixtures("simd")
@pytest.mark.parametrize("path", SAVED, ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_a_saved_file_opens_and_behaves_as_it_did(path):
    expected = json.loads(path.with_suffix(".json").read_text())
    actual = json.loads(json.dumps(behaviour(fa.load(path))))
    assert actual["exact"] == expected["exact"]
    np.testing.assert_allclose(actual["close"], expected["close"], atol=1e-3)


def test_every_kind_has_a_fixture_in_the_current_format():
    kinds = {path.stem for path in SAVED if path.parent.name == f"format-{FORMAT_VERSION}"}
    corpora = (f"corpus-{kind}" for kind in ("texts", "tokens", "phrases", "details"))
    assert kinds == {*SAVED_MODELS, *corpora, "findings"}


def test_the_public_names_signatures_and_flags_are_pinned():
    pytest.importorskip("sklearn")
    pytest.importorskip("dask")
    pinned, actual = set((FIXTURES / "api.txt").read_text().splitlines()), set(surface.lines())
    assert pinned - actual == set(), "this breaks programs written against a release"
    assert actual - pinned == set(), "if this is meant to be public, run scripts.make_fixtures"
