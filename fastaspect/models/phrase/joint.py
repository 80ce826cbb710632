"""The form that every fitted phrase model takes, and the kernel call that reads phrases with it.

p(head, modifier, topic, level | context) = φ[head, topic] · ψ[modifier, level, topic] ·
prior[context, level, topic]. The first topics are the aspects, and the rest are background.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from fastaspect._kernels import fastest
from fastaspect._kernels.layout import vector_rows
from fastaspect._kernels.phrase import phrase_reading
from fastaspect._utils.arrays import Floats, Floats32, Ids, Ints, divide, normalised, shard_rows
from fastaspect._utils.storage import Record
from fastaspect._utils.threads import map_shards
from fastaspect.corpus.scale import Levels
from fastaspect.errors import InputError
from fastaspect.models.phrase.vocabulary import Indexed, PhraseVocabulary

_SHARD_PHRASES = 1 << 16


class Reading(NamedTuple):
    """Sums over each review's phrases, as (reviews, topics), and its log-likelihood."""

    mass: Floats32
    weighted_stars: Floats32
    mentions: Ids
    log_likelihood: Floats32

    def best(self) -> tuple[Ints, Floats, Floats]:
        """Each row's likeliest topic, that topic's probability, and the rating under it."""
        rows, topics = np.arange(len(self.mass)), self.mass.argmax(axis=1)
        weights = self.mass[rows, topics].astype(np.float64)
        return topics, np.minimum(weights, 1), divide(self.weighted_stars[rows, topics], weights, 3)


class VectorTables(NamedTuple):
    """A Joint's tables as kernels take them. The last modifier, the unknown one, says nothing."""

    heads: Floats32
    modifiers: Floats32
    priors: Floats32
    stars: Floats32


@dataclass(frozen=True, eq=False)
class Joint:
    """Context r is overall level r, and the next one is "no overall rating".

    A model with priors for each entity repeats that run of contexts for each, after the shared run.
    `stars` is the rating that each (level, topic) stands for.
    """

    vocabulary: PhraseVocabulary
    overall_levels: Levels
    heads: Floats32
    modifiers: Floats32
    priors: Floats32
    stars: Floats32

    @cached_property
    def tables(self) -> VectorTables:
        modifiers = np.concatenate([self.modifiers, np.ones((1, *self.stars.shape), np.float32)])
        return VectorTables(*map(vector_rows, (self.heads, modifiers, self.priors, self.stars)))

    @property
    def unrated_prior(self) -> Floats32:
        """p(level, topic) with the overall rating summed out."""
        return np.asarray(self.priors[self.overall_levels.count])

    @cached_property
    def expected_stars(self) -> Floats:
        """The rating before any text is read, as (contexts, topics)."""
        return np.asarray((normalised(self.priors, axis=1) * self.stars).sum(axis=1))

    def read(self, phrases: Indexed, contexts: Ids, *, hard: bool, n_jobs: int | None) -> Reading:
        """Share each phrase among the topics by its posterior or, if `hard`, give it to one."""
        kernel, tables = fastest(phrase_reading), self.tables
        shape = (len(contexts), tables.heads.shape[1])
        sums = np.zeros(shape, np.float32), np.zeros(shape, np.float32), np.zeros(shape, np.int32)
        log_likelihood = np.zeros(len(contexts), np.float32)

        def read_shard(rows: tuple[int, int]) -> None:
            kernel.read_reviews(*phrases[:3], contexts, *tables, hard, *rows, *sums, log_likelihood)

        map_shards(read_shard, shard_rows(phrases.offsets, _SHARD_PHRASES), n_jobs)
        mass, weighted_stars, mentions = sums
        topics = slice(self.heads.shape[1])
        return Reading(
            mass[:, topics], weighted_stars[:, topics], mentions[:, topics], log_likelihood
        )

    def read_each(self, heads: Ids, modifiers: Ids, contexts: Ids, n_jobs: int | None) -> Reading:
        """The reading of each phrase on its own."""
        places = np.arange(len(heads) + 1, dtype=np.int64)
        return self.read(
            Indexed(heads, modifiers, places, places), contexts, hard=False, n_jobs=n_jobs
        )

    def pack(self) -> dict[str, Any]:
        return {
            **self.vocabulary.pack(),
            "overall_levels": self.overall_levels.count,
            "head_table": self.heads,
            "modifier_table": self.modifiers,
            "prior_table": self.priors,
            "level_stars": self.stars,
        }

    @classmethod
    def unpack(cls, record: Record, n_aspects: int) -> "Joint":
        vocabulary = PhraseVocabulary.unpack(record)
        levels = Levels.saved(record.value("overall_levels", int))
        stars = record.array("level_stars", np.float32, None, None, within=(-3, 9))
        n_levels, n_topics = stars.shape
        priors = record.probabilities("prior_table", None, n_levels, n_topics)
        if not n_levels or n_topics < n_aspects or len(priors) <= levels.count:
            raise InputError("its tables are too small for its aspects and rating levels")
        return cls(
            vocabulary,
            levels,
            record.probabilities("head_table", len(vocabulary.heads), n_topics),
            record.probabilities("modifier_table", len(vocabulary.modifiers), n_levels, n_topics),
            priors,
            stars,
        )
