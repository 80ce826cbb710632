"""How surely a clause says what a phrase says: by their meanings, and by the phrase's words."""

from collections.abc import Callable, Sequence

import numpy as np

from fastaspect._utils.arrays import Floats32, normalised, row_of_each
from fastaspect.models.base.opinions import Meanings, TextEncoder
from fastaspect.text import tokenize
from fastaspect.text.flat import FLAG_BITS, Tokens
from fastaspect.text.word_table import english_table, rarity
from fastaspect.topics.constants import THEMES

# A float holds every whole number up to the square of this.
_STEPS = np.float32(2048)
_BYTE, _LONGEST_CLAUSE, _WORDS_AT_ONCE = 255, 40, 4096


def fitter(
    tokens: Tokens, phrases: Sequence[str], vectors: Floats32, encoder: TextEncoder, language: str
) -> Callable[[Meanings], Floats32]:
    """A function from clauses of `tokens`, which are in English, to their fits to the `phrases`.

    A clause's vector takes in the clauses around it, and blurs a complaint with others on its
    subject. So each word of the phrase must also have its like among the clause's own.
    """
    table, limits = english_table(), THEMES[encoder.network]
    if not limits.words:
        return lambda clauses: cosines(clauses.vectors, vectors)
    own = encoder.in_english(tokenize(phrases, language))
    rows, own_rows = (table.vocabulary.find(each.words)[:, :2] for each in (tokens, own))
    ids, weights = own.codes >> FLAG_BITS, np.zeros((len(own_rows), len(phrases)))
    weights[ids, row_of_each(own.offsets)] = 1.1 + rarity(own_rows[ids, 0])
    # Whole numbers, as in `cosines`.
    steps = np.rint(normalised(weights, 0) * _STEPS).astype(np.float32)
    blocks, wanted = np.array_split(rows, len(rows) // _WORDS_AT_ONCE + 1), table.vectors(own_rows)
    alike = np.vstack(
        [(cosines(table.vectors(b), wanted).clip(0, 1) * _BYTE).astype(np.uint8) for b in blocks]
    )
    # A word that the table lacks, such as a brand, is still like itself.
    for column in np.flatnonzero(~wanted.any(axis=1)).tolist():
        if own.words[column] in tokens.words:
            alike[tokens.words.index(own.words[column]), column] = _BYTE

    def fits(clauses: Meanings) -> Floats32:
        # With the longest first, the clauses that reach any place are the first few.
        order = np.argsort(clauses.first - clauses.after)
        lengths = (clauses.after - clauses.first)[order]
        places = np.arange(min(lengths.max(initial=0), _LONGEST_CLAUSE))[:, None]
        words = tokens.codes.take(clauses.first[order] + places, mode="clip") >> FLAG_BITS
        best = np.zeros((len(order), len(wanted)), np.uint8)
        for row, count in zip(words, (lengths > places).sum(axis=1).tolist(), strict=True):
            np.maximum(best[:count], alike.take(row[:count], 0), out=best[:count])
        found = best.take(np.argsort(order), 0).astype(np.float32) @ steps
        found *= limits.words / (_BYTE * _STEPS)
        found += cosines(clauses.vectors, (1 - limits.words) * vectors)
        is_opinion = (clauses.scores != 0) & ~clauses.requests
        found -= (limits.doubt * (1 - np.abs(clauses.scores)) * is_opinion)[:, None]
        return found

    return fits


def mutual_fits(
    phrases: Sequence[str], vectors: Floats32, encoder: TextEncoder, language: str
) -> Floats32:
    """The fits of the phrases, each read as a clause, to the phrases."""
    tokens, no = encoder.in_english(tokenize(phrases, language)), np.zeros(len(phrases), np.bool_)
    places = np.arange(len(phrases)), tokens.offsets[:-1], tokens.offsets[1:]
    clauses = Meanings(*places, no.astype(np.float32), no, no, vectors)
    return fitter(tokens, phrases, vectors, encoder, language)(clauses)


def cosines(first: Floats32, second: Floats32) -> Floats32:
    """Of unit vectors, as (first, second).

    They are rounded to whole numbers, whose sums are exact, so that a clause's cosine does not
    depend on the clauses that it is multiplied with.
    """
    # Dividing by a power of two is exact too, and cheapest on the shorter table.
    return np.asarray(np.rint(first * _STEPS) @ (np.rint(second * _STEPS) / _STEPS**2).T)
