"""The tables that list the opinions, the themes and the matches of a search."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from fastaspect._utils.arrays import Ids, Ints, divide
from fastaspect._utils.limits import MAX_PHRASE_CHARACTERS, MAX_THEME_ROWS, check_limit
from fastaspect.analysis.analysed import Analysed
from fastaspect.analysis.findings.groups import Groups, Split, are_periods, listing_order
from fastaspect.analysis.findings.remarks import on_reading, on_search
from fastaspect.analysis.findings.shares import interval
from fastaspect.analysis.findings.stars_lost import Lost, Regression, room_sums, stars_lost
from fastaspect.analysis.findings.summary import stars_of
from fastaspect.analysis.plots import Plot
from fastaspect.analysis.spans import spans_of
from fastaspect.analysis.table import Table, objects, with_index, with_labels
from fastaspect.corpus.access import details_of
from fastaspect.errors import InputError, warn
from fastaspect.models.base.opinions import COMPLAINT, NO_ASPECT, PRAISE, SENTIMENTS, signs_of
from fastaspect.topics.search import Matches, search
from fastaspect.topics.themes import KINDS, NO_THEME


def opinions_table(analysed: Analysed, start: int = 0, stop: int | None = None) -> Table:
    """Those of the reviews from `start` to before `stop`."""
    bounds = start, len(analysed.corpus) if stop is None else stop
    rows = np.arange(*analysed.opinions.before(bounds))
    (theme_of, requests), whole = analysed.themed, analysed.opinions
    has_topic = (whole.aspects[rows] != NO_ASPECT) | (theme_of[rows] != NO_THEME)
    rows = rows[has_topic | (whole.signs[rows] != 0) | requests[rows]]
    opinions, spans = whole.take(rows), analysed.spans(rows)
    themes = objects([*(theme.name for theme in analysed.themes.themes), None])
    columns = {
        "review": opinions.reviews.astype(np.int64),
        "aspect": objects([*analysed.model.aspects_, None])[opinions.aspects],
        "sentiment": objects(list(SENTIMENTS.values()))[opinions.signs - COMPLAINT],
        "score": opinions.scores.astype(np.float64),
        "theme": themes[theme_of[rows]],
        "start": spans[:, 0].astype(np.int64),
        "end": spans[:, 1].astype(np.int64),
        "text": clause_texts(analysed.texts, opinions.reviews, spans),
        "repeated": analysed.repeated[opinions.reviews],
        "request": requests[rows],
    }
    table = Table(columns, lambda row: rows[row : row + 1])
    return indexed(analysed, table, opinions.reviews, as_columns=True)


def search_table(analysed: Analysed, phrase: str) -> Table:
    if not isinstance(phrase, str) or not phrase.strip():
        raise InputError(f"give a phrase to search for; got {phrase!r:.40}")
    check_limit("the length of the phrase", len(phrase), MAX_PHRASE_CHARACTERS)
    tokens, encoder = analysed.tokens, analysed.encoder
    if not encoder.reads(tokens.main_language()) and analysed.counted.any():
        encoder = analysed.themes.encoder
    found = search(tokens, phrase, encoder)
    found = Matches._make(column[analysed.counted[found.reviews]] for column in found)
    spans = spans_of(analysed.texts, tokens, found.first, found.after).astype(np.int64)
    columns = {
        "review": found.reviews,
        "start": spans[:, 0],
        "end": spans[:, 1],
        "text": clause_texts(analysed.texts, found.reviews, spans),
        "sentiment": objects(list(SENTIMENTS.values()))[signs_of(found.scores) - COMPLAINT],
        "score": found.fits.astype(np.float64).clip(0, 1),
        "exact": found.exact,
    }
    order, exact = np.argsort(-found.fits, kind="stable"), len(set(found.reviews[found.exact]))
    remark = on_search(exact, len(set(found.reviews)) - exact, int(analysed.counted.sum()))
    table = Table({name: column[order] for name, column in columns.items()}, None, [remark])
    return indexed(analysed, table, found.reviews[order], as_columns=True)


def indexed(analysed: Analysed, table: Table, reviews: Ints, *, as_columns: bool) -> Table:
    """A table whose rows are of these reviews, with the index of the frame that they came from."""
    if (index := details_of(analysed.corpus).index) is None:
        return table
    if not index.is_unique:
        warn(
            "the frame's index has a label more than once, so a join on it would mismatch rows; "
            "call reset_index first, or go by position"
        )
    return with_index(table, index.take(reviews), as_columns=as_columns)


def clause_texts(texts: Sequence[str], reviews: Ints, spans: Ids | Ints) -> NDArray[np.object_]:
    """The rows of one clause share one string."""
    places = np.column_stack([reviews, spans])
    is_new = np.diff(places, axis=0, prepend=-1).any(axis=1)
    found, last, text = [], -1, ""
    for review, start, end in zip(
        *(column.data for column in places[is_new].T.copy()), strict=True
    ):
        if review != last:
            last, text = review, texts[review]
        found.append(text[start:end])
    return objects(found).take(np.cumsum(is_new) - 1)


def lost_to_themes(analysed: Analysed, groups: Ints, n_groups: int) -> Lost:
    """For each of `Analysed.theme_topics`, with a last row for all groups together."""
    opinions, topics, stars = analysed.opinions, analysed.theme_topics, stars_of(analysed)
    unthemed = (analysed.theme_of == NO_THEME) & analysed.counted[opinions.reviews]
    others = [np.flatnonzero(unthemed & (opinions.signs == sign)) for sign in (COMPLAINT, PRAISE)]
    said = [topic.reviews for topic in topics] + list(map(analysed.reviews_of, others))
    is_complaint = np.array([topic.sign == COMPLAINT for topic in topics], np.bool_)
    complaints = [topic.reviews[: None if topic.sign == COMPLAINT else 0] for topic in topics]
    sums = room_sums(complaints, stars, analysed.counted, groups, n_groups)
    regression = Regression.of(said, stars, analysed.counted)
    lost = stars_lost(regression, np.concatenate([sums, sums.sum(axis=0, keepdims=True)]))
    return Lost._make(np.where(is_complaint, part, np.nan) for part in lost)


def themes_table(analysed: Analysed, names: list[str]) -> Table:
    """Every group has a row for every theme, so that one can be followed through its absence."""
    topics, groups = analysed.theme_topics, Groups.of(analysed.corpus, names)
    check_limit("the number of groups times themes", len(groups) * len(topics), MAX_THEME_ROWS)
    lost = lost_to_themes(analysed, groups.of_review, len(groups))
    counts = np.zeros((len(groups), len(topics)), np.int64)
    for number, topic in enumerate(topics):
        counts[:, number] = np.bincount(groups.of_review[topic.reviews], minlength=len(groups))
    largest = np.argsort(-counts.sum(axis=0), kind="stable")[: np.count_nonzero(counts.any(axis=0))]
    periods = are_periods(analysed.corpus, names)
    listed = listing_order(groups.keys, periods)
    cells = np.repeat(listed, len(largest)), np.tile(largest, len(listed))
    totals = np.bincount(groups.of_review[analysed.counted], minlength=len(groups))[cells[0]]
    themes, (lower, upper) = analysed.themes.themes, interval(counts[cells], totals)
    owners = groups.of_review[analysed.opinions.reviews]
    splits = {t: Split.of(own := topics[t].opinions, owners[own], len(groups)) for t in largest}
    behind = [splits[theme].part(int(group)) for group, theme in zip(*cells, strict=True)]
    columns = {
        "theme": objects([theme.name for theme in themes])[cells[1]],
        "sentiment": objects([KINDS[topic.sign] for topic in topics])[cells[1]],
        "aspect": objects([theme.aspect for theme in themes])[cells[1]],
        "reviews": counts[cells],
        "share": divide(counts[cells], totals, np.nan),
        "share_lower": lower,
        "share_upper": upper,
        "stars_lost": lost.stars[cells],
        "stars_lost_lower": lost.lower[cells],
        "stars_lost_upper": lost.upper[cells],
        "quotation": objects(analysed.best_quotations(behind)),
        "new": np.array([theme.is_new for theme in themes], np.bool_)[cells[1]],
    }
    labelled = with_labels(groups.columns(cells[0]), columns)
    plot = Plot("theme", ("share", "share_lower", "share_upper"), periods)
    return Table(labelled, behind.__getitem__, on_reading(analysed), plot)
