"""Compare a model with the reviewers' own aspect ratings, beside baselines that ignore the text."""

from argparse import ArgumentParser, Namespace

from fastaspect.cli import inputs, output
from fastaspect.cli.console import note
from fastaspect.io.scores import scores


def add_arguments(parser: ArgumentParser) -> None:
    inputs.add_model(parser)
    parser.add_argument(
        "--train",
        metavar="FILE",
        action="append",
        help="fit the baselines on this file, not on the evaluated ones (repeatable)",
    )
    output.add_table_output(parser)
    inputs.add_files(parser)


def run(arguments: Namespace) -> None:
    model = inputs.open_model(arguments)
    options = inputs.options_for(model, arguments, read_aspects=True)
    corpus = inputs.read_corpus(arguments.files, options)
    training = inputs.read_corpus(arguments.train, options) if arguments.train else corpus
    output.emit([scores(model, corpus, training)], arguments.output, decimals=3)
    note(
        f"{len(corpus):,} reviews. Lower is better for rmse and for each aspect (its rmse), "
        "and higher for the rest."
    )
    if not arguments.train:
        note(
            "The baselines were fitted on these same reviews, which favours them; "
            "give the model's training file with --train."
        )
