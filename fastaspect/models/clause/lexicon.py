"""A head start for small English corpora: what the general model knows of words.

training.lexicon distils how favourable they are. What they are about depends on the seeds.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from fastaspect._utils import storage
from fastaspect._utils.arrays import Floats32
from fastaspect.models.clause.vocabulary import Vocabulary
from fastaspect.models.general.teaching import word_matches
from fastaspect.seeds.sets import Seeds
from fastaspect.text.word_table import english_table

PATH = Path(__file__).parents[2] / "data" / "english-lexicon.npz"
# The topic logit of a word that surely names an aspect.
_TOPIC_LOGIT = 5.0
_COMMON_WORDS = 10_000


@dataclass(frozen=True, eq=False)
class Lexicon:
    """A shared sentiment weight for each row of a vocabulary."""

    vocabulary: Vocabulary
    sentiment: Floats32

    def strongest(self, n: int) -> list[tuple[str, ...]]:
        """The `n` words and the `n` pairs that say the most."""
        known, order = self.vocabulary, np.argsort(-np.abs(self.sentiment), kind="stable")
        words = order[(order > 0) & (order <= len(known.words))][:n]
        pairs = known.pairs[order[order >= known.first_pair][:n] - known.first_pair]
        runs = words[:, None].tolist() + pairs.tolist()
        return [tuple(known.words[row - 1] for row in run) for run in runs]

    def weights_for(self, vocabulary: Vocabulary) -> Floats32:
        """The weight of each row of another vocabulary, and 0 for a row that is not known."""
        known = self.vocabulary
        words = np.array([0, *(known.row_of.get(word, 0) for word in vocabulary.words)], np.int32)
        negated = known.negated_rows(words[1 : 1 + vocabulary.n_negated])
        pairs = known.pair_rows(words[vocabulary.pairs])
        return np.asarray(self.sentiment[np.concatenate([words, negated, pairs])])

    def save(self, path: storage.FilePath) -> None:
        fields = {**self.vocabulary.pack(), "sentiment": self.sentiment}
        storage.write(path, "lexicon", fields, compress=True)


@cache
def english_lexicon() -> Lexicon:
    with storage.reading(PATH) as record:
        vocabulary = Vocabulary.unpack(record)
        return Lexicon(vocabulary, record.array("sentiment", np.float32, len(vocabulary)))


def starting_topics(seeds: Seeds, words: Sequence[str]) -> Floats32:
    """Each word's topic logits, as (words, aspects)."""
    return np.float32(_TOPIC_LOGIT) * word_matches(seeds, words)


def related_words(seeds: Seeds, n: int) -> list[tuple[str, ...]]:
    """Up to `n` common words that name an aspect, as a small corpus may lack them."""
    words = english_table().vocabulary.words[1:_COMMON_WORDS]
    surest = word_matches(seeds, words).max(axis=1)
    order = np.argsort(-surest, kind="stable")[:n]
    return [(words[index],) for index in order[surest[order] > 0.5].tolist()]
