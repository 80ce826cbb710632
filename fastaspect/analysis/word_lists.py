"""The lists of words that themes and quotations rely on, for the languages that have them."""

import tomllib
from functools import cache
from typing import NamedTuple

from fastaspect.text.word_table import FOLDER

_Words = frozenset[str]


class WordLists(NamedTuple):
    """data/general/findings-en.toml says what each list is for. Other languages have empty ones."""

    irregular: dict[str, str]
    synonyms: list[list[list[str]]]
    classes_of_synonyms: list[int]
    negations: _Words = frozenset()
    negating_prefixes: _Words = frozenset()
    function: _Words = frozenset()
    verdicts: _Words = frozenset()
    judgements: _Words = frozenset()
    auxiliaries: _Words = frozenset()
    absences: _Words = frozenset()
    vague: _Words = frozenset()
    actions: _Words = frozenset()
    empty: _Words = frozenset()
    pointers: _Words = frozenset()
    owners: _Words = frozenset()
    hedges: _Words = frozenset()
    contrasts: _Words = frozenset()
    links: _Words = frozenset()


@cache
def word_lists() -> WordLists:
    lists = tomllib.loads((FOLDER / "findings-en.toml").read_text("utf-8"))
    irregular, by_class = lists.pop("irregular", {}), lists.pop("synonyms", {})
    lines = [
        (number, line)
        for number, name in enumerate(("nouns", "verbs", "adjectives"))
        for line in by_class.get(name, "").strip().splitlines()
    ]
    return WordLists(
        irregular,
        [[entry.split() for entry in line.split(",")] for _, line in lines],
        [number for number, _ in lines],
        **{name: frozenset(text.split()) for name, text in lists.items()},
    )
