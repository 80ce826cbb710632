"""Write one HTML page: what to fix first, what people love, what changed, and the evidence."""

import os
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from itertools import count
from pathlib import Path

from fastaspect._utils.storage import replacing
from fastaspect.analysis.findings.changes import is_version
from fastaspect.cli import inputs, models
from fastaspect.cli.console import note
from fastaspect.errors import InputError
from fastaspect.io.batches import Batch
from fastaspect.io.cells import as_labels
from fastaspect.io.compression import COMPRESSIONS
from fastaspect.io.sources import STANDARD_STREAM
from fastaspect.io.spool import spooled


def add_arguments(parser: ArgumentParser) -> None:
    models.add_model(parser)
    parser.add_argument("--title", help="the heading of the page")
    parser.add_argument(
        "-o", "--output", metavar="FILE", help="the page to write (a new file beside the input)"
    )
    inputs.add_files(parser)


def run(arguments: Namespace) -> None:
    from fastaspect.report import contents, page

    files: list[tuple[str, int]] = []
    with ExitStack() as stack:
        with models.reading(arguments, read_aspects=True, read_dates=True) as reading:
            batches = _with_versions(reading.batches, files)
            corpus = stack.enter_context(spooled(reading.reader, batches))
        # The page is sent on, and the folders of a path are none of its readers' business.
        names = [(Path(name).name, first) for name, first in files]
        source = page.Source(names, _selection(arguments))
        with _output(arguments) as path, replacing(path) as file:
            data = contents.gather(reading.model, corpus)
            file.write(page.page_of(data, arguments.title, source))
    read, given = data["reviews"][-1], len(corpus)
    of = f"{read:,} of " if read < given else ""
    note(f"Wrote {path} from {of}{given:,} review{'s' * (given != 1)}")


def _with_versions(batches: Iterator[Batch], files: list[tuple[str, int]]) -> Iterator[Batch]:
    """Keep a column of versions to find changes along, and note where each file starts."""
    reviews = 0
    for batch in batches:
        chunk = batch.chunk
        if not files or files[-1][0] != chunk.source:
            files.append((chunk.source, reviews))
        reviews += len(batch)
        found = [index for index, name in enumerate(chunk.header) if is_version(name)]
        columns = {"version": as_labels(chunk.column(found[0]))} if found else {}
        yield replace(batch, details=replace(batch.details, columns=columns))


def _selection(arguments: Namespace) -> list[str]:
    since = [f"from {arguments.since[0]}"] if arguments.since else []
    return [*arguments.where, *since, *([f"to {arguments.until[1]}"] if arguments.until else [])]


@contextmanager
def _output(arguments: Namespace) -> Iterator[str]:
    """The path after -o, or else a new one, which is claimed so that no file is written over."""
    if arguments.output is not None:
        yield arguments.output
        return
    path = _claim(_stem(arguments.files[0]))
    try:
        yield path
    except BaseException:
        os.unlink(path)
        raise


def _stem(source: str) -> str:
    """reviews.csv.gz gives reviews-report. A stream has no folder, so that is the current one."""
    if source == STANDARD_STREAM or source.startswith("/dev/std") or not os.path.isfile(source):
        return "report"
    path = Path(source)
    plain = path.with_suffix("") if path.suffix.lower() in COMPRESSIONS else path
    return f"{plain.with_suffix('')}-report"


def _claim(stem: str) -> str:
    for number in count(1):
        path = f"{stem}.html" if number == 1 else f"{stem}-{number}.html"
        try:
            Path(path).touch(exist_ok=False)
            break
        except FileExistsError:
            continue
        except OSError as error:
            raise InputError(
                f"cannot write {path} ({error.strerror}); name a file with -o"
            ) from None
    return path
