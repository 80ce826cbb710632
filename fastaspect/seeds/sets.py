"""Seed words: what names each aspect."""

import json
import os
import re
import tomllib
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias

from fastaspect._utils.limits import MAX_ASPECTS, check_limit
from fastaspect._utils.storage import FilePath
from fastaspect.errors import InputError

Seeds: TypeAlias = dict[str, list[str]]
SeedsLike: TypeAlias = Mapping[str, Sequence[str]] | Sequence[str] | FilePath | int | None

_BUNDLED = Path(__file__).parents[1] / "data" / "seeds"


def bundled_seeds() -> list[str]:
    return sorted(path.stem for path in _BUNDLED.glob("*.toml"))


def read_seeds(source: FilePath) -> Seeds:
    """The seed words of a bundled set, or of a TOML file with one line an aspect.

    Examples
    --------
    >>> import fastaspect as fa
    >>> fa.read_seeds("arim-hotels")["value"]
    ['value', 'fee', 'price', 'rating']
    """
    name = os.fspath(source)
    path = _BUNDLED / f"{name.lower()}.toml" if name.lower() in bundled_seeds() else Path(name)
    if not os.path.exists(path):
        raise InputError(
            f"seeds {name!r} is neither a file nor a bundled set ({', '.join(bundled_seeds())})"
        )
    try:
        return check_seeds(tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except (ValueError, RecursionError) as error:
        raise InputError(
            f'{name}: {error}; a seeds file is UTF-8, with lines such as room = ["room", "bed"]'
        ) from None


def format_seeds(seeds: Mapping[str, Sequence[str]]) -> str:
    """The text of a seeds file."""
    return "".join(
        f"{name if name.isascii() and name.isidentifier() else toml_value(name)} = "
        f"{toml_value(list(words))}\n"
        for name, words in seeds.items()
    )


def toml_value(value: object) -> str:
    """A string, a list of them, a number or a truth value. Control characters are escaped."""
    text = json.dumps(value, ensure_ascii=False)
    return re.sub("[\x7f-\x9f]", lambda found: f"\\u{ord(found[0]):04x}", text)


def check_seeds(seeds: Any) -> Seeds:
    """Seeds from a mapping, a list of names, the name of a bundled set, or a file."""
    if isinstance(seeds, str | os.PathLike):
        return read_seeds(seeds)
    if isinstance(seeds, list | tuple) and all(isinstance(name, str) for name in seeds):
        if twice := [name for name, count in Counter(seeds).items() if count > 1]:
            raise InputError(f"seeds names the aspect {twice[0]!r:.40} twice")
        seeds = {name: [name.replace("_", " ")] for name in seeds}
    if not isinstance(seeds, Mapping) or not seeds:
        raise InputError(
            f"seeds must name at least one aspect, or map each to its words; got {seeds!r:.60}"
        )
    check_limit("the number of aspects", len(seeds), MAX_ASPECTS)
    checked = {}
    for aspect, given in seeds.items():
        words = (
            list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
        )
        if not isinstance(aspect, str) or not aspect.strip():
            raise InputError(f"an aspect's name must be a string; got {aspect!r:.60}")
        if isinstance(given, Mapping) or not all(isinstance(w, str) and w.strip() for w in words):
            raise InputError(f"the seeds of {aspect!r} must be a list of words; got {given!r:.60}")
        checked[aspect] = sorted(words) if isinstance(given, set | frozenset) else words
    return checked
