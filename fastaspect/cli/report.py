"""Write one HTML page with every entity's ratings, strengths, weaknesses and trend."""

from argparse import ArgumentParser, Namespace

from fastaspect.cli import inputs, models
from fastaspect.cli.console import note
from fastaspect.corpus.dates import period_labels
from fastaspect.io.dates import period_for
from fastaspect.io.reviews import gather


def add_arguments(parser: ArgumentParser) -> None:
    models.add_model(parser)
    parser.add_argument("--title", help="the heading of the page")
    parser.add_argument("-o", "--output", metavar="FILE", required=True, help="the page to write")
    inputs.add_files(parser)


def run(arguments: Namespace) -> None:
    from fastaspect.report import write_report

    with models.reading(arguments, read_aspects=True, read_dates=True) as (model, reader, batches):
        corpus = gather(reader, batches, keep_text=True)
    dates = corpus.dates
    periods = None if dates is None else period_labels(dates, period_for(dates))
    write_report(model, corpus, arguments.output, periods=periods, title=arguments.title)
    note(f"Wrote {arguments.output} from {len(corpus):,} reviews")
