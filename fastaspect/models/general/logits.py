"""What the networks and their matchers make of a shard of reviews."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastaspect._kernels.layout import aligned_zeros, padded
from fastaspect._utils.arrays import Floats32, Ids, Ints, Mask, offsets_of, row_of_each
from fastaspect._utils.threads import Workers
from fastaspect.models.base.claims import Claims
from fastaspect.models.general.aspects import Aspects
from fastaspect.models.general.clauses import Clauses
from fastaspect.models.general.matcher import Topics
from fastaspect.models.general.terms import Terms
from fastaspect.models.general.transformer import TokenStates
from fastaspect.models.general.weights import Weights
from fastaspect.text.flat import FLAG_BITS, Tokens
from fastaspect.text.word_table import rarity
from fastaspect.text.words import Words

_SHARD_TERMS = 1 << 12
# The accurate network reads another language word by word in English, and the fast one has learnt
# its idioms, so each mends the other's errors. This is the fast one's share in their logits.
_FAST_SHARE = np.float32(0.4)


class Tables(NamedTuple):
    """What depends on one word or term alone.

    `foreign_gates` are for `Weights.foreign`, and have a row for each word that is not English.
    """

    weights: Weights
    aspects: Aspects
    words: Words
    terms: Terms
    gates: Floats32
    foreign_gates: Floats32 | None
    matches: Floats32

    def are_foreign(self, tokens: Ints) -> Mask:
        return np.asarray(self.words.tokens.codes[tokens] >> FLAG_BITS >= self.words.n_english)


def word_tables(weights: Weights, aspects: Aspects, tokens: Tokens, workers: Workers) -> Tables:
    words, lstm = Words.of(tokens, weights.table), weights.lstm
    terms = Terms.of(words, aspects)
    gates = aligned_zeros(len(terms.embedding_rows), lstm.n_gates)
    foreign, foreign_gates = weights.foreign, None
    if foreign and words.has_foreign:
        rows = terms.embedding_rows[terms.of_word[words.n_english :]]
        foreign_gates = aligned_zeros(len(rows), foreign.n_gates)
        foreign.input_gates(words.embeddings, rows, foreign_gates)
    matches = aligned_zeros(len(terms.topic_rows), 3, padded(len(aspects)))
    each, seeds = rarity(terms.topic_rows), aspects.lanes
    rarities = (each[:, 0] + each[:, 1]) / 2

    def fill(start: int) -> None:
        part = slice(start, start + _SHARD_TERMS)
        lstm.input_gates(words.embeddings, terms.embedding_rows[part], gates[part])
        topics = Topics(aspects.topics, terms.topic_rows[part])
        lstm.matcher.match_terms(topics, rarities[part], seeds, matches[part])

    workers.map(fill, range(0, len(matches), _SHARD_TERMS))
    return Tables(weights, aspects, words, terms, gates, foreign_gates, matches)


class InContext(NamedTuple):
    """The accurate network's part in some logits: the tokens that it read, and their topics,
    claims and matches."""

    tokens: Ints
    topics: Topics
    claims: NDArray[np.int8]
    matches: Floats32


@dataclass(frozen=True, eq=False)
class Logits:
    """Of the reviews `rows`. Tokens count from `first_token`, and `terms` has each one's term.

    `outputs` (tokens, lanes) and its mean over each clause, `pooled`, have the lanes of
    `matching.Output`. `about`, `opinion` and `polarity` are (clauses, aspects): that the clause is
    about the aspect, that it has an opinion on it, and that the opinion is praise.
    """

    tables: Tables
    rows: tuple[int, int]
    first_token: int
    readable: Mask
    clauses: Clauses
    terms: Ids
    outputs: Floats32
    pooled: Floats32
    about: Floats32
    opinion: Floats32
    polarity: Floats32
    context: InContext | None = None

    @classmethod
    def of(cls, tables: Tables, rows: tuple[int, int]) -> "Logits":
        """By the fast network."""
        tokens, lstm = tables.words.tokens, tables.weights.lstm
        first = int(tokens.offsets[rows[0]])
        ids = tokens.codes[first : tokens.offsets[rows[1]]] >> FLAG_BITS
        clauses = Clauses.of(tokens, tables.words.roles, rows)
        table = clauses.table - np.array([first, first, 0, 0]) if first else clauses.table
        words = tables.terms.of_word.take(ids)
        terms = tables.terms.with_pairs(words, table)
        foreign, n_english = tables.weights.foreign, tables.words.n_english
        if foreign and tables.foreign_gates is not None and ids.max(initial=0) >= n_english:
            is_foreign = tables.are_foreign(first + table[:, 0])
            rows_of_gates = np.maximum(ids.view(np.int32) - n_english, 0)
            outputs = lstm.read(words, table[~is_foreign], tables.gates)
            foreign.read(rows_of_gates, table[is_foreign], tables.foreign_gates, outputs)
        else:
            outputs = lstm.read(words, table, tables.gates)
        pooled, said = lstm.matcher.match_clauses(terms, table, outputs, tables.matches)
        said = said[:, :, : len(tables.aspects)]
        about, opinion, polarity = said[:, 0], said[:, 1], said[:, 2]
        return cls(
            tables, rows, first, tables.words.readable[slice(*rows)],
            Clauses(table, clauses.offsets), terms, outputs, pooled, about, opinion, polarity,
        )  # fmt: skip

    @property
    def _readable_clauses(self) -> Mask:
        return self.readable[row_of_each(self.clauses.offsets)]

    def in_context(self, tokens: Ints, states: TokenStates) -> "Logits":
        """Takes over these logits, with the accurate network's for the readable `tokens`."""
        clauses = self._readable_clauses
        matcher, aspects = self.tables.weights.matcher, self.tables.aspects
        topics = Topics.of_tokens(states.topics)
        matches = aligned_zeros(len(tokens), *self.tables.matches.shape[1:])
        rarities = np.zeros(len(tokens), np.float32)
        matcher.match_terms(topics, rarities, aspects.phrase_lanes, matches)
        self.outputs[tokens] = states.outputs
        table = self.clauses.table[clauses]
        pooled, said = matcher.match_clauses(self._places_of(tokens), table, self.outputs, matches)
        kept = self.tables.are_foreign(self.first_token + table[:, :1]) * _FAST_SHARE
        fast = self.pooled, self.about, self.opinion, self.polarity
        accurate = pooled, *said[:, :, : len(aspects)].transpose(1, 0, 2)
        for logits, own in zip(fast, accurate, strict=True):
            logits[clauses] = kept * logits[clauses] + (1 - kept) * own
        return replace(self, context=InContext(tokens, topics, states.claims, matches))

    def _places_of(self, tokens: Ints) -> Ids:
        places = np.zeros(len(self.terms), np.int32)
        places[tokens] = np.arange(len(tokens))
        return places

    def token_matches(self) -> Floats32:
        """The odds that each token names each aspect."""
        matches = self.tables.matches[self.terms, 0, : self.about.shape[1]]
        if self.context:
            matches[self.context.tokens] = self.context.matches[:, 0, : self.about.shape[1]]
        return matches

    def meanings(self) -> tuple[Floats32, Claims]:
        """Each readable clause's unit vector and claims. The fast network has only the first."""
        table = self.clauses.table[self._readable_clauses]
        if (context := self.context) is None:
            topics = Topics(self.tables.aspects.topics, self.tables.terms.topic_rows)
            vectors = topics.of_clauses(self.terms, table, self.outputs)
            return vectors, Claims.of_vectors(vectors)
        vectors = context.topics.of_clauses(self._places_of(context.tokens), table, self.outputs)
        ends = offsets_of(table[:, 1] - table[:, 0])
        # A clause with no letters, such as the "2." of a list, would only echo its neighbours.
        tokens = self.tables.words.tokens
        ids = tokens.codes[self.first_token + context.tokens] >> FLAG_BITS
        words = offsets_of([tokens.words[word][0].isalpha() for word in ids.tolist()])[ends]
        return vectors, Claims(context.claims, ends[:-1], ends[1:]).without(np.diff(words) == 0)
