"""Runs the general model's networks over a corpus, in shards of whole reviews."""

from collections import ChainMap
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import pairwise
from typing import TypeVar

import numpy as np

from fastaspect._kernels.common.constants import LANES
from fastaspect._kernels.layout import padded
from fastaspect._utils.arrays import Ints, row_of_each, shard_rows
from fastaspect._utils.threads import Workers
from fastaspect.models.base.opinions import Meanings, PhraseMeanings, TextEncoder
from fastaspect.models.general.aspects import Aspects
from fastaspect.models.general.clauses import Clauses
from fastaspect.models.general.logits import Logits, Tables, word_tables
from fastaspect.models.general.passages import Passages
from fastaspect.models.general.reading import Reading
from fastaspect.models.general.transformer import TokenStates, Transformer
from fastaspect.models.general.weights import NetworkName, Weights, bundled_weights
from fastaspect.text.flat import FLAG_BITS, Tokens
from fastaspect.text.seed_terms import terms_of
from fastaspect.text.word_pieces import Pieces
from fastaspect.text.words import Words

_Result = TypeVar("_Result")

# Small enough for a shard's outputs to stay in the cache, with up to eight aspects.
_SHARD_TOKENS = 1 << 15
# The accurate network's states take 288 bytes a token, and exist for this many shards at a time.
_SHARDS_A_BLOCK = 8
_MOST_REMEMBERED_TOKENS = 2_000_000
_SECONDS_BEFORE_A_BAR = 2


@dataclass
class _Memory:
    """What the accurate network made of some passages, and how many more tokens may be kept."""

    room: int
    known: dict[bytes, TokenStates] = field(default_factory=dict)


_shared_memory: ContextVar[_Memory | None] = ContextVar("shared_memory", default=None)


@contextmanager
def one_memory() -> Iterator[None]:
    """The bundled encoders that are made inside the block know what the others have read."""
    token = _shared_memory.set(_Memory(_MOST_REMEMBERED_TOKENS))
    try:
        yield
    finally:
        _shared_memory.reset(token)


class Encoder(TextEncoder):
    """With `remember`, it keeps what the accurate network made of each passage, so that text which
    is read for several purposes costs that time once. `progress` shows a bar on long work."""

    def __init__(
        self,
        weights: Weights,
        n_jobs: int | None = None,
        *,
        progress: bool = False,
        remember: bool = False,
    ) -> None:
        self.weights, self.n_jobs, self.progress = weights, n_jobs, progress
        self._memory = _Memory(_MOST_REMEMBERED_TOKENS * remember)

    @property
    def network(self) -> str:
        return self.weights.network

    def reads(self, language: str) -> bool:
        return self.weights.table.reads(language)

    def in_english(self, tokens: Tokens) -> Tokens:
        if next(tokens.foreign_rows(), None) is None:
            return tokens
        return Words.of(tokens, self.weights.table).in_english(self.weights.table)

    def map_clauses(self, use: Callable[[Meanings], _Result], tokens: Tokens) -> list[_Result]:
        def meanings(start: int, logits: Logits) -> _Result:
            found = Reading.of(logits, np.zeros(logits.about.shape, np.bool_))
            first, after = found.tokens.T + tokens.offsets[start]
            said = found.scores, found.requests, found.vague
            return use(Meanings(found.reviews + start, first, after, *said, *logits.meanings()))

        return [
            result
            for start, block in tokens.blocks()
            for result in self.map_logits(partial(meanings, start), self._any_aspect, block)
        ]

    @cached_property
    def _any_aspect(self) -> Aspects:
        return Aspects.any_one(self.weights)

    def phrases(self, texts: Sequence[str], language: str) -> PhraseMeanings:
        table, transformer = self.weights.table, self.weights.transformer
        if transformer is None:
            vectors = [term.vector for term in terms_of(table, list(texts), language)]
            return PhraseMeanings.of_vectors(
                np.array(vectors, np.float32).reshape(-1, table.dimensions)
            )
        if language != "en":
            texts = [term.english for term in terms_of(table, list(texts), language)]
        with Workers(self.n_jobs) as workers:
            read = partial(self._read, transformer, workers=workers, advance=int)
            found = transformer.read_phrases(texts, read)
        # Word by word, even a good name makes poor English.
        return found._replace(merits=found.merits * (language == "en"))

    def map_logits(
        self, use: Callable[[Logits], _Result], aspects: Aspects, tokens: Tokens
    ) -> list[_Result]:
        """What `use` makes of each shard, in order. There is at least one."""
        size = _SHARD_TOKENS * LANES // padded(len(aspects))
        shards = shard_rows(tokens.offsets, size) or [(0, 0)]
        with Workers(self.n_jobs) as workers:
            tables = word_tables(self.weights, aspects, tokens, workers)
            if (transformer := self.weights.transformer) is None:
                return workers.map(lambda rows: use(Logits.of(tables, rows)), shards)
            is_read, results = tables.words.readable, []
            pieces = transformer.vocabulary.split(tables.words.glosses(self.weights.table))
            with self._bar(int(np.diff(tokens.offsets)[is_read].sum())) as advance:
                for start in range(0, len(shards), _SHARDS_A_BLOCK):
                    block = shards[start : start + _SHARDS_A_BLOCK]
                    rows = block[0][0], block[-1][1]
                    passages = _passages(transformer, pieces, tables, rows)
                    states = self._read(transformer, passages, workers, advance)
                    jobs = [(rows, passages.tokens, states) for rows in block]
                    results += workers.map(lambda job: use(_in_context(tables, *job)), jobs)
            return results

    def _read(
        self,
        transformer: Transformer,
        passages: Passages,
        workers: Workers,
        advance: Callable[[int], object],
    ) -> TokenStates:
        """A passage that has been met before is not read again."""
        keys, memory = passages.keys(), self._memory
        new = {key: number for number, key in enumerate(keys) if key not in memory.known}
        wanted = passages.take(np.fromiter(new.values(), np.int64, len(new)))
        advance(len(passages.bounds) - len(wanted.bounds))
        states = transformer.read(wanted, workers, advance)
        bounds = pairwise(wanted.first_tokens.tolist())
        found = {key: states.part(*own) for key, own in zip(new, bounds, strict=True)}
        if len(wanted.bounds) <= memory.room:
            memory.known |= found
            memory.room -= len(wanted.bounds)
        known = ChainMap(found, memory.known)
        parts = [states.part(0, 0), *(known[key] for key in keys)]
        return TokenStates(*map(np.concatenate, zip(*parts, strict=True)))

    @contextmanager
    def _bar(self, n_tokens: int) -> Iterator[Callable[[int], object]]:
        if not self.progress:
            yield int
            return
        from tqdm import tqdm

        options = {"unit": " words", "unit_scale": True, "delay": _SECONDS_BEFORE_A_BAR}
        with tqdm(desc="Reading", total=n_tokens, leave=False, **options) as bar:  # type: ignore[call-overload]
            yield bar.update


class BundledEncoder(Encoder):
    """It remembers what it reads, and is sent to another process as its settings alone."""

    def __init__(
        self, network: NetworkName, n_jobs: int | None = None, progress: bool = False
    ) -> None:
        super().__init__(bundled_weights(network), n_jobs, progress=progress, remember=True)
        self._memory = _shared_memory.get() or self._memory

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return BundledEncoder, (self.network, self.n_jobs, self.progress)


def _passages(
    transformer: Transformer, pieces: Pieces, tables: Tables, rows: tuple[int, int]
) -> Passages:
    tokens = tables.words.tokens
    clauses = Clauses.of(tokens, tables.words.roles, rows)
    reviews = rows[0] + row_of_each(clauses.offsets)
    first, after = tokens.offsets[list(rows)]
    ids, kept = tokens.codes[first:after] >> FLAG_BITS, tables.words.readable[reviews]
    table = clauses.table[kept] - np.array([first, first, 0, 0])
    passages = Passages.of(transformer.vocabulary, pieces, ids, table, reviews[kept])
    return passages._replace(tokens=passages.tokens + first)


def _in_context(tables: Tables, rows: tuple[int, int], tokens: Ints, states: TokenStates) -> Logits:
    """`states` are those of `tokens`, which may reach beyond the reviews `rows`."""
    logits = Logits.of(tables, rows)
    first, after = np.searchsorted(tokens, tables.words.tokens.offsets[list(rows)])
    return logits.in_context(tokens[first:after] - logits.first_token, states.part(first, after))
