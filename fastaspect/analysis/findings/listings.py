"""The tables that list the opinions and the themes."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from fastaspect._utils.arrays import Ids, Ints, divide
from fastaspect.analysis.analysed import Analysed
from fastaspect.analysis.findings.stars_lost import Regression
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


def themes_table(analysed: Analysed) -> Table:
    opinions, topics = analysed.opinions, analysed.theme_topics
    unthemed = (analysed.theme_of == NO_THEME) & analysed.counted[opinions.reviews]
    others = [np.flatnonzero(unthemed & (opinions.signs == sign)) for sign in (COMPLAINT, PRAISE)]
    said = [topic.reviews for topic in topics] + list(map(analysed.reviews_of, others))
    costs = Regression.of(said, analysed.corpus.overall, analysed.counted).costs()
    sizes = np.array([len(topic.reviews) for topic in topics], np.int64)
    order = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]
    shown, share = [topics[i] for i in order], divide(sizes[order], analysed.counted.sum(), np.nan)
    aspects = [*analysed.model.aspects_, None]
    is_complaint = np.array([topic.sign == COMPLAINT for topic in shown], np.bool_)
    columns = {
        "theme": objects([topic.name for topic in shown]),
        "sentiment": objects([SENTIMENTS[topic.sign] for topic in shown]),
        "aspect": objects([aspects[analysed.themes.themes[i].aspect] for i in order]),
        "reviews": sizes[order],
        "share": share,
        "stars_lost": np.where(is_complaint, share * costs[order], np.nan),
        "quotation": objects(analysed.best_quotations([topic.opinions for topic in shown])),
    }
    return Table(columns, lambda row: shown[row].opinions)
