"""Words' shares in reviews as people type them, which wordfreq's lists do not show."""

from collections import Counter
from functools import cache

import numpy as np
import wordfreq

from fastaspect.text import tokenize
from fastaspect.text.flat import FLAG_BITS, Tokens
from training.languages.texts import LANGUAGES, trades_of
from training.reviews import english_reviews, native_reviews

# An English file's review is taken for romanised Hindi if it has two of these.
_HINDI = frozenset("hai hain nahi nhi bahut bhi raha kya aur mein karo hota".split())  # noqa: SIM905
# A word is Hindi, and no loan from English, if it is so many times as common in those reviews.
_COMMONER = 60


def token_shares(tokens: Tokens, discount: int = 0) -> dict[str, float]:
    """Each word's share of the tokens, after `discount` is taken off its count."""
    counts = np.bincount(tokens.codes >> FLAG_BITS, minlength=len(tokens.words))
    return dict(zip(tokens.words, ((counts - discount) / len(tokens.codes)).tolist(), strict=True))


def review_shares(language: str) -> Counter[str]:
    """For Hindi, they are of words in Latin letters."""
    if language in ("en", "hi"):
        return _english_and_hindi()[language == "hi"]
    if language not in LANGUAGES:
        return Counter()
    written = [text for trade in trades_of(language) for text in trade.texts]
    parts = ([own.text for own in texts] for texts in (written, native_reviews(language)))
    both = [_shares(tokenize(texts, language)) for texts in parts if texts]
    return Counter({word: share / len(both) for word, share in sum(both, Counter()).items()})


def romanised_hindi() -> dict[str, float]:
    english, hindi = _english_and_hindi()
    return {
        word: share
        for word, share in hindi.items()
        if share > _COMMONER * max(english[word], wordfreq.word_frequency(word, "en"))
    }


@cache
def _english_and_hindi() -> tuple[Counter[str], Counter[str]]:
    tokens = tokenize([review.text for review in english_reviews()], "en")
    signs = tokens.sums(np.array([word in _HINDI for word in tokens.words], np.float32))
    english, hindi = (tokens.take(np.flatnonzero(rows)) for rows in (signs == 0, signs > 1))
    return _shares(english), _shares(hindi)


def _shares(tokens: Tokens) -> Counter[str]:
    """Of the words that are met more than once, as the others may be slips."""
    shares = token_shares(tokens, discount=1).items()
    return Counter({word: share for word, share in shares if share > 0 and word.isalpha()})
