"""What the commands of findings share: one reading of the files, and their tables."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

import numpy as np

from fastaspect.analysis import table as analysis
from fastaspect.api.findings import Findings
from fastaspect.cli import inputs, models, output
from fastaspect.cli.console import note
from fastaspect.cli.groups import entities_of, is_period
from fastaspect.errors import InputError
from fastaspect.io.batches import Batch
from fastaspect.io.cells import as_labels
from fastaspect.io.roles.dates import require_dates
from fastaspect.io.tables import Table

GROUPS = "entity, day, week, month, quarter, year or any column"
# A column is offered for --by if it has at most this many values, each in about this many rows.
_MOST_VALUES, _ROWS_A_VALUE = 200, 3


@dataclass
class Source:
    """What the files held besides the corpus.

    `by` has the names to group by as the corpus knows them, and `entity` is the header of the
    entities. `groupings` are the other columns that could serve as groups.
    """

    by: list[str] = field(default_factory=list)
    entity: str | None = None
    groupings: list[str] = field(default_factory=list)

    def table(self, found: analysis.Table) -> Table:
        """Labels and texts become lists, which the writers keep from being taken for formulas."""
        table: Table = {}
        for name, cells in (columns := found.to_dict()).items():
            is_entity = name == "entity" and self.entity not in (None, *columns)
            header = str(self.entity) if is_entity else name
            table[header] = cells.tolist() if cells.dtype == object else cells
        return table

    def advice(self) -> str:
        names = ", ".join(map(repr, self.groupings[:12]))
        return f"--by can be {names}" if names else "no other column has values that repeat"


def add_arguments(parser: ArgumentParser, by: str | None = None) -> None:
    """`by` is the help of that flag, if the command has it."""
    models.add_model(parser)
    models.add_themes(parser)
    if by:
        parser.add_argument("--by", metavar="GROUP", action="append", default=[], help=by)
    output.add_table_output(parser)
    inputs.add_files(parser)


@contextmanager
def reading(
    arguments: Namespace, *, visit: Callable[[Batch], None] = lambda _: None
) -> Iterator[tuple[Findings, Source]]:
    """Read the files. The texts of a large one wait on disk until the block ends."""
    source, by = Source(), list(dict.fromkeys(getattr(arguments, "by", ())))
    periods: set[str] = set()
    # Files may spell a header differently, and the first one's spelling stands.
    names: dict[str, str] = {}

    def with_columns(batch: Batch) -> Batch:
        chunk, layout = batch.chunk, batch.layout
        if not source.by and not source.groupings:
            periods.update(name for name in by if is_period(name, chunk, layout))
            source.groupings = _groupings(batch)
        if layout.entity is not None:
            source.entity = source.entity or chunk.header[layout.entity]
        if "entity" in by:
            entities_of(batch)
        if periods:
            require_dates(chunk, layout, batch.options)
        columns = {}
        for name in (name for name in by if name != "entity" and name not in periods):
            index = chunk.require(name)
            columns[names.setdefault(name, chunk.header[index])] = as_labels(chunk.column(index))
        source.by = [names.get(name, name) for name in by]
        visit(batch)
        return replace(batch, details=replace(batch.details, columns=columns))

    with models.reading_whole(arguments, visit=with_columns) as (model, corpus):
        if periods and corpus.dates is None:
            raise InputError(f"--by {min(periods)} needs dates, and none could be read")
        found = Findings(models.analysed(model, corpus, arguments))
        _count_reviews(found)
        yield found, source


def _count_reviews(found: Findings) -> None:
    if not found.reviews:
        raise InputError(
            "no review has text in a language that the model reads: is this the text column?"
        )
    empty = int(np.sum(np.diff(found._analysed.tokens.offsets) == 0))
    counts = {"repeated": found.repeated, "empty": empty}
    counts["in a language that the model lacks"] = found.unreadable - empty
    if left_out := ", ".join(f"{count:,} {kind}" for kind, count in counts.items() if count):
        plural = "s" * (found.reviews > 1)
        note(f"Findings rest on {found.reviews:,} review{plural}, without {left_out}")


def _groupings(batch: Batch) -> list[str]:
    chunk, layout = batch.chunk, batch.layout
    most = min(_MOST_VALUES, max(len(chunk) // _ROWS_A_VALUE, 2))
    taken = {*layout.text, layout.title, layout.overall, layout.entity}
    return [
        name
        for index, name in enumerate(chunk.header)
        if name and index not in taken and 1 < len(set(as_labels(chunk.column(index)))) <= most
    ]
