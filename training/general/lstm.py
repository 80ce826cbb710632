"""The fast network in PyTorch: a table of words, and a bidirectional LSTM over each sentence."""

from collections.abc import Callable
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from fastaspect._kernels.common.constants import LANES
from fastaspect._kernels.general.segments import Limit, Section
from fastaspect._utils.arrays import Ids, Ints, runs
from fastaspect.models.general.aspects import Aspects
from fastaspect.models.general.terms import Terms
from fastaspect.models.general.weights import Weights
from fastaspect.text.flat import FLAG_BITS, Tokens
from fastaspect.text.word_table import WordTable, rarity
from fastaspect.text.words import Words
from training.general.examples import Batch, Examples
from training.general.matcher import DIMENSIONS, Read

EMBEDDING, STATE, HIDDEN = 48, 32, 32
_ROW_LENGTH = int(Limit.LONGEST_SENTENCE) + 1
_WORD_DROPOUT, _DROPOUT = 0.04, 0.05


class Sentences(nn.Module):
    """The LSTM with its output layers."""

    def __init__(self) -> None:
        super().__init__()
        self.sections = nn.Parameter(torch.zeros(len(Section), EMBEDDING))
        # One more input, at the gap between two sentences, shuts the gates and so clears the state.
        self.lstm = nn.LSTM(EMBEDDING + 1, STATE, bidirectional=True)
        for name, value in self.lstm.named_parameters():
            if name.startswith("bias_ih"):
                value.data[STATE : 2 * STATE] += 1
        self.hidden, self.output = nn.Linear(2 * STATE, HIDDEN), nn.Linear(HIDDEN, LANES)

    def forward(self, batch: Batch, inputs: Tensor) -> Tensor:
        """The outputs of the batch's tokens, from their embeddings."""
        table = batch.table
        sections = functional.one_hot(torch.from_numpy(table[:, 3])[batch.clause_of_token], 3)
        inputs = inputs + sections.float() @ self.sections
        lengths = np.bincount(np.cumsum(table[:, 2]) - 1, table[:, 1] - table[:, 0]).astype(int)
        cells, n_rows = _packed(lengths)
        grid = torch.zeros(_ROW_LENGTH * n_rows, EMBEDDING + 1)
        grid[:, -1] = 1
        grid = grid.index_copy(0, cells, functional.pad(inputs, (0, 1)))
        self.lstm.weight_ih_l0.data[:, -1] = self.lstm.weight_ih_l0_reverse.data[:, -1] = -50
        states = self.lstm(grid.view(_ROW_LENGTH, n_rows, -1))[0].flatten(0, 1)
        return self.output(self.hidden(states).index_select(0, cells).relu())


class _Rows(NamedTuple):
    """Each token's two rows of the embeddings, and of the topics."""

    embeddings: Ids
    topics: Ids


class FastNetwork(nn.Module):
    """A term's numbers are a function of its pretrained vector, plus a row of its own.

    `plain` has those vectors, and `taught` the teacher's, for each row of the table.
    """

    def __init__(self, table: WordTable, plain: Tensor, taught: Tensor) -> None:
        super().__init__()
        self.table, self.inputs, self.taught = table, 8 * torch.cat([plain, taught], 1), taught
        self.shared = nn.Sequential(nn.Linear(self.inputs.shape[1], 192), nn.GELU())
        self.to_embedding, self.to_topic = nn.Linear(192, EMBEDDING), nn.Linear(192, DIMENSIONS)
        self.own_embedding = nn.Embedding(len(plain), EMBEDDING, sparse=True)
        self.own_topic = nn.Embedding(len(plain), DIMENSIONS, sparse=True)
        for layer in self.own_embedding, self.own_topic, self.to_topic:
            for value in layer.parameters():
                nn.init.zeros_(value)
        self.sentences = Sentences()
        self._rows: WeakKeyDictionary[Examples, _Rows] = WeakKeyDictionary()

    def embeddings(self, rows: Tensor) -> Tensor:
        return self.to_embedding(self.shared(self.inputs[rows])) + self.own_embedding(rows)

    def topics(self, rows: Tensor) -> Tensor:
        """Unit vectors, and 0 for the unknown word."""
        bend = self.to_topic(self.shared(self.inputs[rows])) / 8 + self.own_topic(rows)
        return functional.normalize(self.taught[rows] + bend) * (rows > 0)[:, None]

    def forward(self, batch: Batch, *, topics: bool = True) -> Read:
        if batch.examples not in self._rows:
            self._rows[batch.examples] = _rows_of(batch.examples, self.table)
        embedded, named = (rows[batch.tokens] for rows in self._rows[batch.examples])
        if self.training:
            embedded = embedded * (torch.rand(len(embedded), 1) > _WORD_DROPOUT).numpy()
        inputs = functional.dropout(mean_of(self.embeddings, embedded), _DROPOUT, self.training)
        outputs = self.sentences(batch, inputs)
        if not topics:
            return Read(outputs[:, :0], outputs)
        vectors = functional.normalize(mean_of(self.topics, named))
        return Read(vectors, outputs, torch.from_numpy(rarity(named).mean(axis=1)))


def mean_of(vectors: Callable[[Tensor], Tensor], rows: np.ndarray) -> Tensor:
    """The mean of `vectors` over each line of `rows`. Each distinct row is computed once."""
    distinct, places = np.unique(rows, return_inverse=True)
    own = vectors(torch.from_numpy(distinct).long())
    return functional.embedding_bag(torch.from_numpy(places.reshape(rows.shape)), own)


def _rows_of(examples: Examples, table: WordTable) -> _Rows:
    codes = examples.ids.astype(np.uint32) << FLAG_BITS
    words = Words.of(Tokens(examples.words, codes, np.array([0, len(codes)])), table)
    terms = Terms.of(words, Aspects.any_one(Weights(table, None)))
    paired = terms.with_pairs(terms.of_word[examples.ids], examples.clauses.table)
    return _Rows(words.embedding_rows[examples.ids], terms.topic_rows[paired])


def _packed(lengths: Ints) -> tuple[Tensor, int]:
    """Lay sentences into rows with a gap after each. Returns each token's cell, time first."""
    starts, at = [], 0
    for length in lengths.tolist():
        if at % _ROW_LENGTH + length >= _ROW_LENGTH:
            at += -at % _ROW_LENGTH
        starts.append(at)
        at += length + 1
    # The LSTM's code is compiled for each shape, so there should be few.
    n_rows = -(-at // (4 * _ROW_LENGTH)) * 4
    row, time = np.divmod(runs(np.array(starts), starts + lengths)[0], _ROW_LENGTH)
    return torch.from_numpy(time * n_rows + row), n_rows
