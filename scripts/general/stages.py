"""Results that are kept outside the repository, so that a build can be resumed."""

import os
import pickle
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

_Result = TypeVar("_Result")

CACHE = Path(os.environ.get("FASTASPECT_CACHE", Path.home() / ".cache" / "fastaspect"))


def keep(name: str, result: object) -> None:
    CACHE.mkdir(parents=True, exist_ok=True)
    partial = CACHE / f"{name}.partial"
    partial.write_bytes(pickle.dumps(result))
    partial.replace(CACHE / f"{name}.pickle")


def kept(name: str, otherwise: _Result) -> _Result:
    path = CACHE / f"{name}.pickle"
    return pickle.loads(path.read_bytes()) if path.exists() else otherwise


def stage(name: str, build: Callable[[], _Result]) -> _Result:
    """The result of an earlier run, or else of `build`. Delete its file to run it again."""
    if (result := kept(name, None)) is None:
        started = time.monotonic()
        keep(name, result := build())
        print(f"{name}: {time.monotonic() - started:.0f} s", flush=True)
    return result
