"""Gathers what the report shows, and writes it into one page with its styles and scripts."""

import base64
import hashlib
import html
from importlib import resources
from string import Template
from typing import Any

from fastaspect._utils import storage
from fastaspect._utils.arrays import group_means
from fastaspect._utils.columns import Column, Entity
from fastaspect._version import __version__
from fastaspect.corpus.corpus import Corpus, require_corpus
from fastaspect.corpus.scale import Scale
from fastaspect.errors import InputError
from fastaspect.models.base.rater import Rater
from fastaspect.report.bias import bias_figure
from fastaspect.report.payload import decimals, encoded, name_of, rounded, size_of
from fastaspect.report.quotations import quotations
from fastaspect.report.standings import STEPS, Standings
from fastaspect.report.trends import Periods, trends

# Leaves room under 10 MB for the page around the data.
_DATA_BYTES = 9_500_000
_TOP_WORDS = 10
_STYLES = ("page.css", "table.css", "details.css", "media.css")
_SCRIPTS = ("common.js", "charts.js", "table.js", "details.js", "overview.js")


def write_report(
    model: Rater[Any],
    corpus: Corpus,
    path: storage.FilePath,
    *,
    periods: Column | None = None,
    title: str | None = None,
) -> None:
    """Write a report on a corpus as one HTML file that works offline.

    Parameters
    ----------
    model : a fitted model
    corpus : Corpus
        The reviews to report on. Without entities, they are taken to be about one thing.
    path : str or path
        The file is written whole or not at all.
    periods : column, optional
        A label for each review that sorts by time, such as "2024-Q1", or None for a review with
        no date. The trends come from these.
    title : str, optional

    Examples
    --------
    >>> import tempfile
    >>> import fastaspect as fa
    >>> texts = ["Spotless room, rude staff.", "Great location, but dirty."]
    >>> corpus = fa.Corpus.from_texts(texts, entities=["Fern Lodge", "Puffin Inn"])
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     fa.write_report(fa.load_pretrained("hotels"), corpus, f"{folder}/report.html")
    """
    if not isinstance(model, Rater):
        raise InputError(f"model must be a fitted model; got {type(model).__name__}")
    if not len(require_corpus(corpus)):
        raise InputError("cannot report on a corpus with no reviews")
    # Opened first, so that a wrong path fails before the work is done.
    with storage.replacing(path) as file:
        data = _gather(model, corpus, Periods.of(periods, len(corpus)))
        file.write(_page(name_of(title or "What the reviews say"), data).encode())


def _gather(model: Rater[Any], corpus: Corpus, periods: Periods) -> dict[str, Any]:
    if corpus.entities is None:
        corpus = corpus._relabelled(["All reviews"] * len(corpus))
    scale, groups = model.aspect_scale_, corpus._groups()[1]
    ratings = model.rate_entities(corpus)
    standings = Standings.of(ratings, scale)
    places = decimals(scale)
    overall = group_means(corpus.overall[:, None], groups, len(ratings))[:, 0]
    data = {
        "scale": _scale(scale),
        "overallScale": _scale(corpus.scale),
        "steps": [step * scale.star for step in STEPS],
        "aspects": [_aspect(model, aspect) for aspect in ratings.aspects],
        "averages": rounded(standings.averages, places + 2),
        "names": [_entity_name(entity) for entity in ratings.entities],
        "reviews": ratings.reviews.tolist(),
        "overall": rounded(overall, decimals(corpus.scale) + 2),
        "ratings": rounded(ratings.ratings, places + 2),
        "lower": None if ratings.lower is None else rounded(ratings.lower, places),
        "upper": None if ratings.upper is None else rounded(ratings.upper, places),
        "mentions": ratings.mentions.tolist() if ratings.mentions.any() else None,
        "levels": standings.levels.tolist(),
        "featured": [standings.featured(entity) for entity in range(len(ratings))],
        "periods": periods.names[:1] + periods.names[1:][-1:],
        "trends": trends(model, corpus, groups, periods),
        "bias": bias_figure(model, corpus, groups, ratings),
    }
    data["quotations"] = quotations(model, corpus, standings, periods, _DATA_BYTES - size_of(data))
    return data


def _scale(scale: Scale) -> dict[str, float]:
    return {"low": scale.low, "high": scale.high, "decimals": decimals(scale)}


def _aspect(model: Rater[Any], aspect: str) -> dict[str, Any]:
    name = name_of(aspect).replace("_", " ")
    words = {
        f"{role}s": [name_of(word) for word in model.top_words(aspect, _TOP_WORDS, role)]
        for role in ("head", "modifier")
    }
    return {"name": name.capitalize() if name.islower() else name, **words}


def _entity_name(entity: Entity) -> str:
    return "(no name)" if entity is None or not str(entity).strip() else name_of(entity)


def _page(title: str, data: dict[str, Any]) -> str:
    style, script = _assets(*_STYLES), _assets(*_SCRIPTS)
    return Template(_assets("report.html")).substitute(
        title=html.escape(title),
        version=__version__,
        style=style,
        style_hash=_hash(style),
        script=script,
        script_hash=_hash(script),
        data=encoded(data),
    )


def _assets(*names: str) -> str:
    folder = resources.files("fastaspect.report") / "assets"
    return "\n".join((folder / name).read_text(encoding="utf-8") for name in names)


def _hash(source: str) -> str:
    """How a Content-Security-Policy names the one style or script that it allows."""
    return "sha256-" + base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()
