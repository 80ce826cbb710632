"""The words that LARAM knows, and which of them are seeds."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from fastaspect._kernels.clause.clause_counts import count_words
from fastaspect._utils.arrays import Floats, Ids
from fastaspect._utils.storage import Record, pack_strings
from fastaspect.models.base.setting import Setting
from fastaspect.text import normalise_head, tokenize
from fastaspect.text.flat import Tokens

_BLOCK = 1 << 22
# A small corpus needs its rare words, so `min_count` is at most about its words over this.
_WORDS_A_COUNT = 100_000
_MOST_COMMON_WORDS = 60
_WORDS_A_COMMON_WORD = 100


class Counted(NamedTuple):
    """A vocabulary with each word's count, the aspects it is a seed of, and the seeds found."""

    vocabulary: "WordVocabulary"
    counts: Floats
    is_seed: Floats
    found: set[str]


@dataclass(frozen=True, eq=False)
class WordVocabulary:
    """Words without plural endings. The first `n_common` carry sentiment, but tell no topic.

    Those are the most frequent words that are not seeds: a stop list that fits any language.
    """

    words: tuple[str, ...]
    n_common: int
    language: str

    @classmethod
    def count(cls, tokens: Tokens, setting: Setting, min_count: int) -> Counted:
        counts = _word_counts(tokens, setting.language)
        seeds = {seed for words in setting.seeds.values() for seed in words}
        # A seed of several words is known by its rarest: "value for money" must not claim "for".
        rarest = {
            seed: min(_words_of(seed, setting.language), key=counts.__getitem__, default="")
            for seed in seeds
        }
        terms = set(rarest.values())
        min_count = min(min_count, 1 + counts.total() // _WORDS_A_COUNT)
        kept = [word for word, count in counts.items() if count >= min_count or word in terms]
        kept.sort(key=lambda word: (-counts[word], word))
        n_common = min(_MOST_COMMON_WORDS, len(kept) // _WORDS_A_COMMON_WORD)
        common = dict.fromkeys(word for word in kept[:n_common] if word not in terms)
        vocabulary = cls(tuple(common | dict.fromkeys(kept)), len(common), setting.language)

        found = {seed for seed in seeds if rarest[seed] in counts}
        is_seed = np.zeros((len(kept), len(setting.seeds)))
        for aspect, words in enumerate(setting.seeds.values()):
            is_seed[[vocabulary._ids[rarest[seed]] for seed in words if seed in found], aspect] = 1
        ordered = np.array([counts[word] for word in vocabulary.words], np.float64)
        return Counted(vocabulary, ordered, is_seed, found)

    @cached_property
    def _ids(self) -> dict[str, int]:
        return {word: index for index, word in enumerate(self.words)}

    def index(self, tokens: Tokens) -> Ids:
        """Our id of each of the tokens' words, or -1."""
        spellings = (normalise_head(word, self.language) for word in tokens.words)
        return np.array([self._ids.get(word, -1) for word in spellings], np.int32)

    def pack(self) -> dict[str, Any]:
        return {
            **pack_strings("words", self.words),
            "n_common": np.array([self.n_common], np.int32),
        }

    @classmethod
    def unpack(cls, record: Record, language: str) -> "WordVocabulary":
        words = record.strings("words")
        return cls(words, record.ids("n_common", len(words) + 1, 1).item(), language)


def _word_counts(tokens: Tokens, language: str) -> Counter[str]:
    occurrences = np.zeros(len(tokens.words), np.int64)
    for start in range(0, len(tokens.codes), _BLOCK):
        count_words(tokens.codes[start : start + _BLOCK], occurrences)
    counts: Counter[str] = Counter()
    for word, count in zip(tokens.words, occurrences.tolist(), strict=True):
        if count and _is_word(word):
            counts[normalise_head(word, language)] += count
    return counts


def _words_of(seed: str, language: str) -> list[str]:
    return [normalise_head(w, language) for w in tokenize([seed], language).words if _is_word(w)]


def _is_word(token: str) -> bool:
    return any(map(str.isalnum, token))
