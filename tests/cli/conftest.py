import csv
import io
from typing import NamedTuple

import pytest

from fastaspect.cli import main


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def rows(self):
        assert self.status == 0, self.err
        return list(csv.DictReader(io.StringIO(self.out)))


@pytest.fixture
def run(capsys):
    def run(*words):
        status = main([word for part in words for word in _split(part)])
        return Outcome(status, *capsys.readouterr())

    return run


def _split(part):
    return part if isinstance(part, list) else part.split()


@pytest.fixture(autouse=True)
def sample(tmp_path, monkeypatch):
    """Each test runs in a folder of its own that holds sample.csv."""
    monkeypatch.chdir(tmp_path)
    assert main(["demo", "--save-sample", "sample.csv"]) == 0
    return tmp_path / "sample.csv"
