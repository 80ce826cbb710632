"""The lists of words that themes and quotations rely on, for the languages that have them."""

import tomllib
from functools import cache
from typing import NamedTuple

from fastaspect.text.word_table import FOLDER

_Words = frozenset[str]


class WordLists(NamedTuple):
    """data/general/findings-en.toml says what each list is for. Other languages have empty ones."""

    irregular: dict[str, str]
    negations: _Words = frozenset()
    function: _Words = frozenset()
    verdicts: _Words = frozenset()
    vague: _Words = frozenset()
    actions: _Words = frozenset()
    empty: _Words = frozenset()
    pointers: _Words = frozenset()
    owners: _Words = frozenset()
    hedges: _Words = frozenset()
    contrasts: _Words = frozenset()
    links: _Words = frozenset()
    particles: _Words = frozenset()


@cache
def word_lists(language: str) -> WordLists:
    path = FOLDER / f"findings-{language}.toml"
    lists = tomllib.loads(path.read_text("utf-8")) if path.exists() else {}
    irregular = lists.pop("irregular", {})
    return WordLists(irregular, **{name: frozenset(text.split()) for name, text in lists.items()})
