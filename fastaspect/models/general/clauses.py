"""The general model's clauses: the tokenizer's, cut again at commas, without list headings."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastaspect._kernels.general.segments import Role, cut_clauses
from fastaspect._utils.arrays import Ints, offsets_of
from fastaspect.text.flat import Tokens

ENGLISH_ROLES = {
    word: int(role)
    for role, words in {
        Role.PUNCTUATION: ". .. ... ! !! ? ?? ; ( ) \" ' * • / &",
        Role.COMMA: ", ,,",
        Role.COLON: ": :: - -- – — =",
        Role.CONJUNCTION: "and or so because then which",
        Role.PROS: "pros pro positives advantages pluses plusses likes strengths upsides",
        Role.CONS: "cons con negatives disadvantages minuses dislikes weaknesses downsides",
        Role.VERDICT: "overall summary conclusion verdict advice",
    }.items()
    for word in words.split()
}


class Clauses(NamedTuple):
    """`table` has each clause's first token, the token after it, 1 if it opens a sentence, and
    its `Section`. `offsets` has each review's first clause."""

    table: Ints
    offsets: Ints

    @classmethod
    def of(cls, tokens: Tokens, roles: NDArray[np.uint8], rows: tuple[int, int]) -> "Clauses":
        offsets = tokens.offsets[rows[0] : rows[1] + 1]
        table = np.empty((offsets[-1] - offsets[0], 4), np.int64)
        counts = np.empty(len(offsets) - 1, np.int64)
        n_clauses = cut_clauses(tokens.codes, offsets, roles, table, counts)
        return cls(table[:n_clauses], offsets_of(counts))
