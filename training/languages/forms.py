"""Chooses a language's words, and which of them the teacher must read."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

import Stemmer
import wordfreq

from fastaspect.text import tokenize
from fastaspect.text.characters import fold
from training.languages.typed import token_shares
from training.reviews import native_reviews

_MOST_FORMS = 130_000
# Shares of all words: the least that a form needs, and that from which it is surely the language's.
_RAREST, _COMMON = 4e-8, 3e-5
# Our texts are about few things, so the language at large counts for this many times as much.
_NARROWER = 3
# The commonest forms are each read by the teacher, and after them one form of each stem.
_READ_ALONE, _READ = 11_000, 21_000
# A Turkish verb holds its own negation, so forms of one stem cannot share a meaning.
_FURTHER_FORMS = {"tr": 15_000}


class Forms(NamedTuple):
    """`shares` has the words by falling frequency. `like` maps each to one that the teacher reads.

    `like` has stems too, so that a form that is not listed still finds its stem.
    """

    shares: dict[str, float]
    like: dict[str, str]

    @property
    def read(self) -> list[str]:
        return [word for word, other in self.like.items() if word == other]


def stems_of(words: list[str], language: str) -> list[str]:
    try:
        return Stemmer.Stemmer(language).stemWords(words)
    except KeyError:
        return words


def choose_forms(language: str, written: list[str]) -> Forms:
    """`written` are clean texts on many trades, each of whose words is worth having."""
    shares: Counter[str] = Counter()
    for word, share in wordfreq.get_frequency_dict(language).items():
        if share > _RAREST:
            shares[fold(word)] += share
    # A word that real reviews use only once may be a slip.
    reviews = [review.text for review in native_reviews(language)]
    for texts, discount in (reviews, 1), (written, 0):
        for word, share in token_shares(tokenize(texts, language), discount).items():
            shares[word] += share / _NARROWER
    script = _script(wordfreq.top_n_list(language, 1)[0])
    english = wordfreq.get_frequency_dict("en")
    ranked = [
        (word, share)
        for word, share in shares.most_common(2 * _MOST_FORMS)
        if share > 0
        and _script(word) == script
        # A rare word that is about as common in English is a name or a loan, which that table has.
        and (share > _COMMON or share > 2 * english.get(word, 0))
    ][:_MOST_FORMS]

    stems = stems_of([word for word, _ in ranked], language)
    read_of_stem: dict[str, list[str]] = {}
    kept, like, n_read = {}, {}, -_FURTHER_FORMS.get(language, 0)
    for (word, share), stem in zip(ranked, stems, strict=True):
        if n_read < (_READ_ALONE if stem in read_of_stem else _READ):
            read_of_stem.setdefault(stem, []).append(word)
            n_read += 1
        if others := read_of_stem.get(stem):
            like[word] = max(others, key=lambda other: _shared_start(other, word))
            kept[word] = share
    # A bare stem is listed too, unless it is so short or so English that it would match by chance.
    for stem, (first, *_) in read_of_stem.items():
        if stem not in kept and len(stem) > 4 and stem not in english:
            like[stem] = first
    return Forms(kept, like)


def _shared_start(first: str, second: str) -> int:
    """The number of letters that two words start with; one more if they are the same."""
    pairs = zip(f"{first} ", f"{second} ", strict=False)
    return next((at for at, (a, b) in enumerate(pairs) if a != b), len(first) + 1)


def plain_spellings(word: str, language: str) -> set[str]:
    """How a word is typed by those who leave out its accents."""
    marks = unicodedata.normalize("NFD", word)
    plain = {"".join(mark for mark in marks if not unicodedata.combining(mark))}
    if language == "ru":
        plain = {word.replace("ё", "е")}
    elif language == "tr":
        # A capital I is folded to i, though it stands for ı.
        plain = {each.replace("ı", "i") for each in (*plain, word)} | {re.sub("^ı", "i", word)}
    elif language == "de":
        plain.add(marks.replace("\u0308", "e"))
    return plain - {word}


def traditional_spellings(listed: Collection[str]) -> dict[str, str]:
    """Chinese characters in their traditional form, each with its simplified one."""
    from wordfreq.chinese import SIMPLIFIED_MAP

    characters = {chr(point): simple for point, simple in SIMPLIFIED_MAP.items()}
    return {old: simple for old, simple in characters.items() if simple in listed}


def _script(word: str) -> str | None:
    """Such as LATIN or CJK, if the word has letters of one script and nothing else but hyphens."""
    letters = word.replace("-", "")
    scripts = {unicodedata.name(mark, "").partition(" ")[0] for mark in letters}
    fits = letters.isalpha() and len(scripts) == 1 and len(word.encode()) <= 40
    return scripts.pop() if fits else None
