"""Builds the dictionary with which the fast network reads a further language."""

import tomllib
from pathlib import Path

import numpy as np

from fastaspect._kernels.general.segments import Role
from fastaspect._utils.arrays import Floats32, Ids
from fastaspect.text.characters import fold
from fastaspect.text.dictionary import Dictionary
from fastaspect.text.vocabulary import Vocabulary
from fastaspect.text.word_index import Lines
from fastaspect.text.word_table import WordTable
from training.general import export
from training.languages import forms
from training.languages.meanings import Meanings, find_meanings, teacher_vectors
from training.languages.odds import language_odds

LISTS = Path(__file__).parent / "lists"
# A form takes the listed meaning of a word with its stem if the teacher finds them this alike.
_SAME_WORD = 0.8
# A second meaning counts if it is this likely, against the first.
_SECOND_MEANING = 0.45
# Only the order of the first rows matters, and the rest take less space in alphabetical order.
_RANKED_ROWS = 15_000


def _listed_meanings(lists: dict[str, str], table: WordTable) -> dict[str, list[int]]:
    """Each word's rows in the English table."""
    vocabulary, found = table.vocabulary, {}
    row_of = {vocabulary.spelling(row): row for row in range(len(vocabulary))}
    for english, words in lists.items():
        for word in fold(words).split():
            found.setdefault(word, []).append(row_of[english])
    return found


def _corrected(
    meanings: Meanings,
    words: list[str],
    vectors: Floats32,
    lists: dict[str, dict[str, str]],
    language: str,
    table: WordTable,
) -> Meanings:
    """The teacher's meanings, with those of the lists in their place."""
    content, function, corrections = (
        _listed_meanings(lists.get(name, {}), table)
        for name in ("content_words", "function_words", "corrections")
    )
    stems, place = forms.stems_of(words, language), {word: i for i, word in enumerate(words)}
    listed_of_stem: dict[str, list[str]] = {}
    for word in content:
        listed_of_stem.setdefault(stems[place[word]], []).append(word)
    rows, weights = meanings.rows.copy(), meanings.weights.copy()
    for index, (word, stem) in enumerate(zip(words, stems, strict=True)):
        own = corrections.get(word) or function.get(word, []) + content.get(word, [])
        for other in listed_of_stem.get(stem, []):
            if not own and vectors[index] @ vectors[place[other]] > _SAME_WORD:
                own = content[other]
        if own := list(dict.fromkeys(own))[:2]:
            rows[index, : len(own)], weights[index] = own, 0
            weights[index, : len(own)] = 1 / len(own)
    return Meanings(rows, weights)


def _spellings(chosen: forms.Forms, like: dict[str, str], language: str) -> dict[str, str]:
    """`like`, with the ways in which people also type its words."""
    shares, like = chosen.shares, dict(like)
    for word, share in reversed(shares.items()):
        for plain in forms.plain_spellings(word, language) if share > 3e-7 else ():
            if shares.get(plain, 0) < share / 3:
                like[plain] = like[word]
    if language == "zh":
        like = {old: like[new] for old, new in forms.traditional_spellings(like).items()} | like
    return like


def _embeddings(meanings: Meanings, table: WordTable) -> Floats32:
    """The expected English embedding. A pair has that of its two words."""
    of_pairs = table.embeddings[table.vocabulary.pairs].mean(axis=1, dtype=np.float32)
    english = np.vstack([table.embeddings, of_pairs])
    return np.vstack(
        [english[0], np.einsum("wk,wke->we", meanings.weights, english[meanings.rows])]
    )


def _two_rows(meanings: Meanings) -> Ids:
    has_second = meanings.weights[:, 1] > _SECOND_MEANING * meanings.weights[:, 0]
    rows = np.where(has_second[:, None], meanings.rows[:, :2], meanings.rows[:, :1])
    return np.pad(rows, ((1, 0), (0, 0)))


def untrained_dictionary(language: str, table: WordTable) -> Dictionary:
    """From the teacher and the lists alone."""
    path = LISTS / f"{language}.toml"
    lists = tomllib.loads(path.read_text("utf-8")) if path.exists() else {}
    chosen = forms.choose_forms(language)
    listed = [
        word for part in lists.values() for text in part.values() for word in fold(text).split()
    ]
    words = list(dict.fromkeys(chosen.read + listed))
    vectors = teacher_vectors(words, language)
    meanings = _corrected(find_meanings(vectors, table), words, vectors, lists, language, table)

    like = _spellings(chosen, chosen.like, language) | {word: word for word in listed}
    ranked = sorted(like, key=lambda word: (-chosen.shares.get(word, 0), word))
    ranked[_RANKED_ROWS:] = sorted(ranked[_RANKED_ROWS:])
    entry_of = {word: entry for entry, word in enumerate(words, 1)}
    roles = {"、": int(Role.COMMA)} | {
        word: int(Role[role.upper()])
        for role, text in lists.get("roles", {}).items()
        for word in fold(text).split()
    }
    shares = [chosen.shares.get(word, 0) for word in ranked]
    return Dictionary(
        Vocabulary(Lines.of(ranked), np.zeros((0, 2), np.int32), roles),
        np.array([0, *(entry_of[like[word]] for word in ranked)], np.uint16),
        language_odds(ranked, shares, language),
        _two_rows(meanings),
        export.whole(_embeddings(meanings, table)),
    )
