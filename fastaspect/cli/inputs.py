"""The flags that say what to read, and the reviews that they name."""

import os
import re
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import date
from typing import Any

import numpy as np

from fastaspect._utils.threads import thread_count
from fastaspect.cli.announcing import AnnouncingReader
from fastaspect.cli.console import reading_bar
from fastaspect.corpus.corpus import Corpus
from fastaspect.corpus.dates import DAYS, ORDERS
from fastaspect.corpus.scale import Scale
from fastaspect.errors import InputError
from fastaspect.io.batches import BatchReader
from fastaspect.io.options import Options
from fastaspect.io.reviews import gather
from fastaspect.io.sources import STANDARD_STREAM
from fastaspect.text import check_language

_NUMBER = r"\s*(-?\d+(?:\.\d+)?)\s*"
_ALL_CORES = -1


def add_keep(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--keep",
        metavar="COLUMN",
        action="append",
        default=[],
        help="copy an input column to the output (repeatable)",
    )


def add_files(parser: ArgumentParser, *, required: bool = True) -> None:
    parser.add_argument(
        "files",
        metavar="FILE",
        nargs="+" if required else "*",
        help="CSV, TSV, JSON, JSON Lines, Parquet or Excel files of reviews; - is standard input",
    )
    group = parser.add_argument_group("reading the files", "Most files need no flag.")
    add = group.add_argument
    repeatable: dict[str, Any] = {"action": "append", "default": []}
    add("--text", metavar="COLUMN", help="the review's text (repeatable)", **repeatable)
    add("--pros", metavar="COLUMN", help='what the reviewer liked; "" for none')
    add("--cons", metavar="COLUMN", help='what the reviewer disliked; "" for none')
    add("--overall", metavar="COLUMN", help='the overall rating; "" for none')
    add("--entity", metavar="COLUMN", help='what the review is about, such as a hotel; "" for none')
    add("--date", metavar="COLUMN", help='when the review was written; "" for none')
    add("--date-order", choices=ORDERS, help="how to read dates such as 01/02/24")
    add("--aspect", metavar="NAME=COLUMN", help="an aspect's ratings (repeatable)", **repeatable)
    add("--scale", metavar="1-10", type=_scale, help="of overall ratings, worst-best (as shown)")
    add(
        "--aspect-scale", metavar="1-5", type=_scale, help="of aspects (the model's, else as shown)"
    )
    add("--missing", metavar="VALUE", help='what else means "not rated" (repeatable)', **repeatable)
    add("--levels", metavar="BAD,FAIR,GOOD", help="words for ratings, from worst to best")
    add(
        "--language",
        metavar="CODE",
        help="such as en, zh or de, or auto for each review's own (auto with the general model, "
        "else the model's or en)",
    )
    add(
        "--encoding", metavar="NAME", default="utf-8", help="such as cp1252 (utf-8, or by its mark)"
    )
    add("--sheet", metavar="NAME", help="the sheet of a workbook")
    add("--jobs", metavar="N", type=_jobs, default=_ALL_CORES, help="threads (one a core)")
    add = parser.add_argument_group("selecting reviews").add_argument
    add("--where", metavar="COLUMN=VALUE", help="only these reviews (repeatable)", **repeatable)
    add("--since", metavar="DATE", type=_span, help="from this day, month or year on: 2024-05-31")
    add("--until", metavar="DATE", type=_span, help="up to and including it")


def _span(text: str) -> tuple[date, date]:
    """The first and the last day of 2024, 2024-05 or 2024-05-31."""
    with suppress(ValueError):
        if re.fullmatch(r"(?!0000)\d{4}(-\d\d){0,2}", text):
            start = np.datetime64(text)
            return start.astype(DAYS).item(), ((start + 1).astype(DAYS) - 1).item()
    raise ArgumentTypeError(f"write a date as 2024-05-31, 2024-05 or 2024; got {text!r:.40}")


def _where(pairs: Sequence[str]) -> dict[str, tuple[str, ...]]:
    values: dict[str, tuple[str, ...]] = {}
    for pair in pairs:
        name, equals, value = (part.strip() for part in pair.partition("="))
        if not name or not equals:
            raise InputError(f"write --where as COLUMN=VALUE; got {pair!r:.60}")
        values[name] = (*values.get(name, ()), value)
    return values


def _scale(text: str) -> Scale:
    match = re.fullmatch(f"{_NUMBER}(?:-|–|to|\\.\\.|:|,){_NUMBER}", text)
    if not match or float(match[1]) == float(match[2]):
        raise ArgumentTypeError(
            f"write a scale as worst-best, such as 1-10 or 5-1; got {text!r:.40}"
        )
    try:
        return Scale.stated(match.groups(), "the scale")
    except InputError as error:
        raise ArgumentTypeError(str(error)) from None


def _jobs(text: str) -> int:
    try:
        return thread_count(int(text))
    except ValueError:
        raise ArgumentTypeError(f"expected a number of threads; got {text!r:.40}") from None


def options_of(arguments: Namespace, aspects: Sequence[str] = ()) -> Options:
    """What the flags say. Columns named like `aspects` hold their ratings."""
    named = {}
    for pair in arguments.aspect:
        name, _, column = (part.strip() for part in pair.partition("="))
        if not name or name in named:
            raise InputError(f"write --aspect once for each aspect, as NAME=COLUMN; got {pair!r}")
        if aspects and name not in aspects:
            raise InputError(f"--aspect names {name!r}; the aspects are {', '.join(aspects)}")
        named[name] = column or name
    return Options(
        text=tuple(arguments.text),
        pros=arguments.pros,
        cons=arguments.cons,
        overall=arguments.overall,
        entity=arguments.entity,
        aspects=named,
        expected=tuple(aspects),
        scale=arguments.scale,
        aspect_scale=arguments.aspect_scale,
        missing=tuple(arguments.missing),
        levels=() if arguments.levels is None else tuple(arguments.levels.split(",")),
        encoding=arguments.encoding,
        sheet=arguments.sheet,
        language=check_language(arguments.language or Options.language),
        date=arguments.date,
        date_order=arguments.date_order,
        where=_where(arguments.where),
        since=arguments.since and arguments.since[0],
        until=arguments.until and arguments.until[1],
        n_jobs=arguments.jobs,
        command_line=True,
    )


def text_options(arguments: Namespace) -> Options:
    """For commands that need no ratings, which should not trip over a scale."""
    return replace(options_of(arguments), overall=arguments.overall or "", read_aspects=False)


@contextmanager
def reading(paths: Sequence[str], options: Options) -> Iterator[BatchReader]:
    """A reader that prints its choice of columns, its progress, and its count of reviews."""
    for path in paths:
        if path != STANDARD_STREAM:
            os.stat(path)
    with reading_bar(paths) as advance:
        yield AnnouncingReader(paths, options, advance)


def read_corpus(paths: Sequence[str], options: Options) -> Corpus:
    with reading(paths, options) as reader:
        return gather(reader, reader, keep_text=False)
