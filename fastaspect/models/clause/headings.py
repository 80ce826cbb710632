"""Which tokens lie under a heading of pros or cons."""

import numpy as np
from numpy.typing import NDArray

from fastaspect._kernels.clause.clause_constants import ROLE_SHIFT
from fastaspect._kernels.clause.clause_counts import find_headed
from fastaspect._kernels.general.segments import Role, Section
from fastaspect._utils.arrays import Ids, offsets_of, row_of_each, shard_rows, take_rows
from fastaspect._utils.threads import map_shards
from fastaspect.models.general.clauses import ENGLISH_ROLES, Clauses
from fastaspect.text.flat import Tokens

# What a heading adds to a clause's sentiment, before tanh, and for how many tokens in full. It then
# fades, since prose often resumes unmarked after a list. scripts/heading_shift.py derives both.
HEADING_SHIFT = 0.7
HEADING_REACH = 10
# `find_sides` gives shares of the shift in these parts.
SIDE_PARTS = 100
ROLE_FLAGS = {word: role << ROLE_SHIFT for word, role in ENGLISH_ROLES.items()}
_ROLE_MASK = 7
_SHARD_TOKENS = 1 << 21


def find_sides(tokens: Tokens, flags: Ids, n_jobs: int | None) -> NDArray[np.int8]:
    """Each token's share of the shift: positive under "Pros:", negative under "Cons:", else 0.

    It is empty if no word could be a heading. `flags` has each word's, with its `ROLE_FLAGS`.
    """
    roles = (flags >> ROLE_SHIFT & _ROLE_MASK).astype(np.uint8)
    is_heading = ((roles == int(Role.PROS)) | (roles == int(Role.CONS))).view(np.uint8)
    if not is_heading.any():
        return np.zeros(0, np.int8)
    sides = np.zeros(len(tokens.codes), np.int8)
    is_colon = (roles == int(Role.COLON)).view(np.uint8)

    def mark(rows: tuple[int, int]) -> None:
        # Few reviews may have a heading, and only those are cut into clauses.
        found = np.zeros(rows[1] - rows[0], np.uint8)
        find_headed(tokens.codes, tokens.offsets[rows[0] :], is_heading, is_colon, found)
        reviews = rows[0] + np.flatnonzero(found)
        starts = tokens.offsets[reviews]
        offsets = offsets_of(tokens.offsets[reviews + 1] - starts)
        few = Tokens(tokens.lines, take_rows(tokens.codes, tokens.offsets, reviews), offsets)
        clauses = Clauses.of(few, roles, (0, len(reviews)))
        first, after, _, section = clauses.table.T
        side = (section == int(Section.UNDER_PROS)) * 1 - (section == int(Section.UNDER_CONS))
        # Clauses leave out only headings, so a gap before one is a heading.
        section_start = np.maximum.accumulate(first * (first != np.append(0, after[:-1])))
        into_corpus = np.repeat(starts - offsets[:-1], np.diff(clauses.offsets))
        bounds = offsets_of((after - first) * (side != 0))
        clause = row_of_each(bounds)
        token = first[clause] + np.arange(len(clause)) - bounds[clause]
        share = np.minimum(1, HEADING_REACH / (token - section_start[clause] + 1))
        sides[token + into_corpus[clause]] = np.rint(SIDE_PARTS * share * side[clause])

    map_shards(mark, shard_rows(tokens.offsets, _SHARD_TOKENS), n_jobs)
    return sides
