"""What the accurate network reads at once: a few neighbouring sentences, as word pieces."""

from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastaspect._utils.arrays import Ids, Ints, offsets_of, runs
from fastaspect.text.word_pieces import Pieces, PieceVocabulary

# The network is trained on passages of up to this many tokens. A clause is never longer.
LONGEST_PASSAGE = 64
# Beside prose, pros and cons: the section of a seed or a name, which is read for its meaning alone.
PHRASE = 3
N_SECTIONS = 4


class Passages(NamedTuple):
    """`pieces` and their `sections` lie end to end, and `offsets` has each passage's first piece.

    `tokens` are those of the clauses, in order. `bounds` has the first piece of each, and the piece
    after its last.
    """

    pieces: Ids
    sections: Ids
    offsets: Ints
    tokens: Ints
    bounds: Ints

    @classmethod
    def of(
        cls,
        vocabulary: PieceVocabulary,
        words: Pieces,
        ids: NDArray[np.integer[Any]],
        clauses: Ints,
        reviews: Ints,
    ) -> "Passages":
        """`ids` has each token's word, `clauses` is a `Clauses.table`, and `reviews` its owners."""
        tokens, owners = runs(clauses[:, 0], clauses[:, 1])
        starts, stops = words.offsets[ids[tokens]], words.offsets[ids[tokens] + 1]
        passages = passage_of_each(clauses, reviews)[owners]
        # Each passage has one more piece at either end.
        firsts = offsets_of(stops - starts)[:-1] + 2 * passages + 1
        bounds = np.column_stack([firsts, firsts + stops - starts])
        offsets = offsets_of(np.bincount(passages, stops - starts).astype(np.int64) + 2)
        pieces, sections = np.zeros((2, offsets[-1]), np.int32)
        places, of_token = runs(bounds[:, 0], bounds[:, 1])
        pieces[places] = words.ids[runs(starts, stops)[0]]
        pieces[offsets[:-1]], pieces[offsets[1:] - 1] = vocabulary.start, vocabulary.end
        sections[places] = clauses[owners[of_token], 3]
        return cls(pieces, sections, offsets, tokens, bounds)

    @property
    def first_tokens(self) -> Ints:
        """Each passage's first row of `bounds`, and last their number."""
        return np.searchsorted(self.bounds[:, 0], self.offsets)

    def take(self, chosen: Ints) -> "Passages":
        starts, firsts = self.offsets[chosen], self.first_tokens
        pieces, _ = runs(starts, self.offsets[chosen + 1])
        tokens, owners = runs(firsts[chosen], firsts[chosen + 1])
        offsets = offsets_of(self.offsets[chosen + 1] - starts)
        bounds = self.bounds[tokens] + (offsets[:-1] - starts)[owners, None]
        own = self.pieces[pieces], self.sections[pieces]
        return Passages(*own, offsets, self.tokens[tokens], bounds)

    def keys(self) -> list[bytes]:
        """Passages have the same key if the network reads them alike."""
        codes = 2 * (N_SECTIONS * self.pieces.astype(np.int64) + self.sections)
        codes[self.bounds[:, 0]] += 1
        return [codes[first:after].tobytes() for first, after in pairwise(self.offsets.tolist())]


def passage_of_each(clauses: Ints, reviews: Ints) -> Ints:
    """Each clause's passage. One holds as many whole sentences of a review as fit."""
    lengths = clauses[:, 1] - clauses[:, 0]
    sentences = np.cumsum(clauses[:, 2]) - 1
    needs = np.where(clauses[:, 2], np.bincount(sentences, lengths)[sentences], lengths)
    needs[np.diff(reviews, prepend=-1) != 0] = LONGEST_PASSAGE + 1
    passages, passage, filled = [], -1, 0
    for need, length in zip(needs.tolist(), lengths.tolist(), strict=True):
        if filled + need > LONGEST_PASSAGE:
            passage, filled = passage + 1, 0
        filled += length
        passages.append(passage)
    return np.array(passages, np.int64)


def as_phrases(offsets: Ints) -> Ints:
    """A `Clauses.table` in which each text with tokens is one phrase, cut to a passage's length."""
    starts, stops = offsets[:-1], np.minimum(offsets[1:], offsets[:-1] + LONGEST_PASSAGE)
    table = np.column_stack([starts, stops, np.ones_like(starts), np.full_like(starts, PHRASE)])
    return table[stops > starts]
