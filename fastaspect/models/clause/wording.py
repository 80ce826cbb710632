"""What the network makes of single clauses: evidence, and each aspect's typical words."""

import numpy as np

from fastaspect._kernels import clause_rate, fastest
from fastaspect.arrays import Floats, Floats32, Ints, shard_rows
from fastaspect.models.clause.network import STEP_SIZE, Network
from fastaspect.models.results import Clues, RatedPhrase
from fastaspect.text.flat import Tokens
from fastaspect.threads import map_shards

_WORDS_TO_RANK = 5000
_PAIRS_TO_RANK = 50_000


def clause_stars(sentiment: Floats32) -> Floats:
    return 3 + 2 * sentiment.astype(np.float64)


def find_clues(network: Network, tokens: Tokens, n_aspects: int, n_jobs: int | None) -> Clues:
    reader = network.reader(tokens)

    def find(rows: tuple[int, int]) -> tuple[Ints, Floats32]:
        found = int(tokens.offsets[rows[1]] - tokens.offsets[rows[0]]) // 4 + 1
        room = 0
        while room < found:
            room = found
            places, values = np.empty((room, 4), np.int64), np.empty((room, 2), np.float32)
            found = fastest(clause_rate).find_mentions(
                reader, network.weights, *rows, n_aspects, places, values
            )
        return places[:found], values[:found]

    shards = shard_rows(tokens.offsets, STEP_SIZE * 8 // network.weights.width) or [(0, 0)]
    places, values = map(np.concatenate, zip(*map_shards(find, shards, n_jobs), strict=True))
    reviews, first, after, aspects = places.T
    weights, sentiment = values.T
    assert tokens.spans is not None
    spans = np.column_stack([tokens.spans[first, 0], tokens.spans[after - 1, 1]])
    stars = clause_stars(sentiment)
    return Clues(reviews, spans, aspects, stars, weights, weights * (stars - 3))


class Lexicon:
    """The frequent words, each with its pull toward one aspect and its sentiment there."""

    def __init__(self, network: Network, aspect: int) -> None:
        self._network, self._lane = network, aspect + 1
        vocabulary = network.vocabulary
        self._words = vocabulary.words[:_WORDS_TO_RANK]
        self._rows = network.weights.rows[vocabulary.describe(self._words)[:-1, :2]].sum(axis=1)
        is_word = np.array([any(map(str.isalpha, word)) for word in self._words], np.bool_)
        self._frequency = np.log1p(vocabulary.counts[:_WORDS_TO_RANK]) * is_word
        self._pull, self._sentiment = self._read(self._rows)

    def _read(self, rows: Floats32) -> tuple[Floats32, Floats32]:
        topics, sentiments = np.split(rows, 2, axis=1)
        pull = topics[:, self._lane] - np.delete(topics, self._lane, axis=1).max(axis=1)
        return pull, sentiments[:, 0] + sentiments[:, self._lane]

    def top_words(self, n: int, role: str) -> list[str]:
        pull = np.maximum(self._pull, 0)
        if role == "modifier":
            pull = np.sqrt(pull) * np.abs(self._sentiment)
        return [self._words[index] for index in _best(pull * self._frequency, n)]

    def top_phrases(self, n: int) -> list[RatedPhrase]:
        return []


def _best(scores: Floats, n: int) -> list[int]:
    order = np.argsort(-scores, kind="stable")[:n]
    return [int(index) for index in order[scores[order] > 0]]
