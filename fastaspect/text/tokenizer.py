"""Texts to tokens: batches are scanned on any thread, and joined in their order."""

import os
import threading
from collections.abc import Sequence
from itertools import repeat

import numpy as np
from numpy.typing import NDArray

from fastaspect._kernels.clauses import mark_clauses
from fastaspect._kernels.scanner import Scanner
from fastaspect.arrays import offsets_of, shard_rows
from fastaspect.limits import check_limit
from fastaspect.text.characters import fold, kinds_of_block
from fastaspect.text.flat import MAX_WORDS, Tokens
from fastaspect.text.languages import check_language, clause_roles
from fastaspect.threads import Workers

_BATCH_CHARACTERS = 1 << 20


def tokenize(
    texts: Sequence[str], language: str, n_jobs: int | None = None, *, spans: bool = False
) -> Tokens:
    """Cut checked texts into folded words and punctuation, numbered in order of first use."""
    language = check_language(language)
    # A text counts one more than its length, so that a batch of empty texts is bounded too.
    characters = offsets_of(np.fromiter(map(len, texts), np.int64, len(texts)) + 1)
    batches = shard_rows(characters, _BATCH_CHARACTERS)
    run = _Run(texts, language, spans, int(characters[-1]))
    with Workers(n_jobs) as workers:
        turns = [threading.Event() for _ in batches]
        workers.map(run.add_batch, zip(batches, [None, *turns], turns, strict=False))
        words, offsets = tuple(run.word_ids), offsets_of(run.lengths)
        run.resize(run.n_tokens)
        roles = np.frombuffer(run.roles, np.uint8)
        workers.map(
            lambda rows: mark_clauses(run.codes, offsets[rows[0] : rows[1] + 1], roles), batches
        )
    return Tokens(words, run.codes, offsets, run.spans if spans else None)


class _Run:
    """The growing result of one call."""

    def __init__(self, texts: Sequence[str], language: str, spans: bool, characters: int) -> None:
        self.texts = texts
        self.language = language
        self.with_spans = spans
        self.word_ids: dict[str, int] = {}
        self.roles = bytearray()
        self.lengths = np.zeros(len(texts), np.int64)
        self.n_tokens = 0
        # Room that is never written costs no memory, and prose has fewer tokens than this.
        self.codes = np.empty(characters // 4, np.uint32)
        self.spans = np.empty((len(self.codes) if spans else 0, 2), np.int32)
        self._scanners: dict[int, tuple[Scanner, NDArray[np.uint32], int]] = {}

    def add_batch(
        self, job: tuple[tuple[int, int], threading.Event | None, threading.Event]
    ) -> None:
        (first, last), earlier, done = job
        try:
            thread = threading.get_ident()
            scanner, ids, n_ids = self._scanners.get(thread) or self._new_scanner()
            scanner.scan(self.texts[first:last], self.lengths[first:last])
            spellings = scanner.new_spellings()
            if earlier:
                earlier.wait()
            new_ids = self._number(spellings)
            if n_ids + len(new_ids) > len(ids):
                ids = np.concatenate([ids, np.empty(n_ids + len(new_ids), np.uint32)])
            ids[n_ids : n_ids + len(new_ids)] = new_ids
            self._scanners[thread] = scanner, ids, n_ids + len(new_ids)
            start, self.n_tokens = self.n_tokens, self.n_tokens + scanner.n_tokens
            if self.n_tokens > len(self.codes):
                self.resize(self.n_tokens + self.n_tokens // 8)
            scanner.write(ids, self.codes[start:], self.spans[start:])
        finally:
            done.set()

    def resize(self, n_tokens: int) -> None:
        self.codes.resize(n_tokens, refcheck=False)
        if self.with_spans:
            self.spans.resize((n_tokens, 2), refcheck=False)

    def _new_scanner(self) -> tuple[Scanner, NDArray[np.uint32], int]:
        seed = int.from_bytes(os.urandom(8))
        scanner = Scanner(kinds_of_block, self.language == "en", self.with_spans, seed)
        return scanner, np.empty(0, np.uint32), 0

    def _number(self, spellings: str) -> list[int]:
        words = [
            word if word.isascii() and "`" not in word else fold(word).replace(" ", "")
            for word in spellings.split("\n")[:-1]
        ]
        known = self.word_ids
        new_words = [word for word in dict.fromkeys(words) if word not in known]
        check_limit("the number of distinct words", len(known) + len(new_words), MAX_WORDS)
        known.update(zip(new_words, range(len(known), MAX_WORDS), strict=False))
        self.roles.extend(map(clause_roles(self.language).get, new_words, repeat(0)))
        return list(map(known.__getitem__, words))
