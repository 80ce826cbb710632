"""Show the findings in a bundled sample of an app's reviews."""

import textwrap
from argparse import ArgumentParser, Namespace
from pathlib import Path

from fastaspect._utils.storage import replacing
from fastaspect.api.findings import analyse
from fastaspect.cli.console import screen_width
from fastaspect.cli.terminal import show
from fastaspect.errors import InputError
from fastaspect.io import read_reviews

_DATA = Path(__file__).parent.parent / "data"
_APP, _HOTELS = _DATA / "sample-app.csv", _DATA / "sample.csv"
_TITLE = "Pantry Pigeon, a made-up grocery app"
_NARROWEST, _WIDEST = 30, 100


def add_arguments(parser: ArgumentParser) -> None:
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("-o", "--output", metavar="FILE", help="also write its report, as HTML")
    choice.add_argument(
        "--save-sample",
        metavar="FILE",
        help="only copy a sample of hotel reviews to a CSV file, to try commands on",
    )


def run(arguments: Namespace) -> None:
    from fastaspect.report import contents, digest, page

    if arguments.save_sample is not None:
        _save_sample(Path(arguments.save_sample))
        return
    corpus = read_reviews(_APP)
    found = analyse(corpus)._analysed
    if arguments.output is None:
        data = contents.gather(found.model, corpus, found)
    else:
        options = page.Options(page.is_workbook(arguments.output), _TITLE, files=[(_APP.name, 0)])
        with replacing(arguments.output) as file:
            data = page.write(file, found.model, corpus, found, options)
    _show(f"{len(corpus)} model-written reviews of {_TITLE}:", "")
    for heading, items in digest.digest(data).items():
        show(f"\n{heading}")
        for sentence, quotation in items:
            _show(sentence, "  ")
            if quotation:
                _show(f'"{quotation}"', "      ")
    if arguments.output is None:
        show("\nTo see it as a report:    fastaspect demo -o demo.html")
    else:
        show(f"\nOpen {arguments.output} in a browser.")
    show("Now with your own file:   fastaspect report reviews.csv")


def _show(text: str, indent: str) -> None:
    width = min(max(screen_width(), _NARROWEST), _WIDEST)
    show(textwrap.fill(text, width, initial_indent=indent, subsequent_indent=indent))


def _save_sample(path: Path) -> None:
    sample = _HOTELS.read_bytes()
    # A file of that name is likely to hold the user's own reviews.
    if path.is_file() and path.stat().st_size and path.read_bytes() != sample:
        raise InputError(f"{path} exists already; give --save-sample a new name")
    with replacing(path) as file:
        file.write(sample)
