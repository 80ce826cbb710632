"""Seeds and aspects' names as terms of a word table."""

import re
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from fastaspect._utils.arrays import Floats32, Ids
from fastaspect.text.flat import FLAG_BITS
from fastaspect.text.tokenizer import tokenize
from fastaspect.text.word_table import WordTable, rarity, unit

# "Pay and benefits" names two things.
_JOINTS = re.compile(r"\s+(?:and|or)\s+|\s*[&/+,]\s*", re.IGNORECASE)
# Words that a column's name holds beside its subject.
_FILLERS = frozenset("of for to from the a an my our your rating score stars".split())  # noqa: SIM905


class SeedTerm(NamedTuple):
    """A seed's words, their lines from `Vocabulary.find`, and its unit vector (0 if unknown)."""

    seed: str
    words: list[str]
    found: Ids
    vector: Floats32

    @property
    def is_listed(self) -> bool:
        """Whether the table has each word as spelled or, for one with a hyphen, both parts."""
        has_parts = np.array(["-" in word for word in self.words], np.bool_)
        known = (self.found[:, 2] > 0) | (has_parts & self.found[:, :2].all(axis=1))
        return bool(self.words) and bool(known.all())


def seed_terms(table: WordTable, seeds: Mapping[str, Sequence[str]]) -> list[list[SeedTerm]]:
    """Each aspect's distinct terms. Its name is one, unless it has seeds and is only a label."""
    aspects = []
    for name, words in seeds.items():
        spelled = re.sub(r"_|(?<=[a-z]{2})(?=[A-Z][a-z]{2})", " ", name).strip()
        given = [word for word in words if word not in (name, spelled)]
        parts = [part for part in _JOINTS.split(spelled) if part] or [name]
        terms = _terms(table, [*parts, *given])
        named, rest = terms[: len(parts)], terms[len(parts) :]
        if len(given) == len(words) > 0:
            named = [term for term in named if term.is_listed and not re.search(r"\d", term.seed)]
        aspects.append(list({tuple(term.words): term for term in named + rest}.values()))
    return aspects


def _terms(table: WordTable, seeds: list[str]) -> list[SeedTerm]:
    tokens = tokenize(seeds, "en")
    found, ids = table.vocabulary.find(tokens.words), (tokens.codes >> FLAG_BITS).tolist()
    terms = []
    for seed, (start, stop) in zip(seeds, pairwise(tokens.offsets.tolist()), strict=True):
        own = ids[start:stop]
        own = [index for index in own if tokens.words[index] not in _FILLERS] or own
        rows = found[own, :2]
        # A rare word says more of a phrase's subject than a common one.
        vector = (1.1 + rarity(rows[:, 0])) @ table.vectors(rows)
        if len(own) == 2:
            pair = np.flatnonzero((table.vocabulary.pairs == rows[:, 0]).all(axis=1))
            vector = table.topics[table.vocabulary.first_pair + pair[0]] if len(pair) else vector
        terms.append(SeedTerm(seed, [tokens.words[i] for i in own], found[own], unit(vector)))
    return terms
