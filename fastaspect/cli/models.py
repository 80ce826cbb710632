"""The flags that choose a model, and the model that they give: a saved one, or the general one."""

import os
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from itertools import chain, islice
from typing import Any, NamedTuple

from fastaspect._utils.storage import replacing
from fastaspect.cli import inputs
from fastaspect.cli.console import note
from fastaspect.corpus.access import assemble
from fastaspect.corpus.content import Content
from fastaspect.corpus.corpus import Corpus
from fastaspect.corpus.sampling import sample
from fastaspect.corpus.scale import Scale
from fastaspect.errors import InputError
from fastaspect.io.batches import Batch, BatchReader
from fastaspect.io.options import Options
from fastaspect.io.sources import can_be_read_again
from fastaspect.io.spool import spooled
from fastaspect.io.writers import without_controls
from fastaspect.models import catalogue
from fastaspect.models.base.rater import Rater
from fastaspect.models.general.proposal import proposed_seeds
from fastaspect.models.general.rater import GeneralRater
from fastaspect.seeds.sets import Seeds, bundled_seeds, check_seeds, format_seeds, read_seeds
from fastaspect.seeds.usage import MOST_TOKENS
from fastaspect.text import check_language
from fastaspect.text.languages import AUTO

# While aspects are proposed, this many batches are held. Longer files are read again.
_HELD_BATCHES = 5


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
    # Where 1 is the best overall rating, it is the best for an aspect too.
    is_reversed = arguments.scale and arguments.scale != arguments.scale.upright
    own = Scale(*sorted(model.aspect_scale_, reverse=bool(is_reversed)))
    return replace(options, model_scale=model.scale_, aspect_scale=arguments.aspect_scale or own)


@contextmanager
def reading(
    arguments: Namespace, *, need_ratings: bool = False, by_period: bool = False
) -> Iterator[Reading]:
    """The files with their model. With `need_ratings`, rated columns are the default aspects."""
    model = open_model(arguments)
    options = options_for(model, arguments, read_aspects=need_ratings)
    options = replace(options, by_period=by_period)
    if model is None and need_ratings:
        options = replace(options, guess_aspects=not options.aspects)
    with inputs.reading(arguments.files, options) as reader:
        rest: Iterator[Batch] = iter(reader)
        first = list(islice(rest, 1 if model else _HELD_BATCHES))
        rated = [name for name in first[0].numbers if name and name not in reader.ratings.dropped]
        if model is None and rated and arguments.seeds is None:
            model = general_model(check_seeds(rated), arguments)
        if model is None:
            if len(first) < _HELD_BATCHES or not all(map(can_be_read_again, arguments.files)):
                first += rest
            model = proposed_model(_sample(chain(first, rest), options), arguments)
            if sum(map(len, first)) < reader.counts["selected"]:
                scale, aspect_scale = reader.ratings.settle()
                options = replace(options, scale=scale, aspect_scale=aspect_scale)
                first, rest = [], iter(reader := BatchReader(arguments.files, options))
        yield Reading(model, reader, chain(first, rest))


def _sample(batches: Iterable[Batch], options: Options) -> Corpus:
    """The reviews that `propose_aspects` would pick from all of them, in bounded memory."""
    kept: list[Content] = []
    for batch in batches:
        own = Content.of_texts(tuple(batch.texts), options.language, options.n_jobs, False)
        kept = [sample(Content.concat([*kept, own]), MOST_TOKENS) if kept else own]
    return assemble(kept[0], None, None, None, (1, 5), None)


@contextmanager
def reading_whole(
    arguments: Namespace,
    *,
    read_aspects: bool = False,
    visit: Callable[[Batch], Batch] = lambda batch: batch,
) -> Iterator[tuple[Rater[Any], Corpus]]:
    """The model, and the files as one corpus. Its texts may wait on disk until the block ends."""
    model = open_model(arguments)
    options = options_for(model, arguments, read_aspects=read_aspects)
    options = replace(options, read_details=True)
    with ExitStack() as stack:
        with inputs.reading(arguments.files, options) as reader:
            corpus = stack.enter_context(spooled(reader, map(visit, reader)))
        if model is None and corpus.aspect_ratings and arguments.seeds is None:
            model = general_model(check_seeds(list(corpus.aspect_ratings)), arguments)
        yield model or proposed_model(corpus, arguments), corpus
