"""The tables that list the opinions and the themes."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from fastaspect._utils.arrays import Ids, Ints, divide
from fastaspect.analysis.analysed import Analysed
from fastaspect.analysis.findings.remarks import on_reading
from fastaspect.analysis.findings.stars_lost import Lost, Regression, room_sums, stars_lost
from fastaspect.analysis.findings.summary import stars_of
from fastaspect.analysis.opinions import COMPLAINT, NO_THEME, PRAISE, SENTIMENTS
from fastaspect.analysis.table import Table, objects


def opinions_table(analysed: Analysed, start: int = 0, stop: int | None = None) -> Table:
    """Those of the reviews from `start` to before `stop`."""
    bounds = start, len(analysed.corpus) if stop is None else stop
    rows = np.arange(*np.searchsorted(analysed.opinions.reviews, bounds))
    opinions, spans = analysed.opinions.take(rows), analysed.spans(rows)
    themes = objects([*(theme.name for theme in analysed.themes.themes), None])
    columns = {
        "review": opinions.reviews,
        "aspect": objects([*analysed.model.aspects_, None])[opinions.aspects],
        "sentiment": objects(list(SENTIMENTS.values()))[opinions.signs - COMPLAINT],
        "score": opinions.scores.astype(np.float64),
        "theme": themes[analysed.theme_of[rows]],
        "start": spans[:, 0].astype(np.int64),
        "end": spans[:, 1].astype(np.int64),
        "text": _texts(analysed.texts, opinions.reviews, spans),
        "repeated": analysed.repeated[opinions.reviews],
    }
    first = int(rows[0]) if len(rows) else 0
    return Table(columns, lambda row: np.array([first + row]))


def _texts(texts: Sequence[str], reviews: Ints, spans: Ids) -> NDArray[np.object_]:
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


def themes_table(analysed: Analysed) -> Table:
    topics = analysed.theme_topics
    lost = lost_to_themes(analysed, np.zeros(len(analysed.corpus), np.int64), 1)
    sizes = np.array([len(topic.reviews) for topic in topics], np.int64)
    order = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]
    shown, share = [topics[i] for i in order], divide(sizes[order], analysed.counted.sum(), np.nan)
    aspects = [*analysed.model.aspects_, None]
    columns = {
        "theme": objects([topic.name for topic in shown]),
        "sentiment": objects([SENTIMENTS[topic.sign] for topic in shown]),
        "aspect": objects([aspects[analysed.themes.themes[i].aspect] for i in order]),
        "reviews": sizes[order],
        "share": share,
        "stars_lost": lost.stars[-1, order],
        "stars_lost_lower": lost.lower[-1, order],
        "stars_lost_upper": lost.upper[-1, order],
        "quotation": objects(analysed.best_quotations([topic.opinions for topic in shown])),
    }
    return Table(columns, lambda row: shown[row].opinions, on_reading(analysed))
