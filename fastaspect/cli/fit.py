"""Learn a model from reviews, and save it."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from dataclasses import replace
from typing import Any

from fastaspect.cli import inputs, labels, models, output
from fastaspect.cli.console import note, shows_progress
from fastaspect.corpus.access import with_further_texts
from fastaspect.corpus.corpus import Corpus
from fastaspect.errors import InputError
from fastaspect.models.base.estimator import Estimator, Fittable
from fastaspect.models.bias_corrected import BiasCorrected
from fastaspect.models.catalogue import METHODS, model_class
from fastaspect.models.general.rater import GeneralRater
from fastaspect.seeds.sets import Seeds, bundled_seeds


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--seeds",
        metavar="NAMES|SET|FILE|NUMBER",
        help=f"names such as battery,screen; a bundled set ({', '.join(bundled_seeds())}); a seeds "
        "file; or a number of aspects to find unaided (default: one for each column of ratings)",
    )
    add(
        "--method",
        metavar="NAME",
        type=str.lower,
        choices=list(METHODS),
        default="clause",
        help=f"{', '.join(METHODS)} (default: clause)",
    )
    add(
        "--bias",
        metavar="NAME=VALUE",
        type=_bias,
        action="append",
        help="the mean overall rating minus an aspect's, where no column gives it (repeatable)",
    )
    models.add_network(parser)
    labels.add_labels(parser, "with --method general, learn from")
    add("--max-iter", metavar="N", type=int, help="the most iterations, sweeps or epochs")
    add("--random-state", metavar="N", type=int, help="the random seed (0)")
    add("-o", "--output", metavar="MODEL", required=True, help="the model file to write")
    inputs.add_files(parser, required=False)


def _bias(pair: str) -> tuple[str, float]:
    name, _, value = pair.partition("=")
    try:
        return name.strip(), float(value)
    except ValueError:
        raise ArgumentTypeError(f"write it as room=-0.1; got {pair!r:.40}") from None


def run(arguments: Namespace) -> None:
    seeds = models.seeds_of(arguments.seeds)
    estimator = _estimator(arguments, seeds)
    model: Fittable[Any] = estimator
    if isinstance(estimator, GeneralRater):
        arguments.language = models.language_for(estimator, arguments.language)
    if arguments.bias and "bias" in estimator.get_params():
        model.set_params(bias=dict(arguments.bias))
    elif arguments.bias:
        model = BiasCorrected(estimator, dict(arguments.bias))
    aspects = list(seeds) if isinstance(seeds, dict) else []
    has_other_files = labels.has_other_files(arguments)
    if arguments.labels is None:
        corpus = _reviews(arguments, aspects, guess=seeds is None)
        models.choose_network(estimator, arguments, models.words_in(corpus))
        model.fit(corpus)
    elif isinstance(model, GeneralRater):
        corpus, opinions = labels.read_labels(arguments, aspects)
        if has_other_files:
            others = _reviews(arguments, aspects or list(opinions), guess=False)
            corpus = with_further_texts(others, corpus.texts or ())
            opinions = {name: [None] * len(others) + cells for name, cells in opinions.items()}
        models.choose_network(model, arguments, models.words_in(corpus))
        model.fit(corpus, opinions)
    else:
        raise InputError("--labels goes with --method general")
    estimator.set_params(n_jobs=None, progress=False)
    model.save(arguments.output)
    note(f"Fitted {type(estimator).__name__} on {len(corpus):,} reviews; wrote {arguments.output}")
    words = [", ".join(model.top_words(aspect)) for aspect in model.aspects_]
    output.emit([{"aspect": model.aspects_, "top_words": words}], None)


def _reviews(arguments: Namespace, aspects: list[str], *, guess: bool) -> Corpus:
    options = inputs.options_of(arguments, aspects)
    options = replace(options, guess_aspects=guess and not options.aspects)
    corpus = inputs.read_corpus(arguments.files, options)
    if guess and not corpus.aspect_ratings and arguments.method != GeneralRater._method:
        raise InputError(
            f"no column holds aspect ratings from {corpus.aspect_scale}: name the aspects with "
            f"--seeds (a file, or {', '.join(bundled_seeds())}), or the columns with --aspect"
        )
    return corpus


def _estimator(arguments: Namespace, seeds: Seeds | int | None) -> Estimator[Any]:
    """An unfitted model, checked before the files are read."""
    model = model_class(arguments.method)(seeds, n_jobs=arguments.jobs, progress=shows_progress())
    if isinstance(seeds, int) and not model._learns_unaided:
        raise InputError(
            f"--method {arguments.method} needs seed words, not a number of aspects; "
            f"use --method rabi, or get words from: fastaspect seeds FILE --aspects {seeds}"
        )
    given = {"max_iter": arguments.max_iter, "random_state": arguments.random_state}
    model.set_params(**{name: value for name, value in given.items() if value is not None})
    model._check_parameters()
    return model
