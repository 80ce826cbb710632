"""The sentiment network in PyTorch: a bidirectional LSTM over each sentence, and its losses."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from fastaspect._kernels.common.constants import LANES
from fastaspect._kernels.general.lstm import Size
from fastaspect._kernels.general.matching import Output
from fastaspect._kernels.general.segments import Limit
from fastaspect._utils.arrays import Floats32, Ints, runs
from fastaspect.models.general.reading import LEAST_IMPORTANCE, MOST_IMPORTANCE, PRIOR_IMPORTANCE
from fastaspect.text.word_table import EMBEDDING
from scripts.general.examples import Examples

STATE, HIDDEN = int(Size.STATE), int(Size.HIDDEN)
ATTENTION, POLARITY, OPINION, IMPORTANCE, TARGET, PEAK_GATE, MEAN_GATE = map(int, Output)
# The attention that a token gains by being the target.
FOCUS = 3.0
_ROW_LENGTH = int(Limit.LONGEST_SENTENCE) + 1
_WORD_DROPOUT, _DROPOUT = 0.06, 0.15


class Batch(NamedTuple):
    """Some texts' clauses and tokens. `tokens` and `clauses` are their numbers in the examples."""

    examples: Examples
    texts: Ints
    clauses: Ints
    text_of_clause: Tensor
    tokens: Ints
    clause_of_token: Tensor

    @classmethod
    def of(cls, examples: Examples, texts: Ints) -> "Batch":
        texts, (table, offsets) = np.sort(texts), examples.clauses
        clauses, text_of_clause = runs(offsets[texts], offsets[texts + 1])
        tokens, clause_of_token = runs(table[clauses, 0], table[clauses, 1])
        owners = map(torch.from_numpy, (text_of_clause, clause_of_token))
        return cls(examples, texts, clauses, next(owners), tokens, next(owners))


class Network(nn.Module):
    """A word's embedding is a function of the teachers' vectors, plus a row of its own."""

    def __init__(self, teacher: Floats32) -> None:
        super().__init__()
        # Scaled so that its first components have a spread near 1.
        self.register_buffer("teacher", 8 * torch.from_numpy(teacher), persistent=False)
        self.project = nn.Sequential(
            nn.Linear(teacher.shape[1], 128), nn.GELU(), nn.Linear(128, EMBEDDING)
        )
        self.own = nn.Embedding(len(teacher), EMBEDDING, sparse=True)
        self.sections = nn.Embedding(3, EMBEDDING)
        for table in self.own, self.sections:
            nn.init.zeros_(table.weight)
        # One more input, at the gap between two sentences, shuts the gates and so clears the state.
        self.lstm = nn.LSTM(EMBEDDING + 1, STATE, bidirectional=True)
        for name, value in self.lstm.named_parameters():
            if name.startswith("bias_ih"):
                value.data[STATE : 2 * STATE] += 1
        self.hidden = nn.Linear(2 * STATE, HIDDEN)
        self.output = nn.Linear(HIDDEN, LANES)
        self.to_stars = nn.Parameter(torch.tensor([3.0, 0.0]))

    def embed(self, rows: Tensor) -> Tensor:
        return self.project(self.teacher[rows]) + self.own(rows)

    def forward(self, batch: Batch) -> Tensor:
        """The outputs of the batch's tokens."""
        rows = batch.examples.rows[batch.tokens]
        if self.training:
            rows = rows * (np.random.default_rng(len(rows)).random((len(rows), 1)) > _WORD_DROPOUT)
        distinct, places = np.unique(rows, return_inverse=True)
        table = batch.examples.clauses.table[batch.clauses]
        inputs = functional.embedding_bag(
            torch.from_numpy(places.reshape(-1, 2)), self.embed(torch.from_numpy(distinct).long())
        )
        sections = functional.one_hot(torch.from_numpy(table[:, 3])[batch.clause_of_token], 3)
        inputs = functional.dropout(inputs, _DROPOUT, self.training)
        inputs = inputs + sections.float() @ self.sections.weight

        lengths = np.bincount(np.cumsum(table[:, 2]) - 1, table[:, 1] - table[:, 0]).astype(int)
        cells, n_rows = _packed(lengths)
        grid = torch.zeros(_ROW_LENGTH * n_rows, EMBEDDING + 1)
        grid[:, -1] = 1
        grid = grid.index_copy(0, cells, functional.pad(inputs, (0, 1)))
        self.lstm.weight_ih_l0.data[:, -1] = self.lstm.weight_ih_l0_reverse.data[:, -1] = -50
        states = self.lstm(grid.view(_ROW_LENGTH, n_rows, -1))[0].flatten(0, 1)
        return self.output(self.hidden(states).index_select(0, cells).relu())

    def loss(self, batch: Batch) -> Tensor:
        """The summed loss on stars, labelled runs of tokens, and targets."""
        outputs, examples = self(batch), batch.examples
        total = outputs.sum() * 0
        stars = torch.from_numpy(examples.stars[batch.texts])
        if (rated := ~stars.isnan()).any():
            logits = self.overall(batch, outputs)[rated]
            total += 2 * _cross_entropy(logits, 0.02 + 0.96 * (stars[rated] - 1) / 4).sum()

        offsets = examples.label_offsets
        chosen = runs(offsets[batch.texts], offsets[batch.texts + 1])[0]
        start, stop, focus_start, focus_stop, sign = examples.labels[chosen].T
        places, owners = runs(*np.searchsorted(batch.tokens, [start, stop]))
        tokens = batch.tokens[places]
        in_focus = (focus_start[owners] <= tokens) & (tokens < focus_stop[owners])
        own = outputs.index_select(0, torch.from_numpy(places))
        attention = own[:, ATTENTION] + FOCUS * torch.from_numpy(in_focus)
        said = attend(own, attention[:, None], torch.from_numpy(owners), len(chosen))
        weights = torch.from_numpy(examples.label_weights[chosen])
        total += weights @ sign_loss(said[:, POLARITY], said[:, OPINION], torch.from_numpy(sign))

        is_target = torch.from_numpy(examples.is_target[batch.tokens])
        known = ~is_target.isnan()
        return total + 0.3 * _cross_entropy(outputs[known, TARGET], is_target[known]).sum()

    def overall(self, batch: Batch, outputs: Tensor) -> Tensor:
        """Each text's stars as a logit: from the weighted mean of its clauses' polarities."""
        said = attend(outputs, outputs[:, :1], batch.clause_of_token, len(batch.clauses))
        weights = said[:, IMPORTANCE].clamp(LEAST_IMPORTANCE, MOST_IMPORTANCE).exp()
        parts = torch.stack([weights * (said[:, POLARITY] / 2).tanh(), weights], 1)
        sums = sum_by(parts, batch.text_of_clause, len(batch.texts))
        return self.to_stars[0] * sums[:, 0] / (sums[:, 1] + PRIOR_IMPORTANCE) + self.to_stars[1]


def sum_by(values: Tensor, owners: Tensor, count: int) -> Tensor:
    return values.new_zeros(count, *values.shape[1:]).index_add(0, owners, values)


def attend(values: Tensor, logits: Tensor, owners: Tensor, count: int) -> Tensor:
    """Each owner's mean of its values, under the softmax of their logits."""
    weights = logits.clamp(-20, 20).exp()
    return sum_by(weights * values, owners, count) / sum_by(weights, owners, count)


def sign_loss(polarity: Tensor, opinion: Tensor, sign: Tensor) -> Tensor:
    """Of the chance that there is an opinion and, where there is, that it is praise."""
    has_opinion = (sign != 0).float()
    praise = 0.5 + 0.49 * sign
    weight = has_opinion + 0.1 * (1 - has_opinion)
    return 0.7 * _cross_entropy(opinion, has_opinion) + weight * _cross_entropy(polarity, praise)


def _cross_entropy(logits: Tensor, targets: Tensor) -> Tensor:
    return functional.binary_cross_entropy_with_logits(logits, targets, reduction="none")


def _packed(lengths: Ints) -> tuple[Tensor, int]:
    """Lay sentences into rows with a gap after each. Returns each token's cell, time first."""
    starts, at = [], 0
    for length in lengths.tolist():
        if at % _ROW_LENGTH + length >= _ROW_LENGTH:
            at += -at % _ROW_LENGTH
        starts.append(at)
        at += length + 1
    # The LSTM's code is compiled for each shape, so there should be few.
    n_rows = -(-at // (8 * _ROW_LENGTH)) * 8
    row, time = np.divmod(runs(np.array(starts), starts + lengths)[0], _ROW_LENGTH)
    return torch.from_numpy(time * n_rows + row), n_rows


class Optimiser:
    """Adam with a rate that falls to 0 over `n_steps`, and AdaGrad for the words' own rows."""

    def __init__(
        self, modules: list[nn.Module], n_steps: int, rate: float, row_rate: float
    ) -> None:
        layers = [layer for module in modules for layer in module.modules()]
        self._tables = [layer.weight for layer in layers if getattr(layer, "sparse", False)]
        self._squares = [torch.full((len(table), 1), 1e-2) for table in self._tables]
        self._dense = [
            value
            for module in modules
            for value in module.parameters()
            if all(value is not table for table in self._tables)
        ]
        self._adam = torch.optim.AdamW(self._dense, rate, weight_decay=0.02, fused=True)
        self._n_steps, self._rate, self._row_rate, self._done = n_steps, rate, row_rate, 0

    @torch.no_grad()
    def step(self) -> None:
        self._done += 1
        share = min(self._done / 20, 1.02 - self._done / self._n_steps)
        self._adam.param_groups[0]["lr"] = self._rate * share
        self._adam.step()
        self._adam.zero_grad()
        for table, squares in zip(self._tables, self._squares, strict=True):
            if table.grad is not None:
                gradient, table.grad = table.grad.coalesce(), None
                rows, values = gradient.indices()[0], gradient.values()
                squares[rows] += values.square().mean(1, keepdim=True)
                table[rows] -= self._row_rate * share * values / squares[rows].sqrt()
