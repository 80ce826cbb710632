"""Ratings, weights, evidence and typical phrases, from LARAM's inference on a corpus."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fastaspect._utils.arrays import Floats, Ints, best_of_each, normalised, offsets_of, row_of_each
from fastaspect._utils.threads import map_shards
from fastaspect.models.base.results import EvidenceArrays
from fastaspect.models.laram.inference import Clauses, Inference, Outcome
from fastaspect.models.laram.tables import WordTables
from fastaspect.models.phrase.typical import TypicalPhrases
from fastaspect.text.flat import FLAG_BITS, Phrases

# A clause is praise or a complaint if it rates this many stars from the mean.
_CLEAR_STARS = 0.3
# Typical phrases come from this many shards, spread over the corpus.
_SAMPLED_SHARDS = 2
_PHRASES_AN_ASPECT = 200


class Reviews(NamedTuple):
    """The overall rating that each text predicts, and how far each aspect lies from a review's."""

    overall: Floats
    particular: Floats
    weights: Floats
    mentions: Ints


@dataclass(frozen=True, eq=False)
class Predictor:
    tables: WordTables
    inference: Inference
    spread: float
    n_jobs: int | None

    def reviews(self) -> Reviews:
        usual = self.tables.weights
        shape = (len(self.inference.ratings), len(usual))
        found = Reviews(
            np.empty(shape[0]), np.empty(shape), np.empty(shape), np.zeros(shape, np.int64)
        )

        def read_shard(bounds: tuple[int, int]) -> None:
            outcome, rows = self._run(bounds), slice(*bounds)
            _, totals, multiples, _ = outcome.posteriors
            weights = normalised(np.maximum(multiples[:, : len(usual)], 1e-6) * usual)
            own = totals[:, : len(usual)] / usual
            found.overall[rows] = self.tables.mean + totals.sum(axis=1)
            found.particular[rows] = self.spread * (own - (weights * own).sum(1, keepdims=True))
            found.weights[rows] = weights
            clauses = self._on_aspects(outcome.clauses)
            np.add.at(found.mentions, (clauses.reviews, clauses.topics), 1)

        map_shards(read_shard, self.inference.shards(), self.n_jobs)
        return found

    def evidence(self) -> EvidenceArrays:
        clauses, spans = self._clauses(self.inference.shards()), self.inference.tokens.spans
        assert spans is not None
        stars = self._stars(clauses)
        clear = np.abs(stars - self.tables.mean) > _CLEAR_STARS
        return EvidenceArrays(
            clauses.reviews,
            np.stack([spans[clauses.starts, 0], spans[clauses.stops - 1, 1]], axis=1),
            clauses.topics,
            stars,
            np.minimum(clauses.shares, 1),
            clear * clauses.shares * clauses.sentiments,
        )

    def typical_phrases(self) -> TypicalPhrases:
        """With no tagger, a clause's head is its most typical word, and its modifier the other
        word that goes furthest in the direction of its sentiment."""
        tables, shards = self.tables, self.inference.shards()
        clauses = self._clauses(shards[:: -(-len(shards) // _SAMPLED_SHARDS)])
        owners, words = self._words(clauses)
        topics = clauses.topics[owners]
        heads = words[best_of_each(owners, tables.head_scores()[words, topics], 1)]
        leanings = tables.sentiments[words, topics] * np.sign(clauses.sentiments)[owners]
        leanings[words == heads[owners]] = 0
        best = best_of_each(owners, leanings, 1)
        # A common word that outweighs the rest is as often a negation as a modifier.
        usable = (leanings[best] > 0) & (words[best] >= tables.vocabulary.n_common)

        rows = np.stack([clauses.topics, heads, words[best]], axis=1)[usable]
        pairs, groups, counts = np.unique(rows, axis=0, return_inverse=True, return_counts=True)
        strengths, stars = (
            np.bincount(groups.ravel(), column[usable], len(pairs))
            for column in (clauses.shares * leanings[best], self._stars(clauses))
        )
        kept = best_of_each(pairs[:, 0], strengths, _PHRASES_AN_ASPECT)
        aspects, heads, modifiers = pairs[kept].T.astype(np.int32, order="C")
        offsets = offsets_of(np.bincount(aspects, minlength=len(tables.weights)))
        spellings = tables.vocabulary.words
        phrases = Phrases(spellings, spellings, heads, modifiers, offsets)
        # `take` of every row drops the unused words of the vocabulary.
        every_row = np.arange(len(tables.weights), dtype=np.int64)
        return TypicalPhrases(phrases.take(every_row), stars[kept] / counts[kept])

    def _run(self, rows: tuple[int, int]) -> Outcome:
        return self.inference.run(self.tables.for_kernel, self.tables.noise, rows)

    def _on_aspects(self, clauses: Clauses) -> Clauses:
        kept = clauses.topics < len(self.tables.weights)
        return Clauses._make(column[kept] for column in clauses)

    def _clauses(self, shards: list[tuple[int, int]]) -> Clauses:
        parts = map_shards(lambda rows: self._run(rows).clauses, shards, self.n_jobs)
        return self._on_aspects(Clauses._make(map(np.concatenate, zip(*parts, strict=True))))

    def _stars(self, clauses: Clauses) -> Floats:
        """Its aspect's rating, if a clause were a whole review with no overall rating."""
        gains = 1 + self.spread * (1 / self.tables.weights - 1)
        return np.asarray(self.tables.mean + gains[clauses.topics] * clauses.sentiments)

    def _words(self, clauses: Clauses) -> tuple[Ints, Ints]:
        """The clauses' known words, each with the number of its clause."""
        offsets = offsets_of(clauses.stops - clauses.starts)
        owners = row_of_each(offsets)
        places = np.arange(len(owners)) + (clauses.starts - offsets[:-1])[owners]
        words = self.inference.word_ids[self.inference.tokens.codes[places] >> FLAG_BITS]
        return owners[words >= 0], words[words >= 0].astype(np.int64)
