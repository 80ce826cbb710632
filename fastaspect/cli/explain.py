"""Show the clauses or phrases behind the ratings of one text."""

from argparse import ArgumentParser, Namespace

import numpy as np

from fastaspect.cli import models, output
from fastaspect.cli.console import note
from fastaspect.corpus.corpus import Corpus
from fastaspect.errors import InputError
from fastaspect.io.writers import Table
from fastaspect.text.languages import AUTO


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("text", metavar="TEXT", nargs="+", help="a review, in quotes")
    models.add_model(parser)
    parser.add_argument("--stars", metavar="N", type=float, help="its overall rating, if known")
    output.add_table_output(parser)


def run(arguments: Namespace) -> None:
    texts, stars = [" ".join(arguments.text)], arguments.stars
    model = models.open_model(arguments) or models.proposed_model(
        Corpus.from_texts(texts, language=AUTO), arguments
    )
    if stars is not None and not model.scale_.low <= stars <= model.scale_.high:
        raise InputError(f"--stars {stars:g} is off the model's scale of {model.scale_}")
    language = models.language_for(model)
    corpus = Corpus.from_texts(texts, [stars], language=language, scale=model.scale_)
    models.choose_network(model, arguments, models.words_in(corpus))
    ratings = dict(zip(model.aspects_, model.predict(corpus)[0], strict=True))
    evidence = sorted(model.explain(corpus)[0], key=lambda item: model.aspects_.index(item.aspect))
    table: Table = {
        "aspect": [item.aspect for item in evidence],
        "rating": np.array([ratings[item.aspect] for item in evidence], np.float64),
        "evidence": [item.text for item in evidence],
        "evidence_rating": np.array([item.rating for item in evidence], np.float64),
        "weight": np.array([item.weight for item in evidence], np.float64),
    }
    output.emit([table], arguments.output)
    mentioned = {item.aspect for item in evidence}
    if rest := [f"{name} {value:.2f}" for name, value in ratings.items() if name not in mentioned]:
        note(f"Not mentioned, so only expected: {', '.join(rest)}")
