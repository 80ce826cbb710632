"""Where runs of tokens stand in their texts."""

from collections.abc import Iterator, Sequence

import numpy as np

from fastaspect._utils.arrays import Ids, Ints, row_of_each
from fastaspect.text import tokenize
from fastaspect.text.flat import Tokens
from fastaspect.text.languages import has_words

# Spans double the size of the tokens, so they exist for one block of reviews at a time.
_BLOCK = 5000


def spans_of(texts: Sequence[str], tokens: Tokens, first: Ints, after: Ints) -> Ids:
    """The (start, end) of each run in its own text. `first` is in order."""
    owners = np.searchsorted(tokens.offsets, first, "right") - 1
    spans = np.empty((len(first), 2), np.int32)
    for rows, _, located, shift in _located(texts, tokens, owners):
        assert located.spans is not None
        spans[rows, 0] = located.spans[first[rows] + shift, 0]
        spans[rows, 1] = located.spans[after[rows] + shift - 1, 1]
    return spans


def tokens_of_spans(texts: Sequence[str], tokens: Tokens, owners: Ints, spans: Ids) -> Ints:
    """The inverse, as (first, after): the tokens that overlap each span of the reviews `owners`."""
    found = np.empty((2, len(owners)), np.int64)
    for rows, places, located, shift in _located(texts, tokens, owners):
        assert located.spans is not None
        # A review's place above a place in its text sorts as the tokens do.
        starts, ends = (row_of_each(located.offsets)[:, None] << 32 | located.spans).T
        keys = places[:, None] << 32 | spans[rows]
        found[0, rows] = np.searchsorted(ends, keys[:, 0], "right") - shift
        found[1, rows] = np.searchsorted(starts, keys[:, 1]) - shift
    return found


def _located(
    texts: Sequence[str], tokens: Tokens, owners: Ints
) -> Iterator[tuple[Ints, Ints, Tokens, Ints]]:
    """For each block of reviews: some rows of `owners`, their reviews' places in the block, its
    tokens with spans, and what to add to a token's number in the corpus for that in the block."""
    languages = tokens.codes_of_languages()
    present = np.flatnonzero(np.bincount(owners))
    for language in sorted(set(languages[present].tolist())):
        is_own = languages == language
        reviews, rows = present[is_own[present]], np.flatnonzero(is_own[owners])
        places = np.searchsorted(reviews, owners[rows])
        for start in range(0, len(reviews), _BLOCK):
            block = reviews[start : start + _BLOCK]
            own = [texts[review] for review in block.tolist()]
            located = tokenize(own, language if has_words(language) else "en", spans=True)
            cut = slice(*np.searchsorted(places, [start, start + _BLOCK]))
            shifts = located.offsets[:-1] - tokens.offsets[block]
            yield rows[cut], places[cut] - start, located, shifts[places[cut] - start]
