"""Whether a review is in the language that a ClauseRater learnt, judged by its own vocabulary."""

from dataclasses import dataclass

import numpy as np

from fastaspect._utils.arrays import Floats32
from fastaspect.models.base.unread import Unread, opening_sums
from fastaspect.models.clause.vocabulary import Vocabulary
from fastaspect.text.flat import Tokens
from fastaspect.text.word_index import Lines

# Half of any text is its language's few commonest words. Of another language's text, they are
# about the first share, and about the second is words that the model has never seen.
_FOREIGN_COMMON, _FOREIGN_UNKNOWN = 0.1, 0.5
# The log odds that a review is in the model's language, before any word of it is seen.
_PRIOR_ODDS = 3.0


@dataclass(frozen=True, eq=False)
class LanguageTest:
    """`odds` has the log odds for an unknown word, and then for each word of the vocabulary."""

    vocabulary: Vocabulary
    odds: Floats32

    @classmethod
    def of(cls, vocabulary: Vocabulary) -> "LanguageTest":
        is_word = np.array([word[:1].isalpha() for word in vocabulary.words], np.bool_)
        counts = vocabulary.counts * is_word
        total, order = max(counts.sum(), 1), np.argsort(-counts, kind="stable")
        is_common = np.zeros(len(counts), np.bool_)
        is_common[order] = np.cumsum(counts[order]) - counts[order] < total / 2
        # Good and Turing: new words are about as frequent as the rarest ones that were kept.
        unknown = (1 + counts[counts <= 2].sum()) / total
        rare = np.log(0.5 / (1 - _FOREIGN_COMMON))
        known = np.where(is_common, np.log(0.5 / _FOREIGN_COMMON), rare) * is_word
        new = np.clip(np.log(unknown / _FOREIGN_UNKNOWN), np.log(_FOREIGN_COMMON), rare)
        return cls(vocabulary, np.append(new, known).astype(np.float32))

    def unread(self, tokens: Tokens) -> Unread:
        odds = opening_sums(tokens, self.odds.take(self.vocabulary.rows(Lines.of(tokens.words))))
        unread = (odds + _PRIOR_ODDS <= 0) | (np.diff(tokens.offsets) == 0)
        return Unread.of(unread, tokens, "are in words that the model has not learnt")
