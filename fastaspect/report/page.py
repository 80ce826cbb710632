"""Writes the report's contents into one page with its styles and scripts."""

import base64
import hashlib
import html
from collections.abc import Sequence
from importlib import resources
from string import Template
from typing import Any, NamedTuple

from fastaspect._utils import storage
from fastaspect._utils.columns import Column
from fastaspect._version import __version__
from fastaspect.analysis.analysed import Analysed
from fastaspect.corpus.access import content_of
from fastaspect.corpus.corpus import Corpus, require_corpus
from fastaspect.errors import InputError
from fastaspect.models.base.rater import Rater, require_model
from fastaspect.report.contents import gather
from fastaspect.report.digest import digest
from fastaspect.report.payload import encoded, name_of
from fastaspect.topics.saved import read_themes

_STYLES = ("page.css", "findings.css", "charts.css", "table.css", "media.css")
_SCRIPTS = (
    "common.js", "evidence.js", "findings.js", "aspects.js", "charts.js", "trends.js", "table.js",
    "about.js", "main.js",
)  # fmt: skip


class Source(NamedTuple):
    """Each file's name with its first review, and how the reviews were selected."""

    files: Sequence[tuple[str, int]] = ()
    selection: Sequence[str] = ()


def write_report(
    model: Rater[Any],
    corpus: Corpus,
    path: storage.FilePath,
    *,
    periods: Column | None = None,
    title: str | None = None,
    keep_details: bool = False,
    themes: storage.FilePath | None = None,
) -> None:
    """Write the findings in a corpus, with their evidence, as one HTML file that works offline.

    Parameters
    ----------
    model : a fitted model
        One that gives no evidence gets a report of ratings alone.
    corpus : Corpus
        The reviews to report on. Without entities, they are taken to be about one thing.
    path : str or path
        The file is written whole or not at all.
    periods : column, optional
        A label for each review that sorts by time, such as "2024-Q1", or None for a review with
        no date. Trends and changes then follow these, and not the corpus's dates.
    title : str, optional
    keep_details : bool
        True keeps e-mail addresses, and phone, card, order and policy numbers, which are otherwise
        masked. Names and postal addresses in the reviews are never masked.
    themes : str or path, optional
        A file that `Findings.save_themes` wrote, whose themes are kept.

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
        saved, has_texts = themes and read_themes(themes), content_of(corpus).source != "tokens"
        analysed = Analysed.of(model, corpus, saved or None) if has_texts else None
        data = gather(model, corpus, analysed, periods, keep_details=keep_details)
        file.write(page_of(data, title, Source()))


def page_of(data: dict[str, Any], title: str | None, source: Source) -> bytes:
    files = [[name_of(name), first] for name, first in source.files]
    data = data | {"files": files, "selection": list(map(name_of, source.selection))}
    style, script = _assets(*_STYLES), _assets(*_SCRIPTS)
    return (
        Template(_assets("report.html"))
        .substitute(
            title=html.escape(name_of(title or "What the reviews say")),
            digest=_digest(data),
            version=__version__,
            style=style,
            style_hash=_hash(style),
            script=script,
            script_hash=_hash(script),
            data=encoded(data),
        )
        .encode()
    )


def _digest(data: dict[str, Any]) -> str:
    lines = [f"<p>{html.escape(remark)}</p>" for remark in data["remarks"]]
    for heading, items in digest(data).items():
        lines.append(f"<h2>{heading}</h2>")
        for sentence, quotation in items:
            quoted = f" <q>{html.escape(quotation)}</q>" if quotation else ""
            lines.append(f"<p>{html.escape(sentence)}{quoted}</p>")
    return "\n".join(lines)


def _assets(*names: str) -> str:
    folder = resources.files("fastaspect.report") / "assets"
    return "\n".join((folder / name).read_text(encoding="utf-8") for name in names)


def _hash(source: str) -> str:
    """How a Content-Security-Policy names the one style or script that it allows."""
    return "sha256-" + base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()
