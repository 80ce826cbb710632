"""List every clause that praises, complains or mentions an aspect, to take elsewhere."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from itertools import pairwise

from fastaspect._utils.arrays import offsets_of
from fastaspect.analysis.analysed import Analysed
from fastaspect.analysis.findings.listings import opinions_table
from fastaspect.cli import findings, inputs, output, tables
from fastaspect.cli.console import note
from fastaspect.io.batches import Batch
from fastaspect.io.tables import Table

_BRIEF = ("review_number", "aspect", "sentiment", "theme", "text")


def add_arguments(parser: ArgumentParser) -> None:
    inputs.add_keep(parser)
    findings.add_arguments(parser)


def run(arguments: Namespace) -> None:
    reviews: list[Table] = []

    def visit(batch: Batch) -> None:
        reviews.append(tables.about_reviews(batch, arguments.keep))

    def parts(analysed: Analysed, source: findings.Source) -> Iterator[Table]:
        """A batch at a time, since all the opinions take several times the memory of the file."""
        bounds = offsets_of([len(about["review_number"]) for about in reviews]).tolist()
        for about, (start, stop) in zip(reviews, pairwise(bounds), strict=True):
            found = source.table(opinions_table(analysed, start, stop))
            yield tables.opinions(about, start, found)

    with findings.reading(arguments, visit=visit) as (found, source):
        output.emit(
            parts(found._analysed, source),
            arguments.output,
            lambda table: {name: table[name] for name in _BRIEF},
        )
    if output.on_terminal(arguments.output):
        note("Write the table with -o FILE to get every column.")
