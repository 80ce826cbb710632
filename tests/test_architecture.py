import ast
import re
from graphlib import TopologicalSorter
from pathlib import Path

import fastaspect as fa

PACKAGE = Path(fa.__file__).parent
# Each layer imports only from itself and from those before it.
LAYERS = [
    "_startup _version errors",
    "_utils",
    "_kernels",
    "text",
    "corpus",
    "metrics",
    "seeds",
    "models.base",
    "topics",
    "models",
    "analysis",
    "io",
    "report",
    "api",
    "sklearn dask",
    "cli",
]
RANK = {name: rank for rank, layer in enumerate(LAYERS) for name in layer.split()}


def imports():
    """Each module of the package, and the modules of the package that it imports."""
    paths = {
        ".".join(path.relative_to(PACKAGE).with_suffix("").parts).removesuffix(".__init__"): path
        for path in PACKAGE.rglob("*.py")
        if path.parent != PACKAGE or not path.name.startswith("__")
    }
    graph = {module: set() for module in paths}
    for module, path in paths.items():
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.module.partition(".")[0] == "fastaspect":
                source = node.module.removeprefix("fastaspect").lstrip(".")
                for alias in node.names:
                    inner = f"{source}.{alias.name}".lstrip(".")
                    graph[module].add(inner if inner in paths else source)
        graph[module].discard(module)
    return graph


def test_imports_run_one_way():
    def rank(module):
        return RANK.get(".".join(module.split(".")[:2])) or RANK[module.partition(".")[0]]

    graph = imports()
    assert [(m, other) for m in graph for other in graph[m] if rank(other) > rank(m)] == []
    assert set(TopologicalSorter(graph).static_order()) >= set(graph)


def test_io_imports_no_model_and_no_analysis():
    used = {
        other
        for module, others in imports().items()
        if module.partition(".")[0] == "io"
        for other in others
    }
    assert "corpus.corpus" in used
    assert [other for other in used if other.startswith(("models", "analysis"))] == []


def test_only_its_own_folder_touches_the_private_parts_of_a_corpus():
    private = re.compile(r"[cC]orpus\._[a-z]|\._(content|ratings_of|aspect_ratings)\b")
    outside = [path for path in PACKAGE.rglob("*.py") if path.parent != PACKAGE / "corpus"]
    assert [path for path in outside if private.search(path.read_text("utf-8"))] == []
