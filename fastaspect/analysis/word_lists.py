"""The lists of words that themes and quotations rely on. They are English, and serve other
languages through their words' meanings."""

import tomllib
from functools import cache
from typing import NamedTuple

from fastaspect.text.word_table import FOLDER

_Words = frozenset[str]


class WordLists(NamedTuple):
    """data/general/findings-en.toml says what each list is for."""

    irregular: dict[str, str]
    synonyms: list[list[list[str]]]
    classes_of_synonyms: list[int]
    negations: _Words = frozenset()
    negating_prefixes: _Words = frozenset()
    function: _Words = frozenset()
    verdicts: _Words = frozenset()
    judgements: _Words = frozenset()
    extremes: _Words = frozenset()
    copulas: _Words = frozenset()
    particles: _Words = frozenset()
    closers: _Words = frozenset()
    imperatives: _Words = frozenset()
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
    pronouns: _Words = frozenset()

    @property
    def heads(self) -> list[str]:
        """The first wording of each line of synonyms."""
        return [" ".join(line[0]) for line in self.synonyms]

    @property
    def synonym_words(self) -> list[str]:
        """The words that count in the synonyms: the first and the last of each wording."""
        return sorted({entry[end] for line in self.synonyms for entry in line for end in (0, -1)})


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
