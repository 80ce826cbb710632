"""Write the file's own columns, with what each review says of each aspect beside them."""

import pickle
import tempfile
from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Iterator
from typing import IO

from fastaspect.analysis.analysed import Analysed
from fastaspect.analysis.findings.tags import tags_table
from fastaspect.cli import findings, output, tables
from fastaspect.cli.console import note
from fastaspect.io.batches import Batch
from fastaspect.io.tables import Table

# A column's name, and how many before it in its file have that name.
_Key = tuple[str, int]


def add_arguments(parser: ArgumentParser) -> None:
    findings.add_arguments(parser)


def run(arguments: Namespace) -> None:
    # Themes are known only once all is read, so the rows wait on disk.
    with tempfile.TemporaryFile() as rows:
        header: dict[_Key, str] = {}
        sizes: list[int] = []

        def visit(batch: Batch) -> None:
            seen, columns = Counter[str](), {}
            for index, name in enumerate(batch.chunk.header):
                key = name.casefold(), seen[name.casefold()]
                seen[name.casefold()] += 1
                header.setdefault(key, name)
                columns[key] = batch.chunk.column(index)
            sizes.append(len(batch))
            pickle.dump(columns, rows)

        with findings.reading(arguments, visit=visit) as (found, source):
            rows.seek(0)
            parts = _parts(found._analysed, source, rows, header, sizes)
            output.emit(
                parts, arguments.output, lambda table: dict([*table.items()][len(header) : -2])
            )
    if output.on_terminal(arguments.output):
        note("Write the table with -o FILE to get the file's own columns too.")


def _parts(
    analysed: Analysed,
    source: findings.Source,
    rows: IO[bytes],
    header: dict[_Key, str],
    sizes: list[int],
) -> Iterator[Table]:
    """Files may differ in their columns, and each column is empty where a file lacks it."""
    start = 0
    for size in sizes:
        columns = pickle.load(rows)
        own = [(name, columns.get(key, [None] * size)) for key, name in header.items()]
        yield tables.joined(own, source.table(tags_table(analysed, start, start + size)))
        start += size
