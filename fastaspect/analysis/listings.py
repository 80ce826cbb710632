"""The tables that list the opinions and the themes."""

import numpy as np

from fastaspect._utils.arrays import divide
from fastaspect.analysis.analysed import Analysed
from fastaspect.analysis.opinions import COMPLAINT, NO_THEME, PRAISE, SENTIMENTS
from fastaspect.analysis.stars_lost import Regression
from fastaspect.analysis.table import Table, objects


def opinions_table(analysed: Analysed) -> Table:
    opinions, texts = analysed.opinions, analysed.texts
    starts, ends = analysed.spans(np.arange(len(opinions.reviews))).T.astype(np.int64)
    places = zip(
        *map(memoryview, map(np.ascontiguousarray, (opinions.reviews, starts, ends))), strict=True
    )
    columns = {
        "review": opinions.reviews,
        "aspect": objects([*analysed.model.aspects_, None])[opinions.aspects],
        "sentiment": objects(list(SENTIMENTS.values()))[opinions.signs - COMPLAINT],
        "score": opinions.scores.astype(np.float64),
        "theme": objects([*(t.name for t in analysed.themes.themes), None])[analysed.theme_of],
        "start": starts,
        "end": ends,
        "text": objects([texts[review][start:end] for review, start, end in places]),
        "repeated": analysed.repeated[opinions.reviews],
    }
    return Table(columns, lambda row: np.array([row]))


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
