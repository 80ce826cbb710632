"""A corpus's distinct terms: its words as the table knows them, and the pairs that they form."""

from typing import NamedTuple

import numpy as np

from fastaspect._kernels.general.word_pairs import join_pairs
from fastaspect._utils.arrays import Ids, Ints, offsets_of
from fastaspect.models.general.aspects import Aspects
from fastaspect.text.word_index import Lines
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
        new = aspects.new_words.find(Lines.of(words.tokens.words))[:, None]
        # A word's embedding settles its meaning.
        rows = np.where(new > 0, len(words.embeddings) + new, embedded).astype(np.int64)
        keys, of_word = np.unique(rows[:, 0] << 32 | rows[:, 1], return_inverse=True)
        topic_rows, embedding_rows = np.zeros((2, len(keys), 2), np.int32)
        topic_rows[of_word] = np.where(new > 0, new, found)
        embedding_rows[of_word] = embedded * (new == 0)

        # The pairs are English.
        term_of_row = np.full(len(aspects.topics), -1)
        is_single = (embedding_rows == topic_rows[:, :1]).all(axis=1)
        term_of_row[topic_rows[is_single, 0]] = np.flatnonzero(is_single)
        first, second = term_of_row[aspects.pairs[:, :2].T]
        present = np.flatnonzero((first >= 0) & (second >= 0))
        present = present[np.lexsort((second[present], first[present]))]
        return cls(
            of_word.astype(np.int32),
            embedding_rows,
            np.vstack([topic_rows, aspects.pairs[present][:, [2, 2]]]).astype(np.int32),
            offsets_of(np.bincount(first[present], minlength=len(keys))),
            second[present].astype(np.int32),
        )

    def with_pairs(self, terms: Ids, clauses: Ints) -> Ids:
        """The tokens' terms, with a pair's own term on both of its tokens."""
        joined = terms.copy()
        join_pairs(clauses, self.pair_offsets, self.pair_seconds, joined)
        return joined
