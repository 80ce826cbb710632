"""All that themes know of a language. The rest of the search sees only arrays."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastaspect._utils.arrays import Floats, Floats32, Ints, offsets_of, runs
from fastaspect.analysis.word_lists import WordLists, word_lists
from fastaspect.models.base.rater import Rater
from fastaspect.models.general.rater import GeneralRater
from fastaspect.models.general.state import GeneralState
from fastaspect.text.flat import CLAUSE_START, FLAG_BITS, SENTENCE_START, Tokens
from fastaspect.text.spelling import singular
from fastaspect.text.tagger import Tag, bundled_tagger
from fastaspect.text.word_index import Lines
from fastaspect.text.words import Words

NOUN, VERB, ADJECTIVE, ADVERB, OTHER = range(5)
CLASS_OF_TAG = np.full(256, OTHER, np.uint8)
CLASS_OF_TAG[Tag.NOUN] = NOUN
CLASS_OF_TAG[[Tag.VERB, Tag.PARTICIPLE, Tag.GERUND]] = VERB
CLASS_OF_TAG[[Tag.ADJECTIVE, Tag.ADVERB]] = ADJECTIVE, ADVERB
# By Zipf's law, the word of rank r makes up about this much of all text, over r.
_ZIPF, _UNLISTED_RANK = 0.09, 100_000
UNLISTED_SHARE = _ZIPF / _UNLISTED_RANK
# A word loses its ending if its vector is at least this close to that of what is left.
_SAME_STEM, _SAME_ROOT = 0.4, 0.5
_DERIVING = "ation", "ion", "ment", "age"
_ENDINGS = "ing", "ed", "ly", "er", "est", *_DERIVING


class Lexicon(NamedTuple):
    """`state` is the general model's, or None for reviews in a language that it lacks."""

    lists: WordLists
    state: GeneralState | None

    @classmethod
    def of(cls, model: Rater[Any], tokens: Tokens) -> "Lexicon":
        general = model if isinstance(model, GeneralRater) else GeneralRater(["price"])
        state = general._fitted.state
        if model is general or state.weights.table.reads(tokens.main_language()):
            return cls(word_lists(), state)
        return cls(WordLists({}, [], []), None)

    def in_english(self, tokens: Tokens) -> Tokens:
        if self.state is None or next(tokens.foreign_rows(), None) is None:
            return tokens
        table = self.state.weights.table
        return Words.of(tokens, table).in_english(table)

    def meanings(self, words: list[str]) -> tuple[Floats32, Floats]:
        """Each word's unit vector, and its share of ordinary text. Both are 0 if not known."""
        if self.state is None:
            return np.zeros((len(words), 1), np.float32), np.zeros(len(words))
        table = self.state.weights.table
        found = table.vocabulary.find(words)
        ranks = np.where(found[:, 2] > 0, found[:, 0], _UNLISTED_RANK)
        return table.vectors(found[:, :2]), _ZIPF / ranks

    def tags(self, tokens: Tokens) -> NDArray[np.uint8]:
        """Each token's part of speech. In a language that we lack, all are nouns."""
        if self.state is None:
            return np.full(len(tokens.codes), Tag.NOUN, np.uint8)
        tagger = bundled_tagger()
        return tagger.tag(tokens.codes, *tagger.describe(Lines.of(tokens.words)))

    def tones(self, tokens: Tokens, first: Ints, after: Ints) -> Floats:
        """How each run of tokens reads alone, from -1 for a complaint to 1 for praise."""
        if self.state is None or not len(first):
            return np.zeros(len(first))
        offsets = offsets_of(after - first)
        used, ids = np.unique(tokens.codes[runs(first, after)[0]] >> FLAG_BITS, return_inverse=True)
        codes = (ids << FLAG_BITS).astype(np.uint32)
        codes[offsets[:-1]] |= CLAUSE_START | SENTENCE_START
        words = tuple(tokens.words[index] for index in used.tolist())
        reviews = np.searchsorted(tokens.offsets, first, "right") - 1
        languages = tokens.codes_of_languages()[reviews]
        reading = self.state.read(Tokens(words, codes, offsets, None, languages), None)
        return np.clip(np.bincount(reading.reviews, reading.scores, len(first)), -1.0, 1.0)

    def stems(self, words: list[str]) -> list[str]:
        """English words without their endings, where that leaves much the same meaning."""
        if self.state is None:
            return words
        stems = [self.lists.irregular.get(word) or singular(word) for word in words]
        guesses = [(place, guess) for place, stem in enumerate(stems) for guess in _bases(stem)]
        table = self.state.weights.table
        found = table.vocabulary.find([guess for _, guess in guesses])
        longer, _ = self.meanings([words[place] for place, _ in guesses])
        cosines = np.sum(table.vectors(found[:, :2]) * longer, axis=1) * found[:, 2]
        for index in np.argsort(cosines, kind="stable").tolist():
            place, guess = guesses[index]
            least = _SAME_ROOT if words[place].removesuffix("s").endswith(_DERIVING) else _SAME_STEM
            is_vague = guess in self.lists.vague and words[place].endswith("ed")
            if (cosines[index] > least or is_vague) and words[place] not in self.lists.irregular:
                stems[place] = guess
        return stems


def _bases(word: str) -> list[str]:
    for ending in _ENDINGS if word.endswith(_ENDINGS) else ():
        if word.endswith(ending) and len(base := word.removesuffix(ending)) > 1:
            if ending in ("er", "est"):
                return [base[:-1] + "y"] if base[-1] == "i" else []
            last = [base[:-1] + "y"] if base[-1] == "i" else [base[:-1]] * (base[-1] == base[-2])
            guesses = base, base + "e", base + "ate" * (ending == "ation"), *last
            return [guess for guess in guesses if len(guess) > 2]
    return []
