"""The user's aspects as the general model looks for them: a few vectors each."""

import hashlib
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from fastaspect._utils.arrays import Floats32, Ids, Ints
from fastaspect._utils.limits import MAX_SEEDS, check_limit
from fastaspect.models.general.matcher import seed_lanes
from fastaspect.models.general.weights import Weights
from fastaspect.seeds.sets import Seeds
from fastaspect.text.seed_terms import SeedTerm, seed_terms
from fastaspect.text.word_index import WordIndex
from fastaspect.text.word_table import TOPIC_LENGTH, WordTable, unit


@dataclass(frozen=True, eq=False)
class Aspects:
    """`seeds` has each aspect's unit vectors, and `unknown` describes the seeds that have none.

    A seed that the table lacks still matches itself: `topics` is the table's, with a further row
    for each such word (`new_words`) or pair. `pairs` has each pair's two rows and its own, in
    order.
    `phrases` has each aspect's unit vectors for the accurate network, if there is one.
    """

    seeds: list[Floats32]
    unknown: list[str]
    topics: NDArray[np.int8]
    new_words: WordIndex
    pairs: Ids
    phrases: list[Floats32]

    def __len__(self) -> int:
        return len(self.seeds)

    @classmethod
    def of(cls, weights: Weights, seeds: Seeds) -> "Aspects":
        check_limit("the number of an aspect's seeds", max(map(len, seeds.values())), MAX_SEEDS)
        table, vocabulary = weights.table, weights.table.vocabulary
        vectors, unknown, every_term = [], [], seed_terms(table, seeds)
        added: list[Floats32] = []
        new_words: dict[str, int] = {}
        new_pairs: dict[tuple[int, ...], int] = {}
        for terms in every_term:
            known = [term.vector for term in terms if term.vector.any()]
            own = np.array(known or [_arbitrary_vector(terms[0].seed, table.dimensions)])
            vectors.append(own)
            for term in terms:
                unknown += [] if term.is_listed else [_described(term, table)]
                vector = term.vector if term.vector.any() else unit(own.sum(axis=0))
                for word, rows in zip(term.words, term.found, strict=True):
                    if not rows.any() and word not in new_words:
                        new_words[word] = new_words[f"{word}s"] = len(vocabulary) + len(added)
                        added.append(vector)
                if len(term.words) == 2 and term.found[:, 2].all():
                    new_pairs[tuple(term.found[:, 0].tolist())] = len(vocabulary) + len(added)
                    added.append(vector)
        listed = np.column_stack(
            [vocabulary.pairs, np.arange(vocabulary.first_pair, len(vocabulary))]
        )
        further = np.array([(*pair, row) for pair, row in new_pairs.items()], int).reshape(-1, 3)
        topics = table.topics
        if added:
            topics = np.vstack([topics, np.rint(TOPIC_LENGTH * np.array(added)).astype(np.int8)])
        pairs = np.vstack([listed, further]).astype(np.int32)
        pairs = pairs[np.lexsort((pairs[:, 1], pairs[:, 0]))]
        phrases = _phrases(weights, [[term.english for term in terms] for terms in every_term])
        return cls(vectors, unknown, topics, WordIndex(new_words), pairs, phrases)

    @classmethod
    def any_one(cls, weights: Weights) -> "Aspects":
        """For a reading whose aspects are of no interest."""
        return cls.of(weights, {"quality": []})

    @cached_property
    def pair_firsts(self) -> Ints:
        return self.pairs[:, 0].astype(np.int64)

    @cached_property
    def lanes(self) -> Floats32:
        return seed_lanes(self.seeds)

    @cached_property
    def phrase_lanes(self) -> Floats32:
        return seed_lanes(self.phrases)


def _phrases(weights: Weights, seeds: list[list[str]]) -> list[Floats32]:
    """Each aspect's vectors for the accurate network, which reads a single seed too narrowly.

    That seed gets its usual seeds, but for those that are nearer to another aspect.
    """
    if (network := weights.transformer) is None:
        return []
    given = [network.phrase_vectors(own) for own in seeds]
    phrases = list(given)
    for aspect, (first, *others) in enumerate(seeds):
        usual = [seed for name, seed in weights.usual_seeds if name == first.lower()]
        if usual and not others:
            more = network.phrase_vectors(usual[: MAX_SEEDS - 1])
            cosines = np.array([(own @ more.T).max(axis=0) for own in given])
            phrases[aspect] = np.vstack([given[aspect], more[cosines[aspect] == cosines.max(0)]])
    return phrases


def _arbitrary_vector(seed: str, dimensions: int) -> Floats32:
    """A direction that is far from every word, and the same in every release."""
    digest = hashlib.blake2b(seed.encode("utf-8", "surrogatepass")).digest()
    return unit(np.unpackbits(np.frombuffer(digest, np.uint8))[:dimensions] - 0.5)


def _described(term: SeedTerm, table: WordTable) -> str:
    rows = dict.fromkeys(row for row in term.found[:, :2].ravel().tolist() if row)
    guess = " ".join(map(table.vocabulary.spelling, rows))
    return f"{term.seed!r:.40} ({f'taken as {guess!r:.40}' if guess else 'matched as spelled'})"
