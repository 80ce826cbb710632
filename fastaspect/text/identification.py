"""Tells each review's language from its words, by naive Bayes."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastaspect._kernels.text.review_sums import sum_rows
from fastaspect._utils import storage
from fastaspect._utils.arrays import Floats32, Ids, Ints, offsets_of, runs
from fastaspect.text.flat import FLAG_BITS, Codes, Tokens
from fastaspect.text.languages import FOLDER
from fastaspect.text.vocabulary import Vocabulary
from fastaspect.text.word_table import english_table

# A score of 1 in the table is this many nats.
STEP = 0.5
ENDING = 3
# The log prior of a language against English's, if the general model reads it and if not. Most
# short texts are casual English, so no single word is enough to set one aside.
_READ_PRIOR, _UNREAD_PRIOR = -4.5, -8.5
# From these log odds in the English table on, a text is English with no further test.
_SURELY_ENGLISH = 5.0
_MOST_ASCII_IN_CHINESE = 0.85
_MOST_TOKENS = 48
_FIRST_IDEOGRAPH, _LAST_IDEOGRAPH = 0x3400, 0x9FFF


@dataclass(frozen=True, eq=False)
class Identifier:
    """`scores` (rows, languages) are log probabilities, less the highest of their row.

    The vocabulary has common words, and `ending_of` and `script_of` for the others.
    """

    languages: list[str]
    vocabulary: Vocabulary
    scores: NDArray[np.int8]

    def log_likelihoods(self, tokens: Tokens, rows: Ints) -> Floats32:
        """Of some reviews, as (rows, languages).

        The words are taken from all over a long review, as it may open with a quotation.
        """
        lengths = tokens.lengths[rows]
        counts = np.minimum(lengths, _MOST_TOKENS)
        steps, owners = runs(np.zeros_like(counts), counts)
        places = tokens.offsets[rows][owners] + steps * lengths[owners] // counts[owners]
        ids, offsets = tokens.codes[places] >> FLAG_BITS, offsets_of(counts)
        used, found = np.flatnonzero(np.bincount(ids)), np.zeros(len(tokens.words), np.int32)
        found[used] = self._rows([tokens.words[index] for index in used.tolist()])
        sums = np.zeros((len(rows), len(self.languages)), np.int32)
        sum_rows(found[ids], offsets, np.ascontiguousarray(self.scores), sums)
        return sums.astype(np.float32) * np.float32(STEP)

    def _rows(self, words: list[str]) -> Ids:
        rows = self.vocabulary.listed(words)
        left = [index for index in np.flatnonzero(rows == 0).tolist() if words[index][-1].isalpha()]
        endings, scripts = (
            self.vocabulary.listed([key_of(words[index]) for index in left])
            for key_of in (ending_of, script_of)
        )
        rows[left] = np.where(endings > 0, endings, scripts)
        return rows

    def priors(self) -> Floats32:
        read = english_table().dictionaries
        others = [_READ_PRIOR if code in read else _UNREAD_PRIOR for code in self.languages]
        return np.where(np.array(self.languages) == "en", 0, others).astype(np.float32)

    def pack(self) -> dict[str, Any]:
        own = {"scores": self.scores, **storage.pack_strings("languages", self.languages)}
        return self.vocabulary.pack() | own


def ending_of(word: str) -> str:
    return " " + word[-ENDING:]


def script_of(word: str) -> str:
    """Stands for the block of Unicode that holds the word's last letter."""
    point = ord(word[-1])
    return f"  {(_FIRST_IDEOGRAPH if _FIRST_IDEOGRAPH <= point <= _LAST_IDEOGRAPH else point) >> 7}"


@cache
def bundled_identifier() -> Identifier:
    with storage.reading(FOLDER / "identifier.npz") as record:
        languages, vocabulary = list(record.strings("languages")), Vocabulary.unpack(record)
        shape = len(vocabulary), len(languages)
        return Identifier(
            languages, vocabulary, record.array("scores", np.int8, *shape, within=None)
        )


def identify(tokens: Tokens) -> Codes:
    """Each review's language, from that review alone. One with no words counts as English."""
    table, languages = english_table(), np.full(len(tokens.offsets) - 1, "en", "U3")
    odds = table.language_odds(tokens.words, table.vocabulary.find(tokens.words))
    is_doubtful = (tokens.sums(odds) < _SURELY_ENGLISH) & (tokens.lengths > 0)
    if len(rows := is_doubtful.nonzero()[0]):
        identifier = bundled_identifier()
        scores = identifier.log_likelihoods(tokens, rows) + identifier.priors()
        codes = np.array(identifier.languages)
        for place in np.flatnonzero(codes[scores.argmax(axis=1)] == "zh").tolist():
            if _is_mostly_latin(tokens, rows[place]):
                scores[place, np.isin(codes, ["zh", "ja", "ko"])] = -np.inf
        languages[rows] = codes[scores.argmax(axis=1)]
    return languages


def _is_mostly_latin(tokens: Tokens, row: int) -> bool:
    """Text that was decoded wrongly has stray ideographs for its accents."""
    codes = tokens.codes[tokens.offsets[row] : tokens.offsets[row + 1]][:_MOST_TOKENS]
    text = "".join(tokens.words[index] for index in (codes >> FLAG_BITS).tolist())
    return len(text.encode("ascii", "ignore")) > _MOST_ASCII_IN_CHINESE * len(text)
