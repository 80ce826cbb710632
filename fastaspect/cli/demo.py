"""Rate a bundled sample of hotel reviews, and show the sentences behind the ratings."""

import textwrap
from argparse import ArgumentParser, Namespace
from pathlib import Path

import numpy as np

from fastaspect._utils.storage import replacing
from fastaspect.analysis.standings import Standings
from fastaspect.cli.console import screen_width
from fastaspect.cli.terminal import print_table, show
from fastaspect.errors import InputError
from fastaspect.io import read_reviews
from fastaspect.io.writers import Table
from fastaspect.models.catalogue import load_pretrained

_SAMPLE = Path(__file__).parent.parent / "data" / "sample.csv"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--save-sample",
        metavar="FILE",
        help="only copy the sample to a CSV file, to try commands on",
    )


def run(arguments: Namespace) -> None:
    if arguments.save_sample is not None:
        _save_sample(Path(arguments.save_sample))
        return
    model, corpus = load_pretrained("hotels"), read_reviews(_SAMPLE, aspects=[])
    ratings = model.rate_entities(corpus)
    show(f"{len(corpus)} model-written reviews of {len(ratings)} made-up hotels, rated 1 to 5:\n")
    table: Table = {"hotel": ratings.entities}
    print_table([table | dict(zip(ratings.aspects, ratings.ratings.T, strict=True))], decimals=1)
    show("\nWhere each hotel stands out, for better (+) and for worse (-):")
    highlights = model.explain_entities(corpus, n=5)
    # What is particular to a hotel: its ratings against those of the other hotels.
    leads = ratings.ratings - Standings.of(ratings, model.aspect_scale_).averages
    for hotel, row, lead in zip(ratings.entities, ratings.ratings, leads, strict=True):
        show(f"\n{hotel}")
        for side, (sign, order) in enumerate([("+", np.argsort(-lead)), ("-", np.argsort(lead))]):
            for place in order:
                if quotes := highlights[hotel][ratings.aspects[place]][side]:
                    label = f"  {sign} {ratings.aspects[place]:<11} {row[place]:.1f}  "
                    _show_quote(label, [quote.text for quote in quotes])
                    break
    show("\nNow with your own file:")
    show("  fastaspect rate reviews.csv --model hotels")
    show("  fastaspect report reviews.csv --model hotels -o report.html")


def _save_sample(path: Path) -> None:
    sample = _SAMPLE.read_bytes()
    # A file of that name is likely to hold the user's own reviews.
    if path.is_file() and path.stat().st_size and path.read_bytes() != sample:
        raise InputError(f"{path} exists already; give --save-sample a new name")
    with replacing(path) as file:
        file.write(sample)


def _show_quote(label: str, texts: list[str]) -> None:
    sentences = [text for text in texts if text[0].isupper() and text[-1] in ".!"]
    text = (sentences or texts)[0]
    width = max(screen_width(), 2 * len(label))
    indent = " " * (len(label) + 1)
    show(textwrap.fill(f'"{text}"', width, initial_indent=label, subsequent_indent=indent))
