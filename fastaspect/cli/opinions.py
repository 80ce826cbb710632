"""List every clause that praises, complains or mentions an aspect, to take elsewhere."""

from argparse import ArgumentParser, Namespace

from fastaspect.cli import findings, inputs, output, tables
from fastaspect.cli.console import note
from fastaspect.io.tables import Table

_BRIEF = ("review_number", "aspect", "sentiment", "theme", "text")


def add_arguments(parser: ArgumentParser) -> None:
    inputs.add_keep(parser)
    findings.add_arguments(parser)


def run(arguments: Namespace) -> None:
    reviews: list[Table] = []
    found, source = findings.read(
        arguments, visit=lambda batch: reviews.append(tables.about_reviews(batch, arguments.keep))
    )
    parts = tables.opinions(reviews, source.table(found.opinions()))
    output.emit(parts, arguments.output, lambda table: {name: table[name] for name in _BRIEF})
    if output.on_terminal(arguments.output):
        note("Write the table with -o FILE to get every column.")
