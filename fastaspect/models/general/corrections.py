"""What the general model has learnt from labels: linear terms that are added to its logits."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from fastaspect._kernels.general.matching import Output
from fastaspect._utils.arrays import Floats32, Ids, Ints, Mask, offsets_of, runs
from fastaspect._utils.storage import Record
from fastaspect.models.general.aspects import Aspects
from fastaspect.models.general.logits import Logits
from fastaspect.models.general.reading import logistic
from fastaspect.models.general.weights import Weights
from fastaspect.text.word_table import EMBEDDING_SPREAD, TOPIC_LENGTH, WordTable, rarity, unit

N_INPUTS = 7
# The length of an embedding among a word's features, where its topic vector has 1.
_EMBEDDING_LENGTH = 0.4
# Keeps a clause of only very common words from counting them as much as rare ones.
_BAG_PADDING = 0.3
_LARGEST_LOGIT = 20


class Shares(NamedTuple):
    """The tokens of some clauses, with their two rows, and each one's share in its clause.

    `peak` (tokens, aspects) is its share of the match, `bag` goes by its rarity, and `attention`
    is its share of the opinion. `in_context` has the accurate network's topic vector of each token
    that it read, and has no columns under the fast network.
    """

    lengths: Ints
    rows: Ids
    peak: Floats32
    bag: Floats32
    attention: Floats32
    in_context: Floats32

    @classmethod
    def of(cls, logits: Logits) -> "Shares":
        starts, stops = logits.clauses.table[:, :2].T
        offsets = offsets_of(stops - starts)
        tokens, owners = runs(starts, stops)

        def total(values: Floats32) -> Floats32:
            return np.asarray(np.add.reduceat(values, offsets[:-1])[owners])

        terms = logits.terms[tokens]
        rows = logits.tables.terms.topic_rows[terms]
        lanes = logits.outputs[tokens][:, [Output.PEAK_GATE, Output.ATTENTION]]
        gates, attention = np.hsplit(np.exp(lanes.clip(-_LARGEST_LOGIT, _LARGEST_LOGIT)), 2)
        peak = logits.token_matches()[tokens] * gates
        bag = 1 + rarity(rows).mean(axis=1, keepdims=True)
        bag /= np.sqrt(total(bag**2) + _BAG_PADDING)
        in_context = np.zeros((len(logits.terms), 0), np.float32)
        if context := logits.context:
            in_context = np.zeros((len(logits.terms), context.topics.table.shape[1]), np.float32)
            in_context[context.tokens] = unit(context.topics.table.astype(np.float32))
        shares = peak / total(peak), bag, attention / total(attention)
        return cls(stops - starts, rows, *shares, in_context[tokens])

    def sums(self, values: Floats32, in_context: Floats32) -> tuple[Floats32, Floats32]:
        """What the rows' `values`, and the directions for the topics in context, add to each
        clause's `about` and `polarity`."""
        own, starts = values[self.rows].mean(axis=1), offsets_of(self.lengths)[:-1]
        # Unlike a matrix product, this gives a token the same sum in any batch.
        own += np.einsum("td,dv->tv", self.in_context, in_context)
        in_peak, in_bag = np.hsplit(own[:, 1:], 2)
        return (
            np.add.reduceat(self.peak * in_peak + self.bag * in_bag, starts),
            np.add.reduceat(self.attention * own[:, :1], starts),
        )


@dataclass(frozen=True, eq=False)
class Corrections:
    """Each row of the table gets 1 + 2 × aspects values: for polarity, the peak and the bag.

    They are its features times `directions`, plus a line of `own` if it is among `rows`.
    Under the accurate network, a token adds its topic vector times `in_context`.
    The last three have a column for each aspect. `offsets` has the weights of `clause_inputs` in
    `about`, and then what is added to `polarity`. `trust` is from 0 to 1, by the number of labels.
    """

    table: WordTable
    aspects: Aspects
    directions: Floats32
    in_context: Floats32
    rows: Ids
    own: Floats32
    offsets: Floats32
    thresholds: Floats32
    trust: Floats32

    @cached_property
    def _values(self) -> Floats32:
        rows = np.arange(len(self.aspects.topics), dtype=np.int32)
        values = features(self.table, self.aspects, rows) @ self.directions
        values[self.rows] += self.own
        return values

    def applied(self, logits: Logits) -> Logits:
        about, polarity = Shares.of(logits).sums(self._values, self.in_context)
        for weights, inputs in zip(self.offsets[:-1], clause_inputs(logits), strict=True):
            about += weights * inputs
        polarity = polarity + self.offsets[-1]
        return replace(logits, about=logits.about + about, polarity=logits.polarity + polarity)

    def mentions(self, logits: Logits) -> Mask:
        """Labels calibrate the model well enough to ask that aspect and sign are both likely."""
        sure = logistic(logits.about) * logistic(np.abs(logits.polarity)) ** self.trust
        return sure > self.thresholds

    def pack(self) -> dict[str, Any]:
        names = "directions", "in_context", "rows", "own", "offsets", "thresholds", "trust"
        return {f"corrected_{name}": getattr(self, name) for name in names}

    @classmethod
    def unpack(cls, record: Record, weights: Weights, aspects: Aspects) -> "Corrections | None":
        if "corrected_rows" not in record:
            return None

        def array(name: str, *shape: int, within: tuple[float, float] = (-1e3, 1e3)) -> Floats32:
            return record.array(f"corrected_{name}", np.float32, *shape, within=within)

        rows, count = record.ids("corrected_rows", len(aspects.topics), None), len(aspects)
        table, width = weights.table, 1 + 2 * count
        # Format 1 had only the fast network.
        record = record.with_defaults(corrected_in_context=np.zeros((0, width), np.float32))
        return cls(
            table,
            aspects,
            array("directions", table.dimensions + table.embeddings.shape[1], width),
            array("in_context", table.dimensions if weights.transformer else 0, width),
            rows,
            array("own", len(rows), width),
            array("offsets", N_INPUTS + 1, count),
            array("thresholds", count, within=(0.01, 0.99)),
            array("trust", count, within=(0, 1)),
        )


def features(table: WordTable, aspects: Aspects, rows: Ids) -> Floats32:
    """Each row's topic vector and, for a word, its embedding."""
    is_word = rows < len(table.embeddings)
    scale = np.float32(_EMBEDDING_LENGTH / EMBEDDING_SPREAD / table.embeddings.shape[1] ** 0.5)
    embeddings = table.embeddings[rows * is_word] * is_word[:, None] * scale
    return np.hstack(
        [aspects.topics[rows] / np.float32(TOPIC_LENGTH), embeddings], dtype=np.float32
    )


def clause_inputs(logits: Logits) -> Floats32:
    """What else may bear on a mention, as (N_INPUTS, clauses, aspects), each roughly centred."""
    counts, sign = np.diff(logits.clauses.offsets), np.tanh(logits.polarity / 2)
    lead = logits.about - logits.about.max(axis=1, keepdims=True)
    inputs = (
        np.ones(1),
        logits.about.clip(-6, 6) + 1,
        lead.clip(-4, 0) / 2 + 0.5,
        sign - 0.3,
        np.abs(sign) - 0.7,
        np.log(np.diff(logits.clauses.table[:, :2])) - 2.2,
        np.log(np.repeat(counts, counts))[:, None] - 0.5,
    )
    return np.array(np.broadcast_arrays(*inputs), np.float32)
