"""Write the reviews that the general model would learn most from, with its guesses to correct."""

from argparse import ArgumentParser, Namespace

from fastaspect.analysis.opinion_scores import found_labels
from fastaspect.cli import inputs, models, output
from fastaspect.cli.console import note
from fastaspect.errors import InputError
from fastaspect.io.writers import Table
from fastaspect.models.base.unread import unwarned
from fastaspect.models.general.rater import GeneralRater


def add_arguments(parser: ArgumentParser) -> None:
    models.add_model(parser)
    parser.add_argument("-n", metavar="N", type=int, default=100, help="how many reviews (100)")
    output.add_table_output(parser)
    inputs.add_files(parser)


def run(arguments: Namespace) -> None:
    if arguments.n < 1:
        raise InputError(f"-n must be at least 1; got {arguments.n}")
    if output.holds_data(arguments.output):
        raise InputError(
            f"{arguments.output} exists already, and may hold corrections; give -o a new name"
        )
    arguments.overall = arguments.overall or ""
    with models.reading_whole(arguments) as (model, corpus):
        if not isinstance(model, GeneralRater):
            raise InputError("only the general model learns from labels; leave --model out")
        rows = model._most_informative(corpus, arguments.n)
        chosen = corpus[rows]
    table: Table = {"review_number": rows + 1, "text": chosen.texts or ()}
    if taken := table.keys() & model.aspects_:
        raise InputError(f"an aspect cannot be called {min(taken)!r} here; rename it")
    # These reviews were counted with the whole corpus.
    with unwarned():
        table |= found_labels(model, chosen)
    output.emit([table], arguments.output)
    note(
        f"Correct the guesses for these {len(rows):,} reviews: each cell is positive, negative, "
        "neutral, or empty if the aspect is not mentioned. Delete the rows that you do not check."
    )
    seeds = arguments.save_seeds or arguments.seeds
    flag = f" --seeds {seeds}" if seeds and not seeds.isdecimal() else ""
    name = arguments.output or "FILE"
    note(f"Then: fastaspect fit --method general{flag} --labels {name} -o my.npz")
