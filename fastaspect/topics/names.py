"""The phrases that may name an aspect or a theme: listed ones, and the reviews' own."""

import math
import re
from collections import Counter
from functools import cache
from typing import NamedTuple

import numpy as np

from fastaspect._utils import storage
from fastaspect._utils.arrays import Floats, Floats32, Ints, offsets_of, runs
from fastaspect.models.base.opinions import Meanings, signs_of
from fastaspect.text import tokenize
from fastaspect.text.flat import FLAG_BITS, Tokens
from fastaspect.text.word_table import FOLDER, english_table, rarity, unit

PATH = FOLDER / "names.npz"
_LONGEST_NAME, _COMMONEST_WORDS, _EVERYDAY_WORDS = 5, 150, 3000
_WORD = re.compile(r"[^\W\d_]+(?:['-][^\W\d_]*)*")


class ListedNames(NamedTuple):
    """Names from the training labels, with the number of labels that use each."""

    names: list[str]
    counts: Ints

    def near(self, vectors: Floats32, words: set[str] | None, most: int) -> Ints:
        """The rows of the names that are nearest to the most `vectors`, by their words alone.

        With `words`, a name may hold no others but the commonest.
        """
        tokens, table = tokenize(self.names, "en"), english_table()
        found = table.vocabulary.find(tokens.words)[:, :2]
        words = words or set()
        is_foreign = np.array(
            [bool(words) and not (w in words or is_common(w)) for w in tokens.words]
        )
        rows = np.flatnonzero(tokens.sums(is_foreign.astype(np.float32)) == 0)
        if len(rows) <= most:
            return rows
        places, _ = runs(tokens.offsets[rows], tokens.offsets[rows + 1])
        weighted = (1.1 + rarity(found[:, :1])) * table.vectors(found)
        starts = offsets_of(np.diff(tokens.offsets)[rows])[:-1]
        means = unit(np.add.reduceat(weighted[tokens.codes[places] >> FLAG_BITS], starts))
        cosines = means @ vectors[:: len(vectors) // 1500 + 1].T
        # The table is large, so it is worked on in place.
        cosines -= cosines.max(axis=0)
        cosines *= 30
        shares = np.exp(cosines, out=cosines)
        votes = np.einsum("nc,c->n", shares, 1 / shares.sum(axis=0))
        return np.sort(rows[np.argsort(-votes, kind="stable")[:most]])


class NameLists(NamedTuple):
    """`themes` has a list for each sentiment, and `shapes` the forms that they often have."""

    aspects: ListedNames
    themes: dict[str, ListedNames]
    shapes: frozenset[str]


@cache
def name_lists() -> NameLists:
    with storage.reading(PATH) as record:

        def lines(name: str) -> list[str]:
            return record.array(name, np.uint8, None, within=None).tobytes().decode().split("\n")

        def listed(name: str) -> ListedNames:
            return ListedNames(lines(name), record.array(f"{name}_counts", np.int64, None))

        themes = {name: listed(name) for name in record.value("sentiments", list)}
        return NameLists(listed("aspects"), themes, frozenset(lines("shapes")))


def shape_of(name: str) -> str:
    """The name with all but the commonest English words blanked: "_ is too _"."""
    return " ".join(word if is_common(word) else "_" for word in name.split())


def oddness(name: str) -> float:
    """How much rarer its everyday words are in listed names than in reviews, as "however" is."""
    return sum(_oddnesses().get(word, 0) for word in name.split())


@cache
def _oddnesses() -> dict[str, float]:
    lists = name_lists().themes.values()
    counts = Counter(word for own in lists for name in own.names for word in name.split())
    # By Zipf's law, a word's uses fall with its rank.
    words = enumerate(english_table().vocabulary.words[1:_EVERYDAY_WORDS], 1)
    return {
        word: max(math.log(_EVERYDAY_WORDS / rank / (counts[word] + 0.5)), 0)
        for rank, word in words
    }


def verdict_shares(tokens: Tokens, clauses: Meanings) -> Floats:
    """For each word, the share of its uses in opinions that are in mere verdicts: "great app"."""
    opinions = clauses.take(signs_of(clauses.scores) != 0)
    places, owners = runs(opinions.first, opinions.after)
    ids, size = tokens.codes[places] >> FLAG_BITS, len(tokens.words)
    return np.bincount(ids, opinions.vague[owners], size) / (np.bincount(ids, minlength=size) + 3)


def is_common(word: str, among: int = _COMMONEST_WORDS) -> bool:
    return word in _commonest_words(among)


@cache
def _commonest_words(count: int) -> frozenset[str]:
    return frozenset(english_table().vocabulary.words[:count])


def own_phrases(tokens: Tokens, first: Ints, after: Ints, language: str) -> Counter[str]:
    """The endings of some clauses that could be names, with their numbers of uses.

    A clause's last words are seldom cut off from anything that they need. An English phrase must
    also have the shape of a listed name.
    """
    places, owners = runs(first, after)
    found: Counter[str] = Counter()
    words = np.array(tokens.words, object)[tokens.codes[places] >> FLAG_BITS]
    for clause in np.split(words, np.flatnonzero(np.diff(owners)) + 1):
        own = clause.tolist()
        while own and not own[-1][0].isalnum():
            own.pop()
        for size in range(2, min(len(own), _LONGEST_NAME) + 1):
            ending = own[-size:]
            if not all(map(_WORD.fullmatch, ending)) or len(set(ending)) < size:
                break
            name = ("" if language == "zh" else " ").join(ending)
            found[name] += language != "en" or shape_of(name) in name_lists().shapes
    return +found
