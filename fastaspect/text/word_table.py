"""English as the general model knows it: a few numbers for each word and word pair."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastaspect._kernels.common.constants import LANES
from fastaspect._kernels.general import lstm, matching
from fastaspect._utils import storage
from fastaspect._utils.arrays import Floats32, Ids
from fastaspect.errors import InputError
from fastaspect.text.dictionary import BundledDictionaries, Dictionary
from fastaspect.text.languages import FOLDER as FOLDER
from fastaspect.text.languages import has_words
from fastaspect.text.vocabulary import Vocabulary

# In whole steps: the length of a topic vector, the spread of the embeddings, and one nat of `odds`.
# A number then compresses to four or five bits.
TOPIC_LENGTH, EMBEDDING_SPREAD, ODDS_STEPS = 48, 8, 8
# The log odds that an unlisted word is of this language: close to a listed one, in the same
# alphabet, and in another.
MISSPELT_ODDS, UNKNOWN_ODDS, _FOREIGN_ODDS = -0.7, -1.5, -4.0
# A listed word with lower odds than these may be of another language.
FOREIGN_WORD_ODDS = -2.0
_MOST_DIMENSIONS, _WIDEST_EMBEDDING = matching.Size.MOST_DIMENSIONS, lstm.Size.WIDEST_EMBEDDING
_LAST_LATIN_LETTER = "\u024f"
_RARITIES = np.r_[0, (np.log10(np.arange(1, 10_001).clip(10)) - 4) / 3].astype(np.float32)


@dataclass(frozen=True, eq=False)
class WordTable:
    """Each array has a row for each row of the vocabulary; the last two stop before the pairs.

    `topics` says what a term is about, and `embeddings` is what the sentiment network reads.
    `odds` is the log of how much commoner a word is in this language than in others. `dictionaries`
    lead from the words of further languages to these rows.
    """

    vocabulary: Vocabulary
    topics: NDArray[np.int8]
    embeddings: NDArray[np.int8]
    odds: NDArray[np.int8]
    dictionaries: Mapping[str, Dictionary] = field(default_factory=dict)

    @property
    def dimensions(self) -> int:
        return int(self.topics.shape[1])

    def reads(self, language: str) -> bool:
        return language == "en" or (language in self.dictionaries and has_words(language))

    def vectors(self, rows: Ids) -> Floats32:
        """The unit vector of each line of `rows`, which is summed. An unknown word's is 0."""
        return unit(self.topics[rows].sum(axis=1, dtype=np.float32))

    @cached_property
    def _odds_in_nats(self) -> Floats32:
        return (self.odds / ODDS_STEPS).astype(np.float32)

    def language_odds(self, words: tuple[str, ...], found: Ids) -> Floats32:
        """For words as `Vocabulary.find` found them. Numbers and symbols tell nothing."""
        odds: Floats32 = self._odds_in_nats.take(found[:, 0])
        if len(unlisted := (found[:, 2] == 0).nonzero()[0]):
            first, second, _ = found.take(unlisted, 0).T.tolist()
            spelled = map(words.__getitem__, unlisted.tolist())
            odds[unlisted] = list(map(_unlisted_odds, spelled, first, second))
        return odds

    def pack(self) -> dict[str, Any]:
        arrays = {"topics": self.topics, "embeddings": self.embeddings, "odds": self.odds}
        fields = self.vocabulary.pack() | {f"word_{name}": array for name, array in arrays.items()}
        for language, dictionary in self.dictionaries.items():
            fields |= storage.prefixed(f"in_{language}_", dictionary.pack())
        return fields | storage.pack_strings("word_languages", list(self.dictionaries))

    @classmethod
    def unpack(cls, record: storage.Record) -> "WordTable":
        vocabulary = Vocabulary.unpack(record)
        topics = record.array("word_topics", np.int8, len(vocabulary), None, within=None)
        n_words = vocabulary.first_pair
        embeddings = record.array("word_embeddings", np.int8, n_words, None, within=None)
        odds = record.array("word_odds", np.int8, n_words, within=None)
        dimensions, width = topics.shape[1], embeddings.shape[1]
        for size, most in (dimensions, _MOST_DIMENSIONS), (width, _WIDEST_EMBEDDING):
            if not 0 < size <= most or size % LANES:
                raise InputError(f"the word table has vectors of {size} numbers")
        languages = record.strings("word_languages") if "word_languages_utf8" in record else ()
        dictionaries = {
            language: Dictionary.unpack(record.part(f"in_{language}_"), len(vocabulary), width)
            for language in languages
        }
        return cls(vocabulary, topics, embeddings, odds, dictionaries)


def _unlisted_odds(word: str, first_row: int, second_row: int) -> float:
    if not (letter := word[:1]).isalpha():
        return 0
    if first_row and second_row:
        return MISSPELT_ODDS
    return _FOREIGN_ODDS if letter > _LAST_LATIN_LETTER else UNKNOWN_ODDS


@cache
def english_table() -> WordTable:
    with storage.reading(FOLDER / "en.npz") as record:
        table = WordTable.unpack(record)
    dictionaries = BundledDictionaries(len(table.vocabulary), table.embeddings.shape[1])
    return replace(table, dictionaries=dictionaries)


def unit(vectors: NDArray[Any]) -> Floats32:
    """Vectors along the last axis, scaled to a length of 1 unless they are 0."""
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / np.maximum(lengths, 1e-9), np.float32)


def rarity(rows: NDArray[np.integer[Any]]) -> Floats32:
    """From -1 for the ten commonest words to 0 from the 10,000th on, and for an unknown one."""
    return np.asarray(_RARITIES.take(rows, mode="clip"))
