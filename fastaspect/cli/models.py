"""The flags that choose a model, and the model that they give: a saved one, or the general one."""

import os
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain, islice
from typing import Any, NamedTuple

from fastaspect._utils.storage import replacing
from fastaspect.cli import inputs
from fastaspect.cli.console import note
from fastaspect.corpus.corpus import Corpus
from fastaspect.errors import InputError
from fastaspect.io.batches import Batch, BatchReader
from fastaspect.io.options import Options
from fastaspect.io.writers import without_controls
from fastaspect.models import catalogue
from fastaspect.models.base.rater import Rater
from fastaspect.models.general.proposal import proposed_seeds
from fastaspect.models.general.rater import GeneralRater
from fastaspect.seeds.sets import Seeds, bundled_seeds, check_seeds, format_seeds, read_seeds
from fastaspect.text import check_language
from fastaspect.text.languages import AUTO

# Aspects are proposed from this many batches, of which this many reviews are read.
_BATCHES_TO_PROPOSE_FROM, _REVIEWS_TO_PROPOSE_FROM = 5, 10_000


class Reading(NamedTuple):
    """`batches` are all of the reader's, which may already have been started."""

    model: Rater[Any]
    reader: BatchReader
    batches: Iterator[Batch]


def add_model(parser: ArgumentParser) -> None:
    group = parser.add_argument_group(
        "the aspects", "With no flag, the general model rates aspects that it proposes."
    )
    choice = group.add_mutually_exclusive_group()
    choice.add_argument(
        "--seeds",
        metavar="NAMES|SET|FILE|NUMBER",
        help=f"names such as battery,screen; a bundled set ({', '.join(bundled_seeds())}); "
        "a seeds file; or how many aspects to propose (8)",
    )
    choice.add_argument("--model", help="a file that fit wrote, or the bundled model: hotels")
    group.add_argument("--save-seeds", metavar="FILE", help="write the seeds to a file to edit")


def seeds_of(value: str | None) -> Seeds | int | None:
    """What --seeds says."""
    if value is None:
        return None
    if value.isdecimal() and len(value) < 10:
        return int(value)
    if os.path.exists(value) or value.lower() in bundled_seeds():
        return read_seeds(value)
    if "," not in value:
        raise InputError(
            f"seeds {value!r:.80} is neither a file nor a bundled set "
            f"({', '.join(bundled_seeds())}); a list of names has a comma, as in battery,screen"
        )
    return check_seeds([name.strip() for name in value.split(",") if name.strip()])


def open_model(arguments: Namespace) -> Rater[Any] | None:
    """The model that the flags give, or None if its aspects must come from the reviews."""
    name, bundled = arguments.model, catalogue.pretrained_names()
    if name is None:
        seeds = seeds_of(arguments.seeds)
        return general_model(seeds, arguments) if isinstance(seeds, dict) else None
    if name not in bundled and not os.path.exists(name):
        raise InputError(
            f"--model {name!r} is neither a file nor a bundled model ({', '.join(bundled)}); "
            "make one with fastaspect fit, or leave --model out for the general model"
        )
    model = catalogue.open_model(name)
    if "n_jobs" in model.get_params():
        model.set_params(n_jobs=getattr(arguments, "jobs", None))
    _save_seeds(model._fitted.setting.seeds, arguments)
    return model


def general_model(seeds: Seeds, arguments: Namespace) -> GeneralRater:
    _save_seeds(seeds, arguments)
    return GeneralRater(seeds, n_jobs=getattr(arguments, "jobs", None))


def proposed_model(corpus: Corpus, arguments: Namespace) -> GeneralRater:
    """The general model on aspects that it proposes, which are printed."""
    count = seeds_of(arguments.seeds)
    count = count if isinstance(count, int) else None
    seeds = proposed_seeds(corpus, count, ", as in --seeds battery,screen")
    note(f"Proposed aspects: {', '.join(seeds)}")
    if arguments.save_seeds is None:
        note("Name your own with --seeds, or add --save-seeds FILE to edit these.")
    return general_model(seeds, arguments)


def write_seeds(seeds: Seeds, path: str) -> None:
    with replacing(path) as file:
        file.write(without_controls(format_seeds(seeds)).encode())


def _save_seeds(seeds: Seeds, arguments: Namespace) -> None:
    if arguments.save_seeds is not None:
        write_seeds(seeds, arguments.save_seeds)
        note(f"Wrote {arguments.save_seeds}; edit it, and give it to --seeds")


def language_for(model: Rater[Any] | None, given: str | None = None) -> str:
    """The general model takes each review in its own language, and another knows only one."""
    own = AUTO if model is None or isinstance(model, GeneralRater) else model.language_
    return check_language(given or own)


def options_for(model: Rater[Any] | None, arguments: Namespace, *, read_aspects: bool) -> Options:
    """What the flags say and, where they are silent, what a saved model does."""
    options = inputs.options_of(arguments, model.aspects_ if model else ())
    language = language_for(model, arguments.language)
    options = replace(options, read_aspects=read_aspects, language=language)
    if model is None or arguments.model is None:
        return options
    return replace(
        options,
        scale=arguments.scale or model.scale_,
        aspect_scale=arguments.aspect_scale or model.aspect_scale_,
    )


@contextmanager
def reading(
    arguments: Namespace,
    *,
    read_aspects: bool = False,
    need_ratings: bool = False,
    read_dates: bool = False,
) -> Iterator[Reading]:
    """The files with their model. With `need_ratings`, rated columns are the default aspects."""
    model = open_model(arguments)
    options = options_for(model, arguments, read_aspects=read_aspects or need_ratings)
    options = replace(options, read_dates=read_dates)
    if model is None and need_ratings:
        options = replace(options, guess_aspects=not options.aspects)
    with inputs.reading(arguments.files, options) as reader:
        rest = iter(reader)
        first = list(islice(rest, 1 if model else _BATCHES_TO_PROPOSE_FROM))
        rated = [name for name in first[0].aspect_ratings if name not in reader.dropped]
        if model is None and rated and arguments.seeds is None:
            model = general_model(check_seeds(rated), arguments)
        if model is None:
            texts = [text for batch in first for text in batch.texts]
            texts = texts[:: len(texts) // _REVIEWS_TO_PROPOSE_FROM + 1]
            corpus = Corpus.from_texts(texts, language=options.language, n_jobs=options.n_jobs)
            model = proposed_model(corpus, arguments)
        yield Reading(model, reader, chain(first, rest))
