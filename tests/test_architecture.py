import ast
from graphlib import TopologicalSorter
from pathlib import Path

import fastaspect as fa

PACKAGE = Path(fa.__file__).parent
# Each layer imports only from itself and from those before it.
LAYERS = [
    "_version errors",
    "_utils",
    "_kernels",
    "text",
    "corpus",
    "metrics",
    "seeds",
    "models",
    "io",
    "report",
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
        return RANK[module.partition(".")[0]]

    graph = imports()
    assert [(m, other) for m in graph for other in graph[m] if rank(other) > rank(m)] == []
    assert set(TopologicalSorter(graph).static_order()) >= set(graph)
