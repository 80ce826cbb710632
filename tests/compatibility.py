"""What a saved model or corpus does, as plain values that can be stored beside it."""

from pathlib import Path

import numpy as np

import fastaspect as fa
from fastaspect.corpus.access import content_of

FIXTURES = Path(__file__).parent / "fixtures"
TEXTS = ["Great location, but the room was small.", "Rude staff. Café closed.", ""]
PHRASES = [[("location", "great"), ("room", "small")], [("staff", "rude")], []]


def probe(source):
    ratings = [4, None, 1], ["Thrifty Puffin Inn", "new", "new"]
    if source == "phrases":
        return fa.Corpus.from_phrases(PHRASES, *ratings)
    return fa.Corpus.from_texts(TEXTS, *ratings)


def detailed():
    """With dates, a further column and two languages, and without its texts."""
    return fa.Corpus.from_texts(
        [*TEXTS, "Das Zimmer ist nicht gut, aber die Leute sind sehr gut."],
        language="auto",
        keep_text=False,
        dates=["2024-02-29", None, "2025-01-01", "2025-01-02"],
        columns={"version": ["1.10", None, "2", "2"]},
    )


def behaviour(saved):
    """Values that must stay equal under "exact", and numbers that must stay close under "close"."""
    if isinstance(saved, fa.Findings):
        tables = saved.tags(), saved.opinions(), saved.summary("month"), saved.themes()
        columns = [c for t in tables for name, c in t.to_dict().items() if name != "quotation"]
        numbers = [np.nan_to_num(column, nan=-1) for column in columns if column.dtype.kind == "f"]
        exact = [column.tolist() for column in columns if column.dtype.kind != "f"]
        return {"exact": exact, "close": np.concatenate(numbers).tolist()}
    if isinstance(saved, fa.Corpus):
        ratings = np.column_stack([saved.overall, *saved.aspect_ratings.values()])
        exact = [saved.texts, saved.entities, list(saved.aspect_ratings), saved.language]
        tokens = content_of(saved).tokens()
        exact += [
            saved.scale,
            saved.aspect_scale,
            [tokens.words[code >> 4] for code in tokens.codes],
        ]
        if saved.dates is not None:
            exact += [saved.dates.astype(str).tolist(), saved.columns, tokens.languages.tolist()]
        return {"exact": exact, "close": np.nan_to_num(ratings, nan=-1).ravel().tolist()}
    tables = [saved.predict(probe(source)) for source in ("texts", "phrases")]
    if isinstance(saved, fa.GeneralRater):
        tables.append(saved.predict(detailed()))
    tables += saved.rate_entities(probe("texts")).to_dict().values()
    exact = [type(saved).__name__, saved.aspects_, saved.n_iter_, saved.top_words("room", 3)]
    exact.append([phrase[:2] for phrase in saved.top_phrases("service", 2)])
    return {"exact": exact, "close": np.concatenate([t.ravel() for t in tables]).tolist()}
