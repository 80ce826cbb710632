"""The parameters of a fitted LARAM."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from fastaspect._utils.arrays import Floats, Floats32, normalised
from fastaspect._utils.limits import MAX_ASPECTS
from fastaspect._utils.storage import Record
from fastaspect.errors import InputError
from fastaspect.models.laram.inference import word_table
from fastaspect.models.laram.vocabulary import WordVocabulary


@dataclass(frozen=True, eq=False)
class WordTables:
    """Tables are (words, topics). `weights` are the aspects' usual ones, `mean` is the mean overall
    rating, and `noise` its variance given the text."""

    vocabulary: WordVocabulary
    log_topics: Floats32
    sentiments: Floats32
    counts: Floats32
    weights: Floats
    mean: float
    noise: float

    @cached_property
    def for_kernel(self) -> Floats32:
        return word_table(self.log_topics, self.sentiments)

    def head_scores(self) -> Floats:
        """Frequent in the topic, and more so than elsewhere."""
        excess = normalised(self.counts) - normalised(self.counts.sum(axis=0))
        # The small term ranks the words of a model with one topic by their counts.
        scores = self.counts * (np.maximum(excess, 0) ** 2 + 1e-9)
        scores[: self.vocabulary.n_common] = 0
        return np.asarray(scores)

    def modifier_scores(self) -> Floats:
        """What each word accounts for of the variance of the topic's ratings."""
        scores = self.counts * self.sentiments.astype(np.float64) ** 2
        scores[: self.vocabulary.n_common] = 0
        return np.asarray(scores)

    def pack(self) -> dict[str, Any]:
        return {
            **self.vocabulary.pack(),
            "log_topics": self.log_topics,
            "sentiments": self.sentiments,
            "topic_counts": self.counts,
            "aspect_weights": self.weights,
            "mean_overall": np.array([self.mean]),
            "noise": np.array([self.noise]),
        }

    @classmethod
    def unpack(cls, record: Record, language: str, n_aspects: int) -> "WordTables":
        vocabulary = WordVocabulary.unpack(record, language)
        n_words = len(vocabulary.words)
        log_topics = record.array("log_topics", np.float32, n_words, None, within=(-100, 0))
        if not n_aspects <= log_topics.shape[1] <= 2 * MAX_ASPECTS:
            raise InputError("its topics do not match its aspects")
        return cls(
            vocabulary,
            log_topics,
            record.array("sentiments", np.float32, *log_topics.shape, within=(-1e4, 1e4)),
            record.array("topic_counts", np.float32, *log_topics.shape, within=(0, 1e30)),
            record.array("aspect_weights", np.float64, n_aspects, within=(1e-6, 1)),
            record.array("mean_overall", np.float64, 1, within=(0, 6)).item(),
            record.array("noise", np.float64, 1, within=(1e-12, 1e12)).item(),
        )
