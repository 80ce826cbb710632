"""The page's template, styles and script, as the package holds them."""

import re
from graphlib import TopologicalSorter
from importlib import resources

_STYLES = "page", "findings", "explore", "charts", "table", "media"
_IMPORT = re.compile(r'^import \{[^}]*\} from "\./([\w-]+\.js)";\n', re.MULTILINE)
_EXPORT = re.compile("^export ", re.MULTILINE)


def asset(name: str) -> str:
    return (resources.files("fastaspect.report") / "assets" / name).read_text(encoding="utf-8")


def style() -> str:
    return "\n".join(asset(f"{name}.css") for name in _STYLES)


def script() -> str:
    """The modules as one, each after those that it imports, so no two may declare the same name."""
    sources, waiting = dict[str, str](), ["main.js"]
    while waiting:
        if (name := waiting.pop()) not in sources:
            sources[name] = asset(name)
            waiting += _IMPORT.findall(sources[name])
    order = TopologicalSorter({name: _IMPORT.findall(text) for name, text in sources.items()})
    return "\n".join(_EXPORT.sub("", _IMPORT.sub("", sources[n])) for n in order.static_order())
