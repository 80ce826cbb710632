"""A corpus's themes, and which of them each of a model's opinions belongs to."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from fastaspect._utils.arrays import Ints, Mask, Places
from fastaspect.corpus.repeats import Hashes
from fastaspect.corpus.sampling import lowest_first, renumbered
from fastaspect.models.base.opinions import (
    NEUTRAL_SCORE,
    NO_ASPECT,
    Meanings,
    Opinions,
    TextEncoder,
    signs_of,
)
from fastaspect.models.base.rater import Rater
from fastaspect.models.base.word_encoder import WordEncoder
from fastaspect.text.flat import Tokens
from fastaspect.topics.discovery import find_themes
from fastaspect.topics.saved import SavedThemes
from fastaspect.topics.themes import NO_THEME, Themes

_SAMPLE_TOKENS = 300_000


def sample_rows(lengths: Ints, repeated: Mask, keys: Hashes) -> Ints:
    """The reviews that themes are looked for in, in an order that is not that of the rows."""
    return lowest_first(np.flatnonzero(~repeated), keys, lengths, _SAMPLE_TOKENS)


def themes_in(
    model: Rater[Any],
    tokens: Tokens,
    opinions: Opinions,
    encoder: TextEncoder,
    saved: SavedThemes | None,
) -> Themes:
    """`tokens` and `opinions` are those of a sample. A theme takes its opinions' usual aspect."""
    tokens = renumbered(tokens)
    if len(tokens.codes) and not encoder.reads(tokens.main_language()):
        encoder = WordEncoder(tokens, opinions)
    rows, places, clauses = _clauses_of(opinions, encoder.clauses(tokens))
    known = saved and Themes.of(saved.themes, encoder, saved.language)
    found = find_themes(tokens, clauses, encoder, known)
    members, names, themes = found.sorter(tokens)(clauses)[places], [None, *model.aspects_], []
    for number, theme in enumerate(found.themes):
        votes = np.bincount(opinions.aspects[rows[members == number]] - NO_ASPECT, minlength=1)
        is_kept = theme.aspect in model.aspects_
        themes.append(theme if is_kept else theme._replace(aspect=names[votes.argmax()]))
    return replace(found, themes=themes)


class Themed(NamedTuple):
    """For each opinion: its place in `Themes.themes`, and whether it asks for a change."""

    themes: Places
    requests: Mask

    @classmethod
    def of(cls, themes: Themes, tokens: Tokens, opinions: Opinions) -> "Themed":
        size, themes_of = len(opinions.first), themes.sorter(tokens)
        found = cls(np.full(size, NO_THEME, np.int16), np.zeros(size, np.bool_))
        shown = [NO_THEME if theme.ignored else i for i, theme in enumerate(themes.themes)]

        def fill(shard: Meanings) -> None:
            rows, places, clauses = _clauses_of(opinions, shard)
            found.themes[rows] = np.take([*shown, NO_THEME], themes_of(clauses))[places]
            found.requests[rows] = clauses.requests[places]

        themes.encoder.map_clauses(fill, tokens)
        return found


def _clauses_of(opinions: Opinions, clauses: Meanings) -> tuple[Ints, Ints, Meanings]:
    """The opinions that start within these clauses, and their places among the `Meanings`.

    Those have a clause once for each sign of its opinions.
    """
    if not len(clauses.first):
        return np.zeros(0, np.int64), np.zeros(0, np.int64), clauses
    # With another type, the search would first convert the whole column.
    ends = np.array([clauses.first[0], clauses.after[-1]], opinions.first.dtype)
    rows = np.arange(*np.searchsorted(opinions.first, ends))
    places = np.searchsorted(clauses.first, opinions.first[rows], "right") - 1
    is_within = opinions.first[rows] < clauses.after[places]
    rows = rows[is_within]
    keys, places = np.unique(3 * places[is_within] + opinions.signs[rows] + 1, return_inverse=True)
    own, signs = clauses.take(keys // 3), (keys % 3 - 1).astype(np.float32)
    # A theme is of the whole clause, so an opinion against that clause's own leaning has none.
    is_contrary = signs_of(own.scores) * signs < 0
    scores = signs * np.maximum(np.abs(own.scores), np.float32(NEUTRAL_SCORE))
    return rows, places, own._replace(scores=scores, claims=own.claims.without(is_contrary))
