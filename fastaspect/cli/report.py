"""Write one HTML page with every entity's ratings, strengths, weaknesses and trend."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterable, Iterator

from fastaspect.cli import inputs, models
from fastaspect.cli.console import note
from fastaspect.errors import InputError, warn
from fastaspect.io.batches import Batch
from fastaspect.io.dates import DateReader, Month, period_for
from fastaspect.io.layout import find_date
from fastaspect.io.reviews import gather


def add_arguments(parser: ArgumentParser) -> None:
    models.add_model(parser)
    parser.add_argument("--title", help="the heading of the page")
    inputs.add_dates(parser)
    parser.add_argument("-o", "--output", metavar="FILE", required=True, help="the page to write")
    inputs.add_files(parser)


def run(arguments: Namespace) -> None:
    from fastaspect.report import write_report

    months: list[Month | None] = []
    with models.reading(arguments, read_aspects=True) as (model, reader, batches):
        corpus = gather(reader, _noting_months(batches, months, arguments), keep_text=True)
    periods = None
    if any(months):
        period = period_for(months)
        periods = [month and month.label(period) for month in months]
    write_report(model, corpus, arguments.output, periods=periods, title=arguments.title)
    note(f"Wrote {arguments.output} from {len(corpus):,} reviews")


def _noting_months(
    batches: Iterable[Batch], months: list[Month | None], arguments: Namespace
) -> Iterator[Batch]:
    """Pass the batches on, and fill `months`. A date column that was only guessed cannot fail."""
    dates: DateReader | None = DateReader(arguments.date_order)
    for batch in batches:
        try:
            if dates:
                index = find_date(batch.chunk, batch.options, arguments.date)
                months += [None] * len(batch) if index is None else dates.months(batch.chunk, index)
        except InputError as error:
            if arguments.date or arguments.date_order:
                raise
            warn(f"the report shows no trend, because of {error}")
            dates = None
            months.clear()
        yield batch
