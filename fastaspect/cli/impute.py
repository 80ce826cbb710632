"""Fill in the missing aspect ratings of a file, and mark which are predicted."""

from argparse import ArgumentParser, Namespace

import numpy as np

from fastaspect.cli import inputs, models, output, tables
from fastaspect.cli.console import note
from fastaspect.io.writers import Table

_MARK = "_predicted"


def add_arguments(parser: ArgumentParser) -> None:
    models.add_model(parser)
    output.add_table_output(parser)
    inputs.add_files(parser)


def run(arguments: Namespace) -> None:
    with models.reading(arguments, need_ratings=True) as (model, _, batches):
        output.emit(tables.impute(model, batches), arguments.output, _for_terminal)
    if output.on_terminal(arguments.output):
        note("* is predicted. With -o FILE you get every column.")


def _for_terminal(table: Table) -> Table:
    """The first column and the aspects, with a star on each prediction."""
    brief = dict([next(iter(table.items()))])
    for name, cells in table.items():
        if isinstance(marks := table.get(name + _MARK), np.ndarray):
            pairs = zip(np.asarray(cells), marks, strict=True)
            brief[name] = np.array([f"{value:.2f}{'*' if mark else ' '}" for value, mark in pairs])
    return brief
