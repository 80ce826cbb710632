"""Runs the general model's kernels over a corpus, in shards of whole reviews."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

import numpy as np

from fastaspect._kernels import fastest
from fastaspect._kernels.common.constants import LANES
from fastaspect._kernels.general import lstm, matching
from fastaspect._kernels.general.segments import Limit
from fastaspect._kernels.layout import aligned_zeros, padded
from fastaspect._utils.arrays import Floats32, Ids, Mask, shard_rows
from fastaspect._utils.threads import Workers
from fastaspect.models.general.aspects import Aspects
from fastaspect.models.general.clauses import Clauses
from fastaspect.models.general.network import Weights
from fastaspect.models.general.terms import Terms
from fastaspect.text.flat import FLAG_BITS, Tokens
from fastaspect.text.word_table import rarity
from fastaspect.text.words import Words

_Result = TypeVar("_Result")

# Small enough for a shard's outputs to stay in the cache, with up to eight aspects.
_SHARD_TOKENS, _SHARD_TERMS = 1 << 15, 1 << 12


class Tables(NamedTuple):
    """What depends on one word or term alone."""

    words: Words
    terms: Terms
    gates: Floats32
    matches: Floats32


@dataclass(frozen=True, eq=False)
class Logits:
    """What the kernels make of the reviews `rows`. Tokens count from `first_token`.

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


def map_logits(
    use: Callable[[Logits], _Result],
    weights: Weights,
    aspects: Aspects,
    tokens: Tokens,
    n_jobs: int | None,
) -> list[_Result]:
    """What `use` makes of each shard, in order. There is at least one."""
    shards = shard_rows(tokens.offsets, _SHARD_TOKENS * LANES // padded(len(aspects)))
    with Workers(n_jobs) as workers:
        tables = word_tables(weights, aspects, tokens, workers)
        return workers.map(
            lambda rows: use(_logits(weights, len(aspects), tables, rows)),
            shards or [(0, 0)],
        )


def word_tables(weights: Weights, aspects: Aspects, tokens: Tokens, workers: Workers) -> Tables:
    words, network = Words.of(tokens, weights.table), weights.network
    terms = Terms.of(words, aspects)
    gates = aligned_zeros(len(terms.embedding_rows), 2 * lstm.Size.GATES)
    matches = aligned_zeros(len(terms.topic_rows), 3, padded(len(aspects)))
    rarities = rarity(terms.topic_rows).mean(axis=1)
    inputs, seeds = network.laid_out.inputs, aspects.lanes

    def fill(start: int) -> None:
        part = slice(start, start + _SHARD_TERMS)
        rows = terms.embedding_rows[part]
        fastest(lstm).input_gates(words.embeddings, rows, inputs.pairs, inputs.step, gates[part])
        fastest(matching).match_terms(
            aspects.topics, terms.topic_rows[part], rarities[part], seeds, network.term_layers,
            network.focus[0], matches[part],
        )  # fmt: skip

    workers.map(fill, range(0, len(matches), _SHARD_TERMS))
    return Tables(words, terms, gates, matches)


def _logits(weights: Weights, n_aspects: int, tables: Tables, rows: tuple[int, int]) -> Logits:
    tokens, readable = tables.words.tokens, tables.words.readable[slice(*rows)]
    first, width = int(tokens.offsets[rows[0]]), tables.matches.shape[2]
    ids = tokens.codes[first : tokens.offsets[rows[1]]] >> FLAG_BITS
    clauses = Clauses.of(tokens, tables.words.roles, rows)
    table = clauses.table - np.array([first, first, 0, 0])
    words = tables.terms.of_word.take(ids)
    terms = tables.terms.with_pairs(words, table)
    outputs = np.zeros((len(ids), LANES), np.float32)
    pooled = np.empty((len(table), LANES), np.float32)
    said = np.empty((len(table), 3, width), np.float32)
    if len(table):
        states = aligned_zeros((Limit.LONGEST_SENTENCE + 2) * lstm.Size.STATE).view(np.int16)
        laid = weights.network.laid_out
        fastest(lstm).read_sentences(
            words, table, tables.gates, laid.sections, *laid.recurrent, *laid.hidden,
            laid.hidden_bias, laid.output, states, outputs,
        )  # fmt: skip
        fastest(matching).match_clauses(
            terms, table, outputs, tables.matches, weights.network.clause_layers,
            aligned_zeros(Limit.LONGEST_CLAUSE + 2, width), pooled, said,
        )  # fmt: skip
    about, opinion, polarity = said[:, :, :n_aspects].transpose(1, 0, 2)
    return Logits(
        tables, rows, first, readable, Clauses(table, clauses.offsets), terms, outputs,
        pooled, about, opinion, polarity,
    )  # fmt: skip
