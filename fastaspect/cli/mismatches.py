"""List the reviews whose overall rating disagrees with their text."""

from argparse import ArgumentParser, Namespace

from fastaspect.cli import inputs, models, output, tables
from fastaspect.cli.console import note
from fastaspect.errors import InputError


def add_arguments(parser: ArgumentParser) -> None:
    models.add_model(parser)
    parser.add_argument(
        "--gap",
        metavar="POINTS",
        type=float,
        help="the least difference to list, on the overall scale (1.5 on a scale of 1-5)",
    )
    inputs.add_keep(parser)
    output.add_table_output(parser)
    inputs.add_files(parser)


def run(arguments: Namespace) -> None:
    if arguments.gap is not None and not arguments.gap >= 0:
        raise InputError(f"--gap must be at least 0; got {arguments.gap:g}")
    if arguments.model is None and arguments.seeds is None:
        # The overall rating does not depend on the aspects, so none need be proposed.
        arguments.seeds = "quality,"
    with models.reading(arguments) as (model, _, batches):
        table = tables.mismatches(model, batches, arguments.keep, arguments.gap)
    output.emit([table], arguments.output, decimals=1)
    if not len(table["gap"]):
        note("No review disagrees with its text by that much; a smaller --gap lists more.")
