"""List the (head, modifier) phrases of each review, such as (room, clean)."""

from argparse import ArgumentParser, Namespace

from fastaspect.cli import inputs, output, tables


def add_arguments(parser: ArgumentParser) -> None:
    inputs.add_keep(parser)
    output.add_table_output(parser)
    inputs.add_files(parser)


def run(arguments: Namespace) -> None:
    with inputs.reading(arguments.files, inputs.text_options(arguments)) as reader:
        output.emit(tables.phrases(reader, arguments.keep), arguments.output)
