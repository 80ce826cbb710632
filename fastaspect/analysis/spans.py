"""Where runs of tokens stand in their texts."""

from collections.abc import Sequence

import numpy as np

from fastaspect._utils.arrays import Ids, Ints
from fastaspect.text import tokenize
from fastaspect.text.flat import Tokens
from fastaspect.text.languages import has_words

# Spans double the size of the tokens, so they exist for one block of reviews at a time.
_BLOCK = 5000


def spans_of(texts: Sequence[str], tokens: Tokens, first: Ints, after: Ints) -> Ids:
    """The (start, end) of each run in its own text. `first` is in order."""
    owners = np.searchsorted(tokens.offsets, first, "right") - 1
    spans = np.empty((len(first), 2), np.int32)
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
            assert located.spans is not None
            cut = slice(*np.searchsorted(places, [start, start + _BLOCK]))
            shift = (located.offsets[:-1] - tokens.offsets[block])[places[cut] - start]
            part = rows[cut]
            spans[part, 0] = located.spans[first[part] + shift, 0]
            spans[part, 1] = located.spans[after[part] + shift - 1, 1]
    return spans
