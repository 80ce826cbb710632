"""Write one HTML page: what to fix first, what people love, what changed, and the evidence."""

import os
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from fastaspect._utils.storage import replacing
from fastaspect.cli import inputs, models
from fastaspect.cli.console import note
from fastaspect.corpus.access import details_of
from fastaspect.errors import InputError
from fastaspect.io.batches import Batch
from fastaspect.io.compression import COMPRESSIONS
from fastaspect.io.sources import STANDARD_STREAM


def add_arguments(parser: ArgumentParser) -> None:
    models.add_model(parser)
    models.add_themes(parser)
    parser.add_argument("--title", help="the heading of the page")
    parser.add_argument(
        "--keep-details",
        action="store_true",
        help="do not mask addresses, phone, card and order numbers, and reviewers' own names",
    )
    parser.add_argument(
        "--quotations-only",
        action="store_true",
        help="leave the reviews out, but for the sentences that the findings quote",
    )
    parser.add_argument(
        "-o",
        "--output",
        metavar="FILE",
        help="the page to write (a new file beside the input), or an .xlsx workbook of its tables",
    )
    inputs.add_files(parser)


def run(arguments: Namespace) -> None:
    from fastaspect.report import page

    files: list[tuple[str, int]] = []
    reviews, as_workbook = 0, page.is_workbook(arguments.output or "")

    def note_start(batch: Batch) -> Batch:
        nonlocal reviews
        if not files or files[-1][0] != batch.chunk.source:
            files.append((batch.chunk.source, reviews))
        reviews += len(batch)
        return batch

    with models.reading_whole(arguments, read_aspects=True, visit=note_start) as (model, corpus):
        # The page is sent on, and the folders of a path are none of its readers' business.
        names = [(Path(name).name, first) for name, first in files]
        flags = arguments.title, arguments.keep_details, arguments.quotations_only
        options = page.Options(as_workbook, *flags, None, names, _selection(arguments))
        with _output(arguments) as path, replacing(path) as file:
            data = page.write(
                file, model, corpus, models.analysed(model, corpus, arguments), options
            )
    for remark in data["remarks"][len(details_of(corpus).remarks) :]:
        note(remark)
    read, given = data["reviews"][-1], len(corpus)
    of = f"{read:,} of " if read < given else ""
    note(f"Wrote {path} from {of}{given:,} review{'s' * (given != 1)}")
    if held := data.get("held"):
        part = "the reviews" if held["count"] == held["total"] else f"a sample of {held['count']:,}"
        how = "unmasked" if arguments.keep_details else "with personal details masked"
        note(f"It holds {part}, {how}; --quotations-only leaves them out")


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
