"""Rate each entity, review, period or other group on every aspect."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from fastaspect.cli import inputs, models, output, tables
from fastaspect.cli.console import note
from fastaspect.cli.groups import Groups
from fastaspect.corpus.dates import PERIODS
from fastaspect.errors import InputError
from fastaspect.io.writers import Table

_DETAILS = ("_mentions", "_lower", "_upper")


def add_arguments(parser: ArgumentParser) -> None:
    models.add_model(parser)
    parser.add_argument(
        "--by",
        metavar="GROUP",
        action="append",
        default=[],
        help="entity, review, day, week, month, quarter, year or any column (repeatable; entity if "
        "there is such a column, else review)",
    )
    inputs.add_keep(parser)
    output.add_table_output(parser)
    inputs.add_files(parser)


def run(arguments: Namespace) -> None:
    by, keep = arguments.by, arguments.keep
    if "review" in by and len(set(by)) > 1:
        raise InputError("--by review goes with no other --by; copy columns with --keep")
    if keep and by and "review" not in by:
        raise InputError("--keep goes with --by review; to group by a column too, give it to --by")
    with models.reading(arguments, by_period=not set(by).isdisjoint(PERIODS)) as (
        model,
        reader,
        rest,
    ):
        view = _TerminalView(model.aspects_)
        first = next(rest)
        batches = chain([first], rest)
        by = by or ["review" if keep or first.entities is None else "entity"]
        if "entity" in by and first.entities is None:
            note("No column names an entity, so all reviews count as one; --entity names a column.")
            by = [name for name in by if name != "entity"]
        scale = reader.ratings.settle()[1].upright
        if "review" in by:
            parts: Iterable[Table] = tables.rate_reviews(model, batches, keep)
        elif by:
            groups = Groups(by)
            parts = [tables.rate_groups(model, batches, groups, scale)]
        else:
            parts = [tables.rate_whole(model, batches, scale)]
        output.emit(parts, arguments.output, view.brief)
    if view.has_brackets:
        note("A rating in brackets is only expected: the text does not mention that aspect.")
    if output.on_terminal(arguments.output):
        note("Write the table with -o FILE to get every column.")


@dataclass
class _TerminalView:
    aspects: Sequence[str]
    has_brackets: bool = False

    def brief(self, table: Table) -> Table:
        """The labels and the ratings, with brackets in place of the counts of mentions."""
        details = {aspect + suffix for aspect in self.aspects for suffix in _DETAILS}
        brief = {name: cells for name, cells in table.items() if name not in details}
        for aspect in self.aspects:
            mentions = table[f"{aspect}_mentions"]
            self.has_brackets |= not all(mentions)
            pairs = zip(np.asarray(table[aspect]), mentions, strict=True)
            brief[aspect] = np.array([f"{r:.2f} " if count else f"({r:.2f})" for r, count in pairs])
        return brief
