"""The themes file: plain TOML that a person edits. docs/themes.md describes it."""

import os
import tomllib
from pathlib import Path
from typing import Any, Literal, NamedTuple

from fastaspect._utils.limits import MAX_EXAMPLES, MAX_THEMES, check_limit
from fastaspect._utils.storage import FilePath, replacing
from fastaspect.errors import InputError, LimitError
from fastaspect.seeds.sets import Seeds, check_seeds, format_seeds, toml_value
from fastaspect.text import check_language
from fastaspect.topics.themes import KINDS, Theme, Themes

_LISTS = "examples", "always", "never"
_KIND_OF = {name: kind for kind, name in KINDS.items()}
_HEADING = """\
# Aspects and themes. Give this file to --themes, or to themes= in Python.
# A clause belongs to the theme of its sentiment whose example it fits best in meaning.
#   Rename a theme: change its name.        Merge two: give them the same name.
#   Hide one: add ignore = true.            Add one: a name is enough.
#   Words that settle it: always = ["refund"], never = ["gift card"].
"""


class SavedThemes(NamedTuple):
    network: Literal["fast", "accurate"] | None
    language: str
    aspects: Seeds | None
    themes: list[Theme]

    @classmethod
    def of(cls, themes: Themes, aspects: Seeds) -> "SavedThemes":
        network: Any = {"words": None}.get(themes.encoder.network, themes.encoder.network)
        return cls(network, themes.language, aspects, list(themes.themes))

    def write(self, path: FilePath) -> None:
        with replacing(path) as file:
            file.write(self.text().encode(errors="replace"))

    def text(self) -> str:
        own = (f"[[theme]]\n{_lines({'name': t.name})}{lines_after_name(t)}" for t in self.themes)
        return "\n".join([self.opening(), *own])

    def opening(self) -> str:
        """All that comes before the first theme."""
        parts = [_HEADING, _lines({"network": self.network, "language": self.language})]
        return "\n".join(
            parts + ([f"[aspects]\n{format_seeds(self.aspects)}"] if self.aspects else [])
        )


def lines_after_name(theme: Theme) -> str:
    own = {"sentiment": KINDS.get(theme.kind or 0), "aspect": theme.aspect}
    more = {name: list(getattr(theme, name)) for name in _LISTS}
    return _lines(own | more | {"ignore": theme.ignored, "turn": theme.turn * (theme.turn > 1)})


def _lines(values: dict[str, Any]) -> str:
    return "".join(f"{key} = {toml_value(value)}\n" for key, value in values.items() if value)


def read_themes(path: FilePath) -> SavedThemes:
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"themes must be the path of a themes file; got {path!r:.60}")
    try:
        return parse_themes(Path(path).read_text(encoding="utf-8-sig"))
    except LimitError:
        raise
    except ValueError as error:
        raise InputError(f"{os.fspath(path)} is not a valid themes file: {error}") from None


def parse_themes(text: str) -> SavedThemes:
    try:
        return _saved(tomllib.loads(text))
    except InputError:
        raise
    except (ValueError, TypeError, RecursionError) as error:
        raise InputError(str(error)) from None


def _saved(given: dict[str, Any]) -> SavedThemes:
    _check_keys(given, ("network", "language", "aspects", "theme"), "the file")
    if (network := given.get("network")) not in (None, "fast", "accurate"):
        raise InputError(f'network must be "fast" or "accurate"; got {network!r:.40}')
    if not isinstance(tables := given.get("theme", []), list):
        raise InputError("each theme must start with [[theme]]")
    check_limit("the number of themes", len(tables), MAX_THEMES)
    aspects = check_seeds(dict(given["aspects"])) if given.get("aspects") else None
    themes = _merged([_theme(table, number) for number, table in enumerate(tables, 1)])
    return SavedThemes(network, check_language(given.get("language", "en")), aspects, themes)


def _theme(table: Any, number: int) -> Theme:
    name = table.get("name") if isinstance(table, dict) else None
    if not isinstance(name, str) or not name.strip():
        raise InputError(f"theme {number} has no name")
    called = f"the theme {name!r:.60}"
    _check_keys(table, ("name", "sentiment", "aspect", *_LISTS, "ignore", "turn"), called)
    sentiment, aspect = str(table.get("sentiment", "")).strip().lower(), table.get("aspect")
    if sentiment and sentiment not in _KIND_OF:
        raise InputError(f"the sentiment of {called} must be one of {', '.join(_KIND_OF)}")
    if not isinstance(aspect, str | None) or not isinstance(table.get("ignore", False), bool):
        raise InputError(f"in {called}, aspect must be a name, and ignore true or false")
    if type(turn := table.get("turn", 1)) is not int or turn < 1:
        raise InputError(f"in {called}, turn must be a whole number from 1")
    lists = []
    for key in _LISTS:
        own = [value] if isinstance(value := table.get(key, []), str) else value
        if not isinstance(own, list) or not all(isinstance(each, str) for each in own):
            raise InputError(f"in {called}, {key} must be a list of phrases")
        check_limit(f"the length of {key} in {called}", len(own), MAX_EXAMPLES)
        lists.append(tuple(each for each in own if each.strip()))
    examples, always, never = lists
    kind, ignored = _KIND_OF.get(sentiment), table.get("ignore", False)
    return Theme(name.strip(), kind, examples or (name,), aspect, always, never, ignored, turn)


def _merged(themes: list[Theme]) -> list[Theme]:
    """Themes of one name are one theme."""
    found: dict[str, Theme] = {}
    for theme in themes:
        first = found.setdefault(theme.name.casefold(), theme)
        if theme.kind not in (first.kind, None) or theme.ignored != first.ignored:
            raise InputError(f"the themes named {theme.name!r:.60} differ in sentiment or ignore")
        lists: dict[str, Any] = {
            key: tuple(dict.fromkeys(getattr(first, key) + getattr(theme, key))) for key in _LISTS
        }
        found[theme.name.casefold()] = first._replace(**lists)
    return list(found.values())


def _check_keys(table: dict[str, Any], known: tuple[str, ...], called: str) -> None:
    if unknown := [key for key in table if key not in known]:
        raise InputError(f"{called} has {unknown[0]!r:.40}, and may have {', '.join(known)}")
