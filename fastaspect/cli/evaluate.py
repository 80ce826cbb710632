"""Compare a model with the reviewers' own aspect ratings, or with labelled opinions."""

from argparse import ArgumentParser, Namespace

import numpy as np

from fastaspect.analysis.opinion_scores import evaluate_opinions
from fastaspect.analysis.ratings.evaluation import evaluate, rated_aspects
from fastaspect.cli import inputs, labels, models, output
from fastaspect.cli.console import note
from fastaspect.errors import InputError
from fastaspect.io.reviews import gather
from fastaspect.io.writers import Table
from fastaspect.seeds.sets import check_seeds


def add_arguments(parser: ArgumentParser) -> None:
    models.add_model(parser)
    parser.add_argument(
        "--train",
        metavar="FILE",
        action="append",
        help="fit the baselines on this file, not on the evaluated ones (repeatable)",
    )
    labels.add_labels(parser, "compare with")
    output.add_table_output(parser)
    inputs.add_files(parser, required=False)


def run(arguments: Namespace) -> None:
    has_other_files = labels.has_other_files(arguments)
    if arguments.labels is None:
        _on_ratings(arguments)
    elif arguments.train:
        raise InputError("--train is for the baselines of ratings, so it does not go with --labels")
    else:
        if has_other_files:
            note(f"Only {arguments.labels} is scored, as it holds the labels.")
        _on_labels(arguments)


def _on_labels(arguments: Namespace) -> None:
    model = models.open_model(arguments)
    arguments.language = models.language_for(model, arguments.language)
    corpus, opinions = labels.read_labels(arguments, model.aspects_ if model else ())
    model = model or models.general_model(check_seeds(list(opinions)), arguments)
    models.choose_network(model, arguments, models.words_in(corpus))
    scores = evaluate_opinions(model, corpus, opinions)
    table: Table = {name: np.array([value]) for name, value in scores.items()}
    output.emit([table], arguments.output, decimals=3)
    note(
        f"{len(corpus):,} reviews; 1 is perfect. The label command picks hard reviews, and a model "
        "does too well on labels that it was fitted on, so a random sample tells the most."
    )


def _on_ratings(arguments: Namespace) -> None:
    with models.reading(arguments, need_ratings=True) as (model, reader, batches):
        corpus = gather(reader, batches, keep_text=False)
    training = inputs.read_corpus(arguments.train, reader.options) if arguments.train else corpus
    # Checked here too, so that the messages can name the flags.
    if not (aspects := rated_aspects(model, corpus)):
        raise InputError(
            f"there is no rating of {', '.join(model.aspects_)} to compare with; "
            "name the columns that hold them with --aspect NAME=COLUMN, or add --labels"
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
