"""Looks a corpus's words up, each in the language of the review that uses it."""

from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from fastaspect._utils.arrays import Floats32, Ids, Mask, joined, runs
from fastaspect.text.dictionary import Dictionary
from fastaspect.text.flat import FLAG_BITS, Tokens
from fastaspect.text.word_table import MISSPELT_ODDS, ODDS_STEPS, UNKNOWN_ODDS, WordTable

# The log odds that a text is in the language that it is taken for, before any word of it is seen.
_PRIOR_ODDS = 2.0
# With other languages, what was looked up holds a copy of the tokens.
_MOST_KEPT_TOKENS = 1 << 22


class _Found(NamedTuple):
    found: Ids
    translations: Ids
    embedding_rows: Ids
    roles: NDArray[np.uint8]
    # The log of how much commoner a word is in its language than in others.
    odds: Floats32


class Words(NamedTuple):
    """In `tokens`, a word has an id of its own in each language that uses it, English first.

    For each id, `found` has two rows of the English table whose mean is its meaning, and 1 if it
    is listed as spelled. `translations` has the rows of its English modifier and head, or 0 for
    none. `embedding_rows` index `embeddings`, which starts with the English ones.
    A review is `readable` if it has text, in a language that there is a table for.
    """

    tokens: Tokens
    n_english: int
    found: Ids
    translations: Ids
    embedding_rows: Ids
    roles: NDArray[np.uint8]
    embeddings: NDArray[np.int8]
    readable: Mask

    @classmethod
    def of(cls, tokens: Tokens, table: WordTable) -> "Words":
        known_table, words = _KNOWN.get(tokens, (None, None))
        if words is None or known_table is not table:
            words = cls._looked_up(tokens, table)
            if len(tokens.codes) <= _MOST_KEPT_TOKENS:
                _KNOWN[tokens] = table, words
        return words

    @classmethod
    def _looked_up(cls, tokens: Tokens, table: WordTable) -> "Words":
        words, codes, n_embeddings = tokens.words, tokens.codes, len(table.embeddings)
        found = table.vocabulary.find(words)
        roles = table.vocabulary.roles_of(tokens.spellings)
        odds = table.language_odds(words, found)
        parts = [
            english := _Found(found, np.zeros((len(found), 2), np.int32), found[:, :2], roles, odds)
        ]
        readable, languages = tokens.lengths > 0, []
        for language, rows in tokens.foreign_rows():
            if not table.reads(language):
                readable[rows] = False
                continue
            dictionary = table.dictionaries[language]
            places = runs(tokens.offsets[rows], tokens.offsets[rows + 1])[0]
            ids, is_used = codes[places] >> FLAG_BITS, np.zeros(len(tokens.words), np.bool_)
            is_used[ids] = True
            new_ids = (len(words) - 1 + np.cumsum(is_used)).astype(np.uint32)
            codes = codes.copy() if codes is tokens.codes else codes
            codes[places] += new_ids[ids] - ids << FLAG_BITS
            own = tuple(tokens.words[index] for index in np.flatnonzero(is_used).tolist())
            as_english = _Found._make(part[is_used] for part in english)
            parts.append(_in_language(own, dictionary, as_english, n_embeddings))
            words += own
            n_embeddings += len(dictionary.embeddings)
            languages.append(language)
        split = Tokens(words, codes, tokens.offsets, tokens.spans, tokens.languages)
        found, translations, embedding_rows, roles, odds = joined(parts)
        # Slang may be a common word elsewhere, as "af" is in Danish, and one should not decide.
        odds = np.where(found[:, 2], np.maximum(odds, UNKNOWN_ODDS), odds)
        readable &= split.sums(odds) > -_PRIOR_ODDS
        stacked = _stacked_embeddings(table, tuple(languages)) if languages else table.embeddings
        looked_up = found, translations, embedding_rows, roles
        return cls(split, len(tokens.words), *looked_up, stacked, readable)

    @property
    def has_foreign(self) -> bool:
        return self.n_english < len(self.found)

    def glosses(self, table: WordTable) -> tuple[str, ...]:
        """Each word in English, which may take several. One with no meaning stays as it is."""
        words, spelling = self.tokens.words, table.vocabulary.spelling
        foreign = zip(
            words[self.n_english :], self.translations[self.n_english :].tolist(), strict=True
        )
        glosses = (" ".join(map(spelling, filter(None, rows))) or word for word, rows in foreign)
        return (*words[: self.n_english], *glosses)

    def in_english(self, table: WordTable) -> Tokens:
        """The tokens with each word of another language spelled as its English meaning.

        Rules and lists that were made for English then serve every language. A word stays as it
        is if it has no meaning. Of a meaning in two words, the last stands for both.
        """
        if not self.has_foreign:
            return self.tokens
        spellings = tuple(gloss.rpartition(" ")[2] for gloss in self.glosses(table))
        return replace(self.tokens, spellings=spellings, languages=None)


# A call asks first which reviews can be read, and then reads them. This saves the passes over its
# tokens. `Vocabulary.find` saves only the guessing of words, which other callers ask for too.
_KNOWN: WeakKeyDictionary[Tokens, tuple[WordTable, Words]] = WeakKeyDictionary()


@lru_cache(1)
def _stacked_embeddings(table: WordTable, languages: tuple[str, ...]) -> NDArray[np.int8]:
    """They take megabytes, and a corpus, its sample and its blocks mostly need the same ones."""
    foreign = (table.dictionaries[language].embeddings for language in languages)
    return np.concatenate([table.embeddings, *foreign])


def _in_language(
    words: tuple[str, ...], dictionary: Dictionary, english: _Found, first_embedding: int
) -> _Found:
    """A listed word comes before an English one, and that before a guess. Signs are English."""
    rows = dictionary.vocabulary.find(words, compounds=True)
    is_listed, entries = rows[:, 2] > 0, dictionary.entries[rows[:, :2]].astype(np.int32)
    has_letter = np.char.isalpha(np.array([word[:1] for word in words], "U1"))
    is_own = is_listed | (has_letter & entries.any(axis=1) & (english.found[:, 2] == 0))
    is_whole = entries[:, :1] == entries[:, 1:]
    meanings = dictionary.meanings
    heads = meanings[entries, 0]
    modifiers = np.where(is_whole[:, 0], dictionary.modifiers[entries[:, 0]], heads[:, 0])
    meant = np.where(is_whole, meanings[entries[:, 0]], heads)
    roles = dictionary.vocabulary.roles_of(words)
    unlisted = np.where(is_own | (english.found[:, 2] > 0), MISSPELT_ODDS, UNKNOWN_ODDS)
    odds = np.where(is_listed, dictionary.odds[rows[:, 0]] / ODDS_STEPS, unlisted * has_letter)
    return _Found(
        np.where(is_own[:, None], np.column_stack([meant, rows[:, 2]]), english.found),
        # The last part of a compound says what it is.
        is_own[:, None] * np.column_stack([modifiers, heads[:, 1]]),
        np.where(is_own[:, None], first_embedding + entries, english.embedding_rows),
        np.where((roles > 0) | is_listed, roles, english.roles),
        odds.astype(np.float32),
    )
