"""The phrases that may name an aspect or a theme: listed ones, and the reviews' own."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from fastaspect._utils import storage
from fastaspect._utils.arrays import Floats, Floats32, Ints, Mask, offsets_of, runs
from fastaspect.models.base.claims import Claims
from fastaspect.models.base.opinions import Meanings, TextEncoder, signs_of
from fastaspect.text import tokenize
from fastaspect.text.flat import FLAG_BITS, Tokens
from fastaspect.text.word_table import FOLDER, FOREIGN_WORD_ODDS, english_table, rarity, unit

PATH = FOLDER / "names.npz"
_LONGEST_NAME, _COMMONEST_WORDS = 5, 150
# A usual shape is that of more than this share of a language's listed names.
_RAREST_SHAPE = 5e-5
_WORD = re.compile(r"[^\W\d_]+(?:['-][^\W\d_]*)*")


class ListedNames(NamedTuple):
    """Names from the training labels: in English, as a report gives them, and their uses."""

    english: list[str]
    names: list[str]
    counts: Ints

    def near(self, vectors: Floats32, words: set[str] | None, most: int) -> Ints:
        """The rows of the names that are nearest to the most `vectors`, by their words alone.

        With `words`, a name may hold no others but the commonest.
        """
        tokens, table = tokenize(self.english, "en"), english_table()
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
def name_lists(language: str = "en") -> NameLists:
    """In another language than English, only the names that have a translation."""
    with storage.reading(PATH) as record:

        def lines(name: str) -> list[str]:
            return record.array(name, np.uint8, None, within=None).tobytes().decode().split("\n")

        def listed(name: str) -> ListedNames:
            english, counts = lines(name), record.array(f"{name}_counts", np.int64, None)
            if language == "en":
                return ListedNames(english, english, counts)
            own = translated_names(language)
            counts, english = counts[[n in own for n in english]], [n for n in english if n in own]
            return ListedNames(english, [own[name] for name in english], counts)

        themes = {name: listed(name) for name in record.value("sentiments", list)}
        names = [name for own in themes.values() for name in own.names]
        shapes = lines("shapes") if language == "en" else usual_shapes(names, language)
        return NameLists(listed("aspects"), themes, frozenset(shapes))


@cache
def translated_names(language: str) -> dict[str, str]:
    """The commonest listed names in another language, by their English. It may have none."""
    path = FOLDER / "names" / f"{language}.tsv"
    lines = path.read_text("utf-8").splitlines() if path.exists() else []
    return dict(line.split("\t") for line in lines)


def read_names(names: Sequence[str], encoder: TextEncoder, language: str) -> tuple[Claims, Floats]:
    """Their claims and merits. A translated name means just what its original does."""
    originals = {own: english for english, own in translated_names(language).items()}
    if encoder.network == "words" or not originals:
        return encoder.phrases(names, language)[1:]
    own = encoder.phrases([name for name in names if name not in originals], language)
    english = encoder.phrases([originals[name] for name in names if name in originals], "en")
    places = np.argsort(np.argsort([name in originals for name in names], kind="stable"))
    claims, merits = Claims.concat([own.claims, english.claims]), np.r_[own.merits, english.merits]
    return claims[places], merits[places]


def usual_shapes(names: list[str], language: str) -> list[str]:
    tokens = tokenize(names, language)
    words = np.split(np.array(tokens.words)[tokens.codes >> FLAG_BITS], tokens.offsets[1:-1])
    shapes = Counter(_shape_of(own.tolist(), language) for own in words if len(own))
    return sorted(shape for shape, uses in shapes.items() if uses > len(names) * _RAREST_SHAPE)


def _shape_of(words: list[str], language: str) -> str:
    """A name with all but its language's commonest words blanked: "_ is too _"."""
    common = _commonest_words(language)
    return " ".join([word if word in common else "_" for word in words])


def verdict_shares(tokens: Tokens, clauses: Meanings) -> Floats:
    """For each word, the share of its uses in opinions that are in mere verdicts: "great app"."""
    opinions = clauses.take(signs_of(clauses.scores) != 0)
    places, owners = runs(opinions.first, opinions.after)
    ids, size = tokens.codes[places] >> FLAG_BITS, len(tokens.words)
    return np.bincount(ids, opinions.vague[owners], size) / (np.bincount(ids, minlength=size) + 3)


def is_common(word: str, language: str = "en") -> bool:
    return word in _commonest_words(language)


@cache
def _commonest_words(language: str) -> frozenset[str]:
    """A language that the general model lacks has the English ones."""
    table = english_table()
    return frozenset(table.dictionaries.get(language, table).vocabulary.words[1:_COMMONEST_WORDS])


def are_foreign(words: tuple[str, ...], language: str) -> Mask:
    """Which words of English reviews are of another language, as the Hindi "hai" is."""
    table = english_table()
    odds = table.language_odds(words, table.vocabulary.find(words))
    return (odds < FOREIGN_WORD_ODDS) & (language == "en")


def endings(tokens: Tokens, first: Ints, after: Ints) -> Iterator[tuple[int, list[str]]]:
    """The last two words of each clause, then the last three, and so on, with the clause's row.

    A clause's last words are seldom cut off from anything that they need.
    """
    ids = (tokens.codes[runs(first, after)[0]] >> FLAG_BITS).tolist()
    for row, (start, stop) in enumerate(pairwise(offsets_of(after - first).tolist())):
        own = [tokens.words[word] for word in ids[start:stop]]
        while own and not own[-1][0].isalnum():
            own.pop()
        for size in range(2, min(len(own), _LONGEST_NAME) + 1):
            yield row, own[-size:]


def own_phrases(tokens: Tokens, first: Ints, after: Ints, language: str) -> Counter[str]:
    """The endings of some clauses that could be names, with their numbers of uses.

    A phrase must have the shape of a listed name, if its language has any.
    """
    shapes, is_foreign = name_lists(language).shapes, are_foreign(tokens.words, language)
    fit = {
        w for w, no in zip(tokens.words, is_foreign, strict=True) if not no and _WORD.fullmatch(w)
    }
    return Counter(
        ("" if language == "zh" else " ").join(own)
        for _, own in endings(tokens, first, after)
        if len(fit.intersection(own)) == len(own)
        and (not shapes or _shape_of(own, language) in shapes)
    )
