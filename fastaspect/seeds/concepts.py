"""A model-written list of things that reviewers judge, with their names and their words."""

import tomllib
from functools import cache
from typing import NamedTuple

from fastaspect.text.word_table import FOLDER


class Concept(NamedTuple):
    """`names` starts with the most usual one."""

    names: list[str]
    words: list[str]


@cache
def _tables() -> dict[str, dict[str, str]]:
    return tomllib.loads((FOLDER / "concepts.toml").read_text("utf-8"))


@cache
def concepts() -> dict[str, Concept]:
    return {
        key: Concept(*([w.replace("_", " ") for w in part.split()] for part in line.split("|")))
        for key, line in _tables()["concepts"].items()
    }


def concept_groups() -> list[list[str]]:
    """The keys of concepts that one report might set side by side, for each kind of product."""
    return [group.split() for group in _tables()["groups"].values()]
