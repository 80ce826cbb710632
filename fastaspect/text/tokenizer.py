"""Texts to tokens: batches are scanned on any thread, and joined in their order."""

import os
import threading
from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastaspect._kernels import fastest
from fastaspect._kernels.text import clauses, scanner
from fastaspect._utils.arrays import Ids, Ints, offsets_of, runs, shard_rows
from fastaspect._utils.limits import MAX_TEXT_CHARACTERS, check_limit
from fastaspect._utils.threads import Workers
from fastaspect.text.characters import fold, kinds_of_block, unstretch
from fastaspect.text.flat import MAX_WORDS, Codes, Tokens
from fastaspect.text.identification import identify
from fastaspect.text.languages import AUTO, check_language, clause_roles, has_words
from fastaspect.text.segmenter import remove_cuts, with_cuts
from fastaspect.text.word_index import Lines, Numbering, WordIndex

_BATCH_CHARACTERS = 1 << 22


def tokenize(
    texts: Sequence[str], language: str, n_jobs: int | None = None, *, spans: bool = False
) -> Tokens:
    """Cut texts into folded words and punctuation, numbered in order of first use."""
    language = check_language(language)
    if language == AUTO:
        return tokenize_each(texts, identify, n_jobs, spans=spans)
    sizes = np.empty(len(texts), np.int64)
    scanner.measure(tuple(texts), sizes)
    check_limit(
        "the length of the longest text", np.maximum.reduce(sizes, initial=0), MAX_TEXT_CHARACTERS
    )
    if language == "zh":
        texts = [with_cuts(text) for text in texts]
    # A text counts one more than its length, so that a batch of empty texts is bounded too.
    characters = offsets_of(sizes + 1)
    batches = shard_rows(characters, _BATCH_CHARACTERS)
    with Workers(n_jobs) as workers:
        run = _Run(texts, language, spans, int(characters[-1]), workers.count > 1)
        workers.add_up(run.scan, batches, run.add)
    run.resize(run.n_tokens)
    offsets = offsets_of(run.lengths)
    if language == "zh" and spans:
        for row, text in enumerate(texts):
            remove_cuts(text, run.spans[offsets[row] : offsets[row + 1]])
    languages = None if language == "en" else np.full(len(texts), language, "U3")
    return Tokens(
        run.numbering.lines(), run.codes, offsets, run.spans if spans else None, languages
    )


def tokenize_each(
    texts: Sequence[str],
    languages_of: Callable[[Tokens], Codes],
    n_jobs: int | None = None,
    *,
    spans: bool = False,
) -> Tokens:
    """Cut each text by the rules of the language that its English tokens suggest."""
    english = tokenize(texts, "en", n_jobs, spans=spans)
    languages = languages_of(english)
    english = Tokens(english.words, english.codes, english.offsets, english.spans, languages)
    parts = [
        (rows, tokenize([texts[row] for row in rows.tolist()], language, n_jobs, spans=spans))
        for language, rows in english.foreign_rows()
        if has_words(language)
    ]
    return _with_rows(english, parts) if parts else english


def _with_rows(tokens: Tokens, parts: list[tuple[Ints, Tokens]]) -> Tokens:
    """The tokens with some reviews replaced."""
    numbering, lengths = Numbering(), np.diff(tokens.offsets)
    numbering.add(tokens.lines)
    stays = np.ones(len(lengths), np.bool_)
    for rows, part in parts:
        stays[rows], lengths[rows] = False, np.diff(part.offsets)
    offsets = offsets_of(lengths)
    codes = np.empty(offsets[-1], np.uint32)
    spans = None if tokens.spans is None else np.empty((len(codes), 2), np.int32)
    # The reviews that stay are copied a run at a time, as there are usually few runs.
    bounds = np.flatnonzero(np.diff(stays, prepend=False, append=False)).reshape(-1, 2).T
    each = zip(*offsets[bounds].tolist(), *tokens.offsets[bounds].tolist(), strict=True)
    for start, stop, first, after in each:
        codes[start:stop] = tokens.codes[first:after]
        if spans is not None and tokens.spans is not None:
            spans[start:stop] = tokens.spans[first:after]
    for rows, part in parts:
        renumbered, ids = np.empty_like(part.codes), numbering.add(part.lines) - 1
        check_limit("the number of distinct words", numbering.n_words, MAX_WORDS)
        scanner.renumber(part.codes, ids.view(np.uint32), renumbered)
        places, _ = runs(offsets[rows], offsets[rows + 1])
        codes[places] = renumbered
        if spans is not None and part.spans is not None:
            # As one number a token, spans are placed several times as fast.
            spans.view(np.int64)[places, 0] = part.spans.view(np.int64)[:, 0]
    return Tokens(numbering.lines(), codes, offsets, spans, tokens.languages)


@cache
def _role_index(language: str) -> WordIndex:
    return WordIndex(clause_roles(language))


class _ThreadScanner:
    """One thread's scanner, and the word id and the role of each spelling that it has met."""

    def __init__(self, language: str, spans: bool) -> None:
        seed = int.from_bytes(os.urandom(8))
        self.scanner = fastest(scanner).Scanner(kinds_of_block, language == "en", spans, seed)
        self.word_ids = np.empty(0, np.uint32)
        self.roles = np.empty(0, np.uint8)
        self._role_index = _role_index(language)
        self._filled = 0
        self._language = language

    def new_words(self) -> Lines:
        text, n_words = self.scanner.new_words(
            lambda text: fold(text).replace(" ", ""), lambda word: unstretch(word, self._language)
        )
        words = Lines(text.replace(b"`", b"'"), n_words)
        self.roles = np.concatenate([self.roles, self._role_index.find(words).astype(np.uint8)])
        return words

    def extend(self, word_ids: Ids) -> None:
        start, self._filled = self._filled, self._filled + len(word_ids)
        if self._filled > len(self.word_ids):
            self.word_ids = np.concatenate([self.word_ids, np.empty(self._filled, np.uint32)])
        self.word_ids[start : self._filled] = word_ids


class _Batch(NamedTuple):
    """Tokens as their thread numbered them, and the words that it met for the first time."""

    source: _ThreadScanner
    new_words: Lines
    codes: NDArray[np.uint32]
    spans: Ids


class _Run:
    """The growing result of one call."""

    def __init__(
        self, texts: Sequence[str], language: str, spans: bool, characters: int, threaded: bool
    ) -> None:
        self.numbering = Numbering()
        self.lengths = np.zeros(len(texts), np.int64)
        self.n_tokens = 0
        # Capacity that is never written costs no memory, and prose has fewer tokens than this.
        self.codes = np.empty(characters // 4, np.uint32)
        self.spans = np.empty((len(self.codes) if spans else 0, 2), np.int32)
        self._texts = texts
        self._language = language
        self._with_spans = spans
        self._threaded = threaded
        self._scanners: dict[int, _ThreadScanner] = {}

    def scan(self, rows: tuple[int, int]) -> _Batch:
        thread = threading.get_ident()
        if thread not in self._scanners:
            self._scanners[thread] = _ThreadScanner(self._language, self._with_spans)
        source = self._scanners[thread]
        lengths = self.lengths[slice(*rows)]
        source.scanner.scan(self._texts[slice(*rows)], lengths)
        memory = source.scanner.last_batch()
        # Only on one thread is a batch sure to be added before its scanner goes on.
        codes = np.array(np.frombuffer(memory[0], np.uint32), copy=self._threaded)
        spans = np.array(np.frombuffer(memory[1], np.int32), copy=self._threaded).reshape(-1, 2)
        new_words = source.new_words()
        offsets = offsets_of(lengths)
        fastest(clauses).mark_clauses(codes, offsets, source.roles)
        return _Batch(source, new_words, codes, spans)

    def add(self, batch: _Batch) -> None:
        batch.source.extend(self.numbering.add(batch.new_words) - 1)
        check_limit("the number of distinct words", self.numbering.n_words, MAX_WORDS)
        start, self.n_tokens = self.n_tokens, self.n_tokens + len(batch.codes)
        if self.n_tokens > len(self.codes):
            self.resize(self.n_tokens + self.n_tokens // 8)
        scanner.renumber(batch.codes, batch.source.word_ids, self.codes[start:])
        self.spans[start : start + len(batch.spans)] = batch.spans

    def resize(self, n_tokens: int) -> None:
        self.codes.resize(n_tokens, refcheck=False)
        if self._with_spans:
            self.spans.resize((n_tokens, 2), refcheck=False)
