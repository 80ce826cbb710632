"""Whether a review is in the language that a ClauseRater learnt, judged by its own vocabulary."""

from dataclasses import dataclass

import numpy as np

from fastaspect._utils.arrays import Floats32
from fastaspect.models.base.unread import UNKNOWN_WORDS, Unread, sampled_sums
from fastaspect.models.clause.vocabulary import Vocabulary
from fastaspect.text.flat import Tokens

# About this share of another language's text is words that the model has never seen.
_FOREIGN_UNKNOWN = 0.8
# One word, which may be a name or a loan, changes the odds by at most this factor.
_LARGEST_FACTOR = 10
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
        total, roots = max(counts.sum(), 1), np.sqrt(counts)
        # Other languages share its words by chance, so their frequencies there are much flatter.
        known = roots * roots.sum() / (total * (1 - _FOREIGN_UNKNOWN))
        # Good and Turing: new words are about as frequent as the rarest ones that were kept.
        new = min((1 + counts[counts <= 2].sum()) / total / _FOREIGN_UNKNOWN, 1)
        factors = np.append(new, np.where(counts > 0, known, 1))
        odds = np.log(factors.clip(1 / _LARGEST_FACTOR, _LARGEST_FACTOR))
        return cls(vocabulary, odds.astype(np.float32))

    def unread(self, tokens: Tokens) -> Unread:
        odds = sampled_sums(tokens, self.odds.take(self.vocabulary.rows(tokens.lines)))
        unread = (odds + _PRIOR_ODDS <= 0) | (np.diff(tokens.offsets) == 0)
        return Unread.of(unread, tokens, UNKNOWN_WORDS)
