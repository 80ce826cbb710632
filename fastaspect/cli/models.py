"""The flags that choose a model, and the model that they give: a saved one, or the general one."""

import os
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from itertools import chain, islice
from typing import Any, NamedTuple, get_args

from fastaspect._utils.storage import replacing
from fastaspect.analysis.analysed import Analysed
from fastaspect.cli import inputs
from fastaspect.cli.console import note, shows_progress
from fastaspect.corpus.access import assemble, content_of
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
from fastaspect.models.general.encoder import one_memory
from fastaspect.models.general.proposal import SAMPLE_TOKENS, proposed_seeds
from fastaspect.models.general.rater import GeneralRater
from fastaspect.models.general.weights import AUTO_WORDS, NetworkChoice, chosen_network
from fastaspect.seeds.sets import Seeds, bundled_seeds, check_seeds, format_seeds, read_seeds
from fastaspect.text import check_language, tokenize
from fastaspect.text.languages import AUTO
from fastaspect.topics.saved import SavedThemes, read_themes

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
        "a seeds file; or how many aspects to propose",
    )
    choice.add_argument("--model", help="a file that fit wrote, or the bundled model: hotels")
    group.add_argument("--save-seeds", metavar="FILE", help="write the seeds to a file to edit")
    add_network(group)


def add_network(parser: Any) -> None:
    parser.add_argument(
        "--network",
        choices=get_args(NetworkChoice),
        default="auto",
        help=f"the general model's; auto is the accurate one for up to {AUTO_WORDS:,} words",
    )


def add_themes(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("the themes")
    group.add_argument("--themes", metavar="FILE", help="keep the aspects and themes of this file")
    group.add_argument("--save-themes", metavar="FILE", help="write them to a file to edit")


def saved_themes(arguments: Namespace) -> SavedThemes | None:
    path = getattr(arguments, "themes", None)
    return None if path is None else read_themes(path)


def choose_network(model: Rater[Any], arguments: Namespace, n_words: int) -> None:
    """Settles a new general model's network, and says which it is."""
    if isinstance(model, GeneralRater) and getattr(arguments, "model", None) is None:
        saved = saved_themes(arguments)
        model.network = chosen_network(arguments.network, n_words, saved and saved.network)
        is_large = arguments.network == "auto" and not saved and model.network == "fast"
        why = f", as there are over {AUTO_WORDS:,} words; --network accurate is slower and better"
        note(f"Reading with the {model.network} network{why * is_large}")


def words_in(corpus: Corpus) -> int:
    return len(content_of(corpus).tokens().codes)


def analysed(model: Rater[Any], corpus: Corpus, arguments: Namespace) -> Analysed:
    found = Analysed.of(model, corpus, saved_themes(arguments), arguments.network)
    if arguments.save_themes is not None and found.counted.any():
        SavedThemes.of(found.themes, model._fitted.setting.seeds).write(arguments.save_themes)
        note(f"Wrote {arguments.save_themes}; edit it, and give it to --themes")
    return found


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
        saved = saved_themes(arguments)
        seeds = saved.aspects if saved and arguments.seeds is None else seeds_of(arguments.seeds)
        return general_model(seeds, arguments) if isinstance(seeds, dict) else None
    if name not in bundled and not os.path.exists(name):
        raise InputError(
            f"--model {name!r} is neither a file nor a bundled model ({', '.join(bundled)}); "
            "make one with fastaspect fit, or leave --model out for the general model"
        )
    model = catalogue.open_model(name)
    if model._network:
        if arguments.network not in ("auto", model._network):
            raise InputError(f"{name} has the {model._network} network; leave --network out")
        model.set_params(progress=shows_progress())
    if "n_jobs" in model.get_params():
        model.set_params(n_jobs=getattr(arguments, "jobs", None))
    _save_seeds(model._fitted.setting.seeds, arguments)
    return model


def general_model(seeds: Seeds, arguments: Namespace) -> GeneralRater:
    _save_seeds(seeds, arguments)
    return GeneralRater(seeds, n_jobs=getattr(arguments, "jobs", None), progress=shows_progress())


def proposed_model(corpus: Corpus, arguments: Namespace) -> GeneralRater:
    """The general model on aspects that it proposes, which are printed."""
    count = seeds_of(arguments.seeds)
    count = count if isinstance(count, int) else None
    seeds = proposed_seeds(corpus, count, ", as in --seeds battery,screen", arguments.network)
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
    own = AUTO if model is None else model._reading_language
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
        if arguments.model is None:
            # Only as much is held as shows which side of the limit the files are on.
            held, rest, n_words = [], chain(first, rest), 0
            while (
                n_words <= AUTO_WORDS
                and arguments.network == "auto"
                and (batch := next(rest, None)) is not None
            ):
                held.append(batch)
                n_words += len(tokenize(batch.texts, options.language, options.n_jobs).codes)
            first = held
            choose_network(model, arguments, n_words)
        yield Reading(model, reader, chain(first, rest))


def _sample(batches: Iterable[Batch], options: Options) -> Corpus:
    """The reviews that `propose_aspects` would pick from all of them, in bounded memory."""
    kept: list[Content] = []
    for batch in batches:
        own = Content.of_texts(tuple(batch.texts), options.language, options.n_jobs, False)
        kept = [sample(Content.concat([*kept, own]), SAMPLE_TOKENS) if kept else own]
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
    with one_memory(), ExitStack() as stack:
        with inputs.reading(arguments.files, options) as reader:
            corpus = stack.enter_context(spooled(reader, map(visit, reader)))
        if model is None and corpus.aspect_ratings and arguments.seeds is None:
            model = general_model(check_seeds(list(corpus.aspect_ratings)), arguments)
        model = model or proposed_model(corpus, arguments)
        choose_network(model, arguments, words_in(corpus))
        yield model, corpus
