"""Samples that come from the whole corpus, and do not depend on the order of its rows."""

from dataclasses import replace

import numpy as np

from fastaspect._utils.arrays import Ints, offsets_of
from fastaspect.corpus.content import Content
from fastaspect.corpus.repeats import Hashes, combined, copy_numbers, flag_sums, text_hashes
from fastaspect.text.flat import FLAG_BITS, Tokens

# A sample has the start of a longer text, so that no one text crowds out the others.
_LONGEST_TEXT = 2000
# With fewer texts, as in a form of tick boxes, only copies can show that a word recurs.
_FEW_TEXTS, _COPIES = 10, 5


def sample(content: Content, most_tokens: int) -> Content:
    """The distinct texts with the lowest hashes, up to about this many tokens.

    The sample of a corpus is also that of its parts' samples, joined.
    """
    tokens = content.tokens()
    lengths = np.minimum(np.diff(tokens.offsets), _LONGEST_TEXT)
    keys, flags = text_hashes(tokens, content.n_jobs), flag_sums(tokens)
    if len(long := np.flatnonzero(np.diff(tokens.offsets) > _LONGEST_TEXT)):
        starts = _starts(tokens, long)
        keys[long], flags[long] = text_hashes(starts), flag_sums(starts)
    keys = combined(keys)
    copies = copy_numbers(keys, flags)
    is_taken = copies < (_COPIES if np.count_nonzero(copies == 0) < _FEW_TEXTS else 1)
    rows = lowest_first(np.flatnonzero(is_taken), keys, lengths, most_tokens)
    if content.source == "phrases":
        return content.take(rows)
    taken = renumbered(_starts(tokens, rows))
    return Content(content.language, "tokens", None, taken, n_jobs=content.n_jobs)


def _starts(tokens: Tokens, rows: Ints) -> Tokens:
    """Some reviews, each cut to the longest that a sample takes."""
    starts = tokens.offsets[rows]
    stops = np.minimum(tokens.offsets[rows + 1], starts + _LONGEST_TEXT)
    parts = (tokens.codes[slice(*ends)] for ends in zip(starts, stops, strict=True))
    languages = None if tokens.languages is None else tokens.languages[rows]
    codes = np.concatenate([tokens.codes[:0], *parts])
    return Tokens(tokens.spellings, codes, offsets_of(stops - starts), None, languages)


def lowest_first(rows: Ints, keys: Hashes, lengths: Ints, most_tokens: int) -> Ints:
    """Of some rows, those with the lowest keys, until they have this many tokens."""
    rows = rows[np.argsort(keys[rows], kind="stable")]
    return rows[offsets_of(lengths[rows])[:-1] < most_tokens]


def renumbered(tokens: Tokens) -> Tokens:
    """Words in order of first use, so that ties fall the same way however a corpus was joined."""
    ids = tokens.codes >> FLAG_BITS
    firsts = np.full(len(tokens.words), len(ids))
    np.minimum.at(firsts, ids, np.arange(len(ids)))
    used = ids[np.sort(firsts[firsts < len(ids)])]
    new_ids = np.zeros(len(tokens.words), np.uint32)
    new_ids[used] = np.arange(len(used))
    codes = new_ids[ids] << FLAG_BITS | tokens.codes & (1 << FLAG_BITS) - 1
    words = tuple(map(tokens.words.__getitem__, used.tolist()))
    return replace(tokens, spellings=words, codes=codes)
