"""A head start for small English corpora: how favourable common words and word pairs are.

The weights were learnt from the overall ratings of hotel reviews by scripts/train_hotels.py.
"""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from fastaspect._utils import storage
from fastaspect._utils.arrays import Floats32
from fastaspect.models.clause.vocabulary import Vocabulary

PATH = Path(__file__).parents[2] / "data" / "english-lexicon.npz"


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
