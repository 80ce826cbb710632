"""Turns a model's evidence arrays into a list for each review and highlights for each entity."""

from collections.abc import Callable, Iterator

import numpy as np

from fastaspect._utils.arrays import Floats, Ints, best_of_each, shard_rows
from fastaspect._utils.columns import Entity
from fastaspect.corpus.access import content_of, entities_or_whole
from fastaspect.corpus.content import Content
from fastaspect.corpus.corpus import Corpus
from fastaspect.models.base.results import Evidence, EvidenceArrays, Highlights
from fastaspect.models.base.setting import Setting

# Spans double the size of the tokens, so they exist for one block of reviews at a time.
_BLOCK_TOKENS = 1 << 21
# Some of the best items repeat a review or a wording, so more than asked for are kept.
_SPARE = 4


class Explainer:
    """`overall` has the corpus's ratings in stars."""

    def __init__(
        self,
        find_evidence: Callable[[Content, Floats], EvidenceArrays],
        setting: Setting,
        corpus: Corpus,
        overall: Floats,
        n_jobs: int | None,
    ) -> None:
        self._find_evidence = find_evidence
        self._setting = setting
        self._corpus = corpus
        self._overall = overall
        self._n_jobs = n_jobs

    def by_review(self) -> list[list[Evidence]]:
        reviews: list[list[Evidence]] = [[] for _ in range(len(self._corpus))]
        for first, content, found in self.blocks():
            for item in self._items(first, content, found, slice(None)):
                reviews[item.review].append(item)
        return reviews

    def by_entity(self, n: int) -> dict[Entity, dict[str, Highlights]]:
        entities, groups = entities_or_whole(self._corpus)
        aspects = self._setting.aspects
        ranked: list[tuple[float, Evidence]] = []
        for first, content, found in self.blocks():
            cells = groups[first + found.reviews].astype(np.int64) * len(aspects) + found.aspects
            best = best_of_each(
                2 * cells + (found.strength < 0), np.abs(found.strength), _SPARE * n
            )
            best = best[found.strength[best] != 0]
            items = self._items(first, content, found, best)
            ranked += zip(found.strength[best].tolist(), items, strict=True)
        highlights = {e: {aspect: Highlights([], []) for aspect in aspects} for e in entities}
        for strength, item in sorted(ranked, key=lambda pair: -abs(pair[0])):
            chosen = highlights[entities[groups[item.review]]][item.aspect][strength < 0]
            if len(chosen) < n and not any(_repeats(item, other) for other in chosen):
                chosen.append(item)
        return highlights

    def blocks(self) -> Iterator[tuple[int, Content, EvidenceArrays]]:
        """Each block's first review, its content with spans, and the evidence in it."""
        whole = content_of(self._corpus)
        # An empty review counts too, and a phrase is spelled out as about three tokens.
        offsets = (
            3 * whole.phrases().offsets if whole.source == "phrases" else whole.tokens().offsets
        )
        for first, stop in shard_rows(offsets + np.arange(len(offsets)), _BLOCK_TOKENS):
            content = whole.located(self._n_jobs, slice(first, stop))
            yield first, content, self._find_evidence(content, self._overall[first:stop])

    def _items(
        self, first: int, content: Content, found: EvidenceArrays, chosen: Ints | slice
    ) -> list[Evidence]:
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
                found.reviews[chosen].tolist(),
                found.spans[chosen].tolist(),
                found.aspects[chosen].tolist(),
                self._setting.aspect_scale.from_stars(found.stars[chosen]).tolist(),
                found.weights[chosen].tolist(),
                strict=True,
            )
        ]


def _repeats(item: Evidence, other: Evidence) -> bool:
    return item.review == other.review or item.text.casefold() == other.text.casefold()
