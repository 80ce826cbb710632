"""Turns a model's flat clues into evidence for each review and highlights for each entity."""

from collections.abc import Callable, Iterator

import numpy as np

from fastaspect._utils.arrays import Floats, Ints, best_of_each
from fastaspect._utils.columns import Entity
from fastaspect.corpus.content import Content
from fastaspect.corpus.corpus import Corpus
from fastaspect.models.base.results import Clues, Evidence, Highlights
from fastaspect.models.base.training import Setting

# Spans double the size of the tokens, so they exist for one block of reviews at a time.
_BLOCK = 10_000
# Some of the best clues repeat a review or a wording, so a few more than asked for are kept.
_SPARE = 4


class Explainer:
    def __init__(
        self,
        find_clues: Callable[[Content, Floats], Clues],
        setting: Setting,
        corpus: Corpus,
        n_jobs: int | None,
    ) -> None:
        self._find_clues = find_clues
        self._setting = setting
        self._corpus = corpus
        self._n_jobs = n_jobs

    def by_review(self) -> list[list[Evidence]]:
        reviews: list[list[Evidence]] = [[] for _ in range(len(self._corpus))]
        for first, content, clues in self._blocks():
            for item in self._evidence(first, content, clues, np.arange(len(clues.reviews))):
                reviews[item.review].append(item)
        return reviews

    def by_entity(self, n: int) -> dict[Entity, dict[str, Highlights]]:
        entities, groups = self._corpus._groups()
        aspects = self._setting.aspects
        ranked: list[tuple[float, Evidence]] = []
        for first, content, clues in self._blocks():
            cells = groups[first + clues.reviews].astype(np.int64) * len(aspects) + clues.aspects
            best = best_of_each(2 * cells + (clues.telling < 0), np.abs(clues.telling), _SPARE * n)
            best = best[clues.telling[best] != 0]
            items = self._evidence(first, content, clues, best)
            ranked += zip(clues.telling[best].tolist(), items, strict=True)
        highlights = {e: {aspect: Highlights([], []) for aspect in aspects} for e in entities}
        for telling, item in sorted(ranked, key=lambda pair: -abs(pair[0])):
            chosen = highlights[entities[groups[item.review]]][item.aspect][telling < 0]
            if len(chosen) < n and not any(_repeats(item, other) for other in chosen):
                chosen.append(item)
        return highlights

    def _blocks(self) -> Iterator[tuple[int, Content, Clues]]:
        overall = self._corpus.scale.to_stars(self._corpus.overall)
        for first in range(0, len(overall), _BLOCK):
            rows = np.arange(first, min(first + _BLOCK, len(overall)), dtype=np.int64)
            content = self._corpus._content.take(rows).located(self._n_jobs)
            yield first, content, self._find_clues(content, overall[rows])

    def _evidence(self, first: int, content: Content, clues: Clues, chosen: Ints) -> list[Evidence]:
        texts, aspects = content.texts or (), self._setting.aspects
        has_spans = content.source == "texts"
        return [
            Evidence(
                (start, end) if has_spans else None,
                aspects[aspect],
                rating,
                texts[review][start:end],
                weight,
                first + review,
            )
            for review, (start, end), aspect, rating, weight in zip(
                clues.reviews[chosen].tolist(),
                clues.spans[chosen].tolist(),
                clues.aspects[chosen].tolist(),
                self._setting.aspect_scale.from_stars(clues.stars[chosen]).tolist(),
                clues.weights[chosen].tolist(),
                strict=True,
            )
        ]


def _repeats(item: Evidence, other: Evidence) -> bool:
    return item.review == other.review or item.text.casefold() == other.text.casefold()
