"""A pretrained transformer in PyTorch, with the general model's outputs for each token."""

from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from fastaspect._kernels.common.constants import LANES
from fastaspect._utils.arrays import Ints, row_of_each, runs
from fastaspect.models.general.passages import N_SECTIONS, Passages
from fastaspect.text.word_pieces import END, START, UNKNOWN, Pieces, PieceVocabulary
from training import pretrained
from training.general.examples import Batch, Examples
from training.general.matcher import DIMENSIONS, Read, sum_by

# Later pieces of a passage share the last position.
POSITIONS = 128
# Passages are laid into rows of this many pieces, or of the longest passage's.
_ROW = 80
_RENAMED = {"<s>": START, "</s>": END}


class Layer(nn.Module):
    def __init__(self, given: Any) -> None:
        super().__init__()
        attention = given.attention
        if is_bert := hasattr(attention, "self"):
            parts = attention.self.query, attention.self.key, attention.self.value
        else:
            parts = attention.attn.q, attention.attn.k, attention.attn.v
        self.project = nn.Linear(parts[0].in_features, 3 * parts[0].out_features)
        self.project.weight.data = torch.cat([part.weight.data for part in parts])
        self.project.bias.data = torch.cat([part.bias.data for part in parts])
        self.mix = attention.output.dense if is_bert else attention.attn.o
        self.first_norm = attention.output.LayerNorm if is_bert else attention.LayerNorm
        self.widen, self.narrow = given.intermediate.dense, given.output.dense
        self.second_norm = given.output.LayerNorm

    def forward(self, states: Tensor, bias: Tensor, head_width: int) -> Tensor:
        """`states` is (rows, pieces, width)."""
        parts = self.project(states).unflatten(2, (3, -1, head_width)).permute(2, 0, 3, 1, 4)
        queries, keys, values = parts.contiguous()
        # PyTorch's own attention takes three times as long on a CPU.
        weights = (queries * head_width**-0.5 @ keys.mT + bias).softmax(-1)
        mixed = (weights @ values).transpose(1, 2).flatten(2)
        states = self.first_norm(states + self.mix(mixed))
        return self.second_norm(states + self.narrow(functional.gelu(self.widen(states))))


class Transformer(nn.Module):
    """The embeddings, and the first `frozen` layers, stay as they were pretrained."""

    def __init__(self, model: str, frozen: int = 0) -> None:
        super().__init__()
        tokenizer, given = pretrained.load(model)
        spellings = tokenizer.convert_ids_to_tokens(range(len(tokenizer)))
        self.vocabulary = PieceVocabulary([_RENAMED.get(piece, piece) for piece in spellings])
        assert UNKNOWN in spellings
        width, embeddings = given.config.hidden_size, given.embeddings
        self.head_width, self.frozen = width // given.config.num_attention_heads, frozen
        self.embeddings = embeddings.word_embeddings.weight.data
        positions = embeddings.position_embeddings.weight.data
        self.distances = None
        if hasattr(embeddings, "token_type_embeddings"):
            self.positions = positions[:POSITIONS] + embeddings.token_type_embeddings.weight.data[0]
        else:
            self.positions = positions[2 : 2 + POSITIONS]
            bias = given.encoder.compute_position_bias(torch.zeros(1, 512, 1))
            self.distances = bias.detach().to(pretrained.PRECISION)
        self.norm = embeddings.LayerNorm.requires_grad_(not frozen)
        self.sections = nn.Parameter(torch.zeros(N_SECTIONS, width))
        self.layers = nn.ModuleList(map(Layer, given.encoder.layer))
        self.layers[:frozen].requires_grad_(False)
        self.topics, self.outputs = nn.Linear(width, DIMENSIONS), nn.Linear(width, LANES)
        self.claims = nn.Linear(width, DIMENSIONS)
        nn.init.zeros_(self.outputs.weight)
        nn.init.zeros_(self.outputs.bias)
        self._pieces: WeakKeyDictionary[Examples, Pieces] = WeakKeyDictionary()

    def states(self, batch: Batch) -> Tensor:
        """Each token's last state: the mean of its pieces'."""
        examples = batch.examples
        if examples not in self._pieces:
            self._pieces[examples] = self.vocabulary.split(examples.words)
        owners = batch.text_of_clause.numpy()
        passages = Passages.of(
            self.vocabulary, self._pieces[examples], examples.ids, batch.table, owners
        )
        cells, shape = _laid_out(np.diff(passages.offsets))

        def grid(values: Ints) -> Tensor:
            laid = np.zeros(shape[0] * shape[1], np.int64)
            laid[cells] = values
            return torch.from_numpy(laid.reshape(shape))

        passage = row_of_each(passages.offsets)
        places = np.minimum(np.arange(len(cells)) - passages.offsets[passage], POSITIONS - 1)
        owner = grid(passage + 1)[:, None]
        bias = (-1e4 * (owner[..., None] != owner[..., None, :])).to(pretrained.PRECISION)
        if self.distances is not None:
            bias = bias + self.distances[:, :, : shape[1], : shape[1]]
        states = self.norm(self.embeddings[grid(passages.pieces)] + self.positions[grid(places)])
        with torch.autocast("cpu", enabled=torch.float32 != pretrained.PRECISION):
            for number, layer in enumerate(self.layers):
                if number == self.frozen:
                    sections = functional.one_hot(grid(passages.sections), N_SECTIONS).float()
                    states = states + sections @ self.sections
                states = layer(states, bias, self.head_width)
        pieces, tokens = runs(*passages.bounds.T)
        chosen = states.flatten(0, 1).index_select(0, torch.from_numpy(cells[pieces])).float()
        sums = sum_by(chosen, tokens, len(passages.bounds))
        return sums / torch.from_numpy(np.diff(passages.bounds))

    def forward(self, batch: Batch) -> Read:
        states = self.states(batch)
        topics, claims = (functional.normalize(head(states)) for head in (self.topics, self.claims))
        return Read(topics, self.outputs(states), claims=claims)


def _laid_out(lengths: Ints) -> tuple[Ints, tuple[int, int]]:
    """Each piece's cell in a grid of few rows, and the grid's shape."""
    width = max(_ROW, -(-int(lengths.max()) // 16) * 16)
    filled: list[int] = []
    starts = np.empty(len(lengths), np.int64)
    for passage in np.argsort(-lengths, kind="stable").tolist():
        length = int(lengths[passage])
        row = next((row for row, used in enumerate(filled) if used + length <= width), len(filled))
        filled += [0] * (row == len(filled))
        starts[passage] = row * width + filled[row]
        filled[row] += length
    return runs(starts, starts + lengths)[0], (len(filled), width)
