"""Results that are kept outside the repository, so that a build can be resumed.

A stage's file is named by a hash of its inputs, so an edited input never meets a stale result.
"""

import ast
import hashlib
import inspect
import os
import pickle
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from types import ModuleType
from typing import Generic, TypeVar

_Result = TypeVar("_Result")

CACHE = Path(os.environ.get("FASTASPECT_CACHE", Path.home() / ".cache" / "fastaspect"))


@dataclass(frozen=True, eq=False)
class Stage(Generic[_Result]):
    """`inputs` are all that `build` depends on: stages, modules, files and plain values.

    `build` gets a path at which it may keep its progress.
    """

    name: str
    build: Callable[[Path], _Result]
    inputs: Iterable[object]

    @cached_property
    def key(self) -> str:
        return hashlib.sha256(b"\0".join(map(_content, self.inputs))).hexdigest()[:12]

    @cached_property
    def result(self) -> _Result:
        path = CACHE / f"{self.name}-{self.key}.pickle"
        if not path.exists():
            started, progress = time.monotonic(), path.with_suffix(".progress")
            keep(path, self.build(progress))
            progress.unlink(missing_ok=True)
            print(f"{self.name}: {time.monotonic() - started:.0f} s", flush=True)
        return pickle.loads(path.read_bytes())


def _content(given: object) -> bytes:
    if isinstance(given, Stage):
        return given.key.encode()
    if isinstance(given, Path):
        return hashlib.sha256(given.read_bytes()).digest()
    if isinstance(given, ModuleType):
        return _code_of(given).encode()
    return pickle.dumps(given, protocol=4) if isinstance(given, bytes) else repr(given).encode()


def _code_of(module: ModuleType) -> str:
    """A module's source without its comments, docstrings, imports and layout."""
    tree = ast.parse(inspect.getsource(module))
    for node in ast.walk(tree):
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
            body = node.body[1:] if ast.get_docstring(node) else node.body
            node.body = [part for part in body if not isinstance(part, ast.Import | ast.ImportFrom)]
    return ast.dump(tree)


def keep(path: Path, result: object) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_suffix(f".{os.getpid()}.partial")
    partial.write_bytes(pickle.dumps(result))
    partial.replace(path)


def kept(path: Path, otherwise: _Result) -> _Result:
    return pickle.loads(path.read_bytes()) if path.exists() else otherwise
