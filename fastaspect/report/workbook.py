"""A report's findings and tables as the sheets of one workbook."""

from collections.abc import Iterator
from contextlib import suppress
from typing import IO, Any

import numpy as np

from fastaspect.analysis import table as analysis
from fastaspect.analysis.analysed import Analysed
from fastaspect.analysis.findings.axes import NoTimelineError
from fastaspect.analysis.findings.changes import Changes
from fastaspect.analysis.findings.comparison import Comparison, OneGroupError
from fastaspect.analysis.findings.groups import choices
from fastaspect.analysis.findings.listings import themes_table
from fastaspect.analysis.findings.summary import summary_table
from fastaspect.corpus.scale import rescaled
from fastaspect.io.chunks import TypedCells
from fastaspect.io.formats.xlsx import write_sheets
from fastaspect.io.tables import Table
from fastaspect.report.digest import digest
from fastaspect.report.privacy import Masker

_SHARES = """share share_lower share_upper others_share lower upper complaint_share complaint_lower
complaint_upper no_aspect_share""".split()  # noqa: SIM905
_FORMATS = dict.fromkeys(_SHARES, "0.0%") | dict.fromkeys(
    ("rating", "stars_lost", "stars_lost_lower", "stars_lost_upper"), "0.00"
)


def write_workbook(data: dict[str, Any], analysed: Analysed, mask: Masker, file: IO[bytes]) -> None:
    """`data` is what `gather` gave."""
    rows = [(heading, *item) for heading, items in digest(data).items() for item in items]
    sheets: dict[str, Table] = {"Findings": _typed(("heading", "finding", "quotation"), rows)}
    notes = list(data["remarks"])
    for name, table in _tables(analysed):
        sheets[name] = _masked(table, analysed, mask)
        notes += map(mask.phrase, table.remarks)
    read = f"Counts are of {data['reviews'][-1]:,} reviews, without repeated and unreadable ones."
    notes = [read, "A model sorted the sentences, and nobody has checked them.", *notes]
    sheets["Notes"] = {"note": TypedCells(dict.fromkeys(notes))}
    write_sheets({name: [table] for name, table in sheets.items()}, file, _FORMATS)


def _typed(names: tuple[str, ...], rows: list[tuple[Any, ...]]) -> Table:
    return {name: TypedCells(row[place] for row in rows) for place, name in enumerate(names)}


def _tables(analysed: Analysed) -> Iterator[tuple[str, analysis.Table]]:
    groups = choices(analysed.corpus)
    yield "Aspects", summary_table(analysed, [])
    yield "Themes", themes_table(analysed, [])
    with suppress(NoTimelineError):
        yield "Changes", Changes.by(analysed, []).table()
    if "month" in groups:
        yield "Aspects by month", summary_table(analysed, ["month"])
    with suppress(OneGroupError):
        compared = Comparison.by(analysed, ["entity"]).table()
        yield "Aspects by name", summary_table(analysed, ["entity"])
        # Every name has a row for every theme, and few of those say anything.
        yield "Differences", analysis.taken(compared, np.flatnonzero(compared.to_dict()["differs"]))


def _masked(table: analysis.Table, analysed: Analysed, mask: Masker) -> Table:
    def shown(name: str, row: int, cell: Any) -> Any:
        if not isinstance(cell, str):
            return cell
        if name == "quotation":
            return mask.among(analysed.reviews_of(analysis.behind(table, row)).tolist(), cell)
        return mask.phrase(cell) if name in ("theme", "name") else mask.label(cell)

    columns: Table = dict(table.to_dict())
    if "rating" in columns:
        scales = analysed.model.aspect_scale_, analysed.corpus.aspect_scale
        columns["rating"] = rescaled(np.asarray(columns["rating"]), *scales)
    for name, cells in columns.items():
        if np.asarray(cells).dtype == object:
            columns[name] = TypedCells(shown(name, *each) for each in enumerate(cells))
    return columns
