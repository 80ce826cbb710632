"""Writes the report's contents into one page with its styles and scripts."""

import base64
import hashlib
import html
from importlib import resources
from string import Template
from typing import Any

from fastaspect._utils import storage
from fastaspect._utils.columns import Column
from fastaspect._version import __version__
from fastaspect.analysis.trend import Periods
from fastaspect.corpus.corpus import Corpus, require_corpus
from fastaspect.errors import InputError
from fastaspect.models.base.rater import Rater, require_model
from fastaspect.report.contents import gather
from fastaspect.report.payload import encoded, name_of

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
    require_model(model)
    if not len(require_corpus(corpus)):
        raise InputError("cannot report on a corpus with no reviews")
    # Opened first, so that a wrong path fails before the work is done.
    with storage.replacing(path) as file:
        data = gather(model, corpus, Periods.of(periods, len(corpus)))
        file.write(_page(name_of(title or "What the reviews say"), data).encode())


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
