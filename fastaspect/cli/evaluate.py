"""Compare a model with the reviewers' own aspect ratings, beside baselines that ignore the text."""

from argparse import ArgumentParser, Namespace

import numpy as np

from fastaspect.analysis.evaluation import evaluate, rated_aspects
from fastaspect.cli import inputs, output
from fastaspect.cli.console import note
from fastaspect.errors import InputError
from fastaspect.io.writers import Table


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
    # Checked here too, so that the messages can name the flags.
    if not (aspects := rated_aspects(model, corpus)):
        raise InputError(
            f"there is no rating of {', '.join(model.aspects_)} to compare with; "
            "name the columns that hold them with --aspect NAME=COLUMN"
        )
    if lacking := [aspect for aspect in aspects if aspect not in rated_aspects(model, training)]:
        raise InputError(f"the file after --train has no rating of {', '.join(lacking)}")
    scores = evaluate(model, corpus, training)
    table: Table = {"method": list(scores)}
    table |= {name: np.array([row[name] for row in scores.values()]) for name in scores["model"]}
    output.emit([table], arguments.output, decimals=3)
    note(
        f"{len(corpus):,} reviews. Lower is better for rmse and for each aspect (its rmse), "
        "and higher for the rest."
    )
    if not arguments.train:
        note(
            "The baselines were fitted on these same reviews, which favours them; "
            "give the model's training file with --train."
        )
