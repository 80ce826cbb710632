"""Find who says something, in those words or in others."""

from argparse import ArgumentParser, Namespace

from fastaspect.cli import digest, findings, inputs, models, output
from fastaspect.cli.console import note


def add_arguments(parser: ArgumentParser) -> None:
    models.add_network(parser)
    output.add_table_output(parser)
    inputs.add_files(parser)
    parser.add_argument(
        "phrase", metavar="PHRASE", help='what to look for, such as "charged twice"'
    )
    # A search does not depend on the aspects, so none need be proposed.
    parser.set_defaults(
        seeds="quality,", model=None, save_seeds=None, themes=None, save_themes=None
    )


def run(arguments: Namespace) -> None:
    with findings.reading(arguments) as (found, source):
        matches = found.search(arguments.phrase)
    if output.on_terminal(arguments.output):
        digest.show_matches(matches)
    else:
        output.emit([source.table(matches)], arguments.output)
    digest.show_remarks(matches)
    if output.on_terminal(arguments.output) and len(matches):
        note("Write the table with -o FILE to get every clause.")
