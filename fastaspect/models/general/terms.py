"""A corpus's distinct terms: its words as the table knows them, and the pairs that they form."""

from typing import NamedTuple

import numpy as np

from fastaspect._kernels.general.word_pairs import find_pairs, join_pairs
from fastaspect._utils.arrays import Ids, Ints
from fastaspect.models.general.aspects import Aspects
from fastaspect.text.words import Words


class Terms(NamedTuple):
    """Words that are read alike share a term. The pairs' terms follow those of the words.

    `embedding_rows` has two rows of `Words.embeddings` for each word's term, and `topic_rows` two
    of `Aspects.topics` for every term. The last two fields are as `join_pairs` takes them.
    """

    of_word: Ids
    embedding_rows: Ids
    topic_rows: Ids
    pair_offsets: Ints
    pair_seconds: Ids

    @classmethod
    def of(cls, words: Words, aspects: Aspects) -> "Terms":
        found, embedded = words.found[:, :2], words.embedding_rows
        # A word's embedding settles its meaning.
        rows = embedded.astype(np.int64)
        if len(aspects.new_words):
            new = aspects.new_words.find(words.tokens.lines)[:, None]
            rows = np.where(new > 0, len(words.embeddings) + new, rows)
            found, embedded = np.where(new > 0, new, found), embedded * (new == 0)
        keys, examples, of_word = _numbered(rows[:, 0] << 32 | rows[:, 1])

        # The pairs are English.
        size, most = len(keys), len(aspects.pairs)
        offsets, seconds = np.empty(size + 1, np.int64), np.empty(most, np.int32)
        topic_rows = np.empty((size + most, 2), np.int32)
        topic_rows[:size] = found.take(examples, 0)
        count = find_pairs(
            keys, aspects.pair_firsts, aspects.pairs, offsets, seconds, topic_rows[size:]
        )
        own = embedded.take(examples, 0).astype(np.int32, copy=False)
        return cls(of_word, own, topic_rows[: size + count], offsets, seconds[:count])

    def with_pairs(self, terms: Ids, clauses: Ints) -> Ids:
        """The tokens' terms, with a pair's own term on both of its tokens."""
        joined = terms.copy()
        join_pairs(clauses, self.pair_offsets, self.pair_seconds, joined)
        return joined


def _numbered(keys: Ints) -> tuple[Ints, Ints, Ids]:
    """The distinct keys in order, a place that has each, and every key's number among them."""
    order, numbers = keys.argsort(), np.empty(len(keys), np.int32)
    keys, is_new = keys[order], np.empty(len(keys), np.bool_)
    is_new[:1], is_new[1:] = False, keys[1:] != keys[:-1]
    numbers[order] = np.add.accumulate(is_new, dtype=np.int32)
    is_new[:1] = True
    return keys[is_new], order[is_new], numbers
