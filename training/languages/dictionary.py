"""Builds a further language's dictionary, before its embeddings are trained."""

import tomllib
from pathlib import Path
from typing import NamedTuple

import numpy as np

from fastaspect._kernels.general.segments import Role
from fastaspect._utils.arrays import Floats32, Ids, Ints
from fastaspect.text import tokenize
from fastaspect.text.characters import fold
from fastaspect.text.dictionary import Dictionary
from fastaspect.text.flat import FLAG_BITS
from fastaspect.text.vocabulary import Vocabulary
from fastaspect.text.word_index import Lines
from fastaspect.text.word_table import WordTable, unit
from training.general import export
from training.languages import forms
from training.languages.meanings import Meanings, find_meanings, regressed, teacher_vectors
from training.languages.odds import language_odds
from training.languages.texts import listed_glosses, own_trades, parallel_texts

LISTS = Path(__file__).parent / "lists"
# A form takes the listed meaning of a word with its stem if the teacher finds them this alike.
_SAME_WORD = 0.8
# What a word's first listed meaning counts for, against its second.
_FIRST_MEANING = 1.5
# Only the order of the first rows matters, and the rest take less space in alphabetical order.
_RANKED_ROWS = 15_000
# A word with a smaller share of all words is not also listed without its accents.
_RAREST_RESPELLED = 3e-7
# The doubt of a guessed meaning is this less its probability, so even a sure guess leaves some.
_MOST_DOUBT = 1.3

# Each word's meanings, and each meaning's one or two English words.
_Glosses = dict[str, list[list[str]]]


class Untrained(NamedTuple):
    """`topics` has each entry's expected topic vector. Its `hints` help training to correct its
    embedding: they are the embedding that `regressed` suggests, and how doubtful its meaning is."""

    dictionary: Dictionary
    topics: Floats32
    hints: Floats32


def untrained_dictionary(language: str, table: WordTable) -> Untrained:
    """From the teacher, the translations and the lists alone."""
    lists = tomllib.loads((LISTS / f"{language}.toml").read_text("utf-8"))
    pairs, corrections = parallel_texts(language), listed_glosses(language)
    written = [text.text for trade in own_trades(language) if trade.aspects for text in trade.texts]
    chosen = forms.choose_forms(language, written + [own for own, _ in pairs])
    listed = [word for part in lists.values() for word in _by_word(part)] + list(corrections)
    words = list(dict.fromkeys(chosen.read + listed))
    like = _spellings(chosen, language) | {word: word for word in listed}
    place_of = {word: place for place, word in enumerate(words)}
    place_of = {form: place_of[word] for form, word in like.items()}

    vectors = teacher_vectors(words, language)
    pairs += [(word, own[0]) for word, each in _by_word(lists["synonyms"]).items() for own in each]
    meanings = find_meanings(vectors, table, _as_rows(pairs, language, place_of, table))
    glosses = _with_like_forms(_by_word(lists["content_words"]), words, vectors, language)
    glosses |= corrections | _by_word(lists["function_words"])
    glosses |= _by_word(lists.get("corrections", {}))
    meanings, translations = _corrected(meanings, [glosses.get(word, []) for word in words], table)

    ranked = sorted(like, key=lambda word: (-chosen.shares.get(word, 0), word))
    ranked[_RANKED_ROWS:] = sorted(ranked[_RANKED_ROWS:])
    roles = {word: int(Role[own[0][0].upper()]) for word, own in _by_word(lists["roles"]).items()}
    of_pairs = table.embeddings[table.vocabulary.pairs].mean(axis=1, dtype=np.float32)
    embeddings = meanings.mean_of(np.vstack([table.embeddings, of_pairs]))
    dictionary = Dictionary(
        Vocabulary(Lines.of(ranked), np.zeros((0, 2), np.int32), {"、": int(Role.COMMA)} | roles),
        np.array([0, *(1 + place_of[word] for word in ranked)], np.uint16),
        language_odds(ranked, [chosen.shares.get(word, 0) for word in ranked], language),
        _after_no_word(translations[:, [1, 1]]),
        _after_no_word(translations)[:, 0].copy(),
        export.whole(np.vstack([table.embeddings[0], embeddings])),
    )
    is_listed = np.array([word in glosses for word in words])
    doubts = np.where(is_listed, 0, _MOST_DOUBT - meanings.weights[:, 0])
    hints = np.column_stack([regressed(vectors, table), doubts]).astype(np.float32)
    return Untrained(
        dictionary, *map(_after_no_word, (unit(meanings.mean_of(table.topics)), hints))
    )


def _after_no_word(entries: np.ndarray) -> np.ndarray:
    """With a first row of zeros, for the unknown word."""
    return np.pad(entries, ((1, 0), (0, 0)))


def _by_word(listed: dict[str, str]) -> _Glosses:
    """From a table of a language's lists, whose keys are English."""
    found: _Glosses = {}
    for english, words in listed.items():
        for word in fold(words).split():
            found.setdefault(word, []).append(english.split())
    return found


def _with_like_forms(
    glosses: _Glosses, words: list[str], vectors: Floats32, language: str
) -> _Glosses:
    """A listed word's glosses go also to the words of its stem that the teacher finds alike."""
    stems, listed_of_stem = forms.stems_of(words, language), {}
    for place, word in enumerate(words):
        if word in glosses:
            listed_of_stem.setdefault(stems[place], []).append(place)
    like = {
        word: glosses[words[other]]
        for word, stem, vector in zip(words, stems, vectors, strict=True)
        for other in reversed(listed_of_stem.get(stem, []))
        if vector @ vectors[other] > _SAME_WORD
    }
    return like | glosses


def _corrected(
    meanings: Meanings, glosses: list[list[list[str]]], table: WordTable
) -> tuple[Meanings, Ids]:
    """The teacher's meanings with the listed ones in their place, and the rows of each word's
    English modifier and head."""
    rows, weights = meanings.rows.copy(), meanings.weights.copy()
    vocabulary, translations = table.vocabulary, np.pad(rows[:, :1], ((0, 0), (1, 0)))
    row_of = {vocabulary.spelling(row): row for row in range(len(vocabulary))}
    for place, own in enumerate(glosses):
        if own:
            # A meaning of two words is one row if the table lists the pair, and else two.
            first, *rest = (
                [row_of[" ".join(each)]] if " ".join(each) in row_of else [row_of[w] for w in each]
                for each in own[:2]
            )
            shares = [_FIRST_MEANING / len(first)] * len(first)
            shares += [1 / len(each) for each in rest for _ in each]
            rows[place, : len(shares)], weights[place] = sum(rest, first), 0
            weights[place, : len(shares)] = np.divide(shares, sum(shares))
            translations[place] = [0, *first][-2:]
    return Meanings(rows, weights), translations


def _spellings(chosen: forms.Forms, language: str) -> dict[str, str]:
    """`Forms.like`, with the ways in which people also type its words."""
    shares, like = chosen.shares, dict(chosen.like)
    for word, share in reversed(shares.items()):
        for plain in forms.plain_spellings(word, language) if share > _RAREST_RESPELLED else ():
            if shares.get(plain, 0) < share / 3:
                like[plain] = like[word]
    if language == "zh":
        like = {old: like[new] for old, new in forms.traditional_spellings(like).items()} | like
    return like


def _as_rows(
    pairs: list[tuple[str, str]], language: str, place_of: dict[str, int], table: WordTable
) -> list[tuple[Ints, Ints]]:
    """The words of each text and of its English, as `find_meanings` takes them."""
    own, english = map(tokenize, zip(*pairs, strict=True), (language, "en"))
    places = np.array([place_of.get(word, -1) for word in own.words])[own.codes >> FLAG_BITS]
    rows = table.vocabulary.listed(english.words)[english.codes >> FLAG_BITS]
    texts = np.split(places, own.offsets[1:-1]), np.split(rows, english.offsets[1:-1])
    return [(np.unique(each[each >= 0]), other) for each, other in zip(*texts, strict=True)]
