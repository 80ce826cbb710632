"""An aspect's typical words and phrases: those that the model, reading each alone, finds it in."""

from collections.abc import Callable, Sequence

import numpy as np

from fastaspect._utils.arrays import Floats
from fastaspect.models.base.results import RatedPhrase
from fastaspect.models.general.reading import Reading
from fastaspect.text import extract_phrases, normalise_head

# An adjective with a score past this is an opinion.
_OPINION = 0.5


class Typical:
    """`words` are the candidates, by falling frequency."""

    def __init__(
        self, read: Callable[[Sequence[str]], Reading], words: Sequence[str], aspect: int
    ) -> None:
        self._read, self._words, self._aspect = read, words, aspect
        about, _ = self._said([f"The {word} was fine." for word in words])
        texts = [f"The room was {word}." for word in words]
        is_adjective = np.array([bool(found) for found in extract_phrases(texts)], np.bool_)
        self._scores = self._said(texts)[1] * is_adjective
        # Among the words that are surely about the aspect, the common ones come first.
        self._pull = about**4 / np.log(np.arange(len(words)) + 100)

    def _said(self, texts: Sequence[str]) -> tuple[Floats, Floats]:
        """How surely each text is about the aspect, and its score."""
        reading, (about, scores) = self._read(texts), np.zeros((2, len(texts)))
        own = reading.aspects == self._aspect
        about[reading.reviews[reading.clauses[own]]] = reading.weights[own]
        scores[reading.reviews] = reading.scores
        return about, scores

    def words(self, n: int, role: str) -> list[str]:
        is_opinion = np.abs(self._scores) > _OPINION
        if role == "head":
            ranks = self._pull * np.where(is_opinion, 0.5, 1)
        else:
            # Where few opinions are particular to the aspect, the common ones follow.
            common = np.abs(self._scores) ** 8 / (np.arange(len(self._words)) + 1000)
            ranks = is_opinion * (self._pull + common)
        chosen: dict[str, str] = {}
        for index in np.argsort(-ranks, kind="stable")[: np.count_nonzero(ranks)].tolist():
            chosen.setdefault(normalise_head(self._words[index], "en"), self._words[index])
        return list(chosen.values())[:n]

    def phrases(self, n: int) -> list[RatedPhrase]:
        modifiers = self.words(n, "modifier")
        heads = [word for word in self.words(n + 1, "head") if word not in modifiers]
        pairs = [(head, modifier) for head in heads[:1] for modifier in modifiers]
        _, scores = self._said([f"The {head} was {modifier}." for head, modifier in pairs])
        return [
            RatedPhrase(*pair, 3 + 2 * s) for pair, s in zip(pairs, scores.tolist(), strict=True)
        ]
