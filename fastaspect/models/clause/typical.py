"""An aspect's typical words and phrases, read off the network's rows."""

import numpy as np

from fastaspect._utils.arrays import Floats, Floats32
from fastaspect.models.base.results import RatedPhrase
from fastaspect.models.clause.evidence import clause_stars
from fastaspect.models.clause.network import Network
from fastaspect.text.word_index import Lines

_MOST_WORDS = 5000
# Past this lead in logits, a clause is surely about the aspect, and frequency decides the order.
_SURE = 6.0


class Typical:
    """The frequent words, each with its pull toward one aspect and its sentiment there."""

    def __init__(self, network: Network, aspect: int) -> None:
        self._network, self._lane = network, aspect + 1
        vocabulary = network.vocabulary
        self._words = vocabulary.words[:_MOST_WORDS]
        own, stem = network.weights.rows[vocabulary.describe(Lines.of(self._words))[:-1, :2].T]
        is_word = np.array([any(map(str.isalpha, word)) for word in self._words], np.bool_)
        self._frequency = np.log1p(vocabulary.counts[:_MOST_WORDS]) * is_word
        # A stem alone is not enough: "interesting" is not about the internet.
        self._pull = np.minimum(self._lead(own + stem), 3 * self._lead(own))
        self._sentiment = self._sentiment_of(own + stem)
        self._opinion = np.abs((own + stem)[:, network.weights.width])

    def _lead(self, rows: Floats32) -> Floats:
        topics = rows[:, : self._network.weights.width].astype(np.float64)
        lead = topics[:, self._lane] - np.delete(topics, self._lane, axis=1).max(axis=1)
        return np.asarray(np.clip(lead, 0, _SURE))

    def _sentiment_of(self, rows: Floats32) -> Floats32:
        width = self._network.weights.width
        return np.asarray(rows[:, width] + rows[:, width + self._lane])

    def words(self, n: int, role: str) -> list[str]:
        scores = self._pull if role == "head" else np.sqrt(self._pull) * self._opinion
        chosen: dict[str, str] = {}
        for index in _ranked(scores * self._frequency):
            chosen.setdefault(self._words[index].removesuffix("s"), self._words[index])
        return list(chosen.values())[:n]

    def phrases(self, n: int, centre: float) -> list[RatedPhrase]:
        """Frequent pairs of a word that names the aspect and a word with an opinion."""
        vocabulary = self._network.vocabulary
        ranks = np.flatnonzero(vocabulary.pairs.max(axis=1) <= len(self._words))
        pairs = vocabulary.pairs[ranks] - 1
        swapped = self._opinion[pairs[:, 0]] > self._opinion[pairs[:, 1]]
        heads, modifiers = np.where(swapped[:, None], pairs[:, ::-1], pairs).T
        rows = self._network.weights.rows[vocabulary.first_pair + ranks]
        raw = self._sentiment_of(rows) + self._sentiment[heads] + self._sentiment[modifiers]
        scale = (2 + self._network.constants.clause_padding) ** -0.5
        stars = clause_stars(np.tanh(raw * scale), centre)
        scores = self._pull[heads] ** 2 * self._opinion[modifiers] ** 1.5 / np.sqrt(ranks + 100)
        scores *= (self._frequency[heads] > 0) & (self._frequency[modifiers] > 0)
        chosen: dict[tuple[str, str], RatedPhrase] = {}
        for index in _ranked(scores):
            head, modifier = self._words[heads[index]], self._words[modifiers[index]]
            phrase = RatedPhrase(head, modifier, float(stars[index]))
            chosen.setdefault((head.removesuffix("s"), modifier), phrase)
        return list(chosen.values())[:n]


def _ranked(scores: Floats) -> list[int]:
    order = np.argsort(-scores, kind="stable")
    return [int(index) for index in order[scores[order] > 0]]
