"""How much commoner a word is in one language than in others."""

import math

import numpy as np
import wordfreq
from numpy.typing import NDArray

from fastaspect.text.word_table import ODDS_STEPS
from training.languages.typed import romanised_hindi

# The languages in Latin letters that English is told from.
_OTHERS = "ca cs da de es fi fr hu id it nb nl pl pt ro sv tr vi".split()  # noqa: SIM905
# The other languages are told from these too.
_MORE = ["en", "bg", "mk", "uk"]
_LEAST_ODDS, _MOST_ODDS, _RAREST = -4.0, 2.5, 3e-7


def language_odds(words: list[str], shares: list[float], language: str) -> NDArray[np.int8]:
    """The log of how much commoner each word is in `language`, after a row for the unknown word."""
    others = [code for code in _OTHERS + _MORE * (language != "en") if code != language]
    tables = [wordfreq.get_frequency_dict(code, "small") for code in others]
    tables.append(romanised_hindi())
    odds = np.zeros(1 + len(words))
    for row, (word, share) in enumerate(zip(words, shares, strict=True), 1):
        if word[0].isalpha():
            # The mean of the three likeliest, as one language may have a word by chance.
            other = sum(sorted(table.get(word, 0) for table in tables)[-3:]) / 3
            odds[row] = math.log((share + _RAREST) / (other + _RAREST))
    return np.rint(ODDS_STEPS * odds.clip(_LEAST_ODDS, _MOST_ODDS)).astype(np.int8)
