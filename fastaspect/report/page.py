"""Writes the report's contents into one page with its styles and scripts."""

import base64
import hashlib
import html
from collections.abc import Sequence
from pathlib import PurePath
from string import Template
from typing import IO, Any, NamedTuple

from fastaspect._utils import storage
from fastaspect._utils.columns import Column
from fastaspect._version import __version__
from fastaspect.analysis.analysed import Analysed
from fastaspect.analysis.findings.phrasing import counted, listed
from fastaspect.corpus.access import content_of
from fastaspect.corpus.corpus import Corpus, require_corpus
from fastaspect.errors import InputError, import_extra
from fastaspect.io.compression import COMPRESSIONS
from fastaspect.io.sources import STANDARD_STREAM, source_name
from fastaspect.models.base.rater import Rater, require_model
from fastaspect.report import bundle
from fastaspect.report.contents import EVERYTHING, NO_NAME, gather
from fastaspect.report.digest import digest
from fastaspect.report.payload import name_of, packed
from fastaspect.report.privacy import Masker
from fastaspect.report.workbook import write_workbook
from fastaspect.topics.saved import read_themes

_LONGEST_TITLE = 45


class Options(NamedTuple):
    """`files` has each file's name with its first review, and `selection` how they were chosen."""

    as_workbook: bool = False
    title: str | None = None
    keep_details: bool = False
    quotations_only: bool = False
    periods: Column | None = None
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
    quotations_only: bool = False,
    themes: storage.FilePath | None = None,
) -> None:
    """Write the findings in a corpus, with their evidence, as one HTML file that works offline.

    The page holds the reviews, so that its reader can search and filter them.

    Parameters
    ----------
    model : a fitted model
        One that gives no evidence gets a report of ratings alone.
    corpus : Corpus
        The reviews to report on. Without entities, they are taken to be about one thing.
    path : str or path
        The file is written whole or not at all. A name in .xlsx gets the tables as a workbook.
    periods : column, optional
        A label for each review that sorts by time, such as "2024-Q1", or None for a review with
        no date. Trends and changes then follow these, and not the corpus's dates.
    title : str, optional
    keep_details : bool
        True keeps e-mail addresses, phone, card, order and policy numbers, and the name that a
        column of people gives for a review, which are otherwise masked. Other names never are.
    quotations_only : bool
        True leaves the reviews out, but for the sentences that the findings quote.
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
        options = Options(is_workbook(path), title, keep_details, quotations_only, periods)
        analysed = Analysed.of(model, corpus, saved or None) if has_texts else None
        write(file, model, corpus, analysed, options)


def is_workbook(path: storage.FilePath) -> bool:
    """It refuses now a workbook that could not be written."""
    return PurePath(path).suffix.lower() == ".xlsx" and bool(import_extra("openpyxl", "xlsx"))


def write(
    file: IO[bytes], model: Rater[Any], corpus: Corpus, analysed: Analysed | None, options: Options
) -> dict[str, Any]:
    """Returns what `gather` gave."""
    holds = not (options.quotations_only or options.as_workbook)
    keeps = options.keep_details
    data = gather(model, corpus, analysed, options.periods, keep_details=keeps, hold_reviews=holds)
    if not options.as_workbook:
        file.write(_page(data, options))
    elif analysed is None or data["coverage"] is None:
        raise InputError("a workbook needs the texts, and a model that gives evidence")
    else:
        write_workbook(data, analysed, Masker(corpus, keeps), file)
    return data


def _page(data: dict[str, Any], options: Options) -> bytes:
    files = [[name_of(name), first] for name, first in options.files]
    data = data | {"files": files, "selection": list(map(name_of, options.selection))}
    style, script, store = bundle.style(), bundle.script(), data.pop("store", "")
    return (
        Template(bundle.asset("report.html"))
        .substitute(
            title=html.escape(name_of(options.title or _title(data))),
            digest=_digest(data),
            version=__version__,
            style=style,
            style_hash=_hash(style),
            script=script,
            script_hash=_hash(script),
            data=packed(data),
            store=store,
        )
        .encode()
    )


def _title(data: dict[str, Any]) -> str:
    """The few things under review, or else the file."""
    names = [name for name in data["names"] if name not in (EVERYTHING, NO_NAME)]
    is_short = len(names) == 1 or len(listed(names)) <= _LONGEST_TITLE
    if names and len(names) == len(data["names"]) and is_short:
        return f"Reviews of {listed(names)}"
    if not data["files"] or data["files"][0][0] == source_name(STANDARD_STREAM):
        return "What the reviews say"
    path, more = PurePath(data["files"][0][0]), len(data["files"]) - 1
    stem = (path.with_suffix("") if path.suffix.lower() in COMPRESSIONS else path).stem
    return f"Reviews in {stem}" + f" and {counted(more, 'more file')}" * (more > 0)


def _digest(data: dict[str, Any]) -> str:
    lines = [f"<p>{html.escape(remark)}</p>" for remark in data["remarks"]]
    for heading, items in digest(data).items():
        lines.append(f"<h2>{heading}</h2>")
        for sentence, quotation in items:
            quoted = f" <q>{html.escape(quotation)}</q>" if quotation else ""
            lines.append(f"<p>{html.escape(sentence)}{quoted}</p>")
    return "\n".join(lines)


def _hash(source: str) -> str:
    """How a Content-Security-Policy names the one style or script that it allows."""
    return "sha256-" + base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()
